// What every page has: its sections, menus that switch between tables, exports, and copying.

import { addressWith, go, onView, scrollToPlace, view } from "./address.js";
import { download } from "./files.js";
import { prepareForPrint } from "./print.js";

for (const section of document.querySelectorAll("section")) {
  for (const [n, found] of section.querySelectorAll(".switch > label > select").entries()) {
    const menu = /** @type {HTMLSelectElement} */ (found);
    const key = n ? `${section.id}-${n + 1}` : section.id;
    const options = [...(menu.closest(".switch")?.querySelectorAll(":scope > .option") ?? [])];
    menu.addEventListener("change", () => {
      go(addressWith({ [key]: menu.selectedIndex ? menu.value : "" }, section.id));
    });
    onView(() => {
      const chosen = [...menu.options].findIndex((option) => option.value === view.choices[key]);
      menu.selectedIndex = Math.max(chosen, 0);
      for (const [at, option] of options.entries()) {
        option.toggleAttribute("hidden", at !== menu.selectedIndex);
      }
    });
  }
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

document.addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof HTMLElement)) return;
  const { export: extension, text = "", address } = target.dataset;
  if (extension) {
    download(target.parentElement?.firstElementChild?.textContent ?? "", extension, text);
  }
  if (target.matches("[data-copy]")) copy(target);
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (target instanceof HTMLAnchorElement && (address || target.matches("nav a"))) {
    event.preventDefault();
    go(address ?? addressWith({}, target.hash.slice(1)));
    scrollToPlace();
  }
});

prepareForPrint();
