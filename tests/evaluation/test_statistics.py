import numpy as np
import pytest
import scipy.special
import scipy.stats
from sklearn import metrics

from ser_bench.evaluation.metrics import HEADLINE, tallies
from ser_bench.evaluation.statistics import holm, interval, paired_test


def test_stored_scores_match_scikit_learn(small_run):
    p, stored = small_run.predictions, small_run.metrics
    assert stored["accuracy"] == pytest.approx(metrics.accuracy_score(p.label, p.predicted))
    assert stored["uar"] == pytest.approx(metrics.balanced_accuracy_score(p.label, p.predicted))
    assert stored["macro_f1"] == pytest.approx(metrics.f1_score(p.label, p.predicted, average="macro"))
    assert stored["precision"] == pytest.approx(
        metrics.precision_score(p.label, p.predicted, average="macro", zero_division=0)
    )
    assert stored["auc"] == pytest.approx(metrics.roc_auc_score(np.eye(5)[p.label], p.scores))
    assert stored["specificity"] == pytest.approx(
        np.mean([metrics.recall_score(p.label != k, p.predicted != k) for k in range(5)])
    )


def simulate(random, speakers, clips, spread, skill=1.2):
    """Predictions of a classifier whose skill varies by class and by speaker."""
    who = np.repeat(np.arange(speakers), clips)
    label = random.choice(5, len(who), p=[0.3, 0.25, 0.2, 0.15, 0.1])
    right = random.random(len(who)) < scipy.special.expit(skill - 0.2 * label + random.normal(0, spread, speakers)[who])
    return label, np.where(right, label, (label + random.integers(1, 5, len(who))) % 5), who


@pytest.mark.parametrize("name", HEADLINE)
@pytest.mark.parametrize(
    ("speakers", "clips", "spread", "skill"),
    [(10, 53, 0.6, 1.2), (24, 60, 0.6, 1.2), (10, 53, 0.5, 3.2), (535, 1, 0, 1.2)],
)
def test_intervals_cover_the_true_score(name, speakers, clips, spread, skill):
    random, score = np.random.default_rng(0), HEADLINE[name]
    label, predicted, who = simulate(random, 400_000, 1, spread, skill)
    truth = score(tallies(label, predicted, 0 * who, 5).sum(axis=1))
    ends = [
        interval(score, tallies(*simulate(random, speakers, clips, spread, skill), 5), speakers * clips)
        for _ in range(1000)
    ]
    coverage = np.mean([low <= truth <= high for low, high in ends])
    print(f"coverage of {name}, {speakers} units: {coverage:.3f}")
    assert 0.92 <= coverage <= 0.98


@pytest.mark.parametrize(("speakers", "clips"), [(10, 53), (24, 60), (535, 1)])
def test_the_paired_test_holds_its_level_and_has_power(speakers, clips):
    random = np.random.default_rng(0)

    def rejections(advantage, trials):
        who, p_values = np.repeat(np.arange(speakers), clips), []
        for _ in range(trials):
            shared = 1 + random.normal(0, 1, len(who))
            skills = shared + random.normal(0, 0.4, (2, speakers))[:, who] + [[advantage], [0]]
            p_values.append(
                paired_test(*(random.random(skills.shape) < scipy.special.expit(skills)), np.ones(len(who)), who)
            )
        return np.mean(np.array(p_values) < 0.05)

    level = rejections(0, 2000)
    print(f"false rejections, {speakers} units: {level:.3f}")
    assert level < 0.062 and rejections(1.2, 100) > 0.8


def test_the_paired_test_is_a_t_test_on_equal_speakers():
    first, second = np.random.default_rng(0).random((2, 8, 20)) < 0.7
    ours = paired_test(first.ravel(), second.ravel(), np.ones(160), np.repeat(np.arange(8), 20))
    assert ours == pytest.approx(scipy.stats.ttest_rel(first.mean(axis=1), second.mean(axis=1)).pvalue)


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])
