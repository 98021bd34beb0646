// One message in its thread, with the reasons and the replies on offer.

import { Refused } from "./api.js";
import { closeComposer, openComposer, take } from "./composer.js";
import { $, fill, h, icon, keycap } from "./dom.js";
import { age, counted, duration, moment } from "./format.js";
import { nameIn } from "./list.js";
import { keyOf, threadOf } from "./mailbox.js";
import { avatar, banner, highlighted, legend, offers, sentence, verdict } from "./parts.js";

const NAMED_RECIPIENTS = 3;
let shown = {};

function why(item, asOf) {
  const delay = item.usual_delay !== null && `in about ${duration(item.usual_delay)}`;
  if ("reply" in item) return verdict(item, "that you reply", item.overdue && `you usually answer them ${delay}`);
  const title = h("strong", {}, `No answer for ${age(item.date, asOf)}`);
  return banner(h("span.dial", { "data-late": item.overdue }, icon("waiting")), title,
    [delay && `${nameIn(item)} usually answers ${delay}`, item.overdue ? "a nudge may help" : "not late yet"]);
}

/** The sender's own words. A button unfolds what they quoted, and their signature. */
function words({ text, body }, highlights) {
  const own = () => highlighted(text, highlights);
  const content = h("div.text", { dir: "auto" }, text ? own() : body.trim() || h("span.muted", {}, "This message has no text."));
  const [flatText, flatBody] = [text, body].map((part) => part.replace(/\s+/g, ""));
  if (!text || flatText === flatBody) return [content];
  const onclick = ({ currentTarget: button }) => {
    const unfolds = button.ariaExpanded === "false";
    button.ariaExpanded = String(unfolds);
    const whole = body.trim();
    fill(content, !unfolds ? own() : whole.startsWith(text) ? [...own(), h("span.muted", {}, whole.slice(text.length))] : whole);
  };
  const label = "Quoted text and signature";
  return [content, h("button.fold", { onclick, "aria-expanded": "false", "aria-label": label, title: label }, "•••")];
}

function message(each, isOpen, { highlights = [], attachments = [] }) {
  const name = each.sender_name || each.from || "(no sender)";
  const others = each.to.length - NAMED_RECIPIENTS;
  const to = each.to.slice(0, NAMED_RECIPIENTS).join(", ") + (others > 0 ? ` and ${counted(others, "other")}` : "");
  return h("details.message", { open: isOpen, "data-own": each.sent },
    h("summary", {},
      avatar(name),
      h("span.from", {}, h("bdi", {}, each.sent ? "You" : name), name !== each.from && h("span.muted", {}, ` ${each.from}`)),
      h("time.muted", { datetime: each.date }, moment(each.date)),
      h("span.to.muted", {}, to && `to ${to}`),
      h("span.gist.muted", { dir: "auto" }, each.text.slice(0, 200))),
    h("div.content", {},
      words(each, highlights),
      attachments.length > 0 &&
        h("ul.files", { "aria-label": "Attachments" }, attachments.map((file) => h("li", {}, icon("file"), file))),
      legend(highlights)));
}

function showThread({ id, messages, left_out, ...particulars }) {
  const place = messages.findIndex((each) => each.id === id);
  const built = messages.map((each, at) =>
    message(each, at === place || at === messages.length - 1, at === place ? particulars : {}));
  fill($("thread"), left_out > 0 && h("p.muted", {}, `Not shown: ${counted(left_out, "earlier message")}.`), built);
  return built[place];
}

function showOffers(thread) {
  if (!thread.to_all) return fill($("offers"), h("p.muted", {}, "This message gives no address to answer."));
  const blank = h("button.chip.plain", { onclick: () => take(), "aria-keyshortcuts": "r" }, keycap("r"), "Write your own");
  fill($("offers"), offers(thread, take, { keys: true, last: blank }));
}

async function load(item, isOther) {
  const thread = await threadOf(item);
  if (shown.item !== item) return;
  // Only what differs is built again, so new mail moves neither the focus nor a fold.
  const messages = String(thread.messages.map((each) => each.id));
  const offered = JSON.stringify(thread.letters);
  const current = messages !== shown.messages && showThread(thread);
  if (offered !== shown.offered) showOffers(thread);
  Object.assign(shown, { messages, offered });
  $("answer").hidden = false;
  openComposer(item, thread);
  if (isOther && current.offsetTop > $("reading").clientHeight / 2) current.scrollIntoView();
}

/** Resolves when the message can be answered. */
export const ready = () => shown.loading;

export function showReader(item, asOf) {
  if (item === shown.item) return;
  const isOther = keyOf(item) !== keyOf(shown.item);
  shown = isOther ? { item } : { ...shown, item };
  $("reader").hidden = !item;
  if (isOther) {
    closeComposer();
    fill($("thread"));
    $("answer").hidden = true;
  }
  if (!item) return;
  $("subject").textContent = item.subject || "(no subject)";
  $("dismiss").querySelector("span").textContent = "reply" in item ? "Dismiss" : "Stop waiting";
  fill($("why"), why(item, asOf));
  shown.loading = load(item, isOther).catch((error) => {
    if (!(error instanceof Refused)) throw error;
    if (shown.item === item && !shown.messages) fill($("thread"), h("p.muted", { role: "alert" }, sentence(error.message)));
  });
}
