"""`rk.solve` has a short way for the notation as we write it, which must change no answer."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import rummikub_env as rk
from benchmarks.cases import opened_positions
from rummikub_env.rulebook.melds import without

CASES = opened_positions("sabra")[::8] + opened_positions("modern")[::8]


def outcome(*arguments, **options):
    try:
        return rk.solve(*arguments, **options)
    except ValueError as error:
        return type(error), str(error)


def solved(case, **options):
    return rk.solve(case["table"], case["rack"], case["rules"], **options)


def test_both_ways_give_one_play():
    for case in CASES:
        as_text = case | {"table": ", ".join(case["table"])}
        assert (
            solved(case) == solved(as_text) == solved(case, picks=[])
        )  # a list takes the long way


@pytest.mark.parametrize(
    ("table", "rack", "rules"),
    [
        (["r1 r2 r3", "r1 r2 r3"], "r1", "sabra"),
        (["r1 r2 r3"] * 3, "k1", "modern"),
        (["r1 r2 r3"] * 40, "k1", "modern"),
        ([], "r1 r1 r1", "sabra"),
        (["j=r1 j=r2 j=r3"], "k1", "sabra"),
        (["j=r1 r2 r3", "j=k1 k2 k3", "j=b1 b2 b3"], "o1", "sabra"),
        (["j=r1 j=r2 r3"], "j", "modern"),
        (["b1 b2 b3", "b1 b2 b3"], "b1", "sabra"),
        (["r1 r2 r3"], "r3", rk.Rules(copies=1)),
        (["r1 r2 r3"], "j", rk.Rules(jokers=0)),
        (["k5 r5 j=o5"], "k1", rk.Rules(colours=3)),
        (["r1 r2 r4"], "k1", "sabra"),
        ([None], "k1", "sabra"),
        (["r1 r2 r3"], "k1", {}),
    ],
)
def test_both_ways_give_one_error(table, rack, rules):
    error = outcome(table, rack, rules)
    assert not isinstance(error, rk.Play)
    assert error == outcome(table, rack, rules, picks=[])


def test_threads_do_not_share_a_table():
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(solved, CASES)) == [*map(solved, CASES)]


@pytest.mark.parametrize(
    ("table", "rack", "objective", "left", "joker_melds"),
    [
        (
            "j=r5 r6 r7",
            "k1 k2 k2 k3 k3 k4 k4 k5 k5 k6 k6 k7 k7 k8 k8 k9 k9 k10 k10 k12 k12 k13 k13 r1 r2 r2 "
            "r3 r4 r4 r5 r5 r6 r7 r8 r8 r9 r10 r11 r11 r12 r12 b1 b1 b2 b3 b4 b4 b5 b5 b6 b6 b7 "
            "b8 b8 b9 b9 b10 b10 b11 b12 b13 b13 o1 o1 o2 o2 o3 o4 o5 o5 o6 o6 o7 o7 o8 o8 o9 o9 "
            "o11 o11 o12 o12 j",
            "tiles",
            "o11",
            ["k13 j=r13 b13", "k13 j=r13 b13"],
        ),
        (
            "r10 r11 j=r12, j=k10 k11 k12 k13, k3 b3 o3, o3 o4 o5 o6, b7 b8 b9 b10",
            "k1 k2 k4 k4 k5 k7 k8 k10 k10 k11 k12 k13 r1 r2 r3 r4 r7 r8 r8 r12 r13 b1 b2 b3 b6 b8 "
            "b9 b12 o1 o2 o2 o5 o7 o9 o10 o11",
            "points",
            "k4 r8 b3 o5",
            ["j=k9 b9 o9", "k13 r13 j=b13"],
        ),
    ],
)
def test_freed_jokers_find_the_released_melds_among_many(table, rack, objective, left, joker_melds):
    play, rules = rk.solve(table, rack, objective=objective), rk.Rules()
    assert without(rk.parse_tiles(rack, rules), play.tiles) == [*rk.parse_tiles(left, rules)]
    assert [str(meld) for meld in play.table if meld.has_joker] == joker_melds
