import json

import pytest
import yaml

from agents.curves import plot

FASTER = {"steps": 990, "settings": {"learning_rate": 0.01}, "before": {"learning_rate": 0.003}}
LONGER = {"steps": 2010, "settings": {"steps": 4000, "threads": 2}, "before": {"steps": 2000}}


def sweep(folder, *seeds):
    """Each seed is the keys of its config, and perhaps its `changes`."""
    for seed, settings in enumerate(seeds):
        (run := folder / f"seed-{seed}").mkdir()
        (run / "evaluations.csv").write_text(f"steps,win_rate\n0,{seed / 10}\n")
        if settings is not None:
            config = {key: value for key, value in settings.items() if key != "changes"}
            (run / "config.yaml").write_text(yaml.safe_dump(config | {"seed": seed}))
            if "changes" in settings:
                (run / "changes.json").write_text(json.dumps(settings["changes"]))
    return folder


@pytest.mark.parametrize(
    ("one", "other", "cause"),
    [
        ({"steps": 10_000}, {"steps": 100_000}, "steps: 10000 and 100000"),
        ({"minutes": 5}, {"minutes": None}, "minutes"),
        ({"opponents": {"self": 1}}, {"opponents": {"self": 2}}, "opponents"),
        ({"changes": [FASTER]}, {}, "learning_rate"),
        ({"changes": [FASTER]}, {"changes": [FASTER | {"before": {"learning_rate": 1}}]}, "rate"),
    ],
)
def test_seeds_that_trained_differently_are_not_averaged(tmp_path, one, other, cause):
    with pytest.raises(ValueError, match=f"seed-1 and .*seed-2 cannot be averaged.*{cause}"):
        plot(sweep(tmp_path, None, one, other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"processes": 1, "eval_deals": 5}, {"processes": 2, "eval_deals": 50}),
        ({"steps": 10}, {"steps": 10, "added_by_a_later_release": 1}),
        ({"changes": [LONGER]}, {}),
        ({"changes": [FASTER, LONGER]}, {"changes": [FASTER | {"steps": 1020}]}),
    ],
)
def test_seeds_that_trained_alike_are(tmp_path, one, other):
    assert list(plot(sweep(tmp_path, one, other)).axes[0].lines[0].get_ydata()) == [0.05]


def test_a_damaged_list_of_changes_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"changes\.json is not a list"):
        plot(sweep(tmp_path, {"changes": [{}]}, {}))
