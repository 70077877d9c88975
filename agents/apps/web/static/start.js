// The start page: a form whose choices are those of the server's menu.
import { element, get, withMelds } from "./board.js";
import { send, state } from "./link.js";

const PITCH = "Be the first to lay all your tiles, in runs [r3 r4 r5] and groups [k5 r5 b5]";
const named = (entries, name) => entries.find((entry) => entry.name === name);
const rivalsChosen = () => [...get("opponents").querySelectorAll("select")].map(({ value }) => value);

export function openStart() {
  const { menu: { games, mostGames, choices }, match, game } = state();
  get("pitch").replaceChildren(...withMelds(PITCH));
  fill(get("game"), games, choices.game);
  Object.assign(get("games"), { value: choices.games, max: mostGames });
  get("timed").checked = choices.clock;
  get("penalties").checked = choices.penalties;
  showGame(choices.opponents);
  get("back").hidden = !match;
  note(game && !game.outcome ? "Start ends the game that is under way." : "");
  show(true);
  get("begin").focus();
}

export const closeStart = () => show(false);

function show(isOpen) {
  get("start").hidden = !isOpen;
  document.body.classList.toggle("starting", isOpen);
}

function note(text, className = "") {
  Object.assign(get("start-note"), { textContent: text, className });
}

// The line after a menu describes what is chosen in it.
function fill(select, entries, chosen) {
  const options = (group) => entries.filter((entry) => entry.group === group).map(({ name }) => new Option(name, name));
  const groups = new Set(entries.map(({ group }) => group));
  select.replaceChildren(...[...groups].map((label) => element("optgroup", { label }, ...options(label))));
  select.value = chosen;
  select.oninput = () => (select.nextElementSibling.textContent = named(entries, select.value).about);
  select.oninput();
}

// Keeps these rivals, as far as the chosen game has seats for them.
function showGame(rivals) {
  const { players, seconds } = named(state().menu.games, get("game").value);
  get("players").replaceChildren(...players.map((count) => new Option(count)));
  if (players.includes(rivals.length + 1)) get("players").value = rivals.length + 1;
  get("players").nextElementSibling.textContent = players.length > 1 ? "" : "The task fixes this.";
  get("timed").nextElementSibling.textContent = `A clock, with ${seconds} seconds for a turn`;
  showOpponents(rivals);
}

function showOpponents(rivals) {
  const length = get("players").value - 1;
  const { games, agents } = state().menu;
  const { unfit } = named(games, get("game").value);
  const offered = agents.filter(({ name }) => !unfit.includes(name));
  get("opponents").replaceChildren(...Array.from({ length }, (_, index) => {
    const select = element("select", {});
    const label = element("label", {}, length > 1 ? `Rival ${index + 1}` : "Rival", select, element("small", {}));
    const rival = rivals[index] ?? rivals.at(-1);
    fill(select, offered, unfit.includes(rival) ? "pretrained" : rival);
    return label;
  }));
}

get("game").addEventListener("change", () => showGame(rivalsChosen()));
get("players").addEventListener("change", () => showOpponents(rivalsChosen()));
get("back").addEventListener("click", closeStart);

let isStarting = false;
get("start").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isStarting) return;
  isStarting = true;
  note("Starting… A network takes a few seconds to load.");
  const choices = {
    game: get("game").value,
    opponents: rivalsChosen(),
    games: get("games").valueAsNumber,
    clock: get("timed").checked,
    penalties: get("penalties").checked,
  };
  const refusal = await send({ do: "start", choices });
  isStarting = false;
  if (refusal) note(refusal, "fault");
  else closeStart();
});
