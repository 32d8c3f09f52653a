"""A finished evaluation, before it is written."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ser_bench.core.predictions import Predictions
from ser_bench.core.recipe import Recipe
from ser_bench.core.sections import active
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.merge import corpus_title
from ser_bench.evaluation.comparable import Basis
from ser_bench.evaluation.outcome import Outcome
from ser_bench.evaluation.provenance import clip_rows
from ser_bench.evaluation.summary import funnel, summarize
from ser_bench.results.stored import FORMAT


@dataclass(frozen=True)
class Record:
    recipe: Recipe
    protocol: dict[str, Any]
    clips: list[Clip]
    digests: list[str]
    feature_names: list[str]
    predictions: Predictions
    outcomes: dict[str, Outcome]  # by fold, of the model for all classes
    provenance: dict[str, Any]

    @cached_property
    def metrics(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "name": self.recipe.name,
            "corpus": corpus_title(self.recipe.datasets),
            "protocol": self.protocol,
            "n_clips": len(self.clips),
            "n_speakers": len({clip.speaker for clip in self.clips} - {""}),
            "classes": self.predictions.classes,
            **summarize(self.predictions, self.protocol["unseen_speakers"]),
            "n_skipped": len(self.provenance["skipped"]),
            "features": funnel(len(self.feature_names), (outcome.counts for outcome in self.outcomes.values())),
            "tuned": [{"fold": fold} | outcome.tuned for fold, outcome in self.outcomes.items() if outcome.tuned],
            "paper": active(self.recipe.paper),
        }

    @cached_property
    def kept_shares(self) -> np.ndarray:
        kept = np.concatenate([outcome.kept for outcome in self.outcomes.values()])
        return np.bincount(kept, minlength=len(self.feature_names)) / len(self.outcomes)

    def basis(self) -> Basis:
        clips = clip_rows(self.clips, self.digests)
        return Basis.of(self.protocol, self.predictions, clips, heard=bool(self.provenance["sample_rate"]))
