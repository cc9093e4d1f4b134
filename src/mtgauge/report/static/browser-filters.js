// Which segments the browser shows, and in what order.

import { controls, data, shownSystems } from "./browser-state.js";

/** @import { Subset } from "./browser-state.js" */

/** @type {string[] | undefined} Each segment's texts, prepared for searching. */
let searchable;

const folded = (/** @type {string} */ text) => text.normalize("NFC").toLowerCase();

/** @param {Subset} chosen */
export function positionsOf(chosen) {
  let position = 0;
  return chosen.steps.map((step) => {
    position += step;
    return position;
  });
}

/** @param {number[]} positions */
export function searched(positions) {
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
export function sorted(positions) {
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

export function fillFilter(value = "") {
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
