"""Hidden states of speech encoders from transformers, on input of any length up to 30 s."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from ser_bench.core.arrays import Array
from ser_bench.dsp.spectra import decibels, magnitudes, mel_filters
from ser_bench.networks.checkpoint import load_encoder
from ser_bench.networks.device import device_named


class SpeechEncoder:
    def __init__(self, folder: Path, device: str, layers: tuple[int, ...], normalize: bool) -> None:
        self.device, self.layers, self.normalize = device_named(device), layers, normalize
        blocks = max(*layers, 1)  # transformers records layer 0 as the first block's input
        model = load_encoder(folder, blocks)
        self.whisper = model.config.model_type == "whisper"
        if blocks < len(model.encoder.layers) and getattr(model.config, "do_stable_layer_norm", False):
            # It belongs after the true last block, and some versions apply it to whichever state is last.
            model.encoder.layer_norm = torch.nn.Identity()
        del model.encoder.layers[blocks:]
        self.model = (model.encoder if self.whisper else model).to(self.device)
        if self.device.type == "cpu" and torch.backends.mkldnn.is_available():
            for module in self.model.modules():
                if isinstance(module, torch.nn.Linear):
                    module.forward = partial(_linear, module.weight.detach().to_mkldnn(), module.bias)

    def __call__(self, samples: Array) -> tuple[int, Array, Array, Array]:
        """The number of frames, and each wanted layer's mean, variance and maximum over them."""
        if self.normalize:
            samples = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
        with torch.inference_mode():
            states = self._whisper_states(samples) if self.whisper else self._wav2vec2_states(samples)
            wanted = torch.cat([state for layer, state in enumerate(states) if layer in self.layers])
            wanted = functional.layer_norm(wanted, wanted.shape[-1:])
            mean = wanted.mean(dim=1)
            pooled = mean, (wanted - mean[:, None]).square_().mean(dim=1), wanted.amax(dim=1)
            mean, variance, peak = (statistic.cpu().numpy() for statistic in pooled)
            return wanted.shape[1], mean, variance, peak

    def _whisper_states(self, samples: Array) -> Iterator[torch.Tensor]:
        """The encoder's own `forward` insists on 30 s of input, so its parts are called here."""
        framed = np.lib.stride_tricks.sliding_window_view(np.pad(samples, 200, "reflect"), 400)[::160][:-1]
        mel = decibels(magnitudes(framed) ** 2 @ mel_filters(16_000, 400, self.model.config.num_mel_bins))
        state = torch.tensor(mel.T / 40 + 1, device=self.device)[None]
        state = functional.gelu(self.model.conv2(functional.gelu(self.model.conv1(state)))).transpose(1, 2)
        state = (state + self.model.embed_positions.weight[: state.shape[1]]).contiguous()
        yield state
        for block in self.model.layers:
            output = block(state, None)
            state = output[0] if isinstance(output, tuple) else output  # as in early versions of transformers 5
            yield state

    def _wav2vec2_states(self, samples: Array) -> Iterator[torch.Tensor]:
        output = self.model(torch.tensor(samples, device=self.device)[None], output_hidden_states=True)
        yield from output.hidden_states


def _linear(weight: torch.Tensor, bias: torch.Tensor | None, values: torch.Tensor) -> torch.Tensor:
    """A dense layer through oneDNN. torch's default, MKL, runs at half the speed on AMD processors."""
    product = functional.linear(values.reshape(-1, values.shape[-1]).to_mkldnn(), weight).to_dense()
    return (product if bias is None else product.add_(bias)).view(*values.shape[:-1], -1)
