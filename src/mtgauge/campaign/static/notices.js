/** What the rater is told beside the work: the progress, what is saved, and what is in the way. */

import { Failure, pause } from "./api.js";
import { button, download, formatCount } from "./dom.js";
import * as screen from "./screen.js";

/**
 * Ask until the server answers, or until the rater has gone elsewhere, which gives null.
 * @param {() => Promise<any>} request
 * @param {() => boolean} isWanted
 */
export async function retry(request, isWanted = () => true) {
  try {
    for (let failures = 1; isWanted(); failures++) {
      try {
        const reply = await request();
        return isWanted() ? reply : null;
      } catch (failure) {
        if (!isWanted()) break;
        if (!(failure instanceof Failure && failure.isTemporary)) throw failure;
        screen.showTrouble("loading", `${failure.message} Trying again…`);
        await pause(failures);
      }
    }
    return null;
  } finally {
    screen.showTrouble("loading", "");
  }
}

export class Notices {
  /** The items that wait for a choice between two answers. @type {Set<number>} */
  #conflicts = new Set();

  /**
   * @param {Session} session
   * @param {import("./outbox.js").Outbox} outbox
   * @param {(item: number) => void} goTo
   */
  constructor(session, outbox, goTo) {
    this.session = session;
    this.outbox = outbox;
    this.goTo = goTo;
  }

  /** In an adaptive campaign the total keeps growing, and is left out. @param {Progress} progress */
  showProgress(progress) {
    if (this.session.adaptive) screen.showCount(`${progress.done} done`);
    else screen.showProgress(progress);
  }

  /** @param {Progress} [progress] */
  showSaving(progress) {
    const { failure, size, refused, storage } = this.outbox;
    const kept = storage.works
      ? "Your work is kept in this browser"
      : "Keep this window open: your work is here";
    if (progress) this.showProgress(progress);
    const rest = refused.length ? "Not all saved" : "Saved";
    screen.showSaving(failure ? "Not saved yet" : size ? "Saving…" : rest);
    screen.showTrouble(
      "saving",
      failure ? `${failure.message} ${kept}, and is sent as soon as possible.` : "",
    );
    const text = `The server did not take ${formatCount(refused.length, "answer")}. ${refused[0]?.refusal} ${kept}.`;
    const saveAsFile = () => {
      const content = JSON.stringify({ rater: this.session.rater, answers: this.outbox.refused });
      download("unsaved-answers.json", new Blob([content], { type: "application/json" }));
    };
    screen.showTrouble(
      "refused",
      refused.length ? text : "",
      button("Download it for the organiser", saveAsFile),
    );
  }

  /** @param {number} item One that may have gained or lost a second answer. */
  showConflicts(item) {
    if (this.outbox.state(item).conflicts.length) this.#conflicts.add(item);
    else this.#conflicts.delete(item);
    const { size } = this.#conflicts;
    const text = `You answered ${formatCount(size, "segment")} differently in two windows.`;
    const choose = button("Choose", () => this.goTo([...this.#conflicts][0]));
    screen.showTrouble("conflicts", size ? text : "", choose);
  }

  /**
   * Give the title and text for a rater who has no open item.
   * @param {Progress} progress
   * @returns {[string, string]}
   */
  finalMessage({ done, total }) {
    if (!total && this.session.adaptive)
      return ["Nothing to do", "The study needs no more answers for now."];
    if (!total) return ["Nothing to do yet", "The organiser has given you no work so far."];
    const saved = `Your ${formatCount(done, "answer")} ${done === 1 ? "is" : "are"} saved.`;
    return this.outbox.refused.length
      ? ["Some work is not saved", `${saved} For the rest, see above.`]
      : ["All done. Thank you!", `${saved} You can close this window.`];
  }
}
