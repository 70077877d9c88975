const get = (id) => document.getElementById(id);
const slider = get("slider");
const view = get("view"); // option 0 shows all racks, option n is seat n - 1

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const { board, layers, frames, names } = await unpack(get("game").textContent);

// The board and its layers are SVG whose text is already escaped. All else is set as text.
function show() {
  const index = slider.valueAsNumber;
  const frame = frames[index];
  const mayLook = view.selectedIndex === 0 || view.selectedIndex === frame.player + 1;
  get("scene").innerHTML = frame.views[view.selectedIndex].map((id) => layers[id]).join("");
  get("counter").textContent = `${index} / ${slider.max}`;
  get("news").textContent = frame.news || "None yet.";
  get("mover").textContent = frame.status || `Next move of ${names[frame.player]}`;
  get("move").textContent = frame.status || mayLook ? frame.move : "hidden from this seat";
  showOptions(mayLook ? frame.options : [], frame.move);
  showValue(mayLook ? frame.value : null, frame.player, index);
}

function showOptions(options, chosen) {
  get("policy").hidden = options.length === 0;
  get("options").replaceChildren(...options.map(([move, probability]) => {
    const row = document.createElement("li");
    const share = `${(100 * probability).toFixed(1)}%`;
    for (const text of [move, share]) {
      row.appendChild(document.createElement("span")).textContent = text;
    }
    row.style.setProperty("--share", share);
    row.classList.toggle("chosen", move === chosen);
    return row;
  }));
}

function showValue(value, player, index) {
  get("values").hidden = value === null;
  if (value === null) return;
  const across = (i) => i / (frames.length - 1);
  const points = frames.flatMap((frame, i) =>
    frame.player === player && frame.value !== null ? [[across(i), frame.value]] : []);
  const scale = Math.max(1, ...points.map(([, y]) => Math.abs(y)));
  get("value").textContent = `${value < 0 ? "" : "+"}${value.toFixed(2)}`;
  get("curve").setAttribute("points", points.map(([x, y]) => `${x},${-y / scale}`).join(" "));
  get("cursor").setAttribute("d", `M${across(index)} -2V2`);
}

function go(index) {
  slider.value = index; // the slider keeps it in range
  show();
}

function look(option) {
  if (option < view.length) view.selectedIndex = option;
  show();
}

const startOf = (turn) => frames.findIndex((frame) => frame.turn >= turn);
const keys = {
  ArrowLeft: (index) => index - 1,
  ArrowRight: (index) => index + 1,
  ArrowUp: (index) => startOf(frames[Math.max(index - 1, 0)].turn),
  ArrowDown: (index) => {
    const next = startOf(frames[index].turn + 1);
    return next < 0 ? frames.length : next;
  },
  Home: () => 0,
  End: () => frames.length,
};

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in keys) go(keys[event.key](slider.valueAsNumber));
  else if (/^[0-4]$/.test(event.key)) look(Number(event.key));
  else return;
  event.preventDefault(); // or a focused slider or menu would move as well
});
get("previous").addEventListener("click", () => go(slider.valueAsNumber - 1));
get("next").addEventListener("click", () => go(slider.valueAsNumber + 1));
slider.addEventListener("input", show);
view.addEventListener("change", show);

get("board").innerHTML = board;
show();
