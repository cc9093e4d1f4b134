// Handing the reader a file.

/**
 * @param {string} title
 * @param {string} extension
 * @param {string} text
 */
export function download(title, extension, text) {
  const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["table"];
  // Excel reads a CSV file as UTF-8 only if it has a byte-order mark.
  const content = new Blob([extension === "csv" ? "\ufeff" : "", `${text}\n`]);
  const link = document.createElement("a");
  link.download = `${name.join("-").slice(0, 80)}.${extension}`;
  link.href = URL.createObjectURL(content);
  link.click();
  URL.revokeObjectURL(link.href);
}

/**
 * A text that would pass for a formula gets an apostrophe, as in text/formulas.py.
 * @param {(string | number | null)[][]} rows
 */
export function asCsv(rows) {
  const field = (/** @type {string | number | null} */ cell) =>
    typeof cell === "string"
      ? `"${cell.replace(/^(?='*\s*[-=+@])/, "'").replaceAll('"', '""')}"`
      : (cell ?? "");
  return rows.map((row) => row.map(field).join(",")).join("\n");
}
