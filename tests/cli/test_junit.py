import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from helpers import invoke


@pytest.mark.parametrize("content", ["file,label\na.wav,anger\n", "<annotations/>", "<testsuite"])
def test_another_file_is_refused_before_the_rerun(small_run, here, content):
    Path("mine").write_text(content)
    result = invoke("verify", small_run.folder, "--junit", "mine")
    assert result.exit_code == 2 and "no JUnit report" in result.stderr and "Folds" not in result.stderr
    assert Path("mine").read_text() == content


@pytest.mark.parametrize("target", [".", "mine/report.xml"])
def test_a_place_that_takes_no_file_is_refused_before_the_rerun(small_run, here, target):
    Path("mine").touch()
    result = invoke("verify", small_run.folder, "--junit", target)
    assert result.exit_code == 2 and "Folds" not in result.stderr


def test_an_earlier_report_is_replaced_and_errors_are_no_failures(small_run, here):
    assert invoke("verify", small_run.folder, "--junit", "report.xml").exit_code == 0
    shutil.copytree(small_run.folder, "edited")
    Path("edited/confusion.csv").write_text("label\n")
    result = invoke("verify", small_run.folder, "edited", "absent", "--junit", "report.xml")
    assert result.stderr.index("will be replaced") < result.stderr.index("Folds")
    suite = ElementTree.parse("report.xml").getroot()
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [[part.tag for part in case] for case in suite] == [[], ["failure"], ["error"]]
