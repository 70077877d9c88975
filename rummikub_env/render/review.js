// A review's part of the replay: each seat's summary, and the mistake of this turn.
import { element, get, nameTag, withMelds } from "./board.js";

// After the last one comes the first.
export function nextMistake(mistakes, now, direction) {
  const inOrder = direction > 0 ? mistakes : [...mistakes].reverse();
  return inOrder.find(({ index }) => direction * (index - now) > 0) ?? inOrder[0];
}

// `summaries` and `mistakes` are those of the seats in view.
export function showReview(summaries, mistakes, names, { now, turn }) {
  get("summaries").hidden = summaries.length === 0;
  get("review").hidden = get("review-keys").hidden = mistakes.length === 0;
  get("summaries").replaceChildren(...summaries.map(({ seat, text }) =>
    element("p", {}, nameTag("b", names[seat], names), `: ${text}`)));

  const place = mistakes.findLastIndex((mistake) => mistake.turn === turn && mistake.index <= now);
  const count = `${mistakes.length} mistake${mistakes.length === 1 ? "" : "s"}`;
  get("mistake-count").textContent = place < 0 ? count : `Mistake ${place + 1} of ${mistakes.length}`;
  get("mistake").replaceChildren(...(mistakes[place]?.lines ?? []).map((line) => element("p", {}, ...withMelds(line))));
}
