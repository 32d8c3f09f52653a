"""Text files as editors and spreadsheets save them."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

from ser_bench.errors import InputError


def read_text(path: Path, most_bytes: int) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file."""
    try:
        if path.stat().st_size > most_bytes:
            raise InputError(f"{path} is larger than the limit of {most_bytes:,} bytes.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as UTF-8 text (from a spreadsheet: as CSV).")
    return text
