/** Building the page. Texts only ever become text nodes, so none can turn into markup. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean>} attributes
 * @param {(Node | string | false | null | undefined)[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {{ key?: string, class?: string, name?: string }} options `name` is for screen readers.
 */
export function button(label, action, options = {}) {
  const attributes = { class: options.class ?? false, "aria-label": options.name ?? false };
  const key = options.key && make("kbd", { "aria-hidden": "true" }, options.key);
  const element = make("button", { type: "button", ...attributes }, label, key);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

let lastId = 0;
export const newId = () => `part-${++lastId}`;

/** Tell a screen reader. @param {string} text */
export function announce(text) {
  byId("spoken").replaceChildren(make("p", {}, text));
}

/** @param {number} count @param {string} noun */
export const formatCount = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} word */
export const capitalize = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/**
 * The key in lower case. Where the layout has no Latin letter or digit there, as in Arabic or on
 * the French number row, it is what an English keyboard has in that place.
 * @param {KeyboardEvent} event
 */
export function keyOf(event) {
  const place = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
  return (place && !/^[a-z0-9?]$/i.test(event.key) ? place : event.key).toLowerCase();
}

/**
 * Whether an input method has the key. Safari ends a composition before the Enter that confirms it,
 * which then differs only in its code.
 * @param {KeyboardEvent} event
 */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** @param {Event} event */
export const isTyping = ({ target }) =>
  target instanceof Element && target.matches("textarea, select, input[type=text]");

/** Have the browser save a file. @param {string} name @param {Blob} content */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Drop the second click of a double click if the first one brought up something else.
 * @param {() => number} moves
 */
export function ignoreSecondClicks(moves) {
  let atFirstClick = 0;
  /** @param {MouseEvent} event */
  const check = (event) => {
    if (event.type === "mousedown" && event.detail === 1) atFirstClick = moves();
    if (event.detail < 2 || atFirstClick === moves()) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("input", () => {
    atFirstClick = moves();
  });
  addEventListener("mousedown", check, true);
  addEventListener("click", check, true);
}
