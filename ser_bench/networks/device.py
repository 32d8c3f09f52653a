"""Choosing where a network runs."""

import torch

from ser_bench.errors import InputError


def device_named(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device is cuda, but torch finds no CUDA device. Use device: auto.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")
