// The owner's controls: done, snooze, dismiss, VIP and mute. Each says what it did, and can be undone.

import { post, postAbout, reasonOf } from "./api.js";
import { $, fill } from "./dom.js";
import { quoted, snoozeEnd } from "./format.js";
import { edit, keyOf, mailbox, tell } from "./mailbox.js";
import { sentence } from "./parts.js";
import { complain, dropUndo, toast } from "./toast.js";

// By the word that `GET hidden` gives for each: the request that does it, or undoes it.
const REQUESTS = {
  done: (item, undo) => postAbout(item, "done", { undo }),
  dismissed: (item, undo) => postAbout(item, "feedback", { action: undo ? "undo" : "dismiss" }),
  snoozed: (item, undo) => postAbout(item, "snooze", undo ? { undo } : { when: item.until ?? "reply" }),
  muted: (item, undo) => post("mute", { who: item.from, undo }),
  vip: (item, undo) => post("vip", { who: item.from, undo }),
};
const UNCHANGED_BY_CONTROLS = ["search", "drafts"];

let snoozing;

/** Say what is being done to a row, and offer to undo it. With a `list`, the row leaves that at once. */
function act(notice, { item, list }, doing, undoing) {
  const rows = UNCHANGED_BY_CONTROLS.includes(list) ? undefined : mailbox.lists[list]?.items;
  const place = rows?.findIndex((each) => keyOf(each) === keyOf(item)) ?? -1;
  const takeBack = async () => {
    await tell(undoing);
    if (place < 0) return;
    edit(list, item, place);
    dispatchEvent(new CustomEvent("reveal", { detail: { ...item, list } }));
  };
  toast(notice, takeBack);
  tell(doing).catch((error) => {
    dropUndo(takeBack);
    complain(`This failed, so nothing has changed (${notice})`, error);
  });
  if (place < 0) return;
  edit(list, item);
  dispatchEvent(new Event("putaway"));
}

const apply = (notice, row, why, undo = false) =>
  act(notice, row, () => REQUESTS[why](row.item, undo), () => REQUESTS[why](row.item, !undo));

export const markDone = (row) => apply(`Done with ${quoted(row.item.subject)}`, row, "done");

export const dismiss = (row) => apply(`Dismissed ${quoted(row.item.subject)}`, row, "dismissed");

export const bringBack = (row) => apply(`Brought back ${quoted(row.item.subject)}`, row, row.item.why, true);

/** `kind` is "vip" or "muted". A muted sender's `row` leaves its list. */
export function setStanding(who, kind, isSet, row = {}) {
  const notices = { vip: [`${who} is no longer a VIP`, `${who} is a VIP`], muted: [`Unmuted ${who}`, `Muted ${who}`] };
  const request = (undo) => () => REQUESTS[kind]({ from: who }, undo);
  act(notices[kind][Number(isSet)], kind === "muted" && isSet ? row : {}, request(!isSet), request(isSet));
}

export function askWhenToWake(row) {
  snoozing = row;
  $("snooze-subject").textContent = quoted(row.item.subject);
  $("snooze-when").value = "";
  fill($("snooze-trouble"));
  $("snoozing").showModal();
}

/** Only the server can tell whether the words name a time, so the row leaves after it has answered. */
async function snooze(when) {
  const row = snoozing;
  if (!row) return;
  snoozing = undefined;
  try {
    const { until } = await (await tell(() => postAbout(row.item, "snooze", { when }))).json();
    $("snoozing").close();
    act(`Snoozed ${quoted(row.item.subject)} until ${snoozeEnd(until)}`, row, () => {}, () => REQUESTS.snoozed(row.item, true));
  } catch (error) {
    snoozing = row;
    fill($("snooze-trouble"), sentence(reasonOf(error)));
  }
}

for (const button of $("snooze-choices").children) button.addEventListener("click", () => snooze(button.value));
$("snoozing").addEventListener("keydown", ({ key, target }) => {
  if (target !== $("snooze-when") && /^\d$/.test(key)) $("snooze-choices").children[key - 1]?.click();
});
$("snooze-form").addEventListener("submit", (event) => {
  event.preventDefault();
  snooze($("snooze-when").value);
});
$("standing-form").addEventListener("submit", (event) => {
  event.preventDefault();
  setStanding($("standing-who").value.trim(), event.submitter.value, true);
  $("standing-who").value = "";
});
