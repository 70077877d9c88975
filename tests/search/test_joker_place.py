import agents
import rummikub_env as rk
from benchmarks import joker_place

RULES = joker_place.TASK.rules


def picked(tiles, **position):
    game = rk.Game(RULES, position=position)
    for tile in rk.parse_tiles(tiles, RULES):
        game.act(tile)
    return game


def joker_melds(game):
    return [str(m) for table in joker_place.places(game) for m in table if m.has_joker]


def test_every_place_of_a_joker_is_listed_once_with_the_engines_first():
    game = picked("j", table=["r1-3", "k7 r7 b7"], racks=["j k1", 5], opened=True)
    first, *others = joker_melds(game)
    assert first == "r1 r2 r3 j=r4" and others == ["k7 r7 b7 j=o7"]
    game.act(rk.Action.END_TURN)
    assert first in map(str, game.position.table)


def test_an_opening_places_its_joker_without_the_table_and_keeps_its_points():
    game = picked("r9-12 j", table=["k7 r7 b7"], racks=["r9-12 j k1", 5], opened=[False, True])
    assert sorted(joker_melds(game)) == ["j=r8 r9 r10 r11 r12", "r9 r10 r11 r12 j=r13"]
    game = picked("r8-11 j", table=["k7 r7 b7"], racks=["r8-11 j k1", 5], opened=[False, True])
    assert joker_melds(game) == ["r8 r9 r10 r11 j=r12"]


def test_search_prefers_the_place_that_its_last_tile_can_join():
    game = picked("j", table=["r5-7", "k11 r11 b11"], racks=["j r9", 13], opened=True)
    search = agents.Search(RULES, base=agents.load("pretrained", RULES), rollouts=64)
    assert joker_melds(game)[0] == "j=r4 r5 r6 r7"
    table = joker_place.better_place(search, game, rk.Action.END_TURN)
    assert "r5 r6 r7 j=r8" in map(str, table)


def test_a_joker_that_a_swap_frees_has_places_too():
    game = picked("r7 k2 k3", table=["r5 r6 j=r7"], racks=["r7 k2 k3 b9", 5], opened=True)
    assert sorted(joker_melds(game)) == ["j=k1 k2 k3", "k2 k3 j=k4"]
