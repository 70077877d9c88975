// The replay: shows one frame, and steps between them.
import { element, get, optionRows, picture } from "./board.js";
import { showCurves, valueCurves } from "./curve.js";

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const { frames, melds, names, shelves, tiles } = await unpack(get("game").textContent);
const slider = get("slider");
const view = get("view"); // option 0 shows all racks, option n is seat n - 1
const lastFrame = frames.length - 1;
const allCurves = valueCurves(frames, names);

const mayWatch = (seat) => view.selectedIndex === 0 || view.selectedIndex === seat + 1;
// Another seat's picks change nothing that this seat sees, so they are skipped.
const isStep = (frame) => !frame.picking || mayWatch(frame.player);
const row = (className, pieces, style) => element("div", { className, style }, ...pieces.map(picture));

function show() {
  const index = slider.valueAsNumber;
  const frame = frames[index];
  const mayLook = mayWatch(frame.player);
  showBoard(frame);
  get("counter").textContent = `${index} / ${lastFrame}`;
  get("news").textContent = frame.news || "None yet.";
  get("mover").textContent = frame.status || `Next move of ${names[frame.player]}`;
  get("move").textContent = frame.status || mayLook ? frame.move : "hidden from this seat";
  get("policy").hidden = !mayLook || frame.options.length === 0;
  get("options").replaceChildren(...optionRows(mayLook ? frame.options : [], frame.move));
  showCurves(allCurves.filter(({ seat }) => mayWatch(seat)), index, lastFrame);
}

function showBoard(frame) {
  get("standing").textContent = frame.title;
  get("offers").replaceChildren(...frame.offers.map((id) =>
    element("div", {}, shelves[id].label, row("rack", shelves[id].pieces))));
  get("table").replaceChildren(...frame.melds.map((id) =>
    row("meld", melds[id].pieces, { "--area": melds[id].area })));
  get("shelves").replaceChildren(...frame.views[view.selectedIndex].map((id) => {
    const { label, pieces, toMove } = shelves[id];
    return element("div", {}, element("p", { className: toMove ? "to-move" : "" }, label), row("rack", pieces));
  }));
}

// Goes to a frame, or if that is skipped, to the next one in `direction`.
function go(index, direction = -1) {
  index = Math.min(Math.max(index, 0), lastFrame);
  while (!isStep(frames[index])) index += direction;
  slider.value = index;
  show();
  writeAddressSoon();
}

function look(option) {
  if (option < view.length) view.selectedIndex = option;
  go(slider.valueAsNumber);
}

function stepMove(direction) {
  go(slider.valueAsNumber + direction, direction);
}

function stepTurn(direction) {
  const index = slider.valueAsNumber;
  const turn = direction > 0 ? frames[index].turn + 1 : frames[Math.max(index - 1, 0)].turn;
  const start = frames.findIndex((frame) => frame.turn >= turn);
  go(start < 0 ? lastFrame : start);
}

// Browsers rate-limit changes of the address, and a notebook's frame has none.
let addressTimer;
function writeAddressSoon() {
  if (location.protocol === "about:") return;
  const seat = view.selectedIndex === 0 ? "all" : view.selectedIndex - 1;
  const address = `#move=${slider.value}&seat=${seat}`;
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", address), 100);
}

function readAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const option = ["all", ...names.keys()].map(String).indexOf(asked.get("seat"));
  if (option >= 0) view.selectedIndex = option;
  go(parseInt(asked.get("move"), 10) || 0);
}

function meaningOf({ key, shiftKey }) {
  const step = shiftKey ? stepTurn : stepMove;
  const keys = { ArrowLeft: () => step(-1), ArrowRight: () => step(1) };
  const scrollingKeys = {
    ArrowUp: () => stepTurn(-1),
    ArrowDown: () => stepTurn(1),
    Home: () => go(0),
    End: () => go(lastFrame),
  };
  const scrolls = document.documentElement.scrollHeight > innerHeight;
  if (/^[0-4]$/.test(key)) return () => look(Number(key));
  return keys[key] ?? (scrolls ? undefined : scrollingKeys[key]);
}

document.addEventListener("keydown", (event) => {
  const isMenuKey = event.target === view && /^(ArrowUp|ArrowDown|Home|End)$/.test(event.key);
  const meaning = meaningOf(event);
  if (!meaning || isMenuKey || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault(); // or a focused slider or menu would move as well
  meaning();
});
get("previous-turn").addEventListener("click", () => stepTurn(-1));
get("previous").addEventListener("click", () => stepMove(-1));
get("next").addEventListener("click", () => stepMove(1));
get("next-turn").addEventListener("click", () => stepTurn(1));
slider.addEventListener("input", () => go(slider.valueAsNumber));
view.addEventListener("change", () => look(view.selectedIndex));
window.addEventListener("hashchange", readAddress);
get("curves").onpointerdown = get("curves").onpointermove = ({ buttons, clientX }) => {
  const { left, width } = get("curves").getBoundingClientRect();
  if (buttons) go(Math.round(((clientX - left) / width) * lastFrame));
};

document.body.insertAdjacentHTML("beforeend", tiles); // our own SVG, which holds no one's text
readAddress();
