// What was just done, and taking it back.

import { reasonOf } from "./api.js";
import { $, fill, h, icon, keycap } from "./dom.js";
import { sentence } from "./parts.js";

const SHOWN_MS = 8000;
let undos = [];
let timer;

function hideUnlessInUse() {
  if ($("toast").matches(":hover, :focus-within")) timer = setTimeout(hideUnlessInUse, SHOWN_MS);
  else fill($("toast"));
}

const undoButton = (label) =>
  h("button", { onclick: ({ detail }) => detail < 2 && undo(), "aria-keyshortcuts": "z" }, label, keycap("z"));

function show(text, ...buttons) {
  clearTimeout(timer);
  fill($("toast"), h("span", {}, sentence(text)), buttons);
}

/** `takeBack` may give a text to show in place of "Undone". If it fails, it can be tried again. */
export function toast(text, takeBack) {
  if (takeBack) undos.push({ text, takeBack });
  show(text, takeBack && undoButton("Undo"));
  timer = setTimeout(hideUnlessInUse, SHOWN_MS);
}

/** A failure stays until it is closed, or something else is done. */
export function complain(what, error, button) {
  const close = h("button.muted", { onclick: () => fill($("toast")), "aria-label": "Close the notice" }, icon("close"));
  show(`${what}: ${reasonOf(error)}`, button, close);
}

/** What has failed leaves nothing to undo. */
export function dropUndo(takeBack) {
  undos = undos.filter((each) => each.takeBack !== takeBack);
}

export async function undo() {
  const last = undos.pop();
  if (!last) return toast("Nothing to undo");
  try {
    toast((await last.takeBack()) || `Undone: ${last.text}`);
  } catch (error) {
    undos.push(last);
    complain("Not undone", error, undoButton("Try again"));
  }
}
