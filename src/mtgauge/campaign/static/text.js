/** Showing a text with its chips and marks, and dividing it into what can be selected. */

import { make } from "./dom.js";

/** @typedef {Span & { element: HTMLElement }} Piece */

const RIGHT_TO_LEFT_SCRIPTS = ["Arab", "Hebr", "Syrc", "Thaa", "Nkoo", "Adlm", "Rohg"];
const RIGHT_TO_LEFT = new RegExp(
  `[${RIGHT_TO_LEFT_SCRIPTS.map((s) => `\\p{sc=${s}}`).join("")}]`,
  "u",
);

/** @param {string} language */
function scriptOf(language) {
  try {
    return new Intl.Locale(language).maximize().script;
  } catch {
    return undefined; // no language, or a code that the browser cannot read
  }
}

/**
 * Take the direction from the language, if the text has a letter that is written that way.
 * Otherwise go by the share of letters, since an Arabic sentence may well begin with a Latin name.
 * @param {string} text
 * @param {string} language
 */
export function directionOf(text, language) {
  const letters = text.match(/\p{L}/gu) ?? [];
  const leftward = letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length;
  const script = scriptOf(language);
  if (!script) return leftward > 0.25 * letters.length ? "rtl" : "ltr";
  if (RIGHT_TO_LEFT_SCRIPTS.includes(script)) return leftward || !letters.length ? "rtl" : "ltr";
  return leftward && leftward === letters.length ? "rtl" : "ltr";
}

/** @param {string} text @param {Span} span */
export const slice = (text, { start, end }) => [...text].slice(start, end).join("");

/**
 * Words and punctuation marks, or every grapheme. A chip is never divided.
 * @param {Shown} shown
 * @param {"word" | "grapheme"} granularity
 */
export function unitsOf({ text, chips }, granularity) {
  /** @type {Span[]} */
  const units = [];
  let end = 0;
  for (const { segment } of new Intl.Segmenter(undefined, { granularity }).segment(text)) {
    const start = end;
    end += [...segment].length;
    const previous = units.at(-1);
    if (previous && chips.some(([from, to]) => from < start && start < to)) previous.end = end;
    else if (granularity === "grapheme" || segment.trim()) units.push({ start, end });
  }
  return units;
}

/** @param {Shown} shown @param {string} language */
export function textElement(shown, language) {
  const element = make("div", {
    class: "text",
    lang: language,
    dir: directionOf(shown.text, language),
  });
  element.translate = false; // a browser's own translation would replace what is to be judged
  paint(element, shown);
  return element;
}

/**
 * Fill `element` with the text, cut at the edges of chips, marks and `units`.
 * @param {HTMLElement} element
 * @param {Shown} shown
 * @param {Pick<Mark, "start" | "end" | "severity">[]} marks
 * @param {Span[]} units
 * @returns {Piece[]}
 */
export function paint(element, { text, chips, differing = [] }, marks = [], units = []) {
  const characters = [...text];
  const last = characters.length;
  const placed = marks.map((mark) => ({
    ...mark,
    start: mark.start ?? last,
    end: mark.end ?? last,
  }));
  const chipSpans = chips.map(([start, end]) => ({ start, end }));
  const spans = [...placed, ...units, ...differing, ...chipSpans];
  const edges = new Set([0, last, ...spans.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  const pieces = [];
  const nodes = [];
  for (const [at, start] of cuts.entries()) {
    for (const gap of placed.filter((mark) => mark.start === start && mark.end === start)) {
      nodes.push(make("span", { class: `gap ${gap.severity}` }, "missing"));
    }
    for (const [, , label] of chips.filter(([from, to]) => from === start && to === start)) {
      nodes.push(make("span", { class: "chip" }, label));
    }
    if (start === last) break;
    const end = cuts[at + 1];
    const over = placed.filter((mark) => mark.start <= start && end <= mark.end);
    const piece = make("span", {}, characters.slice(start, end).join(""));
    piece.classList.add(...over.map((mark) => mark.severity));
    piece.classList.toggle("overlap", over.length > 1);
    /** @param {Span} span */
    const covers = (span) => span.start <= start && end <= span.end;
    if (!over.length && differing.some(covers)) piece.classList.add("differs");
    if (chipSpans.some(covers)) piece.classList.add("chip");
    pieces.push({ start, end, element: piece });
    nodes.push(piece);
  }
  if (!text.trim()) nodes.unshift(make("span", { class: "empty", lang: "en" }, "(empty)"));
  element.replaceChildren(...nodes);
  return pieces;
}

/**
 * For each text, its words that half of the others lack, as marks to paint.
 * @param {Shown[]} texts
 */
export function differences(texts) {
  const words = texts.map((shown) => {
    const characters = [...shown.text];
    return unitsOf(shown, "word").map((unit) => ({
      ...unit,
      word: characters.slice(unit.start, unit.end).join(""),
    }));
  });
  const sets = words.map((own) => new Set(own.map(({ word }) => word)));
  /** @param {{ word: string }} unit */
  const isRare = ({ word }) => 2 * sets.filter((set) => !set.has(word)).length >= sets.length - 1;
  return words.map((own) => own.filter(isRare).map((unit) => ({ ...unit, severity: "differs" })));
}
