"""Users' text in plots: fonts for any script, and labels that can be told apart. For use inside `new_figure`."""

import functools
import math
import unicodedata
from collections.abc import Iterable, Sequence
from importlib.metadata import distribution

_MAIN_FAMILY = "DejaVu Sans"  # matplotlib's own: Latin, Greek, Cyrillic, Arabic, Hebrew and more
_CJK_FAMILY = "Noto Sans CJK JP"  # every regional edition has all of Chinese, Japanese and Korean
_CJK_PACKAGE, _CJK_FILE = "noto-cjk-sans-jp-regular", "noto_cjk_sans_jp_regular/NotoSansCJKjp-Regular.otf"
_LONGEST_LABEL = 28


def families_for(texts: Iterable[str]) -> list[str]:
    """The font families that these texts need. matplotlib takes each character from the first that has it."""
    needed = {_family_with(character) for character in set(_one_line(" ".join(texts)))}
    return [_MAIN_FAMILY, *sorted(family for family in needed if family and family != _MAIN_FAMILY)]


def legible(text: str) -> str:
    """On one line, with its code point for a character that no font has, since all such would be the same box."""
    return "".join(c if _family_with(c) else f"<{ord(c):04X}>" for c in _one_line(text))


def distinct_labels(texts: Sequence[str]) -> list[str]:
    """Short, legible labels. They are numbered if two would otherwise look the same."""
    labels = [_shortened(legible(text)) for text in texts]
    if len(set(labels)) == len(labels):
        return labels
    return [f"{number}. {label}" for number, label in enumerate(labels, 1)]


@functools.lru_cache(maxsize=4096)
def text_width(text: str, size: int) -> int:
    """In points, of legible text."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(family=families_for([text]), size=size)
    return math.ceil(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _shortened(label: str) -> str:
    """Long labels often differ only in their ends, so the middle goes."""
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[:half]}…{label[1 - half :]}"


@functools.cache
def _family_with(character: str) -> str | None:
    from matplotlib.font_manager import fontManager

    if unicodedata.category(character) in ("Cc", "Cs", "Co"):  # control and private codes have no agreed look
        return None
    code = ord(character)
    if code in _codes_of_family(_MAIN_FAMILY):
        return _MAIN_FAMILY
    _add_cjk_font()
    if code in _codes_of_family(_CJK_FAMILY):
        return _CJK_FAMILY
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        stand_in = font.name.replace(" ", "").lstrip(".").startswith("LastResort")  # it has a box for every code
        # Finding a family's regular face is slow, so the file is asked first.
        if not stand_in and code in _codes_of_file(font.fname) and code in _codes_of_family(font.name):
            return font.name
    return None


@functools.cache
def _add_cjk_font() -> None:
    from matplotlib.font_manager import fontManager

    fontManager.addfont(str(distribution(_CJK_PACKAGE).locate_file(_CJK_FILE)))


@functools.cache
def _codes_of_family(family: str) -> frozenset[int]:
    from matplotlib.font_manager import FontProperties, findfont

    return _codes_of_file(findfont(FontProperties(family=[family])))


@functools.cache
def _codes_of_file(path: str) -> frozenset[int]:
    from matplotlib.font_manager import get_font

    try:
        return frozenset(get_font(path).get_charmap())
    except (OSError, RuntimeError):  # matplotlib's list can name a font that has since been removed
        return frozenset()
