/** The rater's way from the link, through the tutorial and the pages, to the end. */

import { ask, Failure, pause } from "./api.js";
import { announce, button, byId, counted, isComposing, isTyping, make } from "./dom.js";
import { Editor } from "./editor.js";
import { Memory, Outbox } from "./outbox.js";
import { RowView } from "./row.js";
import * as screen from "./screen.js";

const TYPING_DELAY = 400; // milliseconds for which a change waits for the next, to be sent with it

/** Ask until the server answers. @param {string} path @param {unknown} [body] */
async function insist(path, body) {
  for (let failures = 1; ; failures++) {
    try {
      const reply = await ask(path, body);
      screen.showTrouble("loading", "");
      return reply;
    } catch (failure) {
      const isPassing = failure instanceof Failure && failure.isPassing;
      screen.showTrouble("loading", isPassing ? `${failure.message} Trying again…` : "");
      if (!isPassing) throw failure;
      await pause(failures);
    }
  }
}

class Rater {
  /** @type {Editor | null} */
  #editor = null;
  /** @type {Page | null} */
  #page = null;
  /** The rows that are asked. @type {RowView[]} */
  #views = [];
  /** The next page, fetched while this one is being answered. @type {Promise<Page | null> | null} */
  #ahead = null;
  #stage = -1;
  #isLoading = false;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.memory = new Memory(`mtgauge/${session.campaign}/${encodeURIComponent(session.rater)}/`);
    this.outbox = new Outbox(
      this.memory,
      (progress) => this.#showSaving(progress),
      (item, failure) => this.#refused(item, failure),
    );
    document.addEventListener("keydown", (event) => {
      if (!isComposing(event) && this.#key(event)) event.preventDefault();
    });
    addEventListener("beforeunload", (event) => {
      if (this.outbox.size && (this.outbox.failure || !this.memory.works)) event.preventDefault();
    });
    byId("resume").addEventListener("click", () => this.#load(null));
  }

  async run() {
    const { lessons, passed } = this.session;
    this.outbox.send();
    for (let at = passed; at < lessons.length; at++) await this.#teach(lessons[at], at + 1);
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
    } else await this.#load(this.memory.all("place")[0] ?? null);
  }

  /** Settles once the lesson is passed. @param {Lesson} lesson @param {number} number */
  #teach(lesson, number) {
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
        const { mistakes } = await insist(`lessons/${number}`, editor.answer);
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
    if (stage !== this.#stage) screen.help.open = this.memory.all("stage")[0] !== stage;
    this.#stage = stage;
    this.memory.set("stage", stage);
    screen.showInstructions(form);
    return form;
  }

  /**
   * Go to an item, or to the first unanswered one.
   * @param {number | null} item
   * @param {Promise<Page | null> | null} fetched
   */
  async #load(item, fetched = null) {
    if (this.#isLoading) return;
    this.#leave();
    this.#isLoading = true;
    try {
      this.#showPage((await fetched) ?? (await this.#fetch(item)), item);
    } catch (failure) {
      stop(failure);
    } finally {
      this.#isLoading = false;
    }
  }

  /** @param {number | null} item @returns {Promise<Page>} */
  async #fetch(item) {
    if (item === null) await this.outbox.send(); // only then does the server know what is open
    try {
      const page = await insist(`pages/${item ?? "next"}`);
      screen.showProgress(page.progress);
      return page;
    } catch (failure) {
      const isGone = failure instanceof Failure && [404, 409].includes(failure.status);
      if (item === null || !isGone) throw failure;
      return this.#fetch(null);
    }
  }

  /** @param {Page} page @param {number | null} item */
  #showPage(page, item) {
    this.#leave(); // a row may have been opened during the wait
    this.#page = page;
    if (!page.rows.length) return this.#showEnd(page);
    const form = this.#enterStage(page.stage);
    const views = page.rows.map((row) => {
      const current = this.outbox.updated(row);
      /** @type {RowView} */
      const view = new RowView(current, form, this.session.languages, () => this.#open(view));
      return view;
    });
    this.#views = views.filter((view) => view.isAsked);
    screen.showRows(
      form,
      views.map((view) => view.element),
    );
    const wanted = this.#views.find(({ row }) => row.item === item);
    this.#open(wanted ?? this.#views.find(({ answer }) => !answer) ?? this.#views[0]);
    this.#ahead = page.next === null ? null : ask(`pages/${page.next}`).catch(() => null);
  }

  /** @param {Page} page */
  #showEnd({ previous, progress }) {
    const review =
      previous === null ? [] : [button("Go back to my answers", () => this.#load(previous))];
    this.memory.set("place", null);
    if (!progress.total) {
      return screen.showMessage("Nothing to do yet", "The organiser has given you no work so far.");
    }
    const text = `Your ${counted(progress.done, "answer")} ${progress.done === 1 ? "is" : "are"} saved.`;
    screen.showMessage("All done. Thank you!", `${text} You can close this window.`, ...review);
  }

  /** @param {RowView} view */
  #open(view) {
    this.#leave();
    const isFirst = view === this.#views[0] && this.#page?.previous === null;
    const editor = new Editor(view, {
      // A change to an earlier answer counts at once: the rater may well close the window next.
      changed: () => this.#save(editor, !(view.answer && editor.isComplete), TYPING_DELAY),
      submit: () => {
        if (view.draft || !view.answer) this.#save(editor, false);
        screen.help.open = false;
        this.#step(1);
      },
      back: isFirst ? null : () => this.#step(-1),
    });
    byId("resume").hidden = !view.answer;
    this.memory.set("place", view.row.item);
    this.#show(editor);
  }

  /** @param {Editor} editor */
  #show(editor) {
    this.#editor = editor;
    editor.focus();
    screen.reveal(editor.view.element);
  }

  /** @param {Editor} editor @param {boolean} isDraft */
  #save({ view, answer }, isDraft, delay = 0) {
    view.draft = isDraft ? answer : null;
    if (!isDraft) view.answer = answer;
    screen.showTrouble("refused", "");
    this.outbox.put(/** @type {number} */ (view.row.item), answer, isDraft, delay);
  }

  /** A complete answer counts even if the rater moves on without confirming it. */
  #leave() {
    if (this.#editor?.view.draft && this.#editor.isComplete) this.#save(this.#editor, false);
    this.#close();
  }

  #close() {
    this.#editor?.close();
    this.#editor = null;
    byId("resume").hidden = true;
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    const at = this.#editor ? this.#views.indexOf(this.#editor.view) : -1;
    if (at < 0 || !this.#page) return;
    const { previous, next, stage } = this.#page;
    const neighbour = this.#views[at + direction];
    if (neighbour) this.#open(neighbour);
    else if (direction < 0) {
      if (previous !== null) this.#load(previous);
    } else if (next !== null) this.#load(next, this.#ahead);
    else if (stage + 1 < this.session.forms.length) this.#pauseBetweenParts(this.#views[at]);
    else this.#load(null);
  }

  /** @param {RowView} last */
  #pauseBetweenParts(last) {
    this.#leave();
    const onwards = button("Go on", () => this.#load(null), { class: "primary" });
    screen.showMessage(
      "This part is finished",
      "The next one asks something else. Once you go on, the answers so far may be closed.",
      button("Back", () => this.#load(last.row.item ?? null)),
      onwards,
    );
    onwards.focus();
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

  /** @param {Progress} [progress] */
  #showSaving(progress) {
    const { failure, size } = this.outbox;
    const kept = this.memory.works
      ? "Your work is kept in this browser"
      : "Keep this window open: your work is here";
    if (progress) screen.showProgress(progress);
    screen.showSaving(failure ? "Not saved yet" : size ? "Saving…" : "Saved");
    screen.showTrouble(
      "saving",
      failure ? `${failure.message} ${kept}, and is sent as soon as possible.` : "",
    );
  }

  /** @param {number} item @param {Failure} failure */
  #refused(item, failure) {
    screen.showTrouble("refused", `An answer was not saved. ${failure.message}`);
    const view = this.#views.find(({ row }) => row.item === item);
    if (!view) return;
    view.draft ??= view.answer;
    view.answer = view.row.answer ?? null;
    if (failure.status === 404) {
      this.#close();
      this.#load(null);
    } else if (view !== this.#editor?.view) view.rest();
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
  const session = await insist("session");
  document.title = session.title;
  byId("title").textContent = session.title;
  byId("rater").textContent = session.rater;
  await new Rater(session).run();
} catch (failure) {
  stop(failure);
}
