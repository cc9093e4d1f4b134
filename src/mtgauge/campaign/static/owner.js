/** The owner's page: progress, changes to the team, and the results so far. */

import { ask, Failure } from "./api.js";
import { button, byId, download, formatCount, make } from "./dom.js";

const PROGRESS_EVERY = 15_000;
const RESULTS_EVERY = 60_000; // or longer, while they take longer
const RESULTS_TIMEOUT = 600_000;

/** The progress as it is shown, and as it was when the shown results were asked for. @type {{ progress?: Overview, results?: Overview }} */
const shown = {};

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
function showProgress(overview) {
  const { title, protocol, summary, raters, excluded } = overview;
  const rows = raters.map(({ rater, done, total, hours_left, last_answer }) => [
    excluded.includes(rater) ? `${rater} (excluded)` : rater,
    make("progress", { value: done, max: total || 1, "aria-label": `Progress of ${rater}` }),
    `${done} of ${total}`,
    hours_left.toFixed(1),
    last_answer ? new Date(last_answer).toLocaleString() : "none yet",
    make(
      "div",
      { class: "actions" },
      button("Replace link", () => attempt(replaceLink(rater)), {
        name: `Replace link of ${rater}`,
      }),
      excluded.includes(rater) &&
        button("Count again", () => attempt(change("inclusions", { name: rater })), {
          name: `Count ${rater} again`,
        }),
    ),
  ]);
  const columns = ["rater", "progress", "done", "hours left", "last answer", "link"];
  const numeric = columns.map((name) => name === "done" || name === "hours left");
  document.title = title;
  byId("title").textContent = title;
  byId("summary").textContent = summary;
  byId("raters").replaceChildren(tableElement({ title: "", columns, rows, rules: [], numeric }));
  for (const menu of [field("giver"), field("receiver"), field("leaver")]) {
    const chosen = menu.value;
    menu.replaceChildren(...raters.map(({ rater }) => make("option", { value: rater }, rater)));
    menu.value = chosen;
  }
  if (!shown.progress) showDownloads(protocol);
  byId("main").hidden = false;
  byId("updated").textContent = `Progress as of ${new Date().toLocaleTimeString()}`;
  shown.progress = overview;
  showAge();
}

/** Say so if the results are older than the progress. */
function showAge() {
  const { progress, results } = shown;
  const isStale = progress && results && progress.revision !== results.revision;
  byId("stale").textContent = isStale
    ? `These results are older than the progress above: they are from when ${results.done} of ${results.total} items were answered. They follow within a minute or so, or on Refresh.`
    : "";
}

/** @param {string} protocol */
function showDownloads(protocol) {
  const files = [
    ["judgments.xlsx", "Excel"],
    ["judgments.csv", "CSV"],
    ["judgments.jsonl", "JSON Lines"],
  ];
  if (["mark", "esa", "mqm"].includes(protocol)) files.push(["errors.tsv", "MQM TSV"]);
  if (protocol === "post-edit") files.push(["post-edits.xlsx", "Post-edits with their tags"]);
  /** @param {string} name */
  const save = async (name) =>
    download(name, await ask(`owner/downloads/${name}`, undefined, RESULTS_TIMEOUT));
  byId("downloads").replaceChildren(
    ...files.map(([name, label]) => button(label, () => attempt(save(name)))),
  );
}

/** @param {Record<string, (string | Table)[]>} results */
function showResults(results) {
  const sections = Object.entries(results).map(([title, blocks]) => {
    const plain = title === "Verdict" ? "verdict" : "muted";
    const parts = blocks.map((block) =>
      typeof block === "string"
        ? make("p", { class: block.startsWith("⚠") ? "caution" : plain }, block)
        : tableElement(block),
    );
    return make("section", {}, make("h2", {}, title), ...parts);
  });
  const none = make("p", { class: "muted" }, "The results appear here with the first answers.");
  byId("results").replaceChildren(...(sections.length ? sections : [none]));
}

/** @param {string} text @param {{ token: string, link: string | null }} reply */
function showLink(text, reply) {
  const value = reply.link ?? new URL(`./#${reply.token}`, location.href).href;
  const link = make("input", { type: "text", readonly: true, value, "aria-label": "Private link" });
  const note = make("p", {}, `${text} Copy it now: it is not shown again.`);
  byId("outcomes").prepend(make("div", {}, note, link));
  link.focus();
  link.select();
}

/** @param {string} name */
async function replaceLink(name) {
  if (!confirm(`The present link of ${name} will stop working. The work done stays.`)) return;
  showLink(`This is the new link of ${name}.`, await ask("owner/links", { name }));
}

async function addRater() {
  const name = field("name").value.trim();
  const reply = await ask("owner/raters", { name, share: field("share").checked });
  field("name").value = "";
  showLink(`${name} has ${formatCount(reply.items, "item")} and this link.`, reply);
  await refreshProgress();
}

/** Change the plan, and say what came of it. @param {string} route @param {object} request */
async function change(route, request) {
  const { message } = await ask(`owner/${route}`, request);
  byId("outcomes").prepend(make("div", {}, make("p", {}, message)));
  await refresh();
}

async function handOn() {
  const [giver, receiver] = [field("giver").value, field("receiver").value];
  const question = `Hand the open work of ${giver} to ${receiver}? What ${giver} has in hand stays.`;
  if (confirm(question)) await change("handovers", { giver, receiver });
}

/** @param {SubmitEvent} event */
async function dropRater({ submitter }) {
  const [name, reassign] = [field("leaver").value, field("reassign").checked];
  const excludes = submitter?.getAttribute("name") === "exclude";
  const question = excludes
    ? `Exclude ${name}? The answers stay in the file, but no longer count.`
    : `Take all open work from ${name}? The answers so far still count.`;
  const fate = reassign ? "The work goes to the other raters." : "The work goes to nobody.";
  if (confirm(`${question} ${fate}`))
    await change(excludes ? "exclusions" : "withdrawals", { name, reassign });
}

async function refreshProgress() {
  showProgress(await ask("owner/progress"));
}

async function refreshResults() {
  const { progress } = shown;
  if (!progress || progress.revision === shown.results?.revision) return;
  showResults(await ask("owner/results", undefined, RESULTS_TIMEOUT));
  shown.results = progress;
  showAge();
}

async function refresh() {
  await refreshProgress();
  await refreshResults();
}

/** @param {() => Promise<void>} work @param {number} interval */
async function repeat(work, interval) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, interval));
    // Not while the owner is using a control, which a refresh would replace.
    const isIdle = !byId("main").querySelector(":is(select, td button):focus");
    if (isIdle && !document.hidden) await attempt(work());
  }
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

for (const [id, action] of Object.entries({ add: addRater, hand: handOn, drop: dropRater })) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(action(event));
  });
}
byId("refresh").addEventListener("click", () => attempt(refresh()));
addEventListener("hashchange", () => location.reload());
repeat(refreshProgress, PROGRESS_EVERY);
await attempt(refresh());
repeat(refreshResults, RESULTS_EVERY);
