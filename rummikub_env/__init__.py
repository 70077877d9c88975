"""Rummikub for reinforcement learning: the full game, with exact action masks."""

from rummikub_env import render
from rummikub_env.actions import Action, Ending, IllegalAction, action_name
from rummikub_env.analyst import Analyst
from rummikub_env.batch import BatchEnv, Step
from rummikub_env.envs import Context, env
from rummikub_env.observation import Layout, View
from rummikub_env.rulebook.melds import Meld
from rummikub_env.rulebook.notation import parse_tiles
from rummikub_env.rulebook.position import Position
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import Tile
from rummikub_env.solver import Play, solve

__all__ = [
    "Action",
    "Analyst",
    "BatchEnv",
    "Context",
    "Ending",
    "IllegalAction",
    "Layout",
    "Meld",
    "Play",
    "Position",
    "Rules",
    "Step",
    "Tile",
    "View",
    "action_name",
    "env",
    "parse_tiles",
    "render",
    "solve",
]
