// Talking to the server, which holds the game and the half-made turn.

let latest = null;
let queue = Promise.resolve();
let listener;
let polledAt = 0;

export const state = () => latest;
export const answered = () => queue;

// `heard.change` gets each newer state, `heard.time` the seconds left, and `heard.trouble` the
// reason that the server cannot be used, or "" if it can.
export function connect(heard) {
  listener = heard;
  poll();
}

// Commands go out one after another, each for the moment that was shown when it was given.
// Resolves to the server's refusal, if there is one.
export function send(command) {
  const body = JSON.stringify({ moment: latest.moment, ...command });
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  queue = queue.then(() => request("command", options));
  return queue;
}

async function request(address, options) {
  let reply;
  try {
    const response = await fetch(address, options);
    if (response.status === 403) listener.trouble(await response.clone().text());
    if (!response.ok) return await response.text();
    reply = await response.json();
  } catch {
    listener.trouble("The server does not answer. Is rummikub play still running?");
    return "the server did not answer";
  }
  listener.trouble("");
  if (!latest || reply.version > latest.version) {
    const earlier = latest;
    latest = reply;
    listener.change(latest, earlier);
  }
  if (reply.version === latest.version) listener.time(reply.seconds);
  return reply.refusal;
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
