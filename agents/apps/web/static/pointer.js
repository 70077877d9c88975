// Dragging, tapping and holding tiles, with a mouse or a finger.
import { element, get } from "./board.js";
import { choose, chooseFrom, chosen, idOf, tilesIn, toggle } from "./choice.js";
import { put } from "./link.js";
import { placeAt } from "./places.js";

const SLOP = 7; // pixels that a tap may stray
const HOLD = 500; // milliseconds
const EDGE = 20; // pixels from the table's edge within which a drag scrolls it
const SPEED = 0.25; // of that scrolling, in pixels a millisecond

let press = null;

for (const area of [get("table"), get("rack")]) {
  area.addEventListener("pointerdown", begin);
  area.addEventListener("contextmenu", (event) => press && event.preventDefault());
  // Or Chrome takes a quick drag for a fling, and the next tap for its end.
  const keepTouch = (event) => press?.tile && !press.mayScroll && event.preventDefault();
  area.addEventListener("touchmove", keepTouch, { passive: false });
}
document.addEventListener("pointermove", move);
document.addEventListener("pointerup", end);
document.addEventListener("pointercancel", abandonPress);

export const isPressOnTable = () => Boolean(press?.isOnTable);

export function abandonPress() {
  setDown(dropPress()?.ghost);
}

function begin(event) {
  const { target, pointerId, pointerType, clientX: x, clientY: y } = event;
  const isOnScrollbar = target === event.currentTarget && event.offsetX >= target.clientWidth;
  if (!event.isPrimary || event.button !== 0 || isOnScrollbar || target.closest(".turn-joker")) return;
  abandonPress();
  const tile = target.closest("[data-id]");
  const isOnTable = Boolean(tile?.closest(".meld"));
  // Where there is more to see, a finger that goes up or down scrolls, unless its tile is chosen.
  const mayScroll = pointerType !== "mouse" && tile?.matches(".scrolls :not([aria-pressed=true])");
  press = { pointerId, tile, isOnTable, mayScroll, x, y, box: tile?.getBoundingClientRect() };
  if (isOnTable) {
    press.timer = setTimeout(() => {
      Object.assign(press, { isHeld: true, mayScroll: false });
      chooseFrom(tile);
    }, HOLD);
  }
}

function move({ pointerId, clientX: x, clientY: y }) {
  if (press?.pointerId !== pointerId) return;
  if (!press.ghost) {
    if (Math.hypot(x - press.x, y - press.y) < SLOP) return;
    const isSwipe = press.mayScroll && Math.abs(y - press.y) > Math.abs(x - press.x);
    if (!press.tile || isSwipe) return void dropPress();
    lift();
  }
  press.ghost.style.translate = `${x - press.x}px ${y - press.y}px`;
  press.at = [x, y];
  showPlace(placeAt(x, y, press.ids));
}

// Frame by frame, so that the table scrolls on while the pointer rests at its edge.
function scrollAtEdge(drag, then) {
  requestAnimationFrame((now) => {
    if (press !== drag) return;
    const [x, y] = drag.at;
    const { left, right, top, bottom } = get("table").getBoundingClientRect();
    const direction = (Math.abs(y - bottom) < EDGE) - (Math.abs(y - top) < EDGE);
    if (direction && left < x && x < right) {
      get("table").scrollTop += direction * SPEED * Math.min(now - (then ?? now), 50);
      showPlace(placeAt(x, y, drag.ids));
    }
    scrollAtEdge(drag, now);
  });
}

// The dragged tiles are copies that follow the pointer, while the real ones fade.
function lift() {
  clearTimeout(press.timer);
  press.mayScroll = false;
  scrollAtEdge(press);
  const id = idOf(press.tile);
  press.ids = chosen().includes(id) ? chosen() : [id];
  const tiles = press.ids.map((each) => tilesIn(document).find((tile) => idOf(tile) === each));
  const { left, top, width } = press.box;
  const style = { left: `${left - press.ids.indexOf(id) * width}px`, top: `${top}px`, "--tile": `${width}px` };
  press.ghost = element("div", { className: "ghost", style }, ...tiles.map((tile) => {
    const copy = tile.firstChild.cloneNode(true);
    copy.dataset.id = tile.dataset.id;
    tile.classList.add("lifted");
    return copy;
  }));
  document.body.append(press.ghost);
  document.body.setPointerCapture(press.pointerId);
}

async function end(event) {
  if (press?.pointerId !== event.pointerId) return;
  const { ghost, ids, tile, isHeld } = dropPress();
  if (ghost) {
    const place = placeAt(event.clientX, event.clientY, ids);
    if (place) await put(ids, place);
    setDown(ghost);
  } else if (!isHeld) {
    tap(tile, event);
  }
}

// A tap chooses a tile, unless it is on a meld that the chosen tiles could go to.
function tap(tile, { clientX, clientY, shiftKey, ctrlKey, metaKey }) {
  const meld = tile?.closest(".meld");
  const isElsewhere = meld && chosen().length && !meld.querySelector("[aria-pressed=true]");
  if (tile && shiftKey) return chooseFrom(tile);
  if (tile && (!isElsewhere || ctrlKey || metaKey)) return toggle(tile);
  const place = placeAt(clientX, clientY, chosen());
  if (place && chosen().length) put(chosen(), place);
  else choose([]);
}

function setDown(ghost) {
  ghost?.remove();
  for (const tile of tilesIn(document)) tile.classList.toggle("lifted", Boolean(press?.ids?.includes(idOf(tile))));
}

function dropPress() {
  const ended = press;
  press = null;
  clearTimeout(ended?.timer);
  showPlace(null);
  return ended;
}

function showPlace(place) {
  for (const name of ["target", "before", "after"]) document.querySelector(`.${name}`)?.classList.remove(name);
  place?.area.classList.add("target");
  if (place?.to !== "table") place?.tile?.classList.add(place.after ? "after" : "before");
}
