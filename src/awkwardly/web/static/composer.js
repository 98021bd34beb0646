// The draft, and the three ways for it to leave the page. None of them sends it.

import { postAbout } from "./api.js";
import { $, fill, h } from "./dom.js";
import { hasUntoldFeedback, keyOf, tell } from "./mailbox.js";
import { complain, toast } from "./toast.js";

// By message: {text, all, choice, given: the text as it was filled in, kept: as it last left the page}.
// They stay in memory, so that no mail lies in the browser's storage.
const drafts = new Map();
let open = null;
let handedOverAt = 0;

const currentDraft = () => drafts.get(keyOf(open?.item));
const isOwnWork = (draft) => Boolean(draft?.text.trim()) && ![draft.given, draft.kept].includes(draft.text);
const addressing = (draft) => (draft.all ? open.thread.to_all : open.thread.to_sender);
const primary = () => $(open.thread.takes_drafts ? "save" : "download");

export const hasDraft = (item) => drafts.has(keyOf(item));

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

function render() {
  const draft = currentDraft();
  $("composer").hidden = !draft;
  if (!draft) return;
  const { to, cc } = addressing(draft);
  const { to_sender, to_all, takes_drafts } = open.thread;
  const label = (text) => h("span.muted", {}, text);
  fill($("recipients"), label("To "), to.join(", "), cc.length > 0 && [label(" Cc "), cc.join(", ")]);
  $("all-label").hidden = !to_sender || !to_all.cc.length;
  $("all").checked = draft.all;
  if ($("draft").value !== draft.text) $("draft").value = draft.text;
  $("save").hidden = !takes_drafts;
  for (const button of [$("save"), $("download")]) button.classList.toggle("primary", button === primary());
  $("mailto").href = mailto(addressing(draft), draft.text);
  $("draft-state").textContent = draft.busy ? "Working…" : draft.kept === draft.text ? draft.state : "Nothing is sent from here";
}

export function openComposer(item, thread) {
  open = { item, thread };
  render();
}

export function closeComposer() {
  open = null;
  render();
}

/** Put another draft, or none, in place of this one. The owner's own words can be had back. */
function replace(draft, said) {
  const [key, before] = [keyOf(open.item), currentDraft()];
  if (draft) drafts.set(key, draft);
  else drafts.delete(key);
  if (isOwnWork(before)) toast(said, () => (drafts.set(key, before), render()));
  render();
}

/** Start from a reply on offer. Without one, go on with the draft, or start an empty one. */
export function take(reply, choice) {
  const before = currentDraft();
  if (reply || !before) {
    const text = open.thread.letters[reply] ?? reply ?? "";
    replace({ text, given: text, choice, all: before?.all ?? !open.thread.to_sender }, "Draft replaced");
    const at = reply ? text.lastIndexOf(reply) : -1;
    const end = at < 0 ? text.length : at + reply.length;
    $("draft").setSelectionRange(end, end);
  }
  $("draft").focus({ preventScroll: true });
  $("composer").scrollIntoView({ block: "nearest" });
}

/** `way` takes the draft somewhere, and says what came of it. Only then does the choice teach the model. */
async function deliver(state, way) {
  const [{ item }, draft] = [open, currentDraft()];
  const { text, choice } = draft;
  if (draft.busy) return;
  draft.busy = true;
  render();
  try {
    toast(await way((path) => postAbout(item, path, { text: text.toWellFormed(), reply_all: draft.all })));
    Object.assign(draft, { kept: text, state, choice: undefined });
    if (choice) tell(item, { action: "choose", choice }).catch(complain);
  } catch (error) {
    complain(error);
  } finally {
    draft.busy = false;
    render();
  }
}

async function save(post) {
  const { saved_in } = await (await post("draft/save")).json();
  return `Saved in ${saved_in}`;
}

async function download(post) {
  const href = URL.createObjectURL(await (await post("draft")).blob());
  h("a", { href, download: "reply.eml" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return "Downloaded. Open it in your mail app to send it.";
}

export function finishDraft() {
  if (!currentDraft()) return;
  primary().click();
  $("reading").focus({ preventScroll: true }); // so that j, k and e work again
}

$("save").addEventListener("click", () => deliver("Saved to Drafts", save));
$("download").addEventListener("click", () => deliver("Downloaded", download));
$("mailto").addEventListener("click", () => {
  handedOverAt = Date.now();
  deliver("Handed to your mail app", () => "Opening your mail app…");
});
$("discard").addEventListener("click", () => (replace(null, "Draft discarded"), $("reading").focus()));
$("composer").addEventListener("input", ({ target }) => {
  Object.assign(currentDraft(), { text: $("draft").value, all: $("all").checked }, target === $("all") && { kept: null });
  render();
});
$("composer").addEventListener("submit", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => {
  if (Date.now() - handedOverAt < 1000) return; // following a mailto: link only looks like leaving
  if (hasUntoldFeedback() || [...drafts.values()].some(isOwnWork)) event.preventDefault();
});
