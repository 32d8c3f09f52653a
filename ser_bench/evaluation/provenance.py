"""What a run was made with."""

import os
import platform
from collections.abc import Sequence
from typing import Any

import ser_bench
from ser_bench.corpora.clips import Clip
from ser_bench.options import Options
from ser_bench.runtime.versions import installed
from ser_bench.store.entries import fingerprint

_LIBRARIES = "numpy scipy scikit-learn numba opensmile librosa pywavelets soundfile av soxr joblib torch transformers"


def provenance(clips: Sequence[Clip], digests: Sequence[str], options: Options) -> dict[str, Any]:
    versions = {name: version for name in _LIBRARIES.split() if (version := installed(name)) != "absent"}
    return {
        "versions": {"ser-bench": ser_bench.__version__, "python": platform.python_version()} | versions,
        "corpus": fingerprint([(clip.file, clip.label, clip.speaker) for clip in clips], digests),
        "hardware": {"system": platform.system(), "machine": platform.machine(), "cores": os.cpu_count()},
        "jobs": options.jobs,
        "backend": "dask" if options.scheduler else "local",
    }


def clip_rows(clips: Sequence[Clip], digests: Sequence[str]) -> list[dict[str, str]]:
    """The content of clips.csv."""
    return [
        {"file": clip.file, "speaker": clip.speaker, "gender": clip.gender, "label": clip.label, "audio": digest[:12]}
        for clip, digest in zip(clips, digests)
    ]
