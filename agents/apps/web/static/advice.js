// "What would it do?": an agent's turn, with its value and the probabilities of each step.
import { element, get, optionRows, percent, plainVerbs, signed, withTiles } from "./board.js";

let listed;
let shown;

export function showAdvice({ match: { advisers }, game }) {
  if (listed !== (listed = JSON.stringify(advisers))) {
    get("adviser").replaceChildren(...advisers.map((name) => new Option(name, name)));
  }
  const advice = game?.advice;
  get("follow").hidden = !advice?.canFollow;
  if (shown === (shown = JSON.stringify(advice ?? null))) return; // so that opened steps stay open
  get("advice").replaceChildren(...(advice ? parts(advice) : []));
}

export function showAdviceNote(text) {
  shown = undefined;
  get("follow").hidden = true;
  get("advice").replaceChildren(element("p", {}, text));
}

function parts({ failure, adviser, when, deeds, value, steps }) {
  if (failure) return [element("p", { className: "fault" }, `No advice: ${failure}`)];
  const turn = element("p", {}, `${when}, `, element("b", {}, adviser), " would ", ...withTiles(plainVerbs(deeds)));
  const [first] = steps;
  if (!first.options.length) return [turn, element("small", {}, "It has no probabilities and no value.")];
  const figure = () => element("small", {}, ` (value ${signed(first.value)})`);
  const worth = value ? [element("p", {}, "It gives you ", element("b", { id: "value" }, value), figure())] : [];
  return [turn, ...worth, element("h2", {}, "How likely it is to take each step"), ...steps.map(step)];
}

function step({ move, options }, index) {
  const [, probability] = options.find(([option]) => option === move) ?? [move, 0];
  const likely = options.filter(([option, chance]) => option === move || chance >= 0.001);
  return element("details", { open: index === 0 },
    element("summary", {}, ...withTiles(move), element("small", {}, ` ${percent(probability)}`)),
    element("ol", { className: "options" }, ...optionRows(likely, move)));
}
