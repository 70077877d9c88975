// Draws the help that guide.py writes.
import { element, get, picture, withTiles } from "./board.js";

const MARKS = { "+": "new", "~": "moved" };
let shown;

export function showHelp(topics) {
  if (shown === (shown = JSON.stringify(topics))) return;
  get("topics").replaceChildren(...topics.map(([heading, lines]) =>
    element("section", { className: heading === "Keys" ? "keys" : "" },
      element("h2", {}, heading),
      ...lines.map((line) => element("p", {}, ...withMelds(line))))));
}

export function withMelds(line) {
  return line.split(/([[{].*?[\]}])/).flatMap((part, index) => (index % 2 ? meld(part) : withTiles(part)));
}

function meld(text) {
  const pieces = [...text.matchAll(/([+~]?)(\w+)(?:=(\w+))?/g)].map(([, sign, tile, face]) =>
    ({ tile, face, mark: MARKS[sign], locked: tile === "j" && text.startsWith("{") }));
  return element("span", { className: "example" }, ...pieces.map(picture));
}
