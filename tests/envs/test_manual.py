import re
from pathlib import Path

import rummikub_env as rk

PAGE = (Path(__file__).parents[2] / "docs" / "environment.md").read_text(encoding="utf-8")


def test_the_examples_run_in_order():
    blocks = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_every_field_and_size_of_the_observation_is_described():
    plain, american = rk.Layout("sabra"), rk.Layout("american")
    assert [name for name in american.slices if f"`{name}`" not in PAGE] == []
    assert f"{plain.size} entries, or {american.size} with discards" in PAGE
    assert f"followed by {plain.state_size - plain.size} entries" in PAGE
