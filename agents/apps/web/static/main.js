// Joins the parts, and draws each new state.
import { showAdvice } from "./advice.js";
import { showButtons } from "./buttons.js";
import { choose, chosen } from "./choice.js";
import { dropQuestion } from "./confirm.js";
import { showHelp } from "./help.js";
import "./keys.js";
import { connect } from "./link.js";
import { showPanels } from "./panels.js";
import { abandonPress, isPressOnTable } from "./pointer.js";
import { showResult } from "./result.js";
import { closeStart, openStart } from "./start.js";
import { showStatus } from "./status.js";
import { showTable } from "./table.js";

function show(now, earlier) {
  const { match, game } = now;
  if (!match) return openStart();
  if (!earlier?.match) closeStart();
  const isSameMoment = now.moment === earlier?.moment;
  const sameTiles = isSameMoment && Boolean(game?.turn && earlier.game.turn);
  if (!isSameMoment) dropQuestion();
  if (!isSameMoment || (!sameTiles && isPressOnTable())) abandonPress();
  showHelp(match.help);
  showPanels(now);
  showAdvice(now);
  showStatus(now);
  showResult(now);
  showTable(game ?? { rows: [], rack: [] }, sameTiles);
  // A rival's turn renumbers the table's tiles, but not the rack's.
  const stays = (id) => sameTiles || (isSameMoment && game.rack.some((piece) => piece.id === id));
  choose(chosen().filter(stays));
  document.title = game?.turn ? "Your turn: Rummikub" : "Rummikub";
}

document.addEventListener("choice", showButtons);
showButtons();
history.replaceState(null, "", location.pathname); // a cookie holds the token from now on
connect(show);
