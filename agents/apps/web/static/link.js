// Talking to the server, which holds the game and the half-made turn.
import { choose } from "./choice.js";
import { confirmed } from "./confirm.js";
import { say, setClock, showStatus } from "./status.js";

let latest = null;
let queue = Promise.resolve();
let isInTrouble = false;
let polledAt = 0;
let onChange;

export const state = () => latest;

// `show(now, earlier)` gets each newer state.
export function connect(show) {
  onChange = show;
  poll();
}

export async function command(name, more = {}) {
  const { moment } = latest;
  if (["play", "discard", "draw"].includes(name)) {
    await queue; // a tile still on its way may put the play at stake
    const { atStake, lastDraw } = (latest.moment === moment && latest.game.turn) || {};
    const question = name === "draw" ? lastDraw : atStake && "If this play breaks a rule, it costs three tiles.";
    if (question && !(await confirmed(question, name === "draw" ? "Go ahead" : "Play it"))) return;
  }
  const refusal = await send({ do: name, moment, ...more });
  if (refusal) say(refusal, "fault");
}

// The choice ends at once, so that the next one can begin before the server has answered.
export function put(tiles, { to, near, after }) {
  choose([]);
  return to === "discard" ? command("discard", { tiles }) : command("move", { tiles, to, near, after });
}

// Commands go out one after another, each for the moment that was shown when it was given.
// Resolves to the server's refusal, if there is one.
export function send(fields) {
  const body = JSON.stringify({ moment: latest.moment, ...fields });
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  queue = queue.then(() => request("command", options));
  return queue;
}

async function request(address, options) {
  let reply;
  try {
    const response = await fetch(address, options);
    if (response.status === 403) showTrouble(await response.clone().text());
    if (!response.ok) return await response.text();
    reply = await response.json();
  } catch {
    showTrouble("The server does not answer. Is rummikub play still running?");
    return "the server did not answer";
  }
  showTrouble("");
  if (!latest || reply.version > latest.version) {
    const earlier = latest;
    latest = reply;
    onChange(latest, earlier);
  }
  if (reply.version === latest.version) setClock(reply.seconds, Boolean(latest.game?.turn));
  return reply.refusal;
}

// Why the server cannot be used, or "" if it can.
function showTrouble(text) {
  if (text) say(text, "trouble");
  else if (isInTrouble) showStatus(latest ?? {});
  isInTrouble = Boolean(text);
}

// Rivals, the clock and other tabs all change the game without being asked from here.
async function poll() {
  const isRivalsTurn = latest?.game && !latest.game.turn && !latest.game.outcome;
  const isDue = !latest || isRivalsTurn || (!document.hidden && performance.now() - polledAt > 700);
  if (isDue) {
    polledAt = performance.now();
    await request("state");
  }
  setTimeout(poll, 150);
}
