/** The rater's way from the link, through the tutorial and the pages, to the end. */

import { ask, Failure } from "./api.js";
import { ConflictChooser } from "./conflict.js";
import {
  announce,
  button,
  byId,
  formatCount,
  ignoreSecondClicks,
  isComposing,
  isTyping,
  make,
} from "./dom.js";
import { Editor } from "./editor.js";
import { Notices, retry } from "./notices.js";
import { BrowserStorage, Outbox } from "./outbox.js";
import { isSameAnswer, RowView, viewsOf } from "./row.js";
import * as screen from "./screen.js";

const TYPING_DELAY = 400; // milliseconds for which a change waits for the next, to be sent with it

/** Whether the item has gone to another rater, or is closed. @param {unknown} failure */
const isGone = (failure) => failure instanceof Failure && [404, 409].includes(failure.status);

class Rater {
  /** @type {Editor | ConflictChooser | null} */
  #editor = null;
  /** @type {Page | null} */
  #page = null;
  /** The rows that are asked. @type {RowView[]} */
  #views = [];
  /** This stage's pages that were fetched, by their items. @type {Map<number, Page>} */
  #pages = new Map();
  #stage = -1;
  /** Counts the rater's moves, so that a reply to an earlier one is not acted on. */
  #moves = 0;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.storage = new BrowserStorage(
      `mtgauge/${session.campaign}/${encodeURIComponent(session.rater)}/`,
    );
    this.outbox = new Outbox(
      this.storage,
      (progress) => this.notices.showSaving(progress),
      (item, isTyped) => this.#follow(item, isTyped),
    );
    /** @type {Notices} */
    this.notices = new Notices(session, this.outbox, (item) => this.#load(item));
    document.addEventListener("keydown", (event) => {
      if (!isComposing(event) && this.#key(event)) event.preventDefault();
    });
    addEventListener("beforeunload", (event) => {
      if (this.outbox.size && (this.outbox.failure || !this.storage.works)) event.preventDefault();
    });
    addEventListener("pagehide", () => this.#keepTime());
    addEventListener("focus", () => this.#refresh());
    document.addEventListener("visibilitychange", () =>
      document.hidden ? this.#keepTime() : this.#refresh(),
    );
    ignoreSecondClicks(() => this.#moves);
    byId("resume").addEventListener("click", () => this.#goOn());
  }

  async run() {
    const { lessons, passed } = this.session;
    const place = this.storage.get("place");
    this.outbox.send();
    for (let at = passed; at < lessons.length; at++) await this.#practise(lessons[at], at + 1);
    if (passed < lessons.length) {
      const start = button("Start", () => this.#load(null), { class: "primary" });
      screen.help.open = false;
      screen.showProgress({ done: 1, total: 1 }, "Practice done");
      screen.showMessage(
        "You are ready",
        "Everything is saved as you go. You can stop at any time, and come back by the same link.",
        start,
      );
      start.focus();
    } else if (place === null) await this.#goOn();
    else await this.#load(place);
  }

  /** Settles once the lesson is passed. @param {Lesson} lesson @param {number} number */
  #practise(lesson, number) {
    const total = this.session.lessons.length;
    const form = this.#enterStage(lesson.stage);
    const languages = lesson.inEnglish ? { source: "en", target: "en" } : this.session.languages;
    const view = new RowView({ ...lesson, item: 0 }, form, languages, () => {});
    const title = `Practice ${number} of ${total}`;
    const advice = make("p", { class: "advice" }, make("b", {}, `${title}. `), lesson.advice);
    screen.showRows(form, [view.element], advice);
    screen.showProgress({ done: number - 1, total }, title);
    announce(`${number > 1 ? "Right. " : ""}${title}. ${lesson.advice}`);
    return new Promise((resolve, reject) => {
      const submit = async () => {
        const { mistakes } = await retry(() => ask(`lessons/${number}`, editor.answer));
        if (this.#editor !== editor) return;
        editor.note.textContent = mistakes.join(" ");
        if (!mistakes.length) resolve(this.#close());
      };
      const editor = new Editor(view, {
        changed() {},
        submit: () => submit().catch(reject),
        back: null,
      });
      this.#show(editor);
      scrollTo(0, 0);
    });
  }

  /** Instructions unfold when they are new. @param {number} stage */
  #enterStage(stage) {
    const form = this.session.forms[stage];
    if (stage !== this.#stage) {
      screen.help.open = this.storage.get("stage") !== stage && !screen.isPhone();
      for (const [item, page] of this.#pages) if (page.stage !== stage) this.#pages.delete(item);
    }
    this.#stage = stage;
    this.storage.set("stage", stage);
    screen.showInstructions(form);
    return form;
  }

  /** Leave the open row, and return a test of whether the rater has not moved since. */
  #beginMove() {
    this.#close();
    const move = this.#moves;
    return () => move === this.#moves;
  }

  /** Fetch the page with an item, or with the first open one. @param {number | null} item */
  async #fetch(item) {
    const askedAt = performance.now();
    /** @type {Page} */
    const page = await ask(`pages/${item ?? "next"}`);
    this.outbox.learn(page.rows, askedAt);
    for (const row of page.rows) {
      if (row.item === undefined) continue;
      this.#pages.set(row.item, page);
      if (this.#page?.rows.some(({ item }) => item === row.item)) this.#page = page;
      this.#follow(row.item, false);
    }
    if (!this.outbox.size) this.notices.showProgress(page.progress);
    return page;
  }

  /** Catch up with what was done on another device, and fetch the next page to have it offline. */
  async #refresh(isFresh = false) {
    const page = this.#page;
    try {
      if (page && !isFresh) await this.#fetch(this.#views[0].row.item ?? null);
      if (page?.next && !this.#pages.has(page.next)) await this.#fetch(page.next);
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
    }
  }

  /** Go to an item, or to the first open one. @param {number | null} item */
  async #load(item) {
    const isWanted = this.#beginMove();
    const known = this.#pages.get(item ?? -1);
    try {
      if (item === null) await this.outbox.send(); // only then does the server know what is open
      const page = known ?? (await retry(() => this.#fetch(item), isWanted));
      if (!page) return;
      if (!page.rows.length) return await this.#goOn(page);
      this.#showPage(page, item);
      this.#refresh(!known);
    } catch (failure) {
      if (item !== null && isGone(failure)) await this.#goOn();
      else stop(failure);
    }
  }

  /**
   * Go to the page before. It gets one try: if it came up later, unasked, the rater's next keys
   * would change an earlier answer.
   * @param {number} item
   * @param {RowView} from
   */
  async #goBack(item, from) {
    const isWanted = this.#beginMove();
    try {
      if (!this.#pages.has(item)) await this.#fetch(item);
      if (isWanted()) await this.#load(item);
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      if (!isWanted()) return;
      this.#open(from);
      if (this.#editor instanceof Editor)
        this.#editor.note.textContent = `You cannot go back now. ${failure.message}`;
    }
  }

  /**
   * Go to whatever is left of this part. Only if nothing is, say that it is finished.
   * @param {Page} [end] The server's reply that no item is open.
   * @returns {Promise<void>}
   */
  async #goOn(end) {
    const last = this.#editor?.view ?? this.#views.at(-1);
    const isWanted = this.#beginMove();
    try {
      await this.outbox.send();
      /** @type {Todo | null} */
      const todo = await retry(() => ask("todo"), isWanted);
      if (!todo) return;
      const { open, conflicts, changes } = todo;
      if (open && open.stage <= this.#stage) await this.#loadAnew(open.item);
      else if (conflicts.length) this.#askToReturn(conflicts, "two different answers");
      else if (changes.length) this.#askToReturn(changes, "a change that you have not confirmed");
      else if (open && last) this.#pauseBetweenParts(last.row.item ?? null);
      else if (end) this.#showEnd(end);
      else await this.#load(null);
    } catch (failure) {
      stop(failure);
    }
  }

  /** Go to an item as the server has it now. @param {number} item */
  #loadAnew(item) {
    this.#pages.delete(item);
    return this.#load(item);
  }

  /** @param {Page} page @param {number | null} item */
  #showPage(page, item) {
    this.#page = page;
    const form = this.#enterStage(page.stage);
    const views = viewsOf(page.rows, form, this.session.languages, (view) => this.#open(view));
    this.#views = views.filter((view) => view.isAsked);
    for (const view of this.#views) view.update(this.outbox.state(view.row.item ?? 0));
    screen.showRows(form, [...new Set(views.map((view) => view.element))]);
    const wanted = this.#views.find(({ row }) => row.item === item);
    this.#open(wanted ?? this.#views.find(({ answer }) => !answer) ?? this.#views[0]);
  }

  /** @param {string} title @param {string} text @param {HTMLElement[]} buttons */
  #showMessage(title, text, ...buttons) {
    this.#page = null;
    screen.showMessage(title, text, ...buttons);
  }

  /** @param {Page} page */
  #showEnd({ previous, progress }) {
    const review =
      previous === null ? [] : [button("Go back to my answers", () => this.#load(previous))];
    this.#showMessage(...this.notices.finalMessage(progress), ...review);
  }

  /** Ask first, so that no key lands on an earlier answer. @param {number[]} items @param {string} what */
  #askToReturn(items, what) {
    const onwards = button("Show me", () => this.#loadAnew(items[0]), { class: "primary" });
    const text = `${formatCount(items.length, "segment")} ${items.length === 1 ? "has" : "have"} ${what}.`;
    this.#showMessage("Before you go on", text, onwards);
  }

  /** @param {number | null} last */
  #pauseBetweenParts(last) {
    const onwards = button("Go on", () => this.#load(null), { class: "primary" });
    this.#showMessage(
      "This part is finished",
      "The next one asks something else. Once you go on, the answers so far may be closed.",
      button("Back", () => this.#load(last)),
      onwards,
    );
    onwards.focus();
  }

  /** @param {RowView} view @param {boolean} isMove False if the row is only shown anew. */
  #open(view, isMove = true) {
    this.#close();
    const item = /** @type {number} */ (view.row.item);
    view.update(this.outbox.state(item));
    const { version, conflicts } = view.state;
    const settles = conflicts.map(({ key }) => key);
    /** @param {Answer} answer @param {boolean} draft */
    const save = (answer, draft) => {
      this.outbox.put(
        { item, replaces: version, settles, draft, answer },
        draft ? TYPING_DELAY : 0,
      );
      this.storage.set("place", item);
      view.update(this.outbox.state(item));
      this.notices.showConflicts(item);
    };
    /** Nothing counts that did not come through here. @param {Answer} answer @param {boolean} isNew */
    const confirm = (answer, isNew) => {
      if (isNew) save(answer, false);
      screen.help.open = false;
      this.storage.set("place", null);
      if (conflicts.length) this.#goOn();
      else this.#step(1);
      this.storage.set(`seconds/${item}`, null);
    };
    byId("resume").hidden = !view.answer;
    // A reload comes back here, but never to a finished answer, which the next keys would change.
    if (isMove) this.storage.set("place", view.answer && !view.draft ? null : item);
    if (conflicts.length) return this.#show(new ConflictChooser(view, (own) => confirm(own, true)));
    const isFirst = view === this.#views[0] && this.#page?.previous === null;
    const actions = {
      changed: () => save(editor.answer, true),
      submit: () => confirm(editor.answer, !isSameAnswer(editor.answer, view.answer)),
      back: isFirst ? null : () => this.#step(-1),
    };
    /** @type {Editor} */
    const editor = new Editor(view, actions, this.storage.get(`seconds/${item}`) ?? 0);
    this.#show(editor);
  }

  /** @param {Editor | ConflictChooser} editor */
  #show(editor) {
    this.#editor = editor;
    editor.focus();
    screen.reveal(editor.view.element);
  }

  /** Show what the server or another tab says of an item. @param {number} item @param {boolean} isTyped */
  #follow(item, isTyped) {
    const view = this.#views.find(({ row }) => row.item === item);
    const [old, state] = [view?.state, this.outbox.state(item)];
    this.notices.showConflicts(item);
    view?.update(state);
    if (!old || !view || view !== this.#editor?.view) return;
    const isSame =
      old.version === state.version &&
      old.conflicts.length === state.conflicts.length &&
      isSameAnswer(old.draft, state.draft);
    // What is being entered here stays. If it is confirmed, the rater is asked which one counts.
    if (isSame || (this.#editor.isChanged && !isTyped)) return;
    this.#open(view, false);
    if (this.#editor instanceof Editor && old.version !== state.version && !state.draft)
      this.#editor.note.textContent = "This is your answer from another window.";
  }

  /** The time before the first key is in no draft, and must outlast a reload too. */
  #keepTime() {
    const editor = this.#editor;
    if (!(editor instanceof Editor)) return;
    const { row, answer, draft } = editor.view;
    if (row.item && (!answer || draft))
      this.storage.set(`seconds/${row.item}`, editor.answer.seconds);
  }

  #close() {
    this.#keepTime();
    this.#editor?.close();
    this.#editor = null;
    this.#moves++;
    byId("resume").hidden = true;
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    const at = this.#editor ? this.#views.indexOf(this.#editor.view) : -1;
    if (at < 0 || !this.#page) return;
    const { previous, next } = this.#page;
    const neighbour = this.#views[at + direction];
    if (neighbour) this.#open(neighbour);
    else if (direction < 0) {
      if (previous !== null) this.#goBack(previous, this.#views[at]);
    } else if (next !== null) this.#load(next);
    else this.#goOn();
  }

  /** Whether the key was used. @param {KeyboardEvent} event */
  #key(event) {
    // Held down, it would pass item after item, and then press the button that closes a part.
    if (event.key === "Enter" && event.repeat && !event.shiftKey) return true;
    if (event.key === "F1" || (event.key === "?" && !isTyping(event))) {
      screen.help.open = !screen.help.open;
      if (this.#editor) screen.reveal(this.#editor.view.element);
    } else if (event.altKey && event.key === "ArrowUp") this.#step(-1);
    else if (event.altKey && event.key === "ArrowDown") this.#step(1);
    else return this.#editor?.key(event) ?? false;
    return true;
  }
}

/** @param {unknown} failure */
function stop(failure) {
  if (!(failure instanceof Failure)) throw failure;
  screen.showMessage("You cannot go on", failure.message);
}

// A new link differs only after "#", which by itself loads nothing.
addEventListener("hashchange", () => location.reload());
try {
  /** @type {Session} */
  const session = await retry(() => ask("session"));
  document.title = session.title;
  byId("title").textContent = session.title;
  byId("rater").textContent = session.rater;
  await new Rater(session).run();
} catch (failure) {
  stop(failure);
}
