// The segment browser. Users' text reaches the page only as text nodes. browser.py writes the data.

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
 * @typedef {{number: number, labels: string[], source: string | null,
 *   references: ([text: string, lengths: number[]] | null)[], outputs: Output[]}} Segment
 * @typedef {{label: string, total: number, steps: number[], systems: number[], errorClass?: string,
 *   check?: string, ngram?: string[], words?: number[][], marked?: string}} Subset
 * @typedef {{name: string, sign: number, decimals: number, scores: (number | null)[][]}} Metric
 * @typedef {{total: number, systems: string[], references: string[], languages: (string | null)[],
 *   metrics: Metric[], segments: Segment[], selections: Subset[],
 *   answers: Record<string, Answer[]>}} Data
 * @typedef {[start: number, end: number]} Stretch
 */

const PAGE_SIZE = 20;
const PYTHON_SPACE = /[\p{White_Space}\x1c-\x1f]/u;
const CONTROL = /[\0-\x08\x0b-\x1f]/g;
/** @type {Record<string, Record<string, string>>} */
const MARKS = {
  classes: { i: "inflection", r: "reordering", m: "missing", e: "extra", l: "lexical" },
  edits: { s: "substituted", h: "shifted", m: "missing", e: "extra" },
  people: { j: "major", n: "minor" },
  none: {},
};

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const form = /** @type {HTMLFormElement} */ (byId("controls"));
const controls = /** @type {Record<string, HTMLSelectElement & HTMLInputElement>} */ (
  /** @type {unknown} */ (form.elements)
);
/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
// An output that equals an earlier one is written as that one's index.
for (const segment of data.segments) {
  segment.outputs = segment.outputs.map((it) =>
    typeof it === "number" ? segment.outputs[it] : it,
  );
}

let page = 0;
/** @type {HTMLElement | null} The figure that was selected last. */
let opener = null;
/** @type {string[] | undefined} Each segment's texts, prepared for searching. */
let searchable;

// Which segments to show

/** @returns {Subset | undefined} */
const subset = () => data.selections[Number.parseInt(controls.filter.value, 10)];
const folded = (/** @type {string} */ text) => text.normalize("NFC").toLowerCase();

/** @param {Subset} chosen */
function positionsOf(chosen) {
  let position = 0;
  return chosen.steps.map((step) => {
    position += step;
    return position;
  });
}

function shownSystems() {
  const pair = [controls.a.selectedIndex, controls.b.selectedIndex];
  return [...new Set([...pair, ...(controls.all.checked ? data.systems.keys() : [])])];
}

/** @param {number[]} positions */
function searched(positions) {
  const query = folded(controls.search.value.trim());
  if (!query) return positions;
  if (/^#\d+$/.test(query)) return positions.filter((n) => `#${data.segments[n].number}` === query);
  searchable ??= data.segments.map(({ source, references, labels }) =>
    folded([source, ...references.map((reference) => reference?.[0]), ...labels].join("\n")),
  );
  const [shared, systems] = [searchable, shownSystems()];
  return positions.filter(
    (n) =>
      shared[n].includes(query) ||
      systems.some((system) => folded(data.segments[n].outputs[system][0]).includes(query)),
  );
}

/** @param {number[]} positions */
function sorted(positions) {
  const order = controls.sort.value;
  if (order === "order") return positions;
  const { scores, sign } = data.metrics[controls.metric.selectedIndex];
  const [a, b] = [scores[controls.a.selectedIndex], scores[controls.b.selectedIndex]];
  const key = (/** @type {number} */ n) => {
    const [ours, theirs] = [a[n], order === "worst" ? 0 : b[n]];
    if (ours === null || theirs === null) return Number.MAX_VALUE;
    return sign * (order === "a-leads" ? theirs - ours : ours - theirs);
  };
  return [...positions].sort((x, y) => key(x) - key(y));
}

function fillFilter(value = "") {
  const system = controls.a.selectedIndex;
  const options = data.selections.flatMap(({ label, systems, total }, n) => {
    const applies = systems.length === 0 || (systems.length === 1 && systems[0] === system);
    return applies || `${n}` === value ? [new Option(`${label} (${total})`, `${n}`)] : [];
  });
  // Tables under different metrics have the same groups.
  const chosen = options.filter((option) => option.value === value);
  const distinct = new Map([...options, ...chosen].map((option) => [option.text, option]));
  controls.filter.replaceChildren(new Option("All segments", ""), ...distinct.values());
  controls.filter.value = value;
}

// Marking a text

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** Control characters become their pictures. */
const visible = (/** @type {string} */ text) =>
  text.replace(CONTROL, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)));

/**
 * @param {string} text
 * @param {number[]} lengths
 * @returns {Stretch[]}
 */
function wordsOf(text, lengths) {
  const solid = [...text].flatMap((character, at) => (PYTHON_SPACE.test(character) ? [] : [at]));
  let passed = 0;
  return lengths.map((length) => {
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
function placesOfNgram(text, words, ngram) {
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
  const query = controls.search.value.trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return [...(query ? text.matchAll(new RegExp(query, "giu")) : [])].slice(0, 100).map((match) => {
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
 */
function marked(text, language, words, letters, causes) {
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
  Object.assign(line, { dir: "auto", lang: language ?? "" });
  let run = line;
  for (let start = 0, end = 0; start < characters.length; start = end) {
    while (end < characters.length && labels[end] === labels[start] && lit[end] === lit[start])
      end++;
    if (labels[start] !== labels[start - 1]) {
      run = labels[start] ? line.appendChild(labelled(names[labels[start]])) : line;
    }
    const piece = visible(characters.slice(start, end).join(""));
    run.append(lit[start] ? element("mark", "", piece) : piece);
  }
  return line;
}

/** @param {string} name */
function labelled(name) {
  return Object.assign(element("span", `error ${name}`), { title: name });
}

// Showing a segment

/**
 * An output, or with `side` 1 its reference, marked as the controls and the filter ask.
 * @param {number} position
 * @param {number} system
 * @param {0 | 1} side
 * @param {number[]} missedWords
 */
function compared(position, system, side, missedWords = []) {
  const segment = data.segments[position];
  const output = segment.outputs[system];
  const [, , findings, closest, classes, referenceClasses, counted, ...edits] = output;
  const [text, lengths] = (side && segment.references[closest]) || output;
  const words = wordsOf(text, lengths);
  const shown = side ? referenceClasses : classes;
  const { errorClass, ngram, check } = subset() ?? {};
  const causes = ngram ? placesOfNgram(text, words, ngram) : [];
  if (system === controls.a.selectedIndex) {
    const hidden = counted.slice(side * output[1].length);
    causes.push(
      ...words.filter((_, n) => errorClass && [shown[n], hidden[n]].includes(errorClass)),
    );
    causes.push(...missedWords.map((n) => words[n]));
  }
  if (side === 0 && (system === controls.a.selectedIndex || !check)) {
    causes.push(...placesOfFindings(findings, "output"));
  }
  if (controls.marks.value === "people") {
    return markedByPeople(text, side ? [] : marksOf(position, system, "target"), 1, causes);
  }
  const letters = controls.marks.value === "edits" ? edits[side] : shown;
  return marked(text, data.languages[1], words, letters, causes);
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
 */
function markedByPeople(text, marks, language, causes) {
  const letters = [...text].map(() => ".");
  for (const [, start, end, labels] of marks) {
    const letter = labels[0] === "minor" ? "n" : "j";
    for (let at = start; at < end; at++) if (letters[at] !== "j") letters[at] = letter;
    if (labels.includes(subset()?.marked ?? "")) causes.push([start, end]);
  }
  const characters = letters.map((_, at) => /** @type {Stretch} */ ([at, at + 1]));
  return marked(text, data.languages[language], characters, letters.join(""), causes);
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
  return element("div", "row", heading, element("div", "what", ...content));
}

/**
 * @param {number} position
 * @param {number[]} [missedWords] of the reference, to highlight
 */
function card(position, missedWords) {
  const segment = data.segments[position];
  const a = controls.a.selectedIndex;
  const [, , findings, closest] = segment.outputs[a];
  const title = visible([`Segment ${segment.number}`, ...segment.labels].join(" · "));
  const item = element("li", "segment", element("h3", "", title));
  item.dataset.segment = `${segment.number}`;
  if (segment.source !== null) {
    const causes = placesOfFindings(findings, "source");
    const marks = controls.marks.value === "people" ? marksOf(position, a, "source") : [];
    item.append(row("Source", "", markedByPeople(segment.source, marks, 0, causes)));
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
        ? compared(position, a, 1, missedWords)
        : marked(reference[0], data.languages[1], [], "", causes);
    item.append(row(name, isMarked ? `against ${data.systems[a]}` : "", text));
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
    data.systems[system],
    detail,
    compared(position, system, 0),
    ...(data.answers[`${system} ${position}`] ?? []).map(answerLine),
    ...flags.slice(0, 12),
  );
  made.classList.add("output");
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

function render() {
  const chosen = subset();
  const filtered = chosen ? positionsOf(chosen) : [...data.segments.keys()];
  const positions = sorted(searched(filtered));
  const pages = Math.max(1, Math.ceil(positions.length / PAGE_SIZE));
  page = Math.max(0, Math.min(page, pages - 1));
  const onPage = positions.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  byId("list").replaceChildren(...onPage.map((n) => card(n, chosen?.words?.[filtered.indexOf(n)])));

  const total = chosen?.total ?? data.total;
  const [shown, all] = [positions.length, total].map((count) => count.toLocaleString("en"));
  const amount = `${shown === all ? "" : `${shown} of `}${all} segment${total === 1 ? "" : "s"}`;
  byId("status").textContent = chosen ? `${amount} · ${chosen.label}` : amount;
  byId("clear").hidden = !chosen && !controls.search.value;
  byId("back").hidden = !opener;
  byId("pages").hidden = pages === 1;
  byId("page").textContent = `Page ${page + 1} of ${pages}`;
  byId("previous").toggleAttribute("disabled", page === 0);
  byId("next").toggleAttribute("disabled", page === pages - 1);
  const hasMarks = data.references.length || controls.marks.value === "people";
  const names = hasMarks ? Object.values(MARKS[controls.marks.value]) : [];
  byId("legend").replaceChildren(...names.map((name) => element("span", `error ${name}`, name)));
}

// Events

function renderFromTheTop() {
  render();
  byId("segments").scrollIntoView();
  byId("segments").querySelector("h2")?.focus({ preventScroll: true });
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (target === controls.a) {
    // The same class or check stays chosen, now for the other system.
    const { errorClass, check, systems } = subset() ?? { systems: [] };
    const twin = data.selections.findIndex(
      (other) =>
        other.systems[0] === controls.a.selectedIndex &&
        (errorClass ? other.errorClass === errorClass : check && other.check === check),
    );
    fillFilter(systems.length === 0 ? controls.filter.value : twin < 0 ? "" : `${twin}`);
  }
  page = 0;
  render();
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement) || target.dataset.selection === undefined) return;
  const {
    systems,
    errorClass,
    marked: byPeople,
  } = data.selections[Number(target.dataset.selection)];
  const [a = controls.a.selectedIndex, b = controls.b.selectedIndex] = systems;
  controls.b.selectedIndex = b === a ? controls.a.selectedIndex : b;
  controls.a.selectedIndex = a;
  controls.search.value = "";
  if (errorClass) controls.marks.value = "classes";
  if (byPeople) controls.marks.value = "people";
  fillFilter(target.dataset.selection);
  [opener, page] = [target, 0];
  renderFromTheTop();
});

byId("back").addEventListener("click", () => {
  opener?.scrollIntoView({ block: "center" });
  opener?.focus({ preventScroll: true });
});
byId("clear").addEventListener("click", () => {
  [controls.search.value, opener, page] = ["", null, 0];
  fillFilter();
  renderFromTheTop();
});
for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
  byId(id).addEventListener("click", () => {
    page += step;
    renderFromTheTop();
  });
}

fillFilter();
render();
