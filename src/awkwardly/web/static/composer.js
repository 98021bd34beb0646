// The draft of the open thread, and the three ways for it to leave the page. None of them sends it.

import { postAbout, reasonOf } from "./api.js";
import { $, fill, h } from "./dom.js";
import { changeDraft, contentOf, discardDraft, draftIn, hasUnkeptWords, keep, kept } from "./drafts.js";
import { counted, quoted } from "./format.js";
import { hasUntoldFeedback, tell } from "./mailbox.js";
import { sentence } from "./parts.js";
import { complain, toast } from "./toast.js";

// What the owner has to replace: a line such as "[your answer]", or a mark such as "[date?]".
const GAP = /^\[[^\n[\]]+\]$|\[[a-z]*\?\]/gm;
const STATES = { saved: "Saved to Drafts", downloaded: "Downloaded" };

let thread = null;
let handedOverAt = 0;
const busy = new WeakSet();

const currentDraft = () => (thread ? draftIn(thread.item.account, thread.conversation) : undefined);
const isOwnWork = (draft) => Boolean(draft?.text.trim()) && draft.text !== draft.given;
const addressing = (draft) => (!draft.reply_all && thread.to_sender) || thread.to_all;

/** Whatever it began as, a draft answers the message that is open. */
const answering = ({ id, conversation, to_sender } = thread) => ({ id, thread: conversation, ...(!to_sender && { reply_all: true }) });

const newDraft = ({ item: { account, subject }, to_all }) => ({ account, subject, to: to_all.to[0], reply_all: false, from: "" });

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

function render() {
  const draft = thread?.to_all && currentDraft();
  $("composer").hidden = !draft;
  if (!draft) return;
  const { to, cc } = addressing(draft);
  const label = (text) => h("span.muted", {}, text);
  fill($("recipients"), label("To "), to.join(", "), cc.length > 0 && [label(" Cc "), cc.join(", ")]);
  $("sender").selectedIndex = senders().findIndex((each) => each.address === senderOf(draft).address);
  $("all-label").hidden = !thread.to_sender || !thread.to_all.cc.length;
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

/** With no thread, it closes. */
export function showComposer(shown) {
  thread = shown;
  if (thread?.to_all) showSenders();
  render();
}

/** Undoing shows the thread again, and loses nothing that was typed in the meantime. */
function offerUndo(verb, before) {
  if (!isOwnWork(before)) return;
  const earlier = { ...before };
  toast(`${verb} your draft for ${quoted(earlier.subject)}`, () => {
    const since = draftIn(earlier.account, earlier.thread);
    const joins = isOwnWork(since);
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

/** Start from a reply on offer. Without one, go on with the draft, or start an empty one. */
export function take(reply, choice) {
  const before = currentDraft();
  if (reply || !before) {
    const text = thread.letters[reply] ?? reply ?? "";
    offerUndo("Replaced", before);
    changeDraft(before ?? newDraft(thread), { ...answering(), text, given: text, choice, state: "" });
    const at = reply ? text.lastIndexOf(reply) : -1;
    const end = at < 0 ? text.length : at + reply.length;
    $("draft").setSelectionRange(end, end);
    selectGap(0);
  }
  $("draft").focus({ preventScroll: true });
  $("composer").scrollIntoView({ block: "nearest" });
}

/** A letter from the language model, for a thread that need not be open. It goes below what the owner has typed. */
export function takeWritten(target, letter, takesFocus) {
  const before = draftIn(target.item.account, target.conversation);
  const own = isOwnWork(before) ? `${before.text}\n\n` : "";
  const { selectionStart, selectionEnd } = $("draft");
  const fields = { text: own + letter, given: own ? undefined : letter, choice: undefined, state: "" };
  changeDraft(before ?? newDraft(target), { ...answering(target), ...fields });
  $("draft").setSelectionRange(selectionStart, selectionEnd); // The owner may be typing just now.
  if (!takesFocus) return;
  selectGap(own.length);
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
  changeDraft(draft, { ...answering(), from: $("sender").value });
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
$("discard").addEventListener("click", () => {
  offerUndo("Discarded", currentDraft());
  discardDraft(currentDraft());
  $("reading").focus();
});
$("composer").addEventListener("input", () => {
  const draft = currentDraft();
  const typed = { text: $("draft").value, reply_all: $("all").checked, from: $("sender").value };
  changeDraft(draft, { ...typed, ...answering(), state: draft.state === "failed" ? "failed" : "" });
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
