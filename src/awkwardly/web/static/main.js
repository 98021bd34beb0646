// Which view and message are shown, and what the owner can do about it. The address after # holds the place.

import { hasToken, offerToken, takeTokenFromLink, wasTokenRefused } from "./api.js";
import { finishDraft } from "./composer.js";
import { askWhenToWake, bringBack, dismiss, markDone, setStanding } from "./controls.js";
import { $, announce, fill, h } from "./dom.js";
import { counted } from "./format.js";
import { bindKeys, typingAhead } from "./keys.js";
import { focusList, linkTo, showList } from "./list.js";
import { draftsLoaded, follow, keyOf, mailbox, refresh, search, threadOf } from "./mailbox.js";
import { sentence } from "./parts.js";
import { isInOpenThread, ready, receivedItem, showReader } from "./reader.js";
import { expandAll } from "./thread.js";
import { undo } from "./toast.js";
import "./trying.js";

const TABS = Object.fromEntries([...document.querySelectorAll("nav a")].map((tab) => [tab.dataset.view, tab]));
const VIEW_KEYS = { "g i": "inbox", "g d": "todo", "g w": "waiting", "g r": "drafts", "g e": "rest", "g h": "hidden", "g t": "try" };
const MOST_COUNTED = 999;
const narrow = matchMedia("(max-width: 760px)"); // one pane at a time

let view = "inbox";
let current; // The selected row. It stays on the screen if it leaves the list, and from a link it is only an id.
let place = 0; // where it stands, or stood before it left the list
let isOpen = false; // on a narrow screen, the message covers the list

const titleOf = (name) => TABS[name].querySelector(".name").textContent;
const listName = () => ($("search").value.trim() ? "search" : view);
const rows = () => mailbox.lists[listName()]?.items ?? [];
const isListed = () => Boolean(current) && rows()[place] === current;

/** Without an `item`, the row that now stands in the selected one's place. */
function select(item) {
  const found = rows().findIndex((each) => each.id === item?.id && each.account === (item.account ?? each.account));
  if (found >= 0) place = found;
  else if (!item) place = Math.max(Math.min(place, rows().length - 1), 0);
  current = found < 0 && item ? item : rows()[place];
}

function showTabs() {
  const needed = mailbox.lists.inbox?.items.length;
  document.title = `${needed ? `(${needed}) ` : ""}${titleOf(view)} · Awkwardly`;
  for (const [name, tab] of Object.entries(TABS)) {
    const count = mailbox.lists[name]?.items.length;
    tab.ariaCurrent = name === view ? "page" : null;
    tab.querySelector(".count")?.replaceChildren(count > MOST_COUNTED ? `${MOST_COUNTED}+` : count || "");
  }
}

/** A follow-up takes the place of its thread's row, and the selection goes with it. */
function followThread() {
  const next = listName() !== "search" && current && !isListed() && "subject" in current && rows().find(isInOpenThread);
  if (!next) return;
  select(next);
  render();
}

function render() {
  showTabs();
  isOpen &&= Boolean(current);
  $("app").classList.toggle("open", isOpen);
  $("trying").hidden = view !== "try";
  $("list").hidden = view === "try";
  const name = listName();
  $("list-title").textContent = name === "search" ? "Search" : titleOf(view);
  showReader(isOpen || !narrow.matches ? current : undefined, isListed() && name, mailbox.lists[name]?.as_of);
  if (view !== "try") showList(view, name, current);
  const next = rows()[place + 1];
  ready()?.then(followThread).then(() => next && threadOf(next)).catch(() => {}); // so that j shows the next at once
  if (isOpen && location.hash !== linkTo(view, current)) history.replaceState(null, "", linkTo(view, current));
}

function showTroubles() {
  if ($("troubles").dataset.shown === String(mailbox.troubles)) return;
  $("troubles").dataset.shown = String(mailbox.troubles);
  fill($("troubles"), mailbox.troubles.map((trouble) => h("p", {}, sentence(trouble))));
}

function endSearch() {
  if (listName() === "search") [current, place] = [undefined, 0];
  $("search").value = "";
  search("");
}

function showPlace() {
  takeTokenFromLink();
  const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  $("app").hidden = !hasToken();
  $("lock").hidden = hasToken();
  $("lock-trouble").textContent = wasTokenRefused && !hasToken() ? "That token was refused. Each start of the server makes a new one." : "";
  if (!hasToken()) return $("token").focus();
  const name = Object.hasOwn(TABS, asked.view) ? asked.view : "inbox";
  const wasOpen = isOpen;
  if (name !== view) {
    endSearch();
    [view, current, place] = [name, undefined, 0];
  }
  isOpen = Boolean(asked.id);
  const linked = { id: asked.id, account: asked.account };
  select(isOpen ? (keyOf(linked) === keyOf(current) ? current : linked) : isListed() ? current : undefined);
  render();
  refresh(view);
  draftsLoaded().catch(() => {}); // A server that cannot be reached is named at the top of the page.
  if (view === "try") $("try-text").focus();
  else if (narrow.matches && isOpen) $("subject").focus();
  else if (narrow.matches && wasOpen) focusList();
}

function go(link) {
  if (location.hash !== link) history.pushState(null, "", link);
  showPlace();
}

function goToView(name) {
  endSearch();
  go(linkTo(name));
  focusCurrent();
}

function move(step) {
  const next = rows()[place + step - (step > 0 && !isListed())];
  if (next) select(next);
  render();
  focusCurrent();
}

function focusCurrent() {
  if (narrow.matches && isOpen) $("subject").focus();
  else if (view !== "try") focusList();
}

function openCurrent() {
  if (!current) return;
  go(linkTo(view, current));
  $("reading").focus();
}

function back() {
  if ($("composer").contains(document.activeElement)) return $("reading").focus({ preventScroll: true });
  if (view === "try") return TABS.try.focus();
  if (!narrow.matches || !isOpen) endSearch();
  go(linkTo(view));
  focusList();
}

/** A control's key works only on a message that is in sight, and only where its button is offered. */
function press(...ids) {
  if (current && !$("reader").hidden) ids.map($).find((button) => !button.hidden)?.click();
}

function pressOffer(key) {
  if (narrow.matches && !isOpen) openCurrent();
  const meant = keyOf(current);
  typingAhead(Promise.resolve(ready()).then(() => {
    if (current && keyOf(current) === meant) $("answer").querySelector(`:scope:not([hidden]) [aria-keyshortcuts="${key}"]`)?.click();
  }));
}

function focusSearch() {
  if (view === "try" || (narrow.matches && isOpen)) go(linkTo(view === "try" ? "inbox" : view));
  $("search").focus();
  $("search").select();
}

const CONTROLS = {
  done: markDone,
  snooze: askWhenToWake,
  dismiss,
  restore: bringBack,
  vip: () => setStanding(receivedItem().from, "vip", $("vip").ariaPressed !== "true"),
  mute: (row) => setStanding(receivedItem().from, "muted", $("mute").ariaPressed !== "true", view === "hidden" ? {} : row),
};
for (const [id, control] of Object.entries(CONTROLS)) {
  // The second click of a double click would reach the next message, before anybody has seen it.
  $(id).addEventListener("click", ({ detail }) => detail < 2 && control({ item: { subject: $("subject").textContent, ...current }, list: listName() }));
}

bindKeys([
  [["j", "↓"], "Next message", () => move(1)],
  [["k", "↑"], "Previous message", () => move(-1)],
  [["o", "Enter"], "Open the message", openCurrent],
  [["u", "Esc"], "Back to the list", back],
  [["x"], "Expand the whole thread", expandAll],
  [["1", "2", "3"], "Draft a suggested reply", pressOffer],
  [["q"], "Answer each question", pressOffer],
  [["a"], "Draft your past answer", pressOffer],
  [["r"], "Write your own reply", pressOffer],
  [["w"], "Write with your language model", pressOffer],
  [["Mod Enter"], "Save the draft", finishDraft],
  [["/"], "Search all mail", focusSearch],
  [["z"], "Undo", undo],
  [["?"], "These shortcuts", () => $("help").showModal()],
  [["d"], "Done", () => press("done")],
  [["s"], "Snooze", () => press("snooze")],
  [["e"], "Dismiss: it needed no answer", () => press("dismiss", "done")],
  [["v"], "Make the sender a VIP", () => press("vip")],
  [["m"], "Mute the sender", () => press("mute")],
  [["b"], "Bring back what is hidden", () => press("restore")],
  ...Object.entries(VIEW_KEYS).map(([keys, name]) => [[keys], `Go to “${titleOf(name)}”`, () => goToView(name)]),
]);

mailbox.addEventListener("change", ({ detail: { name, arrived } }) => {
  showTroubles();
  if (!hasToken()) return;
  if (name === "inbox" && arrived) announce(`${counted(arrived, "new message")} to answer`);
  if (name === listName()) select(current);
  render();
});
addEventListener("putaway", () => {
  const button = document.activeElement.closest("#reader > header button");
  select();
  render();
  if (!button || button.hidden || !current) focusCurrent();
});
// An undo shows what it has changed, wherever the owner has gone since.
addEventListener("reveal", ({ detail: { list, ...item } }) => {
  if (list || !isInOpenThread(item)) {
    endSearch();
    if (list && list !== view) go(linkTo(list));
    if (!list) go(linkTo(view === "try" ? "drafts" : view, item));
    select(item);
    render();
  }
  if (list) focusCurrent();
  else ready()?.then(() => $("composer").scrollIntoView({ block: "nearest" }));
});
addEventListener("popstate", showPlace); // "hashchange" comes later, when a render may have rewritten the address
addEventListener("locked", showPlace);
addEventListener("storage", ({ key }) => key === "token" && showPlace()); // another tab opened a newer link
narrow.addEventListener("change", render);
for (const tab of Object.values(TABS)) tab.addEventListener("click", () => (endSearch(), showPlace()));
$("lock").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = $("token").value.trim();
  offerToken(new URLSearchParams(typed.split("/#")[1]).get("token") ?? typed);
  $("token").value = "";
  showPlace();
});
$("search").addEventListener("input", () => {
  [current, place] = [undefined, 0];
  search($("search").value.trim());
  if (listName() !== "search") select();
  render();
});
$("search").addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  focusList();
});
$("back").addEventListener("click", back);
$("show-help").addEventListener("click", () => $("help").showModal());

showPlace();
showTroubles();
follow();
