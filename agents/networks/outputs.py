"""Calling a network, whichever of the protocols it meets."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from agents.base import Masks, Observations
from agents.networks.memory import Past, recall
from agents.networks.protocols import HasLosses, HasStateFeatures, Recurrent, loss_coefs

_ILLEGAL_LOGIT = -1e30  # finite, so that an illegal action's zero share of the entropy is no NaN


class Outputs(NamedTuple):
    """A network's answer for a batch.

    Attributes:
        logits: `[n, actions]`, not masked.
        log_probs: Their log-softmax over the legal actions.
        values: `[n]`, for the mover.
        seat_values: `[n, 4]` from the mover on, or `[n, 1]` if the network values only the mover.
        losses: The network's own, by name, if the batch has `racks`.
        extra_loss: Their weighted sum, to add to the method's loss.
    """

    logits: Tensor
    log_probs: Tensor
    values: Tensor
    seat_values: Tensor
    losses: dict[str, Tensor]
    extra_loss: Tensor | float


def outputs_of(network: object, batch: Mapping[str, Tensor]) -> Outputs:
    """`batch` has `features` and `masks`, and whatever else `Decisions.tensors` gives."""
    inputs = [batch["features"], batch.get("states")]
    if isinstance(network, Recurrent):
        if "memory_start" not in batch:
            raise ValueError("a network with a memory needs a batch that a Collector made for it")
        inputs.append(recall(network, Past._make(batch[name] for name in Past._fields)))
    logits, values, *more = cast(Any, network)(*inputs)
    log_probs = logits.float().masked_fill(batch["masks"] == 0, _ILLEGAL_LOGIT).log_softmax(1)
    # The racks come in only here, once the logits are settled.
    losses = {}
    if "racks" in batch and isinstance(network, HasLosses):
        losses = network.losses(more[0], batch["racks"])
    extra = sum(loss_coefs(network).get(name, 1.0) * loss for name, loss in losses.items())
    values = values[:, None] if values.ndim == 1 else values
    return Outputs(logits, log_probs, values[:, 0], values, losses, extra)


def features_of(network: Any, observations: Observations, masks: Masks) -> NDArray[Any]:
    return np.asarray(network.features(observations, masks))


def state_features_of(network: object, states: NDArray[Any], masks: Masks) -> NDArray[Any]:
    if isinstance(network, HasStateFeatures):
        return np.asarray(network.state_features(states, masks))
    return states
