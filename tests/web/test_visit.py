"""The start page's choices, and one match after another."""

from contextlib import ExitStack, nullcontext
from pathlib import Path

import pytest
from web_kit import BROKEN, DRAWER

import rummikub_env as rk
from agents.apps.person.setup import Setup
from agents.apps.web.commands import Command
from agents.apps.web.menu import Choices, StartMenu, _shipped
from agents.apps.web.state import state_of
from agents.apps.web.visit import WebVisit
from agents.baselines import BASELINES
from agents.networks import make_network, save_policy
from agents.networks.policy_file import read_policy
from agents.pretrained import NAMES, paths_of

ONE_TURN = rk.Rules(max_turns=1)


def do(visit, name, **more):
    visit.execute(Command(do=name, moment=visit.moment, **more))
    return state_of(visit)


def start(visit, game="sabra", opponents=("greedy",), **more):
    return do(visit, "start", choices=Choices(game=game, opponents=[*opponents], **more))


def finish(visit):
    while visit.web.in_progress:
        if not visit.tick():
            do(visit, "draw")


def test_with_no_agent_named_nothing_starts_and_the_options_fill_the_form():
    visit = WebVisit(Setup(rk.Rules(players=3, must_play=True), games=2, clock=True), ExitStack())
    state = state_of(visit)
    assert (state["match"], visit.tick()) == (None, False)
    choices = state["menu"]["choices"]
    assert choices == {
        "game": "sabra, must_play=true",
        "opponents": ("greedy", "greedy"),
        "games": 2,
        "clock": True,
        "penalties": False,
    }
    with pytest.raises(ValueError, match="no match has been started"):
        do(visit, "draw")
    assert start(visit, **choices)["match"]["names"] == ("You", "greedy 1", "greedy 2")
    assert visit.web.runner.match.rules == rk.Rules(players=3, must_play=True)


def test_the_menu_has_the_baselines_the_shipped_networks_and_the_agents_named():
    visit = WebVisit(Setup(rk.Rules(), opponents=(DRAWER,)), ExitStack())
    menu = state_of(visit)["menu"]
    networks = ["pretrained", *(f"pretrained:{name}" for name in NAMES)]
    assert [agent["name"] for agent in menu["agents"]] == [*BASELINES, *networks, DRAWER]
    assert [game["name"] for game in menu["games"]] == ["sabra", "modern", "american", *rk.TASKS]
    match = start(visit, "table-v0", [DRAWER, "greedy", "random"], penalties=True)["match"]
    assert (match["title"], match["names"]) == ("table-v0", ("You", "drawer", "greedy", "random"))
    assert visit.web.runner.penalties


@pytest.mark.parametrize(
    ("game", "opponents", "words"),
    [
        ("sabra", [BROKEN], "unknown opponent"),
        ("sabra", [__file__], "unknown opponent"),
        ("sabra", ["search:greedy"], "unknown opponent"),
        ("american", ["pretrained:duel-1"], "^pretrained:duel-1 cannot play american"),
        ("chess", ["greedy"], "unknown game"),
        ("duel-v0", ["greedy"] * 2, "duel-v0 is a game for 2 players"),
    ],
)
def test_the_page_can_choose_only_from_the_menu(game, opponents, words):
    visit = WebVisit(Setup(rk.Rules(), opponents=(DRAWER,)), ExitStack())
    before = state_of(visit)
    with pytest.raises(ValueError, match=words):
        start(visit, game, opponents)
    assert state_of(visit) == before


@pytest.mark.parametrize("game", ["sabra", "american"])
def test_the_networks_on_offer_are_those_that_load(game):
    run = str(Path(__file__).parents[1] / "training/run-v1")
    files = {f"pretrained:{name}": paths_of(f"pretrained:{name}", None)[0] for name in NAMES}
    files |= {run: Path(run), f"search@64:{run}": Path(run)}
    setup = Setup(rk.Rules(), opponents=(run, f"search@64:{run}"))
    (entry,) = (each for each in StartMenu(setup).data(setup)["games"] if each["name"] == game)
    for name, file in files.items():
        unfit = name in entry["unfit"]
        with pytest.raises(ValueError, match="does not fit") if unfit else nullcontext():
            read_policy(file, rk.Rules.of(game))


def test_a_newly_shipped_network_is_offered_for_its_files_game(tmp_path, monkeypatch, request):
    save_policy(tmp_path / "new-1.pt", make_network("grid", "american"), task="american-v0")
    monkeypatch.setattr("agents.pretrained._FOLDER", tmp_path)
    for module in "agents.pretrained", "agents.apps.web.menu":
        monkeypatch.setattr(f"{module}.NAMES", ("new-1",))
    _shipped.cache_clear()
    request.addfinalizer(_shipped.cache_clear)
    visit = WebVisit(Setup(rk.Rules()), ExitStack())
    assert "american-v0" in state_of(visit)["menu"]["agents"][-1]["about"]
    with pytest.raises(ValueError, match="cannot play sabra"):
        start(visit, "sabra", ["pretrained:new-1"])
    assert start(visit, "american", ["pretrained:new-1"])["game"]


def test_a_match_that_cannot_be_saved_is_refused_with_the_cause(tmp_path):
    visit = WebVisit(Setup(rk.Rules(), save=tmp_path / "gone/game.json"), ExitStack())
    with pytest.raises(ValueError, match=r"could not start: .*game\.json"):
        start(visit)
    assert visit.web is None


def test_a_rematch_has_new_deals_and_every_game_of_a_visit_has_its_own_file(tmp_path):
    (tmp_path / "game-3.json").write_text("theirs")
    setup = Setup(ONE_TURN, opponents=(DRAWER,), seed=0, deal=5, save=tmp_path / "game.json")
    with ExitStack() as saving:
        visit = WebVisit(setup, saving)
        with pytest.raises(ValueError, match="cannot be done at this point"):
            do(visit, "rematch")
        finish(visit)
        assert do(visit, "rematch")["match"]["earlierGames"] == 1
        assert visit.record(2) is None
        finish(visit)
        start(visit, "sabra, max_turns=1", games=2)
        finish(visit)
        do(visit, "deal")
        finish(visit)
    saved = [rk.Record.load(tmp_path / f"game{end}.json") for end in ("", "-2", "-4", "-5")]
    assert saved == [visit.record(number) for number in (1, 2, 3, 4)]
    assert len({record.seed for record in saved}) == 4
    assert (tmp_path / "game-3.json").read_text() == "theirs"
