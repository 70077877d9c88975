"""What pyproject.toml promises. `.ci/check-package` builds and installs the package."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]


def test_no_torch_is_allowed_that_can_run_code_from_a_checkpoint():
    """CVE-2026-24747 defeats `weights_only` in every version before 2.10.0."""
    (torch,) = (one for one in map(Requirement, PROJECT["dependencies"]) if one.name == "torch")
    assert list(torch.specifier.filter(["2.6.0", "2.9.1", "2.10.0"])) == ["2.10.0"]
