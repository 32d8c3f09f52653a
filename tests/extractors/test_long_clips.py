"""Long clips are worked on in blocks: with the values that they would give whole, and in little memory."""

import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from media import by_ffmpeg, saved, voice
from ser_bench import InputError
from ser_bench.audio import recording, room, waveform
from ser_bench.audio.decode import decode
from ser_bench.audio.digest import digest_of
from ser_bench.audio.prepare import prepare
from ser_bench.audio.scan import scan
from ser_bench.audio.signature import Folding
from ser_bench.audio.tape import Tape
from ser_bench.audio.waveform import Waveform
from ser_bench.core.sections import Audio
from ser_bench.core.spec import Spec
from ser_bench.corpora.clips import Clip
from ser_bench.dsp import frames, wavelets
from ser_bench.extractors.clips import Extraction, extract_clips
from ser_bench.extractors.speech_embedding import _windows
from ser_bench.extractors.vgg16 import picture
from ser_bench.options import Options
from ser_bench.runtime.memory import Memory

pytestmark = pytest.mark.usefixtures("here")
FRAME_BASED = ["mfcc", "spectral", "sd_stats", "formants", "lpc", "dwt_lpc", "wavelet_entropy"]


@pytest.fixture
def use_small_blocks(monkeypatch):
    def use():
        monkeypatch.setattr(waveform, "ONE_BLOCK_SECONDS", 0)
        monkeypatch.setattr(waveform, "BLOCK_SAMPLES", 1001)
        monkeypatch.setattr(waveform, "_HELD_SAMPLES", 0)
        monkeypatch.setattr(recording, "BLOCK_SECONDS", 1)
        monkeypatch.setattr(frames, "ONE_BLOCK_FRAMES", 0)
        monkeypatch.setattr(frames, "BLOCK_FRAMES", 7)
        monkeypatch.setattr(wavelets, "BLOCK_SAMPLES", 1000)

    return use


def speech(seconds, rate):
    """With faint noise before and after it, and of an odd length."""
    samples = np.pad(voice(seconds, rate), (rate // 3, rate // 2 + 1))
    return (samples + np.random.default_rng(0).normal(0, 1e-4, len(samples))).astype(np.float32)


def written(samples, rate, name="clip.wav"):
    soundfile.write(name, samples, rate, "PCM_24")
    return Path(name)


def features(path, digest, name, audio=None, **settings):
    extraction = Extraction(Spec("extractor", name, settings), "", audio or Audio(), 0, ())
    [(_, row)] = extract_clips(extraction, [(digest, Clip(path.name, path, "anger"))])
    return row


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in FRAME_BASED),
        ("opensmile", {"set": "IS09"}),
        ("dwt_lpc", {"wavelet": "db4", "transform": "packets", "levels": 3}),
        ("dwt_lpc", {"wavelet": "coif3", "levels": 7, "frames": 40, "order": 4}),
        ("wavelet_entropy", {"wavelet": "bior2.2", "nodes": 20}),
    ],
    ids=str,
)
def test_blocks_give_the_features_of_the_whole_clip(use_small_blocks, name, settings):
    path = written(speech(3, 22050), 22050)
    digest = digest_of(*decode(path))
    whole = features(path, digest, name, **settings)
    use_small_blocks()
    assert features(path, digest, name, **settings) == pytest.approx(whole, rel=1e-4, abs=1e-5)


def test_blocks_give_the_picture_of_the_whole_clip(use_small_blocks):
    samples = speech(2, 16000)
    whole = picture(samples)
    use_small_blocks()
    assert np.allclose(picture(Tape(Waveform.of(samples, 16000))), whole, atol=1e-5)


def test_an_encoder_gets_equal_windows_from_a_tape():
    samples = np.arange(100 * 16000 + 3, dtype=np.float32)
    windows = list(_windows(Tape(Waveform.of(samples, 16000))))
    assert len(windows) == 4 and all(map(np.array_equal, windows, np.array_split(samples, 4)))


@pytest.mark.parametrize(("rate", "target"), [(48000, 16000), (44100, 11000), (16000, 8000), (8000, 22050)])
def test_resampling_in_blocks_gives_the_same_samples(use_small_blocks, rate, target):
    samples = speech(1, rate)
    use_small_blocks()
    assert np.array_equal(prepare(samples, rate, Audio(rate=target))[0], soxr.resample(samples, rate, target, "HQ"))


@pytest.mark.parametrize("normalize", ["none", "peak", "rms"])
@pytest.mark.parametrize("length", [None, 0.7, 5])
def test_preparing_in_blocks_gives_the_same_samples(use_small_blocks, normalize, length):
    samples = speech(2, 22050)
    audio = Audio(rate=16000, trim=True, normalize=normalize, length=length)
    whole, _ = prepare(samples, 22050, audio)
    assert len(whole) == pytest.approx((length or 2) * 16000, rel=0.1)
    use_small_blocks()
    assert np.array_equal(prepare(samples, 22050, audio)[0], whole)


@pytest.mark.parametrize("name", ["mfcc", "formants"])
@pytest.mark.parametrize("audio", [Audio(), Audio(length=0.5), Audio(rate=8000, trim=True)], ids=str)
def test_a_change_at_the_end_of_a_long_clip_is_noticed(use_small_blocks, name, audio):
    samples = speech(3, 16000)
    digest = digest_of(*decode(written(samples, 16000)))
    samples[-1] = 0.5
    use_small_blocks()
    with pytest.raises(InputError, match="changed during the run"):
        features(written(samples, 16000), digest, name, audio)


def peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module")
def five_minutes(tmp_path_factory):
    """A stereo file at 48 kHz, its digest, and the size of its mono samples."""
    channel = np.tile(voice(3, 48000), 100)
    path = written(np.column_stack([channel, channel]), 48000, tmp_path_factory.mktemp("long") / "clip.wav")
    return path, digest_of(*decode(path)), 4 * len(channel)


@pytest.mark.parametrize("name", FRAME_BASED)
def test_extraction_needs_about_the_memory_of_the_samples(five_minutes, monkeypatch, name):
    path, digest, size = five_minutes
    monkeypatch.setattr(recording, "BLOCK_SECONDS", 2)
    short = written(speech(1, 48000), 48000)
    features(short, digest_of(*decode(short)), name)  # imports and compiles
    assert peak_bytes(lambda: features(path, digest, name)) < size


def test_the_scan_does_not_hold_a_long_clip(five_minutes, monkeypatch):
    path, digest, size = five_minutes
    monkeypatch.setattr(recording, "BLOCK_SECONDS", 2)
    options = Options.of({"cache": "cache", "jobs": 1})
    sounds = []
    assert peak_bytes(lambda: sounds.extend(scan([Clip(path.name, path, "anger")], options))) < size / 5
    assert (sounds[0].digest, sounds[0].seconds) == (digest, 300)


@pytest.mark.parametrize("rate", [8000, 11025])
@pytest.mark.parametrize("block", [7, 1001, 9000, 10**6])
def test_folding_in_blocks_gives_the_spectrum_of_the_faded_clip(rate, block):
    samples = np.random.default_rng(0).normal(size=20_011).astype(np.float32)
    samples[5:30] = samples[5000:9000] = samples[-40:-9] = 0
    padded = np.pad(samples, (2500, 3100))
    folding = Folding(rate)
    for start in range(0, len(padded), block):
        folding.add(padded[start : start + block])
    folded = folding.folded()

    fade_in = np.sin(np.linspace(0, np.pi / 2, round(0.01 * rate))) ** 2
    gains = np.concatenate([fade_in, np.ones(len(samples) - 2 * len(fade_in)), fade_in[::-1]])
    spectrum = np.fft.rfft(samples * gains, 6 * len(folded.samples))[::6]
    assert np.allclose(np.fft.rfft(folded.samples), spectrum, atol=1e-3)
    assert (folded.length, folded.energy) == (len(samples), pytest.approx(samples @ samples, rel=1e-5))


def test_preparing_a_very_long_clip_makes_no_copy_of_it(five_minutes, monkeypatch):
    path, digest, size = five_minutes
    monkeypatch.setattr(recording, "BLOCK_SECONDS", 2)
    monkeypatch.setattr(waveform, "_HELD_SAMPLES", 0)
    audio = Audio(trim=True, normalize="rms", length=310)
    assert peak_bytes(lambda: features(path, digest, "mfcc", audio)) < size / 3


def test_a_stream_is_not_held_beside_its_samples(monkeypatch):
    monkeypatch.setattr(recording, "BLOCK_SECONDS", 2)
    monkeypatch.setattr(recording, "_WHOLE_IN_MEMORY", 1000)
    samples = np.tile(voice(3), 30)
    path = saved(by_ffmpeg(samples, 16000, "matroska", "flac"))
    decode(path)
    assert peak_bytes(lambda: decode(path)) < 1.2 * 4 * len(samples)


@pytest.mark.parametrize(("free_gigabytes", "side_by_side"), [(0.1, False), (1.5, False), (3, True)])
def test_long_clips_share_memory_only_where_it_holds_both(monkeypatch, free_gigabytes, side_by_side):
    monkeypatch.setattr(room, "memory", lambda: Memory(10**11, int(free_gigabytes * 1e9)))
    hour = Waveform(48000, 3600 * 48000, list)
    entered = threading.Event()

    def second_clip():
        with room.room_for(hour):
            entered.set()

    worker = threading.Thread(target=second_clip)
    with room.room_for(hour):
        worker.start()
        with room.room_for(Waveform(48000, 48000, list)):  # a short clip goes ahead
            assert entered.wait(30 if side_by_side else 0.2) == side_by_side
    worker.join()
    assert entered.is_set()
