"""A wrong setting of a scikit-learn class is found when the recipe is read."""

from pathlib import Path

import pytest

from ser_bench import InputError
from ser_bench.recipe.components import spec
from ser_bench.recipe.nodes import from_yaml


def read(kind, text):
    return spec(kind, from_yaml(text, "mine.yaml"), kind, Path.cwd())


@pytest.mark.parametrize(
    ("kind", "name", "setting"),
    [
        ("classifier", "sklearn.svm.SVC", "C"),
        ("classifier", "sklearn.ensemble.ExtraTreesClassifier", "n_estimators"),
        ("selector", "sklearn.decomposition.PCA", "n_components"),
        ("selector", "sklearn.feature_selection.SelectKBest", "k"),
        ("selector", "sklearn.preprocessing.QuantileTransformer", "n_quantiles"),
    ],
)
def test_a_wrong_value_is_named_and_a_right_one_passes(kind, name, setting):
    assert read(kind, f"{{name: {name}, {setting}: 2}}").settings == {setting: 2}
    with pytest.raises(InputError, match=f"mine.yaml:1: {kind}: The '{setting}' parameter of"):
        read(kind, f"{{name: {name}, {setting}: -2}}")


def test_a_users_own_fit_is_not_called(here):
    Path("eager_svm.py").write_text(
        "from sklearn.svm import SVC\nclass Eager(SVC):\n    def fit(self, X, y): open('fitted', 'w').close()\n"
    )
    assert read("classifier", "{name: eager_svm.Eager, C: 2}").settings == {"C": 2}
    assert not Path("fitted").exists()
