"""Text files as editors and spreadsheets save them."""

import io
from pathlib import Path

import chardet

from ser_bench.errors import InputError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
_WINDOWS = (*(f"cp{page}" for page in range(1250, 1259)), "cp874", "cp932", "gb18030", "cp949", "big5")
# One accent fits several code pages equally. These words settle such a tie for the commonest, Windows-1252.
_WESTERN_WORDS = b"de la que en"
_ONLY_WORDS = bytes.maketrans(bytes(range(ord("!"), ord("@"))), b" " * 31)  # blanks digits and punctuation


def read_text(path: Path, most_bytes: int, encoding: str | None = None) -> str:
    """The text of a file in Unicode or a Windows code page, or else in `encoding`."""
    try:
        if path.stat().st_size > most_bytes:
            raise InputError(f"{path} is larger than the limit of {most_bytes:,} bytes.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    encoding = encoding or chardet.detect(_telling_words(data), include_encodings=_UNICODE + _WINDOWS)["encoding"]
    mend = "Save it as UTF-8 text (from a spreadsheet: as CSV)"
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError as error:
        raise InputError(f'{path}: there is no encoding "{encoding}". Use a name such as utf-8 or cp1251.') from error
    except UnicodeError as error:
        raise InputError(
            f"{path} is not a text file in {encoding or 'utf-8'}. {mend}, or set its `encoding`."
        ) from error
    if "\0" in text:
        raise InputError(f"{path} is not a text file. {mend}.")
    return text.removeprefix("\ufeff")


def _telling_words(data: bytes) -> bytes:
    """Each word that is not ASCII, once. Among a table's paths and numbers, its few words would go unnoticed."""
    if b"\0" in data:
        return data  # UTF-16 cannot be cut at single bytes
    words: dict[bytes, None] = {}
    for line in io.BytesIO(data):
        if not line.isascii():
            words |= dict.fromkeys(line.translate(_ONLY_WORDS).split())
    return b" ".join([*(word for word in words if not word.isascii()), _WESTERN_WORDS])
