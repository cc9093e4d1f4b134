/** Selecting whole words or graphemes of one text, by mouse, finger or keyboard. */

import { paint, slice, unitsOf } from "./text.js";

/** @typedef {"tap" | "drag" | "keys"} Gesture */

const REACH = 24; // pixels from a word within which a drag may begin

export class Selector {
  /** @type {Span[]} */
  #units = [];
  /** @type {import("./text.js").Piece[]} */
  #pieces = [];
  /** @type {Mark[]} */
  #marks = [];
  #anchor = -1;
  #head = -1;
  #isShown = false;
  #isDragging = false;
  /** The selection that a finger found, which stays if it only scrolls. */
  #earlier = { anchor: -1, head: -1, isShown: false };
  /** Whether the last press was a finger's. */
  isTouched = false;

  /**
   * @param {HTMLElement} element
   * @param {Shown} shown
   * @param {string} name
   * @param {(gesture: Gesture | null) => void} onSelect Null while there is no finished selection.
   * @param {AbortSignal} signal Gives the element back.
   */
  constructor(element, shown, name, onSelect, signal) {
    this.element = element;
    this.shown = shown;
    this.onSelect = onSelect;
    // As an application, it gets the arrow keys that a screen reader would otherwise keep.
    const attributes = {
      tabindex: "0",
      role: "application",
      "aria-label": `${name}. Arrow keys choose words to mark.`,
    };
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    signal.addEventListener("abort", () => {
      for (const key of Object.keys(attributes)) element.removeAttribute(key);
    });
    element.addEventListener("pointerdown", (event) => this.#press(event), { signal });
    element.addEventListener("pointermove", (event) => this.#drag(event), { signal });
    element.addEventListener("pointerup", () => this.#release(true), { signal });
    element.addEventListener("pointercancel", () => this.#release(false), { signal });
    // A tap is followed by a click, which would hit whatever has come under the finger by then.
    element.addEventListener("touchend", (event) => event.cancelable && event.preventDefault(), {
      signal,
    });
    this.snapTo("word");
  }

  /** @returns {Span | null} */
  get span() {
    if (!this.#isShown) return null;
    const [first, last] = [this.#anchor, this.#head].sort((a, b) => a - b);
    return { start: this.#units[first].start, end: this.#units[last].end };
  }

  get quote() {
    return this.span ? slice(this.shown.text, this.span) : "";
  }

  /** Where the word that was chosen last is on the screen. */
  get headBox() {
    return this.#boxOf(this.#head);
  }

  /** Where the selection ends on the screen. */
  get box() {
    return this.#boxOf(Math.max(this.#anchor, this.#head));
  }

  /** @param {"word" | "grapheme"} granularity */
  snapTo(granularity) {
    const place = this.#units[this.#head]?.start;
    this.#units = unitsOf(this.shown, granularity);
    this.#head = this.#anchor = this.#units.findIndex(({ end }) => end > place);
    this.#isShown &&= this.#head >= 0;
    this.show(this.#marks);
  }

  /** @param {Mark[]} marks */
  show(marks) {
    this.#marks = marks;
    this.#pieces = paint(this.element, this.shown, marks, this.#units);
    this.#highlight();
  }

  /** Scroll the word that was chosen last into sight. */
  reveal() {
    this.#elementOf(this.#head).scrollIntoView({ block: "nearest" });
  }

  /** The keyboard's place is kept. */
  clear() {
    this.#isShown = false;
    this.#highlight();
  }

  /** Whether the key moved the selection. @param {string} key @param {boolean} extend */
  move(key, extend) {
    const forward = this.element.dir === "rtl" ? -1 : 1;
    const last = this.#units.length - 1;
    /** @type {Record<string, () => number>} */
    const moves = {
      arrowright: () => this.#head + forward,
      arrowleft: () => this.#head - forward,
      arrowdown: () => this.#inLine(1),
      arrowup: () => this.#inLine(-1),
      home: () => 0,
      end: () => last,
    };
    if (!Object.hasOwn(moves, key) || last < 0) return false;
    const wanted = this.#head < 0 && key !== "end" ? 0 : moves[key]();
    this.#select(Math.max(0, Math.min(wanted, last)), extend);
    this.isTouched = false;
    this.onSelect("keys");
    return true;
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0) return;
    const { unit, distance } = this.#nearest(event.clientX, event.clientY);
    this.isTouched = event.pointerType === "touch";
    this.#earlier = { anchor: this.#anchor, head: this.#head, isShown: this.#isShown };
    this.#isDragging = distance <= REACH;
    if (this.#isDragging) {
      this.element.setPointerCapture(event.pointerId);
      // A finger cannot drag downwards without scrolling, so a second tap extends the first.
      this.#select(unit, event.shiftKey || this.isTouched);
    } else this.clear();
    this.onSelect(null);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    if (this.#isDragging) this.#select(this.#nearest(event.clientX, event.clientY).unit, true);
  }

  /** @param {boolean} isFinished */
  #release(isFinished) {
    if (!this.#isDragging) return;
    this.#isDragging = false;
    if (!isFinished) {
      ({ anchor: this.#anchor, head: this.#head, isShown: this.#isShown } = this.#earlier);
      this.#highlight();
    }
    if (this.#isShown) this.onSelect(this.#anchor === this.#head ? "tap" : "drag");
  }

  /** @param {number} unit @param {boolean} extend */
  #select(unit, extend) {
    if (!extend || !this.#isShown) this.#anchor = unit;
    this.#head = unit;
    this.#isShown = true;
    this.#highlight();
  }

  #highlight() {
    const span = this.span;
    for (const { start, end, element } of this.#pieces) {
      element.classList.toggle("selected", !!span && span.start <= start && end <= span.end);
    }
  }

  /** @param {number} lines */
  #inLine(lines) {
    const { left, top, width, height } = this.#boxOf(this.#head);
    const step = Number.parseFloat(getComputedStyle(this.element).lineHeight);
    return this.#nearest(left + width / 2, top + height / 2 + lines * step).unit;
  }

  /** @param {number} unit */
  #boxOf(unit) {
    return this.#elementOf(unit).getBoundingClientRect();
  }

  /** @param {number} unit */
  #elementOf(unit) {
    const piece = this.#pieces.find(({ start }) => start === this.#units[unit]?.start);
    return piece?.element ?? this.element;
  }

  /** The nearest unit of the nearest line. @param {number} x @param {number} y */
  #nearest(x, y) {
    let best = { unit: -1, distance: Infinity, cost: Infinity };
    let unit = 0;
    for (const { start, element } of this.#pieces) {
      while (this.#units[unit]?.end <= start) unit++;
      if (!(this.#units[unit]?.start <= start)) continue;
      for (const { left, right, top, bottom } of element.getClientRects()) {
        const across = Math.max(left - x, x - right, 0);
        const down = Math.max(top - y, y - bottom, 0);
        const cost = across + 100 * down;
        if (cost < best.cost) best = { unit, distance: Math.hypot(across, down), cost };
      }
    }
    return best;
  }
}
