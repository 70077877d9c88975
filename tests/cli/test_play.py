import io
import re
import signal

import pytest
from web_kit import DRAWER, Drawer

import rummikub_env as rk
from agents.apps.cli.main import main
from agents.apps.cli.play_terminal import TerminalPlayer

SMALL = ["--set", "numbers=7", "--set", "rack_size=6", "--set", "opening_points=9"]


def game_at(table=(), rack="r5 r6 r7 k9 j", rules="sabra", clock=None, **more):
    position = {"table": table, "rack": rack, "opened": True, **more}
    return rk.Game(rules, position=position, clock=clock)


def melds(game):
    return [str(meld) for meld in game.position.table]


@pytest.fixture
def type_in(monkeypatch, capsys):
    """Types the lines for one move, all of which must be read, and returns what was printed."""

    def type_in(game, *lines, penalties=False):
        keyboard = io.StringIO("".join(f"{line}\n" for line in lines))
        monkeypatch.setattr("sys.stdin", keyboard)
        TerminalPlayer(game, ["human", "bot"], colour=False, penalties=penalties).move()
        assert keyboard.read() == ""
        return capsys.readouterr().out

    return type_in


@pytest.mark.parametrize(
    "line", ["r5 r6 r7", "R5, 6r, red 7\r", "lay r5-7", " r7 +r6 r5 ", "red 5 6 7", "5, 6, 7 red"]
)
def test_naming_tiles_lays_them(type_in, line):
    game = game_at(["r2-4"], "r5 r6 r7 k9")
    type_in(game, line)
    assert [str(tile) for tile in game.position.racks[0]] == ["k9"]


@pytest.mark.parametrize("line", ["b7 b8 b9", "table b7-9", "b1 b2 b3"])
def test_a_slip_says_if_b_would_fit_as_black(type_in, line):
    printed = type_in(game_at(rack="k7 k8 k9 o1"), line, "draw")
    assert ("b as black" in printed) == ("b1" not in line)


def test_the_table_is_rearranged_for_named_tiles(type_in):
    game = game_at(["k6-9"], "r9 b9 o1")
    type_in(game, "r9 b9")
    assert sorted(melds(game)) == ["k6 k7 k8", "k9 r9 b9"]


@pytest.mark.parametrize("meld", ["j=r4 r5 r6", "r5 r6 j=r7"])
def test_a_joker_goes_where_it_is_written(type_in, meld):
    game = game_at()
    type_in(game, re.sub("=r.", "", meld))
    assert melds(game) == [meld]


def test_a_written_table_is_laid_as_it_stands(type_in):
    game = game_at(["k6-8", "r2-4"])
    type_in(game, "table", "", "table", "{k6 k7 k8 k9 j}  [r2 r3 r4 r5]")
    assert melds(game) == ["k6 k7 k8 k9 j=k10", "r2 r3 r4 r5"]


@pytest.mark.parametrize("penalties", [False, True])
@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("r5 r6 t7", "'t7' is not a tile"),
        ("r5 r6 r8", "lacks r8"),
        ("drwa", "did you mean 'draw'?"),
        ("draw r5", "by itself"),
        ("take", "no discards"),
        ("discard r5", "no discards"),
        ("done", "lay tiles or draw"),
        ("table r5-7", "left out k1 k2 k3"),
        ("table k1-4", "lacks k4"),
        (",", "name the tiles"),
    ],
)
def test_a_slip_costs_nothing(type_in, slip, words, penalties):
    game = game_at(["k1-3"])
    assert words in type_in(game, slip, "d", penalties=penalties)
    assert [move.action for move in game.record().moves] == [rk.Action.DRAW]


@pytest.mark.parametrize("attempt", ["r5 k9", "table k1-3, r5 r6 k9"])
def test_a_play_that_breaks_a_rule_costs_three_tiles_only_under_penalties(type_in, attempt):
    game = game_at(["k1-3"])
    assert "Not played" in type_in(game, attempt, "draw")
    assert len(game.position.racks[0]) == 6
    game = game_at(["k1-3"])
    assert "you drew three tiles as a penalty" in type_in(
        game, attempt, "n", attempt, "y", penalties=True
    )
    assert len(game.position.racks[0]) == 8


def test_hints_and_sorting_make_no_move(type_in):
    game = game_at(rack="k9 r5 r6 r7 b1 o13")
    printed = type_in(game, "hint", "sort", "help", "", "draw")
    assert "The most you can lay: r5 r6 r7" in printed
    assert "b1 r5 r6 r7 k9 o13" in printed
    assert len(game.record().moves) == 1


def test_an_american_turn(type_in):
    game = game_at(rack="r5 r6 k9 o1", rules="american", discard="r7", trump="b1")
    printed = type_in(game, "r5 r6", "hint", "take")
    assert "begins by taking" in printed
    assert "Take r7, and you can lay r5 r6 r7" in printed
    assert "discard one of k9 o1" in type_in(game, "r5-7", "r5", "r5-7 x k9")
    assert str(game.history[-1]) == "player_0 takes r7, lays r5 r6 r7 and discards k9"


def test_the_trump_wins(type_in):
    game = game_at(rack="r5 r6 k9", rules="american", must_take=True, trump="r7")
    assert "type trump" in type_in(game, "hint", "trump")
    assert game.winners == (0,)


def test_the_turn_goes_on_after_an_opening_where_the_rules_allow(type_in):
    rules = rk.Rules.preset("modern", play_after_opening=True)
    game = game_at(rack="r10-12 k1", rules=rules, opened=False)
    type_in(game, "r10-12")
    assert game.player == 0
    type_in(game, "done")
    assert game.player == 1


@pytest.mark.skipif(not hasattr(signal, "SIGALRM"), reason="needs alarms")
def test_the_clock_interrupts_a_prompt(monkeypatch, capsys):
    now = [0.0]
    game = game_at(clock=lambda: now[0])
    now[0] = 119.9

    def dawdle(prompt):
        now[0] = 121.0
        signal.pause()

    monkeypatch.setattr("builtins.input", dawdle)
    TerminalPlayer(game, ["human", "bot"], colour=False, penalties=False).move()
    assert game.history[-1].penalty == "out of time"
    assert "Out of time: you drew one tile" in capsys.readouterr().out


def test_quitting_is_confirmed(type_in):
    type_in(game_at(), "q", "", "draw")
    with pytest.raises(EOFError):
        type_in(game_at(), "q", "y")


@pytest.mark.parametrize("rules", ["sabra", "modern", "american"])
def test_a_match_played_by_the_hints_is_saved(rules, tmp_path, monkeypatch, capsys):
    def follow_hints(prompt):
        printed = capsys.readouterr().out
        transcript.append(printed)
        if "> " not in prompt:
            return re.findall(r"human: .*\n +\W?(\w+)", "".join(transcript))[-1]
        if advice := re.search(r"win now: type (\w+)|most you can lay: (.*)|(Take) ", printed):
            return advice[advice.lastindex]
        if "You have no" in printed or "Draw: " in printed or "Not played" in printed:
            return "discard" if "discard" in prompt else "draw"
        return "hint"

    transcript = []
    monkeypatch.setattr("builtins.input", follow_hints)
    options = ["--rules", rules, "--games", "2", "--seed", "1", "--save", f"{tmp_path}/game.json"]
    assert main(["play", "random", "random", *options, *SMALL]) == 0
    assert "The match goes to" in capsys.readouterr().out
    records = [rk.Record.load(tmp_path / f"game-{number}.json") for number in (1, 2)]
    assert records[0].names == ("human", "random 1", "random 2")
    games = [record.replay() for record in records]
    assert all(game.over for game in games)
    assert any(turn.laid and turn.seat == 0 for game in games for turn in game.history)


def test_the_end_of_input_keeps_the_game_so_far(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("draw\n"))
    assert main(["play", "--seed", "0", "--save", f"{tmp_path}/game.json"]) == 0
    assert 0 in [turn.seat for turn in rk.Record.load(tmp_path / "game.json").replay().history]


def test_a_rivals_seed_repeats_with_the_match_but_does_not_give_the_deal_away(monkeypatch, capsys):
    def seeds(*options):
        monkeypatch.setattr("sys.stdin", io.StringIO())
        assert main(["play", DRAWER, DRAWER, *options]) == 0
        return int(re.search(r"--seed (\d+)", capsys.readouterr().out)[1]), given[-2:]

    given, build = [], Drawer.__init__
    monkeypatch.setattr(Drawer, "__init__", lambda *args: given.append(args[2]) or build(*args))
    assert seeds("--seed", "7") == seeds("--seed", "7")
    offsets = [rival - seed for seed in (7, 8) for rival in seeds("--seed", str(seed))[1]]
    assert len(set(offsets)) == 4
    assert max(seeds()[0] for _ in range(2)) > 2**40  # too many to try them all


@pytest.fixture
def short_match(tmp_path, monkeypatch):
    """Plays two games of draws with --save, calling `at_prompt` before each line is typed."""

    def run(at_prompt):
        monkeypatch.setattr("builtins.input", lambda prompt: at_prompt(prompt) or "draw")
        options = ["--games", "2", "--set", "max_turns=2", "--save", f"{tmp_path}/saved/game.json"]
        return main(["play", DRAWER, *options])

    (tmp_path / "saved").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return run


def test_a_game_that_could_not_be_saved_is_tried_again(short_match, tmp_path, capsys):
    def at_prompt(prompt):
        prompts.append(prompt)
        if len(prompts) == 1:
            folder.rename(tmp_path / "away")
        elif "next game" in prompt:
            assert "Game 1 is not saved" in capsys.readouterr().out
            (tmp_path / "away").rename(folder)

    prompts, folder = [], tmp_path / "saved"
    assert short_match(at_prompt) == 0
    assert all(rk.Record.load(folder / f"game-{number}.json").replay().over for number in (1, 2))


def test_a_file_that_another_match_took_is_left_alone_and_the_game_is_kept_elsewhere(
    short_match, tmp_path, capsys
):
    def take_it(prompt):
        if "next game" in prompt:
            taken.write_text("theirs")

    taken = tmp_path / "saved/game-2.json"
    assert short_match(take_it) == 2
    *_, last = capsys.readouterr().out.splitlines()
    assert last.startswith("Game 2 is not saved")
    assert rk.Record.load(last.split("A copy is in ")[1]).replay().over
    assert taken.read_text() == "theirs"


def test_a_match_that_has_not_dealt_yet_holds_its_file(tmp_path, monkeypatch, capsys):
    def start_another(prompt):
        monkeypatch.setattr("builtins.input", lambda _: pytest.fail("it was started"))
        assert main(command) == 2
        raise EOFError

    command = ["play", "--clock", "--save", f"{tmp_path}/game.json"]
    monkeypatch.setattr("builtins.input", start_another)
    assert main(command) == 0
    assert "already exists" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gredy"], "did you mean 'greedy'"),
        (["greedy", "greedy", "--players", "4"], "make 3 players"),
        (["--port", "8000"], "--port is for --web"),
        (["--web", "--port", "70000"], "65535"),
        (["--games", "0"], "games must be"),
        (["--save", __file__], "already exists"),
    ],
)
def test_bad_options_are_refused_before_the_deal(arguments, words, capsys):
    assert main(["play", *arguments]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert words in printed.err
