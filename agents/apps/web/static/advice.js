// "What would it do?": an agent's turn, with its value and the probabilities of each step.
import { element, get, optionRows, percent, signed, withTiles } from "./board.js";

let shown;

export function showAdvice({ advisers, game }) {
  const menu = get("adviser");
  if (!menu.length) menu.append(...advisers.map((name) => new Option(name, name)));
  const advice = game?.advice;
  get("follow").hidden = !advice?.canFollow;
  if (shown === (shown = JSON.stringify(advice))) return; // so that opened steps stay open
  get("advice").replaceChildren(...(advice ? parts(advice) : []));
}

export function showAdviceNote(text) {
  shown = undefined;
  get("advice").replaceChildren(element("p", {}, text));
}

function parts({ adviser, deeds, steps }) {
  const [{ value, options }] = steps;
  const turn = element("p", {}, element("b", {}, adviser), " ", ...withTiles(deeds));
  if (!options.length) return [turn, element("small", {}, "It has no probabilities and no value.")];
  const worth = value === null ? [] : [element("p", {}, "Value ", element("b", { id: "value" }, signed(value)))];
  return [turn, ...worth, ...steps.map(step)];
}

function step({ move, options }, index) {
  const [, probability] = options.find(([option]) => option === move) ?? [move, 0];
  const likely = options.filter(([option, chance]) => option === move || chance >= 0.001);
  return element("details", { open: index === 0 },
    element("summary", {}, ...withTiles(move), element("small", {}, ` ${percent(probability)}`)),
    element("ol", { className: "options" }, ...optionRows(likely, move, withTiles)));
}
