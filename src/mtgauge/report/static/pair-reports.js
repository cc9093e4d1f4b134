// Opens a language pair's report, which the page holds compressed, when the address names it.

const viewer = /** @type {HTMLDialogElement} */ (document.getElementById("pair-viewer"));
const menu = /** @type {HTMLSelectElement} */ (viewer.querySelector("select"));

/** @param {string} packed gzip in base 64 */
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Blob([await new Response(stream).arrayBuffer()], { type: "text/html" });
}

const wantedPair = () => new URLSearchParams(location.hash.slice(1)).get("pair");

async function showPair() {
  const pair = wantedPair();
  const packed = [...document.querySelectorAll("script[data-pair]")].find(
    (script) => script.getAttribute("data-pair") === pair,
  );
  const page = packed && (await unpack(packed.textContent ?? ""));
  if (pair !== wantedPair()) return;
  // A new frame each time, as loading into an old one would add a step to the history.
  const old = viewer.querySelector("iframe");
  if (old) URL.revokeObjectURL(old.src);
  old?.remove();
  if (!page || pair === null) return viewer.close();
  const frame = document.createElement("iframe");
  frame.title = `The report of ${pair}`;
  frame.src = URL.createObjectURL(page);
  viewer.append(frame);
  menu.value = pair;
  if (!viewer.open) viewer.showModal();
}

menu.addEventListener("change", () => {
  location.hash = new URLSearchParams({ pair: menu.value }).toString();
});
viewer.addEventListener("cancel", () => {
  location.hash = "systems-by-pairs";
});
addEventListener("hashchange", showPair);
showPair();
