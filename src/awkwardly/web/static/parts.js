// Pieces that the list, a message and the try-it box share.

import { h, icon, keycap } from "./dom.js";
import { capitalised, day, daysUntil, dueIn, percent } from "./format.js";

/** One of our own sentences, with `commands` set as code. */
export const sentence = (text) =>
  capitalised(text).split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part));

function withMarks(letters, spans) {
  const between = (start, end) => [...letters.slice(start, end)].join("");
  const parts = [];
  let done = 0;
  for (const { start, end, kind = "match", title = false } of spans.toSorted((one, other) => one.start - other.start)) {
    if (start < done) continue;
    parts.push(between(done, start), h(`mark.${kind}`, { title }, between(start, end)));
    done = end;
  }
  return [...parts, between(done)];
}

/** The server's spans count code points, not UTF-16 units. */
export const withMatches = (text, spans) => withMarks(Array.from(text), spans);

/** Sentences come on one line and without their links' addresses, so those may stand between any two letters. */
export function spansOf(text, sentences) {
  const letters = [];
  for (const { 0: piece, index } of text.matchAll(/(?<=\S ?)<https?:\/\/[^\s<>]*>|\S/g)) {
    if (piece.length === 1) letters.push(index);
  }
  const packed = letters.map((index) => text[index]).join("");
  return sentences.flatMap(({ text: words, due, kind }) => {
    const sought = words.replace(/\s+/g, "");
    const at = sought ? packed.indexOf(sought) : -1;
    const title = [kind === "ask" ? "Asked" : "Promised", due && `due ${day(`${due}T00:00`)}`].filter(Boolean).join(", ");
    return at < 0 ? [] : { start: letters[at], end: letters[at + sought.length - 1] + 1, kind, title };
  });
}

export const marked = (text, sentences) => withMarks(text, spansOf(text, sentences));

/** The sentences to mark for a row or a verdict. */
export const owedIn = ({ asks = [], promises = [] }) =>
  [...asks.map((each) => ({ ...each, kind: "ask" })), ...promises.map((each) => ({ ...each, kind: "promise" }))];

export const tag = (text, kind = "plain") => h(`span.tag.${kind}`, {}, text);

/** What makes a row pressing. */
export const pressure = ({ urgent, due, times_asked, overdue, vip }, asOf) => [
  urgent && tag("Urgent", "danger"),
  due && tag(dueIn(due, asOf), daysUntil(due, asOf) <= 0 ? "late" : "due"),
  times_asked > 1 && tag(times_asked === 2 ? "Asked twice" : `Asked ${times_asked} times`, "late"),
  overdue && !due && tag("Late", "late"),
  vip && tag("VIP", "due"),
].filter(Boolean);

export function banner(badge, title, facts = [], kind = "plain") {
  const items = facts.filter(Boolean).map((fact) => h("li", {}, capitalised(fact)));
  return h(`div.banner.${kind}`, {}, badge, h("div", {}, h("p", {}, title), items.length > 0 && h("ul", {}, items)));
}

export const badge = (picture, isLate = false) => h("span.dial", { "data-late": isLate }, icon(picture));

export const warningBanner = (warnings) => banner(badge("warning"), h("strong", {}, "This may be a scam"), warnings, "warning");

export const warningTag = ({ warnings }) => warnings?.length > 0 && tag("Possible scam", "danger");

export function verdict(judged, whose, asOf, ...more) {
  const { reply, needs_reply, reasons, warnings } = judged;
  if (warnings.length) return warningBanner(warnings);
  const dial = h("span.dial", { "aria-hidden": "true", "data-needed": needs_reply }, percent(reply));
  dial.style.setProperty("--share", reply);
  const title = h("strong", {}, needs_reply ? "Needs an answer" : "Needs no answer");
  const chance = h("span.muted", {}, ` ${percent(reply)} chance ${whose}`);
  return banner(dial, [title, chance, ...pressure(judged, asOf)], [...reasons, ...more]);
}

/** The suggestions and the past answers. `take` gets a text and, for a suggestion, its record. */
export function offers({ suggestions, silent_because, answered_before, also_answered }, take, { keys, last = [] } = {}) {
  const offer = (selector, key, onclick, ...content) =>
    h(selector, { onclick, "aria-keyshortcuts": Boolean(keys) && key }, keys && key && keycap(key), ...content);
  const past = answered_before ? [answered_before, ...also_answered] : [];
  return [
    !suggestions.length && silent_because && h("p.muted", {}, `No suggestions: ${silent_because}.`),
    h("div.chips", { role: "group", "aria-label": "Suggested replies" },
      suggestions.map((each, place) => offer("button.chip", `${place + 1}`, () => take(each.text, each), each.text)),
      last),
    ...past.map((before, place) => offer("button.before", place === 0 && "a", () => take(before.text), h("span", {},
      h("span.muted", {}, `Answered before, to ${before.to} on ${day(before.date)}`),
      h("span.past", { dir: "auto" }, before.text)))),
  ];
}

export function avatar(name) {
  const words = name.split("@")[0].match(/[\p{L}\p{N}]+/gu) ?? ["?"];
  const initials = [words[0], ...words.slice(1).slice(-1)].map(([first]) => first).join("");
  const element = h("span.avatar", { "aria-hidden": "true" }, initials.toUpperCase());
  element.style.setProperty("--hue", [...name].reduce((hue, each) => (hue * 31 + each.codePointAt(0)) % 360, 0));
  return element;
}
