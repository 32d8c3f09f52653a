"""Each command as a plain script on joblib and scikit-learn, using all cores. It never imports serbench."""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import soundfile

from benchmarks import plain_extractors


def one_clip(path: str, extractors: list[dict[str, Any]]) -> np.ndarray:
    warnings.simplefilter("ignore")
    y, rate = soundfile.read(path, dtype="float32", always_2d=True)
    settings = ((e["name"], {k: v for k, v in e.items() if k != "name"}) for e in extractors)
    return np.hstack([getattr(plain_extractors, name)(y.mean(axis=1), rate, **own) for name, own in settings])


def features(task: dict[str, Any], paths: list[str]) -> np.ndarray:
    if task["cached"] and Path(task["saved"]).exists():
        return np.load(task["saved"])
    extractors = task["extractor"] if isinstance(task["extractor"], list) else [task["extractor"]]
    X = np.array(
        joblib.Parallel(-1 if len(paths) > 1 else 1)(joblib.delayed(one_clip)(p, extractors) for p in paths), float
    )
    np.save(task["saved"] if len(paths) > 1 else "one.npy", X)
    return X


def pipeline(task: dict[str, Any]) -> Any:
    from sklearn.pipeline import make_pipeline

    from benchmarks.plain_estimators import make

    return make_pipeline(*map(make, [*task["selectors"], task["classifier"]]))


def run(task: dict[str, Any], X: np.ndarray, y: np.ndarray, speakers: np.ndarray) -> None:
    from matplotlib import pyplot
    from sklearn import metrics
    from sklearn import model_selection as selection

    evaluation = task["evaluation"]
    train = test = np.arange(len(y))
    for target in [y == label for label in set(y) if evaluation["task"] == "one_vs_rest"] + [y]:
        if evaluation["split"] in ("holdout", "resubstitution"):
            if evaluation["split"] == "holdout":
                rows = np.arange(len(y))
                train, test = selection.train_test_split(rows, test_size=evaluation["test"], stratify=y, random_state=0)
            predicted = pipeline(task).fit(X[train], target[train]).predict(X[test])
        else:
            splitter = selection.GroupKFold(min(10, len(set(speakers))))
            if evaluation["split"] == "stratified":
                splitter = selection.StratifiedKFold(evaluation["folds"], shuffle=True, random_state=0)
            folds = list(splitter.split(X, y, speakers))
            predicted = selection.cross_val_predict(pipeline(task), X, target, cv=folds, n_jobs=-1)
    print(json.dumps(metrics.classification_report(y[test], predicted, output_dict=True)))
    metrics.ConfusionMatrixDisplay.from_predictions(y[test], predicted, normalize="true")
    pyplot.savefig("confusion.png")
    pyplot.close()


def sweep(task: dict[str, Any], paths: list[str], y: np.ndarray, speakers: np.ndarray) -> None:
    matrices = {}
    for cell in task["cells"] or [task]:
        if cell["saved"] not in matrices:
            matrices[cell["saved"]] = features(task | cell, paths)
        run(cell, matrices[cell["saved"]], y, speakers)


def main(job: str, task_file: str, *arguments: str) -> None:
    warnings.simplefilter("ignore")
    task = json.loads(Path(task_file).read_text())
    paths, y, speakers = (np.array(column) for column in zip(*task["clips"]))
    if job == "check":
        import hashlib

        import pandas

        sounds = ((hashlib.md5(x).hexdigest(), len(x) / rate, rate, x.any()) for x, rate in map(soundfile.read, paths))
        table = pandas.DataFrame(sounds, columns=["digest", "seconds", "rate", "audible"])
        print(pandas.crosstab(speakers, y), table.describe(), table[table.duplicated("digest", keep=False)])
    elif job == "predict":
        print(joblib.load("model.joblib").predict(features(task, list(arguments))))
    elif job == "extract":
        import pandas

        pandas.DataFrame(features(task, paths.tolist()), index=paths).to_csv("plain.csv")
    elif job == "train":
        joblib.dump(pipeline(task).fit(features(task, paths.tolist()), y), "model.joblib")
    elif job == "compare":
        import pandas
        from scipy.stats import ttest_rel

        tables = [pandas.read_csv(Path(folder, "predictions.csv")) for folder in arguments]
        print(ttest_rel(*((table.label == table.predicted).groupby(table.speaker).mean() for table in tables)))
    elif job == "audit":
        X, stratified = features(task, paths.tolist()), task["evaluation"] | {"split": "stratified", "folds": 10}
        run(task, X, y, speakers)
        task["evaluation"] = stratified
        run(task, X, y, speakers)
        run(task, X, np.random.default_rng(0).permutation(y), speakers)
        run(task | {"selectors": [{"name": "standardize"}]}, X, y, speakers)
    else:
        sweep(task, paths.tolist(), y, speakers)


if __name__ == "__main__":
    main(*sys.argv[1:])
