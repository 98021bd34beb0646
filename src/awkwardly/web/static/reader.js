// One message in its thread: how it stands, the controls for it, and the replies on offer.

import { reasonOf } from "./api.js";
import { showComposer, take } from "./composer.js";
import { $, announce, fill, h, keycap } from "./dom.js";
import { draftsLoaded, keyOf, messageOf, threadOf } from "./mailbox.js";
import { offers, sentence, warningBanner } from "./parts.js";
import { showThread } from "./thread.js";
import { VIEWS, standingOf } from "./views.js";
import { openWriter, showWriter } from "./writing.js";

let shown = {};
let built = {};

/** Only what differs is built again, so new mail moves neither the focus nor a fold. */
function ifChanged(part, content, build) {
  const [before, now] = [built[part], JSON.stringify(content)];
  built[part] = now;
  return before !== now && build();
}

/** A list's row says how its message stands. Any other message has to wait for its thread. */
function standing() {
  const { item, list, thread } = shown;
  if (VIEWS[list]?.banner) return { ...VIEWS[list], item };
  return thread ? standingOf(thread) : { item, controls: [] };
}

/** The open message as the inbox would show it, unless the owner wrote it. */
export function receivedItem() {
  const { thread, item } = shown;
  if (!thread) return item && "reply" in item && item.from ? item : undefined;
  return thread.item.from && !thread.messages.some((each) => each.id === thread.id && each.sent) ? thread.item : undefined;
}

function showStanding() {
  const { item, banner, controls } = standing();
  const received = receivedItem();
  $("subject").textContent = "subject" in item ? item.subject || "(no subject)" : "Message";
  const warnings = item.warnings?.length ? item.warnings : received?.warnings;
  const warned = warnings?.length > 0 && !("reply" in item) && warningBanner(warnings); // A verdict's banner has them.
  const banners = h("div", {}, warned, banner?.(item, shown.asOf));
  ifChanged("why", banners.textContent, () => fill($("why"), ...banners.children));
  for (const name of ["done", "snooze", "dismiss", "restore"]) $(name).hidden = !controls.includes(name);
  for (const [name, isSet] of Object.entries({ vip: received?.vip, mute: received?.kept_out === "muted" })) {
    // A warned message may bear a real person's address, whose requests a mute would hide.
    $(name).hidden = !received || (received.warnings.length > 0 && !isSet);
    $(name).ariaPressed = String(Boolean(isSet));
  }
}

function showOffers(thread) {
  if (!thread.to_all) return fill($("offers"), h("p.muted", {}, "This message gives no address to answer."));
  const chip = (selector, key, text, onclick) => h(selector, { onclick, "aria-keyshortcuts": key }, keycap(key), text);
  const last = [
    thread.each_question && chip("button.chip", "q", "Answer each question", () => take(thread.each_question)),
    chip("button.chip.plain", "r", "Write your own", () => take()),
    thread.language_model && chip("button.chip.plain", "w", "Write with your model", openWriter),
  ];
  const isOwnTask = shown.list === "todo" && !receivedItem(); // Nobody else is late, so a nudge would be wrong.
  fill($("offers"), offers(isOwnTask ? { suggestions: [] } : thread, take, { keys: true, last }));
}

function showEarlier() {
  shown.whole = true;
  $("reading").focus({ preventScroll: true });
  showReader(shown.item, shown.list, shown.asOf);
}

async function load(request) {
  const [thread] = await Promise.all([request, draftsLoaded()]);
  if (shown.request !== request) return;
  const before = shown.thread;
  shown.thread = thread;
  showStanding();
  const { item, owed } = standing();
  const marks = owed?.(item) ?? [];
  const current = ifChanged("thread", [thread.id, thread.messages.map((each) => each.id), marks.map((each) => each.text)],
    () => showThread(thread, marks, showEarlier));
  ifChanged("offers", [thread.letters, thread.each_question, thread.language_model, shown.list], () => showOffers(thread));
  $("answer").hidden = false;
  const composing = showComposer(thread);
  showWriter(thread);
  const last = thread.messages.at(-1);
  if (!before) {
    $("reading").scrollTop = 0;
    const isOutOfSight = current.offsetTop > 0.75 * $("reading").clientHeight;
    if (isOutOfSight && !thread.warnings.length) current.scrollIntoView(); // A warning is never scrolled past.
  } else if (last.id !== before.messages.at(-1).id) {
    announce(`A new message in this thread, from ${last.sender_name || last.from}`);
    if (document.activeElement === $("draft")) $("composer").scrollIntoView({ block: "nearest" });
  }
  await composing;
}

/** Resolves when the message can be answered. */
export const ready = () => shown.loading;

export const isInOpenThread = (item) =>
  item.account === shown.thread?.item.account && shown.thread.conversation.includes(messageOf(item));

/** `list` names the list of which `item` is a row. Without one, `item` may be no more than an id. */
export function showReader(item, list, asOf) {
  $("reader").hidden = !item;
  if (!item || (keyOf(item) !== keyOf(shown.item) && !isInOpenThread(item))) {
    [shown, built] = [{}, {}];
    showComposer(null);
    showWriter(null);
    fill($("thread"));
    $("answer").hidden = $("expand").hidden = true;
  }
  if (!item) return;
  const request = threadOf(item, shown.whole);
  if (request === shown.request && item === shown.item && list === shown.list) return;
  Object.assign(shown, { item, list, asOf, request });
  showStanding();
  shown.loading = load(request).catch((error) => {
    const reason = reasonOf(error);
    if (shown.request !== request || (shown.thread && !error.isGone)) return;
    fill($("thread"), h("p.muted", { role: "alert" }, sentence(reason)));
    fill($("offers"));
    built = {};
  });
}
