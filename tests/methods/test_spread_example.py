from pathlib import Path

import pytest
from training_kit import QUICK, assert_resumes_exactly

from agents import ppo
from agents.methods import find_method

SPREAD = f"{Path(__file__).parents[2] / 'examples' / 'spread.py'}:Spread"
SETTINGS = QUICK | {
    "method": SPREAD,
    "network": "grid",
    "network_options": {"channels": 4, "width": 8, "reads_rules": True},
    "critic_sees_state": True,
    "all_seats": True,
    "other_games": [{"rules": "modern"}, {"players": [3, 4]}],
}


def config_of(**changes):
    return ppo.load_config(base=SETTINGS | changes)


def test_every_game_is_played_by_its_own_rules_with_the_weights_that_are_trained():
    method = find_method(SPREAD)(config_of())
    own = method.collector
    method.run_iteration(0)
    assert method.collector is own
    assert method.steps >= 3 * method.config.batch_size
    for other, game in zip(method.others, [("modern", 2), ("sabra", 4)], strict=True):
        assert (other.env.rules.name, other.env.rules.players) == game
        assert other.network.recipe.rules == other.env.rules
        pairs = zip(other.network.parameters(), method.network.parameters(), strict=True)
        assert all(theirs is ours for theirs, ours in pairs)


def test_it_resumes_exactly(tmp_path):
    ppo.train(config_of(steps=1000, keep_checkpoints=3), tmp_path)
    assert_resumes_exactly(tmp_path)


def test_games_with_other_actions_are_refused():
    with pytest.raises(ValueError, match="all must have discards, or none"):
        find_method(SPREAD)(config_of(other_games=[{"rules": "american"}]))
