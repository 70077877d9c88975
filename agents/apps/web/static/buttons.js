// The buttons. One that is off stays where it is and keeps the focus, and a press on it says why.
import { showAdviceNote } from "./advice.js";
import { get } from "./board.js";
import { choose, chosen } from "./choice.js";
import { command, send, state } from "./link.js";
import { openStart } from "./start.js";
import { say } from "./status.js";

const MOVES = ["draw", "take", "trump", "play", "discard"];
const side = (isOpen) => document.body.classList.toggle("side-open", isOpen);

function whyOff(id) {
  const game = state()?.game;
  if (!game || game.outcome) return "No game is under way.";
  if (!game.turn) return id === "sort" ? "" : "It is not your turn yet.";
  const isOneChosen = chosen().length === 1 && game.rack.some((piece) => piece.id === chosen()[0]);
  return game.turn.barred[id] ?? (id === "discard" && !isOneChosen ? "Tap one tile of your rack to discard." : "");
}

export function showButtons() {
  const game = state()?.game;
  const turn = game?.turn;
  const hadFocus = get("moves").contains(document.activeElement);
  for (const button of document.querySelectorAll("[data-key]")) button.setAttribute("aria-disabled", Boolean(whyOff(button.id)));
  if (game) for (const move of MOVES) get(move).hidden = !game.moves.includes(move);
  if (hadFocus && !document.activeElement.matches("#moves :not([hidden])")) get(game.moves[0]).focus();
  for (const move of ["play", "discard"]) get(move).classList.toggle("main", !whyOff(move) && !turn.objection);
  get("draw").textContent = game?.pool === 0 ? "Pass" : turn?.lastDraw ? "Last draw" : "Draw";
  get("play").textContent = !whyOff("play") && !turn.hasLaid ? "End turn" : "Play";
  get("arrange").textContent = chosen().length || turn?.hasLaid ? "Lay for me" : "Lay the most";
  document.body.classList.toggle("choosing", chosen().length > 0);
}

async function advise() {
  side(true);
  showAdviceNote("Thinking…");
  const refusal = await send({ do: "advise", adviser: get("adviser").value });
  if (refusal) showAdviceNote(refusal);
}

const clicks = {
  advise,
  arrange() {
    command("arrange", { tiles: chosen() });
    choose([]);
  },
  follow() {
    command("follow");
    side(false);
  },
  leave() {
    side(false);
    openStart();
  },
  "new-game": openStart,
  "open-help": () => get("help").showModal(),
  "open-side": () => side(),
  "close-side": () => side(false),
};
for (const name of ["undo", "reset", "sort"]) clicks[name] = () => command(name);
for (const name of [...MOVES, "deal", "rematch"]) clicks[name] = () => command(name, { tiles: chosen() });

document.addEventListener("click", ({ target, detail }) => {
  const pile = target.closest("[data-move]");
  const button = pile ? get(pile.dataset.move) : target.closest("button");
  // The second click of a double click must not become the next move.
  if (!button || (detail > 1 && button.matches("#moves *, #deal, #rematch"))) return;
  const reason = button.dataset.key && whyOff(button.id);
  if (reason && button.id === "advise") showAdviceNote(reason);
  else if (reason) say(reason, "urgent");
  else if (button.matches(".turn-joker")) command("joker", { tiles: [Number(button.value)] });
  else clicks[button.id]?.();
});
