/** The row that is being answered: its controls, its keys, and undo. */

import { announce, button, isTyping, keyOf, make, newId } from "./dom.js";
import { Field } from "./field.js";
import { Marking } from "./marking.js";
import { isSameAnswer } from "./row.js";
import { Choice, Slider } from "./scales.js";
import { Stopwatch } from "./stopwatch.js";
import { differences, paint } from "./text.js";

const GROUP_PAUSE = 1000;

/**
 * @typedef {object} Actions
 * @property {() => void} changed
 * @property {() => void} submit Called only with a complete answer.
 * @property {(() => void) | null} back
 */

export class Editor {
  /** @type {Answer[]} */
  #past = [];
  /** @type {Answer[]} */
  #future = [];
  #lastChange = { group: "", at: 0 };
  #abort = new AbortController();
  /** The scale after the one that was typed into, which Enter visits before it confirms. @type {Choice | Slider | undefined} */
  #awaited;
  /** The digits typed in a row since one of them marked an error, and the answer before that. @type {{ digits: string, before: Answer } | null} */
  #sinceSeverity = null;
  /** The doubt that the rater has been told of, and may now overrule. */
  #toldDoubt = "";
  /** Whether the rater has changed anything since this was opened. */
  isChanged = false;

  /**
   * @param {import("./row.js").RowView} view
   * @param {Actions} actions
   * @param {number} seconds Spent on the item before anything was entered.
   */
  constructor(view, actions, seconds = 0) {
    const { form, row } = view;
    this.view = view;
    this.actions = actions;
    this.state = view.draft ?? view.answer ?? blankAnswer(form, row);
    this.stopwatch = new Stopwatch(Math.max(this.state.seconds, seconds), this.#abort.signal);
    this.marking = form.task === "mark" ? this.#marking() : null;
    this.field = form.task === "edit" ? this.#field() : null;
    this.ranks = form.task === "rank" ? row.outputs.map((_, at) => this.#rank(at)) : [];
    this.scales = form.scales.map((scale) => this.#scale(scale));
    this.numbers = [...this.ranks, ...this.scales];
    this.undo = button("Undo", () => this.#restore(this.#past, this.#future));
    this.redo = button("Redo", () => this.#restore(this.#future, this.#past));
    this.discard = button("Discard change", () => this.#discard());
    this.next = button("Next", () => this.submit(), { key: "Enter", class: "primary" });
    this.note = make("p", { class: "note", role: "alert" });
    this.panel = this.#panel();
    view.open(this.panel);
    this.#describe();
    this.#show();
  }

  get answer() {
    return { ...this.state, seconds: this.stopwatch.seconds };
  }

  close() {
    this.#abort.abort();
    for (const part of [this.panel, this.field?.element, ...this.ranks.map((r) => r.element)])
      part?.remove();
    this.view.close();
  }

  focus() {
    if (this.marking) this.marking.focus();
    else if (this.field) this.field.input.focus({ preventScroll: true });
    else (this.#firstUnset() ?? this.numbers[0]).focus();
  }

  submit() {
    const unset = this.#firstUnset();
    const doubt = this.#findDoubt();
    if (this.marking?.isUndecided) {
      this.note.textContent = "Say how severe the selected error is, or press Esc.";
    } else if (unset) {
      // Enter also leads from one scale to the next, which is no mistake.
      const wasThere = this.numbers.length === 1 || unset === this.#focused() || !this.#focused();
      if (wasThere)
        this.note.textContent = this.ranks.length ? "Rank each translation." : "Give a score.";
      goTo(unset);
    } else if (doubt && doubt !== this.#toldDoubt) {
      this.#toldDoubt = doubt;
      this.note.textContent = `${doubt} Confirm again if you mean that.`;
    } else this.actions.submit();
  }

  /** Say what in the answer looks like a slip, or return "". */
  #findDoubt() {
    if (this.field?.lost.length) return `Your version lacks ${this.field.lost.join(" ")}.`;
    const digits = this.#sinceSeverity?.digits ?? "";
    const isAlsoScore = digits.length === 2 && this.scales[0] instanceof Slider;
    return isAlsoScore
      ? `The key ${digits[0]} marked an error, so the score is ${digits[1]}, not ${digits}.`
      : "";
  }

  #discard() {
    if (this.view.answer) this.#change(this.view.answer);
    this.focus();
  }

  /** Whether the key was used. @param {KeyboardEvent} event */
  key(event) {
    const key = keyOf(event);
    if (event.ctrlKey || event.metaKey) {
      if (event.altKey || event.target === this.marking?.menu.search) return false;
      if (key === "z" && !event.shiftKey) this.#restore(this.#past, this.#future);
      else if (key === "z" || key === "y") this.#restore(this.#future, this.#past);
      else if (key === "enter") this.submit();
      else return false;
      return true;
    }
    if (event.altKey) return false;
    const isDigit = /^\d$/.test(key) && !isTyping(event);
    const before = this.state;
    if (this.marking?.key(key, event)) {
      this.#sinceSeverity = isDigit && this.state !== before ? { digits: key, before } : null;
      return true;
    }
    if (key === "enter") return this.#enter(event);
    if (isTyping(event) || !this.numbers.length) return false;
    const control = this.#focused() ?? this.#firstUnset() ?? this.numbers[0];
    if (isDigit) this.#typeDigit(control, key);
    else if (key === "backspace") control.erase();
    return isDigit || key === "backspace";
  }

  /** @param {Choice | Slider} control @param {string} digit */
  #typeDigit(control, digit) {
    const run = this.#sinceSeverity;
    const following = control.type(digit) && this.numbers[this.numbers.indexOf(control) + 1];
    goTo(following || control);
    this.#awaited = this.#scaleAfter(control);
    this.#sinceSeverity = run && { ...run, digits: run.digits + digit };
    // Nobody types the score 0 as "00", so the 1 before it was no severity.
    if (run && this.#sinceSeverity?.digits === "100" && control instanceof Slider) {
      this.#change({ ...run.before, scores: { [control.scale.criterion]: 100 } });
    }
  }

  /** @param {Choice | Slider} control */
  #scaleAfter(control) {
    return this.ranks.length ? undefined : this.scales[this.scales.indexOf(control) + 1];
  }

  /** @param {KeyboardEvent} event */
  #enter(event) {
    const isOwn = event.target instanceof Element && event.target.matches("button, summary, a");
    if (isOwn || event.shiftKey) return false;
    // The same keys must do the same whether the scales are empty or being corrected.
    const awaited = this.#awaited;
    this.#awaited = awaited && this.#scaleAfter(awaited);
    if (awaited) goTo(awaited);
    else this.submit();
    return true;
  }

  #focused() {
    return this.numbers.find(({ element }) => element.contains(document.activeElement));
  }

  #firstUnset() {
    return this.numbers.find((control) => control.value === null);
  }

  /** @type {Change} */
  #change = (patch, group = "") => {
    const last = this.#lastChange;
    if (!group || group !== last.group || Date.now() - last.at > GROUP_PAUSE)
      this.#past.push(this.state);
    this.#lastChange = { group, at: Date.now() };
    this.#future.length = 0;
    this.#setState({ ...this.state, ...patch });
  };

  /** @param {Answer[]} from @param {Answer[]} to */
  #restore(from, to) {
    const state = from.pop();
    if (!state) return;
    to.push(this.state);
    this.#lastChange.group = "";
    const hadFocus = document.activeElement;
    this.#setState(state);
    if (!hadFocus?.isConnected || hadFocus.matches(":disabled")) this.focus();
    announce(from === this.#past ? "Undone" : "Redone");
  }

  /** @param {Answer} state */
  #setState(state) {
    this.state = state;
    this.isChanged = true;
    this.#sinceSeverity = null;
    this.#toldDoubt = "";
    this.#show();
    this.actions.changed();
  }

  #show() {
    const { scores = {}, ranks = [], errors = [], text = "" } = this.state;
    const { form, row } = this.view;
    this.marking?.show(errors);
    for (const [at, control] of this.ranks.entries()) control.show(ranks[at]);
    for (const [at, { criterion }] of form.scales.entries())
      this.scales[at].show(scores[criterion] ?? null);
    if (this.field) this.#showEdit(this.field, text);
    this.undo.disabled = !this.#past.length;
    this.redo.disabled = !this.#future.length;
    this.discard.hidden = !this.view.answer || isSameAnswer(this.state, this.view.answer);
    this.note.textContent = "";
    const isClean = this.marking
      ? !errors.length && !this.scales.length
      : text === row.outputs[0].text;
    const verdict = this.marking ? "No errors" : this.field ? "No changes" : "Next";
    /** @type {Text} */ (this.next.firstChild).data = isClean ? verdict : "Next";
  }

  /**
   * The original stands below, with the words that were changed.
   * @param {Field} field
   * @param {string} text
   */
  #showEdit(field, text) {
    const { row, element, outputs } = this.view;
    const [changed] = differences([row.outputs[0], { text, chips: [] }]);
    paint(outputs[0], row.outputs[0], changed);
    element.classList.toggle("untouched", text === row.outputs[0].text);
    field.show(text);
  }

  #panel() {
    const { back } = this.actions;
    const { row, answer } = this.view;
    return make(
      "div",
      { class: "panel" },
      !answer &&
        !!row.suggested?.length &&
        make(
          "small",
          {},
          "These marks are suggestions. Keep, change or remove each, and add your own.",
        ),
      this.marking?.element,
      this.scales.length > 0 &&
        make("div", { class: "scales" }, ...this.scales.map((s) => s.element)),
      make(
        "div",
        { class: "actions" },
        ...(this.marking?.tools ?? []),
        this.undo,
        this.redo,
        this.discard,
        this.note,
        back && button("Back", back),
        this.next,
      ),
    );
  }

  /** So that a screen reader gives the texts with the control that has the focus. */
  #describe() {
    const { original, outputs } = this.view;
    /** @param {Element | null | undefined} control @param {(HTMLElement | null)[]} texts */
    const tie = (control, texts) => {
      // A copy, because a text that can be marked would be described by its label.
      const copies = texts.map((text) => text && make("p", { lang: text.lang }, text.textContent));
      const description = make("div", { id: newId(), hidden: true }, ...copies);
      this.panel.append(description);
      control?.setAttribute("aria-describedby", description.id);
    };
    if (this.marking) {
      tie(outputs[0], [original, outputs[0]]);
      tie(original, [original]);
    } else
      tie(this.field?.input ?? this.scales[0]?.element, [original, this.field ? null : outputs[0]]);
    for (const [at, rank] of this.ranks.entries()) {
      tie(rank.element, [at ? null : original, outputs[at]]);
    }
  }

  #marking() {
    const { form, row, original, outputs } = this.view;
    /** @type {[Side, HTMLElement, Shown][]} */
    const texts = [["target", outputs[0], row.outputs[0]]];
    if (form.shows === "source" && original && row.original)
      texts.push(["source", original, row.original]);
    return new Marking(form, texts, this.#change, this.#abort.signal);
  }

  #field() {
    const { row, languages, cells } = this.view;
    /** @param {string} text */
    const set = (text) => this.#change({ text }, "text");
    const field = new Field(row.outputs[0], languages.target, set, this.#abort.signal);
    cells[0].append(field.element);
    return field;
  }

  /** @param {number} at */
  #rank(at) {
    const { row, cells } = this.view;
    const options = row.outputs.map((_, rank) => ({ value: rank + 1 }));
    const control = new Choice(`Rank of translation ${at + 1}`, options, (value) => {
      this.#change({
        ranks: this.state.ranks?.map((rank, other) => (other === at ? value : rank)),
      });
    });
    cells[at].append(control.element);
    return control;
  }

  /** @param {Scale} scale */
  #scale(scale) {
    const isShort = scale.high - scale.low < scale.anchors.length;
    /** @param {number | null} value */
    const set = (value) => {
      const { [scale.criterion]: _, ...scores } = this.state.scores ?? {};
      if (value !== null) scores[scale.criterion] = value;
      this.#awaited = undefined;
      this.#change({ scores }, isShort ? "" : scale.criterion);
    };
    return isShort ? new Choice(scale.title, scale.anchors, set) : new Slider(scale, set);
  }
}

/** A rank comes into sight with its text. @param {Choice | Slider} control */
function goTo(control) {
  control.focus();
  (control.element.closest(".output") ?? control.element).scrollIntoView({ block: "nearest" });
}

/** @param {Form} form @param {Row} row @returns {Answer} */
function blankAnswer({ task, scales }, { outputs, suggested = [] }) {
  return {
    seconds: 0,
    scores: scales.length ? {} : undefined,
    ranks: task === "rank" ? outputs.map(() => null) : undefined,
    errors: task === "mark" ? suggested : undefined,
    text: task === "edit" ? outputs[0].text : undefined,
  };
}
