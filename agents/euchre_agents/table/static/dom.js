// Building elements. Strings always become text, so a bot's name can never become markup.

export const byId = (id) => document.getElementById(id);

/** An element from "tag.class.class", attributes (or `on...` listeners) and children. */
export function make(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/** Replace an element's children, leaving out those that are null or false. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(isPresent));
}

const drawnFrom = new WeakMap();

/** Refill an element only if `facts` changed, which keeps focus and finished animations. */
export function refill(element, facts, children) {
  const key = JSON.stringify(facts);
  if (drawnFrom.get(element) === key) return;
  drawnFrom.set(element, key);
  fill(element, children());
}

/** Text for screen readers only. */
export const unseen = (text) => make("span.unseen", {}, text);

export const openDialog = () => document.querySelector("dialog[open]");

const isPresent = (value) => value !== null && value !== undefined && value !== false;
