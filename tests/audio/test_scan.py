import os
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import tone
from ser_bench.audio import scan
from ser_bench.corpora.clips import Clip
from ser_bench.options import Options, Progress

pytestmark = pytest.mark.skipif(os.name != "posix", reason="scans are cached only where files have a change time")


@pytest.fixture
def heard(here, monkeypatch):
    """Scans a.wav, and gives its sound and whether it was decoded."""
    calls, decode = [], scan.open_waveform
    monkeypatch.setattr(scan, "open_waveform", lambda *arguments: calls.append(1) or decode(*arguments))
    tone("a.wav")

    def listen(**segment):
        calls.clear()
        (sound,) = scan.scan([Clip("a.wav", here / "a.wav", "", **segment)], Options.of({"cache": "cache"}))
        return sound, bool(calls)

    return listen


def test_an_edit_is_seen_even_if_it_keeps_size_and_modification_time(heard, monkeypatch):
    monkeypatch.setattr("ser_bench.store.entries._SETTLED_SECONDS", -1)
    (first, _), before = heard(), os.stat("a.wav")
    assert heard() == (first, False)
    assert heard(end=0.1)[0].seconds == 0.1
    time.sleep(0.03)  # past a tick of the file system's clock
    tone("a.wav", hertz=330)
    os.utime("a.wav", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert os.stat("a.wav").st_size == before.st_size and heard()[0].digest != first.digest


def test_a_file_that_was_just_written_is_not_remembered(heard, monkeypatch):
    monkeypatch.setattr("ser_bench.store.entries._SETTLED_SECONDS", 3600)
    assert heard()[1] and heard()[1]


def test_a_cache_that_cannot_be_written_is_no_error(heard, monkeypatch):
    monkeypatch.setattr("ser_bench.store.entries._SETTLED_SECONDS", -1)
    Path("cache").touch()
    assert heard()[0].seconds == 0.3


@pytest.mark.parametrize("content", [None, b"not audio"], ids=["missing", "damaged"])
def test_only_a_bad_clip_is_tried_again(here, monkeypatch, content):
    monkeypatch.setattr("ser_bench.store.entries._SETTLED_SECONDS", -1)
    decoded, decode = [], scan.open_waveform
    monkeypatch.setattr(scan, "open_waveform", lambda path, *times: decoded.append(path.name) or decode(path, *times))
    tone("a.wav")
    tone("c.wav", hertz=330)
    if content:
        Path("b.wav").write_bytes(content)
    clips = [Clip(name, here / name, "") for name in ("a.wav", "b.wav", "c.wav")]
    options = Options.of({"cache": "cache"})

    first = scan.scan(clips, options)
    assert [bool(sound.problem) for sound in first] == [False, True, False]
    assert scan.scan(clips, options) == first
    assert decoded == ["a.wav", "b.wav", "c.wav", "b.wav"]

    tone("b.wav", seconds=0.2)
    assert [sound.seconds for sound in scan.scan(clips, options)] == [0.3, 0.2, 0.3]


def test_shuffled_segments_are_read_file_by_file_and_returned_in_their_own_order(here, monkeypatch):
    decoded, decode = [], scan.open_waveform
    monkeypatch.setattr(scan, "open_waveform", lambda path, *times: decoded.append(path.name) or decode(path, *times))
    tone("a.wav")
    tone("b.wav")
    segments = [("b.wav", 0.1, 0.2), ("a.wav", 0.1, 0.3), ("b.wav", 0, 0.05), ("a.wav", 0, 0.25)]
    clips = [Clip(name, here / name, "", start=start, end=end) for name, start, end in segments]

    sounds = scan.scan(clips, Options.of({"cache": "cache"}))
    assert decoded == ["a.wav", "a.wav", "b.wav", "b.wav"]
    assert [sound.seconds for sound in sounds] == [0.1, 0.2, 0.05, 0.25]


@pytest.fixture
def decoded(here, monkeypatch):
    """The names of the files that scans decode."""
    monkeypatch.setattr("ser_bench.store.entries._SETTLED_SECONDS", -1)
    names, decode = [], scan.open_waveform
    monkeypatch.setattr(scan, "open_waveform", lambda path, *times: names.append(path.name) or decode(path, *times))
    return names


def noise_clips(count, prefix=""):
    random = np.random.default_rng(0)
    paths = [Path(f"{prefix}{number:04}.wav").absolute() for number in range(count)]
    for number, path in enumerate(paths):
        soundfile.write(path, np.pad(random.normal(0, 0.1, 1200 + number), (number % 3, 0)), 22_050)
    return [Clip(path.name, path, "") for path in paths]


def scanned(clips):
    return scan.scan(clips, Options.of({"cache": "cache"}))


def cache_bytes():
    return sum(path.stat().st_size for path in Path("cache").rglob("*") if path.is_file())


def test_only_an_added_clip_is_read_and_the_others_come_back_as_they_were(decoded):
    clips = noise_clips(600)
    sounds = scanned(clips[1:])
    decoded.clear()
    assert scanned(clips)[1:] == sounds and decoded == ["0000.wav"]
    assert len(list(Path("cache/audio").glob("*/*"))) <= 64 and cache_bytes() < 300 * len(clips)


def test_the_cache_forgets_files_that_have_gone(decoded):
    sizes = []
    for attempt in range(10):
        clips = noise_clips(200, f"take{attempt}_")
        scanned(clips)
        sizes.append(cache_bytes())
        for clip in clips:
            clip.path.unlink()
    assert max(sizes) < 3 * sizes[0]


def test_a_file_that_is_cut_again_and_again_keeps_its_latest_segments(decoded):
    (clip,) = noise_clips(1)
    cuts = [[Clip("a", clip.path, "", start=0, end=0.051 + step / 1e4)] for step in range(20)]
    for cut in cuts:
        scanned(cut)
    decoded.clear()
    for cut in cuts[-4:]:
        scanned(cut)
    assert decoded == [] and cache_bytes() < 5 * 300


def test_a_stopped_scan_keeps_what_it_has_read(decoded):
    class Stop(Progress):
        def update(self, stage, done, total):
            if done:
                raise KeyboardInterrupt

    clips = noise_clips(100)
    with pytest.raises(KeyboardInterrupt):
        scan.scan(clips, Options.of({"cache": "cache", "jobs": 1, "progress": Stop()}))
    decoded.clear()
    scanned(clips)
    assert len(decoded) == 100 - 64
