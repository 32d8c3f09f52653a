"""Dropout and two dense layers: the trained top of the VGG paper's network."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from ser_bench.networks.training import dropout


def forward(
    rate: float, weights: Sequence[torch.Tensor], rows: torch.Tensor, random: torch.Generator | None
) -> torch.Tensor:
    hidden = functional.linear(dropout(rows, rate, random), *weights[:2]).relu()
    return functional.linear(hidden, *weights[2:])
