// The tiles that the person has chosen, by id, in the order of choosing.

let ids = [];

export const chosen = () => ids;
export const idOf = (tile) => Number(tile.dataset.id);
export const tilesIn = (parent) => [...parent.querySelectorAll("button[data-id]")];

export function choose(newIds) {
  ids = [...new Set(newIds)];
  for (const tile of tilesIn(document)) tile.setAttribute("aria-pressed", ids.includes(idOf(tile)));
  document.dispatchEvent(new Event("choice"));
}

export function toggle(tile) {
  const id = idOf(tile);
  choose(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
}

// A tile, and all to its right in its meld or the rack.
export function chooseFrom(tile) {
  const row = tilesIn(tile.parentElement);
  choose([...ids, ...row.slice(row.indexOf(tile)).map(idOf)]);
}
