"""The words with which corpora name the parts of an official partition."""

import re

from ser_bench.core.folds import Role

_WORDS = {
    Role.TRAIN: ("train", "training", "trn", "tr", "learn", "learning"),
    Role.VALIDATION: ("validation", "validate", "valid", "val", "vld", "development", "develop", "devel", "dev"),
    Role.TEST: ("test", "testing", "tst", "te", "evaluation", "eval", "holdout", "heldout"),
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words}
_ENDING = re.compile(r"(set|data|split)$")


def role_of(partition: str) -> Role | None:
    """The role that a name such as `Train`, `dev_set`, `Test1` or `test-clean` gives. None if it gives no one role."""
    spaced = re.sub(r"(hold|held)[\W_]+out", r"\1out", partition.casefold())
    words = [_ENDING.sub("", word) for word in re.findall(r"[^\W\d_]+", spaced)]
    roles = {_ROLES[word] for word in words if word in _ROLES}
    return roles.pop() if len(roles) == 1 else None
