/** The time spent on an item, without the time that the rater was away. */

const LONGEST_PAUSE = 120_000;
const SIGNS_OF_LIFE = ["pointerdown", "pointermove", "keydown", "input", "wheel"];

export class Stopwatch {
  #last = performance.now();
  #isRunning = !document.hidden;

  /** @param {number} seconds Spent earlier. @param {AbortSignal} signal */
  constructor(seconds, signal) {
    this.milliseconds = 1000 * seconds;
    for (const kind of [...SIGNS_OF_LIFE, "visibilitychange"]) {
      document.addEventListener(kind, () => this.#tick(), { signal, passive: true });
    }
  }

  get seconds() {
    this.#tick();
    return Math.round(this.milliseconds) / 1000;
  }

  #tick() {
    const now = performance.now();
    if (this.#isRunning) this.milliseconds += Math.min(now - this.#last, LONGEST_PAUSE);
    this.#last = now;
    this.#isRunning = !document.hidden;
  }
}
