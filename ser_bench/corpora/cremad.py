"""The Crowd-sourced Emotional Multimodal Actors Dataset.

Cao et al., IEEE Transactions on Affective Computing 5(4), 2014.
`1001_DFA_ANG_XX.wav` is actor 1001, sentence DFA, emotion ANG, level XX. One file has `X` for `XX`.
"""

import re
from pathlib import Path

from ser_bench.corpora.clips import Clip
from ser_bench.corpora.public import PublicCorpus

_LABELS = {
    "ANG": "anger",
    "DIS": "disgust",
    "FEA": "fear",
    "HAP": "happiness",
    "NEU": "neutral",
    "SAD": "sadness",
}
_NAME = re.compile(rf"(10\d\d)_([A-Z]{{3}})_({'|'.join(_LABELS)})_(LO|MD|HI|XX?)")
# Actor numbers less 1000. The other 48 actors are men.
_WOMEN = {2, 3, 4, 6, 7, 8, 9, 10, 12, 13, 18, 20, 21, 24, 25, 28, 29, 30, 37, 43, 46, 47, 49, 52, 53, 54}
_WOMEN |= {55, 56, 58, 60, 61, 63, 72, 73, 74, 75, 76, 78, 79, 82, 84, 89, 91}


class CremaD(PublicCorpus):
    """CREMA-D: 7,442 English clips, 91 speakers, 6 emotions, labelled as acted."""

    folder, title, published = "cremad", "CREMA-D", 7442
    address = "https://github.com/CheyneyComputerScience/CREMA-D (clone it with git-lfs; the zip holds no audio)"

    def parse(self, path: Path) -> Clip | None:
        if not (match := _NAME.fullmatch(path.stem.upper())):
            return None
        actor, sentence, emotion, level = match.groups()
        gender = "female" if int(actor) - 1000 in _WOMEN else "male"
        return Clip(f"{actor}_{sentence}_{emotion}_{level.ljust(2, 'X')}", path, _LABELS[emotion], actor, gender)
