"""openSMILE's feature sets (Eyben, Wöllmer and Schuller, ACM Multimedia 2010).

The library's own configurations are run with their plumbing cut off. Joining the functionals into one
vector and naming its fields for a Python sink takes a third of the time, anew for every clip. Here a
file sink reads the functionals directly, which needs no names and gives the same bits.
"""

import errno
import functools
import math
import os
import tempfile
import wave
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ser_bench.audio.waveform import Sliceable, is_one_block, sample_blocks
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.extractors.base import Extract, Extractor
from ser_bench.extractors.opensmile_config import (
    components_for,
    core_folder,
    file_sink,
    file_source,
    functional_levels,
    shipped,
)
from ser_bench.settings import component, setting

_HTK_HEADER_BYTES = 12
_LARGEST_WAV_SAMPLES = 2**30 - 64  # the size in its header stays below 2 GB
_SECONDS_A_PASS = 600  # the largest sets hold 0.3 GB for this much, and some of their six parts take over a third


@component
class OpenSmile(Extractor):
    """openSMILE functionals, such as ComParE_2016 (6,373), eGeMAPSv02 (88) and emobase (988)."""

    set: Literal[
        "ComParE_2016", "eGeMAPSv02", "eGeMAPSv01b", "eGeMAPSv01a", "GeMAPSv01b", "GeMAPSv01a",
        "emobase", "IS09", "IS10", "IS11", "IS12", "IS13",
    ] = setting("ComParE_2016", "The feature set.")  # fmt: skip

    min_seconds = 0.06
    reads_slices = True
    traits = Traits(libraries=("opensmile",))

    def names(self) -> list[str]:
        path, options = shipped(self.set)
        sink = Path(options["source"]).with_name("standard_external_data_output_single.conf.inc")
        smile = _binding().OpenSMILE()
        smile.initialize(str(path), options | {"sink": str(sink)}, loglevel=0)
        count = smile.external_sink_get_num_elements("extsink")
        names = [smile.external_sink_get_element_name("extsink", i) for i in range(count)]
        smile.free()
        return names

    def extract(self, samples: Sliceable, rate: int) -> Array:
        with self.started() as extract:
            return extract(samples, rate)

    @contextmanager
    def started(self) -> Iterator[Extract]:
        """Reading the configuration takes as long as a quarter of a second of audio, so clips share an engine."""
        engines: dict[int, _Engine] = {}
        with ExitStack() as stack:

            def extract(samples: Sliceable, rate: int) -> Array:
                if is_one_block(len(samples), rate) or len(samples) > _LARGEST_WAV_SAMPLES:
                    if rate not in engines:
                        engines[rate] = _Engine(self.set, functional_levels(self.set), rate, stack)
                    engines[rate].write(samples)
                    values = engines[rate].run()
                else:
                    values = _through_file(self.set, samples, rate)
                return values if len(values) else np.full(len(self.names()), np.nan)  # too short for this set

            yield extract


def _through_file(name: str, samples: Sliceable, rate: int) -> Array:
    """A long clip's values. Only from a file does openSMILE read samples without keeping them all.

    Each component of functionals also keeps a copy of all frames of its descriptors. So a very long clip is
    gone through in several passes, each for some of the functionals.
    """
    levels = functional_levels(name)
    passes = math.ceil(len(samples) / rate / _SECONDS_A_PASS)
    levels_a_pass = math.ceil(len(levels) / passes)
    parts = []
    with tempfile.TemporaryDirectory(prefix="serbench-") as folder:
        audio = Path(folder, "clip.wav")
        _write_wav(audio, samples, rate)
        for first in range(0, len(levels), levels_a_pass):
            with ExitStack() as stack:
                engine = _Engine(name, levels[first : first + levels_a_pass], rate, stack, audio)
                parts.append(engine.run())
    complete = all(len(part) for part in parts)
    return np.concatenate(parts) if complete else np.empty(0, np.float32)


def _write_wav(path: Path, samples: Sliceable, rate: int) -> None:
    with wave.open(str(path), "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(rate)
        for block in _pcm_blocks(samples):
            file.writeframes(block)


def _pcm_blocks(samples: Sliceable) -> Iterator[bytes]:
    for block in sample_blocks(samples):
        # openSMILE takes int16, and an unclipped +1.0 would wrap to -1.0.
        clipped = np.clip(block, -1, 32767 / 32768)
        yield (clipped * 32768).astype(np.int16).tobytes()


class _Engine:
    """One running openSMILE, which appends a row of its `levels` to a file for each clip. `stack` ends it.

    It reads the WAV file `audio`, or else the samples that it is given with `write`.
    """

    def __init__(
        self, name: str, levels: tuple[str, ...], rate: int, stack: ExitStack, audio: Path | None = None
    ) -> None:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="serbench-"))
        self.output = Path(folder, "values")
        self.taken = _HTK_HEADER_BYTES
        config = Path(folder, "set.conf")
        config.write_bytes(os.fsencode(components_for(name, levels) + file_sink(levels, self.output)))
        options = shipped(name)[1] | {"sampleRate": rate}
        if audio:
            source = Path(folder, "source.conf")
            source.write_bytes(os.fsencode(file_source(audio)))
            options["source"] = str(source)
        self.smile = _binding().OpenSMILE()
        self.smile.initialize(str(config), options, loglevel=0)
        stack.callback(self.smile.free)

    def write(self, samples: Sliceable) -> None:
        for block in _pcm_blocks(samples):
            self.smile.external_audio_source_write_data("extsource", block)
        self.smile.external_audio_source_set_eoi("extsource")

    def run(self) -> Array:
        self.smile.run()
        self.smile.reset()  # makes every component anew, which also flushes the file
        written = self.output.read_bytes()
        size = int.from_bytes(written[8:10]) or 1
        rows, rest = divmod(len(written) - self.taken, size)
        # After a row, the sink may append its header again. Any other rest is a failed write, which it ignores.
        if len(written) < _HTK_HEADER_BYTES or rest not in (0, _HTK_HEADER_BYTES):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), tempfile.gettempdir())
        row = written[self.taken : self.taken + rows * size]
        self.taken = len(written)
        return np.frombuffer(row, ">f4").astype(np.float32)


@functools.cache
def _binding() -> Any:
    """The package's ctypes binding alone. The rest of it imports pandas, for a quarter of a second."""
    spec: Any = spec_from_file_location("opensmile.core.lib", core_folder() / "lib.py")
    module = module_from_spec(spec)
    module.__dict__["bytes"] = lambda text, _: os.fsencode(text)  # it encodes paths as ASCII; the library takes any
    spec.loader.exec_module(module)
    return module
