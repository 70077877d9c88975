// Playing by keyboard. A button's letter is its data-key.
import { get, letterOf } from "./board.js";
import { choose, chooseFrom, chosen, idOf, tilesIn, toggle } from "./choice.js";
import { put } from "./link.js";
import { nearest } from "./places.js";

document.addEventListener("keydown", (event) => {
  const isElsewhere = event.target.matches("select") || document.querySelector("dialog[open], .starting");
  if (isElsewhere || event.altKey || event.ctrlKey || event.metaKey) return;
  const meaning = meaningOf(event);
  if (!meaning) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) meaning();
});
// A click with no pointer behind it comes from Space, or from a screen reader.
document.addEventListener("click", ({ target, detail, pointerType }) => {
  const tile = target.closest("[data-id]");
  if (tile && detail === 0 && !pointerType) toggle(tile);
});

function meaningOf({ key, code, shiftKey, target }) {
  const letter = letterOf({ key, code });
  const tile = target.closest("[data-id]");
  const putIn = (to, near = null) => () => chosen().length && put(chosen(), { to, near, after: !shiftKey });
  if (key.startsWith("Arrow") && !target.closest("aside, #result")) return () => neighbour(tile, key)?.focus();
  if (key === "Escape") return () => choose([]);
  if (key === "Backspace" || key === "Delete") return putIn("rack");
  if (letter === "n") return putIn("table");
  if (tile && key === " " && shiftKey) return () => chooseFrom(tile);
  if (tile && key === "Enter" && chosen().length && !chosen().includes(idOf(tile))) {
    return putIn(tile.closest(".meld") ? "meld" : "rack", idOf(tile));
  }
  const buttons = [...document.querySelectorAll("[data-key]:not([hidden])")];
  const button = buttons.find(({ dataset }) => dataset.key === letter);
  return button && (() => button.click());
}

function neighbour(tile, key) {
  const tiles = tilesIn(document);
  if (!tile) return tilesIn(get("rack"))[0] ?? tiles[0];
  if (key === "ArrowLeft") return tiles[tiles.indexOf(tile) - 1];
  if (key === "ArrowRight") return tiles[tiles.indexOf(tile) + 1];
  // The rack counts as below the whole table, however far that is scrolled.
  const line = (other) => other.closest(".meld")?.offsetTop ?? 1e6 + other.offsetTop;
  const direction = key === "ArrowDown" ? 1 : -1;
  const gap = (other) => direction * (line(other) - line(tile));
  const least = Math.min(...tiles.map(gap).filter((size) => size > 0));
  const { x, y, width } = tile.getBoundingClientRect();
  return nearest(tiles.filter((other) => gap(other) === least), x + width / 2, y);
}
