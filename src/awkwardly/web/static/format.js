// Numbers, dates and sentences, as people read them.

const UNITS = [["minute", 60, 60], ["hour", 3600, 24], ["day", 86400, 730], ["year", 365 * 86400, Infinity]];
const DAY = new Intl.DateTimeFormat([], { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (chance) => (chance < 0.005 ? "<1%" : `${Math.min(Math.round(100 * chance), 99)}%`);

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function duration(seconds) {
  const [unit, size] = UNITS.find(([, size, most]) => seconds < (most - 0.5) * size);
  return counted(Math.max(Math.round(seconds / size), 1), unit);
}

export const age = (date, asOf) => duration((new Date(asOf) - new Date(date)) / 1000);

export const day = (date) => DAY.format(new Date(date));

export const moment = (date) => MOMENT.format(new Date(date));

/** For search: "Zoë" is found by "zoe". */
export const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
