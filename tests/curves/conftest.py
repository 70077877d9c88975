import shutil

import pandas as pd
import pytest
import yaml

from agents import references
from benchmarks import references as keeping

SHIPPED = references.FOLDER / "tiny-v0" / "ppo" / "seed-0"


@pytest.fixture
def make_sweep(tmp_path, monkeypatch):
    """Makes sweeps of tiny-v0 with these overall win rates, where there are no references yet."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "references").mkdir()
    monkeypatch.setattr(references, "FOLDER", tmp_path / "references")
    monkeypatch.setattr(keeping, "DOCS", shutil.copy(keeping.DOCS, tmp_path / "tasks.md"))

    def make(name, *rates, first=0, results=(), **settings):
        for seed, rate in enumerate(rates, first):
            run = tmp_path / name / f"seed-{seed}"
            shutil.copytree(SHIPPED, run, ignore=shutil.ignore_patterns("exploit"))
            config = yaml.safe_load((run / "config.yaml").read_text()) | settings | {"seed": seed}
            (run / "config.yaml").write_text(yaml.safe_dump(config))
            card = pd.read_csv(run / "results.csv").assign(**dict(results))
            card.loc[card.opponent == "overall", "win_rate"] = rate
            card.to_csv(run / "results.csv", index=False)
        return tmp_path / name

    return make


@pytest.fixture
def make_reference(make_sweep):
    def make(name, *rates, **more):
        (make_sweep(f"references/tiny-v0/{name}", *rates, **more) / "command.txt").write_text(name)

    return make
