"""For the tests of agents: rule sets to cover, games played out, and single turns in words."""

import numpy as np
import pytest

import agents
import rummikub_env as rk
from agents.baselines.tactics import UNDECIDED, automatic_actions

SMALL = {"numbers": 7, "colours": 3, "jokers": 1, "rack_size": 6, "opening_points": 12}
VARIANTS = {
    "sabra": rk.Rules.preset("sabra"),
    "modern": rk.Rules.preset("modern"),
    "american": rk.Rules.preset("american"),
    "sabra-4": rk.Rules.preset("sabra", players=4),
    "modern-3": rk.Rules.preset("modern", players=3),
    "american-4": rk.Rules.preset("american", players=4),
    "must-play": rk.Rules.preset("sabra", must_play=True),
    "hold-limit": rk.Rules.preset("sabra", hold_limit=14),
    "american-hold-limit": rk.Rules.preset("american", players=3, hold_limit=12),
    "after-opening": rk.Rules.preset("modern", play_after_opening=True),
    "american-options": rk.Rules.preset("american", must_play=True, play_after_opening=True),
    "small": rk.Rules.preset("sabra", **SMALL),
    "small-american": rk.Rules.preset("american", players=3, **SMALL),
}


class Knowing(agents.Policy):
    """Is sure of its rivals' racks, leans to later actions, and finds every position level."""

    def __init__(self, rules, racks):
        super().__init__(rules)
        held = [np.bincount(rk.parse_tiles(rack, self.rules), minlength=53) > 0 for rack in racks]
        self.chances = np.array([~np.any(held, axis=0), *held], float)

    def rack_chances(self, observations, masks):
        return np.tile(self.chances, (len(masks), 1, 1))

    def act(self, observations, masks):
        automatic, (chances, _) = automatic_actions(masks), self.explain(observations, masks)
        return np.where(automatic == UNDECIDED, chances.argmax(axis=1), automatic)

    def explain(self, observations, masks):
        chances = masks * np.arange(1, masks.shape[1] + 1)
        return chances / chances.sum(axis=1, keepdims=True), np.zeros(len(masks))


def steps_of(agent, games, **options):
    """Each step of some games with the agent in all seats, and the actions that it chose."""
    env = rk.BatchEnv(games, agent.rules, auto_reset=False, **options)
    step = env.reset(seeds=range(games))
    while not step.done.all():
        actions = step.action_mask.argmax(axis=1)
        live = ~step.done
        actions[live] = agent.act(step.observation[live], step.action_mask[live])
        yield step, actions
        step = env.step(actions)


def turn_of(agent, position):
    """The agent's picks, sorted, and then its first other action: "k3 k7 END_TURN"."""
    game = rk.Game(agent.rules, position=position)
    picks = []
    while True:
        action = int(agent.act(game.observe(game.player)[None], game.action_mask()[None])[0])
        game.act(action)
        if action > rk.Action.JOKER:
            break
        picks.append(rk.Tile(action))
    discarded = action - rk.Action.DISCARD
    last = f"DISCARD {rk.Tile(discarded)}" if discarded >= 0 else rk.Action(action).name
    return " ".join([*map(str, sorted(picks)), last])


def assert_checks_its_input(method):
    """`method` is the `act` or `explain` of an agent for `sabra`."""
    env, other = rk.BatchEnv(2, "sabra"), rk.BatchEnv(2, "american").reset()
    step = env.reset()
    for observations, masks, cause in [
        (other.observation, other.action_mask, "plays sabra.*load the agent with the game's rules"),
        (step.observation[0], step.action_mask[0], r"obs\[None\]"),
        (step.observation[:1], step.action_mask[0], r"mask\[None\]"),
        (step.observation, step.action_mask[:1], "one row of each"),
        (env.state(), step.action_mask, "observations as they are"),
    ]:
        with pytest.raises(ValueError, match=cause):
            method(observations, masks)
