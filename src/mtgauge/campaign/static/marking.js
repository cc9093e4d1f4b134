/** Marking errors: the selections in both texts, the menu, and the list of what was marked. */

import { announce, button, capitalize, isTyping, make } from "./dom.js";
import { Menu } from "./menu.js";
import { Selector } from "./selector.js";
import { slice } from "./text.js";

const MOST_MARKS = 200;

/** The choice holds from one item to the next. @type {"word" | "grapheme"} */
let granularity = "word";

export class Marking {
  /** @type {Mark[]} */
  #marks = [];
  /** What the menu is open for: a new place, or one of the marks. @type {Place | Mark | null} */
  #subject = null;
  /** @type {Map<Side, Selector>} */
  #selectors = new Map();
  #listed = "";

  /**
   * @param {Form} form
   * @param {[Side, HTMLElement, Shown][]} texts
   * @param {Change} change
   * @param {AbortSignal} signal
   */
  constructor(form, texts, change, signal) {
    this.form = form;
    this.change = change;
    for (const [side, element, shown] of texts) {
      const name = side === "source" ? "Source" : "Translation";
      const selector = new Selector(
        element,
        shown,
        name,
        (how) => this.#selected(side, how),
        signal,
      );
      selector.snapTo(granularity);
      this.#selectors.set(side, selector);
    }
    this.menu = new Menu(form, {
      choose: (severity, category) => this.#choose(severity, category),
      remove: () => this.#remove(this.#markAt(this.#subject)),
      cancel: () => this.#finish(),
    });
    this.list = make("ol", {
      class: `marks ${form.categories.length ? "" : "brief"}`,
      "aria-label": "Marked errors",
    });
    this.missing = button("Missing", () => this.#markGap(), { key: "M" });
    this.missing.title = "Something is left out: before the selected word, or anywhere";
    this.letters = button("Select letters", () => this.#switchUnit(), { key: "L" });
    this.letters.setAttribute("aria-pressed", String(granularity === "grapheme"));
    this.tools = [this.missing, this.letters];
    this.element = make("div", {}, this.menu.element, this.list);
  }

  get isUndecided() {
    return this.#subject !== null;
  }

  /** @param {Mark[]} marks */
  show(marks) {
    if (marks === this.#marks) return;
    this.#marks = marks;
    this.#close();
    for (const [side, selector] of this.#selectors) {
      selector.show(marks.filter((mark) => mark.side === side));
    }
    // Rebuilding the list would take the cursor out of a comment that is being typed.
    const listed = JSON.stringify(marks.map((mark) => ({ ...mark, cause: "", comment: "" })));
    if (listed !== this.#listed)
      this.list.replaceChildren(...marks.map((_, at) => this.#entry(at)));
    this.#listed = listed;
    for (const [at, entry] of [...this.list.children].entries()) {
      for (const field of entry.querySelectorAll("select")) field.value = marks[at].cause;
      for (const field of entry.querySelectorAll("input")) field.value = marks[at].comment;
    }
  }

  /** @param {Side} side */
  focus(side = "target") {
    this.#selector(side).element.focus({ preventScroll: true });
  }

  /** Whether the key was meant for this. @param {string} key @param {KeyboardEvent} event */
  key(key, event) {
    if (key === "escape") this.#finish();
    else if (isTyping(event)) return false;
    else if (key === "m") this.#markGap();
    else if (key === "l") this.#switchUnit();
    else if (key === "s" && this.#selectors.has("source")) this.#switchSide();
    else if (this.#subject && /^\d$/.test(key)) return this.#digit(Number(key));
    else if (this.#subject && (key === "delete" || key === "backspace"))
      this.#remove(this.#markAt(this.#subject));
    else {
      const selector = [...this.#selectors.values()].find((s) => s.element === event.target);
      return selector?.move(key, event.shiftKey) ?? false;
    }
    return true;
  }

  /** Whether it names a severity. Another drops the selection, and begins a score. @param {number} digit */
  #digit(digit) {
    const isSeverity = digit >= 1 && digit <= this.form.severities.length;
    if (isSeverity) this.menu.pickSeverity(digit - 1);
    else if (this.form.scales.length) this.#finish();
    return isSeverity;
  }

  /** @param {Side} side */
  #selector(side) {
    return /** @type {Selector} */ (this.#selectors.get(side));
  }

  /** @param {Side} side @param {import("./selector.js").Gesture | null} gesture */
  #selected(side, gesture) {
    const selector = this.#selector(side);
    for (const other of this.#selectors.values()) if (other !== selector) other.clear();
    this.#subject = null;
    this.menu.close();
    if (!gesture || !selector.span) return;
    const place = { side, ...selector.span };
    const mark = this.#markAt(place);
    const isSame = mark?.start === place.start && mark.end === place.end;
    const subject = mark && (gesture === "tap" || isSame) ? mark : place;
    // The menu stays clear of the text, unless that would put it far from the mouse. A finger
    // may need any word for its second tap.
    const { left, bottom } = selector.box;
    const end = selector.element.getBoundingClientRect().bottom;
    const isFar = gesture !== "keys" && !selector.isTouched && end - bottom > 0.3 * innerHeight;
    this.#open(subject, { left, bottom: isFar ? bottom : end });
    if (gesture === "keys") selector.reveal();
    if (gesture === "keys" || selector.isTouched) this.menu.keepInSight(selector.headBox);
    else this.menu.element.scrollIntoView({ block: "nearest" });
    announce(mark ? `${selector.quote}, marked ${mark.severity}` : selector.quote);
  }

  /** @param {Place | Mark} subject @param {{ left: number, bottom: number }} beneath */
  #open(subject, beneath) {
    this.#subject = subject;
    const isGap = subject.side === "source" || subject.start === subject.end;
    const category = this.form.categories.find(({ name }) => isGap && isOmission(name))?.name;
    this.menu.open(this.#quote(subject), beneath, { category, ...subject });
  }

  #markGap() {
    const target = this.#selector("target");
    const at = target.span?.start ?? null;
    const source = this.#selectors.get("source")?.span;
    const box = target.element.getBoundingClientRect();
    if (!source) this.#open({ side: "target", start: at, end: at }, box);
    this.focus(source ? "source" : "target");
    announce("Something is missing. Choose its severity.");
  }

  #switchUnit() {
    granularity = granularity === "word" ? "grapheme" : "word";
    this.letters.setAttribute("aria-pressed", String(granularity === "grapheme"));
    this.#finish();
    for (const selector of this.#selectors.values()) selector.snapTo(granularity);
    announce(granularity === "word" ? "Selecting words" : "Selecting letters");
  }

  #switchSide() {
    this.#close();
    this.focus(document.activeElement === this.#selector("source").element ? "target" : "source");
  }

  /** @param {string} severity @param {string} category */
  #choose(severity, category) {
    const subject = this.#subject;
    if (!subject) return;
    const isInSource = subject.side === "source" && !category;
    const omission = subject.start === subject.end || isInSource || isOmission(category);
    const mark = { cause: "", comment: "", ...subject, severity, category, omission };
    const marks = this.#marks.map((other) => (other === subject ? mark : other));
    if (!marks.includes(mark)) marks.push(mark);
    this.#finish();
    if (marks.length > MOST_MARKS) return announce(`No more than ${MOST_MARKS} can be marked.`);
    this.change({ errors: marks });
    announce(`Marked ${this.#quote(mark)} as ${severity} ${category}`);
  }

  /** @param {Mark | undefined} mark */
  #remove(mark) {
    if (!mark) return;
    this.#finish();
    this.change({ errors: this.#marks.filter((other) => other !== mark) });
    announce(`Removed ${this.#quote(mark)}`);
  }

  /** The latest mark that covers a place. @param {Place | null} place */
  #markAt(place) {
    if (!place) return undefined;
    const { side, start, end } = place;
    /** @param {Mark} mark */
    const covers = (mark) =>
      mark.side === side &&
      start !== end &&
      (mark.start ?? 0) <= (start ?? 0) &&
      (end ?? 0) <= (mark.end ?? 0);
    return this.#marks.find((mark) => mark === place) ?? this.#marks.filter(covers).at(-1);
  }

  #close() {
    this.#subject = null;
    this.menu.close();
    for (const selector of this.#selectors.values()) selector.clear();
  }

  #finish() {
    const side = this.#subject?.side;
    this.#close();
    this.focus(side);
  }

  /** @param {Place} place */
  #quote({ side, start, end }) {
    if (start === null || end === null || start === end) return "Something is missing";
    const words = slice(this.#selector(side).shown.text, { start, end });
    return side === "source" ? `In the source: ${words}` : words;
  }

  /** @param {number} at */
  #entry(at) {
    const mark = this.#marks[at];
    const quote = this.#quote(mark);
    const reopen = () => {
      this.#close();
      this.#open(this.#marks[at], describe.getBoundingClientRect());
    };
    const label = [capitalize(mark.severity), mark.category].filter(Boolean).join(" · ");
    const describe = button(label, reopen, { class: mark.severity, name: `${label}: ${quote}` });
    return make(
      "li",
      {},
      describe,
      make("bdi", { class: "quote" }, quote),
      ...(this.form.categories.length ? this.#remarks(at, quote) : []),
      button("×", () => this.#remove(this.#marks[at]), { name: `Remove ${quote}` }),
    );
  }

  /** @param {number} at @param {string} quote */
  #remarks(at, quote) {
    const causes = this.form.causes.map((name) => make("option", { value: name }, name));
    const none = make("option", { value: "" }, "Cause (optional)");
    const cause = make("select", { "aria-label": `Cause of ${quote}` }, none, ...causes);
    const comment = make("input", {
      type: "text",
      dir: "auto",
      maxlength: 1000,
      placeholder: "Comment (optional)",
      "aria-label": `Comment on ${quote}`,
    });
    for (const field of [cause, comment]) {
      field.addEventListener("input", () => {
        const changed = { ...this.#marks[at], cause: cause.value, comment: comment.value };
        const errors = this.#marks.map((mark, other) => (other === at ? changed : mark));
        this.change({ errors }, `remark ${at}`);
      });
    }
    return [cause, comment];
  }
}

/** @param {string} category */
const isOmission = (category) => /omission/i.test(category);
