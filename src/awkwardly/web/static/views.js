// What each list shows of a row, above its message, and when it is empty.

import { h } from "./dom.js";
import { age, duration, moment, snoozeEnd } from "./format.js";
import { badge, banner, owedIn, pressure, tag, verdict, warningTag, withMatches } from "./parts.js";

const KEPT_OUT = { cold: "Cold outreach", fraud: "Likely fraud", muted: "Muted" };
const TO_DO = { promise: "You promised this", notice: "This notice needs an act", bounce: "Your request reached nobody" };

const strong = (text) => h("strong", {}, text);
const senderOf = (item) => item.sender_name || item.from || "(no sender)";
const correspondentOf = (item) => (item.sent ? item.to.join(", ") : senderOf(item));
const warnedAddress = (item, name, address) => item.warnings.length > 0 && name && address;
const usually = (item) => item.usual_delay !== null && `in about ${duration(item.usual_delay)}`;
const asked = (item) => item.people.map((each) => each.name || each.address).join(", ");
const whyHidden = ({ why, until }) =>
  ({ done: "Done", dismissed: "Dismissed", muted: "Muted", snoozed: `Snoozed until ${snoozeEnd(until)}` })[why];

// A view has `row`, which gives {to, who, address, subject, line, tags}, and `empty`. One whose rows say how their
// message stands also has `banner`, and perhaps `owed`: the sentences to mark. `controls` are the buttons that it offers.
const received = {
  row: (item, asOf) => ({
    who: senderOf(item),
    address: (item.stranger || item.warnings.length > 0) && item.sender_name && item.from,
    line: item.asks[0]?.text || item.preview,
    tags: item.warnings.length ? [warningTag(item)] : [item.warned_senders?.length > 0 && tag("Possible scam in thread", "danger"), item.kept_out && tag(KEPT_OUT[item.kept_out]), ...pressure(item, asOf)],
  }),
  banner: (item, asOf) => verdict(item, "that you reply", asOf, item.overdue && `you usually answer them ${usually(item)}`,
    ...(item.warned_senders ?? []).map((address) => `this thread also has mail from ${address} that may be a scam`)),
  owed: owedIn,
  controls: ["done", "snooze", "dismiss"],
};

export const VIEWS = {
  inbox: { ...received, empty: ["done", "Nothing needs an answer", "New mail appears here by itself."] },
  rest: { ...received, empty: ["rest", "No other mail", "Unanswered mail that can do without an answer appears here."] },
  todo: {
    row: (item, asOf) => ({
      to: item.kind !== "notice",
      who: item.who_name || item.who,
      address: warnedAddress(item, item.who_name, item.who),
      line: item.text,
      tags: [warningTag(item), item.kind === "bounce" ? tag("Bounced", "danger") : tag(item.kind === "promise" ? "You promised" : "Notice"), ...pressure(item, asOf)],
    }),
    banner: (item, asOf) => banner(badge("todo", item.overdue), [strong(TO_DO[item.kind]), ...pressure(item, asOf)],
      [item.text, ...item.also.map((each) => each.text)]),
    owed: (item) => owedIn({ [item.kind === "promise" ? "promises" : "asks"]: [item, ...item.also] }),
    controls: ["done", "snooze"],
    empty: ["todo", "Nothing to do", "Your promises appear here until you keep them, and so do notices to sign, pay or approve."],
  },
  waiting: {
    row: (item, asOf) => ({
      to: item.asks.length > 0,
      who: asked(item),
      address: warnedAddress(item, item.to_name, item.to),
      line: (item.promises[0] ?? item.asks[0])?.text || item.preview,
      tags: [warningTag(item), item.promises.length > 0 && tag("They promised"), item.bounced.length > 0 && tag("Partly bounced", "danger"), ...pressure(item, asOf)],
    }),
    banner: (item, asOf) => banner(badge("waiting", item.overdue),
      [strong(`Waiting for ${age(item.date, asOf)}`), ...pressure(item, asOf)], [
        item.bounced.length > 0 && `it did not reach ${item.bounced.join(", ")}`,
        usually(item) && `${item.to_name || item.to} usually answers ${usually(item)}`,
        !item.warnings.length && (item.overdue ? "a nudge may help" : "not late yet"),
      ]),
    owed: owedIn,
    controls: ["done", "snooze"],
    empty: ["waiting", "You are waiting on nobody", "Your unanswered questions appear here, and what others have promised you."],
  },
  hidden: {
    row: (item) => ({ to: item.sent, who: correspondentOf(item), address: !item.sent && item.sender_name && item.from, tags: [warningTag(item), tag(whyHidden(item))] }),
    banner: (item) => banner(badge("hidden"), strong(whyHidden(item)), ["it is kept off your lists"]),
    controls: ["restore"],
    empty: ["hidden", "Nothing is hidden", "What you mark as done, snooze, dismiss or mute appears here."],
  },
  drafts: {
    row: (item) => ({ to: true, who: item.to_name || item.to, address: item.to_name && item.to, line: item.text.slice(0, 200), tags: [warningTag(item)] }),
    empty: ["draft", "No drafts", "What you write stays here until it is sent or discarded."],
  },
  search: {
    row: (item) => ({
      to: item.sent,
      who: correspondentOf(item),
      address: warnedAddress(item, item.sender_name, item.from),
      subject: item.subject && withMatches(item.subject, item.subject_matches),
      line: withMatches(item.snippet, item.snippet_matches),
      tags: [warningTag(item), ...item.attachments.slice(0, 2).map((name) => tag(name))],
    }),
    empty: ["search", "No matches", "Search covers all your mail. Try fewer words, or `from:`, `to:`, `subject:`, `before:`, `after:` and `has:attachment`."],
  },
};

/** For a message that is not a row of one of those lists: it was found, or linked to, or has left its list. */
export function standingOf({ id, item, is_open, messages, conversation }) {
  const place = messages.findIndex((each) => each.id === id);
  const answer = messages.slice(place + 1).find((each) => each.sent && conversation.includes(each.id));
  if (is_open && !messages[place].sent) return { ...received, item };
  const [picture, title, fact] = messages[place].sent ? ["draft", "You wrote this"]
    : answer ? ["done", "Answered", `you wrote back on ${moment(answer.date)}`]
    : ["done", "Dealt with", "it was settled, archived or put away, so it is on none of your lists"];
  return { item, controls: [], banner: item.warnings.length ? received.banner : () => banner(badge(picture), strong(title), [fact]) };
}
