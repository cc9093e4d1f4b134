// The segment browser's data, which browser.py writes, and what its controls have chosen.

/**
 * A text has a length for each word: its code points, white space aside. Letters label the words,
 * as far as the last wrong one.
 * `counted` holds the output's and then the reference's classes where reordering hides some.
 * @typedef {[check: string, side: string, start: number, end: number, note: string]} Finding
 * @typedef {[text: string, lengths: number[], findings: Finding[], reference: number,
 *   classes: string, referenceClasses: string, counted: string,
 *   edits: string, referenceEdits: string]} Output
 * @typedef {[side: string, start: number, end: number, labels: string[], words: string,
 *   comment: string]} Mark
 * @typedef {[rater: string, summary: string, marks: Mark[]]} Answer
 * @typedef {[offset: number, label: string]} Tag
 * @typedef {{number: number, labels: string[], source: string | null, tags?: Tag[][],
 *   references: ([text: string, lengths: number[]] | null)[], outputs: Output[]}} Segment
 * @typedef {{label: string, total: number, steps: number[], systems: number[], errorClass?: string,
 *   check?: string, ngram?: string[], words?: number[][], marked?: string}} Subset
 * @typedef {{name: string, sign: number, decimals: number, scores: (number | null)[][]}} Metric
 * @typedef {{total: number, systems: string[], references: string[], languages: (string | null)[],
 *   metrics: Metric[], segments: Segment[], selections: Subset[],
 *   answers: Record<string, Answer[]>}} Data
 * @typedef {[start: number, end: number]} Stretch
 */

export const byId = (/** @type {string} */ id) =>
  /** @type {HTMLElement} */ (document.getElementById(id));
export const form = /** @type {HTMLFormElement} */ (byId("controls"));
export const controls = /** @type {Record<string, HTMLSelectElement & HTMLInputElement>} */ (
  /** @type {unknown} */ (form.elements)
);
/** @type {Data} */
export const data = JSON.parse(byId("data").textContent ?? "");
// An output that equals an earlier one is written as that one's index.
for (const segment of data.segments) {
  segment.outputs = segment.outputs.map((it) =>
    typeof it === "number" ? segment.outputs[it] : it,
  );
}

/** @returns {Subset | undefined} */
export const subset = () => data.selections[Number.parseInt(controls.filter.value, 10)];

export function shownSystems() {
  const pair = [controls.a.selectedIndex, controls.b.selectedIndex];
  return [...new Set([...pair, ...(controls.all.checked ? data.systems.keys() : [])])];
}
