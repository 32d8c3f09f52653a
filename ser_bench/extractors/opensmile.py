"""openSMILE's feature sets (Eyben, Wöllmer and Schuller, ACM Multimedia 2010).

The library's own configurations are run with their plumbing cut off. Joining the functionals into one
vector and naming its fields for a Python sink takes a third of the time, anew for every clip. Here a
file sink reads the functionals directly, which needs no names and gives the same bits.
"""

import errno
import functools
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import distribution
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ser_bench.audio.waveform import Sliceable, sample_blocks
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.extractors.base import Extract, Extractor
from ser_bench.settings import component, setting

_HTK_HEADER_BYTES = 12
_FILE_ENDINGS = {
    "IS09": "_emotion",
    "IS10": "_paraling_compat",
    "IS11": "_speaker_state",
    "IS12": "_speaker_trait_compat",
    "IS13": "_ComParE",
}
_INCLUDES = {
    "source": "standard_external_wave_input",
    "bufferModeConf": "BufferMode",
    "bufferModeRbConf": "BufferModeRb",
    "bufferModeRbLagConf": "BufferModeRbLag",
    "frameModeFunctionalsConf": "FrameModeFunctionals",
}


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
        path, options = _shipped(self.set)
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
                if rate not in engines:
                    engines[rate] = _Engine(self.set, rate, stack)
                values = engines[rate].run(samples)
                return values if len(values) else np.full(len(self.names()), np.nan)  # too short for this set

            yield extract


class _Engine:
    """One running openSMILE, which appends a row to a file for each clip. `stack` ends it."""

    def __init__(self, name: str, rate: int, stack: ExitStack) -> None:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="serbench-"))
        config = Path(folder, "set.conf")
        self.output = Path(folder, "values")
        # Functionals have no period, and without one the sink refuses to append.
        config.write_bytes(os.fsencode(f"{_lean_config(name)}forcePeriod=0.01\nappend=1\nfilename={self.output}\n"))
        self.taken = _HTK_HEADER_BYTES
        self.smile = _binding().OpenSMILE()
        self.smile.initialize(str(config), _shipped(name)[1] | {"sampleRate": rate}, loglevel=0)
        stack.callback(self.smile.free)

    def run(self, samples: Sliceable) -> Array:
        for block in sample_blocks(samples):
            # openSMILE takes int16, and an unclipped +1.0 would wrap to -1.0.
            clipped = np.clip(block, -1, 32767 / 32768)
            pcm = (clipped * 32768).astype(np.int16)
            self.smile.external_audio_source_write_data("extsource", pcm.tobytes())
        self.smile.external_audio_source_set_eoi("extsource")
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


def _core() -> Path:
    return Path(str(distribution("opensmile").locate_file("opensmile/core")))


@functools.cache
def _binding() -> Any:
    """The package's ctypes binding alone. The rest of it imports pandas, for a quarter of a second."""
    spec: Any = spec_from_file_location("opensmile.core.lib", _core() / "lib.py")
    module = module_from_spec(spec)
    module.__dict__["bytes"] = lambda text, _: os.fsencode(text)  # it encodes paths as ASCII; the library takes any
    spec.loader.exec_module(module)
    return module


@functools.cache
def _shipped(name: str) -> tuple[Path, dict[str, str]]:
    """A set's configuration file, and the options that its includes need."""
    root = _core() / "config"
    options = {option: str(root / "shared" / f"{file}.conf.inc") for option, file in _INCLUDES.items()}
    return next(root.rglob(f"{name}{_FILE_ENDINGS.get(name, '')}.conf")), options


@functools.cache
def _lean_config(name: str) -> str:
    """The set's configuration without its closing concatenations, up to the sink's file name."""
    path = _shipped(name)[0]
    text = path.read_text("latin-1").encode("ascii", "ignore").decode()
    joined = re.search(r"\[\w*funcconcat:cVectorConcat\]\s*reader\.dmLevel\s*=\s*(\S+)", text)
    text = re.sub(r"(?m)^instance\[\w*(lld|lldde|func)concat\].*$|^\\\{\\cm\[sink.*$", "", text)
    text = re.sub(r"(?m)^\[\w*(lld|lldde|func)concat:cVectorConcat\]\n(\w.*\n)+", "", text)
    text = re.sub(r"(?m)^\\\{(?!\\cm)", lambda _: f"\\{{{path.parent}/", text)  # includes are relative to the file
    sink = "[componentInstances:cComponentManager]\ninstance[values].type=cHtkSink\n[values:cHtkSink]\n"
    return f"{text}\n{sink}reader.dmLevel={joined[1] if joined else 'func'}\n"
