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
from pathlib import Path
from typing import Literal

import numpy as np

from ser_bench.arrays import Array
from ser_bench.extractors.base import Extractor
from ser_bench.settings import component, setting

_HTK_HEADER_BYTES = 12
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
    libraries = ("opensmile",)

    def names(self) -> list[str]:
        from opensmile.core.lib import OpenSMILE

        path, options = _shipped(self.set)
        sink = Path(options["source"]).with_name("standard_external_data_output_single.conf.inc")
        smile = OpenSMILE()
        smile.initialize(str(path), options | {"sink": str(sink)}, loglevel=0)
        count = smile.external_sink_get_num_elements("extsink")
        names = [smile.external_sink_get_element_name("extsink", i) for i in range(count)]
        smile.free()
        return names

    def extract(self, samples: Array, rate: int) -> Array:
        from opensmile.core.lib import OpenSMILE

        # openSMILE takes int16, and an unclipped +1.0 would wrap to -1.0.
        pcm = (np.clip(samples, -1, 32767 / 32768) * 32768).astype(np.int16)
        with tempfile.TemporaryDirectory(prefix="serbench-") as folder:
            config, output = Path(folder, "set.conf"), Path(folder, "values")
            config.write_text(f"{_lean_config(self.set)}filename={output}\n")
            smile = OpenSMILE()
            smile.initialize(str(config), _shipped(self.set)[1] | {"sampleRate": rate}, loglevel=0)
            try:
                smile.external_audio_source_write_data("extsource", pcm.tobytes())
                smile.external_audio_source_set_eoi("extsource")
                smile.run()
            finally:
                smile.free()
            written = output.read_bytes()
        if len(written) == _HTK_HEADER_BYTES:  # too short for this set
            return np.full(len(self.names()), np.nan)
        if len(written) != _HTK_HEADER_BYTES + int.from_bytes(written[8:10]):  # openSMILE ignores a failed write
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), tempfile.gettempdir())
        return np.frombuffer(written, ">f4", offset=_HTK_HEADER_BYTES).astype(np.float32)


@functools.cache
def _shipped(name: str) -> tuple[Path, dict[str, str]]:
    """A set's configuration file, and the options that its includes need."""
    import opensmile

    root = Path(opensmile.__file__).parent / "core" / "config"
    options = {option: str(root / "shared" / f"{file}.conf.inc") for option, file in _INCLUDES.items()}
    return root / f"{opensmile.FeatureSet[name].value}.conf", options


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
