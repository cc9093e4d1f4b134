// The view in the address, such as #segments&filter=numbers&page=2: a section, then the choices.
// Inside a leaderboard's frame, that page keeps the address and the history for us.

/** @typedef {Record<string, string>} Choices */

const isFramed = location.protocol === "blob:" && parent !== window;
/** @type {(() => void)[]} */
const listeners = [];
/** @type {Map<string, number>} How far down each view was left, which a frame must note itself. */
const offsets = new Map();

export const view = { text: "", place: "", choices: /** @type {Choices} */ ({}) };

/** @param {string} text */
function readAddress(text) {
  const [first] = text.split("&");
  const place = first.includes("=") ? "" : first;
  const choices = Object.fromEntries(new URLSearchParams(text.slice(place.length)));
  if (/^\d+$/.test(place)) choices.segment = place;
  Object.assign(view, { text, choices, place: /^\d+$/.test(place) ? "" : place });
  if (choices.segment) view.place ||= "segments";
}

/**
 * The address after these changes. An empty value takes its choice out.
 * @param {Choices} changes
 */
export function addressWith(changes, place = view.place) {
  const kept = Object.entries({ ...view.choices, ...changes }).filter(([, value]) => value);
  return [place, new URLSearchParams(kept).toString()].filter(Boolean).join("&");
}

/** A link that may be copied. A frame's name is the start of its page's address. */
export const linkTo = (/** @type {string} */ text) => `${isFramed ? window.name : "#"}${text}`;

/**
 * Make this the address, as a new step of the history unless it `replaces` the last.
 * @param {string} text
 */
export function record(text, replaces = false) {
  if (isFramed) {
    offsets.set(view.text, scrollY);
    parent.postMessage({ text, replaces }, "*");
  } else {
    try {
      history[replaces || text === view.text ? "replaceState" : "pushState"]({}, "", `#${text}`);
    } catch {
      // Safari refuses more than a hundred in half a minute. The next change makes up for it.
    }
  }
  readAddress(text);
}

/** @param {string} text */
export function go(text, replaces = false) {
  record(text, replaces);
  for (const listener of listeners) listener();
}

export function scrollToPlace() {
  const section = document.getElementById(view.place);
  section?.scrollIntoView();
  section?.querySelector("h2")?.focus({ preventScroll: true });
}

/** @param {() => void} listener shows the view, at first and after each change */
export const onView = (listener) => listeners.push(listener);

/** @param {string} text */
function arrive(text) {
  if (isFramed && view.text !== text) offsets.set(view.text, scrollY);
  readAddress(text);
  for (const listener of listeners) listener();
  const offset = offsets.get(text);
  if (offset !== undefined) scrollTo(0, offset);
  // The browser itself scrolls back to where a step of the history was left.
  else if (isFramed || !history.state) scrollToPlace();
  if (!isFramed) history.replaceState({}, "");
}

if (isFramed) {
  addEventListener("message", ({ source, data }) => source === parent && arrive(`${data}`));
  // A frame's script may run before the frame has a size, when it cannot scroll yet.
  if (!innerHeight) addEventListener("resize", scrollToPlace, { once: true });
} else {
  addEventListener("popstate", () => arrive(location.hash.slice(1)));
}
// After the rest of the script, which adds the listeners.
queueMicrotask(() => arrive(location.hash.slice(1)));
