/**
 * Answers and drafts on their way. Each stays in the browser until the server has it on disk.
 *
 * All the tabs of one browser share the letters through its storage. What a tab shows of an item
 * is the server's last word on it, with the waiting letters laid over it.
 */

import { ask, Failure, pause } from "./api.js";

/**
 * @typedef {object} Letter
 * @property {number} item
 * @property {string} key
 * @property {string} [replaces] The version that the rater saw. Letters of release 0.1 have none.
 * @property {string[]} [settles] The answers in conflict among which the rater chose.
 * @property {boolean} draft
 * @property {Answer} answer
 * @property {number} [time] Orders the letters of all tabs.
 * @property {string} [refusal] Why the server did not take it.
 */

/** @type {State} */
const UNTOUCHED = { answer: null, draft: null, version: "", revision: 0, conflicts: [] };

/** The browser's storage for one rater. Where that is forbidden or full, nothing is kept. */
export class Memory {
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
  /** By their names in the storage. @type {Map<string, Letter>} */
  #letters = new Map();
  /** Another tab's drafts are left to that tab, lest an older one overtake a newer. */
  #foreignDrafts = new Set();
  /** The server's last word on each item, and when it came. @type {Map<number, [State, number]>} */
  #stored = new Map();
  /** @type {Promise<void> | null} */
  #sending = null;
  #timer = 0;
  #lastTime = 0;
  /** Why the letters are held up. @type {Failure | null} */
  failure = null;

  /**
   * @param {Memory} memory
   * @param {(progress?: Progress) => void} onSaving
   * @param {(item: number, isTyped: boolean) => void} onNews About an item, from the server or,
   *   if it `isTyped`, from the rater in another tab.
   */
  constructor(memory, onSaving, onNews) {
    this.memory = memory;
    this.onSaving = onSaving;
    this.onNews = onNews;
    // What was refused gets another try, since the cause may be gone.
    for (const [name, letter] of memory.entries("letter/"))
      this.#hold(name, { ...letter, refusal: undefined });
    memory.watch((name, value) => this.#hear(name, value));
  }

  /** How many letters this tab has yet to send. */
  get size() {
    return this.#waiting().length;
  }

  get refused() {
    return [...this.#letters.values()].filter(({ refusal }) => refusal);
  }

  /** @param {number} item @returns {State} */
  state(item) {
    let state = this.#stored.get(item)?.[0] ?? UNTOUCHED;
    for (const [, letter] of this.#inOrder()) {
      if (letter.item !== item) continue;
      const { key, replaces = state.version, settles = [], answer } = letter;
      const conflicts = state.conflicts.filter((each) => !settles.includes(each.key));
      if (letter.refusal || (letter.draft && replaces === state.version))
        state = { ...state, draft: answer };
      else if (!letter.draft) state = { ...state, answer, draft: null, version: key, conflicts };
    }
    return state;
  }

  /** Take in a page's rows, unless newer word has come. @param {Row[]} rows @param {number} askedAt */
  learn(rows, askedAt) {
    for (const { item, original, outputs, column, suggested, ...state } of rows) {
      if (item !== undefined && (this.#stored.get(item)?.[1] ?? -1) < askedAt)
        this.#store(item, { ...UNTOUCHED, ...state }, askedAt);
    }
  }

  /**
   * @param {Pick<Letter, "item" | "replaces" | "settles" | "draft" | "answer">} content
   * @param {number} delay
   */
  put(content, delay = 0) {
    const letter = { ...content, key: newKey(), time: Math.max(Date.now(), this.#lastTime + 1) };
    const outdated = this.#inOrder().filter(([, { item, draft }]) => item === letter.item && draft);
    this.#keep(`letter/${letter.item}/${letter.key}`, letter);
    for (const [name] of outdated) this.#drop(name);
    this.onSaving();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), delay);
  }

  /** Send the letters. Settles when none is left that the server might take. */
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
      const [name, letter] = waiting.find(([, { draft }]) => !draft) ?? waiting[0];
      const { item, time, refusal, ...submission } = letter;
      try {
        const { progress, state } = await ask(`items/${item}`, submission);
        failures = 0;
        this.failure = null;
        // A letter of release 0.1 gets no state back, and has replaced whatever there was.
        this.#settle(name, letter, state ?? this.state(item), progress);
      } catch (failure) {
        if (!(failure instanceof Failure)) throw failure;
        // Work done under a link that was replaced is sent when the new link is opened.
        const isPassing = failure.isPassing || failure.status === 401;
        this.failure = isPassing ? failure : null;
        if (!isPassing && this.#letters.has(name)) {
          this.#keep(name, { ...letter, refusal: failure.message });
          this.onNews(item, false);
        }
        this.onSaving();
        if (isPassing) await pause(++failures);
      }
    }
    this.failure = null;
    this.onSaving();
  }

  /** @param {string} name @param {Letter} letter @param {State} state @param {Progress} progress */
  #settle(name, { item, draft }, state, progress) {
    // The other tabs hear of the state first, so that they never show the item without either.
    this.memory.set("receipt", { item, state, progress });
    this.memory.set("receipt", null);
    this.#store(item, state, performance.now());
    this.#drop(name);
    for (const [other, letter] of this.#inOrder()) {
      const isAnsweredAnew = !draft && letter.item === item && letter.refusal;
      if (isAnsweredAnew) this.#drop(other);
    }
    this.onSaving(progress);
    this.onNews(item, false);
  }

  /** Follow another tab. @param {string} name @param {any} value */
  #hear(name, value) {
    const item = value?.item ?? this.#letters.get(name)?.item;
    const isLetter = name.startsWith("letter/");
    const isNew = isLetter && !!value && !this.#letters.has(name);
    if (name === "receipt" && value) this.#store(item, value.state, performance.now());
    else if (!isLetter || item === undefined) return;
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
    return [...this.#letters].sort(([, a], [, b]) => (a.time ?? 0) - (b.time ?? 0));
  }

  #waiting() {
    return this.#inOrder().filter(
      ([name, { refusal }]) => !refusal && !this.#foreignDrafts.has(name),
    );
  }

  /** @param {string} name @param {Letter} letter */
  #hold(name, letter) {
    this.#letters.set(name, letter);
    this.#lastTime = Math.max(this.#lastTime, letter.time ?? 0);
  }

  /** @param {string} name */
  #forget(name) {
    this.#letters.delete(name);
    this.#foreignDrafts.delete(name);
  }

  /** @param {string} name @param {Letter} letter */
  #keep(name, letter) {
    this.#hold(name, letter);
    this.memory.set(name, letter);
  }

  /** @param {string} name */
  #drop(name) {
    this.#forget(name);
    this.memory.set(name, null);
  }
}
