// Tiles, and a policy's probabilities, as elements. The replay and the page to play on share them.

const COLOURS = { k: "black", r: "red", b: "blue", o: "orange" };
const SVG = "http://www.w3.org/2000/svg";

export const get = (id) => document.getElementById(id);

// Strings among the children become text, so a name can never be taken for markup.
export function element(tag, { dataset, style = {}, ...properties }, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.dataset, dataset);
  for (const [name, value] of Object.entries(style)) made.style.setProperty(name, value);
  made.append(...children);
  return made;
}

export function figure(tag, attributes, ...children) {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const spoken = (tile) => (tile === "j" ? "joker" : `${COLOURS[tile[0]]} ${tile.slice(1)}`);

// The pictures are those of the #tiles element, under the names that markup.py gives them.
export function picture({ tile, face, mark = "none", locked }) {
  const name = tile ? [tile, face, mark, locked && "locked"].filter(Boolean).join("-") : "face-down";
  const label = tile ? spoken(tile) + (face ? ` as ${spoken(face)}` : "") : "face down";
  const attributes = { class: `tile ${mark}`, viewBox: "0 0 28 36", role: "img", "aria-label": label };
  return figure("svg", attributes, figure("use", { href: `#${name}` }));
}

// A sentence of ours, with a small picture in place of each tile that it names.
export function withTiles(sentence) {
  return sentence.split(/'?\b(j=[krbo]\d+|[krbo]\d+|j)\b'?/).map((part, index) => {
    const [tile, face] = part.split("=");
    return index % 2 ? picture({ tile, face }) : part;
  });
}

export const signed = (value) => `${value < 0 ? "" : "+"}${value.toFixed(2)}`;
export const percent = (probability) => `${(100 * probability).toFixed(1)}%`;

export function optionRows(options, chosen, words = (move) => [move]) {
  return options.map(([move, probability]) => {
    const cells = [element("span", {}, ...words(move)), element("span", {}, percent(probability))];
    const style = { "--share": percent(probability) };
    return element("li", { className: move === chosen ? "chosen" : "", style }, ...cells);
  });
}
