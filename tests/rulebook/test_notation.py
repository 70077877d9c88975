import numpy as np
import pytest
from brute_force import every_meld

from rummikub_env.rulebook.notation import MAX_TEXT, parse_meld, parse_table, parse_tiles
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import JOKER, TILES, format_tiles

SABRA, MODERN = Rules.preset("sabra"), Rules.preset("modern")


def test_a_tile_is_the_action_that_picks_it():
    assert parse_tiles("k1 r5 o13 j", SABRA) == (0, 17, 51, 52)
    assert [tile.value for tile in parse_tiles("k1 r5 o13 j", SABRA)] == [1, 5, 13, 30]
    assert parse_tiles(format_tiles(TILES), SABRA) == TILES
    assert f"{TILES[17]:>4}|{JOKER}" == "  r5|j"
    assert all(TILES)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("R5", "r5"),
        ("5r 5R 5 red", "r5 r5 r5"),
        ("red 5, Black 10, BLUE 1, orange13", "r5 k10 b1 o13"),
        ("y7 yellow 8 9y", "o7 o8 o9"),
        ("j J joker JOKER", "j j j j"),
        ("k3-6", "k3 k4 k5 k6"),
        ("k3-k5, 1-2r, blue 12 \u2013 13", "k3 k4 k5 r1 r2 b12 b13"),
        ("r5,k9 , k11,", "r5 k9 k11"),
        ("\ufeff  r5\tk9\r\nk11\u00a0j \r\n", "r5 k9 k11 j"),
        (["r5", "red 6", 52, np.int8(0)], "r5 r6 j k1"),
        (" ", ""),
    ],
)
def test_spellings_of_tiles(typed, meant):
    assert format_tiles(parse_tiles(typed, SABRA)) == meant


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ("r5 green7", "green7"),
        ("r5 r14", "r14"),
        ("r0", "r0"),
        ("r5x", "r5x"),
        ("r5 7", "'7'"),
        ("jj", "jj"),
        ("k6-3", "k6-3"),
        ("k3-r6", "k3-r6"),
        ([53], "53"),
        ([True], "True"),
        (None, "None"),
        pytest.param("r5 " * MAX_TEXT, "limit", id="too long"),
    ],
)
def test_what_is_no_tile_is_named(typed, named):
    with pytest.raises(ValueError, match=named):
        parse_tiles(typed, SABRA)


@pytest.mark.parametrize("tile", ["r9", "o1"])
def test_a_small_game_lacks_some_tiles(tile):
    with pytest.raises(ValueError, match=f"no {tile} in this game"):
        parse_tiles(tile, Rules(numbers=8, colours=3))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("r6 r4 r5", "r4 r5 r6"),
        ("j r5 r6", "j=r4 r5 r6"),
        ("r5 r6 j", "r5 r6 j=r7"),
        ("r6 r5 j", "j=r4 r5 r6"),
        ("r12 r13 j", "j=r11 r12 r13"),
        ("j r1 r2", "r1 r2 j=r3"),
        ("j r6 r4", "r4 j=r5 r6"),
        ("j r5 j r7", "j=r4 r5 j=r6 r7"),
        ("o8 j k8", "k8 j=r8 o8"),
        ("k1 j=k2 j", "k1 j=k2 j=k3"),
        ("k1 Joker = blue 1 j", "k1 j=r1 j=b1"),
    ],
)
def test_a_bare_joker_is_read_from_its_place(typed, meant):
    assert str(parse_meld(typed, SABRA)) == meant


def test_an_ambiguous_joker_matters_only_when_locked():
    with pytest.raises(ValueError, match="'k1 j=k2 j=k3' or 'k1 j=r1 j=b1'"):
        parse_meld("k1 j j", SABRA)
    assert parse_meld("k1 j j", MODERN).points == 6
    assert parse_meld("r13 j j", MODERN).points == 39


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("r1 r2", "at least three"),
        ("r12 r13 r1", "1 does not follow 13"),
        ("r1 r2 r4", "gap"),
        ("k5 k5 r5", "k5 is in it twice"),
        ("k5 j=k5 r5", "k5 is in it twice"),
        ("k5 r5 b5 o5 j", "at most 4"),
        ("r1 r2 b3", "one colour"),
        ("r1-13 j", "at most 13"),
    ],
)
def test_an_invalid_meld_is_explained(typed, reason):
    with pytest.raises(ValueError, match=f"not a valid meld.*{reason}"):
        parse_meld(typed, SABRA)


def test_every_meld_reads_back_in_any_order():
    rules = Rules(numbers=7)
    for tiles, faces in every_meld(rules):
        words = [
            f"j={TILES[f]}" if t == JOKER else TILES[t] for t, f in zip(tiles, faces, strict=True)
        ]
        meld = parse_meld([*words[1:], words[0]], rules)
        assert (meld.tiles, meld.faces) == (tiles, faces)
        assert parse_meld(str(meld), rules) == parse_meld(str(meld).upper(), rules) == meld


@pytest.mark.parametrize(
    "typed",
    [
        "r4 j r6, k8 b8 o8",
        "r4 j r6,k8 b8 o8,",
        "r4,j,r6, k8,b8,o8",
        "r4,j,r6 k8,b8,o8",
        "r4, j, r6; k8, b8, o8",
        "r4, j, r6, k8, b8, o8",
        "r4,j,r6,k8,b8,o8",
        "red 4 joker red 6, black 8 blue 8 yellow 8",
        "red 4, joker, red 6 | 8k 8b 8y",
        "[r4 j=r5 r6] [k8 b8 o8]",
        "\ufeff r4  j r6 \r\n\r\n o8 k8 b8\r\n",
        ["r4, j, r6", "", ["k8", "b8", "o8"]],
    ],
)
def test_spellings_of_a_table(typed):
    assert [str(meld) for meld in parse_table(typed, SABRA)] == ["r4 j=r5 r6", "k8 b8 o8"]


def test_ranges_on_a_table():
    assert [len(meld) for meld in parse_table("k3-6, k7-9; r1-3, r4", SABRA)] == [4, 3, 4]


def test_a_short_meld_is_not_joined_to_its_neighbour():
    with pytest.raises(ValueError, match="'r1 r2' is not a valid meld"):
        parse_table("r1 r2, r3 r4 r5", SABRA)


def test_commas_alone_do_not_settle_a_joker_between_two_melds():
    with pytest.raises(ValueError, match="';' between"):
        parse_table("r4, r5, r6, j, k8, b8, o8", SABRA)
