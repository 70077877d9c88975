import random

import numpy as np
import pytest
from brute_force import arrangements, every_meld, is_run

from rummikub_env.rulebook.melds import tiles_on
from rummikub_env.rulebook.notation import MAX_TEXT, parse_table, parse_tiles
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import JOKER, TILES, format_tiles
from rummikub_env.rulebook.written_melds import InvalidMeld

SABRA, MODERN = Rules.preset("sabra"), Rules.preset("modern")


def parse_meld(typed, rules):
    (meld,) = parse_table([typed], rules)
    return meld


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
        *[(typed, "r4 r5 r6") for typed in ("4, 5, 6 red", "r4,5,6", "red 4 5 6", "r4 5 6")],
        *[(typed, "r4 r5 r6") for typed in ("r4-r5-r6", "r4 to r6", "4-5-6-red", "4 to 6 red")],
        *[(typed, "r8 b8 k8") for typed in ("8 red blue black", "8 r b k", "8r b k", "rbk8")],
        ("red 1 2 3 blue 4 5", "r1 r2 r3 b4 b5"),
        ("1 2 3 red 4 5 blue", "r1 r2 r3 b4 b5"),
        ("red: 1 2 3; blue: 4 5", "r1 r2 r3 b4 b5"),
        ("red 1 2 3, 4 5 blue", "r1 r2 r3 b4 b5"),
        ("red 1 2 3\n4 5 blue", "r1 r2 r3 b4 b5"),
        ("red 1-3 5 j 7 8 k b", "r1 r2 r3 r5 j r7 k8 b8"),
        *[(typed, "r5") for typed in ("Red-5", "5-red", "r:5", "r5.", [5, "red"], ("red", 5))],
        ([("red", 5), [6, "blue"], 0], "r5 b6 k1"),
        (["red", 4, np.int8(5), "j", TILES[0]], "r4 r5 j k1"),
        ("* w Wild **", "j j j j j"),
        # One number for each colour is read first, and integers as indices.
        ("red 5 6 blue black 7", "r5 b6 k7"),
        ([5, "red", "6"], "k6 r6"),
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
        ("r5 b k6", "'b' is not a tile: it has no number"),
        ("u5", "k for black, r red, b blue and o orange"),
        ("r4:6", "r4:6"),
        ("r5-", "r5-"),
        ("w5", "w5"),
        ("r5=r6", "r5=r6"),
        ("j=r4-6", "a joker stands for one tile"),
        (["red", 0], "from 1 to 13"),
        ([[5, 6]], "5, 6"),
        ("red 1 2 3 blue", "ambiguous.*'r1 b2 b3' or 'r1 r2 b3'"),
        ("bl5", "ambiguous.*black, or blue"),
        ("bk5", "ambiguous.*black, or blue and black"),
        ("r4-r6-r8", "ambiguous.*range"),
        pytest.param("red 1 2 " * 2000, "too long", id="too many phrases"),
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
        "4, *, 6 red, 8 black blue orange",
        "red 4 wild 6, kbo8.",
        "r4,j,6 8k,b,o",
        "r4-j-r6. 8 k b o.",
        [("red", 4, "w", 6), [("k", 8), ("b", 8), ("o", 8)]],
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


@pytest.mark.parametrize(
    ("typed", "fits"),
    [("b4 k5 k6", True), ("B8 blue 8 r8", True), ("b4-k6", True), ("b4 k5 k7", False)],
)
def test_an_error_says_if_b_would_fit_as_black(typed, fits):
    for parse in (parse_meld, parse_table):
        with pytest.raises(ValueError) as error:
            parse(typed, SABRA)
        assert str(error.value).count("b as black") == fits


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("r1 r2 r3 k7 b7 o7", "r1 r2 r3, k7 b7 o7"),
        ("k7 r1 b7 r2 o7 r3", "r1 r2 r3, k7 b7 o7"),
        ("k7, r1, b7, r2, o7, r3", "r1 r2 r3, k7 b7 o7"),
        (["k7", "r1", "b7", ("red", 2), "o7", TILES[15]], "r1 r2 r3, k7 b7 o7"),
        ("1, 2, 3 red 7 k b o", "r1 r2 r3, k7 b7 o7"),
        ("j r5 r6 k8 b8 o8", "j=r4 r5 r6, k8 b8 o8"),
        ("r4 k8 j b8 r6 o8", "r4 j=r5 r6, k8 b8 o8"),
        ("r4 k8 j=r7 r5 b8 r6 o8", "r4 r5 r6 j=r7, k8 b8 o8"),
    ],
)
def test_loose_tiles_are_arranged_on_request(typed, meant):
    assert set(parse_table(typed, SABRA, arrange=True)) == set(parse_table(meant, SABRA))
    with pytest.raises(InvalidMeld):
        parse_table(typed, SABRA)


@pytest.mark.parametrize(
    "typed",
    [
        "r1 r2 k7, r3 b7 o7",
        "r1 r2 r3 k7 b7 o7; b1 b2 b3",
        "r1 r2 r3 k7\nb7 o7",
        "red 1 2 4, 3 5 6 9 10 11",
        ["r1 r2 k7", "r3 b7 o7"],
        ["r1 r2 r3 k7 b7 o7"],
    ],
)
def test_melds_that_were_parted_are_not_rearranged(typed):
    with pytest.raises(InvalidMeld):
        parse_table(typed, SABRA, arrange=True)


def test_a_loose_joker_is_in_doubt_only_when_locked():
    typed = "r4 r5 r6 j k8 b8 o8"
    with pytest.raises(ValueError, match="'r4 r5 r6 j=r7' or 'k8 j=r8 b8 o8'"):
        parse_table(typed, SABRA, arrange=True)
    assert len(parse_table(typed, MODERN, arrange=True)) == 2


def locked_melds(table):
    return frozenset(
        (tiles, faces) if is_run(faces) else tuple(sorted(tiles))
        for tiles, faces in table
        if JOKER in tiles
    )


@pytest.mark.parametrize("locked", [False, True])
def test_arranging_agrees_with_the_brute_force(locked):
    rules, rng = Rules(numbers=6, rack_size=5, locked_jokers=locked), random.Random(0)
    melds, outcomes = every_meld(rules), set()
    plain = [meld for meld in melds if JOKER not in meld[0]]
    for _ in range(300):
        tiles = sorted([*rng.choice(melds)[0], *rng.choice(plain)[0], *rng.choice(plain)[0]])
        del tiles[: rng.randint(0, 1)]
        if max(map(tiles.count, tiles)) > 2:
            continue
        ways = {locked_melds(table) if locked else () for table in arrangements(rules, (*tiles,))}
        # No meld begins with these two, so the order typed settles nothing.
        lead = [t for t in tiles if t < JOKER and t // 13 != tiles[0] // 13 and (t - tiles[0]) % 13]
        if not lead:
            continue
        tiles.insert(1, tiles.pop(tiles.index(lead[0])))
        outcomes.add(min(len(ways), 2))
        if len(ways) == 1:
            table = parse_table(format_tiles(tiles), rules, arrange=True)
            assert sorted(tiles_on(table)) == sorted(tiles)
            assert all(parse_meld(meld, rules) == meld for meld in table)
            assert not locked or {locked_melds((m.tiles, m.faces) for m in table)} == ways
        else:
            with pytest.raises(ValueError, match="ambiguous" if ways else "nor can it be"):
                parse_table(format_tiles(tiles), rules, arrange=True)
    assert len(outcomes) == 2 + locked


def test_the_whole_set_is_arranged_and_more_is_refused():
    tiles = random.Random(0).sample(MODERN.tiles, 106)
    assert sorted(tiles_on(parse_table(tiles, MODERN, arrange=True))) == sorted(tiles)
    with pytest.raises(ValueError, match="copies of r1"):
        parse_table("r1 k7 " * 3000, MODERN, arrange=True)
