"""Reading with libsndfile."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import soundfile

from ser_bench.audio.bad_clip import DAMAGED, TRUNCATED, UNREADABLE, BadClipError
from ser_bench.audio.formats.region import Region
from ser_bench.core.arrays import Array

_SKIPPED_FRAMES = 2**20


class SndfileReader:
    def __init__(self, sound: soundfile.SoundFile) -> None:
        self.sound = sound
        self.rate = sound.samplerate
        self.frames = sound.frames
        self.channels = sound.channels
        self.subtype = sound.subtype
        self.floats = self.subtype in ("FLOAT", "DOUBLE")
        self.compressed = sound.format == "FLAC"
        self.position = 0

    def read(self, first: int, count: int) -> Array:
        try:
            self._go_to(first)
            block = self._next_frames(count)
        except soundfile.SoundFileError as error:
            raise BadClipError(DAMAGED) from error
        if len(block) < count:
            raise BadClipError(TRUNCATED)
        self.position = first + count
        return block

    def _next_frames(self, count: int) -> Array:
        if self.subtype != "PCM_16":
            return self.sound.read(count, dtype="float32", always_2d=True)
        # The same bits, but numpy converts them in half the time.
        block = self.sound.read(count, dtype="int16", always_2d=True).astype(np.float32)
        block *= 2.0**-15
        return block

    def _go_to(self, first: int) -> None:
        if first == self.position:
            return
        if self.sound.seekable():
            self.sound.seek(first)
            return
        for position in range(self.position, first, _SKIPPED_FRAMES):  # telephone codecs, such as GSM
            self.sound.read(min(_SKIPPED_FRAMES, first - position), dtype="int16")


@contextmanager
def open_sndfile(region: Region) -> Iterator[SndfileReader]:
    with ExitStack() as stack:
        # soundfile takes the name `.raw` to mean that there is no header.
        if region.is_whole_file() and not os.fspath(region.path).lower().endswith(".raw"):
            source: object = os.fspath(region.path) if os.name == "nt" else os.fsencode(region.path)
        else:
            source = stack.enter_context(region.open())
        try:
            sound = stack.enter_context(soundfile.SoundFile(source))
        except soundfile.SoundFileError as error:
            raise BadClipError(UNREADABLE) from error
        yield SndfileReader(sound)


def opens_with_sndfile(region: Region) -> bool:
    """It knows ALAC in a CAF file, for one, but not as FFmpeg writes it."""
    try:
        with open_sndfile(region):
            return True
    except BadClipError:
        return False
