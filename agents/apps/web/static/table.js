// Draws the melds and the rack.
import { element, get, picture } from "./board.js";
import { idOf, tilesIn } from "./choice.js";

const SIZES = [100, 92, 85, 78, 72, 66, 60, 50]; // percent
const calm = matchMedia("(prefers-reduced-motion: reduce)");

// `sameTiles` says that ids mean what they did, so that tiles can glide and keep the focus.
export function showTable({ rows, rack }, sameTiles) {
  const focused = document.activeElement.dataset.id;
  const boxes = [...document.querySelectorAll("[data-id]")].map((tile) => [idOf(tile), tile.getBoundingClientRect()]);
  const space = element("div", { id: "space" }, "New meld");
  get("table").replaceChildren(...rows.map(meld), space);
  get("rack").replaceChildren(...rack.map(tileButton));
  fitTiles();

  // Tab stops once on the table and once on the rack; the arrows do the rest.
  for (const area of ["table", "rack"]) tilesIn(get(area))[0]?.setAttribute("tabindex", 0);
  if (focused) {
    const same = sameTiles && tilesIn(document).find((tile) => tile.dataset.id === focused);
    (same || tilesIn(get("rack"))[0])?.focus({ preventScroll: true });
  }
  if (sameTiles && !calm.matches) glideFrom(new Map(boxes));
}

function tileButton(piece) {
  return element("button", { tabIndex: -1, dataset: { id: piece.id } }, picture(piece));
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

// Tiles are as large as they can be with none out of sight, down to a size that can still be read.
// The rack gives way to a crowded table too, but less.
export function fitTiles() {
  const [rack, table] = [get("rack"), get("table")];
  const scale = (area, percent) => area.style.setProperty("--fit", percent / 100);
  const fits = (area) => area.scrollHeight <= area.clientHeight && area.scrollWidth <= area.clientWidth;
  const rackSize = SIZES.find((size) => {
    scale(rack, size);
    return fits(rack);
  }) ?? SIZES.at(-1);
  for (const size of SIZES) {
    scale(table, size);
    scale(rack, Math.min(rackSize, size + 20));
    if (fits(table)) break;
  }
}

function glideFrom(boxes) {
  const moves = tilesIn(document).map((tile) => [tile, boxes.get(idOf(tile)), tile.getBoundingClientRect()]);
  for (const [tile, then, now] of moves) {
    if (!then || (then.x === now.x && then.y === now.y)) continue;
    const start = `translate(${then.x - now.x}px, ${then.y - now.y}px)`;
    tile.animate({ transform: [start, "none"] }, { duration: 160, easing: "ease-out" });
  }
}
