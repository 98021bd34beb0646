// What was just done, and taking it back.

import { Refused } from "./api.js";
import { $, fill, h, keycap } from "./dom.js";
import { sentence } from "./parts.js";

const SHOWN_MS = 8000;
const undos = [];
let timer;

function hideUnlessInUse() {
  if ($("toast").matches(":hover, :focus-within")) timer = setTimeout(hideUnlessInUse, SHOWN_MS);
  else fill($("toast"));
}

export function toast(text, takeBack) {
  if (takeBack) undos.push(takeBack);
  const button = takeBack && h("button", { onclick: undo, "aria-keyshortcuts": "z" }, "Undo", keycap("z"));
  fill($("toast"), h("span", {}, sentence(text)), button);
  clearTimeout(timer);
  timer = setTimeout(hideUnlessInUse, SHOWN_MS);
}

export function undo() {
  const takeBack = undos.pop();
  toast(takeBack ? "Undone" : "Nothing to undo");
  takeBack?.();
}

export function complain(error) {
  if (!(error instanceof Refused)) throw error;
  toast(error.message);
}
