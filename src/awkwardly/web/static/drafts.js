// The drafts. The server's store keeps each as it is typed, so no mail lies in the browser's storage.

import { get, postAbout, reasonOf } from "./api.js";

// Each has the fields of `GET drafts`. In this tab it may also have `given`: its text as it was filled in,
// `choice`: the suggestion that it began as, and `failure`: why it could not be saved.
let drafts = [];
const unkept = new Set();
let keeping = null;
let edits = 0;

/** It sends "change". `trouble` says why the store could not be written, for as long as that is so. */
export const kept = Object.assign(new EventTarget(), { trouble: "" });

const changed = () => kept.dispatchEvent(new Event("change"));
const isBlank = (draft) => !draft.text.trim();

export const allDrafts = () => drafts.filter((draft) => !isBlank(draft));

export const draftIn = (account, ids) =>
  drafts.find((draft) => draft.account === account && ids.some((id) => draft.thread.includes(id)));

export const hasUnkeptWords = () => unkept.size > 0 || Boolean(keeping);

export const contentOf = ({ text, reply_all, from }) => ({ text: text.toWellFormed(), reply_all, from });

async function keepAll() {
  // A Set's walk reaches what is added on the way, so what is typed during one request goes with the next.
  for (const draft of unkept) {
    unkept.delete(draft);
    const content = drafts.includes(draft) ? { ...contentOf(draft), state: draft.state } : { text: "" };
    try {
      await postAbout(draft, "draft/keep", content);
    } catch (error) {
      if (error.isGone && !drafts.includes(draft)) continue; // It went with its message.
      unkept.add(draft);
      kept.trouble = reasonOf(error);
      return;
    }
  }
  kept.trouble = "";
}

/** Resolves when the store has all that was typed, or has refused it. */
export function keep() {
  if (unkept.size > 0) keeping ??= keepAll().finally(() => ((keeping = null), changed()));
  return keeping;
}

/** A box that is emptied is about to be filled again, so the store keeps its last words until then. */
export function changeDraft(draft, fields) {
  if (!drafts.includes(draft)) drafts.unshift(draft);
  Object.assign(draft, fields, { date: new Date().toISOString() });
  edits += 1;
  if (isBlank(draft)) unkept.delete(draft);
  else unkept.add(draft);
  keep();
  changed();
}

export function discardDraft(draft) {
  drafts = drafts.filter((each) => each !== draft);
  edits += 1;
  unkept.add(draft);
  keep();
  changed();
}

/** Take over what the store has: from before a reload, or from another tab. */
export async function loadDrafts() {
  keep();
  const [editsBefore, wasUnkept] = [edits, hasUnkeptWords()];
  const { items } = await get("drafts");
  if (wasUnkept || edits !== editsBefore) return;
  const before = JSON.stringify(drafts);
  const stored = items.map((item) => {
    const known = draftIn(item.account, item.thread);
    return known && isBlank(known) ? known : Object.assign(known ?? {}, item);
  });
  drafts = [...new Set([...stored, ...drafts.filter(isBlank)])];
  if (JSON.stringify(drafts) !== before) changed();
}
