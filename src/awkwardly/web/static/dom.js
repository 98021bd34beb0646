// Building elements. Strings only ever become text nodes, so mail cannot become markup.

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat().filter(Boolean);

/** `h("p.note", {title: "…"}, "text", child)`. Empty children and false attributes are left out. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  use.setAttribute("href", `#icon-${name}`);
  svg.append(use);
  return svg;
}

/** A key's cap, for the eye. Screen readers get `aria-keyshortcuts` instead. */
export const keycap = (key) => h("kbd", { "aria-hidden": "true" }, key);

export const unseen = (text) => h("span.unseen", {}, text);

export function announce(text) {
  $("announcer").textContent = text;
}
