// The replay: shows one frame, and steps between them.
import { element, get, letterOf, nameTag, optionRows, outcomeWords, picture, turnWords, withTiles } from "./board.js";
import { showCurves, valueCurves, watchCurves } from "./curve.js";
import { nextMistake, showReview } from "./review.js";

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const { frames, melds, mistakes, names, shelves, summaries, tiles, unit } = await unpack(get("game").textContent);
const slider = get("slider");
const view = get("view"); // option 0 shows all racks, option n is seat n - 1
const lastFrame = frames.length - 1;
const allCurves = valueCurves(frames, names);
let pointed = null; // the move under the mouse, on the curve

const mayWatch = (seat) => view.selectedIndex === 0 || view.selectedIndex === seat + 1;
// Another seat's picks change nothing that this seat sees, so they are skipped.
const isStep = (frame) => !frame.picking || mayWatch(frame.player);
const mistakesInView = () => mistakes
  .map(([index, lines]) => ({ index, lines, seat: frames[index].player, turn: frames[index].turn }))
  .filter(({ seat }) => mayWatch(seat));
const row = (className, pieces, style) => element("div", { className, style }, ...pieces.map(picture));

function show() {
  const index = slider.valueAsNumber;
  const frame = frames[index];
  const mayLook = mayWatch(frame.player);
  showBoard(frame);
  get("counter").textContent = `${index} / ${lastFrame}`;
  get("news").replaceChildren(...newsWords(frame.news));
  if (frame.status) {
    get("mover").textContent = outcomeWords(frame.status);
    get("move").textContent = frame.move; // the scores, whose names must not become tiles
  } else {
    get("mover").replaceChildren("To move: ", nameTag("span", names[frame.player], names));
    get("move").replaceChildren(...withTiles(mayLook ? frame.move : "hidden from this seat"));
  }
  get("moves").classList.toggle("roomy", frames.some(({ options, player }) => options.length && mayWatch(player)));
  get("policy").hidden = !mayLook || frame.options.length === 0;
  get("options").replaceChildren(...optionRows(mayLook ? frame.options : [], frame.move));
  showValues();
  const inView = summaries.map((text, seat) => ({ text, seat })).filter(({ seat }) => mayWatch(seat));
  showReview(inView, mistakesInView(), names, { now: index, turn: frame.turn });
}

// The news begins with a name, which stays text.
function newsWords(news) {
  const [name] = names.filter((each) => news.startsWith(`${each} `)).sort((a, b) => b.length - a.length);
  return news ? turnWords(name, names, news.slice(name.length + 1)) : ["None yet."];
}

function showValues() {
  const curves = allCurves.filter(({ seat }) => mayWatch(seat));
  showCurves(curves, mistakesInView(), names, { now: slider.valueAsNumber, pointed, last: lastFrame, unit });
}

function showBoard(frame) {
  get("standing").textContent = outcomeWords(frame.title);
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

function stepMistake(direction) {
  const mistake = nextMistake(mistakesInView(), slider.valueAsNumber, direction);
  if (mistake) go(mistake.index);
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

// Up and Down are left to scroll the page. A digit or a letter may go by its key's place, on any layout.
function meaningOf({ key, code, shiftKey }) {
  const step = shiftKey ? stepTurn : stepMove;
  const [, digit] = key.match(/^([0-4])$/) ?? code.match(/^Digit([0-4])$/) ?? [];
  if (digit) return () => look(Number(digit));
  const direction = { n: 1, p: -1 }[letterOf({ key, code })];
  if (direction) return () => stepMistake(direction);
  return { ArrowLeft: () => step(-1), ArrowRight: () => step(1), Home: () => go(0), End: () => go(lastFrame) }[key];
}

document.addEventListener("keydown", (event) => {
  const isMenuKey = event.target === view && /^(Home|End)$/.test(event.key);
  const meaning = meaningOf(event);
  if (!meaning || isMenuKey || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault(); // or a focused slider or menu would move as well
  meaning();
});
get("first").addEventListener("click", () => go(0));
get("previous-turn").addEventListener("click", () => stepTurn(-1));
get("previous").addEventListener("click", () => stepMove(-1));
get("next").addEventListener("click", () => stepMove(1));
get("next-turn").addEventListener("click", () => stepTurn(1));
get("last").addEventListener("click", () => go(lastFrame));
get("previous-mistake").addEventListener("click", () => stepMistake(-1));
get("next-mistake").addEventListener("click", () => stepMistake(1));
slider.addEventListener("input", () => go(slider.valueAsNumber));
view.addEventListener("change", () => look(view.selectedIndex));
window.addEventListener("hashchange", readAddress);
watchCurves(lastFrame, go, (move) => {
  pointed = move;
  showValues();
});

document.body.insertAdjacentHTML("beforeend", tiles); // our own SVG, which holds no one's text
readAddress();
