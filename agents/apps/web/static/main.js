// Joins the parts: what the person does becomes a command, and each new state is drawn.
import { showAdvice, showAdviceNote } from "./advice.js";
import { get } from "./board.js";
import { choose, chosen } from "./choice.js";
import "./keys.js";
import { command, connect, send, state } from "./link.js";
import { showPanels } from "./panels.js";
import { abandonPress, isPressOnTable } from "./pointer.js";
import { showStatus } from "./status.js";
import { fitTiles, showTable } from "./table.js";

const MOVES = ["draw", "take", "trump", "play", "discard"];

function show(now, earlier) {
  const { game } = now;
  const isSameMoment = now.moment === earlier?.moment;
  const sameTiles = isSameMoment && Boolean(game?.turn && earlier.game.turn);
  if (!isSameMoment || (!sameTiles && isPressOnTable())) abandonPress();
  showPanels(now);
  showAdvice(now);
  showStatus(game);
  if (game) showTable(game, sameTiles);
  // A rival's turn renumbers the table's tiles, but not the rack's.
  const stays = (id) => sameTiles || (isSameMoment && game.rack.some((piece) => piece.id === id));
  choose(chosen().filter(stays));
  document.title = game?.turn ? "Your turn: Rummikub" : "Rummikub";
}

function showButtons() {
  const game = state()?.game;
  const turn = game?.turn;
  const canLay = turn && !turn.mustTake;
  const usable = {
    ...turn?.moves,
    discard: turn?.moves.discard && chosen().length === 1,
    undo: turn?.canUndo,
    reset: turn?.changed,
    sort: game && !game.outcome,
    arrange: canLay,
    advise: turn,
  };
  for (const button of document.querySelectorAll("[data-key]")) button.disabled = !usable[button.id];
  if (turn) for (const move of MOVES) get(move).hidden = !(move in turn.moves);
  for (const move of ["play", "discard"]) get(move).classList.toggle("main", !turn?.objection);
  get("draw").textContent = game?.pool === 0 ? "Pass" : "Draw";
  get("play").textContent = turn?.moves.play && !turn.changed ? "End turn" : "Play";
  get("arrange").textContent = chosen().length || turn?.changed ? "Lay for me" : "Lay the most";
  document.body.classList.toggle("choosing", chosen().length > 0);
}

async function advise() {
  document.body.classList.add("side-open");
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
    clicks["close-side"]();
  },
  "open-help": () => get("help").showModal(),
  "open-side": () => document.body.classList.add("side-open"),
  "close-side": () => document.body.classList.remove("side-open"),
};
for (const name of ["undo", "reset", "sort"]) clicks[name] = () => command(name);
for (const name of [...MOVES, "deal"]) {
  // The second click of a double click must not become the next move.
  clicks[name] = ({ detail }) => detail <= 1 && command(name, { tiles: chosen() });
}

document.addEventListener("click", (event) => {
  const pile = event.target.closest("[data-move]");
  const button = pile ? get(pile.dataset.move) : event.target.closest("button");
  if (!button || button.disabled || button.hidden) return;
  if (button.matches(".turn-joker")) command("joker", { tiles: [Number(button.value)] });
  else clicks[button.id]?.(event);
});
document.addEventListener("choice", showButtons);
window.addEventListener("resize", fitTiles);
showButtons();

history.replaceState(null, "", location.pathname); // a cookie holds the token from now on
connect(show);
