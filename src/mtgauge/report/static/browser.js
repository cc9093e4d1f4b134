// The segment browser. Its controls change the address, and it shows what the address says.

import { addressWith, go, onView, scrollToPlace, view } from "./address.js";
import { card } from "./browser-cards.js";
import {
  applySearch,
  applySort,
  fillFilter,
  namedInSearch,
  positionsOf,
} from "./browser-filters.js";
import { element, MARKS } from "./browser-marks.js";
import { byId, choose, controls, data, form, keyOf, subset } from "./browser-state.js";
import { coverage, exportList, status } from "./browser-summary.js";

const PAGE_SIZE = 20;
// The menus as the page has them, which the address leaves out.
const USUAL = Object.fromEntries(
  ["a", "b", "sort", "metric", "marks"].map((name) => [name, controls[name].value]),
);

let page = 0;
/** @type {number[]} */
let listed = [];
/** @type {HTMLElement | null} The figure that was selected last. */
let opener = null;
/** The address after the last keystroke. Typing on is no new step of the history. */
let typed = "#";
/** What the list shows, so that a change elsewhere on the page leaves it alone. */
let rendered = "";

function setControls() {
  const { choices } = view;
  for (const [name, usual] of Object.entries(USUAL)) {
    controls[name].value = choices[name] ?? usual;
    if (controls[name].selectedIndex < 0) controls[name].value = usual;
  }
  controls.all.checked = Boolean(choices.all);
  controls.search.value = choices.segment ? `#${choices.segment}` : (choices.search ?? "");
  page = (Number.parseInt(choices.page, 10) || 1) - 1;
  choose(choices.filter);
  fillFilter();
}

/** What the controls have chosen, on the first page. */
function readControls(filter = controls.filter.value) {
  const [, segment = ""] = controls.search.value.match(/^#(\d+)$/) ?? [];
  const menus = Object.entries(USUAL).map(([name, usual]) => {
    // With a filter the systems are named, so that the link outlasts a change of the ranking.
    const isSaid = controls[name].value !== usual || (filter && ["a", "b"].includes(name));
    return [name, isSaid ? controls[name].value : ""];
  });
  const [search, all] = [segment ? "" : controls.search.value, controls.all.checked ? "1" : ""];
  return { filter, ...Object.fromEntries(menus), all, search, segment, page: "" };
}

function render() {
  const chosen = subset();
  const filtered = chosen ? positionsOf(chosen) : [...data.segments.keys()];
  const first = namedInSearch();
  listed = [...new Set([...first, ...applySort(applySearch(filtered))])];
  const pages = Math.max(1, Math.ceil(listed.length / PAGE_SIZE));
  page = Math.max(0, Math.min(page, pages - 1));
  const onPage = listed.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  byId("list").replaceChildren(...onPage.map((n) => card(n, chosen?.words?.[filtered.indexOf(n)])));

  const outside = first.filter((n) => !filtered.includes(n));
  const isNarrowed = Boolean(chosen || controls.search.value);
  byId("status").textContent = status(listed.length, outside);
  byId("coverage").textContent = coverage();
  byId("segments").classList.toggle("narrowed", isNarrowed || controls.sort.value !== "order");
  byId("clear").hidden = !isNarrowed;
  byId("export").hidden = !listed.length;
  byId("pages").hidden = pages === 1;
  byId("page").textContent = `Page ${page + 1} of ${pages}`;
  byId("previous").toggleAttribute("disabled", page === 0);
  byId("next").toggleAttribute("disabled", page === pages - 1);
  const hasMarks = data.references.length || controls.marks.value === "people";
  const names = hasMarks ? Object.values(MARKS[controls.marks.value]) : [];
  byId("legend").replaceChildren(...names.map((name) => element("span", `error ${name}`, name)));
}

onView(() => {
  setControls();
  byId("back").hidden = !opener;
  const wanted = JSON.stringify([readControls(), page]);
  if (wanted !== rendered) render();
  rendered = wanted;
});

/** @param {Record<string, string>} changes */
function showFromTheTop(changes) {
  go(addressWith(changes, "segments"));
  scrollToPlace();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  const isTyping = target === controls.search;
  go(addressWith(readControls(), "segments"), isTyping && view.text === typed);
  typed = isTyping ? view.text : "#";
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement) || target.dataset.selection === undefined) return;
  const chosen = data.selections[Number(target.dataset.selection)];
  const [a = controls.a.selectedIndex, b = controls.b.selectedIndex] = chosen.systems;
  controls.b.selectedIndex = b === a ? controls.a.selectedIndex : b;
  controls.a.selectedIndex = a;
  controls.search.value = "";
  if (chosen.errorClass) controls.marks.value = "classes";
  if (chosen.marked) controls.marks.value = "people";
  if (chosen.label.endsWith(" first")) controls.sort.value = "order";
  opener = target;
  showFromTheTop(readControls(keyOf(chosen)));
});

byId("back").addEventListener("click", () => {
  opener?.scrollIntoView({ block: "center" });
  opener?.focus({ preventScroll: true });
});
byId("clear").addEventListener("click", () => {
  [controls.search.value, opener] = ["", null];
  showFromTheTop(readControls(""));
});
byId("export").addEventListener("click", () => exportList(listed));
for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
  byId(id).addEventListener("click", () => {
    showFromTheTop({ page: page + step ? `${page + step + 1}` : "" });
  });
}
