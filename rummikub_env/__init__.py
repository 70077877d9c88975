"""Rummikub for reinforcement learning: the full game, with exact action masks."""

from rummikub_env import render
from rummikub_env.engine.actions import Action, IllegalAction, action_name
from rummikub_env.engine.analyst import Analyst
from rummikub_env.engine.batch import BatchEnv, Step
from rummikub_env.engine.observation import Layout, View
from rummikub_env.envs import env
from rummikub_env.envs.seating import AgentError, Context, Seating
from rummikub_env.kernel.state import Ending
from rummikub_env.play.game import Game, Record
from rummikub_env.play.history import Move, Turn
from rummikub_env.play.match import Match
from rummikub_env.play.replay import Replay
from rummikub_env.play.solver import Play, solve
from rummikub_env.render.position import Position
from rummikub_env.rulebook.melds import Meld
from rummikub_env.rulebook.notation import parse_table, parse_tiles
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tasks import TASKS, Task
from rummikub_env.rulebook.tiles import Tile

__version__ = "0.1.0"
__all__ = [
    "TASKS",
    "Action",
    "AgentError",
    "Analyst",
    "BatchEnv",
    "Context",
    "Ending",
    "Game",
    "IllegalAction",
    "Layout",
    "Match",
    "Meld",
    "Move",
    "Play",
    "Position",
    "Record",
    "Replay",
    "Rules",
    "Seating",
    "Step",
    "Task",
    "Tile",
    "Turn",
    "View",
    "action_name",
    "env",
    "parse_table",
    "parse_tiles",
    "render",
    "solve",
]
