import io
import os
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib.font_manager import fontManager
from PIL import Image

from ser_bench.report.heat import confusion_map
from ser_bench.report.lettering import distinct_labels, families_for, legible

pytestmark = pytest.mark.filterwarnings("error")  # matplotlib warns of each glyph that it draws as a box
UNASSIGNED = "\u0378", "\u0379"


def picture(labels, matrix=((3, 1), (0, 4))):
    return confusion_map(np.array(matrix), labels, "name", "protocol")


@pytest.mark.parametrize(
    "labels",
    [("愤怒", "悲傷"), ("いかり", "よろこ"), ("분노", "슬픔"), ("гнев", "грусть"), ("θυμός", "φόβος"), ("غضب", "حزن")],
)
def test_labels_are_drawn_in_their_own_script(labels):
    assert distinct_labels(labels) == list(labels)
    assert picture(labels) != picture(labels[::-1])


def test_an_installed_font_fills_a_gap():
    letter = "\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A}"  # in matplotlib's STIX fonts, and in neither of the first two
    assert legible(letter) == letter
    assert families_for([letter])[1] in {font.name for font in fontManager.ttflist}
    assert picture([letter, "b"]) != picture(["b", letter])


def test_labels_without_a_font_are_told_apart():
    assert distinct_labels(UNASSIGNED) == ["<0378>", "<0379>"]
    assert picture(UNASSIGNED) != picture(UNASSIGNED[::-1])
    long = distinct_labels([f"{'a' * 30}{middle}{'b' * 30}" for middle in "xy"])
    assert [label[:3] for label in long] == ["1. ", "2. "]


def test_labels_are_no_mathtext_whatever_the_users_settings():
    labels = [r"$\bad$", "a_b^c %"]
    plain = picture(labels)
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "black", "savefig.dpi": 10}):
        assert picture(labels) == plain


def test_true_labels_are_rows_from_the_top():
    pixels = np.asarray(Image.open(io.BytesIO(picture(["a", "b"], [[0, 5], [1, 1]]))).convert("RGB")).astype(int)

    def centre(colour):
        return np.median(np.argwhere(np.abs(pixels - colour).max(axis=2) <= 1), axis=0)

    none, half, whole = centre([246, 249, 253]), centre([131, 157, 191]), centre([16, 66, 129])
    assert none[0] == pytest.approx(whole[0], abs=5) and none[1] < whole[1] and half[0] > whole[0] + 40


def test_drawing_is_quiet_without_a_writable_home(tmp_path):
    (tmp_path / "file").touch()
    names = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR")
    environment = os.environ | dict.fromkeys(names, str(tmp_path / "file" / "home"))
    code = "import numpy, ser_bench.report.heat as h; print(h.confusion_map(numpy.eye(2), 'ab', 'n', 'p')[:4])"
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert "PNG" in done.stdout and done.stderr == ""
