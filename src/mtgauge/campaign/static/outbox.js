/** Answers and drafts on their way. Each stays in the browser until the server has it on disk. */

import { ask, Failure, pause } from "./api.js";

/** @typedef {{ item: number, key: string, draft: boolean, answer: Answer }} Letter */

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

  /** The values of all names that begin with `name`. @param {string} name @returns {any[]} */
  all(name) {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix + name));
      return keys.sort().map((key) => JSON.parse(localStorage[key]));
    } catch {
      return [];
    }
  }
}

/** @param {Pick<Letter, "item" | "draft">} letter */
const slotOf = ({ item, draft }) => `letter/${item}/${draft ? "draft" : "answer"}`;

const newKey = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString().padStart(20, "0");

export class Outbox {
  /** @type {Map<string, Letter>} */
  #waiting = new Map();
  /** What this window knows better than a page fetched earlier. @type {Map<number, Partial<Row>>} */
  #latest = new Map();
  /** @type {Promise<void> | null} */
  #sending = null;
  #timer = 0;
  /** Why the letters are held up. @type {Failure | null} */
  failure = null;

  /**
   * @param {Memory} memory
   * @param {(progress?: Progress) => void} onChange
   * @param {(item: number, failure: Failure) => void} onRefusal
   */
  constructor(memory, onChange, onRefusal) {
    this.memory = memory;
    this.onChange = onChange;
    this.onRefusal = onRefusal;
    for (const letter of memory.all("letter/")) this.#hold(letter);
  }

  get size() {
    return this.#waiting.size;
  }

  /** @param {Row} row @returns {Row} */
  updated(row) {
    return { ...row, ...this.#latest.get(row.item ?? -1) };
  }

  /** @param {number} item @param {Answer} answer @param {boolean} draft @param {number} delay */
  put(item, answer, draft, delay) {
    const letter = { item, key: newKey(), draft, answer };
    this.memory.set(slotOf(letter), letter);
    if (!draft) this.#drop(slotOf({ item, draft: true }));
    this.#hold(letter);
    this.onChange();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), delay);
  }

  /** Settles when nothing is left to send. */
  send() {
    this.#sending ??= this.#sendAll().finally(() => {
      this.#sending = null;
    });
    return this.#sending;
  }

  /** One at a time, and an item's answer before the draft that followed it. */
  async #sendAll() {
    let failures = 0;
    while (this.size) {
      const letters = [...this.#waiting.values()];
      const letter = letters.find(({ draft }) => !draft) ?? letters[0];
      const { item, ...submission } = letter;
      try {
        const { progress } = await ask(`items/${item}`, submission);
        failures = 0;
        this.#settle(letter, progress);
      } catch (failure) {
        if (!(failure instanceof Failure)) throw failure;
        // Work done under a link that was replaced is sent when the new link is opened.
        if (failure.isPassing || failure.status === 401) {
          this.failure = failure;
          this.onChange();
          await pause(++failures);
        } else {
          this.#latest.delete(item);
          this.#settle(letter);
          this.onRefusal(item, failure);
        }
      }
    }
  }

  /** @param {Letter} letter @param {Progress} [progress] */
  #settle(letter, progress) {
    if (this.#waiting.get(slotOf(letter)) === letter) this.#drop(slotOf(letter));
    this.failure = null;
    this.onChange(progress);
  }

  /** @param {Letter} letter */
  #hold(letter) {
    const { item, answer, draft } = letter;
    const known = draft ? { ...this.#latest.get(item), draft: answer } : { answer, draft: null };
    this.#latest.set(item, known);
    this.#waiting.set(slotOf(letter), letter);
  }

  /** @param {string} slot */
  #drop(slot) {
    this.#waiting.delete(slot);
    this.memory.set(slot, null);
  }
}
