// The lists as the server last gave them, kept current. "change" is sent whenever they differ.

import { get, hasToken, reasonOf, takeTokenFromLink } from "./api.js";
import { allDrafts, kept, loadDrafts } from "./drafts.js";

const POLL_MS = 2000;
const STALE_MS = 60_000; // ages and lateness move on without any new mail
const COUNTED = ["inbox", "todo", "waiting"]; // The sidebar counts these, so they are always loaded.
const OLDER_DAYS = [90, 365, 3650];
const HITS = [50, 250, 1000];

const reach = {}; // by list: how many days back the owner has asked to see

async function within(name, path, query = {}) {
  const list = await get(path, query);
  if (!reach[name]) return { ...list, hasMore: true };
  // A list with a number of days leaves out the still older rows that the usual one keeps.
  const longer = await get(path, { ...query, days: reach[name] });
  const usual = new Set(list.items.map(keyOf));
  const items = [...list.items, ...longer.items.filter((item) => !usual.has(keyOf(item)))];
  return { ...list, items, since: longer.since, left_out: longer.left_out, hasMore: reach[name] < OLDER_DAYS.at(-1) };
}

const SOURCES = {
  inbox: () => within("inbox", "inbox"),
  todo: () => within("todo", "todo"),
  waiting: () => within("waiting", "waiting"),
  rest: async () => {
    const all = await within("rest", "inbox", { all: true });
    return { ...all, items: all.items.filter((item) => !item.needs_reply), left_out: {} };
  },
  hidden: () => get("hidden"),
};

export const mailbox = Object.assign(new EventTarget(), { lists: {}, troubles: [], isEmpty: false });
export const keyOf = (item) => item && `${item.id} ${item.account}`;

/** A row of promises has a letter after its message's id. */
export const messageOf = (item) => item.id.replace(/[^0-9a-f]+$/, "");

const threads = new Map();
let threadsRevision;
let loaded = {}; // by list, since the view was opened: when it was loaded
let wanted = "inbox";
let edits = 0; // a list that was asked for before the latest edit would undo it on the screen
let writing = Promise.resolve();
let untold = 0;
let looking = null;
let sought = { q: "" };
let searching = null;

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
  [mailbox.lists[name], loaded[name]] = [list, { at: Date.now() }];
  changed({ name, arrived });
}

async function look() {
  let troubles;
  try {
    await writing;
    const changes = await get("changes");
    const hasMoved = changes.revision !== (threadsRevision ?? mailbox.lists.inbox?.revision);
    if (hasMoved) threads.clear();
    threadsRevision = changes.revision;
    troubles = changes.troubles.map((trouble) => `New mail may be missing: ${trouble}`);
    await loadDrafts();
    // A Set's walk reaches what is added on the way, so a list that is opened meanwhile is loaded too.
    const names = new Set([wanted, ...COUNTED]);
    for (const name of names) {
      if (!isCurrent(name, changes.revision)) await load(name);
      names.add(wanted);
    }
    if (hasMoved) {
      changed();
      if (sought.q) search(sought.q, sought.limit);
    }
  } catch (error) {
    troubles = [reasonOf(error)];
  }
  if (String(troubles) !== String(mailbox.troubles)) {
    mailbox.troubles = troubles;
    changed();
  }
}

/** Bring the lists up to date, the one in view first. */
export function refresh(name = wanted) {
  if (!Object.hasOwn(SOURCES, name)) name = "inbox";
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

/** One search at a time, and then again if more was typed: no delay, and no answers out of order. */
async function searchUntilCurrent() {
  for (let asked; asked !== sought && sought.q; ) {
    asked = sought;
    const found = await get("search", asked).catch((error) => ({ items: [], trouble: reasonOf(error) }));
    if (asked !== sought) continue;
    const isCut = found.items.length === asked.limit;
    mailbox.lists.search = { ...found, query: asked.q, isCut, hasMore: isCut && asked.limit < HITS.at(-1) };
    changed({ name: "search" });
  }
}

export function search(q, limit = HITS[0]) {
  sought = { q: q.toWellFormed(), limit };
  if (q) searching ??= searchUntilCurrent().finally(() => (searching = null));
  else delete mailbox.lists.search;
}

/** Older rows of a list, or further hits of the search. */
export function showMore(name) {
  if (name === "search") return search(sought.q, HITS.find((limit) => limit > sought.limit));
  reach[name] = OLDER_DAYS.find((days) => days > (reach[name] ?? 0));
  edits += 1;
  loaded[name] = {};
  refresh();
}

/** With `whole`, nothing is left out of a long one. */
export function threadOf(item, whole = false) {
  const key = `${keyOf(item)} ${whole}`;
  if (!threads.has(key)) {
    const thread = get("thread", { id: item.id, account: item.account, whole });
    threads.set(key, thread);
    thread.catch(() => threads.delete(key));
  }
  return threads.get(key);
}

/** Requests that change something go in order, so that an undo never overtakes what it undoes. */
export function tell(request) {
  const told = writing.then(request);
  untold += 1;
  writing = told.catch(() => {}).finally(() => {
    untold -= 1;
    edits += 1;
    if (!untold) Promise.resolve(looking).then(() => refresh());
  });
  return told;
}

export const hasUntoldFeedback = () => untold > 0;

/** Take a row out of a list at once or, with a `place`, put it there. If the server refuses, the next look mends it. */
export function edit(name, item, place) {
  const others = mailbox.lists[name].items.filter((each) => keyOf(each) !== keyOf(item));
  mailbox.lists[name] = { ...mailbox.lists[name], items: place >= 0 ? others.toSpliced(place, 0, item) : others };
  edits += 1;
  loaded[name] = {};
}

function listDrafts() {
  mailbox.lists.drafts = { items: allDrafts().map((draft) => ({ ...draft })) };
  changed({ name: "drafts" });
}

kept.addEventListener("change", listDrafts);

// index.html runs this module ahead of the others, so the server makes the list while the page is put together.
takeTokenFromLink();
let firstDrafts;

/** Resolves once the kept drafts are known, so that a new one cannot take the place of one that is still unseen. */
export const draftsLoaded = () =>
  (firstDrafts ??= loadDrafts().then(listDrafts, (error) => {
    firstDrafts = undefined;
    throw error;
  }));

if (hasToken()) looking = Promise.all([load("inbox"), draftsLoaded()]).then(look, look).finally(() => (looking = null));
