"""Uses the whole game where only its own few packages are installed. .ci/check-package runs it."""

import importlib.util

import gymnasium

import rummikub_env as rk

heavy = ("torch", "pandas", "scipy", "yaml", "rich", "PIL", "pydantic")
assert [name for name in heavy if importlib.util.find_spec(name)] == []

batch = rk.BatchEnv(4, task="duel-v0")
step = batch.step(batch.reset().action_mask.argmax(axis=1))
assert (rk.Analyst(batch.rules).action_masks(step.observation) == step.action_mask).all()

env = rk.env(render_mode="ansi")
env.reset(seed=0)
env.step(rk.Action.DRAW)
assert "pool 77" in env.render()
for make in gymnasium.make, gymnasium.make_vec:
    assert make("rummikub_env:Rummikub-v0").reset(seed=0)[0]["action_mask"].any()

game = rk.Game()
game.draw()
assert "<svg" in rk.render.svg(rk.Record.from_json(game.record().to_json()).replay().position)
assert "<html" in rk.Replay(game).html
assert len(rk.solve(["r4 j r6"], "r5 k9 k11").tiles) == 3
print(f"rummikub_env {rk.__version__} works alone.")
