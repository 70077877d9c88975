// The line that says what to do or what is wrong, the opening's points, and the clock.
import { get, withTiles } from "./board.js";

const sentence = (text) => text.replace(/^(?!j\b)[a-z](?!\d)/, (letter) => letter.toUpperCase());

// Trouble may quote a path or a name, which must not be drawn as tiles.
export function say(text, kind = "") {
  get("status").className = kind;
  get("status").replaceChildren(...(kind === "trouble" ? [text] : withTiles(sentence(text))));
}

export function showStatus({ game, unsaved }) {
  const turn = game?.turn;
  get("opening").hidden = !turn?.opening;
  if (turn?.opening) {
    const [points, needed] = turn.opening;
    get("opening").textContent = `Opening ${points} / ${needed}`;
    get("opening").style.setProperty("--share", `${(100 * points) / (needed || 1)}%`);
  }
  if (unsaved) return say(unsaved, "trouble");
  const [text, tone] = turn?.prompt ?? [game && !game.outcome ? "Waiting for the others…" : ""];
  if (game?.penalty && !turn?.changed) say(`${game.penalty}. ${text}`, "fault");
  else say(text, tone);
}

let deadline = null;
let isOwn = false;

export function setClock(seconds, isOwnTurn) {
  deadline = seconds === null ? null : performance.now() + 1000 * seconds;
  isOwn = isOwnTurn;
  showClock();
}

// Whatever covers the header has a clock of its own.
function showClock() {
  const left = Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
  for (const clock of document.querySelectorAll(".clock")) {
    clock.hidden = deadline === null;
    clock.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    clock.classList.toggle("late", left <= 10);
    clock.classList.toggle("theirs", !isOwn);
  }
}

setInterval(() => deadline !== null && showClock(), 250);
