"""Each extractor beside its plain version: a clip on one core in Python, and `serbench extract` as a process."""

from pathlib import Path

import numpy as np
import soundfile

from benchmarks import plain_extractors
from benchmarks.timing import Bench, best, cell, clips_of, header, row
from ser_bench.audio.decode import decode
from ser_bench.parallel import single_threaded
from ser_bench.recipe.load import load
from ser_bench.recipe.registry import REGISTRY

SETTINGS = {"speech_embedding": {"model": "openai/whisper-tiny"}}


def long_recording(bench: Bench) -> Path:
    path = bench.scratch / "ten_minutes.wav"
    soundfile.write(path, np.concatenate([decode(clip.path)[0] for clip in clips_of("emodb")])[: 600 * 16000], 16000)
    return path


def main(bench: Bench) -> None:
    import torch  # noqa: F401  (loaded first, so that the thread limit holds for it too)

    inputs = [[decode(clip.path) for clip in clips_of(corpus)[5::11][:20]] for corpus in ("demo", "emodb", "cremad")]
    inputs.append([decode(long_recording(bench))])
    header("Extractor", "Demo", "EmoDB", "CREMA-D", "10 minutes", "Command, all of EmoDB")
    for name in (name for name in REGISTRY["extractor"] if name != "table" and bench.wants(name)):
        settings = SETTINGS.get(name, {})
        recipe = load("emodb_compare_svm", {"extractor": {"name": name} | settings})
        plain, extractor, cells = getattr(plain_extractors, name), recipe.extractors[0].build(), []
        with single_threaded():
            for sounds in [inputs[0][:1], *inputs]:  # the first only warms up
                times = best(
                    lambda: [plain(*sound, **settings) for sound in sounds],  # noqa: B023
                    lambda: [extractor.extract(*sound) for sound in sounds],  # noqa: B023
                    patience=1.5,
                )
                cells.append(cell(*(time / len(sounds) for time in times)))
        ours = bench.cold("extract", "emodb_compare_svm", "--set", f"extractor={recipe.extractors[0].key}", "--force")
        row(f"`{name}`", *cells[1:], cell(*best(bench.plain("extract", recipe), ours)))
