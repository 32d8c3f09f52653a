"""Each extractor as a researcher would write it with the usual libraries. Imports wait until they are needed."""

import functools
from typing import Any

import numpy as np

Array = np.ndarray


@functools.cache
def _smile(name: str) -> Any:
    import opensmile

    return opensmile.Smile(opensmile.FeatureSet[name])


def opensmile(y: Array, rate: int, set: str = "ComParE_2016") -> Array:
    return _smile(set).process_signal(y, rate).to_numpy()[0]


def lpc(y: Array, rate: int, order: int = 12) -> Array:
    from scipy.linalg import solve_toeplitz

    y = y.astype(float)
    lags = np.array([y[: len(y) - k] @ y[k:] for k in range(order + 1)])
    return solve_toeplitz(lags[:-1], lags[1:]) if lags[0] else np.zeros(order)


def dwt_lpc(y: Array, rate: int, **_: Any) -> Array:
    import pywt

    bands = pywt.wavedec(y.astype(float), "db1", level=5)
    return np.hstack([np.mean([lpc(frame, rate) for frame in np.array_split(band, 5)], axis=0) for band in bands])


def mfcc(y: Array, rate: int, coefficients: int = 13) -> Array:
    import librosa

    return librosa.feature.mfcc(y=y, sr=rate, n_mfcc=coefficients, n_fft=512, hop_length=160, n_mels=40).mean(axis=1)


def formants(y: Array, rate: int, **_: Any) -> Array:
    import soxr
    from scipy.signal import lfilter

    y = lfilter([1, -0.97], 1, soxr.resample(y, rate, 11000))
    frames = np.lib.stride_tricks.sliding_window_view(y, 330)[::110] * np.hamming(330)
    energy, found = (frames**2).sum(axis=1), []
    for frame in frames[energy >= 0.01 * energy.max()]:
        roots = np.roots(np.append(1, -lpc(frame, 11000)))
        found.append(np.append(np.sort(np.angle(roots[roots.imag > 0])) * 5500 / np.pi, [np.nan] * 5)[:5])
    return np.nan_to_num(np.nanmedian(found, axis=0))


def wavelet_entropy(y: Array, rate: int, **_: Any) -> Array:
    import pywt
    from scipy.stats import entropy

    tree = pywt.WaveletPacket(y.astype(float), "db1")
    return np.nan_to_num([entropy(tree[path].data ** 2) for path in ("", "a", "d", "aa", "ad", "da", "dd")])


def sd_stats(y: Array, rate: int, **_: Any) -> Array:
    """The same number and kinds of tracks, from librosa. A second mel scale stands in for the gammatone bank."""
    import librosa
    import pywt
    from scipy.stats import entropy

    framing = {"frame_length": 512, "hop_length": 160}
    power = np.abs(librosa.stft(y, n_fft=1024, win_length=512, hop_length=160)) ** 2 + 1e-20
    frames = librosa.util.frame(np.pad(y, 256), **framing)
    lags = librosa.autocorrelate(frames, axis=0)
    zcr, energy = librosa.feature.zero_crossing_rate(y, **framing), librosa.feature.rms(y=y, **framing) ** 2
    banks = [librosa.feature.melspectrogram(S=power, sr=rate, n_mels=32, htk=htk) for htk in (False, True)]
    cepstra = np.vstack([librosa.feature.mfcc(S=librosa.power_to_db(bank), n_mfcc=13) for bank in banks])
    tracks = [
        entropy(power),
        zcr,
        energy,
        lags[32:266].max(0) / (lags[0] + 1e-20),
        rate / (32 + lags[32:266].argmax(0)),
    ]
    tracks += [(banks[1] ** 0.23).sum(0), np.log(power[1:].reshape(8, 64, -1).sum(1)), cepstra]
    tracks += [np.log((band**2).mean(0) + 1e-10) for band in pywt.wavedec(frames, "haar", level=5, axis=0)[1:]]
    tracks += [np.gradient(track, axis=1) for track in (zcr, energy, cepstra)]
    rows = np.vstack(tracks)
    z = (rows - rows.mean(1, keepdims=True)) / (rows.std(1, keepdims=True) + 1e-20)
    degrees = [*np.arange(0.25, 3.01, 0.25), 3.5, 4]
    shares = [((side * z >= 0) & (side * z <= k)).mean(1) for side in (-1, 1) for k in degrees]
    return np.column_stack([rows.mean(1), rows.std(1), *shares]).ravel()


def spectral(y: Array, rate: int, **_: Any) -> Array:
    from librosa import feature as f

    tracks = [f.zero_crossing_rate(y), f.chroma_stft(y=y, sr=rate), f.mfcc(y=y, sr=rate), f.rms(y=y)]
    tracks += [f.melspectrogram(y=y, sr=rate), f.spectral_centroid(y=y, sr=rate), f.tonnetz(y=y, sr=rate)]
    return np.hstack([track.mean(axis=1) for track in tracks])


@functools.cache
def _vgg() -> Any:
    import torch
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    layers, width = [], 3
    for out in (64, 64, 0, 128, 128, 0, 256, 256, 256, 0, 512, 512, 512, 0, 512, 512, 512, 0):
        layers += [torch.nn.Conv2d(width, out, 3, padding=1), torch.nn.ReLU(True)] if out else [torch.nn.MaxPool2d(2)]
        width = out or width
    network = torch.nn.ModuleDict({"features": torch.nn.Sequential(*layers)})
    network.load_state_dict(load_file(hf_hub_download("timm/vgg16.tv_in1k", "model.safetensors")), strict=False)
    return network["features"].eval().requires_grad_(False)


def vgg16(y: Array, rate: int, **_: Any) -> Array:
    import librosa
    import torch

    framing = {"n_fft": 512, "win_length": 320, "hop_length": 160, "window": "hamming"}
    level = librosa.power_to_db(
        librosa.feature.melspectrogram(y=librosa.effects.preemphasis(y), sr=rate, n_mels=40, **framing)
    )
    grey = torch.tensor((level - level.min()) / (np.ptp(level) + 1e-6)).flip(0)[None, None]
    image = torch.nn.functional.interpolate(grey, (224, 224), mode="bilinear").repeat(1, 3, 1, 1)
    return _vgg()((image - 0.45) / 0.226).mean(dim=(0, 2, 3)).numpy()


@functools.cache
def _whisper(model: str) -> Any:
    from transformers import WhisperFeatureExtractor, WhisperModel

    return WhisperFeatureExtractor.from_pretrained(model), WhisperModel.from_pretrained(model).encoder.requires_grad_(
        False
    )


def speech_embedding(y: Array, rate: int, model: str = "openai/whisper-small", **_: Any) -> Array:
    import torch

    features, encoder = _whisper(model)
    windows = []
    for start in range(0, len(y), 480_000):
        window = y[start : start + 480_000]
        inputs = features(window, sampling_rate=rate, return_tensors="pt").input_features
        windows.append(torch.cat(encoder(inputs, output_hidden_states=True).hidden_states)[:, : len(window) // 320 + 1])
    states = torch.cat(windows, dim=1)
    return torch.cat([states.mean(dim=1), states.std(dim=1)]).ravel().numpy()
