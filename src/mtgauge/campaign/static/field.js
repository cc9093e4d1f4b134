/**
 * The field for a post-edit, in which tags and placeholders are chips that cannot be cut.
 *
 * It is a plain text area, so that input methods and phones' keyboards work as they always do. The
 * chips are painted on a copy of the text that lies behind it.
 */

import { button, make } from "./dom.js";
import { directionOf } from "./text.js";

const LONGEST_EDIT = 40_000;

/** Find the labels in a text, in UTF-16 units. @param {string} text @param {string[]} labels */
function findLabels(text, labels) {
  const longestFirst = [...labels].sort((a, b) => b.length - a.length);
  const found = [];
  for (let start = 0; start < text.length; start++) {
    const label = longestFirst.find((each) => text.startsWith(each, start));
    if (!label) continue;
    found.push({ start, end: start + label.length, label });
    start += label.length - 1;
  }
  return found;
}

/** Give an edited text its chips. @param {string} text @param {Shown} shown @returns {Shown} */
export function withChips(text, shown) {
  /** @param {number} at */
  const inCodePoints = (at) => [...text.slice(0, at)].length;
  const chips = findLabels(text, labelsOf(shown));
  return { text, chips: chips.map((c) => [inCodePoints(c.start), inCodePoints(c.end), c.label]) };
}

/** @param {Shown} shown */
const labelsOf = ({ chips, spare = [] }) => [...new Set([...chips.map((c) => c[2]), ...spare])];

/** Return what is left of `labels` without one for each of `used`. @param {string[]} labels @param {string[]} used */
function without(labels, used) {
  const left = [...labels];
  for (const label of used) if (left.includes(label)) left.splice(left.indexOf(label), 1);
  return left;
}

export class Field {
  /** The text and the selection before the edit that is under way. */
  #before = { text: "", start: 0 };
  #caret = 0;
  /** The output's tags that the text now lacks. @type {string[]} */
  lost = [];

  /**
   * @param {Shown} shown
   * @param {string} language
   * @param {(text: string) => void} set
   * @param {AbortSignal} signal
   */
  constructor(shown, language, set, signal) {
    this.shown = shown;
    this.set = set;
    this.labels = labelsOf(shown);
    const looks = { lang: language, dir: directionOf(shown.text, language) };
    this.input = make("textarea", {
      ...looks,
      class: "text",
      rows: 1,
      maxlength: LONGEST_EDIT,
      autocapitalize: "off",
      autocorrect: "off",
      "aria-label": "Your version",
    });
    this.backdrop = make("div", { ...looks, class: "backdrop", "aria-hidden": "true" });
    this.tags = make("div", { class: "tags", role: "status" });
    const layers = make("div", { class: "layers" }, this.backdrop, this.input);
    this.element = make("div", { class: "field" }, layers, this.tags);
    this.input.addEventListener("beforeinput", () => {
      this.#before.start = this.input.selectionStart;
    });
    this.input.addEventListener("input", (event) => {
      if (!(event instanceof InputEvent && event.isComposing)) this.#keepChipsWhole();
      this.#report();
    });
    document.addEventListener("selectionchange", () => this.#leaveChips(), { signal });
  }

  /** @param {string} text */
  show(text) {
    const { input } = this;
    const isFirst = !input.value && !this.#before.text;
    if (input.value !== text.replace(/\r\n?/g, "\n")) input.value = text;
    if (isFirst) input.setSelectionRange(0, 0);
    this.#before.text = input.value;
    const chips = findLabels(input.value, this.labels);
    const parts = chips.flatMap(({ start, label }, at) => [
      input.value.slice(chips[at - 1]?.end ?? 0, start),
      make("mark", {}, label),
    ]);
    // The backdrop gives the field its height, also that of an empty last line.
    this.backdrop.replaceChildren(...parts, `${input.value.slice(chips.at(-1)?.end ?? 0)}\n`);
    this.#showLacking(chips.map(({ label }) => label));
  }

  /** Offer the tags that are lost, and those that only the source has. @param {string[]} present */
  #showLacking(present) {
    const own = this.shown.chips.map(([, , label]) => label);
    this.lost = without(own, present);
    const spare = without(without(this.shown.spare ?? [], present), this.lost);
    /** @param {string} title @param {string[]} labels @param {string} kind */
    const offer = (title, labels, kind) => {
      const buttons = labels.map((label) =>
        button(label, () => this.#insert(label), { class: "chip", name: `Insert ${label}` }),
      );
      return labels.length ? [make("span", { class: kind }, title), ...buttons] : [];
    };
    this.tags.replaceChildren(
      ...offer("Missing from your version:", this.lost, "lost"),
      ...offer("Only in the source:", spare, "muted"),
    );
  }

  /** @param {string} label */
  #insert(label) {
    const { input } = this;
    input.focus({ preventScroll: true });
    input.setRangeText(label, input.selectionEnd, input.selectionEnd, "end");
    this.#report();
  }

  #report() {
    // A text field rewrites line ends, which is no edit.
    const isSame = this.input.value === this.shown.text.replace(/\r\n?/g, "\n");
    this.set(isSame ? this.shown.text : this.input.value);
  }

  /** Redo an edit that cut a chip: a deletion takes all of it, and new text goes after it. */
  #keepChipsWhole() {
    const { input } = this;
    const { text } = this.#before;
    const caret = input.selectionEnd;
    let start = Math.min(this.#before.start, caret);
    let end = text.length - (input.value.length - caret);
    const inserted = input.value.slice(start, caret);
    // Dropping a text, or the browser's own undo, is not described by the caret.
    if (end < start || input.value !== text.slice(0, start) + inserted + text.slice(end)) return;
    for (const chip of findLabels(text, this.labels)) {
      if (chip.start < start && start < chip.end) start = start === end ? chip.end : chip.start;
      if (chip.start < end && end < chip.end) end = chip.end;
    }
    const whole = text.slice(0, start) + inserted + text.slice(end);
    if (whole === input.value) return;
    input.value = whole;
    input.setSelectionRange(start + inserted.length, start + inserted.length);
  }

  /** Move a caret that has entered a chip out of it, in the direction that it was going. */
  #leaveChips() {
    const { input } = this;
    let at = input.selectionStart;
    if (document.activeElement !== input || at !== input.selectionEnd) return;
    const chip = findLabels(input.value, this.labels).find((c) => c.start < at && at < c.end);
    if (chip) {
      at = at < this.#caret ? chip.start : chip.end;
      input.setSelectionRange(at, at);
    }
    this.#caret = at;
  }
}
