/** One segment of a page: its texts, and at rest what was answered. */

import { button, capitalized, counted, make } from "./dom.js";
import { differences, paint, textElement } from "./text.js";

export class RowView {
  /** @param {Row} row @param {Form} form @param {Languages} languages @param {() => void} open */
  constructor(row, form, languages, open) {
    this.row = row;
    this.form = form;
    this.language = languages.target;
    /** What the server has, or will have, as the answer. */
    this.answer = row.answer ?? null;
    this.draft = row.draft ?? null;
    const side = form.shows === "source" ? "source" : "target";
    this.original = row.original && textElement(row.original, languages[side]);
    this.outputs = row.outputs.map((shown) => textElement(shown, languages.target));
    this.cells = this.outputs.map((text) => make("div", { class: "output" }, text));
    this.badge = button("", open, { class: "badge" });
    this.element = make(
      "section",
      { class: `row ${this.isAsked ? "asked" : "context"}` },
      this.original && make("div", { class: "original" }, this.original),
      make("div", { class: "outputs" }, ...this.cells),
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

  rest() {
    const { errors = [], text } = this.draft ?? this.answer ?? {};
    const [first] = this.row.outputs;
    /** @param {Side} side */
    const marksIn = (side) => errors.filter((mark) => mark.side === side);
    if (this.original && this.row.original)
      paint(this.original, this.row.original, marksIn("source"));
    if (this.form.task === "rank") this.#showDifferences();
    else if (text !== undefined && text !== first.text) paint(this.outputs[0], { text, chips: [] });
    else if (first) paint(this.outputs[0], first, marksIn("target"));
    const summary = this.draft
      ? "Unfinished"
      : this.answer
        ? `✓ ${this.#summary(this.answer)}`
        : "To do";
    this.badge.textContent = summary;
    this.badge.ariaLabel = `${summary}. Open this segment`;
    this.element.classList.toggle("done", !!this.answer && !this.draft);
  }

  #showDifferences() {
    for (const [at, marks] of differences(this.row.outputs).entries()) {
      paint(this.outputs[at], this.row.outputs[at], marks);
    }
  }

  /** @param {Answer} answer */
  #summary({ scores = {}, ranks, errors, text }) {
    const parts = this.form.scales.map(({ criterion }) => `${scores[criterion]}`);
    if (errors) parts.push(errors.length ? counted(errors.length, "error") : "no errors");
    if (ranks) parts.push(ranks.join(" "));
    if (text !== undefined) parts.push(text === this.row.outputs[0].text ? "unchanged" : "edited");
    return capitalized(parts.join(errors ? "\n" : " · "));
  }
}
