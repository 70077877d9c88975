"""Asks an agent for its actions, and holds it to the rules."""

from collections.abc import Callable

import numpy as np

import rummikub_env as rk
from agents.base import Actions, Agent, AgentError, Masks, Observations


def ask(agent: Agent, observations: Observations, masks: Masks, context: rk.Context) -> Actions:
    """The agent's actions. Raises `AgentError` if one is illegal, or if the agent raises."""
    try:
        answer = _call(agent, observations, masks, context)
    except AgentError:
        raise
    except Exception as error:
        row = _row_that_raises(agent, observations, masks, context)
        raise AgentError.raised(agent, error, row) from error
    if answer.shape != (len(masks),) or answer.dtype.kind not in "iu":
        raise AgentError(
            f"{agent.name} must return one whole number for each of its {len(masks)} observations, "
            f"but returned {answer.dtype} of shape {answer.shape}"
        )
    inside = (answer >= 0) & (answer < masks.shape[1])
    legal = inside & (masks[np.arange(len(masks)), np.where(inside, answer, 0)] > 0)
    if not legal.all():
        row = int(legal.argmin())
        meaning = rk.action_name(int(answer[row])) if inside[row] else "no such action"
        raise AgentError(f"{agent.name} chose the illegal action {answer[row]} ({meaning})", row)
    return answer


def _call(agent: Agent, observations: Observations, masks: Masks, context: rk.Context) -> Actions:
    act: Callable[..., object] = agent.act
    extra = (context,) if agent.needs_context else ()
    # The masks judge the answer, so the agent must not be able to write on them.
    return np.asarray(act(observations, masks.copy(), *extra))


def _row_that_raises(
    agent: Agent, observations: Observations, masks: Masks, context: rk.Context
) -> int | None:
    """Put the rows to the agent one at a time, to find a game in which it fails alone."""
    for row in range(len(masks)):
        one = slice(row, row + 1)
        alone = rk.Context(context.game[one], context.seat[one], context.new_game[one])
        try:
            _call(agent, observations[one], masks[one], alone)
        except Exception:
            return row
    return None
