// Which segments the browser shows, and in what order.

import { controls, data, keyOf, labelOf, query, shownSystems, subset } from "./browser-state.js";

/** @import { Subset } from "./browser-state.js" */

/** @type {string[] | undefined} Each segment's texts, prepared for searching. */
let searchable;

/** @param {Subset} chosen */
export function positionsOf(chosen) {
  let position = 0;
  return chosen.steps.map((step) => {
    position += step;
    return position;
  });
}

/** The segments that the search names by number or by id. No filter hides them. */
export function namedInSearch() {
  const text = controls.search.value.trim();
  const all = text ? [...data.segments.keys()] : [];
  const byNumber = all.filter((n) => `#${data.segments[n].number}` === text);
  if (byNumber.length || !data.hasIds) return byNumber;
  const withId = (/** @type {(id: string) => string} */ fold) =>
    all.filter((n) => ["", "#"].some((s) => fold(s + data.segments[n].labels[0]) === fold(text)));
  const exact = withId((id) => id);
  return exact.length ? exact : withId((id) => id.toLowerCase());
}

/** @param {number[]} positions */
export function applySearch(positions) {
  const pattern = query();
  if (!pattern) return controls.search.value.trim() ? [] : positions;
  searchable ??= data.segments.map(({ source, references, labels }) =>
    [source, ...references.map((reference) => reference?.[0]), ...labels].join("\0").normalize(),
  );
  const [shared, systems] = [searchable, shownSystems()];
  const has = (/** @type {string} */ text) => text.search(pattern) >= 0;
  return positions.filter(
    (n) => has(shared[n]) || systems.some((s) => has(data.segments[n].outputs[s][0].normalize())),
  );
}

/** @param {number[]} positions */
export function applySort(positions) {
  const order = controls.sort.value;
  if (order === "order" || !data.metrics.length) return positions;
  const { scores, sign } = data.metrics[controls.metric.selectedIndex];
  const [a, b] = [scores[controls.a.selectedIndex], scores[controls.b.selectedIndex]];
  const key = (/** @type {number} */ n) => {
    const [ours, theirs] = [a[n], order === "worst" ? 0 : b[n]];
    if (ours === null || theirs === null) return Number.MAX_VALUE;
    return sign * (order === "a-leads" ? theirs - ours : ours - theirs);
  };
  return [...positions].sort((x, y) => key(x) - key(y));
}

/** Offer the groups, the filters of system A, and whichever is chosen. */
export function fillFilter() {
  const chosen = subset();
  const offered = data.selections.filter(
    ({ systems, topic, steps }) =>
      steps.length && (topic ? systems[0] === controls.a.selectedIndex : !systems.length),
  );
  const options = [...new Set(chosen ? [...offered, chosen] : offered)].map(
    (own) => new Option(`${labelOf(own)} (${own.total})`, keyOf(own)),
  );
  controls.filter.replaceChildren(new Option("All segments", ""), ...options);
  controls.filter.value = chosen ? keyOf(chosen) : "";
}
