// What the bar and the list share. A script in a message cannot be a module, and may be run there twice,
// so this file declares only functions.

/** `h("p.note", {title: "…"}, "text", child)`. Strings only ever become text nodes, so mail cannot become markup. */
function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

/** Have background.js do one of its jobs. */
async function tell(job, fields = {}) {
  const { result, error } = await messenger.runtime.sendMessage({ job, ...fields });
  if (error) throw new Error(error);
  return result;
}

/** One of our own sentences, with `commands` set as code. */
function sentence(text) {
  const whole = text.replace(/^\p{Ll}(?=\p{L}*\s)/u, (first) => first.toUpperCase()).replace(/(?<![.?!])$/, ".");
  return whole.split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part));
}

/** `due` is a day with no time, such as "2024-03-08". */
function dueTag(due) {
  const date = new Date(`${due}T00:00`);
  const days = Math.round((date - new Date().setHours(0, 0, 0, 0)) / 86_400_000);
  const form = days > 0 && days < 7 ? { weekday: "long" } : { month: "short", day: "numeric" };
  const day = { "-1": "yesterday", 0: "today", 1: "tomorrow" }[days] ?? date.toLocaleDateString("en", form);
  return h(days > 0 ? "span.tag" : "span.tag.late", {}, `${days < 0 ? "Was due" : "Due"} ${day}`);
}

function pressureTags({ urgent, times_asked }) {
  return [
    urgent && h("span.tag.danger", {}, "Urgent"),
    times_asked > 1 && h("span.tag.late", {}, times_asked === 2 ? "Asked twice" : `Asked ${times_asked} times`),
  ];
}
