"""The words by which a folder or a column shows that it is about an emotion."""

import re
import unicodedata

from ser_bench.tables.names import words

# English stems and the corpora's abbreviations, then German, French, Spanish, Italian, Portuguese, Russian and Chinese.
_EMOTION = re.compile(
    r"(anger|angry|ang|happy|happiness|hap|joy|joyful|sad|sadness|neutral|neu|fear|fearful|fea|afraid|scared"
    r"|disgust|disgusted|dis|surprise|surprised|sur|calm|bored|boredom|anxiety|anxious|contempt"
    r"|excited|excitement|exc|frustrated|frustration|fru|amused|sleepy|positive|negative|pos|neg|stress|stressed"
    r"|wut|ärger|aerger|freude|trauer|angst|ekel|langeweile"
    r"|colère|colere|joie|tristesse|peur|dégoût|degout|neutre"
    r"|ira|enojo|alegría|alegria|tristeza|miedo|asco|sorpresa"
    r"|rabbia|gioia|tristezza|paura|disgusto|neutro|neutrale|raiva|medo|nojo"
    r"|гнев|злость|радость|грусть|страх|愤怒|生气|高兴|快乐|悲伤|伤心|中性|恐惧|害怕|惊讶|厌恶)"
)


def is_emotion(word: str) -> bool:
    return _EMOTION.fullmatch(word) is not None


def names_an_emotion(name: str) -> bool:
    """Whether a name such as `Angry`, `05_anger` or `OAF_sad` has an emotion among its words."""
    return any(map(is_emotion, words(unicodedata.normalize("NFC", name))))
