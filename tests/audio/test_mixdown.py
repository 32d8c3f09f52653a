"""Channels and scales: the file decides, and each of its segments is treated alike."""

import numpy as np
import pytest
import soundfile

from media import by_ffmpeg, by_sndfile, likeness, saved, voice
from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.decode import decode

pytestmark = pytest.mark.usefixtures("here")
VOICE = voice()
HISS = np.random.default_rng(1).normal(size=len(VOICE)).astype(np.float32)


def as_floats(*channels):
    return saved(by_sndfile(np.stack(channels, axis=1), 16000, "WAV", "FLOAT"))


@pytest.mark.parametrize(
    "other",
    [
        -VOICE,
        -0.6 * VOICE,
        -VOICE + 0.02 * HISS,
        0.1 - VOICE,
        np.where(np.arange(len(VOICE)) < 32000, VOICE, -VOICE),
        0 * VOICE,
        3e-5 * HISS,
    ],
    ids=["opposite", "quieter", "noisy", "offset", "opposite later", "silent", "dither"],
)
def test_a_channel_that_would_cancel_or_halve_the_voice_is_left_out(other):
    path = as_floats(VOICE, other)
    assert np.array_equal(decode(path)[0], VOICE)
    assert np.array_equal(decode(path, 0.5, 1)[0], VOICE[8000:16000])


@pytest.mark.parametrize("count", [2, 3, 6, 9])
def test_ordinary_channels_are_averaged_to_the_bit(count):
    channels = [voice(seed=seed) / (1 + seed) for seed in range(count)]
    for channel in channels:
        channel[:10] = -0.0
    path = as_floats(*channels)
    assert decode(path)[0].tobytes() == soundfile.read(path, dtype="float32")[0].mean(axis=1).tobytes()


def test_a_speaker_who_is_silent_for_a_segment_keeps_their_channel():
    first_half = np.arange(len(VOICE)) < 24000
    path = as_floats(VOICE * first_half, VOICE * ~first_half)
    assert np.array_equal(decode(path, 0, 1)[0], VOICE[:16000] / 2)


@pytest.mark.parametrize(("format", "codec"), [("mp3", "libmp3lame"), ("ogg", "libopus"), ("ipod", "aac")])
def test_opposite_channels_behind_a_codec(format, codec):
    path = saved(by_ffmpeg(np.stack([VOICE, -VOICE], axis=1), 16000, format, codec))
    samples, rate = decode(path)
    assert likeness(samples, rate, VOICE, 16000) == pytest.approx(1, abs=0.1)
    assert np.array_equal(decode(path, 1, 2)[0], samples[rate : 2 * rate])


def test_speech_in_the_centre_of_six_channels_keeps_its_level():
    channels = np.zeros((len(VOICE), 6))
    channels[:, 2] = VOICE
    samples, rate = decode(saved(by_ffmpeg(channels, 16000, "mp4", "aac", video=True)))
    assert likeness(samples, rate, VOICE, 16000) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("bits", [16, 24, 32])
def test_floats_on_an_integer_scale(bits):
    source = voice(45)
    source[:16000] *= 2.0**-bits  # alone, this second would pass for floats from -1 to 1
    path = as_floats(source * 2 ** (bits - 1))
    assert np.array_equal(decode(path, 0, 1)[0], source[:16000])
    assert np.array_equal(decode(path)[0], source)


def test_very_quiet_integers_saved_as_floats():
    integers = np.rint(40 * VOICE)
    assert np.array_equal(decode(as_floats(integers))[0], integers / 32768)


@pytest.mark.parametrize(
    "source", [4 * VOICE, 30 * VOICE, np.append(VOICE, np.float32(900))], ids=["1.3", "10", "click"]
)
def test_floats_that_merely_pass_full_scale_are_left_alone(source):
    assert source.max() > 1 and np.array_equal(decode(as_floats(source))[0], source)


def test_a_sample_that_is_not_finite_spoils_only_its_segment():
    path = as_floats(np.append(VOICE, np.float32("nan")))
    assert np.array_equal(decode(path, 0, 1)[0], VOICE[:16000])
    with pytest.raises(BadClipError, match="not finite"):
        decode(path, 2)
