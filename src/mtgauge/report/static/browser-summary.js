// What is said of a list of segments, and the list as a file.

import { controls, data, labelOf, query, shownSystems, subset } from "./browser-state.js";
import { asCsv, download } from "./files.js";

const amountOf = (/** @type {number} */ count) => count.toLocaleString("en");
const listOf = (/** @type {string[]} */ words) => new Intl.ListFormat("en-GB").format(words);

/**
 * @param {number} count of the segments that are listed
 * @param {number[]} outside those among them that the search names and the filter lacks
 */
export function status(count, outside) {
  const chosen = subset();
  const [, number] = controls.search.value.trim().match(/^#(\d+)$/) ?? [];
  if (number && !count) {
    return Number(number) >= 1 && Number(number) <= data.total
      ? `Segment ${number} is not in this file's sample. A report made with --all-segments has it.`
      : `There is no segment ${number}. The last is ${data.total}.`;
  }
  if (chosen && outside.length) {
    const numbers = listOf(outside.map((n) => `${data.segments[n].number}`));
    const others = count > outside.length ? ` The other ${count - outside.length} are.` : "";
    return `Segment ${numbers} is not in the filter “${labelOf(chosen)}”.${others}`;
  }
  const total = chosen?.total ?? data.total;
  const part = count === total ? "" : `${amountOf(count)} of `;
  const amount = `${part}${amountOf(total)} segment${total === 1 ? "" : "s"}`;
  return chosen ? `${amount} · ${labelOf(chosen)}` : amount;
}

/** Say where the search looks. */
export function coverage() {
  if (!query()) return "";
  const [systems, [first]] = [shownSystems(), data.segments];
  const isAll = systems.length === data.systems.length;
  const whose = isAll ? "all outputs" : `the outputs of ${listOf(systems.map(nameOf))}`;
  const texts = [
    ...(first?.source === null ? [] : ["the source"]),
    ...(data.references.length ? ["the references"] : []),
    ...(first?.labels.length ? ["the labels"] : []),
  ];
  const held = data.segments.length < data.total ? ", in the segments that this file holds" : "";
  const within = subset() ? ", within the filter" : "";
  const hint = isAll ? "" : " Tick All systems for the others.";
  return `The search covers ${listOf([...texts, whose])}${held}${within}.${hint}`;
}

const nameOf = (/** @type {number} */ system) => data.shortNames[system];

/**
 * Download all pages of the list, with the scores and the flags of the systems that are shown.
 * @param {number[]} positions
 */
export function exportList(positions) {
  const systems = shownSystems();
  const references = data.references.map((n, _, all) => (all[1] ? `reference ${n}` : "reference"));
  const ofSystems = systems.flatMap((system) =>
    ["", ...data.metrics.map(({ name }) => `: ${name}`), ": flags"].map(
      (suffix) => data.systems[system] + suffix,
    ),
  );
  const rows = positions.map((n) => {
    const segment = data.segments[n];
    const outputs = systems.flatMap((system) => {
      const [text, , findings] = segment.outputs[system];
      const flags = [...new Set(findings.map(([check]) => check))].join(" ");
      return [text, ...data.metrics.map(({ scores }) => scores[system][n]), flags];
    });
    const texts = segment.references.map((reference) => reference?.[0] ?? null);
    return [segment.number, ...segment.labels, segment.source, ...texts, ...outputs];
  });
  const header = ["segment", ...data.labelTitles, "source", ...references, ...ofSystems];
  const chosen = subset();
  download(chosen ? labelOf(chosen) : "segments", "csv", asCsv([header, ...rows]));
}
