"""Saying what a score means, in the same words wherever it appears."""

from typing import Any

from ser_bench.recipe.model import Recipe, active

_SPLITS = {
    "speaker": "unseen speakers",
    "stratified": "stratified, speakers on both sides",
    "holdout": "hold-out, speakers on both sides",
    "corpus": "one corpus out",
    "column": "the table's folds",
    "resubstitution": "tested on the training clips",
}


def protocol_of(recipe: Recipe, folds: int, by_speaker: bool) -> dict[str, Any]:
    evaluation = recipe.evaluation
    test_audio = any(getattr(spec.cls, "uses_test_audio", False) for plan in recipe.plans for spec in plan.walk())
    words = [_SPLITS[evaluation.split]]
    if evaluation.split == "holdout":
        shares = (1 - evaluation.test - evaluation.validation, evaluation.validation, evaluation.test)
        words.append("/".join(f"{100 * share:.0f}" for share in shares if share))
    elif folds > 1:
        words.append(f"{folds // evaluation.repeats} folds")
    notes = {
        "not shuffled": not evaluation.shuffle,
        f"{evaluation.repeats} repeats": evaluation.repeats > 1,
        "one against the rest": evaluation.task == "one_vs_rest",
    }
    marks = {
        "LEAKY: fitted on all clips": evaluation.fit_on == "all",
        "LEAKY: no clip is held out": evaluation.split == "resubstitution",
        "uses the test speakers' unlabelled audio": test_audio,
        "control: shuffled labels": evaluation.shuffle_labels,
        "synthetic corpus": any(dataset.name == "demo" for dataset in recipe.datasets),
    }
    warnings = [text for text, applies in marks.items() if applies]
    return active(evaluation) | {
        "n_folds": folds,
        "unseen_speakers": by_speaker,
        "leaky": evaluation.fit_on == "all" or evaluation.split == "resubstitution",
        "uses_test_audio": test_audio,
        "marks": warnings,
        "description": "; ".join([", ".join(words + [text for text, applies in notes.items() if applies]), *warnings]),
    }
