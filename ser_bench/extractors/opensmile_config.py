"""The configurations that come with openSMILE, cut down to the components that give some of a set's functionals."""

import functools
import re
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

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
_INCLUDED_FILE = re.compile(r"(?m)^\\\{(?!\\cm)(.+)\}")
_INCLUDED_SINK = re.compile(r"(?m)^\\\{\\cm\[sink.*$")
_SECTION_START = re.compile(r"(?m)^(?=\[\w+:\w+\])")
_SECTION_NAME = re.compile(r"\[(\w+):")
_INSTANCE = re.compile(r"(?m)^instance\[(\w+)\].*$")
_READ_LEVELS = re.compile(r"(?m)^\w*[rR]eader\d?\.dmLevel\s*=\s*([\w;]+)")
_WRITTEN_LEVEL = re.compile(r"(?m)^writer\.dmLevel\s*=\s*(\w+)")
_JOINED_FUNCTIONALS = re.compile(r"\[\w*funcconcat:cVectorConcat\]\s*reader\.dmLevel\s*=\s*([\w;]+)")


def core_folder() -> Path:
    return Path(str(distribution("opensmile").locate_file("opensmile/core")))


@functools.cache
def shipped(name: str) -> tuple[Path, dict[str, str]]:
    """A set's configuration file, and the options that its includes need."""
    root = core_folder() / "config"
    options = {option: str(root / "shared" / f"{file}.conf.inc") for option, file in _INCLUDES.items()}
    return next(root.rglob(f"{name}{_FILE_ENDINGS.get(name, '')}.conf")), options


@functools.cache
def functional_levels(name: str) -> tuple[str, ...]:
    """The levels, which are openSMILE's buffers, that hold the set's values, in order."""
    joined = _JOINED_FUNCTIONALS.search(_with_includes(shipped(name)[0]))
    return tuple(joined[1].split(";")) if joined else ("func",)


@functools.cache
def components_for(name: str, levels: tuple[str, ...]) -> str:
    """The set's configuration, with no sink and with only the components on which these levels depend."""
    text = _INCLUDED_SINK.sub("", _with_includes(shipped(name)[0]))
    idle = _writers_not_upstream(levels, _SECTION_START.split(text))
    return _INSTANCE.sub(lambda line: "" if line[1] in idle else line[0], text)


def file_sink(levels: Sequence[str], path: Path) -> str:
    """Appends the levels' values to an HTK file."""
    return f"""
[componentInstances:cComponentManager]
instance[values].type=cHtkSink
[values:cHtkSink]
reader.dmLevel={";".join(levels)}
; Functionals have no period, and without one the sink refuses to append.
forcePeriod=0.01
append=1
filename={path}
"""


def file_source(path: Path) -> str:
    """Reads a WAV file through a ring buffer."""
    return f"""
[componentInstances:cComponentManager]
instance[samples].type=cWaveSource
[samples:cWaveSource]
writer.dmLevel=wave
blocksize_sec=1
buffersize_sec=10
filename={path}
"""


@functools.cache
def _with_includes(path: Path) -> str:
    """The file's text, with that of the files it names. Includes that an option chooses are left to openSMILE."""
    text = path.read_text("latin-1").encode("ascii", "ignore").decode()
    return _INCLUDED_FILE.sub(lambda line: _with_includes(path.parent / line[1]), text)


def _writers_not_upstream(levels: Sequence[str], sections: Sequence[str]) -> set[str]:
    """The names of the components whose output reaches none of these levels."""
    unreached = {written[1]: section for section in sections if (written := _WRITTEN_LEVEL.search(section))}
    waiting = list(levels)
    while waiting:
        section = unreached.pop(waiting.pop(), "")  # empty for the source's level, and for one that was reached
        for read in _READ_LEVELS.findall(section):
            waiting += read.split(";")
    return {name[1] for section in unreached.values() if (name := _SECTION_NAME.match(section))}
