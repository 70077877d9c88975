import random

import brute_force
import pytest

from rummikub_env.rulebook.melds import Meld, tiles_on, without
from rummikub_env.rulebook.notation import parse_table, parse_tiles
from rummikub_env.rulebook.referee import judge_play
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import JOKER, TILES


def verdict(before, rack, after, name="sabra", opened=True):
    rules = Rules.preset(name)
    before, after = parse_table(before, rules), parse_table(after, rules)
    return judge_play(rules, before, parse_tiles(rack, rules), opened, after)


@pytest.mark.parametrize(
    ("before", "rack", "after"),
    [
        ("r1-6", "r4 k1", "r1-4, r4-6"),
        ("o4 j o6, k7 r7 b7 o7", "o8", "o4 j o6 o7 o8, k7 r7 b7"),
        ("r4 j r6", "j", "r4 j r6 j"),
        ("k8 j=r8 b8", "r8", "k8 r8 b8 j"),
        ("r4 j r6", "r5 k9 k11", "r4-6, k9 j k11"),
        ("r4 j r6", "r5 k9 j", "r4-6, k9 j=k10 j"),
        ("k8 j=r8 b8", "o8 b1 b2", "k8 b8 o8, b1 b2 j"),
        ("r4 j r6, k5-8", "r5 k9 k11", "r4-6, k5-7, k8 k9 j k11"),
        ("r4 j r6 r7", "r5 k9 k10 b7 o7", "r4-6, r7 b7 o7, k9 k10 j"),
        ("b3 j j b6", "b4 k1 k2", "b3 b4 j b6, k1 k2 j"),
    ],
)
def test_legal_plays(before, rack, after):
    assert verdict(before, rack, after) is None


@pytest.mark.parametrize(
    ("before", "rack", "after", "fault"),
    [
        ("r1-4", "k1-3", "r1-3, k1-3", "r4 must stay on the table"),
        ("r1-3", "r5", "r1-5", "needs r4 more than"),
        ("r1-6", "k1", "r1-3, r4-6", "lays a tile from the rack"),
    ],
)
@pytest.mark.parametrize("name", ["sabra", "modern"])
def test_tiles_are_accounted_for(before, rack, after, fault, name):
    assert fault in verdict(before, rack, after, name)


@pytest.mark.parametrize(
    ("before", "rack", "after", "fault"),
    [
        (
            "r4 j r6",
            "r7 k4 b4",
            "j r6 r7, k4 r4 b4",
            "r4 j=r5 r6 holds a joker, so r4 cannot leave it",
        ),
        ("b2 j b4-8", "b6", "b2 j b4 b5 b6, b6-8", "so b7 b8 cannot leave it"),
        ("j o5 o6", "o8", "o5 o6 j o8", "keeps standing for o4"),
        ("k5 j=r5 j=b5", "k8", "k5 j j k8", "must stay a group"),
        ("k1 j k3, k5 j k7", "k4", "k1 j k3 k4 k5 j k7", "cannot be joined"),
        ("r4 j r6, k1-3", "r5", "r4-6, k1-3 j", "two more tiles from the rack"),
        ("r4 j r6, k5-8", "r5 k9", "r4-6, k5-7, k8 k9 j", "two more tiles from the rack"),
        ("r4 j r6, k5 r5 b5 o5", "k9 k10", "r4-6, k5 b5 o5, k9 k10 j", "for r5 from the rack"),
        (
            "k3 k4 j, j k6 k7, k5 r5 b5 o5",
            "k5 r1 r2 b9 b10",
            "k3-5, k5-7, r5 b5 o5, r1 r2 j, b9 b10 j",
            "its own tile from the rack",
        ),
        ("k8 j b8", "r8 k7 k9", "r8 j b8, k7-9", "so k8 cannot leave"),
        ("k8 j b8, k8 r8 b8", "r8 k7 k9", "r8 j b8, k7-9, k8 r8 b8", "so k8 cannot leave"),
        ("k8 j b8", "r8 o8 k7 k9 b7 b9", "r8 j o8, k7-9, b7-9", "so k8 b8 cannot leave"),
        ("r4 j r6 r7", "r5 k5 b5 k7 b7", "r4 j r6, r5 k5 b5, r7 k7 b7", "so r7 cannot leave"),
        ("r4 j r6, r4 j r6", "r7 k4 b4", "r4 j r6, j r6 r7, k4 r4 b4", "so r4 cannot leave"),
        ("k8 j b8, r1 r2 j", "r8 k7 k9 r4 r5", "r8 j b8, k7-9, r1 r2 j r4 r5", "k8 cannot leave"),
        ("b3 j j b6", "b4 k1 k2 r6 o6", "b3 b4 j, k1 k2 j, b6 r6 o6", "so b6 cannot leave"),
        ("b3 j j b6, k5 r5 b5 o5", "b4 k1 k2 r1 r2", "b3-6, k5 r5 o5, k1 k2 j, r1 r2 j", "for b5 "),
        ("k8 j b8, k8-11", "r8 o8", "k8 r8 b8, k8 j o8, k9-11", "two more tiles from the rack"),
        ("j r5 r6, r5-9", "r4", "r4-6, r5 r6 j, r7-9", "two more tiles from the rack"),
        ("r4 j r6, k5 r5 b5 o5", "r4 k4", "r4-6, k5 b5 o5, r4 k4 j", "for r5 from the rack"),
    ],
)
def test_breaches_that_only_locked_jokers_forbid(before, rack, after, fault):
    assert fault in verdict(before, rack, after)
    assert verdict(before, rack, after, "modern") is None


def test_openings():
    assert verdict("r1-3", "b8-12", "b8-12, r1-3", opened=False) is None
    assert verdict("", "k10 b10 j", "k10 b10 j", "modern", opened=False) is None
    assert verdict("k8 j=r8 b8", "b8-12", "k8 b8 j=o8, b8-12", opened=False) is None
    assert "50 points, and this one has 49" in verdict("", "b4-10", "b4-10", opened=False)
    assert "r1 r2 r3 must stay as it is" in verdict("r1-3", "b8-12 r4", "r1-4, b8-12", opened=False)


def as_meld(pair):
    return Meld(*(tuple(TILES[tile] for tile in tiles) for tiles in pair))


def random_table_and_rack(rules, rng):
    spare, table = list(rules.tiles), []
    short = [as_meld(meld) for meld in brute_force.every_meld(rules) if len(meld[0]) <= 4]
    for meld in rng.sample(short, 3):
        if len(table) < 2 and not without(meld.tiles, spare):
            table.append(meld)
            spare = without(spare, meld.tiles)
    return table, rng.sample(spare, 6)


@pytest.mark.parametrize("locked_jokers", [True, False])
def test_the_referee_and_the_brute_force_allow_the_same_plays(locked_jokers):
    """The referee is shown every table that can be made of the tiles, legal or not."""
    rules = Rules(numbers=5, colours=4, rack_size=6, opening_points=12, locked_jokers=locked_jokers)
    rng, jokers_on_table = random.Random(0), set()
    for _ in range(150 if locked_jokers else 40):
        (table, rack), opened = random_table_and_rack(rules, rng), rng.random() < 0.8
        accepted = {
            laid
            for laid in brute_force.subsets(brute_force.plus(rack))
            for melds in brute_force.arrangements(rules, brute_force.plus(tiles_on(table), laid))
            if judge_play(rules, table, rack, opened, [as_meld(meld) for meld in melds]) is None
        }
        assert accepted == brute_force.legal_plays(rules, table, rack, opened), (table, rack)
        jokers_on_table.add(tiles_on(table).count(JOKER))
    assert jokers_on_table >= {1, 2}


def joker_roles(table):
    """What each joker stands for: a tile in a run, or only a number in a group."""
    jokers = [
        (m, face) for m in table for tile, face in zip(m, m.faces, strict=True) if tile == JOKER
    ]
    return sorted(str(face if meld.is_run else face.number) for meld, face in jokers)


def test_a_refusal_blames_no_joker_that_stayed_and_names_no_swap_that_cannot_have_been():
    rules = Rules(numbers=5, colours=4, rack_size=6, opening_points=12)
    rng, stayed = random.Random(1), 0
    for _ in range(60):
        table, rack = random_table_and_rack(rules, rng)
        rack = without(rack, [JOKER, JOKER])
        for laid in brute_force.subsets(brute_force.plus(rack)):
            for melds in brute_force.arrangements(rules, brute_force.plus(tiles_on(table), laid)):
                after = [as_meld(meld) for meld in melds]
                fault = laid and judge_play(rules, table, rack, True, after)
                if fault and "joined" in fault:
                    assert any(meld.tiles.count(JOKER) == 2 for meld in after), (table, after)
                real = [without(m.tiles, [JOKER, JOKER]) for m in table if m.has_joker]
                are_split = all(without(tiles, m.tiles) for tiles in real for m in after)
                if fault and are_split and joker_roles(after) == joker_roles(table):
                    stayed += 1
                    assert "cannot leave it" in fault, (table, after)
    assert stayed > 20
