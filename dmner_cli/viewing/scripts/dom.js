// What every part of the page uses.

export const settings = JSON.parse(document.querySelector("script.settings").textContent);
export const byId = (id) => document.getElementById(id);
export const figure = (n) => n.toLocaleString("en");
export const counted = (n, noun) => `${figure(n)} ${noun}${n === 1 ? "" : "s"}`;

/** Strings are appended as text nodes, so nothing from a document is ever parsed as markup. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Unlike `disabled`, this leaves the focus where it is. */
export const setUsable = (button, usable) => button.setAttribute("aria-disabled", !usable);

/** Say what has just happened. */
export function tell(message) {
  byId("notice").textContent = message;
}

const warnings = new Map();

/** Say what is wrong, until it is taken back with no message. */
export function warn(topic, message = "") {
  warnings.set(topic, message);
  byId("warning").textContent = [...warnings.values()].filter(Boolean).join(" ");
}

const events = new EventTarget();
export const announce = (name) => events.dispatchEvent(new Event(name));
export const when = (name, listener) => events.addEventListener(name, () => listener());

const styles = new Map(settings.types.map((type, number) => [type, number]));

/** The bundled types always have the same ones. */
export function styleOf(type) {
  if (!styles.has(type)) styles.set(type, styles.size);
  return `t${styles.get(type) % settings.styles}`;
}
