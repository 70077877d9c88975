// What surrounds the table: the rivals, the piles, the turns so far, the score and the result.
import { element, get, picture, withTiles } from "./board.js";

const points = (score) => `${score > 0 ? "+" : ""}${Number(score.toFixed(2))}`;
const named = (tag, name) => element(tag, { className: "name", title: name }, name);

export function showPanels(state) {
  const { game, names, dealt, games } = state;
  get("rules").replaceChildren(...state.help.map((line) => element("li", {}, ...withTiles(line))));
  get("sheet").replaceChildren(scoreSheet(state));
  showResult(state);
  if (!game) return;
  get("setting").textContent = game.rules + (games > 1 ? `; game ${dealt} of ${games}` : "");
  get("rivals").replaceChildren(...game.seats.map((seat, index) => rival(seat, names[index])).slice(1));
  get("piles").replaceChildren(...piles(game));
  get("dead").hidden = game.dead.length === 0;
  get("dead").lastChild.replaceChildren(...game.dead.map(picture));
  get("log").replaceChildren(...game.log.map(([seat, deeds]) =>
    element("li", {}, named("b", names[seat]), " ", ...withTiles(deeds))));
}

function rival({ held, known, opened, toMove, did }, name) {
  const holds = `${held} ${held === 1 ? "tile" : "tiles"}${opened ? "" : ", not opened"}`;
  const seen = known.length ? [", with ", ...known.map(picture)] : [];
  return element("li", { className: toMove ? "to-move" : "" },
    named("b", name),
    element("small", {}, holds, ...seen),
    element("p", {}, ...(toMove ? ["is thinking…"] : withTiles(did))));
}

// A click on a pile is a click on the button for that move.
function piles({ pool, offers: [trump, discard], turn }) {
  const pile = (id, label, pieces, move) => {
    const top = pieces.length ? picture(pieces[0]) : element("span", { className: "tile" });
    const className = turn?.moves[move] ? "open" : "";
    return element("div", { id, className, dataset: { move } }, top, element("small", {}, label));
  };
  const faceDown = pile("pool", `Pool ${pool}`, pool ? [{}] : [], "draw");
  if (!trump) return [faceDown];
  const discards = pile("discard-pile", "Discard", discard, turn?.mustTake ? "take" : "discard");
  return [faceDown, pile("trump-pile", "Trump", trump, "trump"), discards];
}

function replayLink(number, text, className = "") {
  return element("a", { href: `games/${number}.html`, target: "_blank", className }, text);
}

function scoreSheet({ names, scores, totals }) {
  const row = (head, cells) => element("tr", {}, element("th", {}, head), ...cells);
  const cells = (row) => row.map((score) => element("td", {}, points(score)));
  return element("table", {},
    row("Game", names.map((name) => named("th", name))),
    ...scores.map((game, index) => row(replayLink(index + 1, `${index + 1} ▸`), cells(game))),
    row("Total", cells(totals)));
}

function showResult({ game, canDeal, dealt, games, names, scores, winners }) {
  const isResting = !game || Boolean(game.outcome);
  document.body.classList.toggle("resting", isResting);
  get("result").hidden = !isResting;
  if (!isResting) return;
  const deal = element("button", { id: "deal", className: "main" }, game ? "Next game" : "Start the clock");
  if (!game) return get("result").replaceChildren(element("h2", {}, "Each turn is timed."), deal);

  const tally = () => scores.at(-1).map((score, seat) => `${names[seat]} ${points(score)}`).join(", ");
  const champions = games > 1 && winners.map((seat) => names[seat]).join(" and ");
  const record = { href: `games/${dealt}.json`, download: `game-${dealt}.json`, className: "button" };
  get("result").replaceChildren(
    element("div", {},
      element("h2", {}, game.failed ? "An agent failed" : game.outcome),
      element("p", {}, game.failed ? game.outcome : tally()),
      ...(champions ? [element("h2", {}, `The match goes to ${champions}`)] : [])),
    element("nav", {},
      replayLink(dealt, "Replay", "button"),
      element("a", record, "Download"),
      ...(canDeal ? [deal] : [])));
}
