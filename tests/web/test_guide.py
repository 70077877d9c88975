import re

import pytest

import rummikub_env as rk
from agents.apps.web.guide import guide


def text_of(rules, clock=False, penalties=False, games=1):
    topics = guide(rules, clock, penalties, games)
    return "\n".join(line for heading, lines in topics for line in (heading, *lines))


@pytest.mark.parametrize(
    ("words", "rules", "options"),
    [
        ("trump", {"discards": True}, {}),
        ("discard", {"discards": True}, {}),
        ("joker", {"jokers": 1}, {}),
        ("swap", {"jokers": 1, "locked_jokers": True}, {}),
        ("hold 9 tiles", {"hold_limit": 9}, {}),
        ("you must", {"must_play": True}, {}),
        ("pass", {"play_on_empty_pool": True}, {}),
        ("same turn", {"play_after_opening": True}, {}),
        ("21 points", {"opening_points": 21}, {}),
        ("120 seconds", {}, {"clock": True}),
        ("three tiles", {}, {"penalties": True}),
        ("match", {}, {"games": 2}),
    ],
)
def test_a_rule_is_told_only_where_it_is_in_force(words, rules, options):
    plain = {"jokers": 0, "locked_jokers": False}
    assert words not in text_of(rk.Rules(**plain)).lower()
    assert words in text_of(rk.Rules(**plain | rules), **options).lower()


@pytest.mark.parametrize("locked", [True, False])
def test_the_examples_are_legal_plays_with_the_fewest_tiles_too(locked):
    rules = rk.Rules.of(rk.TASKS["tiny-v0"].rules, locked_jokers=locked, copies=1, rack_size=3)
    text = re.sub("[+~]", "", text_of(rules)).replace("{", "[").replace("}", "]")
    examples = re.findall(r"(\[.*\]) and your (.*) become (.*)", text)
    assert len(examples) == 2
    for table, rack, after in examples:
        game = rk.Game(rules, position={"table": table, "rack": rack, "opened": True})
        assert game.check(after) is None
