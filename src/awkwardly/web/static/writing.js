// A whole draft from the owner's language model. It streams into a box of its own, so typing can go on meanwhile.

import { linesOf, postAbout, reasonOf } from "./api.js";
import { askBeforeLeaving, takeWritten } from "./composer.js";
import { $, announce, fill, h } from "./dom.js";
import { quoted } from "./format.js";
import { sentence } from "./parts.js";
import { toast } from "./toast.js";

let thread = null;
// For each conversation: whether its form `isOpen`, the `instruction`, and of its last request `text`, `stopper` and `trouble`.
const states = [];

function stateOf({ item: { account }, conversation }) {
  const known = states.find((each) => each.account === account && conversation.includes(each.id));
  return known ?? states[states.push({ account, id: conversation[0], instruction: "" }) - 1];
}

function render() {
  const state = thread && stateOf(thread);
  $("writer").hidden = !state?.isOpen || !thread.language_model;
  if ($("writer").hidden) return;
  if ($("instruction").value !== state.instruction) $("instruction").value = state.instruction;
  $("write").textContent = state.stopper ? "Stop" : "Write";
  $("written").hidden = !state.stopper;
  $("written").textContent = state.text || `Waiting for ${thread.language_model}…`;
  const trouble = h("p", {}, sentence(state.trouble ?? ""));
  if ($("writer-trouble").textContent !== trouble.textContent) fill($("writer-trouble"), ...trouble.childNodes);
}

/** With no thread, it closes. A draft that is being written goes on, and lands in its own thread. */
export function showWriter(shown) {
  thread = shown;
  render();
}

export function openWriter() {
  stateOf(thread).isOpen = true;
  render();
  $("instruction").focus();
}

async function write(target, state) {
  Object.assign(state, { text: "", trouble: "", stopper: new AbortController() });
  const { instruction, stopper: { signal } } = state;
  render();
  try {
    const body = { instruction: instruction.toWellFormed() };
    for await (const line of linesOf(await postAbout(target.item, "write", body, { signal }))) {
      state.text += line.piece ?? "";
      if (line.detail) state.trouble = line.detail;
      if (line.finished === false) state.trouble = "the model reached max_tokens, so the draft is cut short";
      render();
    }
  } catch (error) {
    if (!signal.aborted) state.trouble = reasonOf(error);
  } finally {
    state.stopper = null;
    render();
  }
  if (!state.text) return;
  const isOpen = thread && stateOf(thread) === state;
  const wasWaiting = isOpen && $("writer").contains(document.activeElement) && state.instruction === instruction;
  takeWritten(isOpen ? thread : target, state.text, wasWaiting);
  (isOpen ? announce : toast)(`The model's words are in your draft for ${quoted(target.item.subject)}`);
}

$("instruction").addEventListener("input", () => (stateOf(thread).instruction = $("instruction").value));
$("writer").addEventListener("submit", (event) => {
  event.preventDefault();
  const state = stateOf(thread);
  if (state.stopper) state.stopper.abort();
  else write(thread, state);
});
$("writer").addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  event.preventDefault();
  const { stopper } = stateOf(thread);
  if (stopper) stopper.abort();
  else $("reading").focus({ preventScroll: true });
});
askBeforeLeaving(() => states.some(({ stopper, instruction, text }) => stopper || (instruction.trim() && !text)));
