"""The reasons for which a clip cannot be used."""

from ser_bench import limits
from ser_bench.errors import InputError

EMPTY = "is empty"
TRUNCATED = "is truncated"
DAMAGED = "is damaged or truncated"
JOINED = "is several files joined end to end (save each apart, or join them in an audio editor)"
CHANGING = "changes its rate or its channels midway"
UNREADABLE = "is unreadable: damaged, truncated, or in no known format"


class BadClipError(InputError):
    """A clip cannot be used. The message continues a sentence that starts with the clip's name."""


def check_rate(rate: int) -> None:
    lowest, highest = limits.SAMPLE_RATES
    if not lowest <= rate <= highest:
        raise BadClipError(f"has a rate of {rate} Hz, outside {lowest:,} to {highest:,} Hz")


def check_length(seconds: float) -> None:
    if seconds > limits.CLIP_SECONDS:
        raise BadClipError(f"is longer than the limit of {limits.CLIP_SECONDS} s (cut it with start and end)")
