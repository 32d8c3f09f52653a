"""Altered copies of a clip, for training."""

import numpy as np

from ser_bench.audio.waveform import resample
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.runtime.kernels import import_librosa
from ser_bench.settings import component, setting

_VOCODER_FRAME = 2048


@component
class Noise:
    """Add white noise, at a level drawn for each clip."""

    level: float = setting(0.035, "The largest noise SD, as a share of the clip's peak.", gt=0, le=10)
    seed: int = setting(0, "Seeds the noise, together with the clip's content.", ge=0)

    def apply(self, samples: Array, rate: int, random: np.random.Generator) -> Array:
        peak = float(max(samples.max(), -samples.min()))
        sd = random.uniform(0, self.level) * peak
        noisy = random.standard_normal(len(samples), dtype=np.float32)
        noisy *= sd
        noisy += samples
        return noisy


@component
class Stretch:
    """Change the tempo and keep the pitch, with librosa's phase vocoder."""

    rate: float = setting(0.7, "Below 1 is slower.", ge=0.25, le=4)
    traits = Traits(libraries=("librosa",), holds_gil=True)

    def apply(self, samples: Array, rate: int, random: np.random.Generator) -> Array:
        librosa = import_librosa()
        stretched = librosa.effects.time_stretch(_padded(samples), rate=self.rate)
        return stretched[: round(len(samples) / self.rate)]


@component
class Pitch:
    """Change the pitch and keep the tempo, with librosa's phase vocoder."""

    semitones: float = setting(0.7, "Negative is lower.", ge=-24, le=24)
    traits = Traits(libraries=("librosa",), holds_gil=True)

    def apply(self, samples: Array, rate: int, random: np.random.Generator) -> Array:
        librosa = import_librosa()
        shifted = librosa.effects.pitch_shift(_padded(samples), sr=rate, n_steps=self.semitones)
        return shifted[: len(samples)]


@component
class Speed:
    """Play faster or slower. Tempo, pitch and formants all move, as with another speaker."""

    factor: float = setting(1.1, "Above 1 is faster and higher.", ge=0.5, le=2)

    def apply(self, samples: Array, rate: int, random: np.random.Generator) -> Array:
        return resample(samples, rate * self.factor, rate)


@component
class Shift:
    """Rotate the clip in time, by an amount drawn for each clip."""

    samples: int = setting(5000, "The largest shift, in either direction.", ge=1)
    seed: int = setting(0, "Seeds the shift, together with the clip's content.", ge=0)

    def apply(self, samples: Array, rate: int, random: np.random.Generator) -> Array:
        return np.roll(samples, random.integers(-self.samples, self.samples + 1))


def _padded(samples: Array) -> Array:
    missing = _VOCODER_FRAME - len(samples)
    return np.pad(samples, (0, missing)) if missing > 0 else samples
