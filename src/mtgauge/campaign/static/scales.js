/** Controls that take one number. All start unset, so that none suggests an answer. */

import { make, newId } from "./dom.js";

const SLIP = 8; // pixels that a finger may move, and still tap
const THUMB = 1.4; // rem, as in controls.css

/** A few numbers to choose from: a scale of 1 to 5, or a rank. */
export class Choice {
  /** @type {number | null} */
  value = null;

  /**
   * @param {string} title
   * @param {{ value: number, label?: string, description?: string }[]} options
   * @param {(value: number) => void} set
   */
  constructor(title, options, set) {
    this.set = set;
    const name = newId();
    this.inputs = options.map(({ value }) => make("input", { type: "radio", name, value }));
    const labels = options.map(({ value, label, description }, at) => {
      this.inputs[at].addEventListener("change", () => set(value));
      const heading = make(
        "b",
        {},
        make("span", { class: "number" }, `${value}`),
        label && ` ${label}`,
      );
      return make(
        "label",
        {},
        this.inputs[at],
        heading,
        description && make("small", {}, description),
      );
    });
    this.element = make(
      "fieldset",
      { class: "choice" },
      make("legend", {}, title),
      make("div", { class: "options" }, ...labels),
    );
  }

  /** @param {number | null} value */
  show(value) {
    this.value = value;
    for (const input of this.inputs) input.checked = Number(input.value) === value;
  }

  focus() {
    (this.inputs.find((input) => input.checked) ?? this.inputs[0]).focus({ preventScroll: true });
  }

  /** Whether the number is complete. @param {string} digit */
  type(digit) {
    const isOption = this.inputs.some((input) => input.value === digit);
    if (isOption) this.set(Number(digit));
    return isOption;
  }

  /** The next digit replaces the choice anyway. */
  erase() {}
}

/** A scale of 0 to 100. */
export class Slider {
  /** @type {number | null} */
  value = null;
  #typed = "";
  /** The finger that is down. @type {{ x: number, y: number, gesture: "tap" | "slide" | "scroll" } | null} */
  #touch = null;

  /** @param {Scale} scale @param {(value: number | null) => void} set */
  constructor(scale, set) {
    this.scale = scale;
    this.set = set;
    const range = { type: "range", min: scale.low, max: scale.high };
    this.input = make("input", { ...range, "aria-label": scale.title });
    // A click on the hidden thumb changes nothing, and so fires no "input".
    for (const kind of ["input", "click"]) {
      this.input.addEventListener(kind, () => {
        // The browser moves the thumb under any finger, also one that goes on to scroll.
        if (this.#touch?.gesture === "slide") this.#paint(this.input.valueAsNumber);
        else if (this.#touch) this.#paint(this.value);
        else this.#choose(this.input.valueAsNumber);
      });
    }
    this.input.addEventListener("blur", () => {
      this.#typed = "";
    });
    for (const kind of /** @type {const} */ ([
      "touchstart",
      "touchmove",
      "touchend",
      "touchcancel",
    ])) {
      this.input.addEventListener(kind, (event) => this.#follow(event), {
        passive: kind !== "touchend",
      });
    }
    this.number = make("span", { class: "value", "aria-hidden": "true" });
    this.anchors = scale.anchors.map(({ value, label, description }) =>
      make(
        "li",
        {},
        make("b", {}, make("span", {}, `${value} `), label),
        make("small", {}, description),
      ),
    );
    // A phone has no room for all the descriptions, and shows only the nearest.
    this.meaning = make("small", { class: "meaning", "aria-hidden": "true" });
    this.element = make(
      "fieldset",
      { class: "slider" },
      make("legend", {}, scale.title, this.number),
      this.input,
      make("ul", { class: "anchors" }, ...this.anchors),
      this.meaning,
    );
  }

  /** @param {number} value */
  #choose(value) {
    this.#typed = "";
    if (value !== this.value) this.set(value);
  }

  /** Set the score where a finger is lifted, unless it scrolled the page. @param {TouchEvent} event */
  #follow(event) {
    const [{ clientX: x, clientY: y }] = event.changedTouches;
    if (event.type === "touchstart") this.#touch = { x, y, gesture: "tap" };
    const touch = this.#touch;
    if (!touch) return;
    const [across, down] = [Math.abs(x - touch.x), Math.abs(y - touch.y)];
    if (touch.gesture === "tap" && Math.max(across, down) > SLIP)
      touch.gesture = across > down ? "slide" : "scroll";
    if (event.type === "touchstart" || event.type === "touchmove") return;
    // A tap that cannot be cancelled only stopped the page from gliding on.
    const isMeant = touch.gesture === "slide" || (touch.gesture === "tap" && event.cancelable);
    if (event.cancelable) event.preventDefault();
    if (isMeant && event.type === "touchend") this.#choose(this.#valueAt(x));
    touch.gesture = "scroll";
    // The browser may fire its own "input" after this event.
    setTimeout(() => {
      if (this.#touch === touch) this.#touch = null;
      this.#paint(this.value);
    });
  }

  /** @param {number} x */
  #valueAt(x) {
    const { low, high } = this.scale;
    const { left, width } = this.input.getBoundingClientRect();
    const thumb = THUMB * Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
    const share = (x - left - thumb / 2) / (width - thumb);
    return Math.round(low + (high - low) * Math.min(Math.max(share, 0), 1));
  }

  /** @param {number | null} value */
  show(value) {
    this.value = value;
    if (value === null || Number(this.#typed) !== value) this.#typed = "";
    this.#paint(value);
  }

  /** @param {number | null} value */
  #paint(value) {
    const { low, high, anchors } = this.scale;
    const nearest =
      value === null ? -1 : Math.round(((value - low) / (high - low)) * (anchors.length - 1));
    this.input.value = `${value ?? (low + high) / 2}`;
    this.number.textContent = `${value ?? "not set"}`;
    this.element.classList.toggle("unset", value === null);
    const { label, description } = anchors[nearest] ?? {};
    this.meaning.textContent = description ?? "";
    this.input.ariaValueText = value === null ? "not set" : `${value}. ${label}: ${description}`;
    for (const [at, anchor] of this.anchors.entries())
      anchor.classList.toggle("near", at === nearest);
  }

  focus() {
    this.input.focus({ preventScroll: true });
  }

  /** Digits add up to a number, which only the rater can call complete. @param {string} digit */
  type(digit) {
    const longer = this.#typed + digit;
    this.#typed = Number(longer) <= this.scale.high ? longer : digit;
    this.set(Number(this.#typed));
    return false;
  }

  /** Take the last digit away. */
  erase() {
    this.#typed = (this.#typed || `${this.value ?? ""}`).slice(0, -1);
    this.set(this.#typed ? Number(this.#typed) : null);
  }
}
