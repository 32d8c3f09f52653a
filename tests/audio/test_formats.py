"""Each format is read whole, or named as bad, and its decoder prints nothing."""

import functools
import io
import os
import re
import subprocess
import sys
import threading
import wave
from pathlib import Path

import numpy as np
import pytest
import soundfile

from media import APE, ID3V1, by_ffmpeg, by_sndfile, id3, likeness, saved, voice
from ser_bench import limits
from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.decode import decode

FRAGMENTED = {"movflags": "empty_moov", "frag_duration": "700000"}
SNDFILE = {
    "wav": ("WAV",),
    "wav float": ("WAV", "FLOAT"),
    "wav extensible": ("WAVEX", "PCM_24"),
    "wav adpcm": ("WAV", "IMA_ADPCM"),
    "wav gsm": ("WAV", "GSM610"),
    "rf64": ("RF64",),
    "w64": ("W64",),
    "aiff": ("AIFF",),
    "au": ("AU", "ULAW"),
    "sph": ("NIST",),
    "caf": ("CAF",),
    "caf alac": ("CAF", "ALAC_16"),
    "flac": ("FLAC",),
    "vorbis": ("OGG", "VORBIS"),
    "opus": ("OGG", "OPUS"),
    "mp3": ("MP3",),
}
FFMPEG = {
    "mp3 44k": (44100, "mp3", "libmp3lame", {}),
    "mp3 8k": (8000, "mp3", "libmp3lame", {"bit_rate": 8000}),
    "mp3 piped": (44100, "mp3", "libmp3lame", {"piped": True}),
    "mp2": (48000, "mp2", "mp2", {}),
    "wav mp3": (16000, "wav", "libmp3lame", {}),
    "wav g722": (16000, "wav", "g722", {}),
    "ogg opus": (48000, "ogg", "libopus", {}),
    "ogg flac": (16000, "ogg", "flac", {}),
    "flac piped": (16000, "flac", "flac", {"piped": True}),
    "m4a": (44100, "ipod", "aac", {}),
    "m4a alac": (16000, "ipod", "alac", {}),
    "caf alac by ffmpeg": (16000, "caf", "alac", {}),
    "m4a fragmented": (16000, "mp4", "aac", {"piped": True, "options": FRAGMENTED}),
    "aac": (16000, "adts", "aac", {}),
    "mp4": (48000, "mp4", "aac", {"video": True}),
    "mov": (16000, "mov", "pcm_s16le", {"video": True}),
    "webm": (48000, "webm", "libopus", {}),
    "webm piped": (48000, "webm", "libopus", {"piped": True}),
    "mkv": (48000, "matroska", "ac3", {"video": True}),
    "avi": (44100, "avi", "libmp3lame", {"video": True}),
    "avi piped": (16000, "avi", "pcm_s16le", {"video": True, "piped": True}),
    "wma": (44100, "asf", "wmav2", {"bit_rate": 64000}),
    "wma piped": (44100, "asf", "wmav2", {"bit_rate": 64000, "piped": True}),
}
FORMATS = [*SNDFILE, *FFMPEG]

pytestmark = pytest.mark.usefixtures("here", "nothing_printed")


@pytest.fixture
def nothing_printed(capfd):
    yield
    assert capfd.readouterr() == ("", "")


@functools.cache
def recording(name):
    """A file's bytes, the samples that went into it, and their rate."""
    if name in SNDFILE:
        return by_sndfile(voice(), 16000, *SNDFILE[name]), voice(), 16000
    rate, format, codec, settings = FFMPEG[name]
    source = voice(rate=rate)
    return by_ffmpeg(source, rate, format, codec, **settings), source, rate


@pytest.mark.parametrize("name", FORMATS)
def test_a_whole_file_gives_its_sound(name):
    data, source, source_rate = recording(name)
    samples, rate = decode(saved(data, "12:30 größe 声 %d.wav"))
    assert rate == source_rate and samples.dtype == np.float32 and samples.flags.c_contiguous
    assert 2.95 < len(samples) / rate < 3.2
    assert likeness(samples, rate, source, source_rate) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("name", [*SNDFILE, "mp3 44k", "mp3 8k", "mp3 piped", "mp2", "wav mp3", "ogg opus"])
def test_what_libsndfile_reads_rightly_keeps_its_bits(name):
    """Stored runs identify their clips by these samples."""
    path = saved(recording(name)[0])
    with soundfile.SoundFile(path) as sound:
        expected = sound.read(sound.frames, dtype="float32")
    assert decode(path)[0].tobytes() == expected.tobytes()


@pytest.mark.parametrize("name", FORMATS)
def test_a_cut_file_is_bad(name):
    data = recording(name)[0]
    for share in (0.0003, 0.002, 0.113, 0.507, 0.811, 0.953):
        with pytest.raises(BadClipError, match=r"truncated|empty"):
            decode(saved(data[: int(share * len(data))]))


@pytest.mark.parametrize("name", FORMATS)
def test_joined_files_are_read_to_the_end_or_bad(name):
    data = recording(name)[0]
    once = decode(saved(data))[0]
    if name.startswith(("mp3", "mp2", "ogg", "vorbis", "opus", "aac")):
        twice = decode(saved(data + data))[0]
        assert len(twice) == 2 * len(once) and np.allclose(twice[-8000:], once[-8000:], atol=0.05)
    else:
        with pytest.raises(BadClipError, match="joined"):
            decode(saved(data + data))


@pytest.mark.parametrize("name", FORMATS)
def test_tags_before_and_after_change_nothing(name):
    data = recording(name)[0]
    expected = decode(saved(data))[0]
    for tagged in (id3(size=70000) + data, data + ID3V1, id3() + id3() + data + APE + ID3V1):
        assert np.array_equal(decode(saved(tagged))[0], expected)


@pytest.mark.parametrize("name", FORMATS)
def test_a_segment_is_a_slice_of_the_whole(name):
    path = saved(recording(name)[0])
    whole, rate = decode(path)
    for start in [0, 2.7, *np.random.default_rng(0).uniform(0, 2.7, 12)]:
        segment = decode(path, start, start + 0.25)[0]
        assert np.array_equal(segment, whole[round(start * rate) : round((start + 0.25) * rate)])
    assert np.array_equal(decode(path, 2)[0], whole[2 * rate :])
    with pytest.raises(BadClipError, match="past the end"):
        decode(path, 2, 4)


@pytest.mark.parametrize("name", FORMATS)
def test_the_length_limit_is_on_clips_and_not_on_files(name, monkeypatch):
    monkeypatch.setattr(limits, "CLIP_SECONDS", 1)
    path = saved(recording(name)[0])
    with pytest.raises(BadClipError, match="longer than the limit"):
        decode(path)
    samples, rate = decode(path, 2, 2.5)
    assert len(samples) == rate // 2


@pytest.mark.parametrize(
    "name", ["flac", "flac piped", "vorbis", "opus", "mp3", "mp3 piped", "aac", "m4a", "webm", "mkv", "avi", "wma"]
)
def test_a_hole_is_noticed(name):
    data = bytearray(recording(name)[0])
    third = len(data) // 3
    data[third : 2 * third] = bytes(third)
    with pytest.raises(BadClipError, match=r"damaged|truncated"):
        decode(saved(data))


@pytest.mark.parametrize(
    ("format", "codec"),
    [("wav", "pcm_s16le"), ("w64", "pcm_s16le"), ("aiff", "pcm_s16be"), ("au", "pcm_s16be"), ("caf", "pcm_s16be")],
)
def test_a_header_that_was_written_to_a_pipe(format, codec):
    expected = decode(saved(by_ffmpeg(voice(), 16000, format, codec)))[0]
    samples = decode(saved(by_ffmpeg(voice(), 16000, format, codec, piped=True)))[0]
    assert len(expected) == 48000 and np.array_equal(samples, expected)


@pytest.mark.parametrize("late", [0, 0.1, 1.5])
@pytest.mark.parametrize(("format", "codec"), [("mp4", "aac"), ("matroska", "flac"), ("mov", "pcm_s16le")])
def test_times_in_a_video_are_those_of_its_pictures(format, codec, late):
    path = saved(by_ffmpeg(voice(), 16000, format, codec, video=True, late=late))
    shown = np.r_[np.zeros(round(late * 16000)), voice()]
    for start, end in ((0, 1), (1, 2), (late + 2, late + 2.9)):
        expected = shown[round(start * 16000) : round(end * 16000)]
        assert np.abs(decode(path, start, end)[0] - expected).mean() < 0.005
    assert len(decode(path)[0]) == pytest.approx(48000, abs=2048 if codec == "aac" else 0)


def test_alac_in_a_caf_file_from_ffmpeg_keeps_every_sample():
    assert np.allclose(decode(saved(recording("caf alac by ffmpeg")[0]))[0], voice(), atol=1e-4)


def test_an_rf64_that_was_written_to_a_pipe():
    data = by_ffmpeg(voice(), 16000, "wav", "pcm_s16le", piped=True, options={"rf64": "always"})
    assert np.allclose(decode(saved(data))[0], voice(), atol=1e-4)


@pytest.mark.parametrize("size", [0, 2048, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
def test_a_wav_whose_recorder_never_finished_the_header(size):
    data = bytearray(recording("wav")[0])
    data[4:8] = min(size + 36, 0xFFFFFFFF).to_bytes(4, "little")
    data[40:44] = size.to_bytes(4, "little")
    assert np.array_equal(decode(saved(data))[0], decode(saved(recording("wav")[0]))[0])


def test_padding_and_chunks_after_the_samples_are_no_sound():
    data = recording("wav")[0]
    for ending in (bytes(5000), b"\x01" * 100, b"cue " + (4000).to_bytes(4, "little") + b"\x55" * 4000, id3(size=5000)):
        assert len(decode(saved(data + ending))[0]) == 48000


def test_a_wav_without_samples_is_empty():
    with wave.open("clip.wav", "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
    with pytest.raises(BadClipError, match="empty"):
        decode(Path("clip.wav"))


def test_an_mp3_of_varying_bitrate_without_a_header():
    source = np.concatenate([np.random.default_rng(0).uniform(-0.5, 0.5, 8000), np.zeros(40000), voice()])
    data = by_sndfile(source, 16000, "MP3", bitrate_mode="VARIABLE", compression_level=0.1)
    second_frame = data.index(data[:2], data.index(b"LAME"))
    samples = decode(saved(data[second_frame:]))[0]
    assert np.allclose(samples[1105 : 1105 + len(source)], decode(saved(data))[0], atol=1e-6)


def test_an_mp3_that_is_cut_between_frames_is_truncated():
    data = recording("mp3 8k")[0]
    with pytest.raises(BadClipError, match="truncated"):
        decode(saved(data[: -5 * 72]))  # 72 bytes a frame


def test_joined_mp3s_with_tags_between_them():
    data = recording("mp3")[0]
    once = decode(saved(data))[0]
    path = saved(2 * (id3() + data + APE + ID3V1))
    assert np.array_equal(decode(path)[0], np.tile(once, 2))
    assert np.array_equal(decode(path, 2.5, 3.5)[0], np.tile(once, 2)[40000:56000])


@pytest.mark.parametrize(("first", "second"), [("mp3", "mp3 44k"), ("vorbis", "ogg opus")])
def test_a_change_of_rate_is_bad(first, second):
    with pytest.raises(BadClipError, match="changes its rate"):
        decode(saved(recording(first)[0] + recording(second)[0]))


def with_checksum(page):
    """An Ogg page's CRC, bit by bit."""
    checksum = 0
    for byte in page[:22] + bytes(4) + page[26:]:
        checksum ^= byte << 24
        for _ in range(8):
            checksum = checksum << 1 ^ (0x104C11DB7 if checksum >> 31 else 0)
    return page[:22] + checksum.to_bytes(4, "little") + page[26:]


@pytest.mark.parametrize("name", ["vorbis", "opus"])
def test_an_ogg_without_the_flag_that_ends_it(name):
    data = bytearray(recording(name)[0])
    page = data.rindex(b"OggS")
    data[page + 5] &= ~4
    data[page:] = with_checksum(data[page:])
    assert np.array_equal(decode(saved(data))[0], decode(saved(recording(name)[0]))[0])


def test_an_opus_file_whose_clock_jitters():
    data = bytearray(recording("ogg opus")[0])
    pages = [match.start() for match in re.finditer(b"OggS", data)]
    page = data[pages[3] : pages[4]]
    page[6:14] = (int.from_bytes(page[6:14], "little") - 480).to_bytes(8, "little")
    data[pages[3] : pages[4]] = with_checksum(page)
    with pytest.raises(soundfile.SoundFileError):
        soundfile.read(saved(data))
    samples, rate = decode(saved(data))
    assert len(samples) / rate == pytest.approx(3, abs=0.02)
    assert likeness(samples, rate, voice(rate=48000), 48000) == pytest.approx(1, abs=0.1)


def test_amr():
    """PyAV has no AMR encoder, but any 31 bytes are a frame of 20 ms at 12.2 kbit/s."""
    random = np.random.default_rng(0)
    data = b"#!AMR\n" + b"".join(b"\x3c" + random.bytes(31) for _ in range(50))
    samples, rate = decode(saved(data))
    assert (len(samples), rate) == (8000, 8000) and samples.any()
    for bad, reason in ((data[:-9], "truncated"), (data + data, "joined")):
        with pytest.raises(BadClipError, match=reason):
            decode(saved(bad))


def test_a_pause_in_a_recording_keeps_later_times_true():
    source = voice(rate=48000)
    path = saved(by_ffmpeg(source, 48000, "webm", "libopus", pause_at=1))
    assert len(decode(path)[0]) / 48000 == pytest.approx(4, abs=0.02)
    assert not decode(path, 1.2, 1.8)[0].any()
    assert likeness(*decode(path, 2.9, 3.6), source[96000:120000], 48000) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("format", ["mp4", "matroska", "avi"])
def test_a_video_without_sound(format):
    with pytest.raises(BadClipError, match="has no sound"):
        decode(saved(by_ffmpeg(voice(), 16000, format, None, video=True)))


def test_tags_in_an_old_encoding():
    data = recording("avi")[0].replace(b"Lavf", b"\xe4\xf6\xfc\xdf")
    assert np.array_equal(decode(saved(data))[0], decode(saved(recording("avi")[0]))[0])


@pytest.mark.parametrize("name", ["list.m3u8", "list.m4a", "list.mp3", "list.au"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile other.aac\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.aac\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(name, text):
    saved(recording("aac")[0], "other.aac")
    with pytest.raises(BadClipError, match="unreadable"):
        decode(saved(text.encode(), name))


@pytest.mark.parametrize("name", ["concat:other.aac", "file:other.aac", "clip.raw"])
@pytest.mark.parametrize("format", ["m4a", "wav"])
def test_a_name_is_only_a_name(name, format):
    saved(recording("aac")[0], "other.aac")
    data = recording(format)[0]
    assert np.array_equal(decode(saved(data, name))[0], decode(saved(data))[0])


def test_odd_mp3_frames_print_nothing_while_other_threads_do(capfd):
    data = bytearray(recording("mp3 8k")[0])
    for frame in range(3, 30):  # 72 bytes each: all but the header is noise
        data[len(data) - 72 * frame + 4 : len(data) - 72 * (frame - 1)] = np.random.default_rng(frame).bytes(68)
    path = saved(data)
    soundfile.read(path)
    assert "libmpg123" in capfd.readouterr().err
    talker = threading.Thread(target=lambda: [os.write(2, b".") for _ in range(2000)])
    talker.start()
    for _ in range(20):
        decode(path)
    talker.join()
    assert capfd.readouterr().err == "." * 2000
    soundfile.read(io.BytesIO(data))
    assert "libmpg123" in capfd.readouterr().err


def test_pyav_is_not_imported_for_what_libsndfile_reads():
    names = [str(saved(recording(name)[0], name)) for name in ("wav", "flac", "mp3", "vorbis")]
    script = f"import sys; from ser_bench.audio.decode import decode; list(map(decode, {names})); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split()
    assert b"soundfile" in modules and b"av" not in modules
