"""Calling any network in the one way: with its memory if it has one, and for its own losses."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

from agents.networks.memory import Past, memory_size, recall

_ILLEGAL_LOGIT = -1e30  # finite, so that an illegal action's zero share of the entropy is no NaN


class Outputs(NamedTuple):
    """A network's answer for a batch.

    Attributes:
        logits: `[n, actions]`, not masked.
        log_probs: Their log-softmax over the legal actions.
        losses: The network's own, by name, if the batch has `racks`.
        extra_loss: Their weighted sum, to add to the method's loss.
    """

    logits: Tensor
    log_probs: Tensor
    values: Tensor
    losses: dict[str, Tensor]
    extra_loss: Tensor | float


def outputs_of(network: Any, batch: Mapping[str, Tensor]) -> Outputs:
    """`batch` has `features` and `masks`, and whatever else `Decisions.tensors` gives."""
    inputs = [batch["features"], batch.get("states")]
    if memory_size(network):
        if "memory_start" not in batch:
            raise ValueError("a network with a memory needs a batch that a Collector made for it")
        inputs.append(recall(network, Past._make(batch[name] for name in Past._fields)))
    logits, values, *more = network(*inputs)
    log_probs = logits.float().masked_fill(batch["masks"] == 0, _ILLEGAL_LOGIT).log_softmax(1)
    # The racks come in only here, once the logits are settled.
    losses = (
        network.losses(*more, batch["racks"]) if has_losses(network) and "racks" in batch else {}
    )
    coefs = getattr(network, "loss_coefs", {})
    extra = sum(coefs.get(name, 1.0) * loss for name, loss in losses.items())
    return Outputs(logits, log_probs, values, losses, extra)


def has_losses(network: torch.nn.Module) -> bool:
    return callable(getattr(network, "losses", None))
