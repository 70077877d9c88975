"""Tune methods alike, with Optuna: the same network, deals and number of trials for each.

python examples/tune.py tiny-v0 --trials 12
python examples/tune.py duel-v0 nfsp psro --share 0.25
python examples/tune.py tiny-v0 mine.py:Mine --space "{learning_rate: 3, update_epochs: [1, 2, 4]}"

The first trial has the method's present settings. In a space, a list holds a key's choices, and a
number is how many times smaller or larger than at present it may be. The same command goes on with
a stopped study, and a larger --trials extends one. Only one command at a time may tune a method.
"""

from pathlib import Path
from typing import Annotated, Any

import optuna
import typer
import yaml
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import TrialState

import agents
import rummikub_env as rk
from agents import ppo
from agents.methods import RunConfig

SPACES = {
    "ppo": {"learning_rate": 3, "ent_coef": 4, "gae_lambda": [0.4, 0.6, 0.8]},
    "mmd": {"learning_rate": 3, "ent_coef": 4, "magnet_coef": 5, "kl_coef": 5},
    "dmc": {"learning_rate": 4, "epsilon": 5, "num_minibatches": [8, 16, 32]},
    "nfsp": {"reply_learning_rate": 3, "anticipation": 3, "advantage_scale": 4},
    "psro": {"learning_rate": 3, "ent_coef": 4, "iterations": [3, 6, 10], "payoff_share": 2},
}
SEED = 1000  # of the training and of the deals, so that the seeds that you report are fresh ones


def distribution(key: str, span: Any, present: Any) -> BaseDistribution:
    if isinstance(span, list):
        return CategoricalDistribution([*dict.fromkeys([present, *span])])
    if not ({type(span), type(present)} <= {int, float} and span > 1 and present > 0):
        raise ValueError(f"{key} is {present}: give a list, or for a positive key a factor above 1")
    if isinstance(present, int):
        return IntDistribution(max(1, round(present / span)), round(present * span), log=True)
    return FloatDistribution(present / span, present * span, log=True)


def settings_of(trial: optuna.Trial | optuna.trial.FrozenTrial) -> dict[str, Any]:
    """Drawn numbers are rounded, so that what is printed is what ran."""
    rounded = {k: float(f"{v:.2g}") for k, v in trial.params.items() if isinstance(v, float)}
    return trial.params | rounded if trial.number else trial.params


def score(config: RunConfig, folder: Path, deals: int | None) -> float:
    """Train, or go on training, and play the task's scorecard on tuning deals."""
    is_begun = (folder / "config.yaml").exists()
    outcome = ppo.resume(folder) if is_begun else ppo.train(config, folder)
    if outcome.signal:
        raise SystemExit("Stopped. The same command goes on from here.")
    card = agents.scorecard(folder, config.task, deals, SEED, tuning=True)
    return getattr(card, card.measure)


def tune(
    config: RunConfig, space: dict[str, Any], trials: int, deals: int | None, out: Path
) -> optuna.Study:
    present = config.model_dump(mode="json")
    if unknown := space.keys() - present.keys():
        raise ValueError(f"{config.method} has no key {', '.join(map(str, unknown))}")
    distributions = {key: distribution(key, span, present[key]) for key, span in space.items()}
    out.mkdir(parents=True, exist_ok=True)
    storage = f"sqlite:///{out / 'study.db'}"
    study = optuna.create_study(
        storage=storage, study_name="tuning", direction="maximize", load_if_exists=True
    )
    terms = {"config": present, "space": space, "deals": deals}
    if not study.trials:
        study.set_user_attr("terms", terms)
        study.enqueue_trial({key: present[key] for key in space})
    if study.user_attrs["terms"] != terms:
        raise ValueError(f"the study in {out} has other settings: choose another --out")

    while sum(trial.state.is_finished() for trial in study.trials) < trials:
        # Seeded anew for each trial, so that a stopped study draws what an unbroken one would.
        study.sampler = optuna.samplers.TPESampler(n_startup_trials=4, seed=len(study.trials))
        stopped = study.get_trials(states=[TrialState.RUNNING])
        trial = stopped[0] if stopped else study.ask(distributions)
        settings, folder = settings_of(trial), out / f"trial-{trial.number}"
        try:
            value = score(config.of(config.model_dump() | settings), folder, deals)
        except ValueError as error:  # It diverged, or a key has left its range.
            if trial.number == 0:
                raise
            study.tell(trial.number, state=TrialState.FAIL)
            print(f"Trial {trial.number} of {config.method} failed with {settings}: {error}\n")
        else:
            study.tell(trial.number, value)
            print(f"Trial {trial.number} of {config.method} scores {value:.4f} with {settings}\n")
    return study


def section(config: RunConfig, study: optuna.Study) -> str:
    """The best settings, for the method's section of agents/methods/tuned/TASK.yaml."""
    # A subclass of PPO would otherwise inherit PPO's new values, which it was not tuned with.
    inherited = SPACES["ppo"] if isinstance(config, ppo.Config) else ()
    best = {key: getattr(config, key) for key in inherited} | settings_of(study.best_trial)
    return (
        f"# The best of {len(study.trials)} trials scored {study.best_value:.4f}, "
        f"and the first {study.trials[0].value:.4f}.\n"
    ) + yaml.safe_dump({config.method: best}, sort_keys=False)


def main(
    task: str,
    methods: Annotated[list[str] | None, typer.Argument(help="By default, all five.")] = None,
    trials: Annotated[int, typer.Option(min=1, help="For each method.")] = 12,
    share: Annotated[float, typer.Option(min=0, help="Of the task's budget, for a trial.")] = 1.0,
    deals: Annotated[int | None, typer.Option(min=1, help="By default the scorecard's.")] = None,
    space: Annotated[str | None, typer.Option(help="YAML, in place of the built-in one.")] = None,
    overrides: Annotated[list[str] | None, typer.Option("--set", help="key=value")] = None,
    out: Path = Path("runs/tuning"),
) -> None:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    fixed = {"task": task, "seed": SEED, "evaluations": 0, "final_deals": 0, "keep_checkpoints": 1}
    fixed["steps"] = round(share * rk.Task.of(task).budget)
    # All are checked before the first is tuned.
    configs = [
        ppo.load_config(None, overrides or [], fixed | {"method": m}) for m in methods or SPACES
    ]
    sections = []
    for config in configs:
        method = config.method
        own = yaml.safe_load(space) if space else SPACES.get(method)
        if not (own and isinstance(own, dict)):
            raise ValueError(f'{method} needs a space, as in --space "{{learning_rate: 3}}"')
        study = tune(config, own, trials, deals, out / task / method.rpartition(":")[2])
        sections.append(section(config, study))
    print(f"# For agents/methods/tuned/{task}.yaml", *sections, sep="\n", end="")


if __name__ == "__main__":
    typer.run(main)
