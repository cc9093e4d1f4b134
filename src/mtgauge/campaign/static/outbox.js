/**
 * Answers and drafts on their way. Each stays in the browser until the server has it on disk.
 *
 * All the tabs of one browser share the submissions through its storage. What a tab shows of an item
 * is the server's latest state of it, with the waiting submissions applied.
 */

import { ask, Failure, pause } from "./api.js";

/**
 * @typedef {object} Submission
 * @property {number} item
 * @property {string} key
 * @property {string} [replaces] The version that the rater saw. Submissions of release 0.1 have none.
 * @property {string[]} [settles] The answers in conflict among which the rater chose.
 * @property {boolean} draft
 * @property {Answer} answer
 * @property {number} [time] Orders the submissions of all tabs.
 * @property {string} [refusal] Why the server did not take it.
 */

const PREFIX = "letter/"; // of submissions in the storage, as release 0.1 left them

/** @type {State} */
const UNTOUCHED = { answer: null, draft: null, version: "", revision: 0, conflicts: [] };

/** The browser's storage for one rater. Where that is forbidden or full, nothing is kept. */
export class BrowserStorage {
  /** @param {string} prefix */
  constructor(prefix) {
    this.prefix = prefix;
    this.works = true;
  }

  /** @param {string} name @param {unknown} value Null forgets it. */
  set(name, value) {
    try {
      if (value === null) localStorage.removeItem(this.prefix + name);
      else localStorage.setItem(this.prefix + name, JSON.stringify(value));
    } catch {
      this.works = false;
    }
  }

  /** @param {string} name @returns {any} */
  get(name) {
    return this.entries(name).find(([own]) => own === name)?.[1] ?? null;
  }

  /** The names that begin with `start`, with their values. @param {string} start */
  entries(start) {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix + start));
      return keys
        .sort()
        .map((key) => [key.slice(this.prefix.length), JSON.parse(localStorage[key])]);
    } catch {
      return [];
    }
  }

  /** Hear what other tabs set or forget. @param {(name: string, value: any) => void} listener */
  watch(listener) {
    addEventListener("storage", ({ key, newValue }) => {
      if (key?.startsWith(this.prefix))
        listener(key.slice(this.prefix.length), JSON.parse(newValue ?? "null"));
    });
  }
}

const newKey = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString().padStart(20, "0");

export class Outbox {
  /** By their names in the storage. @type {Map<string, Submission>} */
  #submissions = new Map();
  /** Another tab's drafts are left to that tab, lest an older one overtake a newer. */
  #foreignDrafts = new Set();
  /** The server's latest state of each item, and when it came. @type {Map<number, [State, number]>} */
  #stored = new Map();
  /** @type {Promise<void> | null} */
  #sending = null;
  #timer = 0;
  #lastTime = 0;
  /** Why the submissions are held up. @type {Failure | null} */
  failure = null;

  /**
   * @param {BrowserStorage} storage
   * @param {(progress?: Progress) => void} onSaving
   * @param {(item: number, isTyped: boolean) => void} onNews About an item, from the server or,
   *   if it `isTyped`, from the rater in another tab.
   */
  constructor(storage, onSaving, onNews) {
    this.storage = storage;
    this.onSaving = onSaving;
    this.onNews = onNews;
    // What was refused gets another try, since the cause may be gone.
    for (const [name, submission] of storage.entries(PREFIX))
      this.#hold(name, { ...submission, refusal: undefined });
    storage.watch((name, value) => this.#followTab(name, value));
  }

  /** How many submissions this tab has yet to send. */
  get size() {
    return this.#waiting().length;
  }

  get refused() {
    return [...this.#submissions.values()].filter(({ refusal }) => refusal);
  }

  /** @param {number} item @returns {State} */
  state(item) {
    let state = this.#stored.get(item)?.[0] ?? UNTOUCHED;
    for (const [, submission] of this.#inOrder()) {
      if (submission.item !== item) continue;
      const { key, replaces = state.version, settles = [], answer } = submission;
      const conflicts = state.conflicts.filter((each) => !settles.includes(each.key));
      if (submission.refusal || (submission.draft && replaces === state.version))
        state = { ...state, draft: answer };
      else if (!submission.draft)
        state = { ...state, answer, draft: null, version: key, conflicts };
    }
    return state;
  }

  /** Take in a page's rows, unless a newer state has come. @param {Row[]} rows @param {number} askedAt */
  learn(rows, askedAt) {
    for (const { item, original, outputs, column, suggested, ...state } of rows) {
      if (item !== undefined && (this.#stored.get(item)?.[1] ?? -1) < askedAt)
        this.#store(item, { ...UNTOUCHED, ...state }, askedAt);
    }
  }

  /**
   * @param {Pick<Submission, "item" | "replaces" | "settles" | "draft" | "answer">} content
   * @param {number} delay
   */
  put(content, delay = 0) {
    const submission = {
      ...content,
      key: newKey(),
      time: Math.max(Date.now(), this.#lastTime + 1),
    };
    const outdated = this.#inOrder().filter(
      ([, { item, draft }]) => item === submission.item && draft,
    );
    this.#keep(`${PREFIX}${submission.item}/${submission.key}`, submission);
    for (const [name] of outdated) this.#drop(name);
    this.onSaving();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), delay);
  }

  /** Send the submissions. Settles when none is left that the server might take. */
  async send() {
    while (this.size) {
      this.#sending ??= this.#sendAll().finally(() => {
        this.#sending = null;
      });
      await this.#sending;
    }
  }

  /** Send one at a time, the answers in their order and before any draft. */
  async #sendAll() {
    let failures = 0;
    for (let waiting = this.#waiting(); waiting.length; waiting = this.#waiting()) {
      const [name, submission] = waiting.find(([, { draft }]) => !draft) ?? waiting[0];
      const { item, time, refusal, ...body } = submission;
      try {
        const { progress, state } = await ask(`items/${item}`, body);
        failures = 0;
        this.failure = null;
        // A submission of release 0.1 gets no state back, and has replaced whatever there was.
        this.#acknowledge(name, submission, state ?? this.state(item), progress);
      } catch (failure) {
        if (!(failure instanceof Failure)) throw failure;
        // Work done under a link that was replaced is sent when the new link is opened.
        const isTemporary = failure.isTemporary || failure.status === 401;
        this.failure = isTemporary ? failure : null;
        if (!isTemporary && this.#submissions.has(name)) {
          this.#keep(name, { ...submission, refusal: failure.message });
          this.onNews(item, false);
        }
        this.onSaving();
        if (isTemporary) await pause(++failures);
      }
    }
    this.failure = null;
    this.onSaving();
  }

  /** @param {string} name @param {Submission} submission @param {State} state @param {Progress} progress */
  #acknowledge(name, { item, draft }, state, progress) {
    // The other tabs hear of the state first, so that they never show the item without either.
    this.storage.set("receipt", { item, state, progress });
    this.storage.set("receipt", null);
    this.#store(item, state, performance.now());
    this.#drop(name);
    for (const [other, submission] of this.#inOrder()) {
      const isAnsweredAnew = !draft && submission.item === item && submission.refusal;
      if (isAnsweredAnew) this.#drop(other);
    }
    this.onSaving(progress);
    this.onNews(item, false);
  }

  /** Follow another tab. @param {string} name @param {any} value */
  #followTab(name, value) {
    const item = value?.item ?? this.#submissions.get(name)?.item;
    const isSubmission = name.startsWith(PREFIX);
    const isNew = isSubmission && !!value && !this.#submissions.has(name);
    if (name === "receipt" && value) this.#store(item, value.state, performance.now());
    else if (!isSubmission || item === undefined) return;
    else if (value) this.#hold(name, value);
    else this.#forget(name);
    if (isNew && value.draft) this.#foreignDrafts.add(name);
    // That tab may be closed before it has sent an answer, so this one helps.
    if (isNew && !value.draft) setTimeout(() => this.send(), 1000);
    this.onSaving(value?.progress);
    this.onNews(item, isNew);
  }

  /** @param {number} item @param {State} state @param {number} time */
  #store(item, state, time) {
    const known = this.#stored.get(item)?.[0] ?? UNTOUCHED;
    if (state.revision >= known.revision) this.#stored.set(item, [state, time]);
  }

  #inOrder() {
    return [...this.#submissions].sort(([, a], [, b]) => (a.time ?? 0) - (b.time ?? 0));
  }

  #waiting() {
    return this.#inOrder().filter(
      ([name, { refusal }]) => !refusal && !this.#foreignDrafts.has(name),
    );
  }

  /** @param {string} name @param {Submission} submission */
  #hold(name, submission) {
    this.#submissions.set(name, submission);
    this.#lastTime = Math.max(this.#lastTime, submission.time ?? 0);
  }

  /** @param {string} name */
  #forget(name) {
    this.#submissions.delete(name);
    this.#foreignDrafts.delete(name);
  }

  /** @param {string} name @param {Submission} submission */
  #keep(name, submission) {
    this.#hold(name, submission);
    this.storage.set(name, submission);
  }

  /** @param {string} name */
  #drop(name) {
    this.#forget(name);
    this.storage.set(name, null);
  }
}
