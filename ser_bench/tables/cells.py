"""Text that stays text in a spreadsheet, and reads back unchanged."""

import re

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?([eE][-+]?\d+)?")


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def restore(cell: str) -> str:
    """Undo `protect`."""
    return cell[1:] if cell.startswith("'") and protect(cell[1:]) == cell else cell


def restore_all(cells: list[str]) -> list[str]:
    return list(map(restore, cells)) if "'" in "".join(cells) else cells
