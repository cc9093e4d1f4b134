// What every section has: menus that switch between tables, exports, and buttons that copy.

for (const menu of document.querySelectorAll(".switch > label > select")) {
  menu.addEventListener("change", () => {
    const options = menu.closest(".switch")?.querySelectorAll(":scope > .option") ?? [];
    const chosen = /** @type {HTMLSelectElement} */ (menu).selectedIndex;
    for (const [n, option] of [...options].entries()) {
      option.toggleAttribute("hidden", n !== chosen);
    }
  });
}

/** @param {HTMLElement} button */
function download(button) {
  const { export: extension, text } = button.dataset;
  const title = button.parentElement?.firstElementChild?.textContent ?? "";
  const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["table"];
  // Excel reads a CSV file as UTF-8 only if it has a byte-order mark.
  const content = new Blob([extension === "csv" ? "\ufeff" : "", `${text}\n`]);
  const link = document.createElement("a");
  link.download = `${name.join("-").slice(0, 80)}.${extension}`;
  link.href = URL.createObjectURL(content);
  link.click();
  URL.revokeObjectURL(link.href);
}

/** @param {HTMLElement} button */
async function copy(button) {
  const text = /** @type {Element} */ (button.previousElementSibling);
  getSelection()?.selectAllChildren(text);
  try {
    await navigator.clipboard.writeText(text.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected: copy it with the keyboard";
  }
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.matches("[data-export]")) download(target);
  if (target.matches("[data-copy]")) copy(target);
});
