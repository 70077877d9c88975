// The line that says what to do or what is wrong, the opening's points, and the clock.
import { get, withTiles } from "./board.js";

const sentence = (text) => text.replace(/^(?!j\b)[a-z](?!\d)/, (letter) => letter.toUpperCase());

// Trouble may quote a path or a name, which must not be drawn as tiles.
export function say(text, kind = "") {
  get("status").className = kind;
  get("status").replaceChildren(...(kind === "trouble" ? [text] : withTiles(sentence(text))));
}

export function showStatus(game) {
  const opening = game?.turn?.opening;
  get("opening").hidden = !opening;
  if (opening) {
    const [points, needed] = opening;
    get("opening").textContent = `Opening ${points} / ${needed}`;
    get("opening").style.setProperty("--share", `${(100 * points) / (needed || 1)}%`);
  }
  if (game?.unsaved) return say(game.unsaved, "trouble");
  const [text, kind] = game && !game.outcome ? prompt(game) : [""];
  if (game?.penalty && !game.turn?.changed) say(`${game.penalty}. ${text}`, "fault");
  else say(text, kind);
}

function prompt({ turn, seats: [you] }) {
  if (!turn) return ["Waiting for the others…"];
  if (turn.objection) return [turn.objection, "fault"];
  if (turn.mustTake) return ["Your turn: take a tile."];
  if (turn.limit && !turn.changed) {
    const why = turn.limit > 1 ? `You hold ${you.held} tiles, and the limit is ${turn.limit}` : "You have a play";
    return [`${why}: you must lay a tile.`, "limit"];
  }
  if (turn.atStake) return ["A play that breaks a rule costs three tiles."];
  if (turn.changed) return "play" in turn.moves ? ["That is a legal play.", "good"] : ["That is legal. Now discard.", "good"];
  if ("discard" in turn.moves) return ["Lay tiles if you like, then choose one to discard."];
  return ["draw" in turn.moves ? "Your turn: drag or tap tiles onto the table, or draw." : "Lay more, or end the turn."];
}

let deadline = null;

export function setClock(seconds) {
  deadline = seconds === null ? null : performance.now() + 1000 * seconds;
  showClock();
}

function showClock() {
  get("clock").hidden = deadline === null;
  const left = Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
  get("clock").textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  get("clock").classList.toggle("late", left <= 10);
}

setInterval(() => deadline !== null && showClock(), 250);
