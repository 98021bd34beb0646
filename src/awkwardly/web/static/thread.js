// The messages of a thread, with the sentences that ask or promise something marked.

import { $, fill, h, icon, keycap } from "./dom.js";
import { counted, moment } from "./format.js";
import { avatar, marked, spansOf, warningBanner, warningTag } from "./parts.js";

const NAMED_RECIPIENTS = 3;
const LEAST_FOLDED = 3; // Fewer closed messages in a row take little more room than a button would.

const messages = () => [...$("thread").querySelectorAll(".message")];

/** The sender's own words. A button unfolds what they quoted, and their signature. */
function words({ text, body }, owed) {
  const own = () => marked(text, owed);
  const content = h("div.text", { dir: "auto" }, text ? own() : body.trim() || h("span.muted", {}, "This message has no text."));
  const [flatText, flatBody] = [text, body].map((part) => part.replace(/\s+/g, ""));
  if (!text || flatText === flatBody) return [content];
  const onclick = ({ currentTarget: button }) => {
    const unfolds = button.ariaExpanded === "false";
    button.ariaExpanded = String(unfolds);
    const whole = body.trim();
    fill(content, !unfolds ? own() : whole.startsWith(text) ? [...own(), h("span.muted", {}, whole.slice(text.length))] : marked(whole, owed));
  };
  const label = "Quoted text and signature";
  return [content, h("button.fold", { onclick, "aria-expanded": "false", "aria-label": label, title: label }, "•••")];
}

function recipients(label, people) {
  const line = h("span", { tabindex: -1 }, `${label} ${people.slice(0, NAMED_RECIPIENTS).join(", ")}`);
  const others = people.length - NAMED_RECIPIENTS;
  const onclick = () => (fill(line, `${label} ${people.join(", ")}`), line.focus());
  if (others > 0) line.append(" and ", h("button.link", { onclick }, counted(others, "other")));
  return people.length > 0 && line;
}

/** The warnings of the message that the thread was asked for stand above the thread. */
function message(each, isOpen, owed, isAskedFor) {
  const name = each.sender_name || each.from || "(no sender)";
  const hasFiles = each.attachments.length > 0;
  return h("details.message", { open: isOpen, "data-own": each.sent, "data-id": each.id, ontoggle: labelExpander },
    h("summary", {},
      avatar(name),
      h("span.from", {}, h("bdi", {}, each.sent ? "You" : name), name !== each.from && h("span.muted", {}, ` ${each.from}`), " ", warningTag(each)),
      h("time.muted", { datetime: each.date }, moment(each.date)),
      h("span.gist.muted", { dir: "auto" }, hasFiles && [icon("file"), `${each.attachments.join(", ")} · `], each.text.slice(0, 200))),
    h("p.people.muted", {}, recipients("To", each.to), " ", recipients("Cc", each.cc)),
    h("div.content", {},
      each.warnings.length > 0 && !isAskedFor && warningBanner(each.warnings),
      words(each, owed),
      hasFiles && h("ul.files", { "aria-label": "Attachments" }, each.attachments.map((file) => h("li", {}, icon("file"), file)))));
}

function labelExpander() {
  fill($("expand"), messages().every((each) => each.open) ? "Collapse earlier" : "Expand all", keycap("x"));
}

const moreButton = (text, onclick) => h("p.more", {}, h("button.link", { onclick }, text));

function unfoldMiddle() {
  for (const each of messages()) each.hidden = false;
  $("thread").querySelector(".message + .more")?.remove();
}

/** One button stands for the closed messages after the first, so that a long thread's start and end both show. */
function foldMiddle() {
  const middle = messages().slice(1, Math.max(messages().findIndex((each, at) => at > 0 && each.open) - 1, 1));
  if (middle.length < LEAST_FOLDED) return;
  const onclick = () => (unfoldMiddle(), middle[0].querySelector("summary").focus());
  middle[0].before(moreButton(`Show ${counted(middle.length, "more message")}`, onclick));
  for (const each of middle) each.hidden = true;
}

export function expandAll() {
  unfoldMiddle();
  const opens = messages().some((each) => !each.open);
  for (const each of messages()) each.open = opens || each === messages().at(-1);
}

/** What the owner has opened stays open. Gives the element of the message that the thread was asked for. */
export function showThread({ id, messages: shown, left_out }, owed, showEarlier) {
  const opened = messages().filter((each) => each.open).map((each) => each.dataset.id);
  const isOpen = (each) =>
    each.id === id || each === shown.at(-1) || opened.includes(each.id) || spansOf(each.text, owed).length > 0;
  const earlier = left_out > 0 && moreButton(`Show ${counted(left_out, "earlier message")}`, showEarlier);
  fill($("thread"), earlier, shown.map((each) => message(each, isOpen(each), owed, each.id === id)));
  foldMiddle();
  $("expand").hidden = shown.length < 2;
  labelExpander();
  return messages().find((each) => each.dataset.id === id);
}

$("expand").addEventListener("click", expandAll);
