"""Train OpenSpiel's NFSP, then measure it and OpenSpiel's IS-MCTS in the arena.

pip install ".[openspiel]"
python examples/openspiel_agents.py
"""

import copy
from typing import Annotated

import numpy as np
import pyspiel
import torch
import typer
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts
from open_spiel.python.pytorch import nfsp

import agents
from rummikub_env.openspiel import Recall


class ISMCTSAgent(agents.Agent):
    """Searches from a state made of the seat's own observations, so it cannot peek."""

    name = "IS-MCTS"
    needs_context = needs_every_turn = True

    def __init__(self, game, simulations):
        super().__init__(game.task.rules)
        self.game, self.simulations, self.recalls = game, simulations, {}

    def act(self, observations, action_masks, context):
        actions = action_masks.argmax(axis=1)
        for row, (slot, seat, new_game) in enumerate(zip(*context, strict=True)):
            if new_game:
                self.recalls[slot, seat] = Recall(self.game, seat)
            recall = self.recalls[slot, seat]
            recall.see(observations[row])
            if action_masks[row].sum() > 1:
                actions[row] = self.search(recall.sample_state(self.rng.random))
            recall.note(actions[row])
        return actions

    def search(self, state):
        random = np.random.RandomState(self.rng.integers(2**32))
        evaluator = mcts.RandomRolloutEvaluator(random_state=random)
        bot = ismcts.ISMCTSBot(self.game, evaluator, 1.0, self.simulations, random_state=random)
        # Left to itself, the bot resamples with random numbers that no seed reaches.
        bot.set_resampler(lambda root, seat: root.resample_from_infostate(seat, random.rand))
        return bot.step(state)


class NFSPAgent(agents.Agent):
    """Plays the average policy of the learner that was trained in the same seat."""

    name = "NFSP"
    needs_context = True

    def __init__(self, game, learners):
        super().__init__(game.task.rules)
        self.learners = learners

    def act(self, observations, action_masks, context):
        tensors = observations / self.layout.high
        return np.array(list(map(self.choose, context.seat, tensors, action_masks)))

    def choose(self, seat, tensor, mask):
        seen = {"info_state": {seat: tensor}, "legal_actions": {seat: np.flatnonzero(mask)}}
        step = rl_environment.TimeStep(seen, None, None, rl_environment.StepType.MID)
        with self.learners[seat].temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
            chances = self.learners[seat].step(step, is_evaluation=True).probs
        return self.rng.choice(len(chances), p=chances)

    def __deepcopy__(self, memo):
        # Games are played by copies, which can share the learners.
        return copy.copy(self)


def train_nfsp(game, steps, seed):
    env = rl_environment.Environment(game)
    env.seed(seed)
    learners = [
        nfsp.NFSP(
            seat,
            game.observation_tensor_size(),
            game.num_distinct_actions(),
            hidden_layers_sizes=[64],
            reservoir_buffer_capacity=20_000,
            anticipatory_param=0.5,
            optimizer_str="adam",
            rl_learning_rate=1e-3,
            sl_learning_rate=3e-3,
            learn_every=32,
            update_target_network_every=200,
            epsilon_start=0.2,
            epsilon_end=0.05,
            epsilon_decay_duration=steps,
            seed=seed + seat,
        )
        for seat in range(game.num_players())
    ]
    step = env.reset()
    for _ in range(steps):
        step = env.step([learners[step.current_player()].step(step).action])
        if step.last():
            for learner in learners:
                learner.step(step)
            step = env.reset()
    return learners


def main(
    task: str = "tiny-v0",
    opponent: str = "random",
    steps: Annotated[int, typer.Option(min=1, help="Decisions that NFSP trains on.")] = 60_000,
    simulations: Annotated[int, typer.Option(min=2, help="For each search of IS-MCTS.")] = 30,
    deals: Annotated[int, typer.Option(min=2, help="Deals to test on, from each seat.")] = 500,
    search_deals: Annotated[int, typer.Option(min=2, help="The most for IS-MCTS.")] = 50,
    seed: Annotated[int, typer.Option(min=0, help="Of NFSP's training.")] = 0,
):
    torch.set_num_threads(1)
    try:
        game = pyspiel.load_game("python_rummikub", {"task": task})
        rival = agents.load(opponent, game.task.rules)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None

    def report(agent, deals):
        result = agents.evaluate(agent, rival, task=task, deals=deals)
        low, high = result.win_rate_ci
        print(
            f"{agent.name} won {result.win_rate:.1%} of {result.games} games of {task} against "
            f"{rival.name} (95% interval {low:.1%} to {high:.1%})"
        )

    report(NFSPAgent(game, train_nfsp(game, steps, seed)), deals)
    report(ISMCTSAgent(game, simulations), min(deals, search_deals))


if __name__ == "__main__":
    typer.run(main)
