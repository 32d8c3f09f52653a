"""The words with which corpora name the parts of an official partition."""

import re

from ser_bench.core.folds import Role

_WORDS = {
    Role.TRAIN: "train training trn tr learn learning trainval entrenamiento apprentissage entraînement 训练 訓練",
    Role.VALIDATION: "validation validate valid val vld development develop devel dev "
    "validierung entwicklung validación validacion desarrollo développement 验证 驗證 开发",
    Role.TEST: "test testing tst te evaluation eval holdout heldout publictest privatetest prueba 测试 測試",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}
_ENDING = re.compile(r"(set|data|split|s?daten|s?menge|集)$")


def role_of(partition: str) -> Role | None:
    """The role that a name such as `Train`, `dev_set`, `Test1` or `test-clean` gives. None if it gives no one role."""
    spaced = re.sub(r"(hold|held)[\W_]+out", r"\1out", partition.casefold())
    words = [_ENDING.sub("", word) for word in re.findall(r"[^\W\d_]+", spaced)]
    roles = {_ROLES[word] for word in words if word in _ROLES}
    return roles.pop() if len(roles) == 1 else None
