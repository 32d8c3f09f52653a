import numpy as np
import pytest
from scipy import signal

from ser_bench.audio import speech
from ser_bench.audio.decode import decode

RATE = 16_000
TIME = np.arange(2 * RATE) / RATE
HISS = np.random.default_rng(0).normal(0, 0.05, len(TIME))
TELEPHONE = signal.butter(6, [300, 3400], "band", fs=RATE, output="sos")


def sine(hertz):
    return 0.1 * np.sin(2 * np.pi * hertz * TIME)


def judged(samples):
    return speech.why_not_speech(np.asarray(samples, np.float32), RATE)


OTHER_SOUNDS = {
    "silence": (0 * TIME, speech.SILENT),
    "offset": (0 * TIME + 0.1, speech.SILENT),
    "hiss": (HISS, speech.STEADY),
    "long hiss": (np.tile(HISS, 12), speech.STEADY),
    "rumble": (signal.lfilter([1], [1, -0.95], HISS), speech.STEADY),
    "hiss that starts late": (HISS * (TIME > 1), speech.STEADY),
    "hum": (sum(sine(50 * k) / k for k in range(1, 9)) + HISS / 20, speech.STEADY),
    "tone": (sine(440), speech.TONE),
    "beeps": (sine(1000) * (TIME % 0.5 < 0.25), speech.TONE),
    "sweep": (signal.chirp(TIME, 200, 2, 2000), speech.TONE),
    "click": (TIME == 1, speech.TONE),
}


@pytest.mark.parametrize("name", OTHER_SOUNDS)
def test_other_sounds_are_named(name):
    samples, reason = OTHER_SOUNDS[name]
    assert judged(samples) == reason


CONDITIONS = {
    "clean": lambda x: x,
    "faint": lambda x: np.round(x / abs(x).max() * 100) / 32768,
    "in noise of its own level": lambda x: x + np.resize(HISS, len(x)) / HISS.std() * x.std(),
    "under hum": lambda x: x + np.resize(sine(50), len(x)) * 50 * x.std(),
    "telephone": lambda x: signal.sosfilt(TELEPHONE, x),
    "clipped": lambda x: np.clip(20 * x / abs(x).max(), -1, 1),
    "half a second": lambda x: x[len(x) // 4 :][: RATE // 2],
    "after a loud beep": lambda x: np.concatenate([9 * sine(1000), x / 10]),
    "after a long hiss": lambda x: np.concatenate([np.tile(HISS, 12) / 10, x]),
}


@pytest.mark.parametrize("name", CONDITIONS)
def test_the_synthetic_voices_pass(small_clips, name):
    assert [clip.file for clip in small_clips if judged(CONDITIONS[name](decode(clip.path)[0]))] == []


@pytest.mark.parametrize("name", CONDITIONS)
def test_real_speech_passes(real_data, name):
    files = sorted((real_data / "emodb").rglob("*.wav"))[::5]
    assert files and [file.name for file in files if judged(CONDITIONS[name](decode(file)[0]))] == []
