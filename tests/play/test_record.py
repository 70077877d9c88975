import errno
import json
import os
import random
from pathlib import Path

import numpy as np
import pytest

import rummikub_env as rk
from rummikub_env.play.history import Penalty

GOLDEN = Path(__file__).parent / "golden"


def eventful_game():
    now = [0.0]
    spec = {"table": ["r4 j r6"], "rack": "r5 r7 k9 k11 b1 b2", "opened": True}
    game = rk.Game("american", position=spec, seed=3, clock=lambda: now[0])
    game.play("r4-7, k9 j k11", discard="b1")
    game.act(rk.Action.TAKE_DISCARD, probabilities={54: 0.25, 56: 0.75}, value=-0.5)
    game.play("r4-6, k9 j k11", discard="b1")
    now[0] = 500
    game.draw()
    return game


def test_a_record_replays_tables_penalties_and_notes(tmp_path):
    game = eventful_game()
    assert [turn.penalty for turn in game.history] == [None, *Penalty]
    game.record(names=["Zoë", "<b>"]).save(tmp_path / "game.json")
    record = rk.Record.load(tmp_path / "game.json")
    assert record == game.record(names=["Zoë", "<b>"])
    assert (record.moves[1].probabilities, record.moves[1].value) == ({54: 0.25, 56: 0.75}, -0.5)
    replayed = record.replay()
    assert (replayed.position, replayed.history) == (game.position, game.history)
    walked = [(game.player, move) for game, move in record.walk()]
    assert walked == list(zip([0, 1, 1, 0, 1], [*record.moves, None], strict=True))


def test_an_opening_replays_however_the_engine_arranges_the_old_melds():
    game = rk.Game(position={"table": "r1-3, r4-6", "rack": "b8-12 k1"})
    game.play("r1-3, r4-6, b8-12")
    document = json.loads(game.record().to_json())
    document["position"]["table"] = ["r1-6"]
    assert rk.Record.from_json(json.dumps(document)).replay().position == game.position


def test_a_game_from_a_batch_replays():
    batch, rng, actions = rk.BatchEnv(1, "modern", auto_reset=False), random.Random(0), []
    step = batch.reset(seeds=[2**63 + 5])
    while not step.done[0]:
        actions.append(rng.choice(np.flatnonzero(step.action_mask[0])))
        step = batch.step(np.array(actions[-1:]))
    record = rk.Record.from_json(rk.Record.from_actions("modern", 2**63 + 5, actions).to_json())
    assert record.replay().scores == pytest.approx(tuple(step.scores[0]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_survives_a_windows_editor(tmp_path, encoding):
    record = eventful_game().record()
    (tmp_path / "game.json").write_text(record.to_json(), encoding=encoding, newline="\r\n")
    assert rk.Record.load(tmp_path / "game.json") == record


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2, newer"),
        ({"version": "1"}, "damaged: version"),
        ({"format": "other"}, "not a record"),
        ({"seed": None}, "damaged: 'seed'"),
        ({"seed": 1}, "damaged"),
        ({"rules": {"players": 9}}, "damaged: players"),
        ({"names": ["one"]}, "damaged: names"),
        ({"moves": []}, "damaged: its moves lead to turns 0"),
        ({"moves": [54, 53]}, "damaged: move 2 cannot be made"),
        ({"moves": [1.5]}, "damaged: move 1: an action"),
        ({"moves": [{}]}, "damaged: move 1: a move is"),
        ({"moves": [{"penalty": "sulking"}]}, "damaged: move 1: unknown penalty"),
        ({"moves": [{"table": ["r1 r2 r3"]}]}, "damaged: move 1 cannot be made"),
        ({"moves": [{"action": 54, "probabilities": {"54": []}}]}, "damaged: move 1"),
    ],
)
def test_a_damaged_or_newer_record_says_so(tmp_path, change, cause):
    document = json.loads((GOLDEN / "sabra.json").read_text())
    (tmp_path / "game.json").write_text(json.dumps(document | change))
    with pytest.raises(ValueError, match=f"game.json: .*{cause}"):
        rk.Record.load(tmp_path / "game.json")


@pytest.mark.parametrize("content", [b"", b'{"format": "rummi', b"\xff\x00\x80", b"[" * 5000, b"7"])
def test_other_files_are_no_records(content):
    with pytest.raises(ValueError, match="not a record"):
        rk.Record.from_json(content)


def test_a_failed_save_spares_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "game.json"
    path.write_text("old")

    def fill_the_disk(descriptor):
        os.ftruncate(descriptor, 20)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(OSError, match="No space left") as caught:
        eventful_game().record().save(path)
    assert caught.value.filename == str(path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("game.json", "old")]


def test_a_record_that_does_not_replay_is_not_saved(tmp_path):
    with pytest.raises(ValueError, match="move 1 cannot be made"):
        rk.Record.from_actions("sabra", 0, [rk.Action.END_TURN]).save(tmp_path / "game.json")
    assert not any(tmp_path.iterdir())


def test_reading_ends_at_the_first_move_that_cannot_be_made():
    document = json.loads(rk.Game().record().to_json())
    document["moves"] = [rk.Action.GO_OUT, "never read"]
    with pytest.raises(ValueError, match="move 1 cannot be made"):
        rk.Record.from_json(json.dumps(document))
