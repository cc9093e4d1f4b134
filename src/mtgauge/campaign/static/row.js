/** One segment of a page: its texts, and at rest what was answered. */

import { button, capitalize, formatCount, make } from "./dom.js";
import { withChips } from "./field.js";
import { differences, paint, textElement } from "./text.js";

/** Tell whether two answers say the same, whatever time they took. @param {Answer | null} one @param {Answer | null} other */
export function isSameAnswer(one, other) {
  /** @param {string} key @param {any} value */
  const inOrder = (key, value) => {
    const isRecord = value && typeof value === "object" && !Array.isArray(value);
    if (key === "seconds") return undefined;
    return isRecord ? Object.fromEntries(Object.entries(value).sort()) : value;
  };
  return JSON.stringify(one, inOrder) === JSON.stringify(other, inOrder);
}

export class RowView {
  /** @type {State} */
  state = { answer: null, draft: null, version: "", revision: 0, conflicts: [] };

  /** @param {Row} row @param {Form} form @param {Languages} languages @param {() => void} open */
  constructor(row, form, languages, open) {
    this.row = row;
    this.form = form;
    this.languages = languages;
    const side = form.shows === "source" ? "source" : "target";
    this.original = row.original && textElement(row.original, languages[side]);
    this.outputs = row.outputs.map((shown) => textElement(shown, languages.target));
    this.cells = this.outputs.map((text) => make("div", { class: "output" }, text));
    this.badge = button("", open, { class: "badge" });
    this.element = make(
      "section",
      { class: `row ${this.isAsked ? "asked" : "context"}` },
      this.original &&
        make(
          "div",
          { class: "original", "data-label": capitalize(form.shows ?? "") },
          this.original,
        ),
      make(
        "div",
        {
          class: "outputs",
          "data-label": this.cells.length > 1 ? "Translations: 1 is the best" : "Translation",
        },
        ...this.cells,
      ),
      this.isAsked ? this.badge : make("span", { class: "badge" }, "Context"),
    );
    this.element.addEventListener("click", (event) => {
      const isAtRest = !this.element.classList.contains("current");
      const isOnText = event.target instanceof Element && !event.target.closest("button");
      if (this.isAsked && isAtRest && isOnText && getSelection()?.isCollapsed) open();
    });
    this.rest();
  }

  get isAsked() {
    return this.row.item !== undefined;
  }

  /** What the server has, or will have, as the answer. */
  get answer() {
    return this.state.answer;
  }

  /** What the rater has entered and not confirmed. */
  get draft() {
    return isSameAnswer(this.state.draft, this.answer) ? null : this.state.draft;
  }

  /** @param {State} state */
  update(state) {
    this.state = state;
    if (!this.element.classList.contains("current")) this.rest();
  }

  rest() {
    const { errors = [], text } = this.draft ?? this.answer ?? {};
    const [first] = this.row.outputs;
    /** @param {Side} side */
    const marksIn = (side) => errors.filter((mark) => mark.side === side);
    if (this.original && this.row.original)
      paint(this.original, this.row.original, marksIn("source"));
    if (this.form.task === "rank") this.#showDifferences();
    else if (text !== undefined && text !== first.text)
      paint(this.outputs[0], withChips(text, first));
    else if (first) paint(this.outputs[0], first, marksIn("target"));
    let summary = this.answer ? `✓ ${this.summary(this.answer)}` : "To do";
    if (this.draft) summary = this.answer ? `${summary}\nChange not confirmed` : "Not confirmed";
    if (this.state.conflicts.length) summary = "Two answers";
    this.badge.textContent = summary;
    this.badge.ariaLabel = `${summary}. Open this segment`;
    this.element.classList.toggle(
      "done",
      !!this.answer && !this.draft && !this.state.conflicts.length,
    );
  }

  #showDifferences() {
    for (const [at, marks] of differences(this.row.outputs).entries()) {
      paint(this.outputs[at], this.row.outputs[at], marks);
    }
  }

  /** @param {Answer} answer */
  summary({ scores = {}, ranks, errors, text }) {
    const parts = this.form.scales.map(({ criterion }) => `${scores[criterion]}`);
    if (errors) parts.push(errors.length ? formatCount(errors.length, "error") : "no errors");
    if (ranks) parts.push(ranks.join(" "));
    if (text !== undefined) parts.push(text === this.row.outputs[0].text ? "unchanged" : "edited");
    return capitalize(parts.join(errors ? "\n" : " · "));
  }
}
