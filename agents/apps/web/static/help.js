// Draws the help that guide.py writes.
import { element, get, withMelds } from "./board.js";

let shown;

export function showHelp(topics) {
  if (shown === (shown = JSON.stringify(topics))) return;
  get("topics").replaceChildren(...topics.map(([heading, lines]) =>
    element("section", { className: heading === "Keys" ? "keys" : "" },
      element("h2", {}, heading),
      ...lines.map((line) => element("p", {}, ...withMelds(line))))));
}
