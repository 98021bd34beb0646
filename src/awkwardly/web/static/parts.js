// Pieces that a message and the try-it box share.

import { h, keycap } from "./dom.js";
import { capitalised, day, percent } from "./format.js";

/** One of our own sentences, with `commands` set as code. */
export const sentence = (text) =>
  capitalised(text).split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part));

export function highlighted(text, highlights) {
  const points = highlights.length ? Array.from(text) : [text]; // the offsets count code points, not UTF-16 units
  const parts = [];
  let done = 0;
  for (const { start, end, weight } of highlights) {
    const [kind, title] = weight > 0 ? ["for", "Makes an answer likelier"] : ["against", "Makes an answer less likely"];
    const mark = h(`mark.${kind}`, { title }, points.slice(start, end).join(""));
    mark.style.setProperty("--weight", Math.abs(weight));
    parts.push(points.slice(done, start).join(""), mark);
    done = end;
  }
  return [...parts, points.slice(done).join("")];
}

export function legend(highlights) {
  const key = (kind, words) => h(`span.key.${kind}`, {}, words);
  return highlights.length > 0 && h("p.legend", {},
    "Words that weighed most:",
    highlights.some(({ weight }) => weight > 0) && key("for", "for an answer"),
    highlights.some(({ weight }) => weight < 0) && key("against", "against"));
}

export function banner(badge, title, facts) {
  return h("div.banner", {}, badge,
    h("div", {}, h("p", {}, title), h("ul", {}, facts.filter(Boolean).map((fact) => h("li", {}, capitalised(fact))))));
}

export function verdict({ reply, needs_reply, reasons }, whose, ...more) {
  const dial = h("span.dial", { "aria-hidden": "true", "data-needed": needs_reply }, percent(reply));
  dial.style.setProperty("--share", reply);
  const title = h("strong", {}, needs_reply ? "Needs an answer" : "Needs no answer");
  return banner(dial, [title, h("span.muted", {}, ` ${percent(reply)} chance ${whose}`)], [...reasons, ...more]);
}

/** The suggestions and the past answer. `take` gets a text and, for a suggestion, its record. */
export function offers({ suggestions, silent_because, answered_before: before }, take, { keys, last } = {}) {
  const offer = (selector, key, onclick, ...content) =>
    h(selector, { onclick, "aria-keyshortcuts": Boolean(keys) && key }, keys && keycap(key), ...content);
  return [
    !suggestions.length && h("p.muted", {}, `No suggestions: ${silent_because}.`),
    h("div.chips", { role: "group", "aria-label": "Suggested replies" },
      suggestions.map((each, place) => offer("button.chip", `${place + 1}`, () => take(each.text, each), each.text)),
      last),
    before && offer("button.before", "a", () => take(before.text), h("span", {},
      h("span.muted", {}, `Answered before, to ${before.to} on ${day(before.date)}`),
      h("span.past", { dir: "auto" }, before.text))),
  ];
}

export function avatar(name) {
  const words = name.split("@")[0].match(/[\p{L}\p{N}]+/gu) ?? ["?"];
  const initials = [words[0], ...words.slice(1).slice(-1)].map(([first]) => first).join("");
  const element = h("span.avatar", { "aria-hidden": "true" }, initials.toUpperCase());
  element.style.setProperty("--hue", [...name].reduce((hue, each) => (hue * 31 + each.codePointAt(0)) % 360, 0));
  return element;
}
