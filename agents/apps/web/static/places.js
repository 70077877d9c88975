// From a point on the screen to the place where tiles would go.
import { get } from "./board.js";
import { idOf, tilesIn } from "./choice.js";

export function nearest(tiles, x, y) {
  const distance = (tile) => {
    const { left, right, top, bottom } = tile.getBoundingClientRect();
    const [across, down] = [Math.max(left - x, x - right, 0), Math.max(top - y, y - bottom, 0)];
    return across + 20 * down; // a tile in the same line comes first
  };
  return tiles.reduce((best, tile) => (best && distance(best) <= distance(tile) ? best : tile), null);
}

// `to`, `near` and `after` are the server's words for a place. The elements are for showing it.
export function placeAt(x, y, moving) {
  const area = document.elementFromPoint(x, y)?.closest(".meld, #space, #table, #rack, #discard-pile");
  if (!area) return null;
  if (area.id === "discard-pile") return { area, to: "discard" };
  const others = tilesIn(area).filter((tile) => !moving.includes(idOf(tile)));
  const tile = nearest(others, x, y);
  if (area.matches(".meld") && !tile) return null; // the whole meld is being moved onto itself

  const box = tile?.getBoundingClientRect();
  const isPastAll = !tile || (area === get("table") && y > others.at(-1).getBoundingClientRect().bottom);
  const to = area === get("rack") ? "rack" : area.matches(".meld") ? "meld" : "table";
  if (isPastAll) return { area, to, near: null, after: true };
  return { area, tile, to, near: idOf(tile), after: x > box.left + box.width / 2 };
}
