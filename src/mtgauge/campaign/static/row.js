/** One segment of a page: its texts, and what was answered while it is closed. */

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

/**
 * Make the views of a page's rows. Those that stand side by side share their element and original.
 * @param {Row[]} rows
 * @param {Form} form
 * @param {Languages} languages
 * @param {(view: RowView) => void} open
 */
export function viewsOf(rows, form, languages, open) {
  /** @type {Row[][]} */
  const segments = [];
  for (const row of rows) {
    if (row.column) segments.at(-1)?.push(row);
    else segments.push([row]);
  }
  return segments.flatMap((own) => {
    if (own.length > 1) {
      const texts = own.map(({ outputs }) => outputs[0]);
      for (const [at, words] of differences(texts).entries()) texts[at].differing = words;
    }
    /** @type {RowView[]} */
    const views = [];
    for (const row of own) views.push(new RowView(row, form, languages, open, views[0]));
    return views;
  });
}

export class RowView {
  /** @type {State} */
  state = { answer: null, draft: null, version: "", revision: 0, conflicts: [] };
  isOpen = false;

  /**
   * @param {Row} row
   * @param {Form} form
   * @param {Languages} languages
   * @param {(view: RowView) => void} open
   * @param {RowView} [first] The view in the first column, if this one stands beside it.
   */
  constructor(row, form, languages, open, first) {
    this.row = row;
    this.form = form;
    this.languages = languages;
    const side = form.shows === "source" ? "source" : "target";
    /** @type {HTMLElement | null} */
    this.original = first?.original ?? (row.original && textElement(row.original, languages[side]));
    this.outputs = row.outputs.map((shown) => textElement(shown, languages.target));
    this.cells = this.outputs.map((text) => make("div", { class: "output" }, text));
    this.badge = button("", () => open(this), { class: "badge" });
    /** @type {HTMLElement} */
    this.element = first?.element ?? this.#section();
    /** What belongs to this view alone. */
    this.own = row.column === undefined ? this.element : this.cells[0];
    this.element.querySelector(".outputs")?.append(...this.cells);
    this.own.append(this.isAsked ? this.badge : make("span", { class: "badge" }, "Context"));
    if (this.isAsked) {
      this.element.classList.replace("context", "asked");
      this.own.classList.add("asked");
    }
    this.own.addEventListener("click", (event) => {
      const isOnText = event.target instanceof Element && !event.target.closest("button");
      if (this.isAsked && !this.isOpen && isOnText && getSelection()?.isCollapsed) open(this);
    });
    this.showClosed();
  }

  #section() {
    const label = this.cells.length > 1 ? "Translations: 1 is the best" : "Translation";
    const shows = capitalize(this.form.shows ?? "");
    return make(
      "section",
      { class: "row context" },
      this.original && make("div", { class: "original", "data-label": shows }, this.original),
      make("div", { class: "outputs", "data-label": label }),
    );
  }

  /** Make this the row that is being answered, with its controls. @param {HTMLElement} panel */
  open(panel) {
    this.isOpen = true;
    this.element.append(panel);
    this.element.classList.add("current");
    this.own.classList.add("open");
  }

  close() {
    this.isOpen = false;
    this.element.classList.remove("current");
    this.own.classList.remove("open");
    this.showClosed();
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
    if (!this.isOpen) this.showClosed();
  }

  showClosed() {
    const { errors = this.row.suggested ?? [], text } = this.draft ?? this.answer ?? {};
    const [first] = this.row.outputs;
    /** @param {Side} side */
    const marksIn = (side) => errors.filter((mark) => mark.side === side);
    // An original that is shared shows only the marks of the translation that is open.
    const isShared = this.own !== this.element;
    if (this.original && this.row.original && !this.element.classList.contains("current"))
      paint(this.original, this.row.original, isShared ? [] : marksIn("source"));
    if (this.form.task === "rank") this.#showDifferences();
    else if (text !== undefined && text !== first.text)
      paint(this.outputs[0], withChips(text, first));
    else if (first) paint(this.outputs[0], first, marksIn("target"));
    let summary = this.answer ? `✓ ${this.summary(this.answer)}` : "To do";
    if (this.draft) summary = this.answer ? `${summary}\nChange not confirmed` : "Not confirmed";
    if (this.state.conflicts.length) summary = "Two answers";
    this.badge.textContent = isShared ? summary.replaceAll("\n", " · ") : summary;
    this.badge.ariaLabel = `${summary}. Open this ${isShared ? "translation" : "segment"}`;
    this.own.classList.toggle("done", !!this.answer && !this.draft && !this.state.conflicts.length);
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
