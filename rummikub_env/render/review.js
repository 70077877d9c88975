// A review's part of the replay: each seat's summary, and the mistake of this turn.
import { element, get, nameTag, withTiles } from "./board.js";

export const nextMistake = (mistakes, now, direction) =>
  direction > 0 ? mistakes.find(({ index }) => index > now) : mistakes.findLast(({ index }) => index < now);

// `summaries` and `mistakes` are those of the seats in view.
export function showReview(summaries, mistakes, names, { now, turn }) {
  get("review").hidden = get("summaries").hidden = get("review-keys").hidden = summaries.length === 0;
  get("summaries").replaceChildren(...summaries.map(({ seat, text }) =>
    element("p", {}, nameTag("b", names[seat], names), `: ${text}`)));

  const place = mistakes.findLastIndex((mistake) => mistake.turn === turn && mistake.index <= now);
  const count = `${mistakes.length || "No"} mistake${mistakes.length === 1 ? "" : "s"}`;
  get("mistake-count").textContent = place < 0 ? count : `Mistake ${place + 1} of ${mistakes.length}`;
  get("mistake").replaceChildren(...(mistakes[place]?.lines ?? []).map((line) => element("p", {}, ...withTiles(line))));
  get("previous-mistake").setAttribute("aria-disabled", !nextMistake(mistakes, now, -1));
  get("next-mistake").setAttribute("aria-disabled", !nextMistake(mistakes, now, 1));
}
