"""A saved game of each rule set, with a transcript of everything that a player could notice.

The records are samples of format version 1, and have to load for ever. After a deliberate change
to a transcript, rewrite it with `python tests/play/test_golden.py` and read the difference.
"""

from pathlib import Path

import numpy as np
import pytest

import rummikub_env as rk

GOLDEN = Path(__file__).parent / "golden"
NAMES = ["sabra", "modern", "american"]


def transcript(name):
    lines, told = [], 0
    for game, move in rk.Record.load(GOLDEN / f"{name}.json").walk():
        for turn in game.history[told:]:
            lines.append(str(turn))
            if locked := [str(m) for m in turn.table if m.has_joker and game.rules.locked_jokers]:
                lines += [f"  locked: {', '.join(sorted(locked))}"] if turn.laid else []
        told = len(game.history)
        if move is not None:
            lines.append(f"  legal: {' '.join(map(str, np.flatnonzero(game.action_mask())))}")
    lines.append(f"{game.ending.name} {game.scores}")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("name", NAMES)
def test_a_golden_game_plays_as_it_did(name):
    assert transcript(name) == (GOLDEN / f"{name}.txt").read_text()


if __name__ == "__main__":
    for name in NAMES:
        (GOLDEN / f"{name}.txt").write_text(transcript(name))
