"""The real corpus, where SERBENCH_DATA holds it."""

import pytest

import ser_bench


def test_the_papers_feature_counts(real_data, here):
    run = ser_bench.run("emodb_pca_ica", ["evaluation.fit_on=all"], data=real_data)
    counts = {row["step"]: int(row["features_out"]) for row in run.feature_counts}
    assert [counts[step] for step in ("variance", "kruskal_wallis", "normality", "union")] == [5975, 5407, 397, 170]


def test_pca_ica_scores(real_data, here):
    def accuracy(*changes):
        return ser_bench.run("emodb_pca_ica", changes, data=real_data).metrics["accuracy"]

    assert 0.83 <= accuracy() <= 0.87
    assert accuracy("evaluation.split=speaker") == pytest.approx(0.79, abs=0.02)
    assert accuracy("evaluation.fit_on=all", "evaluation.shuffle=false") == pytest.approx(0.843, abs=0.01)


def test_dwt_lpc_scores(real_data, here):
    scores = ser_bench.run("emodb_dwt_lpc", data=real_data).metrics["one_vs_rest"]
    assert scores["accuracy"] >= 0.885 and scores["per_class"]["sadness"]["accuracy"] >= 0.93
