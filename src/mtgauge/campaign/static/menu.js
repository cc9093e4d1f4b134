/** The menu beside a selection: first the severity, then the category from one searchable list. */

import { button, capitalize, isComposing, make, newId } from "./dom.js";

/**
 * The categories that have every word of the query. The one with that very code comes first, and
 * then those whose own name begins with it.
 * @param {Category[]} categories
 * @param {string} query
 */
function matching(categories, query) {
  const typed = query.trim().toLowerCase();
  /** @param {Category} category */
  const closeness = ({ name, code, description }) => {
    const path = name.toLowerCase();
    const words = typed.split(/\s+/);
    if (code === typed) return 4;
    if (path.slice(path.lastIndexOf("/") + 1).startsWith(typed)) return 3;
    if (words.every((word) => path.includes(word))) return 2;
    return Number(words.every((word) => `${path} ${description.toLowerCase()}`.includes(word)));
  };
  return categories.filter(closeness).sort((a, b) => closeness(b) - closeness(a));
}

export class Menu {
  /** @type {Category[]} */
  #found = [];
  #active = -1;
  #severity = "";
  #suggested = "";

  /**
   * @param {Form} form
   * @param {object} actions
   * @param {(severity: string, category: string) => void} actions.choose
   * @param {() => void} actions.remove
   * @param {() => void} actions.cancel
   */
  constructor(form, { choose, remove, cancel }) {
    this.form = form;
    this.choose = choose;
    this.title = make("bdi", { class: "quote" });
    this.severities = form.severities.map(({ name, description }, at) => {
      const options = { key: `${at + 1}`, class: name };
      const element = button(capitalize(name), () => this.pickSeverity(at), options);
      element.title = description;
      return element;
    });
    this.remove = button("Remove", remove, { key: "Del" });
    this.list = make("ul", {
      role: "listbox",
      id: newId(),
      "aria-label": "Categories",
      tabindex: -1,
    });
    this.search = make("input", {
      type: "text",
      role: "combobox",
      placeholder: "Category: type its code, or search",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      "aria-label": "Category",
      "aria-expanded": "true",
      "aria-autocomplete": "list",
      "aria-controls": this.list.id,
    });
    this.search.addEventListener("input", () => this.#filter());
    this.search.addEventListener("keydown", (event) => this.#key(event));
    this.categories = make("div", { class: "categories" }, this.search, this.list);
    this.element = make(
      "div",
      { class: "menu", role: "group", "aria-label": "Describe the error", hidden: true },
      make("div", { class: "title" }, this.title, button("×", cancel, { name: "Cancel" })),
      make("div", { class: "buttons" }, ...this.severities, this.remove),
      this.categories,
    );
  }

  /**
   * @param {string} title
   * @param {{ left: number, bottom: number }} beneath A box on the screen.
   * @param {{ severity?: string, category?: string }} known Of a mark that is being changed.
   */
  open(title, beneath, { severity = "", category = "" }) {
    this.title.textContent = title;
    this.remove.hidden = !severity;
    this.categories.hidden = true;
    this.#suggested = category;
    this.#showSeverity(severity);
    this.element.hidden = false;
    delete this.element.dataset.edge;
    const frame = (this.element.offsetParent ?? document.body).getBoundingClientRect();
    const left = Math.min(beneath.left - frame.left, frame.width - this.element.offsetWidth - 8);
    this.element.style.left = `${Math.max(left, 0)}px`;
    this.element.style.top = `${beneath.bottom - frame.top + 6}px`;
  }

  /**
   * Hold the menu at the screen's far edge from a word, if it is not wholly in sight where it is.
   * Scrolling to it would move the page under the finger.
   * @param {DOMRect} word
   */
  keepInSight(word) {
    if (this.element.getBoundingClientRect().bottom <= innerHeight) return;
    this.element.dataset.edge = word.top > 0.55 * innerHeight ? "top" : "bottom";
    this.element.style.left = this.element.style.top = "";
  }

  close() {
    this.element.hidden = true;
  }

  /** @param {number} position */
  pickSeverity(position) {
    const severity = this.form.severities[position]?.name;
    if (!severity) return;
    if (!this.form.categories.length) return this.choose(severity, "");
    this.#showSeverity(severity);
    this.categories.hidden = false;
    this.search.value = "";
    this.#filter();
    // On a tablet the keyboard would come up and cover the list.
    if (!matchMedia("(pointer: coarse)").matches || document.querySelector(":focus-visible")) {
      this.search.focus({ preventScroll: true });
    }
    this.element.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} severity */
  #showSeverity(severity) {
    this.#severity = severity;
    for (const [at, { name }] of this.form.severities.entries()) {
      this.severities[at].setAttribute("aria-pressed", String(name === severity));
    }
  }

  #filter() {
    const query = this.search.value;
    this.#found = matching(this.form.categories, query);
    const options = this.#found.map(({ name, code, description }) => {
      const cut = name.lastIndexOf("/") + 1;
      const option = make(
        "li",
        { role: "option", id: newId(), title: description },
        make("kbd", {}, code),
        make("span", { class: "muted" }, name.slice(0, cut)),
        name.slice(cut),
        description && make("small", {}, description),
      );
      option.addEventListener("click", () => this.choose(this.#severity, name));
      return option;
    });
    this.list.replaceChildren(...options);
    // Nothing is chosen beforehand, or haste would favour the first category.
    this.#activate(query ? 0 : this.#found.findIndex(({ name }) => name === this.#suggested));
  }

  /** @param {number} position */
  #activate(position) {
    this.#active = Math.min(position, this.#found.length - 1);
    const options = [...this.list.children];
    for (const [at, option] of options.entries()) {
      option.setAttribute("aria-selected", String(at === this.#active));
    }
    this.search.setAttribute("aria-activedescendant", options[this.#active]?.id ?? "");
    options[Math.max(this.#active, 0)]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (isComposing(event)) return;
    const chosen = this.#found[this.#active];
    if (event.key === "ArrowDown") this.#activate(this.#active + 1);
    else if (event.key === "ArrowUp") this.#activate(Math.max(this.#active - 1, 0));
    else if (event.key !== "Enter") return;
    else if (chosen) this.choose(this.#severity, chosen.name);
    event.preventDefault();
    event.stopPropagation();
  }
}
