// Numbers, dates and sentences, as people read them.

const UNITS = [["minute", 60, 60], ["hour", 3600, 24], ["day", 86400, 730], ["year", 365 * 86400, Infinity]];
const DAY = new Intl.DateTimeFormat([], { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });
const WEEKDAY = new Intl.DateTimeFormat("en", { weekday: "long" });
const DAY_OF_YEAR = new Intl.DateTimeFormat([], { month: "short", day: "numeric" });
const QUOTED_LETTERS = 50;

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (chance) => (chance < 0.005 ? "<1%" : `${Math.min(Math.round(100 * chance), 99)}%`);

/** An address at the start of a sentence stays as it is. */
export const capitalised = (text) => text.replace(/^\p{Ll}(?=[\p{L}']*(?:[\s,:]|$))/u, (first) => first.toUpperCase());

export function quoted(subject) {
  const letters = [...(subject || "(no subject)").replaceAll("`", "'")];
  return `“${letters.slice(0, QUOTED_LETTERS).join("")}${letters.length > QUOTED_LETTERS ? "…" : ""}”`;
}

export function duration(seconds) {
  const [unit, size] = UNITS.find(([, size, most]) => seconds < (most - 0.5) * size);
  return counted(Math.max(Math.round(seconds / size), 1), unit);
}

export const age = (date, asOf = Date.now()) => duration((new Date(asOf) - new Date(date)) / 1000);

export const day = (date) => DAY.format(new Date(date));

export const moment = (date) => MOMENT.format(new Date(date));

export const snoozeEnd = (until) => (until ? moment(until) : "somebody writes");

/** `due` is a day with no time, such as "2024-03-08". */
export const daysUntil = (due, asOf = Date.now()) =>
  Math.round((new Date(`${due}T00:00`) - new Date(asOf).setHours(0, 0, 0, 0)) / 86_400_000);

export function dueIn(due, asOf) {
  const [days, date] = [daysUntil(due, asOf), new Date(`${due}T00:00`)];
  const near = { "-1": "yesterday", 0: "today", 1: "tomorrow" }[days];
  return `${days < 0 ? "Was due" : "Due"} ${near ?? (days > 0 && days < 7 ? WEEKDAY : DAY_OF_YEAR).format(date)}`;
}
