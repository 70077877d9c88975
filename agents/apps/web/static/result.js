// What takes the rack's place between games: the outcome, what to do next, and the reckoning.
import { element, get, nameTag, outcomeWords, picture } from "./board.js";

export const points = (score) => `${score > 0 ? "+" : ""}${Number(score.toFixed(2))}`;

// The server numbers games through the whole visit.
export const addressOf = (number, kind) => `games/${number}.${kind}`;

export function showResult({ match, game }) {
  const isResting = !game || Boolean(game.outcome);
  const appears = isResting && get("result").hidden;
  document.body.classList.toggle("resting", isResting);
  get("result").hidden = !isResting;
  if (!isResting) return;

  get("deal").textContent = game ? "Next game" : "Start the clock";
  get("deal").hidden = !match.canDeal;
  get("rematch").hidden = get("new-game").hidden = match.canDeal;
  for (const [id, kind] of Object.entries({ review: "review", replay: "html", download: "json" })) {
    Object.assign(get(id), { href: addressOf(match.earlierGames + match.dealt, kind), hidden: !game });
  }
  const [heading, ...details] = words(match, game);
  get("outcome").textContent = heading;
  get("reckoning").replaceChildren(...details);
  if (appears) get("result").focus();
}

function words(match, game) {
  const paragraph = (text) => element("p", {}, text);
  if (!game) return ["Each turn is timed", paragraph("Help has the rules. The clock runs once the tiles are dealt.")];
  if (!game.result) return ["An agent failed", paragraph(game.outcome)];
  const champions = match.winners.map((seat) => match.names[seat]);
  const verb = champions.length > 1 ? "share" : "wins";
  const verdict = match.games > 1 && champions.length ? `. ${champions.join(" and ")} ${verb} the match` : "";
  const heading = outcomeWords(game.outcome) + outcomeWords(verdict);
  return [heading, reckoning(match, game.result), paragraph(game.result.how)];
}

function reckoning({ names, games, dealt, scores, totals }, { racks, values }) {
  const row = (tag, first, cells) =>
    element("tr", {}, element(tag, {}, ...first), ...cells.slice(0, games > 1 ? 3 : 2).map((cell) => element(tag, {}, cell)));
  const seats = names.map((name, seat) => {
    const rack = element("p", {}, nameTag("b", name, names), " ", ...racks[seat].map((tile) => picture({ tile })));
    return row("td", [rack], [values[seat], points(scores.at(-1)[seat]), points(totals[seat])]);
  });
  const title = games > 1 ? `Left after game ${dealt} of ${games}` : "Left in the racks";
  return element("table", {}, row("th", [title], ["Sum", "Score", "Match"]), ...seats);
}
