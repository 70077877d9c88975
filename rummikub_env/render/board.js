// What the replay and the page to play on share: tiles, names, numbers and keys.

const COLOURS = { k: "black", r: "red", b: "blue", o: "orange" };
const MARKS = { "+": "new", "~": "moved" };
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

// The same, with melds too, in the terminal's notation.
export function withMelds(line) {
  return line.split(/([[{][krboj\d+~= ]+[\]}])/).flatMap((part, index) => (index % 2 ? meldPicture(part) : withTiles(part)));
}

function meldPicture(text) {
  const pieces = [...text.matchAll(/([+~]?)(\w+)(?:=(\w+))?/g)].map(([, sign, tile, face]) =>
    ({ tile, face, mark: MARKS[sign], locked: tile === "j" && text.startsWith("{") }));
  return element("span", { className: "example" }, ...pieces.map(picture));
}

// The deeds of a turn, as they follow "you" or "would". A remark in brackets stays as it is.
export function plainVerbs(deeds) {
  return deeds.replace(/^[^(]*/, (words) => words.replace(/\b(take|draw|lay|discard|pass)e?s\b/g, "$1"));
}

// A person at the browser's table is called "You", which takes other verbs than a name does.
export const outcomeWords = (outcome) => outcome.replace(/\bYou wins\b/, "You win");

export function turnWords(name, names, deeds) {
  return [nameTag("b", name, names), " ", ...withTiles(name === "You" ? plainVerbs(deeds) : deeds)];
}

// A name that shrinks to fit, but keeps each letter or number at which it parts from another name.
export function nameTag(tag, name, names) {
  const units = (text) => text.match(/\d+|./gsu) ?? [];
  const own = units(name);
  const forks = names.map(units).map((other) => own.findIndex((unit, index) => unit !== other[index]));
  const parts = [];
  own.forEach((unit, index) => {
    const className = index > 1 && forks.includes(index) ? "fork" : ""; // a name's start is never cut
    if (parts.at(-1)?.className !== className) parts.push(element("span", { className }));
    parts.at(-1).textContent += unit;
  });
  return element(tag, { className: "name", title: name }, ...parts);
}

// Where a layout has no Latin letter on a key, the key's place decides.
export const letterOf = ({ key, code }) => (/^[a-z]$/i.test(key) ? key : (code.match(/^Key(.)$/)?.[1] ?? "")).toLowerCase();

export const signed = (value, digits = 2) => `${value > 0 ? "+" : ""}${value.toFixed(digits)}`;
export const percent = (probability) => `${(100 * probability).toFixed(1)}%`;

export function optionRows(options, chosen) {
  return options.map(([move, probability]) => {
    const cells = [element("span", {}, ...withTiles(move)), element("span", {}, percent(probability))];
    const style = { "--share": percent(probability) };
    return element("li", { className: move === chosen ? "chosen" : "", style }, ...cells);
  });
}
