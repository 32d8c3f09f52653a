"""The words by which a label, a folder or a column shows that it is about an emotion."""

import unicodedata

from ser_bench.tables.names import words

# The first word is serbench's own; the others are what corpora and their users also write.
_PUBLIC = (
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
_FURTHER = (
    ("excitement", "excited", "exc"),
    ("frustration", "frustrated", "fru"),
    ("anxiety", "anxious"),
    ("amusement", "amused"),
    ("contempt", "contemptuous"),
    ("contentment", "content"),
    ("positive", "pos"),
    ("negative", "neg"),
)
# States, then German, French, Spanish, Italian, Portuguese, Russian and Chinese. These are matched only as they are.
_WITHOUT_SYNONYMS = {
    "sleepy", "stress", "stressed",
    "wut", "ärger", "aerger", "freude", "trauer", "angst", "ekel", "langeweile",
    "colère", "colere", "joie", "tristesse", "peur", "dégoût", "degout", "neutre",
    "ira", "enojo", "alegría", "alegria", "tristeza", "miedo", "asco", "sorpresa",
    "rabbia", "gioia", "tristezza", "paura", "disgusto", "neutro", "neutrale", "raiva", "medo", "nojo",
    "гнев", "злость", "радость", "грусть", "страх",
    "愤怒", "生气", "高兴", "快乐", "悲伤", "伤心", "中性", "恐惧", "害怕", "惊讶", "厌恶",
}  # fmt: skip

EMOTIONS = tuple(synonyms[0] for synonyms in _PUBLIC)
EMOTION_OF = {word: synonyms[0] for synonyms in (*_PUBLIC, *_FURTHER) for word in synonyms}


def is_emotion(word: str) -> bool:
    return word in EMOTION_OF or word in _WITHOUT_SYNONYMS


def emotions_in(name: str) -> list[str]:
    """The emotions among the words of a name such as `Angry`, `05_anger` or `OAF_sad`."""
    own = words(unicodedata.normalize("NFC", name))
    return [EMOTION_OF.get(word, word) for word in own if is_emotion(word)]


def names_an_emotion(name: str) -> bool:
    return bool(emotions_in(name))
