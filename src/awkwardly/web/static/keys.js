// Shortcuts. One table drives both the keys and the help that lists them.

import { $, fill, h } from "./dom.js";
import { usesSingleKeys } from "./preferences.js";

const MODIFIER = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";
const WHILE_TYPING = ["Esc", "Mod Enter"];
const REPEATING = ["j", "k", "↓", "↑"]; // a held e must not empty the inbox
const FIELDS = "textarea, select, input:not([type=checkbox])";

let ahead = null;

/** What is typed while a field is `opening` goes into it. As shortcuts, those letters would put mail away. */
export async function typingAhead(opening) {
  const typed = (ahead = []);
  await opening.finally(() => ahead === typed && (ahead = null));
  if (typed.length > 0 && document.activeElement.matches(FIELDS)) document.execCommand("insertText", false, typed.join(""));
}

function nameOf({ key, ctrlKey, metaKey, target }) {
  if (ctrlKey || metaKey) return `Mod ${key}`;
  // Elsewhere than in the list, the arrows scroll and Enter presses.
  if (target.closest("#rows, #list-title") || target === document.body) {
    return { ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc" }[key] ?? key;
  }
  return { Escape: "Esc", Enter: "" }[key] ?? key;
}

/** Each shortcut is `[keys, what it does, action]`. The action is told which of the keys it was. */
export function bindKeys(shortcuts) {
  const caps = (name) => h("span", {}, name.split(" ").map((part) => h("kbd", {}, part === "Mod" ? MODIFIER : part)));
  fill($("shortcuts"), shortcuts.map(([names, help]) => h("div", {}, h("dt", {}, help), h("dd", {}, names.map(caps)))));
  // After g, this hint stays for as long as the next key would be its second half, however long that takes.
  fill($("going"), shortcuts.filter(([[name]]) => name.startsWith("g ")).map(([[name], help]) => h("p", {}, caps(name.slice(2)), help)));

  addEventListener("pointerdown", () => (($("going").hidden = true), (ahead = null)));
  addEventListener("keydown", (event) => {
    if (event.altKey || event.isComposing || event.defaultPrevented || $("app").hidden) return;
    if (document.querySelector("dialog[open]")) return;
    const isTyping = event.target.matches(FIELDS);
    const name = ($("going").hidden || isTyping ? "" : "g ") + nameOf(event);
    if (name === "Esc") ahead = null;
    if (ahead && !isTyping && !name.startsWith("Mod ") && /^(.|Enter|Backspace)$/u.test(event.key)) {
      if (event.key === "Backspace") ahead.pop();
      else ahead.push(event.key === "Enter" ? "\n" : event.key);
      return event.preventDefault();
    }
    if (isTyping ? !WHILE_TYPING.includes(name) : !usesSingleKeys() && /^[!-~]$/.test(name)) return;
    $("going").hidden = name !== "g" && name !== "g g";
    const shortcut = shortcuts.find(([names]) => names.includes(name));
    if (!shortcut) return;
    event.preventDefault();
    if (!event.repeat || REPEATING.includes(name)) shortcut[2](name);
  });
}

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", ({ target, offsetX, offsetY }) => {
    const isOutside = offsetX < 0 || offsetY < 0 || offsetX > target.offsetWidth || offsetY > target.offsetHeight;
    if (target === dialog && isOutside) dialog.close();
  });
}
