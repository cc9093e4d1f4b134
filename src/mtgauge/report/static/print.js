// On paper nothing scrolls, so a table that is too wide is printed in parts, each with its names.

const LINE = 92; // characters, at the size of print.css
const PADDING = 1.5;

/** @param {string} text */
const widthOf = (text) => text.length + (text.match(/[\u2e80-\uffe6]/g)?.length ?? 0);

/**
 * The columns of each part. A heading may wrap, and the first column is in all.
 * @param {HTMLTableElement} table
 */
function partsOf(table) {
  const [header, ...rows] = [...table.rows].map((row) =>
    [...row.cells].map((cell) => (cell.matches(".bar") ? "" : (cell.textContent ?? "").trim())),
  );
  const [first, ...widths] = header.map((title, n) => {
    const texts = [...title.split(/(?<=[\s…-])/), ...rows.map((row) => row[n])];
    return PADDING + texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
  });
  const parts = [[0]];
  let used = first;
  for (const [n, width] of widths.entries()) {
    if (used + width > LINE && n > 0) {
      parts.push([0]);
      used = first;
    }
    parts[parts.length - 1].push(n + 1);
    used += width;
  }
  return parts;
}

function splitWideTables() {
  for (const table of document.querySelectorAll("table")) {
    const parts = table.matches(".wraps, .split, .part") ? [] : partsOf(table);
    if (parts.length < 2) continue;
    const copies = parts.map((columns) => {
      const copy = /** @type {HTMLTableElement} */ (table.cloneNode(true));
      for (const row of copy.rows) row.replaceChildren(...columns.map((n) => row.cells[n]));
      copy.classList.add("part");
      return copy;
    });
    table.classList.add("split");
    table.after(...copies);
  }
}

export function prepareForPrint() {
  addEventListener("beforeprint", splitWideTables);
  matchMedia("print").addEventListener("change", splitWideTables);
}
