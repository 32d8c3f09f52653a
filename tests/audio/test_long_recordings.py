"""Segments of recordings that span several blocks: exact, and without decoding the file again for each."""

import errno
import functools
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import soundfile

from media import by_ffmpeg, by_sndfile, saved, voice
from ser_bench import limits
from ser_bench.audio import recent, recording
from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.decode import decode, open_waveform
from ser_bench.audio.formats.ffmpeg import FFmpegStream
from ser_bench.errors import SerbenchError

pytestmark = pytest.mark.usefixtures("here")
SECONDS = 12


@pytest.fixture(autouse=True)
def short_blocks(monkeypatch):
    monkeypatch.setattr(recording, "BLOCK_SECONDS", 1)
    monkeypatch.setattr(recording, "_SURVEYED_SECONDS", 3)
    monkeypatch.setattr(recording, "_SPOOLED_IN_MEMORY", 1000)


@pytest.fixture
def decoded(monkeypatch):
    """The number of frames in each piece that FFmpeg has decoded."""
    sizes = []
    pieces = FFmpegStream.pieces

    def counted(stream):
        for piece, rate in pieces(stream):
            sizes.append(len(piece))
            yield piece, rate

    monkeypatch.setattr(FFmpegStream, "pieces", counted)
    return sizes


@functools.cache
def interview(format, codec, rate=16000, bit_rate=None):
    channels = np.stack([voice(SECONDS, rate), voice(SECONDS, rate, seed=1)], axis=1)
    if codec in ("VORBIS", "MPEG_LAYER_III"):
        return by_sndfile(channels, rate, format, codec)
    return by_ffmpeg(channels, rate, format, codec, bit_rate=bit_rate)


@pytest.mark.parametrize(
    "kind",
    [
        ("mp3", "libmp3lame", 44100, 32000),
        ("MP3", "MPEG_LAYER_III", 48000),
        ("mp3", "libmp3lame", 24000, 8000),
        ("OGG", "VORBIS"),
        ("ogg", "libopus"),
        ("flac", "flac"),
        ("ipod", "aac"),
    ],
    ids=str,
)
def test_segments_from_several_threads_are_slices_of_the_whole(kind):
    path = saved(interview(*kind))
    whole, rate = decode(path)
    if kind[0] != "ipod":
        assert np.array_equal(whole, soundfile.SoundFile(path).read(dtype="float32").mean(axis=1))
    starts = [*np.random.default_rng(0).uniform(0, SECONDS - 1.5, 30), SECONDS - 0.1]
    spans = [(start, min(start + 1.5, SECONDS)) for start in starts]
    with ThreadPoolExecutor(4) as pool:
        segments = list(pool.map(lambda span: decode(path, *span)[0], spans))
    for (start, end), segment in zip(spans, segments):
        assert np.array_equal(segment, whole[round(start * rate) : round(end * rate)])


@pytest.mark.parametrize("kind", [("WAV", "PCM_16"), ("WAV", "GSM610"), ("FLAC", "PCM_16"), ("OGG", "VORBIS")], ids=str)
def test_segments_from_a_file_kept_open_are_slices_of_the_whole(kind):
    soundfile.write("a", voice(SECONDS, 8000), 8000, format=kind[0], subtype=kind[1])
    soundfile.write("b", voice(SECONDS, 8000, seed=1), 8000, format=kind[0], subtype=kind[1])
    wholes = {name: decode(Path(name))[0] for name in "ab"}
    spans = [("a", 0, 1), ("a", 1, 2), ("a", 4, 6), ("a", 5, 7), ("b", 8, 9), ("a", 9, None), ("a", 2, 3)]
    with recent.OpenFile() as open_file:
        for name, start, end in spans:
            samples = open_waveform(Path(name), start, end, open_file).samples()
            assert np.array_equal(samples, wholes[name][start * 8000 : end and end * 8000])


def test_a_file_is_opened_once_for_segments_in_order_and_then_closed(monkeypatch):
    soundfile.write("a.wav", voice(SECONDS), 16000)
    opened, sound_file = [], soundfile.SoundFile
    monkeypatch.setattr(soundfile, "SoundFile", lambda source: opened.append(sound_file(source)) or opened[-1])
    with recent.OpenFile() as open_file:
        for start in range(5):
            open_waveform(Path("a.wav"), start, start + 1, open_file)
    assert [sound.closed for sound in opened] == [True]


def test_an_mp3_segment_decodes_as_little_at_the_end_as_at_the_start(monkeypatch):
    path = saved(interview("mp3", "libmp3lame"))
    decode(path, 0, 1)
    counts = []
    read = soundfile.SoundFile.read

    def counted(sound, frames, **settings):
        counts.append(frames)
        return read(sound, frames, **settings)

    monkeypatch.setattr(soundfile.SoundFile, "read", counted)
    decode(path, SECONDS - 1, SECONDS)
    assert 16000 <= sum(counts) < 32000


def test_a_stream_is_decoded_once_for_all_its_segments(decoded, monkeypatch):
    monkeypatch.setattr(recent, "_SPOOLED_BYTES", 0)  # even one that is too large to be kept for later
    path = saved(interview("ipod", "aac"))
    for start in (9, 1, 5, 7):
        decode(path, start, start + 1)
    assert sum(decoded) == pytest.approx(SECONDS * 16000, abs=1024)


def test_a_clip_past_the_limit_is_refused_without_decoding_it(decoded, monkeypatch):
    monkeypatch.setattr(limits, "CLIP_SECONDS", 10)
    with pytest.raises(BadClipError, match="longer than the limit"):
        decode(saved(interview("adts", "aac")))
    assert sum(decoded) < 3 * 16000


def test_a_file_that_changes_is_read_anew():
    first = decode(saved(interview("ipod", "aac")), 1, 2)[0]
    path = saved(by_ffmpeg(voice(seed=5), 16000, "ipod", "aac"))
    second = decode(path, 1, 2)[0]
    assert np.array_equal(second, decode(path)[0][16000:32000]) and not np.array_equal(first, second)


def test_a_full_disk_does_not_make_a_clip_bad(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "write", refuse)
    with pytest.raises(SerbenchError, match="TMPDIR") as caught:
        decode(saved(interview("ipod", "aac")), 1, 2)
    assert not isinstance(caught.value, BadClipError)
