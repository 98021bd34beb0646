// Which view and message are shown, and what the owner can do about it. The address after # holds the place.

import { hasToken, keepToken, takeTokenFromLink } from "./api.js";
import { finishDraft, hasDraft } from "./composer.js";
import { $, announce, fill, h } from "./dom.js";
import { counted } from "./format.js";
import { bindKeys } from "./keys.js";
import { focusList, linkTo, matching, showList } from "./list.js";
import { dismiss, follow, keyOf, mailbox, refresh, restore, threadOf } from "./mailbox.js";
import { sentence } from "./parts.js";
import { ready, showReader } from "./reader.js";
import { complain, toast, undo } from "./toast.js";
import "./trying.js";

const TABS = Object.fromEntries([...document.querySelectorAll("nav a")].map((tab) => [tab.dataset.view, tab]));
const VIEW_KEYS = { "g i": "inbox", "g w": "waiting", "g e": "rest", "g t": "try" };
const narrow = matchMedia("(max-width: 760px)"); // one pane at a time

let view = "inbox";
let current; // the selected row
let place = 0; // where it stands, or stood before it left the list
let isOpen = false; // on a narrow screen, the message covers the list

/** A message that has left the list `stays` on the screen if asked to, or while its answer is being written. */
function select(key, stays = hasDraft(current)) {
  const items = matching(view);
  const found = items.findIndex((item) => keyOf(item) === key);
  if (found < 0 && key && key === keyOf(current) && stays) return;
  place = found < 0 ? Math.max(Math.min(place, items.length - 1), 0) : found;
  current = items[place];
}

function render() {
  const title = TABS[view].querySelector(".name").textContent;
  const needed = mailbox.lists.inbox?.items.length;
  document.title = `${needed ? `(${needed}) ` : ""}${title} · Awkwardly`;
  for (const [name, tab] of Object.entries(TABS)) {
    tab.ariaCurrent = name === view ? "page" : null;
    tab.querySelector(".count")?.replaceChildren(mailbox.lists[name]?.items.length || "");
  }
  isOpen &&= Boolean(current);
  $("app").classList.toggle("open", isOpen);
  $("trying").hidden = view !== "try";
  $("list").hidden = view === "try";
  $("list-title").textContent = title;
  const items = matching(view);
  showReader(isOpen || !narrow.matches ? current : undefined, mailbox.lists[view]?.as_of);
  if (view !== "try") showList(view, items, current);
  const next = items[place + 1];
  if (next) ready()?.then(() => threadOf(next)).catch(() => {}); // so that j shows it at once
  if (isOpen && location.hash !== linkTo(view, current)) history.replaceState(null, "", linkTo(view, current));
}

function showTroubles() {
  fill($("troubles"), mailbox.troubles.map((trouble) => h("p", {}, sentence(trouble))));
}

function showPlace() {
  takeTokenFromLink();
  const asked = new URLSearchParams(location.hash.slice(1));
  $("app").hidden = !hasToken();
  $("lock").hidden = hasToken();
  const name = Object.hasOwn(TABS, asked.get("view")) ? asked.get("view") : "inbox";
  const wasOpen = isOpen;
  if (name !== view) [view, current, place] = [name, undefined, 0];
  isOpen = asked.has("id");
  select(isOpen ? keyOf(Object.fromEntries(asked)) : keyOf(current));
  render();
  refresh(view === "try" ? "inbox" : view);
  if (!hasToken()) $("token").focus();
  else if (view === "try") $("try-text").focus();
  else if (narrow.matches && isOpen) $("subject").focus();
  else if (narrow.matches && wasOpen) focusList();
}

function go(link) {
  if (location.hash !== link) history.pushState(null, "", link);
  showPlace();
}

function move(step) {
  const items = matching(view);
  const next = items[place + step - (step > 0 && keyOf(items[place]) !== keyOf(current))];
  if (next) select(keyOf(next));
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
  if (document.activeElement === $("draft")) return $("reading").focus({ preventScroll: true });
  if (view === "try") return TABS.try.focus();
  if (!narrow.matches || !isOpen) {
    $("search").value = "";
    select(keyOf(current));
  }
  go(linkTo(view));
  focusList();
}

function dismissCurrent() {
  if (!current) return;
  const [name, item, at] = [view, current, mailbox.lists[view].items.indexOf(current)];
  dismiss(name, item).catch(complain);
  select();
  render();
  if (document.activeElement !== $("dismiss") || !current) focusCurrent();
  toast(name === "waiting" ? "No longer waiting" : "Dismissed", () => {
    restore(name, item, at).catch(complain);
    if (view === name) select(keyOf(item));
    render();
    focusCurrent();
  });
}

async function pressOffer(key) {
  if (narrow.matches && !isOpen) openCurrent();
  await ready();
  if (current) $("answer").querySelector(`:scope:not([hidden]) [aria-keyshortcuts="${key}"]`)?.click();
}

function focusSearch() {
  if (view === "try" || (narrow.matches && isOpen)) go(linkTo(view === "try" ? "inbox" : view));
  $("search").focus();
  $("search").select();
}

bindKeys([
  [["j", "↓"], "Next message", () => move(1)],
  [["k", "↑"], "Previous message", () => move(-1)],
  [["o", "Enter"], "Open the message", openCurrent],
  [["u", "Esc"], "Back to the list", back],
  [["1", "2", "3"], "Draft a suggested reply", pressOffer],
  [["a"], "Draft your past answer", pressOffer],
  [["r"], "Write your own reply", pressOffer],
  [["Mod Enter"], "Save the draft", finishDraft],
  [["e"], "Dismiss", dismissCurrent],
  [["z"], "Undo", undo],
  [["/"], "Search", focusSearch],
  [["?"], "These shortcuts", () => $("help").showModal()],
  ...Object.entries(VIEW_KEYS).map(([keys, name]) =>
    [[keys], `Go to “${TABS[name].querySelector(".name").textContent}”`, () => go(linkTo(name))]),
]);

mailbox.addEventListener("change", ({ detail: { name, arrived, wasEdited } }) => {
  if (!name) return showTroubles();
  if (name === "inbox" && arrived) announce(`${counted(arrived, "new message")} to answer`);
  if (name === view && !current && location.hash.includes("id=")) return showPlace();
  // The lesson of one dismissal must not swap the next message just as the owner acts on it.
  if (name === view) select(keyOf(current), wasEdited || hasDraft(current));
  render();
});
addEventListener("popstate", showPlace); // "hashchange" comes later, when a render may have rewritten the address
addEventListener("locked", () => {
  if (hasToken()) $("lock-trouble").textContent = "That token was refused. Each start of the server makes a new one.";
  keepToken("");
  showPlace();
});
addEventListener("storage", ({ key }) => key === "token" && showPlace()); // another tab opened a newer link
narrow.addEventListener("change", render);
$("lock").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = $("token").value.trim();
  keepToken(new URLSearchParams(typed.split("/#")[1]).get("token") ?? typed);
  $("token").value = "";
  showPlace();
});
$("search").addEventListener("input", () => {
  [current, place] = [undefined, 0];
  select();
  render();
});
$("search").addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  focusList();
});
$("back").addEventListener("click", back);
$("dismiss").addEventListener("click", dismissCurrent);
$("show-help").addEventListener("click", () => $("help").showModal());
$("help").addEventListener("click", ({ target, offsetX, offsetY }) => {
  const isOutside = offsetX < 0 || offsetY < 0 || offsetX > target.offsetWidth || offsetY > target.offsetHeight;
  if (target === $("help") && isOutside) target.close();
});

showPlace();
showTroubles();
follow();
