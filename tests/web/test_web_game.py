"""The commands and the state, with no server between."""

import pytest
from web_kit import BROKEN, EVEN, id_of, rows_of, visit_of, web_game

import rummikub_env as rk
from agents.apps.web.commands import Command
from agents.apps.web.state import state_of


def do(web, name, tiles="", near=None, **more):
    ids = [id_of(web, tile) for tile in tiles.split()]
    if near:
        more = {"to": "meld", "near": id_of(web, near)} | more
    send(web, name, tiles=ids, **more)
    return game_of(web)


def send(web, name, **more):
    visit_of(web).execute(Command(do=name, moment=visit_of(web).moment, **more))


def game_of(web):
    return state_of(visit_of(web))["game"]


def prompt_of(game):
    return game["turn"]["prompt"][0]


def open_moves(game):
    return [move for move in game["moves"] if move not in game["turn"]["barred"]]


def at(table, rack, rules="sabra", **more):
    return web_game(rules, {"table": table, "rack": rack, **more})


def rack_of(game):
    return " ".join(piece["tile"] for piece in game["rack"])


def test_a_meld_is_marked_until_it_is_valid_and_then_sorts_itself():
    web = at("", "r5 r6 r7 k1")
    game = do(web, "move", "r7 r5")
    assert game["rows"][0]["fault"] == "a meld needs at least three tiles"
    assert "not a valid meld" in game["turn"]["objection"]
    game = do(web, "move", "r6", near="r5")
    assert (rows_of(web), game["turn"]["objection"]) == (["r5 r6 r7"], "")
    do(web, "play")
    assert str(web.runner.game.history[0]) == "player_0 lays r5 r6 r7"


def test_melds_split_and_join():
    web = at("r1-7", "k4 b4 o1")
    do(web, "move", "r4")
    assert rows_of(web)[:2] == ["r1 r2 r3", "r5 r6 r7"]
    do(web, "move", "r5 r6 r7", near="r4")
    do(web, "move", "r1 r2 r3", near="r7")
    assert rows_of(web) == ["r1 r2 r3 r4 r5 r6 r7"]


def test_a_joker_stands_for_its_place_and_can_be_turned():
    web = at("", "r5 r6 j k1")
    assert do(web, "move", "j r5 r6")["rows"][0]["ambiguous"]
    assert rows_of(web) == ["j=r4 r5 r6"]
    do(web, "joker", "j")
    assert rows_of(web) == ["r5 r6 j=r7"]


def test_two_jokers_make_a_run_or_a_group():
    web = at("", "r5 j j k1")
    send(web, "move", tiles=[1, 2, 3])
    kinds = []
    for _ in range(4):
        kinds.append(web.draft.rows[0].meld.is_run)
        do(web, "joker", "r5")
    assert (sorted(kinds), rows_of(web)) == ([False, True, True, True], ["r5 j=r6 j=r7"])


def test_a_locked_joker_keeps_its_meaning_and_can_be_swapped():
    web = at("j=r4 r5 r6", "r4 r7 k9 k11 o1")
    do(web, "move", "r7", near="j", after=False)
    assert rows_of(web) == ["j=r4 r5 r6 r7"]
    assert "The joker is free" in prompt_of(do(web, "move", "r4", near="r7"))
    assert do(web, "move", "k9 j k11")["turn"]["objection"] == ""
    assert rows_of(web) == ["r4 r5 r6 r7", "k9 j=k10 k11"]


@pytest.mark.parametrize(
    ("meld", "tile", "rows"),
    [
        ("o10 o11 j", "o12", ["o10 o11 o12", "(j,)"]),
        ("k8 r8 b8 j", "o8", ["k8 r8 b8 o8", "(j,)"]),
        ("j o10 j o12", "o11", ["j=o9 o10 o11 o12", "(j,)"]),
        ("k8 r8 j", "b8", ["k8 r8 b8 j=o8"]),
    ],
)
def test_a_tile_dropped_on_its_locked_joker_frees_it_unless_both_fit(meld, tile, rows):
    web = at(meld, f"{tile} k1 k2 r5")
    game = do(web, "move", tile, near="j")
    assert rows_of(web) == rows
    assert ("a new meld of it with two tiles" in prompt_of(game)) == (len(rows) == 2)


@pytest.mark.parametrize("tile", ["o9", "r12"])
def test_a_joker_that_was_not_swapped_is_not_called_free(tile):
    web = at("o10 o11 j", f"{tile} k1 k2")
    do(web, "move", tile, near="o10")
    assert do(web, "move", "j")["turn"]["prompt"][1] == "fault"


def test_an_opening_shows_its_points_and_is_refused_in_words():
    web = at("k1-3", "r10-12 k7 b7 o7 k4", opened=False)
    assert do(web, "move", "r10 r11 r12")["turn"]["opening"] == [33, 50]
    with pytest.raises(ValueError, match="needs 50 points, and this one has 33"):
        do(web, "play")
    assert do(web, "move", "k7 b7 o7")["turn"]["opening"] == [54, 50]
    assert "rack alone" in do(web, "move", "k4", near="k3")["turn"]["objection"]


def test_steps_and_the_turn_are_undone():
    web = at("k1-3", "k4 k5 o1")
    do(web, "move", "k4", near="k3")
    do(web, "move", "k5", near="k3")
    assert rack_of(do(web, "undo")) == "k5 o1"
    assert rack_of(do(web, "reset")) == "k4 k5 o1"
    assert rack_of(do(web, "undo")) == "k5 o1"
    with pytest.raises(ValueError, match="must stay on the table"):
        do(web, "move", "k1", to="rack")


def test_the_rack_keeps_its_order_from_turn_to_turn():
    web = at("", "k9 r1 b5", racks=[None, 14], pool=None)
    assert rack_of(do(web, "sort")) == "r1 b5 k9"
    assert rack_of(do(web, "move", "r1", to="rack")) == "b5 k9 r1"
    drawn = str(web.runner.game.position.pool[0])
    do(web, "draw")
    web.tick()
    rack = game_of(web)["rack"]
    assert [piece["tile"] for piece in rack] == ["b5", "k9", "r1", drawn]
    assert rack[-1]["mark"] == "new"


def test_the_engine_lays_chosen_tiles_or_the_most():
    web = at("k6-9", "r9 b9 k5 o1")
    assert rack_of(do(web, "arrange", "r9 b9")) == "k5 o1"
    assert sorted(rows_of(web)) == ["k6 k7 k8", "k9 r9 b9"]
    with pytest.raises(ValueError, match="no play lays o1"):
        do(web, "arrange", "o1")
    do(web, "reset")
    with pytest.raises(ValueError, match="choose the tiles of your rack"):
        do(web, "arrange", "k6")
    assert rack_of(do(web, "arrange")) == "o1"
    assert web.runner.game.record().moves == ()


def test_an_american_turn_and_the_trump():
    web = at("", "r5 r6 k9 o1", "american", discard="r7", trump="b1")
    assert open_moves(game_of(web)) == ["draw", "take"]
    assert "only to lay it and win" in game_of(web)["turn"]["barred"]["trump"]
    with pytest.raises(ValueError, match="begins by taking"):
        do(web, "move", "r5")
    do(web, "take")
    do(web, "arrange")
    with pytest.raises(ValueError, match="choose one tile of your rack"):
        do(web, "discard", "r5")
    assert do(web, "discard", "k9")["log"] == [(0, "takes r7, lays r5 r6 r7 and discards k9")]
    web = at("", "r5 r6 k9", "american", must_take=True, trump="r7")
    assert do(web, "trump")["outcome"] == "You wins by going out"


@pytest.mark.parametrize(("rules", "ending"), [("modern", "play"), ("american", "discard")])
def test_the_turn_goes_on_after_an_opening_where_the_rules_allow(rules, ending):
    web = at("", "r10-12 k1 k2", rk.Rules.preset(rules, play_after_opening=True), opened=False)
    do(web, "arrange")
    assert open_moves(do(web, "play")) == [ending]
    assert do(web, ending, "k1")["turn"] is None


def test_the_hold_limit_shows_only_when_it_binds():
    for rack, binds in [("k4 o1 o5", True), ("k4 o1", False), ("k9 o1 o5", False)]:
        game = game_of(at("k1-3", rack, rk.Rules(hold_limit=3)))
        assert ("the limit is 3" in prompt_of(game)) == ("draw" not in open_moves(game)) == binds
    game = game_of(at("", "r10-13 k1", rk.Rules(hold_limit=3, opening_points=30), opened=False))
    assert prompt_of(game).endswith("An opening is possible now, so you must open.")
    assert game["turn"]["barred"]["draw"] == prompt_of(game)


@pytest.mark.parametrize(
    ("rules", "position", "ends"),
    [
        ("sabra", {"pool": "b1"}, True),
        ("sabra", {"pool": "b1 b2"}, False),
        ("modern", {"pool": "b1"}, False),
        ("modern", {"pool": ""}, False),
        ("modern", {"pool": "", "passes": 1}, True),
    ],
)
def test_a_draw_that_ends_the_game_says_so(rules, position, ends):
    web = web_game(rules, {"racks": ["k1", None], **position})
    assert ("ends the game" in prompt_of(game_of(web))) == ends
    assert bool(do(web, "draw")["result"]) == ends


def test_the_result_has_every_rack_and_how_the_score_came_about():
    rules = rk.Rules(numbers=5, colours=3, copies=1, jokers=1, rack_size=3, opening_points=9)
    web = web_game(rules, {"table": "r1-5, b3-5, k2-4", "racks": ["k1", "k5 b1 j"], "pool": "b2"})
    result = do(web, "draw")["result"]
    assert (result["racks"], result["values"]) == ([["k1", "b2"], ["k5", "b1", "j"]], [3, 36])
    assert result["how"].startswith("The lowest rack, 3, wins.")
    assert web.runner.game.scores == (33, -33)


@pytest.mark.parametrize(("rules", "move"), [("sabra", "draw"), ("american", "discard")])
def test_a_table_that_was_only_tidied_does_not_stop_the_turn_from_ending(rules, move):
    web = at("r1-6", "k9 o1", rules)
    game = do(web, "move", "r4 r5 r6")
    assert (open_moves(game), game["turn"]["objection"]) == ([move], "")
    assert do(web, move, "k9")["turn"] is None
    assert rows_of(web) == ["r1 r2 r3 r4 r5 r6"]


def test_under_penalties_the_referee_waits_and_a_fault_costs_three_tiles():
    web = web_game("sabra", {"rack": "r1-3 k9", "opened": False}, penalties=True)
    turn = do(web, "move", "r1 r2 r3")["turn"]
    assert (turn["atStake"], turn["objection"]) == (True, "")
    game = do(web, "play")
    assert (len(game["rack"]), game["rows"]) == (7, [])
    assert game["penalty"].startswith("Failed attempt: you drew three tiles as a penalty, because")
    assert "an opening needs 50" in game["penalty"]


@pytest.mark.parametrize(
    ("first", "is_late", "told"),
    [
        ("draw", False, "draws a tile, then draws 3 tiles as a penalty (failed attempt)"),
        ("take", False, "takes r7, then draws 3 tiles as a penalty (failed attempt)"),
        ("draw", True, "draws a tile, then draws a tile as a penalty (out of time)"),
        ("sort", True, "draws a tile as a penalty (out of time)"),
    ],
)
def test_a_penalty_is_told_apart_from_the_turns_own_tile(first, is_late, told):
    now, position = [0.0], {"rack": "k1 o5 b9", "discard": "r7", "must_take": True}
    web = web_game("american", position, clock=lambda: now[0], penalties=True)
    send(web, "deal")
    do(web, first)
    if is_late:
        now[0] = 121
        web.tick()
    else:
        do(web, "move", "k1")
        do(web, "discard", "o5")
    assert game_of(web)["log"] == [(0, told)]


def test_the_clock_starts_with_the_deal_and_takes_back_a_half_made_turn():
    now = [0.0]
    web = web_game("sabra", {"rack": "r1-3"}, clock=lambda: now[0])
    now[0] = 500
    assert (game_of(web), web.tick()) == (None, False)
    send(web, "deal")
    do(web, "move", "r1")
    assert not web.tick()
    now[0] = 621
    late = Command(do="play", moment=visit_of(web).moment)
    assert web.tick()
    assert game_of(web)["rows"] == []
    with pytest.raises(ValueError, match="Out of time: you drew one tile"):
        visit_of(web).execute(late)


def test_advice_changes_nothing_and_can_be_laid_out():
    web = web_game("sabra", {"table": "r4-6", "rack": "r7 k1"}, [EVEN])
    advice = do(web, "advise", adviser=EVEN)["advice"]
    assert (advice["deeds"], web.runner.game.record().moves) == ("lays r7", ())
    options = [("pick r7", 0.5), ("draw", 0.5)]
    assert advice["steps"][0] == {"move": "pick r7", "options": options, "value": 0.25}
    assert rack_of(do(web, "follow")) == "k1"
    with pytest.raises(ValueError, match="unknown adviser"):
        do(web, "advise", adviser=BROKEN)


def test_advice_is_laid_out_only_as_far_as_an_opening_that_is_a_play_of_its_own():
    rules = rk.Rules.preset("sabra", opening_points=30, play_after_opening=True)
    web = web_game(rules, {"table": "k4-6", "rack": "r11 r12 r13 k7 o1", "opened": False}, [EVEN])
    assert "k7" in do(web, "advise", adviser=EVEN)["advice"]["deeds"]
    game = do(web, "follow")
    assert (rack_of(game), game["turn"]["objection"]) == ("k7 o1", "")
    advice = do(web, "play")["advice"]
    assert (advice["when"], advice["deeds"]) == ("After your opening", "lays k7")
    assert rack_of(do(web, "follow")) == "o1"


def test_advice_outlasts_taking_the_turns_tile():
    def asked():
        web = at("", "r5 r6 k9 o1 b13", "american", discard="r7", trump="b1")
        advice = do(web, "advise", adviser="greedy")["advice"]
        assert (advice["deeds"][:23], advice["canFollow"]) == ("takes r7, lays r5 r6 r7", False)
        return web, advice

    web, whole = asked()
    rest = do(web, "take")["advice"]
    assert (rest["when"], rest["steps"]) == ("With the tile that you took", whole["steps"][1:])
    assert rack_of(do(web, "follow")) == "k9 b13 o1"
    assert do(web, "discard", "k9")["advice"] is None
    assert "discards" in do(asked()[0], "draw")["advice"]["deeds"]


@pytest.mark.parametrize(
    ("players", "reward", "words"),
    [(2, "win", "about 62% of winning"), (4, "win", "about 44% of"), (4, "score", "+25 points")],
)
def test_advice_says_what_its_value_means(players, reward, words, monkeypatch):
    monkeypatch.setattr("web_kit.Even.values_in", reward)
    web = web_game(rk.Rules(players=players), {"rack": "k1"}, [EVEN])
    assert words in do(web, "advise", adviser=EVEN)["advice"]["value"]


def test_an_adviser_that_fails_leaves_nothing_to_follow():
    web = web_game("sabra", {"table": "r4-6", "rack": "r7 k1"}, [BROKEN])
    assert do(web, "advise", adviser="greedy")["advice"]["canFollow"]
    advice = do(web, "advise", adviser=BROKEN)["advice"]
    assert (list(advice), "out of ideas" in advice["failure"]) == (["failure"], True)
    with pytest.raises(ValueError, match="nothing for 'follow'"):
        do(web, "follow")


def test_each_turn_is_saved_and_a_failure_to_save_is_shown(tmp_path):
    (folder := tmp_path / "games").mkdir()
    web = web_game("sabra", {"rack": "k1"}, files=[file := folder / "game.json"])
    do(web, "draw")
    assert len(rk.Record.load(file).moves) == 1
    file.unlink()
    folder.rmdir()
    web.tick()
    assert "not saved" in state_of(visit_of(web))["unsaved"]
    assert web.is_humans_turn


def test_a_failure_to_save_is_shown_in_later_games_until_it_is_mended(tmp_path):
    files = [tmp_path / "missing/game-1.json", tmp_path / "game-2.json"]
    web = web_game(rk.Rules(max_turns=1), games=2, files=files)
    do(web, "draw")
    do(web, "deal")
    do(web, "draw")
    assert state_of(visit := visit_of(web))["unsaved"].startswith("Game 1 is not saved")
    files[0].parent.mkdir()
    web.runner.save()
    assert [rk.Record.load(file) for file in files] == [visit.record(1), visit.record(2)]
    assert not state_of(visit)["unsaved"]


def test_a_failing_rival_gives_a_message_and_a_saved_record(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    web = web_game("sabra", {"rack": "k1"}, [BROKEN], games=2)
    do(web, "draw")
    web.tick()
    state = state_of(visit := visit_of(web))
    assert "Broken raised RuntimeError" in state["game"]["outcome"]
    assert rk.Record.load(state["game"]["outcome"].split("saved in ")[1]) == visit.record(1)
    assert not (state["match"]["canDeal"] or web.tick())
