"""A synthetic corpus: vowels from a source-filter model, with no person behind them."""

from pathlib import Path

import numpy as np
import soundfile

from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.corpora.clips import Clip, Dataset
from ser_bench.options import Options
from ser_bench.runtime.files import can_write, publish_folder, scratch_folder, staged
from ser_bench.settings import component, setting
from ser_bench.store.entries import Store, demo_size, fingerprint

RATE = 16_000
_VOWELS = np.array([[730, 1090, 2440], [270, 2290, 3010], [300, 870, 2240], [530, 1840, 2480], [570, 840, 2410]])
# Factors on pitch, pitch movement, energy and tempo.
_EMOTIONS = {
    "anger": (1.25, 1.4, 1.8, 1.2),
    "fear": (1.35, 0.8, 0.9, 1.25),
    "happiness": (1.25, 1.8, 1.3, 1.05),
    "neutral": (1.0, 1.0, 1.0, 1.0),
    "sadness": (0.88, 0.6, 0.6, 0.8),
}


@component
class Demo(Dataset):
    """A seeded synthetic corpus with 5 emotions, made offline. Its scores say nothing about real speech."""

    speakers: int = setting(8, "Synthetic voices.", ge=2, le=99)
    takes: int = setting(6, "Clips for each speaker and emotion.", ge=1, le=99)
    seed: int = setting(0, "Seeds the voices and the clips.", ge=0)

    traits = Traits(synthetic=True)

    def clips(self, options: Options) -> list[Clip]:
        folder = options.cache / "demo" / fingerprint(1, self.speakers, self.takes, self.seed)
        if not _is_whole(folder) and not _can_replace(folder):
            folder = scratch_folder() / folder.name
        clips = [
            Clip(name, folder / name, label, f"s{speaker:02}", "female" if speaker % 2 else "male")
            for speaker in range(1, self.speakers + 1)
            for label in _EMOTIONS
            for name in (f"s{speaker:02}_{label}_{take:02}.wav" for take in range(self.takes))
        ]
        if not _is_whole(folder):
            with staged(folder.parent) as work:
                work.mkdir()
                for clip in clips:
                    soundfile.write(work / clip.file, self._utterance(clip), RATE, "PCM_16")
                Store(work).put("size", demo_size(work))
                if not publish_folder(work, folder):  # damaged, or made by another run meanwhile
                    for path in work.iterdir():
                        path.replace(folder / path.name)
        return clips

    def _utterance(self, clip: Clip) -> Array:
        speaker = int(clip.speaker[1:])
        voice = np.random.default_rng([self.seed, speaker])
        random = np.random.default_rng([self.seed, *clip.file.encode()])
        variation = np.exp(voice.normal(0, [0.08, 0.15, 0.15, 0.06]) + random.normal(0, [0.07, 0.25, 0.25, 0.1]))
        pitch, movement, energy, tempo = np.array(_EMOTIONS[clip.label]) ** random.uniform(0.6, 1.3) * variation
        pitch *= 200 if speaker % 2 else 120
        tract = voice.normal(1.12 if speaker % 2 else 1.0, 0.04)
        syllables = []
        for formants in _VOWELS[random.integers(len(_VOWELS), size=5)] * tract:
            time = np.linspace(0, 1, int(RATE * random.uniform(0.16, 0.24) / tempo))
            contour = pitch * np.exp(0.08 * movement * np.sin(np.pi * time + random.uniform(0, 2 * np.pi)))
            pulses = np.diff(np.floor(np.cumsum(contour) / RATE), prepend=0)
            source = np.diff(pulses + random.normal(0, 0.004, len(time)), prepend=0)
            sound = _resonate(source, 0.95, 0.9 / np.sqrt(1 + energy))
            for pole in np.exp((-np.pi * 90 + 2j * np.pi * formants) / RATE):
                sound = _resonate(sound, pole, pole.conjugate())
            syllables += [sound / sound.std() * np.sin(np.pi * time) ** 0.6, np.zeros(int(RATE * 0.04 / tempo))]
        speech = 0.04 * energy * np.concatenate(syllables)
        return np.clip(speech + random.normal(0, 0.001, len(speech)), -1, 1)


def _resonate(sound: Array, first: complex, second: complex) -> Array:
    """A filter with two poles, as the banded system that it is. Importing scipy.signal would take half a second."""
    from scipy.linalg.blas import dtbsv

    bands = np.tile([1, -(first + second).real, (first * second).real], (len(sound), 1))
    return dtbsv(2, bands.T, sound, lower=1, diag=1)


def _can_replace(folder: Path) -> bool:
    return can_write(folder.parent) and (not folder.exists() or can_write(folder))


def _is_whole(folder: Path) -> bool:
    return Store(folder).get("size") == demo_size(folder)
