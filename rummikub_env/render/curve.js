// The policies' values through the game: a curve for each seat.
import { element, figure, get, signed } from "./board.js";

export function valueCurves(frames, names) {
  const curves = names.map((name, seat) => ({ name, seat, points: [] }));
  frames.forEach(({ player, value }, index) => {
    if (value !== null) curves[player].points.push({ index, value });
  });
  return curves.filter(({ points }) => points.length);
}

export function showCurves(curves, now, last) {
  get("values").hidden = curves.length === 0;
  const sizes = curves.flatMap(({ points }) => points.map(({ value }) => Math.abs(value)));
  const top = Math.ceil(Math.max(1, ...sizes) - 0.1); // the chart has a tenth to spare
  get("scale").replaceChildren(...[`+${top}`, "0", `-${top}`].map((text) => element("span", {}, text)));

  const lines = curves.map(({ seat, points }) => {
    const corners = [points[0], ...points].map(({ index, value }) => `${index / last},${-value / top}`);
    return figure("polyline", { class: `seat-${seat}`, points: corners.join(" ") });
  });
  const cursor = figure("path", { id: "cursor", d: `M${now / last} -2V2` });
  get("curves").replaceChildren(figure("path", { d: "M0 0H1" }), ...lines, cursor);

  get("legend").replaceChildren(...curves.map(({ name, seat, points }) => {
    const latest = points.findLast(({ index }) => index <= now);
    const value = element("output", {}, latest ? signed(latest.value) : "");
    return element("li", { className: `seat-${seat}` }, element("span", {}, name), value);
  }));
}
