import json

import pytest

from helpers import SMALL, invoke, save, serbench


def test_the_demo_prints_only_json(here):
    result = serbench("run", "demo", "--json")
    metrics = json.loads(result.stdout)
    assert result.returncode == 0 and 0.4 < metrics["uar"] < 0.9 and "Folds" in result.stderr


def test_the_closing_table(here):
    text = invoke("run", save(SMALL | {"paper": {"accuracy": 0.843, "citation": "[bold]Someone"}})).stdout
    for part in ("unseen speakers", "synthetic", "Chance", "84.3", "standardize", "[bold]Someone", "results/small/"):
        assert part in text


def test_errors_are_short_unless_debugging(here):
    result = invoke("run", "demo", "--set", "classifier=svn")
    assert result.exit_code == 2 and result.stderr.count("\n") == 1 and 'Did you mean "svm"' in result.stderr
    assert "Traceback" in invoke("run", "demo", "--set", "classifier=svn", "--debug").stderr
    assert json.loads(invoke("run", "nothing.yaml", "--json").stdout)["status"] == 2


@pytest.mark.parametrize("options", [["--jobs", "0"], ["--backend", "dask"], ["--set", "seed"], ["--out", __file__]])
def test_bad_options_exit_with_2(here, options):
    assert invoke("run", save(SMALL), *options).exit_code == 2


def test_a_batch_validates_first_and_goes_on_past_a_failure(here):
    good, absent = save(SMALL, "good.yaml"), save(SMALL | {"dataset": "savee"}, "absent.yaml")
    result = invoke(
        "run", good, save(SMALL | {"classifier": "x"}, "a.yaml"), save(SMALL | {"extractor": "x"}, "b.yaml")
    )
    assert result.exit_code == 2 and "a.yaml" in result.stderr and "b.yaml" in result.stderr
    assert not (here / "results").exists()
    result = invoke("run", absent, good, "--json")
    assert result.exit_code == 2 and [row["status"] for row in json.loads(result.stdout)] == [2, 0]
    assert "failed" in invoke("run", absent, good).stdout


def test_list_and_check(here):
    assert {"selector", "recipe"} < json.loads(invoke("list", "--json").stdout).keys()
    assert "class_weight" in invoke("list", "svm").stdout and "emodb_pca_ica" in invoke("list", "recipes").stdout
    result = invoke("check", save(SMALL))
    assert result.exit_code == 0 and "60 synthetic clips, 4 speakers" in result.stdout
    assert invoke("check", save(SMALL), "--set", "evaluation={split: stratified, folds: 50}").exit_code == 2
