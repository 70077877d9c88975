// The policies' values through the game: a curve for each seat.
import { element, figure, get, nameTag, percent, signed } from "./board.js";

const SWIPE = 10; // pixels that a finger goes sideways before it seeks
const UNITS = {
  value: { title: "Value", middle: 0, text: signed },
  chance: { title: "Chance of winning", middle: 0.5, text: percent },
  points: { title: "Expected score", middle: 0, text: (points) => signed(points, 1) },
};

export function valueCurves(frames, names) {
  const curves = names.map((_, seat) => ({ seat, points: [] }));
  frames.forEach(({ player, value }, index) => {
    if (value !== null) curves[player].points.push({ index, value });
  });
  return curves.filter(({ points }) => points.length);
}

// In the chart, x runs from 0 to 1 over the game. The legend reads the `pointed` move, or `now`.
export function showCurves(curves, mistakes, names, { now, pointed, last, unit }) {
  const { title, middle, text } = UNITS[unit];
  get("values").hidden = curves.length === 0;
  const top = scaleOf(curves.flatMap(({ points }) => points.map(({ value }) => Math.abs(value - middle))));
  const height = (value) => (middle - value) / top;
  get("scale").replaceChildren(...[top, 0, -top].map((above) => element("span", {}, text(middle + above))));

  const lines = curves.map(({ seat, points }) => {
    const corners = [points[0], ...points].map(({ index, value }) => `${index / last},${height(value)}`);
    return figure("polyline", { class: `seat-${seat}`, points: corners.join(" ") });
  });
  const dots = mistakes.map(({ index, seat }) => {
    const latest = curves.find((curve) => curve.seat === seat)?.points.findLast((point) => point.index <= index);
    return figure("path", { class: "mistake", d: `M${index / last} ${height(latest?.value ?? middle)}h0.0001` });
  });
  const upright = (id, index) => figure("path", { id, d: `M${index / (last || 1)} -1.1V1.1` });
  const read = pointed ?? now;
  get("curves").replaceChildren(figure("path", { d: "M0 0H1" }), ...lines, upright("pointed", read), upright("cursor", now), ...dots);

  get("reading").textContent = `${title} at move ${read}`;
  get("legend").replaceChildren(...curves.map(({ seat, points }) => {
    const latest = points.findLast(({ index }) => index <= read);
    const value = element("output", {}, latest ? text(latest.value) : "");
    return element("li", { className: `seat-${seat}` }, nameTag("span", names[seat], names), value);
  }));
}

// A round number that the largest size just fits under. The chart has a little to spare.
function scaleOf(sizes) {
  const largest = Math.max(0.1, Math.max(...sizes) / 1.05);
  const step = 10 ** Math.floor(Math.log10(largest)) / 2;
  return Number((Math.ceil(largest / step) * step).toPrecision(2));
}

// A click, a tap or a sideways drag calls `seek` with a move. A hovering mouse calls `point`.
export function watchCurves(last, seek, point) {
  const chart = get("curves");
  const moveAt = ({ clientX }) => {
    const { left, width } = chart.getBoundingClientRect();
    return Math.round(Math.min(Math.max((clientX - left) / width, 0), 1) * last);
  };
  let start = null;
  chart.onpointerdown = ({ clientX, clientY }) => (start = { x: clientX, y: clientY });
  chart.onclick = (event) => seek(moveAt(event));
  chart.onpointerleave = () => point(null);
  chart.onpointermove = (event) => {
    if (event.pointerType === "mouse") point(moveAt(event));
    if (!event.buttons || !start) return;
    start.isDrag ||= Math.abs(event.clientX - start.x) > Math.max(SWIPE, Math.abs(event.clientY - start.y));
    if (start.isDrag) seek(moveAt(event));
  };
}
