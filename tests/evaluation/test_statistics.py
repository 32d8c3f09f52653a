import numpy as np
import pytest
import scipy.special
import scipy.stats
from sklearn import metrics

from ser_bench.core.predictions import Predictions
from ser_bench.evaluation.statistics import holm, interval, paired_test
from ser_bench.evaluation.summary import summarize
from ser_bench.tasks.classes import Classes

HEADLINE = {score.name: score for score in Classes.scores}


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


SPEAKERS, SPREADS, DESIGNS = (2, 4, 6, 10, 24), (0, 0.3, 1), ("equal", "unequal", "one large", "lacking labels")
LABEL_SHARES = np.array([0.3, 0.25, 0.2, 0.15, 0.1])


def corpus(random, speakers, design):
    """Each clip's speaker and label."""
    sizes = np.full(speakers, 40)
    if design == "unequal":
        sizes = 5 + (35 * random.lognormal(-0.5, 1, speakers)).astype(int)
    elif design == "one large":
        sizes = np.array([15 * speakers] + [15] * (speakers - 1))
    who = np.repeat(np.arange(speakers), sizes)
    if design == "lacking labels":
        return who, (random.integers(5, size=speakers)[who] + random.integers(2, size=len(who))) % 5
    return who, random.choice(5, len(who), p=LABEL_SHARES)


def answers(random, who, label, spread, skill=1.2):
    """Of a classifier whose skill varies by label and by speaker."""
    odds = skill - 0.2 * label + random.normal(0, spread, who.max() + 1)[who]
    right = random.random(len(who)) < scipy.special.expit(odds)
    return np.where(right, label, (label + random.integers(1, 5, len(who))) % 5)


def predictions(who, label, predicted):
    files, folds = np.arange(len(who)).astype(str), np.zeros(len(who), int)
    return Predictions(list("abcde"), files, who, folds, label, predicted, np.zeros((len(who), 5)))


def intervals(who, label, predicted, by_speaker=True):
    return summarize(Classes(), predictions(who, label, predicted), by_speaker)["confidence_intervals"]


def coverage(speakers, spread, design, trials):
    """How often the intervals of accuracy and of UAR hold the score over all possible speakers."""
    random = np.random.default_rng([speakers, DESIGNS.index(design)])
    effects = spread * scipy.stats.norm.ppf(np.linspace(0.0005, 0.9995, 1000))
    recalls = scipy.special.expit(1.2 - 0.2 * np.arange(5) + effects[:, None]).mean(axis=0)
    accuracy = recalls.mean() if design == "lacking labels" else recalls @ LABEL_SHARES
    covered = []
    for _ in range(trials):
        who, label = corpus(random, speakers, design)
        ends = intervals(who, label, answers(random, who, label, spread))
        truth = {"accuracy": accuracy, "uar": recalls[np.unique(label)].mean()}
        covered.append([ends[name][0] <= value <= ends[name][1] for name, value in truth.items()])
    return np.mean(covered, axis=0)


def rejections(speakers, spread, design, trials, advantage=0):
    """How often the paired tests of accuracy and of UAR give p < 0.05. Each method suits some speakers better."""
    random, p_values = np.random.default_rng([speakers, DESIGNS.index(design)]), []
    for _ in range(trials):
        who, label = corpus(random, speakers, design)
        ease = 1 + random.normal(0, 1, len(who))
        odds = ease + random.normal(0, spread, (2, speakers))[:, who] + [[advantage], [0]]
        hits = random.random(odds.shape) < scipy.special.expit(odds)
        p_values.append([paired_test(*hits, w, who) for w in (np.ones(len(who)), 1 / np.bincount(label)[label])])
    return np.mean(np.array(p_values) < 0.05, axis=0)


@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_over_speakers_cover_the_true_score(design):
    covered = np.array([[coverage(speakers, spread, design, 100) for speakers in SPEAKERS] for spread in SPREADS])
    assert covered.min() >= 0.88 and covered.mean(axis=(1, 2)).min() >= 0.935
    assert covered[-1, -2:].mean() <= 0.985  # nor are they needlessly wide, where speakers are many and do differ


@pytest.mark.parametrize("name", HEADLINE)
@pytest.mark.parametrize("skill", [1.2, 3.2])
def test_intervals_over_clips_cover_the_true_score(name, skill):
    random, score = np.random.default_rng(0), HEADLINE[name].value

    def tallied(clips):
        who, label = np.arange(clips), random.choice(5, clips, p=LABEL_SHARES)
        return HEADLINE[name].tally(predictions(who, label, answers(random, who, label, 0, skill)), who)

    truth = score(tallied(200_000).sum(axis=1))
    ends = [interval(score, tallied(535), 535) for _ in range(1000)]
    assert 0.92 <= np.mean([low <= truth <= high for low, high in ends]) <= 0.98


def test_speakers_who_agree_by_luck_give_no_narrow_interval():
    def accuracy(*right):
        hits = np.concatenate([np.arange(1400) < count for count in right])
        label = np.arange(2800) % 2
        return intervals(np.repeat([0, 1], 1400), label, np.where(hits, label, 1 - label))["accuracy"]

    assert accuracy(840, 840) == pytest.approx([0.48, 0.71], abs=0.005)
    assert accuracy(840, 841) == pytest.approx(accuracy(840, 840), abs=0.001)


@pytest.mark.parametrize("design", DESIGNS)
def test_speakers_never_give_a_narrower_interval_than_clips(design):
    random = np.random.default_rng(0)
    for speakers in SPEAKERS * 10:
        who, label = corpus(random, speakers, design)
        predicted = answers(random, who, label, 0)
        over_speakers, over_clips = (intervals(who, label, predicted, by_speaker) for by_speaker in (True, False))
        for name in HEADLINE:
            assert np.ptp(over_speakers[name]) >= np.ptp(over_clips[name])


@pytest.mark.parametrize("design", DESIGNS)
def test_the_paired_test_holds_its_level_and_has_power(design):
    false = np.array([[rejections(speakers, spread, design, 200) for speakers in SPEAKERS] for spread in SPREADS])
    assert false.max() <= 0.1 and false.mean(axis=(1, 2)).max() <= 0.055
    assert rejections(24, 0.3, design, 100, advantage=2).min() > 0.8


def test_the_paired_test_is_a_t_test_on_equal_speakers_who_differ():
    random = np.random.default_rng(0)
    first, second = random.random((2, 8, 200)) < random.uniform(0.4, 0.9, (2, 8, 1))
    ours = paired_test(first.ravel(), second.ravel(), np.ones(1600), np.repeat(np.arange(8), 200))
    assert ours == pytest.approx(scipy.stats.ttest_rel(first.mean(axis=1), second.mean(axis=1)).pvalue)


@pytest.mark.parametrize(("wins", "losses"), [(4, 0), (6, 0), (12, 2), (24, 0), (60, 40)])
def test_the_paired_test_is_never_surer_than_mcnemars(wins, losses):
    clips = np.arange(480)
    first, second = clips < wins, (clips >= wins) & (clips < wins + losses)
    exact = scipy.stats.binomtest(wins, wins + losses).pvalue
    for units in (2, 4, 6, 24, 480):  # the wins are dealt evenly, so that the speakers agree
        assert paired_test(first, second, np.ones(480), clips % units) >= exact * (1 - 1e-9)
    assert paired_test(first, second, np.ones(480), clips) == pytest.approx(exact, abs=0.005)


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])
