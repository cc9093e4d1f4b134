// Opens a language pair's report, which the page holds compressed, when the address names it.
// The address is then #pair=de&…, and the rest of it is the view of that report.

import { go, onView, record, view } from "./address.js";

const viewer = /** @type {HTMLDialogElement} */ (document.getElementById("pair-viewer"));
const pairMenu = /** @type {HTMLSelectElement} */ (viewer.querySelector("select"));

/** @param {string} packed gzip in base 64 */
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Blob([await new Response(stream).arrayBuffer()], { type: "text/html" });
}

const ofPair = (/** @type {string} */ pair) => new URLSearchParams({ pair }).toString();
const innerView = () => view.text.replace(/(^|&)pair=[^&]*/, "").replace(/^&/, "");

async function showPair() {
  const { pair } = view.choices;
  const shown = viewer.querySelector("iframe");
  if (shown && shown.dataset.pair === pair) {
    return shown.contentWindow?.postMessage(innerView(), "*");
  }
  const packed = [...document.querySelectorAll("script[data-pair]")].find(
    (script) => script.getAttribute("data-pair") === pair,
  );
  const page = packed && (await unpack(packed.textContent ?? ""));
  if (pair !== view.choices.pair) return;
  // A new frame each time, as loading into an old one would add a step to the history.
  const old = viewer.querySelector("iframe");
  if (old) URL.revokeObjectURL(old.src.split("#")[0]);
  old?.remove();
  if (!page) return viewer.close();
  const frame = document.createElement("iframe");
  frame.title = `The report of ${pair}`;
  frame.name = `${location.href.split("#")[0]}#${ofPair(pair)}&`;
  frame.dataset.pair = pair;
  frame.src = `${URL.createObjectURL(page)}#${innerView()}`;
  pairMenu.value = pair;
  if (!viewer.open) viewer.showModal();
  viewer.append(frame);
}

addEventListener("message", ({ source, data }) => {
  const frame = viewer.querySelector("iframe");
  if (!frame?.dataset.pair || source !== frame.contentWindow) return;
  record([ofPair(frame.dataset.pair), data.text].filter(Boolean).join("&"), data.replaces);
});
// The section stays, as the other choices may mean nothing in another pair.
pairMenu.addEventListener("change", () => {
  const [place] = innerView().match(/^[a-z-]+(?=&|$)/) ?? [];
  go([ofPair(pairMenu.value), place].filter(Boolean).join("&"));
});
viewer.addEventListener("cancel", () => {
  location.hash = "systems-by-pairs";
});
onView(showPair);
