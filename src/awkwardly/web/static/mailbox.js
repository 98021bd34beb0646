// The lists as the server last gave them, kept current. "change" is sent whenever they differ.

import { Refused, get, hasToken, postAbout, takeTokenFromLink } from "./api.js";

const POLL_MS = 2000;
const STALE_MS = 60_000; // ages and lateness move on without any new mail
const SOURCES = {
  inbox: () => get("inbox"),
  waiting: () => get("waiting"),
  rest: async () => {
    const all = await get("inbox", { all: true });
    return { ...all, items: all.items.filter((item) => !item.needs_reply) };
  },
};

export const mailbox = Object.assign(new EventTarget(), { lists: {}, troubles: [], isEmpty: false });
export const keyOf = (item) => item && `${item.id} ${item.account}`;

const threads = new Map();
let threadsRevision;
let loaded = {}; // by list, since the view was opened: when it was loaded
let wanted = "inbox";
let edits = 0; // a list that was asked for before the latest edit would undo it on the screen
let writing = Promise.resolve();
let untold = 0;
let looking = null;

const changed = (detail = {}) => mailbox.dispatchEvent(new CustomEvent("change", { detail }));

const isCurrent = (name, revision) =>
  mailbox.lists[name]?.revision === revision && Date.now() - loaded[name]?.at < STALE_MS;

async function load(name) {
  const [editsBefore, before] = [edits, mailbox.lists[name]];
  const list = await SOURCES[name]();
  if (name === wanted) mailbox.isEmpty = !list.items.length && !(await get("status")).accounts.length;
  if (edits !== editsBefore) return;
  const places = new Map((before ?? list).items.map((item, place) => [keyOf(item), place]));
  const arrived = list.items.filter((item) => !places.has(keyOf(item))).length;
  // A dismissal changes other chances too, but rows must not trade places under the owner's hands.
  if (loaded[name] && !arrived) list.items.sort((one, other) => places.get(keyOf(one)) - places.get(keyOf(other)));
  const wasEdited = loaded[name]?.wasEdited;
  [mailbox.lists[name], loaded[name]] = [list, { at: Date.now() }];
  changed({ name, arrived, wasEdited });
}

async function look() {
  let troubles;
  try {
    await writing;
    const changes = await get("changes");
    if (changes.revision !== (threadsRevision ?? mailbox.lists.inbox?.revision)) threads.clear();
    threadsRevision = changes.revision;
    troubles = changes.troubles.map((trouble) => `New mail may be missing: ${trouble}`);
    // A Set's walk reaches what is added on the way, so a list that is opened meanwhile is loaded too.
    const names = new Set([wanted, "inbox", "waiting"]);
    for (const name of names) {
      if (!isCurrent(name, changes.revision)) await load(name);
      names.add(wanted);
    }
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    troubles = [error.message];
  }
  if (String(troubles) !== String(mailbox.troubles)) {
    mailbox.troubles = troubles;
    changed();
  }
}

/** Bring the lists up to date, the one in view first. */
export function refresh(name = wanted) {
  if (name !== wanted) loaded = {};
  wanted = name;
  if (hasToken()) looking ??= look().finally(() => (looking = null));
}

export function follow() {
  const whenSeen = () => document.hidden || refresh();
  setInterval(whenSeen, POLL_MS);
  setInterval(refresh, STALE_MS); // for the count in a hidden tab's title
  document.addEventListener("visibilitychange", whenSeen);
}

export function threadOf(item) {
  const key = keyOf(item);
  if (!threads.has(key)) {
    const thread = get("thread", { id: item.id, account: item.account });
    threads.set(key, thread);
    thread.catch(() => threads.delete(key));
  }
  return threads.get(key);
}

/** Feedback goes in order, so that an undo never overtakes its dismissal. */
export function tell(item, feedback) {
  const told = writing.then(() => postAbout(item, "feedback", feedback));
  untold += 1;
  writing = told.catch(() => {}).finally(() => (untold -= 1));
  return told;
}

export const hasUntoldFeedback = () => untold > 0;

/** The list changes at once. If the server then refuses, the next look puts it right. */
function edit(name, item, action, change) {
  edits += 1;
  mailbox.lists[name].items = change(mailbox.lists[name].items.filter((each) => keyOf(each) !== keyOf(item)));
  loaded[name] = { wasEdited: true };
  return tell(item, { action });
}

export const dismiss = (name, item) => edit(name, item, "dismiss", (items) => items);

export const restore = (name, item, place) => edit(name, item, "undo", (items) => items.toSpliced(place, 0, item));

// index.html runs this module ahead of the others, so the server makes the list while the page is put together.
takeTokenFromLink();
if (hasToken()) looking = load("inbox").then(look, look).finally(() => (looking = null));
