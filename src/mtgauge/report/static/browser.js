// The segment browser: its pages, and what a click or a change of its controls does.

import { card } from "./browser-cards.js";
import { fillFilter, positionsOf, searched, sorted } from "./browser-filters.js";
import { element, MARKS } from "./browser-marks.js";
import { byId, controls, data, form, subset } from "./browser-state.js";

const PAGE_SIZE = 20;

let page = 0;
/** @type {HTMLElement | null} The figure that was selected last. */
let opener = null;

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
