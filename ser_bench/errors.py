"""The errors that serbench raises, and the wording they share."""

import difflib
from collections.abc import Iterable


class SerbenchError(Exception):
    """A run failed. The message is written for the user."""

    exit_status = 1


class InputError(SerbenchError, ValueError):
    """A recipe, a corpus or an option is wrong."""

    exit_status = 2


def suggest(word: str, options: Iterable[str]) -> str:
    """A sentence that offers the option nearest to `word`, or all of them."""
    folded = {option.casefold(): option for option in options}
    near = difflib.get_close_matches(word.casefold(), folded, n=1)
    if near:
        return f'Did you mean "{folded[near[0]]}"?'
    return f"Choose from: {', '.join(folded.values())}." if folded else "It takes none."


def choose(word: str, options: Iterable[str], complaint: str) -> str:
    """The option that `word` spells, in any letter case."""
    known = list(options)
    if word in known:
        return word
    for option in known:
        if option.casefold() == word.casefold():
            return option
    raise InputError(f'{complaint} "{word}". {suggest(word, known)}')


def some(items: Iterable[str], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    listed = list(items)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")
