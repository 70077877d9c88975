"""Muon (Jordan et al. 2024): momentum, made orthogonal, for the hidden layers' matrices."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from agents.networks.precision import COMPUTE_TYPE

_SMALLEST = 16  # a matrix with a shorter side is a head
_MOMENTUM = 0.95
_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.775, 2.0315), 5


class Muon(torch.optim.Adam):
    """Muon for the matrices, and Adam for the rest, at one learning rate.

    torch.optim.Muon takes one matrix at a time, which for small ones costs more than the gradient.
    """

    def __init__(self, parameters: Iterable[Tensor]) -> None:
        by_shape: dict[tuple[int, ...], list[Tensor]] = defaultdict(list)
        for each in parameters:
            is_hidden = each.ndim == 2 and min(each.shape) >= _SMALLEST
            by_shape[tuple(each.shape) if is_hidden else ()].append(each)
        groups = [{"params": own, "muon": bool(shape)} for shape, own in by_shape.items()]
        super().__init__(groups, betas=(0.9, 0.99), fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in filter(lambda group: group["muon"], self.param_groups):
            weights = group["params"]
            gradients = torch.stack(
                [w.new_zeros(w.shape) if w.grad is None else w.grad for w in weights]
            )
            if not (state := self.state[weights[0]]):  # one for the group
                state |= {"step": torch.zeros(()), "momentum": torch.zeros_like(gradients)}
            momentum = state["momentum"].lerp_(gradients, 1 - _MOMENTUM)
            updates = _orthogonal(gradients.lerp_(momentum, _MOMENTUM))
            # This gives the update about the size of Adam's (Liu et al. 2025).
            rate = group["lr"] * 0.2 * max(updates.shape[1:]) ** 0.5
            for weight, update in zip(weights, updates, strict=True):
                weight.sub_(update, alpha=rate)
                weight.grad = None  # so that Adam passes it by
        return super().step(closure)


def _orthogonal(matrices: Tensor) -> Tensor:
    """Each with its singular values brought near to 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ
    x: Tensor = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(
        COMPUTE_TYPE.get()
    )
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()
