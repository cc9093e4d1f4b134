// One text with its marks and highlights. Users' text reaches the page only as text nodes.

import { controls, query } from "./browser-state.js";

/** @import { Stretch, Tag } from "./browser-state.js" */

const PYTHON_SPACE = /[\p{White_Space}\x1c-\x1f]/u;
const LENGTH_0 = "]".charCodeAt(0); // as in browser.py
const CONTROL = /[\0-\x08\x0b-\x1f]/g;
/** @type {Record<string, Record<string, string>>} */
export const MARKS = {
  classes: { i: "inflection", r: "reordering", m: "missing", e: "extra", l: "lexical" },
  edits: { s: "substituted", h: "shifted", m: "missing", e: "extra" },
  people: { j: "major", n: "minor" },
  none: {},
};

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** Control characters become their pictures. */
export const visible = (/** @type {string} */ text) =>
  text.replace(CONTROL, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)));

/**
 * @param {string} text
 * @param {string} lengths
 * @returns {Stretch[]}
 */
export function wordsOf(text, lengths) {
  const solid = [...text].flatMap((character, at) => (PYTHON_SPACE.test(character) ? [] : [at]));
  let passed = 0;
  return [...lengths].map((code) => {
    const length = (code.codePointAt(0) ?? 0) - LENGTH_0;
    passed += length;
    return length ? [solid[passed - length], solid[passed - 1] + 1] : [0, 0];
  });
}

/**
 * @param {string} text
 * @param {Stretch[]} words
 * @param {string[]} ngram
 * @returns {Stretch[]}
 */
export function placesOfNgram(text, words, ngram) {
  const characters = [...text];
  const forms = words.map((word) => characters.slice(...word).join(""));
  return words.flatMap(([start], n) =>
    ngram.every((form, k) => forms[n + k] === form)
      ? [[start, words[n + ngram.length - 1][1]]]
      : [],
  );
}

/**
 * @param {string} text
 * @returns {Stretch[]}
 */
function placesOfQuery(text) {
  const pattern = query();
  return [...(pattern ? text.matchAll(pattern) : [])].slice(0, 100).map((match) => {
    const start = [...text.slice(0, match.index)].length;
    return [start, start + [...match[0]].length];
  });
}

/**
 * The text with each run of words labelled by its letter, and the `causes` highlighted.
 * @param {string} text
 * @param {string | null} language
 * @param {Stretch[]} words
 * @param {string} letters
 * @param {Stretch[]} causes
 * @param {Tag[]} tags inline tags, which a reader took out of the text
 */
export function markText(text, language, words, letters, causes, tags = []) {
  const characters = [...text];
  const names = MARKS[controls.marks.value];
  const labels = characters.map(() => "");
  for (const [n, [start, end]] of words.entries()) {
    const joinsLast = n > 0 && letters[n] === letters[n - 1] && words[n - 1][1] > 0;
    if (letters[n] in names) labels.fill(letters[n], joinsLast ? words[n - 1][1] : start, end);
  }
  const lit = characters.map(() => false);
  for (const cause of [...causes, ...placesOfQuery(text)]) lit.fill(true, ...cause);

  const line = element("p", "text");
  Object.assign(line, { dir: isRightToLeft(text) ? "rtl" : "auto", lang: language ?? "" });
  const tagsAt = (/** @type {number} */ at) => tags.filter(([offset]) => offset === at);
  const chips = (/** @type {number} */ at) =>
    tagsAt(at).map(([, label]) => element("bdi", "tag", visible(label)));
  const continues = (/** @type {number} */ at) =>
    labels[at] === labels[at - 1] && lit[at] === lit[at - 1] && !(tags.length && tagsAt(at).length);
  let run = line;
  for (let start = 0, end = 0; start < characters.length; start = end) {
    end++;
    while (end < characters.length && continues(end)) end++;
    (labels[start] === labels[start - 1] ? run : line).append(...chips(start));
    if (labels[start] !== labels[start - 1]) {
      run = labels[start] ? line.appendChild(errorSpan(names[labels[start]])) : line;
    }
    const piece = visible(characters.slice(start, end).join(""));
    run.append(lit[start] ? element("mark", "", piece) : piece);
  }
  line.append(...chips(characters.length));
  return line;
}

/** @param {string} name */
function errorSpan(name) {
  return Object.assign(element("span", `error ${name}`), { title: name });
}

/**
 * By the share of letters, since an Arabic sentence may well begin with a Latin name.
 * @param {string} text
 */
function isRightToLeft(text) {
  const own = text.match(/[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu);
  return own !== null && own.length > 0.25 * (text.match(/\p{L}/gu)?.length ?? 0);
}
