// The segment browser's data, which browser.py writes, and what its controls have chosen.

/**
 * A text has a character for each word, which gives its length without white space. Letters label
 * the words, as far as the last wrong one.
 * `counted` holds the output's and then the reference's classes where reordering hides some.
 * @typedef {[check: string, side: string, start: number, end: number, note: string]} Finding
 * @typedef {[text: string, lengths: string, findings: Finding[], reference: number,
 *   classes: string, referenceClasses: string, counted: string,
 *   edits: string, referenceEdits: string]} Output
 * @typedef {[side: string, start: number, end: number, labels: string[], words: string,
 *   comment: string]} Mark
 * @typedef {[rater: string, summary: string, marks: Mark[]]} Answer
 * @typedef {[offset: number, label: string]} Tag
 * @typedef {{number: number, labels: string[], source: string | null, tags?: Tag[][],
 *   references: ([text: string, lengths: string] | null)[], outputs: Output[]}} Segment
 * @typedef {{label: string, total: number, steps: number[], systems: number[], errorClass?: string,
 *   check?: string, ngram?: string[], words?: number[][], marked?: string, topic?: string,
 *   short?: string}} Subset
 * @typedef {{name: string, sign: number, decimals: number, scores: (number | null)[][]}} Metric
 * @typedef {{total: number, systems: string[], references: string[], languages: (string | null)[],
 *   metrics: Metric[], segments: Segment[], selections: Subset[], shortNames: string[],
 *   labelTitles: string[], hasIds: boolean,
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

/** @type {Subset | undefined} */
let filter;

export const subset = () => filter;
/** A filter of one system goes by its topic, so that it stays when the system changes. */
export const keyOf = (/** @type {Subset} */ own) => own.topic ?? own.label;
export const labelOf = (/** @type {Subset} */ own) => own.short ?? own.label;

/** @param {string | undefined} key */
export function choose(key) {
  const a = controls.a.selectedIndex;
  const alike = data.selections.filter((own) => keyOf(own) === key);
  filter = alike.find((own) => !own.topic || own.systems[0] === a);
  if (!filter && alike.length) {
    // The page lists no empty selections.
    const short = `${data.shortNames[a]}: ${key}`;
    filter = { ...alike[0], short, systems: [a], total: 0, steps: [] };
  }
}

const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}]/u;

/**
 * The search as a pattern, unless it is empty or a segment's number. An n-gram is shown with spaces
 * between its tokens, so a space is needed only between two words of a script that has spaces.
 */
export function query() {
  const text = controls.search.value.normalize().replaceAll("▁", " ").trim();
  if (!text || /^#\d+$/.test(text)) return null;
  const isSpaced = (character = "") => /[\p{L}\p{N}]/u.test(character) && !UNSPACED.test(character);
  const tokens = text.split(/\s+/).map((token) => [...token]);
  const parts = tokens.map((token, n) => {
    const last = tokens[n - 1] ?? [];
    const isGap = isSpaced(last.at(-1)) && isSpaced(token[0]) && last.length + token.length > 2;
    const literal = token.join("").replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    return n ? `\\s${isGap ? "+" : "*"}${literal}` : literal;
  });
  return new RegExp(parts.join(""), "giu");
}

export function shownSystems() {
  const pair = [controls.a.selectedIndex, controls.b.selectedIndex];
  return [...new Set([...pair, ...(controls.all.checked ? data.systems.keys() : [])])];
}
