"""One training loop for the small networks that are fitted in a fold.

A network is a list of weights and a function of them, so a fitted model is plain arrays, and all
randomness comes from generators that belong to the fit, never from torch's global one.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from ser_bench.core.arrays import Array
from ser_bench.networks.device import device_named

Forward = Callable[[Sequence[torch.Tensor], torch.Tensor, torch.Generator | None], torch.Tensor]


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int
    device: str
    shards: int = 1  # parts of a batch; a fixed number, so that any number of threads gives the same sums
    threads: int = 1


def dropout(values: torch.Tensor, rate: float, random: torch.Generator | None) -> torch.Tensor:
    if random is None or rate == 0:
        return values
    keep = torch.empty_like(values).uniform_(generator=random).ge_(rate)
    return values * keep.div_(1 - rate)


def train(
    forward: Forward,
    shapes: Sequence[tuple[int, ...]],
    X: Array,
    y: Array,
    schedule: Schedule,
    class_weights: Array | None = None,
    validation: tuple[Array, Array] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> tuple[list[Array], list[dict[str, float]]]:
    """Adam on cross-entropy. Returns each layer's weight and bias, and a record of each epoch.

    With `validation`, the weights are those of the epoch with the lowest validation loss.
    """
    device = device_named(schedule.device)
    random = np.random.default_rng(schedule.seed)
    weights = _tensors([part for shape in shapes for part in _glorot(shape, random)], device)
    for weight in weights:
        weight.requires_grad_()
    inputs, targets = torch.tensor(X, dtype=torch.float32, device=device), torch.tensor(y, device=device)
    costs = torch.tensor(np.ones(y.max() + 1) if class_weights is None else class_weights, device=device).float()
    generators = [torch.Generator(device).manual_seed(int(random.integers(2**62))) for _ in range(schedule.shards)]
    adam = _Adam(weights, schedule.learning_rate)

    def gradients(size: int, rows: torch.Tensor, generator: torch.Generator) -> tuple[Sequence[torch.Tensor], Array]:
        logits = forward(weights, inputs[rows], generator)
        loss = functional.cross_entropy(logits, targets[rows], costs, reduction="sum")
        tally = np.array([loss.item(), (logits.argmax(dim=1) == targets[rows]).sum().item()])
        return torch.autograd.grad(loss / size, weights), tally

    history: list[dict[str, float]] = []
    best, lowest = weights, math.inf
    with ThreadPoolExecutor(
        schedule.threads, initializer=torch.set_num_threads, initargs=(torch.get_num_threads(),)
    ) as pool:
        each = pool.map if schedule.threads > 1 else map
        for epoch in range(1, schedule.epochs + 1):
            tally = np.zeros(2)
            for batch in torch.tensor(random.permutation(len(y)), device=device).split(schedule.batch_size):
                parts, tallies = zip(*each(partial(gradients, len(batch)), batch.chunk(schedule.shards), generators))
                adam.step([sum(pieces[1:], pieces[0]) for pieces in zip(*parts)])
                tally += sum(tallies)
            history.append({"epoch": epoch, "loss": tally[0] / len(y), "accuracy": tally[1] / len(y)})
            if progress:
                progress(epoch, schedule.epochs)
            if validation is not None:
                logits, truth = _apply(forward, weights, validation[0]), torch.tensor(validation[1])
                loss = functional.cross_entropy(logits, truth, costs.cpu()).item()
                accuracy = (logits.argmax(dim=1) == truth).float().mean().item()
                history[-1] |= {"validation_loss": loss, "validation_accuracy": accuracy}
                if loss < lowest:
                    best, lowest = [weight.detach().clone() for weight in weights], loss
    return [np.ascontiguousarray(weight.detach().cpu().numpy()) for weight in best], history


def infer(forward: Forward, weights: Sequence[Array], X: Array, device: str) -> Array:
    return _apply(forward, _tensors(weights, device_named(device)), X).numpy().astype(float)


def _apply(forward: Forward, weights: Sequence[torch.Tensor], X: Array) -> torch.Tensor:
    with torch.no_grad():
        batches = torch.tensor(X, dtype=torch.float32, device=weights[0].device).split(64)
        return torch.cat([forward(weights, batch, None) for batch in batches]).cpu()


def _tensors(arrays: Sequence[Array], device: torch.device) -> list[torch.Tensor]:
    tensors = [torch.tensor(array, dtype=torch.float32, device=device) for array in arrays]
    return [t.contiguous(memory_format=torch.channels_last) if t.dim() == 4 else t for t in tensors]


def _glorot(shape: tuple[int, ...], random: np.random.Generator) -> tuple[Array, Array]:
    """Keras's default start, as both papers' networks were built there."""
    limit = math.sqrt(6 / ((shape[0] + shape[1]) * math.prod(shape[2:])))
    return random.uniform(-limit, limit, shape), np.zeros(shape[0])


class _Adam:
    """torch's fused Adam step, without the optimiser class, whose first use imports the compiler for a second."""

    def __init__(self, weights: list[torch.Tensor], rate: float) -> None:
        self.weights = weights
        self.moments = [[torch.zeros_like(weight) for weight in weights] for _ in range(2)]
        self.steps = [torch.zeros((), device=weight.device) for weight in weights]
        self.settings = {"lr": rate, "beta1": 0.9, "beta2": 0.999, "eps": 1e-7, "weight_decay": 0.0}

    def step(self, gradients: list[torch.Tensor]) -> None:
        from torch.optim.adam import adam

        # The fused step walks memory in order, so each gradient must be laid out as its weight is.
        laid = [
            g if g.stride() == w.stride() else torch.empty_like(w).copy_(g) for g, w in zip(gradients, self.weights)
        ]
        with torch.no_grad():
            adam(
                self.weights,
                laid,
                *self.moments,
                [],
                self.steps,
                fused=True,
                amsgrad=False,
                maximize=False,
                **self.settings,
            )
