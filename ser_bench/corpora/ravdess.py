"""The Ryerson Audio-Visual Database of Emotional Speech and Song.

Livingstone and Russo, PLoS ONE 13(5), 2018.
`03-01-05-01-02-01-12.wav` is audio only, speech, emotion 05, intensity, statement, repetition, actor 12.
"""

import re
from pathlib import Path

from ser_bench.corpora.clips import Clip
from ser_bench.corpora.public import PublicCorpus

_NAME = re.compile(r"03-01-0([1-8])-0[12]-0[12]-0[12]-(\d\d)")
_LABELS = ("neutral", "calm", "happiness", "sadness", "anger", "fear", "disgust", "surprise")


class Ravdess(PublicCorpus):
    """RAVDESS speech: 1,440 English clips, 24 speakers, 8 emotions. Song is left out."""

    folder, title, published = "ravdess", "RAVDESS", 1440
    address = "https://zenodo.org/records/1188976/files/Audio_Speech_Actors_01-24.zip"
    md5 = "bc696df654c87fed845eb13823edef8a"

    def parse(self, path: Path) -> Clip | None:
        if not (match := _NAME.fullmatch(path.stem)):
            return None
        actor = match[2]
        # Named with its published folder, so that the order is by actor, as unshuffled folds in papers assume.
        return Clip(
            f"Actor_{actor}/{path.stem}",
            path,
            _LABELS[int(match[1]) - 1],
            actor,
            "male" if int(actor) % 2 else "female",
        )
