/** The owner's page: progress, changes to the team, and the results so far. */

import { ask, Failure } from "./api.js";
import { button, byId, counted, make } from "./dom.js";

const REFRESH_EVERY = 60_000;
const PATIENCE_FOR_RESULTS = 600_000;

/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {Table} table */
function tableElement({ title, columns, rows, rules, numeric, intervals }) {
  const bars = intervals && intervalBars(intervals);
  /** @param {"th" | "td"} tag @param {string | Node} content @param {number} at */
  const cell = (tag, content, at) =>
    make(tag, { class: numeric[at] && "number" }, make("bdi", {}, content));
  const head = make(
    "tr",
    {},
    ...columns.map((name, at) => cell("th", name, at)),
    bars && make("td"),
  );
  const body = rows.map((row, line) =>
    make(
      "tr",
      { class: rules.includes(line) && "rule" },
      ...row.map((content, at) => cell(at ? "td" : "th", content, at)),
      bars && make("td", {}, bars[line]),
    ),
  );
  const caption = title && make("caption", {}, title);
  const table = make("table", {}, caption, make("thead", {}, head), make("tbody", {}, ...body));
  return make("div", { class: "scroll" }, table);
}

/** On one axis. @param {NonNullable<Table["intervals"]>} intervals */
function intervalBars(intervals) {
  const ends = intervals.flatMap((interval) => interval ?? []);
  const least = Math.min(...ends);
  const range = Math.max(...ends) - least || 1;
  return intervals.map((interval) => {
    const bar = make("div", { class: "interval", "aria-hidden": "true", hidden: !interval });
    for (const [at, name] of ["--low", "--score", "--high"].entries()) {
      bar.style.setProperty(name, `${(100 * ((interval?.[at] ?? 0) - least)) / range}%`);
    }
    return bar;
  });
}

/** @param {Overview} overview */
function showProgress({ title, summary, raters }) {
  const rows = raters.map(({ rater, done, total, hours_left, last_answer }) => [
    rater,
    make("progress", { value: done, max: total || 1, "aria-label": `Progress of ${rater}` }),
    `${done} of ${total}`,
    hours_left.toFixed(1),
    last_answer ? new Date(last_answer).toLocaleString() : "none yet",
    button("Replace link", () => attempt(replaceLink(rater)), { name: `Replace link of ${rater}` }),
  ]);
  const columns = ["rater", "progress", "done", "hours left", "last answer", "link"];
  const numeric = columns.map((name) => name === "done" || name === "hours left");
  document.title = title;
  byId("title").textContent = title;
  byId("summary").textContent = summary;
  byId("raters").replaceChildren(tableElement({ title: "", columns, rows, rules: [], numeric }));
  for (const menu of [field("giver"), field("receiver")]) {
    const chosen = menu.value;
    menu.replaceChildren(...raters.map(({ rater }) => make("option", { value: rater }, rater)));
    menu.value = chosen;
  }
  byId("main").hidden = false;
}

/** @param {Record<string, (string | Table)[]>} results */
function showResults(results) {
  const sections = Object.entries(results).map(([title, blocks]) => {
    const parts = blocks.map((block) =>
      typeof block === "string" ? make("p", { class: "muted" }, block) : tableElement(block),
    );
    return make("section", {}, make("h2", {}, title), ...parts);
  });
  const none = make("p", { class: "muted" }, "The results appear here with the first answers.");
  byId("results").replaceChildren(...(sections.length ? sections : [none]));
}

/** @param {string} text @param {string} token */
function showLink(text, token) {
  const value = new URL(`./#${token}`, location.href).href;
  const link = make("input", { type: "text", readonly: true, value, "aria-label": "Private link" });
  const note = make("p", {}, `${text} Copy it now: it is not shown again.`);
  byId("outcomes").prepend(make("div", {}, note, link));
  link.focus();
  link.select();
}

/** @param {string} name */
async function replaceLink(name) {
  if (!confirm(`The present link of ${name} will stop working. The work done stays.`)) return;
  const { token } = await ask("owner/links", { name });
  showLink(`This is the new link of ${name}.`, token);
}

async function addRater() {
  const name = field("name").value.trim();
  const { token, items } = await ask("owner/raters", { name, share: field("share").checked });
  field("name").value = "";
  showLink(`${name} has ${counted(items, "item")} and this link.`, token);
  showProgress(await ask("owner/progress"));
}

async function handOn() {
  const names = { giver: field("giver").value, receiver: field("receiver").value };
  const { message } = await ask("owner/handovers", names);
  byId("outcomes").prepend(make("div", {}, make("p", {}, message)));
  showProgress(await ask("owner/progress"));
}

async function refresh() {
  showProgress(await ask("owner/progress"));
  showResults(await ask("owner/results", undefined, PATIENCE_FOR_RESULTS));
  byId("updated").textContent = `As of ${new Date().toLocaleTimeString()}`;
}

/** @param {Promise<void>} work */
async function attempt(work) {
  byId("trouble").textContent = "";
  try {
    await work;
  } catch (failure) {
    if (!(failure instanceof Failure)) throw failure;
    byId("trouble").textContent = failure.message;
  }
}

for (const [id, action] of Object.entries({ add: addRater, hand: handOn })) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(action());
  });
}
byId("refresh").addEventListener("click", () => attempt(refresh()));
addEventListener("hashchange", () => location.reload());
for (;;) {
  // Not while the owner is using a control, which a refresh would replace.
  const isIdle = !byId("main").querySelector(":is(select, td button):focus");
  if (isIdle && (!document.hidden || byId("main").hidden)) await attempt(refresh());
  await new Promise((resolve) => setTimeout(resolve, REFRESH_EVERY));
}
