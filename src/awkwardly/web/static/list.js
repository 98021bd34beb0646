// The list of messages: its rows, its search and what it says when it has none.

import { hasDraft } from "./composer.js";
import { $, fill, h, icon, unseen } from "./dom.js";
import { age, counted, day, folded, percent } from "./format.js";
import { keyOf, mailbox } from "./mailbox.js";
import { sentence } from "./parts.js";

const PAGE = 30; // rows that are built at a time
const EMPTY = {
  inbox: ["done", "Nothing needs an answer", "New mail appears here by itself."],
  waiting: ["waiting", "You are waiting on nobody", "When a question of yours goes unanswered, it appears here."],
  rest: ["rest", "No other mail", "Unanswered mail that can do without an answer appears here."],
  unlearned: ["inbox", "No mail yet", "Run `awkwardly learn PATH` with a mail folder, an export or your address. This page then fills by itself."],
};

let shown = { view: "", items: [], current: "" };

export const nameIn = (item) => item.sender_name || item.from || item.to_name || item.to || "(no sender)";
export const linkTo = (view, item) => `#${new URLSearchParams({ view, ...(item && { id: item.id, account: item.account }) })}`;

/** The items of a list that hold every word in the search box. */
export function matching(view) {
  const words = folded($("search").value).split(/\s+/).filter(Boolean);
  const items = mailbox.lists[view]?.items ?? [];
  return !words.length ? items : items.filter((item) => {
    const text = folded([nameIn(item), item.from, item.to, item.subject, item.preview].join(" "));
    return words.every((word) => text.includes(word));
  });
}

function row(item) {
  const { view, asOf, severalAccounts } = shown;
  return h("li", {}, h("a.row", { href: linkTo(view, item), tabindex: -1 },
    h("span.who", { dir: "auto" }, view === "waiting" && h("span.muted", {}, "To "), nameIn(item)),
    h("span.when", {},
      severalAccounts && h("span.tag", {}, item.account),
      h("span.tag.draft", { hidden: true }, "Draft"),
      item.overdue && h("span.tag.late", {}, "Late"),
      h("time", { datetime: item.date }, age(item.date, asOf), unseen(" ago"))),
    h("span.subject", { dir: "auto" }, item.subject || "(no subject)"),
    "reply" in item &&
      h("span.chance", { "data-needed": item.needs_reply, title: "The chance that you reply" },
        percent(item.reply), unseen(" chance that you reply")),
    h("span.preview", { dir: "auto" }, item.preview)));
}

function buildRows(count) {
  $("rows").append(...shown.items.slice($("rows").children.length, count).map(row));
}

function emptiness(view) {
  const query = $("search").value.trim();
  const [picture, title, help] = query
    ? ["search", "No matches", "Search looks at names, addresses, subjects and first lines in this list."]
    : EMPTY[mailbox.isEmpty ? "unlearned" : view];
  const next = mailbox.isEmpty
    ? h("a.button", { href: linkTo("try") }, "Try it on any text")
    : view === "inbox" && h("a.button", { href: linkTo("rest") }, query ? "Search everything else" : "See everything else");
  return [icon(picture), h("h2", {}, title), h("p", {}, sentence(help)), next];
}

export function showList(view, items, current) {
  const list = mailbox.lists[view];
  const hadFocus = $("scroller").contains(document.activeElement);
  const query = $("search").value.trim();
  const before = shown;
  shown = { view, items, query, list, current: keyOf(current), asOf: list?.as_of, severalAccounts: before.severalAccounts };
  const isOther = before.view !== view || before.query !== query;
  if (isOther || before.list !== list || before.items.length !== items.length) {
    const count = isOther ? PAGE : Math.max($("rows").children.length, PAGE);
    shown.severalAccounts = new Set(list?.items.map((item) => item.account)).size > 1;
    fill($("rows"));
    buildRows(count);
    if (isOther) $("scroller").scrollTop = 0;
    $("list-empty").hidden = !list || items.length > 0;
    fill($("list-empty"), emptiness(view));
    const note = query ? `${counted(items.length, "message")} found`
      : list?.unfinished ? "Still learning, so mail that you have answered may be listed."
      : list?.mail_ended ? `This mail ends on ${day(list.as_of)}, so the list looks back from then.` : "";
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
    link.ariaCurrent = at === place ? "true" : null;
    link.querySelector(".draft").hidden = !hasDraft(shown.items[at]);
    link.tabIndex = at === Math.max(place, 0) ? 0 : -1;
  }
  if (hasMoved) $("rows").children[place]?.scrollIntoView({ block: "nearest" });
}

export function focusList(options) {
  ($("rows").querySelector("[tabindex='0']") ?? $("list-title")).focus(options);
}

$("scroller").addEventListener("scroll", ({ target: { scrollTop, scrollHeight, clientHeight } }) => {
  if (scrollTop + 2 * clientHeight > scrollHeight) buildRows($("rows").children.length + PAGE);
});
