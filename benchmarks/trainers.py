"""Trainers that can be run for a while and then asked for their agent: ours, and a peer."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

import agents
import rummikub_env as rk

CHECKOUT = Path(__file__).parent.parent


class Run:
    """`train.py`, in a process of its own."""

    def __init__(self, folder: Path, *arguments: str) -> None:
        self.folder, self._arguments = folder, arguments
        self._process: subprocess.Popen[str] | None = None

    def train(self, seconds: float | None = None) -> bool:
        """Train for so long, or to the end, and then pause. False once the run has ended."""
        process = self._process = self._process or self._start()
        for member in self._processes():
            member.resume()
        try:
            _, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            for member in self._processes():
                member.suspend()
            return True
        if process.returncode:
            raise ValueError(f"train.py failed: {errors[-500:]}")
        return False

    def agent(self, rules: rk.Rules) -> agents.Agent | None:
        return agents.load(self.folder, rules) if (self.folder / "policy.pt").exists() else None

    def close(self) -> None:
        for member in self._processes():
            with suppress(psutil.NoSuchProcess):
                member.kill()
        if self._process:
            self._process.wait()

    def _start(self) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [sys.executable, "train.py", f"--out={self.folder}", *self._arguments, "final_deals=0"],
            cwd=CHECKOUT,
            env=os.environ | {"PYTHONPATH": str(CHECKOUT)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )

    def _processes(self) -> list[psutil.Process]:
        if not self._process or self._process.poll() is not None:
            return []
        first = psutil.Process(self._process.pid)
        return [first, *first.children(recursive=True)]


class Peer:
    """The MaskablePPO of the examples. It trains against the very opponent that it is tested on."""

    def __init__(self, task: str, opponent: str, seed: int) -> None:
        from examples import sb3_maskable_ppo

        self._example = sb3_maskable_ppo
        self._model = sb3_maskable_ppo.make_model(rk.TASKS[task].rules, opponent, seed)

    def train(self, seconds: float) -> bool:
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            self._model.learn(1, reset_num_timesteps=False)
        return True

    def agent(self, rules: rk.Rules) -> agents.Agent:
        agent: agents.Agent = self._example.MaskablePPOAgent(rules, self._model.policy)
        return agent

    def close(self) -> None:
        self._model.env.close()
