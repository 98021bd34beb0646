// The list of messages: its rows, what it leaves out, and what it says when it has none.

import { setStanding } from "./controls.js";
import { $, fill, h, icon, unseen } from "./dom.js";
import { draftIn } from "./drafts.js";
import { age, counted, day, percent } from "./format.js";
import { keyOf, mailbox, messageOf, showMore } from "./mailbox.js";
import { sentence } from "./parts.js";
import { VIEWS } from "./views.js";

const PAGE = 30; // rows that are built at a time
const UNLEARNED = ["inbox", "No mail yet", "Run `awkwardly learn PATH` with a mail folder, an export or your address. This page then fills by itself."];
// What a list leaves out, and the view that has it.
const LEFT_OUT = { cold: ["cold outreach", "rest"], fraud: ["likely fraud", "rest"], muted: ["muted", "hidden"], snoozed: ["snoozed", "hidden"], bounced: ["bounced", "todo"] };

let shown = { items: [] };

export const linkTo = (view, item) =>
  `#${new URLSearchParams({ view, ...(item && { id: item.id }), ...(item?.account && { account: item.account }) })}`;

function row(item) {
  const { view, name, list, severalAccounts } = shown;
  const { to, who, address, subject, line, tags = [] } = VIEWS[name].row(item, list.as_of);
  return h("li", {}, h("a.row", { href: linkTo(view, item), tabindex: -1 },
    h("span.who", { dir: "auto" }, to && h("span.muted", {}, "To "), who, address && h("span.muted", {}, ` ${address}`)),
    h("span.when", {},
      severalAccounts && h("span.tag", {}, item.account),
      h("span.tag.draft", { hidden: true }),
      h("time", { datetime: item.date }, name === "search" ? day(item.date) : [age(item.date, list.as_of), unseen(" ago")])),
    h("span.subject", { dir: "auto" }, subject || item.subject || "(no subject)"),
    "reply" in item &&
      h("span.chance", { "data-needed": item.needs_reply, title: "The chance that you reply" },
        percent(item.reply), unseen(" chance that you reply")),
    line && h("span.preview", { dir: "auto" }, line),
    tags.some(Boolean) && h("span.tags", {}, tags)));
}

function buildRows(count) {
  const items = shown.items.slice($("rows").children.length, count);
  $("rows").append(...items.map(row));
  $("list-end").hidden = !shown.list || $("rows").children.length < shown.items.length;
}

function emptiness(name) {
  const [picture, title, help] = mailbox.isEmpty ? UNLEARNED : VIEWS[name].empty;
  const next = mailbox.isEmpty
    ? h("a.button", { href: linkTo("try") }, "Try it on any text")
    : name === "inbox" && h("a.button", { href: linkTo("rest") }, "See everything else");
  return [icon(picture), h("h2", {}, title), h("p", {}, sentence(help)), next];
}

function noteOn(name, list) {
  if (name !== "search") {
    return list.unfinished ? "Still learning, so more may come, and mail that you have answered may be listed."
      : list.mail_ended ? `This mail ends on ${day(list.as_of)}, so the list looks back from then.` : "";
  }
  const count = counted(list.items.length, "message");
  return list.trouble ?? `${list.isCut ? `The best ${count}` : `${count} found`} in all your mail${list.unfinished ? " that is indexed so far" : ""}`;
}

/** Below the last row: how far back the list looks, and all that it leaves out. */
function ending(name, { since, left_out = {}, hasMore }) {
  const causes = Object.entries(LEFT_OUT).filter(([cause]) => left_out[cause])
    .map(([cause, [words, view]]) => h("a", { href: linkTo(view) }, `${left_out[cause].toLocaleString()} ${words}`));
  const onclick = ({ currentTarget }) => ((currentTarget.textContent = "Loading…"), showMore(name));
  const more = name === "search" ? "Show more" : left_out.older ? `Show ${left_out.older.toLocaleString()} older` : "Show older";
  return [
    since && h("p", {}, `Since ${day(since)}.`, causes.length > 0 && " Not listed: ", causes.flatMap((link) => [", ", link]).slice(1)),
    hasMore && h("button.button", { onclick }, more),
  ];
}

function showStandings(standings) {
  $("standings").hidden = !standings;
  fill($("standing-list"), standings?.map(({ who, kind }) => h("li", {},
    h("span.tag", {}, kind === "vip" ? "VIP" : "Muted"), h("span", {}, who),
    h("button.button.quiet", { onclick: () => setStanding(who, kind, false), "aria-label": `Remove ${who}` }, icon("close")))));
}

/** `name` is the list to show, which during a search is not that of the `view`. */
export function showList(view, name, current) {
  const [list, before] = [mailbox.lists[name], shown];
  const hadFocus = $("scroller").contains(document.activeElement) || document.activeElement === $("list-title");
  shown = { ...before, view, name, list, items: list?.items ?? [], current: keyOf(current) };
  const isOther = before.name !== name || before.list?.query !== list?.query;
  if (isOther || before.list !== list) {
    const count = isOther ? PAGE : Math.max($("rows").children.length, PAGE);
    shown.severalAccounts = new Set(shown.items.map((item) => item.account)).size > 1;
    fill($("rows"));
    buildRows(count);
    if (isOther) $("scroller").scrollTop = 0;
    $("list-empty").hidden = !list || shown.items.length > 0;
    fill($("list-empty"), emptiness(name));
    fill($("list-end"), list && !mailbox.isEmpty && ending(name, list));
    showStandings(list?.standings);
    const note = list ? noteOn(name, list) : "";
    if ($("list-note").textContent !== note) $("list-note").textContent = note;
  }
  $("scroller").ariaBusy = String(!list);
  markCurrent(before.current !== shown.current);
  if (hadFocus && !$("scroller").contains(document.activeElement)) focusList({ preventScroll: true });
}

/** Tab stops at one row only; j, k and the arrows reach the others. */
function markCurrent(hasMoved) {
  const place = shown.items.findIndex((item) => keyOf(item) === shown.current);
  buildRows(place + PAGE / 2);
  for (const [at, { firstChild: link }] of [...$("rows").children].entries()) {
    const draft = draftIn(shown.items[at].account, [messageOf(shown.items[at])]);
    const [label, hasFailed] = [link.querySelector(".draft"), draft?.state === "failed"];
    label.hidden = !draft?.text.trim();
    label.textContent = label.hidden ? "" : hasFailed ? "Not saved" : "Draft";
    label.classList.toggle("danger", hasFailed);
    link.ariaCurrent = at === place ? "true" : null;
    link.tabIndex = at === Math.max(place, 0) ? 0 : -1;
  }
  if (hasMoved) $("rows").children[place]?.scrollIntoView({ block: "nearest" });
}

/** A list with no rows yet gives the focus to its title, from where its first row takes it. */
export function focusList(options) {
  ($("rows").querySelector("[tabindex='0']") ?? $("list-title")).focus(options);
}

$("scroller").addEventListener("scroll", ({ target: { scrollTop, scrollHeight, clientHeight } }) => {
  if (scrollTop + 2 * clientHeight <= scrollHeight) return;
  buildRows($("rows").children.length + PAGE);
  markCurrent(false);
});
