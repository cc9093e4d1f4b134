// One segment's card: its source, references and outputs, with what was found in them.

import { addressWith, linkTo } from "./address.js";
import { element, markText, placesOfNgram, visible, wordsOf } from "./browser-marks.js";
import { controls, data, shownSystems, subset } from "./browser-state.js";

/** @import { Answer, Finding, Mark, Stretch, Tag } from "./browser-state.js" */

/**
 * An output, or with `side` 1 its reference, marked as the controls and the filter ask.
 * @param {number} position
 * @param {number} system
 * @param {0 | 1} side
 * @param {number[]} missedWords
 */
function comparisonLine(position, system, side, missedWords = []) {
  const segment = data.segments[position];
  const output = segment.outputs[system];
  const [, , findings, closest, classes, referenceClasses, counted, ...edits] = output;
  const [text, lengths] = (side && segment.references[closest]) || output;
  const words = wordsOf(text, lengths);
  const shown = side ? referenceClasses : classes;
  const { errorClass, ngram, check } = subset() ?? {};
  const causes = ngram ? placesOfNgram(text, words, ngram) : [];
  if (system === controls.a.selectedIndex) {
    const hidden = counted.slice(side * [...output[1]].length);
    causes.push(
      ...words.filter((_, n) => errorClass && [shown[n], hidden[n]].includes(errorClass)),
    );
    causes.push(...missedWords.map((n) => words[n]));
  }
  if (side === 0 && (system === controls.a.selectedIndex || !check)) {
    causes.push(...placesOfFindings(findings, "output"));
  }
  const tags = side ? [] : segment.tags?.[1 + system];
  if (controls.marks.value === "people") {
    return markByPeople(text, side ? [] : marksOf(position, system, "target"), 1, causes, tags);
  }
  const letters = controls.marks.value === "edits" ? edits[side] : shown;
  return markText(text, data.languages[1], words, letters, causes, tags);
}

/**
 * @param {number} position
 * @param {number} system
 * @param {string} side
 */
function marksOf(position, system, side) {
  const answers = data.answers[`${system} ${position}`] ?? [];
  return answers.flatMap(([, , marks]) => marks.filter(([on]) => on === side));
}

/**
 * What any rater marked. A severity above minor shows as major, and wins where marks overlap.
 * @param {string} text
 * @param {Mark[]} marks
 * @param {0 | 1} language
 * @param {Stretch[]} causes
 * @param {Tag[]} [tags]
 */
function markByPeople(text, marks, language, causes, tags) {
  const letters = [...text].map(() => ".");
  for (const [, start, end, labels] of marks) {
    const letter = labels[0] === "minor" ? "n" : "j";
    for (let at = start; at < end; at++) if (letters[at] !== "j") letters[at] = letter;
    if (labels.includes(subset()?.marked ?? "")) causes.push([start, end]);
  }
  const characters = letters.map((_, at) => /** @type {Stretch} */ ([at, at + 1]));
  return markText(text, data.languages[language], characters, letters.join(""), causes, tags);
}

/**
 * The spans of the check that is filtered for; of all checks if nothing is.
 * @param {Finding[]} findings
 * @param {string} side
 * @returns {Stretch[]}
 */
function placesOfFindings(findings, side) {
  const chosen = subset();
  return findings
    .filter(([check, on]) => on === side && (!chosen?.systems.length || check === chosen.check))
    .map(([, , start, end]) => [start, end]);
}

/**
 * @param {string} name
 * @param {string} detail
 * @param {(Node | string)[]} content
 */
function row(name, detail, ...content) {
  const heading = element("div", "who", element("bdi", "", name), element("small", "", detail));
  return element("div", "row", heading, element("div", "", ...content));
}

/**
 * @param {number} position
 * @param {number[]} [missedWords] of the reference, to highlight
 */
export function card(position, missedWords) {
  const segment = data.segments[position];
  const a = controls.a.selectedIndex;
  const [, , findings, closest] = segment.outputs[a];
  const address = addressWith({ segment: `${segment.number}`, search: "", page: "" }, "segments");
  const link = element("a", "", `Segment ${segment.number}`);
  Object.assign(link, { href: linkTo(address), title: "A link to this segment" });
  link.dataset.address = address;
  const labels = visible(segment.labels.map((label) => ` · ${label}`).join(""));
  const item = element("li", "segment", element("h3", "", link, labels));
  item.dataset.segment = `${segment.number}`;
  if (segment.source !== null) {
    const causes = placesOfFindings(findings, "source");
    const marks = controls.marks.value === "people" ? marksOf(position, a, "source") : [];
    const text = markByPeople(segment.source, marks, 0, causes, segment.tags?.[0]);
    item.append(row("Source", "", text));
  }
  for (const [n, reference] of segment.references.entries()) {
    if (!reference) continue;
    const name = segment.references.length > 1 ? data.references[n] : "Reference";
    const isAutomatic = ["classes", "edits"].includes(controls.marks.value);
    const isMarked = n === closest && isAutomatic && data.systems.length > 1;
    const { ngram } = subset() ?? {};
    const causes = ngram ? placesOfNgram(reference[0], wordsOf(...reference), ngram) : [];
    const text =
      n === closest
        ? comparisonLine(position, a, 1, missedWords)
        : markText(reference[0], data.languages[1], [], "", causes);
    item.append(row(name, isMarked ? `against ${data.shortNames[a]}` : "", text));
  }
  item.append(...shownSystems().map((system) => outputRow(position, system)));
  return item;
}

/**
 * @param {number} position
 * @param {number} system
 */
function outputRow(position, system) {
  const segment = data.segments[position];
  const metric = data.metrics[controls.metric.selectedIndex];
  const score = metric?.scores[system][position]?.toFixed(metric.decimals) ?? "n/a";
  const flags = segment.outputs[system][2].map(([check, , , , note]) =>
    element("p", "flag", element("b", "", check), " ", element("bdi", "", visible(note))),
  );
  const detail = metric ? `${metric.name} ${score}` : "";
  const made = row(
    data.shortNames[system],
    detail,
    comparisonLine(position, system, 0),
    ...(data.answers[`${system} ${position}`] ?? []).map(answerLine),
    ...flags.slice(0, 12),
  );
  made.classList.add("output");
  made.querySelector("bdi")?.setAttribute("title", data.systems[system]);
  return made;
}

/** @param {Answer} answer */
function answerLine([rater, summary, marks]) {
  const errors = marks.map(([, , , labels, words, comment]) => {
    const given = labels.filter((label) => label !== "not given").join(" ");
    const parts = [given, words && `“${words}”`, comment && `(${comment})`].filter(Boolean);
    const isCause = labels.includes(subset()?.marked ?? "");
    return element(isCause ? "mark" : "span", "", visible(parts.join(" ")));
  });
  const said = [summary ? [element("span", "", visible(summary))] : [], errors].flat();
  return element("p", "answer", element("b", "", visible(rater)), ...said);
}
