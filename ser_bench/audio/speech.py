"""Telling sounds that cannot be speech, such as silence, hiss, hum and tones, from all others.

Speech changes the shape of its spectrum from one sound to the next, whether it is loud, faint or whispered.
Noise and hum keep one shape at any level. Whatever is in doubt counts as speech.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.decode import open_waveform
from ser_bench.audio.room import room_for
from ser_bench.audio.segment import Segment
from ser_bench.audio.waveform import resample
from ser_bench.core.arrays import Array
from ser_bench.options import Options
from ser_bench.runtime.parallel import spread

_BATCH = 64
_RATE = 8_000
_FRAME, _HOP = 512, 128  # 64 ms, every 16 ms
_PIECE_SECONDS = 10  # judged one by one, so a long recording costs no more than its first words
_SHORTEST_SECONDS = 0.25  # a shorter clip has too few frames to judge
_SPAN = 8  # frames that are averaged, about a syllable
_OVERLAP = _FRAME // _HOP
_LONGEST_VOWEL = 55  # frames, just under a second
_BINS, _BANDS = slice(8, 248), 15  # bands of 250 Hz, from 125 Hz
_RANGE = 1e-6  # what lies 60 dB below the loudest is not heard
_TONE_BINS, _TONE_REST = 12, 3e-4  # two tones fill this many bins, and leave this share of the power to the others
_STEADY_VOWEL_DB = 0.35  # a voice is never as steady as this, and mains hum is

SILENT = "is silent"
TONE = "holds only tones or clicks"
STEADY = "holds only steady noise or hum"


def reasons_against_speech(clips: Sequence[Segment], options: Options) -> list[str | None]:
    batches = [clips[start : start + _BATCH] for start in range(0, len(clips), _BATCH)]
    found = spread(_reasons, batches, options, "Listening for speech", sizes=[len(batch) for batch in batches])
    return [reason for reasons in found for reason in reasons]


def _reasons(clips: Sequence[Segment]) -> list[str | None]:
    reasons = []
    for clip in clips:
        try:
            waveform = open_waveform(clip.path, clip.start, clip.end)
            with room_for(waveform):
                reasons.append(why_not_speech(waveform.samples(), waveform.rate))
        except BadClipError as error:  # it has changed since it was scanned
            reasons.append(str(error))
    return reasons


def why_not_speech(samples: Array, rate: int) -> str | None:
    """The end of a sentence that starts with the clip's name, or None if the clip may be speech."""
    if samples.min() == samples.max():
        return SILENT
    if len(samples) < _SHORTEST_SECONDS * rate:
        return None
    reason = SILENT
    piece_count = math.ceil(len(samples) / (_PIECE_SECONDS * rate))
    for piece in np.array_split(samples, piece_count):
        if piece.min() == piece.max():
            continue
        found = _judge(_spectra(piece, rate))
        if found is None:
            return None
        reason = found
    return reason


def _spectra(samples: Array, rate: int) -> Array:
    """Power by frame and bin."""
    centred = samples - samples.mean()
    narrow = resample(centred / np.abs(centred).max(), rate, _RATE)
    frames = sliding_window_view(narrow, _FRAME)[::_HOP]
    spectra = np.fft.rfft(frames * np.hanning(_FRAME).astype(np.float32))
    return np.square(np.abs(spectra), dtype=float)


def _judge(power: Array) -> str | None:
    level = power.sum(axis=1)
    audible = level > _RANGE * level.max()
    beside_peaks = np.partition(power, -_TONE_BINS, axis=1)[:, :-_TONE_BINS].sum(axis=1)
    tonal = audible & (beside_peaks < _TONE_REST * level)
    # A clear voice has tonal frames too, and a clip of one high vowel may have mostly those.
    if len(power) < _LONGEST_VOWEL:
        has_tones = tonal.sum() == audible.sum()
    else:
        has_tones = tonal.sum() > 0.5 * audible.sum() or tonal.mean() > 0.2
    judged = audible & ~_near(tonal) if has_tones else audible
    if judged.sum() < _SPAN:
        return TONE
    inner = judged & ~_near(~audible)
    sounding = power[inner if inner.sum() >= 2 * _SPAN else judged]
    may_be_one_vowel = len(sounding) < _LONGEST_VOWEL and _has_harmonics(sounding)
    limit = _STEADY_VOWEL_DB if may_be_one_vowel else _steady_noise_db(len(sounding))
    return STEADY if _change_of_shape(sounding) < limit else None


def _steady_noise_db(frames: int) -> float:
    """Just above the change of shape that noise reaches by chance, which grows with its length."""
    return 0.5 + 0.16 * float(np.log(frames))


def _near(frames: Array) -> Array:
    """These frames and those that overlap them. A sound's sudden start or end spreads over all of their bins."""
    return np.convolve(frames, np.ones(2 * _OVERLAP + 3), "same") > 0


def _has_harmonics(power: Array) -> bool:
    bands = power.mean(axis=0)[_BINS].reshape(_BANDS, -1)
    return bool((bands.max(axis=1) > 3 * np.median(bands, axis=1)).any())


def _change_of_shape(power: Array) -> float:
    """How far the spectrum of any syllable's length departs from the mean one, as an SD over the bands in dB."""
    shapes = power / power.sum(axis=1, keepdims=True) + _RANGE / power.shape[1]
    # With every bin at the same mean, a steady sound of any colour varies equally little in each band.
    whitened = (shapes / shapes.mean(axis=0))[:, _BINS]
    bands = whitened.reshape(len(power), _BANDS, -1).mean(axis=2)
    syllables = sliding_window_view(bands, _SPAN, axis=0).mean(axis=2)
    return float((10 * np.log10(syllables)).std(axis=1).max())
