/** What surrounds the rows: the progress, the state of saving, the instructions and messages. */

import { byId, capitalize, make } from "./dom.js";

/** @param {Form} form @returns {[string, string][]} */
function keysFor({ task, scales, severities, categories, shows }) {
  /** @type {[boolean, string, string][]} */
  const keys = [
    [task === "mark", "← → ↑ ↓", "Choose a word; with Shift, several"],
    [task === "mark", severities.map((_, at) => at + 1).join(" "), "Severity of the selection"],
    [categories.length > 0, "a–z Enter", "Category: its two letters, or any search"],
    [task === "mark", "M", "Something is missing, before the selected word"],
    [task === "mark" && shows === "source", "S", "Switch between source and translation"],
    [task === "mark", "L", "Select letters in place of words"],
    [task === "mark", "Del Esc", "Remove a mark; drop the selection"],
    [scales[0]?.high === 5, "1–5", "Score"],
    [scales[0]?.high === 100, "0–100", "Type the score; Backspace corrects it"],
    [task === "rank", "1–5", "Rank each translation in turn"],
    [true, "Enter", "Confirm, and go to the next segment"],
    [true, "Alt+↑ Alt+↓", "Previous or next segment, without confirming"],
    [true, "Ctrl+Z Ctrl+Y", "Undo, redo"],
    [true, task === "edit" ? "F1" : "? F1", "Show or hide these instructions"],
  ];
  return keys.filter(([applies]) => applies).map(([, key, meaning]) => [key, meaning]);
}

export const help = /** @type {HTMLDetailsElement} */ (byId("help"));

/** On a phone, open instructions would leave no room for the texts. */
export const isPhone = () => matchMedia("(max-width: 38rem), (max-height: 30rem)").matches;

// The header changes its height, and nothing is to be scrolled to a place behind it.
const measureHeader = () =>
  document.documentElement.style.setProperty("--top", `${byId("top").offsetHeight}px`);
new ResizeObserver(measureHeader).observe(byId("top"));

/** Bring a row into sight, with the one before it if there is room. @param {HTMLElement} row */
export function reveal(row) {
  measureHeader();
  const fits = row.offsetHeight < innerHeight - byId("top").offsetHeight - 40;
  row.scrollIntoView({ block: fits ? "center" : "start" });
}

/** @param {Form} form */
export function showInstructions(form) {
  const severities = form.severities.map(({ name, description }) =>
    make("li", {}, make("span", { class: name }, capitalize(name)), ` ${description}.`),
  );
  const keys = keysFor(form).flatMap(([names, meaning]) => [
    make("dt", {}, ...names.split(" ").map((name) => make("kbd", {}, name))),
    make("dd", {}, meaning),
  ]);
  byId("question").textContent = form.question;
  byId("instructions").replaceChildren(
    ...form.instructions.map((text) => make("li", { dir: "auto" }, text)),
    ...severities,
  );
  byId("keys").replaceChildren(...keys);
  help.hidden = false;
}

/** @param {Form} form @param {HTMLElement[]} rows @param {HTMLElement | null} lead */
export function showRows({ task, shows }, rows, lead = null) {
  const abreast = task === "mark" ? (rows[0]?.querySelectorAll(".output").length ?? 1) : 1;
  const plain = abreast > 1 ? "Translations" : "Translation";
  const columns = make(
    "div",
    { class: "columns", "aria-hidden": "true" },
    shows && make("span", {}, capitalize(shows)),
    make("span", {}, task === "rank" ? "Translations: 1 is the best" : plain),
  );
  const page = make("div", { class: `page ${task} ${shows ? "paired" : "alone"}` }, lead, columns);
  page.classList.toggle("abreast", abreast > 1);
  page.style.setProperty("--abreast", `${abreast}fr`);
  page.append(...rows);
  byId("work").replaceChildren(page);
}

/** @param {string} title @param {string} text @param {HTMLElement[]} buttons */
export function showMessage(title, text, ...buttons) {
  const heading = make("h2", { tabindex: -1 }, title);
  const actions = make("div", { class: "actions" }, ...buttons);
  help.hidden = true;
  byId("work").replaceChildren(
    make("div", { class: "message" }, heading, make("p", {}, text), actions),
  );
  heading.focus();
}

/** @param {Progress} progress @param {string} label */
export function showProgress({ done, total }, label = `${done} of ${total} done`) {
  const bar = /** @type {HTMLProgressElement} */ (byId("bar"));
  bar.max = total || 1;
  bar.value = done;
  bar.hidden = false;
  byId("count").textContent = label;
}

/** Show progress that has no known end. @param {string} label */
export function showCount(label) {
  byId("bar").hidden = true;
  byId("count").textContent = label;
}

/** @param {string} text */
export function showSaving(text) {
  byId("saving").textContent = text;
}

/** @type {Map<string, { text: string, element: HTMLElement }>} */
const troubles = new Map();

/**
 * Show a trouble. Each `topic` has one at most, and "" withdraws it.
 * @param {string} topic
 * @param {string} text
 * @param {HTMLElement[]} buttons
 */
export function showTrouble(topic, text, ...buttons) {
  if ((troubles.get(topic)?.text ?? "") === text) return;
  if (text) troubles.set(topic, { text, element: make("p", {}, text, ...buttons) });
  else troubles.delete(topic);
  byId("trouble").replaceChildren(...[...troubles.values()].map(({ element }) => element));
}
