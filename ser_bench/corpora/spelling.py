"""Words that are one word typed in several ways: labels, and speakers' names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
# The first word is serbench's own; the others are what corpora and their users also write.
_EMOTIONS = (
    ("anger", "angry", "ang", "angered"),
    ("boredom", "bored", "bor", "boring"),
    ("calm", "calmness"),
    ("disgust", "disgusted", "dis", "disgusting"),
    ("fear", "fearful", "fea", "afraid", "scared"),
    ("happiness", "happy", "hap", "joy", "joyful"),
    ("neutral", "neutrality", "neu", "neut"),
    ("sadness", "sad"),
    ("surprise", "surprised", "sur", "surprising"),
)
_OTHER_LABELS = (
    ("excitement", "excited", "exc"),
    ("frustration", "frustrated", "fru"),
    ("anxiety", "anxious"),
    ("amusement", "amused"),
    ("contempt", "contemptuous"),
    ("contentment", "content"),
    ("positive", "pos"),
    ("negative", "neg"),
    ("other", "others", "oth"),
    *((word,) for word in ("mad", "bad", "glad", "hungry", "danger", "natural", "sigh", "high", "tear", "scored")),
)
EMOTIONS = tuple(words[0] for words in _EMOTIONS)
_MEANINGS = {word: words[0] for words in (*_EMOTIONS, *_OTHER_LABELS) for word in words}
_NEGATIONS = ("un", "in", "im", "no", "non", "not", "dis", "a")
_RARE = 1 / 3  # of the clips that the other spelling has


def number_in(word: str) -> Decimal | None:
    return Decimal(word.replace(",", ".")) if _NUMBER.fullmatch(word) else None


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, or in how Unicode composes their accents."""
    return unicodedata.normalize("NFC", name).casefold()


def label_key(label: str) -> str:
    """As `name_key`, and equal for `1` and `1.0`, which pandas writes for one column."""
    number = number_in(label)
    return name_key(label) if number is None else f"{(number + 0).normalize():f}"


def usual_spellings(keys: dict[str, str], counts: Counter[str], preferred: Sequence[str] = ()) -> dict[str, str]:
    """One spelling for the words that share a key: the preferred one, a number's shortest, else the commonest."""

    def merit(word: str) -> tuple[int, int, str]:
        return -len(word) if number_in(word) is not None else 0, counts[word], word

    chosen = {keys[word]: unicodedata.normalize("NFC", word) for word in sorted(counts, key=merit)}
    chosen |= {word: word for word in preferred}
    return {word: chosen[keys[word]] for word in counts}


def confusable_names(names: Iterable[str]) -> tuple[str, str] | None:
    """Two names that differ only in padding or punctuation, as `03` and `3`, or `spk_1` and `spk1`."""
    seen: dict[tuple[str, ...], str] = {}
    for name in sorted(names):
        parts = re.findall(r"\d+|[^\W\d_]+", name.casefold().removesuffix(".0"))
        other = seen.setdefault(tuple(part.lstrip("0") for part in parts), name)
        if parts and len(other) != len(name):  # codes of one length, such as 01a1 and 1a01, are meant to differ
            return other, name
    return None


def likely_misspellings(counts: Counter[str]) -> dict[str, str]:
    """Each label that looks like another way to write a commoner one, with that label."""
    ranked = sorted(counts, key=lambda label: (label not in EMOTIONS, -counts[label], label))
    letters = {label: _letters(label) for label in ranked}
    meanings = {label: _meaning(letters[label], rare=counts[label] <= _RARE * max(counts.values())) for label in ranked}
    found: dict[str, str] = {}
    for place, label in enumerate(ranked):
        for usual in ranked[:place]:
            if usual in found:
                continue
            if meanings[label] and meanings[usual]:
                same = meanings[label] == meanings[usual]
            else:
                rare = counts[label] <= _RARE * counts[usual]
                same = not _are_codes(label, usual) and _is_slip(letters[label], letters[usual], rare)
            if same:
                found[label] = usual
                break
    return found


def _letters(label: str) -> str:
    """Without accents, spaces or punctuation. Signs stay, as in `A+V-`."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", label.casefold()))
    return re.sub(r"""[\s_.,;:!?*'"]|(?<=\w)-(?=\w)""", "", unicodedata.normalize("NFC", plain)) or plain


def _meaning(word: str, rare: bool) -> str | None:
    """The known label that a word spells, or nearly spells."""
    if word in _MEANINGS:
        return _MEANINGS[word]
    if not word.isalpha():
        return None
    for known, meaning in _MEANINGS.items():
        if (len(known) > 3 or (rare and known == "sad")) and not _negates(word, known):
            slips = 2 if len(known) > 6 else 1
            if _edits(word, known, slips) <= slips:
                return meaning
    return None


def _are_codes(first: str, second: str) -> bool:
    """Whether two labels are of one series, as `c1` and `c2`, `type A` and `type B`, or `HVHA` and `HVLA`."""
    if re.findall(r"\d+", first) != re.findall(r"\d+", second):
        return True
    pattern = r"[A-Z]?[^\W\d_A-Z]+|\d+|[^\s_]"
    ours, theirs = re.findall(pattern, first), re.findall(pattern, second)
    changed = [pair for pair in zip(ours, theirs) if pair[0] != pair[1]]
    short_parts = all(len(part) == 1 for pair in changed for part in pair)
    return bool(changed) and len(ours) == len(theirs) and short_parts


def _is_slip(word: str, usual: str, rare: bool) -> bool:
    """A dropped, added or swapped letter is a slip. Another letter in its place often makes another word."""
    if word == usual:
        return not word.isdigit()
    if min(len(word), len(usual)) < 4 or _negates(word, usual) or _edits(word, usual, 1) > 1:
        return False
    if not word.isalpha() and not usual.isalpha():
        return False
    substituted = len(word) == len(usual) and sorted(word) != sorted(usual)
    return rare or (not substituted and len(usual) > 4)


def _negates(first: str, second: str) -> bool:
    return any(first == prefix + second or second == prefix + first for prefix in _NEGATIONS)


def _edits(first: str, second: str, most: int) -> int:
    """The letters to drop, add, change or swap with a neighbour. Anything past `most` counts as one more."""
    while first and second and first[0] == second[0]:
        first, second = first[1:], second[1:]
    if not first or not second or abs(len(first) - len(second)) > most or not most:
        return min(max(len(first), len(second)), most + 1)
    rests = [(first[1:], second), (first, second[1:]), (first[1:], second[1:])]
    if first[:2] == second[1::-1]:
        rests.append((first[2:], second[2:]))
    return 1 + min(_edits(*rest, most - 1) for rest in rests)
