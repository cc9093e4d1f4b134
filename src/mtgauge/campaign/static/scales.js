/** Controls that take one number. All start unset, so that none suggests an answer. */

import { make, newId } from "./dom.js";

const TYPING_PAUSE = 2000;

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
}

/** A scale of 0 to 100. */
export class Slider {
  /** @type {number | null} */
  value = null;
  #typed = "";
  #typedAt = 0;

  /** @param {Scale} scale @param {(value: number) => void} set */
  constructor(scale, set) {
    this.scale = scale;
    this.set = set;
    const range = { type: "range", min: scale.low, max: scale.high };
    this.input = make("input", { ...range, "aria-label": scale.title });
    // A click on the hidden thumb changes nothing, and so fires no "input".
    for (const kind of ["input", "click"]) {
      this.input.addEventListener(kind, () => {
        this.#typed = "";
        if (this.input.valueAsNumber !== this.value) set(this.input.valueAsNumber);
      });
    }
    this.number = make("span", { class: "value", "aria-hidden": "true" });
    this.anchors = scale.anchors.map(({ value, label, description }) =>
      make("li", {}, make("b", {}, `${value} ${label}`), make("small", {}, description)),
    );
    this.element = make(
      "fieldset",
      { class: "slider" },
      make("legend", {}, scale.title, this.number),
      this.input,
      make("ul", { class: "anchors" }, ...this.anchors),
    );
  }

  /** @param {number | null} value */
  show(value) {
    const { low, high, anchors } = this.scale;
    const nearest =
      value === null ? -1 : Math.round(((value - low) / (high - low)) * (anchors.length - 1));
    this.value = value;
    if (value === null) this.#typed = "";
    this.input.value = `${value ?? (low + high) / 2}`;
    this.number.textContent = `${value ?? "not set"}`;
    this.element.classList.toggle("unset", value === null);
    const { label, description } = anchors[nearest] ?? {};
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
    const goesOn = Date.now() - this.#typedAt < TYPING_PAUSE && Number(longer) <= this.scale.high;
    this.#typed = goesOn ? longer : digit;
    this.#typedAt = Date.now();
    this.set(Number(this.#typed));
    return false;
  }
}
