// The draft of the open thread, and the three ways for it to leave the page. None of them sends it.

import { postAbout, reasonOf } from "./api.js";
import { $, fill, h } from "./dom.js";
import { changeDraft, contentOf, discardDraft, draftIn, hasUnkeptWords, keep, kept } from "./drafts.js";
import { counted, quoted } from "./format.js";
import { hasUntoldFeedback, keyOf, tell, threadOf } from "./mailbox.js";
import { sentence, warningTag } from "./parts.js";
import { complain, toast } from "./toast.js";

// What the owner has to replace: a paragraph such as "[your answer]", or a mark such as "[date?]".
// "[Nothing is attached yet.]" follows its sentence with no blank line. It is no gap, or typing on would erase it.
const GAP = /(?<=\n\n)[[［][^\n[\]［］]+[\]］]$|\[[a-z]*\?\]/gm;
const STATES = { saved: "Saved to Drafts", downloaded: "Downloaded" };

let thread = null;
const seen = new Map(); // the records of the open conversation's messages, as far as they are loaded
let handedOverAt = 0;
const busy = new WeakSet();

const currentDraft = () => (thread ? draftIn(thread.item.account, thread.conversation) : undefined);
const isOwnWork = (draft, { letters, each_question }) =>
  Boolean(draft?.text.trim()) && ![draft.given, each_question, ...Object.values(letters)].includes(draft.text);
const readersOf = ({ to_sender, to_all }) => JSON.stringify([to_sender, to_all].map((each) => each && [each.to, each.cc.toSorted()]));

/** A draft moves to the open message only if that leaves its readers the same. Otherwise it stays with its own. */
function answeredBy(draft) {
  const own = seen.get(keyOf(draft));
  return own && (!own.to_all || readersOf(own) === readersOf(thread)) ? thread : own;
}

const addressing = (draft) => (!draft.reply_all && answeredBy(draft).to_sender) || answeredBy(draft).to_all;

const answering = ({ id, conversation, to_sender }) => ({ id, thread: conversation, ...(!to_sender && { reply_all: true }) });

const newDraft = ({ item: { account, subject }, to_sender, to_all, warnings }) =>
  ({ account, subject, to: (to_sender ?? to_all).to[0], warnings, reply_all: false, from: "" });

/** The addresses that it can come from, the usual one first. */
function senders() {
  const usual = { address: thread.to_all.from, account: thread.item.account, takes_drafts: thread.takes_drafts };
  const isOurs = (each) => each.account === usual.account;
  const all = [usual, ...thread.identities.filter(isOurs).map(({ address }) => ({ ...usual, address })), ...thread.identities];
  return all.filter((each, place) => place === all.findIndex((other) => other.address === each.address));
}

const senderOf = (draft) => senders().find((each) => each.address === draft.from) ?? senders()[0];
const primary = (draft) => $(senderOf(draft).takes_drafts ? "save" : "download");

/** RFC 6068. */
function mailto({ to, cc, subject, in_reply_to }, text) {
  const encoded = (value) => encodeURIComponent(value.toWellFormed());
  const addresses = (list) => list.map((each) => encoded(each).replace(/%40(?!.*%40)/, "@")).join(",");
  const fields = {
    cc: addresses(cc),
    subject: encoded(subject),
    "in-reply-to": in_reply_to && encoded(`<${in_reply_to}>`),
    body: encoded(text.replaceAll("\n", "\r\n")),
  };
  const query = Object.entries(fields).filter(([, value]) => value).map((field) => field.join("="));
  return `mailto:${addresses(to)}?${query.join("&")}`;
}

function showSenders() {
  const namesAccount = ({ account, address }) =>
    account !== address && (account !== "default" || thread.identities.some((each) => each.account !== account));
  const label = (each) => (each.address || "(no address known)") + (namesAccount(each) ? ` (account ${each.account})` : "");
  fill($("sender"), senders().map((each, place) => h("option", { value: place ? each.address : "" }, label(each))));
  $("sender").disabled = senders().length < 2;
}

function troubleOf(draft) {
  if (kept.trouble) return `These words are only in this tab, so leave it open: ${kept.trouble}`;
  return draft.state === "failed" && `Kept here, but not saved to Drafts${draft.failure ? `: ${draft.failure}` : "."}`;
}

/** A draft whose own message is not loaded yet shows once that is, since its readers are unknown until then. */
async function load(draft) {
  const [key, own] = [keyOf(draft), await threadOf(draft).catch((error) => void reasonOf(error))];
  if (!own || !thread) return;
  seen.set(key, own);
  render();
}

function render() {
  const draft = thread?.to_all && currentDraft();
  const answered = draft && answeredBy(draft);
  $("composer").hidden = !answered;
  if (!answered) return draft && load(draft);
  const { to, cc } = addressing(draft);
  $("elsewhere").hidden = answered === thread;
  const label = (text) => h("span.muted", {}, text);
  fill($("recipients"), label("To "), to.join(", "), cc.length > 0 && [label(" Cc "), cc.join(", ")], " ", warningTag(answered));
  $("sender").selectedIndex = senders().findIndex((each) => each.address === senderOf(draft).address);
  $("all-label").hidden = !answered.to_sender || !answered.to_all.cc.length;
  $("all").checked = draft.reply_all;
  if ($("draft").value !== draft.text) $("draft").value = draft.text;
  $("save").hidden = !senderOf(draft).takes_drafts;
  for (const button of [$("save"), $("download")]) button.classList.toggle("primary", button === primary(draft));
  $("mailto").href = mailto(addressing(draft), draft.text);
  const gaps = draft.text.match(GAP)?.length;
  $("gaps").hidden = !gaps;
  $("gaps").textContent = gaps ? `${counted(gaps, "gap")} to fill` : "";
  const trouble = h("p", {}, sentence(troubleOf(draft) || ""));
  if ($("draft-trouble").textContent !== trouble.textContent) fill($("draft-trouble"), trouble.textContent && trouble);
  $("draft-state").textContent =
    busy.has(draft) ? "Working…" : STATES[draft.state] ?? (troubleOf(draft) ? "" : "Kept as you type");
}

/** With no thread, it closes. It resolves when any draft is shown. */
export async function showComposer(shown) {
  thread = shown;
  if (thread) seen.set(keyOf({ id: thread.id, account: thread.item.account }), thread);
  else seen.clear();
  if (thread?.to_all) showSenders();
  await render();
}

/** Undoing shows the thread again, and loses nothing that was typed in the meantime. */
function offerUndo(before) {
  if (!isOwnWork(before, thread)) return;
  const [earlier, target] = [{ ...before }, thread];
  toast(`Discarded your draft for ${quoted(earlier.subject)}`, () => {
    const since = draftIn(earlier.account, earlier.thread);
    const joins = isOwnWork(since, target);
    const text = joins ? `${earlier.text.trimEnd()}\n\n${since.text}` : earlier.text;
    changeDraft(since ?? {}, { ...earlier, text, state: "" });
    dispatchEvent(new CustomEvent("reveal", { detail: earlier }));
    return joins && "Your earlier draft is back, above what you have typed since";
  });
}

/** Select the next gap, so that typing replaces it. */
function selectGap(from = $("draft").selectionEnd) {
  const gaps = [...$("draft").value.matchAll(GAP)];
  const gap = gaps.find(({ index }) => index >= from) ?? gaps[0];
  if (gap) $("draft").setSelectionRange(gap.index, gap.index + gap[0].length);
  $("draft").focus({ preventScroll: true });
}

/** A letter goes below the owner's own words, which keep their readers, or takes the place of any others. Gives its start. */
function put(target, letter, choice) {
  const before = draftIn(target.item.account, target.conversation);
  const own = isOwnWork(before, target) ? `${before.text}\n\n` : "";
  changeDraft(before ?? newDraft(target), { ...(!own && answering(target)), text: own + letter, given: own ? undefined : letter, choice, state: "" });
  return own.length;
}

/** Start from a reply on offer. Without one, go on with the draft, or start an empty one. */
export function take(reply, choice) {
  if (reply || !currentDraft()) {
    const letter = thread.letters[reply] ?? reply ?? "";
    const [start, at] = [put(thread, letter, choice), reply ? letter.lastIndexOf(reply) : -1];
    const end = start + (at < 0 ? letter.length : at + reply.length);
    $("draft").setSelectionRange(end, end);
    selectGap(start);
  }
  $("draft").focus({ preventScroll: true });
  $("composer").scrollIntoView({ block: "nearest" });
}

/** A letter from the language model, for a thread that need not be open. */
export function takeWritten(target, letter, takesFocus) {
  const { selectionStart, selectionEnd } = $("draft");
  const start = put(target, letter);
  $("draft").setSelectionRange(selectionStart, selectionEnd); // The owner may be typing just now.
  if (!takesFocus) return;
  selectGap(start);
  $("composer").scrollIntoView({ block: "nearest" });
}

/** A suggestion teaches the model only once its draft has been taken somewhere. */
function teach(draft) {
  const { choice } = draft;
  draft.choice = undefined;
  if (!choice) return;
  tell(() => postAbout(draft, "feedback", { action: "choose", choice }))
    .catch((error) => complain("Your choice was not learned", error));
}

/** `way` takes the draft somewhere, and says what came of it. */
async function deliver(state, way) {
  const draft = currentDraft();
  if (busy.has(draft)) return;
  busy.add(draft);
  changeDraft(draft, { ...answering(answeredBy(draft)), from: $("sender").value });
  try {
    await keep();
    const content = contentOf(draft);
    toast(await way((path) => postAbout(draft, path, content), draft));
    const isUnchanged = JSON.stringify(contentOf(draft)) === JSON.stringify(content);
    if (isUnchanged && draftIn(draft.account, draft.thread) === draft) changeDraft(draft, { state });
    teach(draft);
  } catch (error) {
    if (state === "saved") changeDraft(draft, { state: "failed", failure: reasonOf(error) });
    complain(`Your draft for ${quoted(draft.subject)} was not ${state}`, error);
  } finally {
    busy.delete(draft);
    render();
  }
}

async function save(post) {
  const { saved_in } = await (await post("draft/save")).json();
  return `Saved in ${saved_in}`;
}

async function download(post, { subject }) {
  const href = URL.createObjectURL(await (await post("draft")).blob());
  const words = subject.replace(/^(re:\s*)+/i, "").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const name = `${[...["Re", ...words].join(" ")].slice(0, 60).join("").trim()}.eml`;
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return `Downloaded ${name}. Open it in your mail app to send it.`;
}

export function finishDraft() {
  if ($("composer").hidden) return;
  primary(currentDraft()).click();
  $("reading").focus({ preventScroll: true }); // so that j, k and e work again
}

$("save").addEventListener("click", () => deliver("saved", save));
$("download").addEventListener("click", () => deliver("downloaded", download));
$("mailto").addEventListener("click", () => {
  handedOverAt = Date.now();
  toast("Your mail app was asked to open. The draft stays here too."); // A page cannot tell whether one did.
  teach(currentDraft());
});
$("gaps").addEventListener("click", () => selectGap());
$("readdress").addEventListener("click", () => {
  changeDraft(currentDraft(), { ...answering(thread), state: "" });
  $("draft").focus({ preventScroll: true });
});
$("discard").addEventListener("click", () => {
  offerUndo(currentDraft());
  discardDraft(currentDraft());
  $("reading").focus();
});
$("composer").addEventListener("input", () => {
  const draft = currentDraft();
  const typed = { text: $("draft").value, reply_all: $("all").checked, from: $("sender").value };
  changeDraft(draft, { ...typed, ...answering(answeredBy(draft)), state: draft.state === "failed" ? "failed" : "" });
});
$("composer").addEventListener("submit", (event) => event.preventDefault());
kept.addEventListener("change", render);

/** The browser asks before the tab is closed or reloaded, while `wouldLose` says so. */
export function askBeforeLeaving(wouldLose) {
  addEventListener("beforeunload", (event) => {
    if (Date.now() - handedOverAt < 1000) return; // following a mailto: link only looks like leaving
    if (wouldLose()) event.preventDefault();
  });
}

askBeforeLeaving(() => hasUntoldFeedback() || hasUnkeptWords());
