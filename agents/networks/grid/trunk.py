"""Residual blocks over the grid and over a vector for the whole position.

A grid is `[13, 4, N, channels]`. With the batch inside, a run's neighbours are contiguous slices,
so every exchange between tiles is a plain matrix product.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, linear

from agents.networks.grid.inputs import ONE


class Trunk(nn.Module):
    def __init__(self, planes: int, vector: int, channels: int, width: int, blocks: int) -> None:
        super().__init__()
        self.read = nn.Linear(vector, width, bias=False)
        inputs = [planes, *[channels] * (blocks - 1)]
        self.blocks = nn.ModuleList(Block(size, channels, width) for size in inputs)

    def forward(self, planes: Tensor, vector: Tensor) -> tuple[Tensor, Tensor]:
        """The last block's tiles, in the type of the inputs, and the position."""
        position = linear(vector, self.read.weight.to(vector.dtype) / int(ONE)).float()
        tiles, position = self.blocks[0](planes, position, scale=1 / int(ONE))
        grid = None
        for block in self.blocks[1:]:
            grid = tiles if grid is None else grid + tiles
            tiles, position = block(grid, position)
        return tiles, layer_norm(position, position.shape[1:])


class Block(nn.Module):
    """A tile hears from its neighbours and from the position, which then hears from all tiles."""

    def __init__(self, inputs: int, channels: int, width: int) -> None:
        super().__init__()
        self.mix = nn.Linear(4 * inputs, channels, bias=False)
        self.mix.weight.data *= 2  # so that tiles start out louder than the position
        self.numbers = nn.Parameter(0.1 * torch.randn(13, 1, channels))
        self.tell = nn.Linear(width, channels, bias=False)
        self.tell.weight.data *= 0.5
        self.listen = nn.Linear(width + channels, width)
        self.think = nn.Linear(width, width)

    def forward(self, grid: Tensor, position: Tensor, scale: float = 1) -> tuple[Tensor, Tensor]:
        normed = layer_norm(position, position.shape[1:])
        weights = (torch.unflatten(self.mix.weight.T, 0, (4, -1)) * scale).contiguous()
        bias = self.tell(normed) + self.numbers
        tiles, total = MixTiles.apply(grid, bias.to(grid.dtype), weights.to(grid.dtype))  # type: ignore[no-untyped-call]
        heard = self.listen(torch.cat([normed, total.float() / 8], 1)).relu_()
        return tiles, position.add(self.think(heard), alpha=0.5)


class MixTiles(torch.autograd.Function):
    """ReLU of a linear map of each tile, the two beside it in a run, and its number's four colours.

    Also returns the sum over the tiles. The gradient is written out, since autograd would spend
    most of its time on copying slices.
    """

    @staticmethod
    def forward(context: Any, grid: Tensor, bias: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
        groups = _sum_of_colours(grid)
        by_number = torch.addmm(bias.flatten(0, 1), groups, weights[3], alpha=0.5)
        tiles = _relu_(_mixed(grid, by_number, *weights[:3]))
        context.save_for_backward(grid, groups, weights, tiles)
        context.set_materialize_grads(False)
        return tiles, tiles.sum((0, 1))

    @staticmethod
    def backward(context: Any, d_tiles: Tensor | None, d_total: Tensor | None) -> Any:
        grid, groups, weights, tiles = context.saved_tensors
        given = [d for d in (d_tiles, d_total) if d is not None]
        d_sums = torch.ops.aten.threshold_backward(sum(given[1:], given[0]), tiles, 0)
        d_groups, d_grid = _sum_of_colours(d_sums), None
        if context.needs_input_grad[0]:
            lower, own, higher, group = weights.mT
            d_grid = _mixed(d_sums, d_groups @ (group / 2), higher, own, lower)
        pairs = (grid[:-1], d_sums[1:]), (grid, d_sums), (grid[1:], d_sums[:-1])
        d_weights = [inputs.flatten(0, 2).T @ d.flatten(0, 2) for inputs, d in pairs]
        d_weights += [groups.T @ d_groups / 2]
        return d_grid, d_groups.view(13, -1, tiles.shape[3]), torch.stack(d_weights)


def _mixed(grid: Tensor, by_number: Tensor, lower: Tensor, own: Tensor, higher: Tensor) -> Tensor:
    sums = by_number.view(13, 1, grid.shape[2], -1).expand(-1, 4, -1, -1).contiguous()
    sums.flatten(0, 2).addmm_(grid.flatten(0, 2), own)
    sums[1:].flatten(0, 2).addmm_(grid[:-1].flatten(0, 2), lower)
    sums[:-1].flatten(0, 2).addmm_(grid[1:].flatten(0, 2), higher)
    return sums


def _sum_of_colours(grid: Tensor) -> Tensor:
    """Adding is four times as fast as `sum` in bfloat16."""
    return (grid[:, 0] + grid[:, 1]).add_(grid[:, 2]).add_(grid[:, 3]).flatten(0, 1)


def _relu_(tensor: Tensor) -> Tensor:
    """A negative float is a negative integer too, and so bfloat16 needs no converting."""
    (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).clamp_(min=0)
    return tensor
