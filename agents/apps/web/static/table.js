// Draws the melds and the rack.
import { element, get, picture } from "./board.js";
import { idOf, tilesIn } from "./choice.js";
import { nearest } from "./places.js";

const SIZES = [100, 92, 85, 78, 72, 66, 60, 50]; // percent
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const [table, rack] = [get("table"), get("rack")];
let shownRows = [];

// `sameTiles` says that ids mean what they did, so that tiles can glide.
export function showTable(game, sameTiles) {
  const refocus = focusKeeper(sameTiles);
  const boxes = [...document.querySelectorAll("[data-id]")].map((tile) => [idOf(tile), tile.getBoundingClientRect()]);
  table.replaceChildren(...game.rows.map(meld), element("div", { id: "space" }, "New meld"));
  rack.replaceChildren(...game.rack.map(tileButton));
  fitTiles();
  scrollToChange(game.rows);

  for (const area of [table, rack]) tilesIn(area)[0]?.setAttribute("tabindex", 0);
  refocus();
  if (sameTiles && !calm.matches) glideFrom(new Map(boxes));
}

function tileButton(piece) {
  return element("button", { tabIndex: -1, dataset: { id: piece.id, tile: piece.tile } }, picture(piece));
}

function meld({ pieces, fault, ambiguous }) {
  const properties = { className: fault ? "meld invalid" : "meld", title: fault, role: "group" };
  const row = element("div", properties, ...pieces.map(tileButton));
  if (ambiguous) {
    const title = "Let the joker stand for another tile";
    row.append(element("button", { className: "turn-joker", title, value: pieces[0].id }, "↻"));
  }
  return row;
}

// Gives a function that puts the focus back on the same tile, or else on the nearest to its place.
function focusKeeper(sameTiles) {
  const old = document.activeElement;
  const area = old.closest("#table, #rack");
  if (!area || area === old) return () => {};
  const { x, y, width, height } = old.getBoundingClientRect();
  const among = (selector, parent = area) => nearest([...parent.querySelectorAll(selector)], x + width / 2, y + height / 2);
  const { id, tile } = old.dataset;
  return () => {
    const same = !id ? among(".turn-joker") : sameTiles ? among(`button[data-id="${id}"]`, document) : among(`[data-tile="${tile}"]`);
    (same ?? among("[data-id]"))?.focus({ preventScroll: true });
  };
}

// Tiles are as large as they can be with none out of sight, down to a size that can still be read.
// The rack gives way to a crowded table too, but less.
function fitTiles() {
  const scale = (area, percent) => area.style.setProperty("--fit", percent / 100);
  const fits = (area) => area.scrollHeight <= area.clientHeight && area.scrollWidth <= area.clientWidth;
  const scrolled = table.scrollTop;
  const rackSize = SIZES.find((size) => {
    scale(rack, size);
    return fits(rack);
  }) ?? SIZES.at(-1);
  for (const size of SIZES) {
    scale(table, size);
    scale(rack, Math.min(rackSize, size + 20));
    if (fits(table)) break;
  }
  table.scrollTop = scrolled;
  [table, rack].forEach(signalHidden);
}

// -1 if much of an item is scrolled out above its area, 1 if below, and 0 if it is in sight.
function sideOf({ offsetTop, offsetHeight, parentElement: { scrollTop, clientHeight } }) {
  if (offsetTop + offsetHeight / 4 < scrollTop) return -1;
  return offsetTop + (offsetHeight * 3) / 4 > scrollTop + clientHeight ? 1 : 0;
}

function signalHidden(area) {
  const [selector, noun] = area === table ? [".meld", "meld"] : ["button", "tile"];
  const sides = [...area.querySelectorAll(selector)].map(sideOf);
  area.classList.toggle("scrolls", area.scrollHeight > area.clientHeight);
  [[-1, "▲"], [1, "▼"]].forEach(([side, arrow], index) => {
    const count = sides.filter((each) => each === side).length;
    const room = area === table && get("space") && sideOf(get("space")) === side && "room for a new meld";
    const hidden = count ? `${count} more ${noun}${count > 1 ? "s" : ""}` : room;
    get(`${area.id}-more`).children[index].textContent = hidden ? `${arrow} ${hidden}` : "";
  });
}

// If every meld that has just changed is out of sight, the table scrolls to the first.
function scrollToChange(rows) {
  const earlier = shownRows;
  shownRows = rows.map(({ pieces }) => pieces.map(({ tile }) => tile).join());
  const changed = [...table.querySelectorAll(".meld")].filter((_, index) => !earlier.includes(shownRows[index]));
  if (changed.length && changed.every(sideOf)) table.scrollTop = changed[0].offsetTop - table.clientHeight / 3;
}

function glideFrom(boxes) {
  const moves = tilesIn(document).map((tile) => [tile, boxes.get(idOf(tile)), tile.getBoundingClientRect()]);
  for (const [tile, then, now] of moves) {
    if (!then || (then.x === now.x && then.y === now.y)) continue;
    const start = `translate(${then.x - now.x}px, ${then.y - now.y}px)`;
    tile.animate({ transform: [start, "none"] }, { duration: 160, easing: "ease-out" });
  }
}

window.addEventListener("resize", fitTiles);
for (const area of [table, rack]) {
  area.addEventListener("scroll", () => signalHidden(area));
  new ResizeObserver(() => signalHidden(area)).observe(area);
  // Tab stops once on the table and once on the rack, where the focus last was. The arrows do the rest.
  area.addEventListener("focusin", ({ target }) => {
    if (target.dataset.id) for (const tile of tilesIn(area)) tile.tabIndex = tile === target ? 0 : -1;
  });
}
