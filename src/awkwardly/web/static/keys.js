// Shortcuts. One table drives both the keys and the help that lists them.

import { $, fill, h } from "./dom.js";
import { usesSingleKeys } from "./preferences.js";

const MODIFIER = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";
const SEQUENCE_MS = 1500;
const WHILE_TYPING = ["Esc", "Mod Enter"];
const REPEATING = ["j", "k", "↓", "↑"]; // a held e must not empty the inbox

function nameOf({ key, ctrlKey, metaKey, target }) {
  if (ctrlKey || metaKey) return `Mod ${key}`;
  // Elsewhere than in the list, the arrows scroll and Enter presses.
  if (target.closest("#rows") || target === document.body) {
    return { ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc" }[key] ?? key;
  }
  return { Escape: "Esc", Enter: "" }[key] ?? key;
}

/** Each shortcut is `[keys, what it does, action]`. The action is told which of the keys it was. */
export function bindKeys(shortcuts) {
  const caps = (name) => h("span", {}, name.split(" ").map((part) => h("kbd", {}, part === "Mod" ? MODIFIER : part)));
  fill($("shortcuts"), shortcuts.map(([names, help]) => h("div", {}, h("dt", {}, help), h("dd", {}, names.map(caps)))));

  let prefixedUntil = 0;
  addEventListener("keydown", (event) => {
    if (event.altKey || event.isComposing || event.defaultPrevented || $("app").hidden || $("help").open) return;
    const name = (Date.now() < prefixedUntil ? "g " : "") + nameOf(event);
    const isTyping = event.target.matches("textarea, input:not([type=checkbox])");
    if (isTyping ? !WHILE_TYPING.includes(name) : !usesSingleKeys() && /^[!-~]$/.test(name)) return;
    prefixedUntil = name === "g" ? Date.now() + SEQUENCE_MS : 0;
    const shortcut = shortcuts.find(([names]) => names.includes(name));
    if (!shortcut) return;
    event.preventDefault();
    if (!event.repeat || REPEATING.includes(name)) shortcut[2](name);
  });
}
