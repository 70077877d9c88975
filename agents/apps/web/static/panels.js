// What surrounds the table: the rivals, the piles, the turns so far and the score sheet.
import { element, get, nameTag, picture, turnWords, withTiles } from "./board.js";
import { addressOf, points } from "./result.js";

let shownSheet;

export function showPanels({ match, game }) {
  const { title, names, dealt, games, scores, earlierGames } = match;
  const { seats = [], dead = [], log = [] } = game ?? {};
  get("setting").textContent = title;
  get("progress").textContent = games > 1 && game ? `game ${dealt} of ${games}` : "";
  get("rivals").replaceChildren(...seats.map((seat, index) => rival(seat, names[index], names)).slice(1));
  get("piles").replaceChildren(...(game ? piles(game) : []));
  get("dead").hidden = dead.length === 0;
  get("dead").lastChild.replaceChildren(...dead.map(picture));
  get("log").replaceChildren(...log.map(([seat, deeds]) => element("li", {}, ...turnWords(names[seat], names, deeds))));
  if (shownSheet === (shownSheet = JSON.stringify([names, scores, earlierGames]))) return; // a link keeps the focus
  get("sheet").replaceChildren(scoreSheet(match));
  get("past").hidden = earlierGames + scores.length === 0;
  get("past").lastChild.replaceChildren(...Array.from({ length: earlierGames + scores.length }, pastGame));
}

function rival({ held, known, opened, toMove, did }, name, names) {
  const holds = `${held} ${held === 1 ? "tile" : "tiles"}${opened ? "" : ", not opened"}`;
  const seen = known.length ? [", with ", ...known.map(picture)] : [];
  return element("li", { className: toMove ? "to-move" : "" },
    nameTag("b", name, names), " ",
    element("small", {}, holds, ...seen), " ",
    element("p", {}, ...(toMove ? ["is thinking…"] : withTiles(did))));
}

// A click on a pile is a click on the button for that move.
function piles({ pool, offers: [trump, discard], turn }) {
  const pile = (id, label, pieces, move) => {
    const top = pieces.length ? picture(pieces[0]) : element("span", { className: "tile" });
    const className = turn && !turn.barred[move] ? "open" : "";
    return element("div", { id, className, dataset: { move } }, top, element("small", {}, label));
  };
  const faceDown = pile("pool", `Pool ${pool}`, pool ? [{}] : [], "draw");
  if (!trump) return [faceDown];
  const discards = pile("discard-pile", "Discard", discard, turn?.mustTake ? "take" : "discard");
  return [faceDown, pile("trump-pile", "Trump", trump, "trump"), discards];
}

function pastGame(_, index) {
  const link = (label, kind, how) => [" ", element("a", { href: addressOf(index + 1, kind), ...how }, label)];
  const tab = { target: "_blank" };
  return element("li", {}, `Game ${index + 1}:`,
    ...link("Replay", "html", tab), ...link("Review", "review", tab), ...link("Save", "json", { download: "" }));
}

function scoreSheet({ names, scores, totals }) {
  const row = (head, cells) => element("tr", {}, element("th", {}, head), ...cells);
  const cells = (row) => row.map((score) => element("td", {}, points(score)));
  return element("table", {},
    row("Game", names.map((name) => element("th", {}, nameTag("span", name, names)))),
    ...scores.map((game, index) => row(index + 1, cells(game))),
    row("Total", cells(totals)));
}
