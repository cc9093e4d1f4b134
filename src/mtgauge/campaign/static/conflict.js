/** The row of an item that was answered in two windows: both answers, for the rater to choose. */

import { button, make } from "./dom.js";
import { RowView } from "./row.js";

export class ConflictChooser {
  /** Nothing is typed here, so news from the server may always replace it. */
  isChanged = false;

  /** @param {RowView} view @param {(answer: Answer) => void} choose */
  constructor(view, choose) {
    this.view = view;
    const answers = [view.answer, ...view.state.conflicts.map(({ answer }) => answer)].filter(
      (answer) => answer !== null,
    );
    this.heading = make(
      "p",
      { tabindex: -1 },
      "You answered this segment in two windows. Both answers are kept. Which one is to count?",
    );
    const alone = { ...view.row, column: undefined };
    const options = answers.map((answer, at) => {
      const preview = new RowView(alone, view.form, view.languages, () => {});
      preview.update({ ...view.state, answer, draft: null, conflicts: [] });
      const inSource = answer.errors?.some(({ side }) => side === "source");
      return make(
        "li",
        {},
        make("b", {}, `Answer ${at + 1}: ${preview.summary(answer).replace("\n", ", ")}`),
        inSource && preview.original,
        (answer.errors || answer.text !== undefined) && preview.outputs[0],
        ...(answer.errors ?? []).map(({ severity, category, cause, comment }) =>
          make("small", {}, [severity, category, cause, comment].filter(Boolean).join(" · ")),
        ),
        button(`Keep answer ${at + 1}`, () => choose(answer)),
      );
    });
    this.panel = make("div", { class: "panel conflict" }, this.heading, make("ul", {}, ...options));
    view.open(this.panel);
  }

  focus() {
    this.heading.focus({ preventScroll: true });
  }

  /** No key chooses, since the rater may be typing on without looking. */
  key() {
    return false;
  }

  close() {
    this.panel.remove();
    this.view.close();
  }
}
