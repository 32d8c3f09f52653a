"""Stratified folds and hold-out splits, with the rows of each group kept together.

`groups` gives each row the first row of its group. A few small groups follow their first row, which leaves
scikit-learn's own folds almost as they are. Large ones would upset the folds' sizes, and are assigned as wholes.
"""

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.folds import Role
from ser_bench.core.sections import Evaluation
from ser_bench.core.task import Targets
from ser_bench.errors import InputError, some

_SMALL_GROUP = 3  # rows


def stratified(strata: Targets, groups: Array, evaluation: Evaluation, seed: int) -> Array:
    """Each row's fold."""
    from sklearn.model_selection import StratifiedKFold

    y, count = strata.values, int(str(evaluation.folds))
    _need_clips(strata, count, f"{count} folds. Lower evaluation.folds")
    if _has_large_groups(groups, 1 / count):
        return _assign_groups(y, groups, [1 / count] * count, seed if evaluation.shuffle else None)
    assigned = np.zeros(len(y), dtype=int)
    splitter = StratifiedKFold(count, shuffle=evaluation.shuffle, random_state=seed if evaluation.shuffle else None)
    for k, (_, test) in enumerate(splitter.split(y, y)):
        assigned[test] = k
    return assigned[groups]


def holdout(strata: Targets, groups: Array, evaluation: Evaluation, seed: int) -> Array:
    """Each row's role."""
    from sklearn.model_selection import train_test_split

    _need_clips(strata, 3 if evaluation.validation else 2, "a hold-out split. Add clips")
    y = strata.values
    held = {Role.TEST: evaluation.test, Role.VALIDATION: evaluation.validation}
    held = {role: share for role, share in held.items() if share}
    if _has_large_groups(groups, min(held.values())):
        shares = {Role.TRAIN: 1 - sum(held.values())} | held
        return np.array(list(shares))[_assign_groups(y, groups, list(shares.values()), seed)]
    roles = np.full(len(y), Role.TRAIN)
    for role, share in held.items():
        left, size = np.flatnonzero(roles == Role.TRAIN), int(np.ceil(share * len(y)))
        try:
            _, chosen = train_test_split(left, test_size=size, stratify=y[left], random_state=seed)
        except ValueError as error:
            raise InputError(
                f"Holding out {size} of {len(left)} clips leaves a part without some of the labels. "
                "Change evaluation.test or evaluation.validation."
            ) from error
        roles[chosen] = role
    if not (roles[groups] == Role.TEST).any():
        raise InputError("The hold-out split leaves no clip to test, as they are copies. Raise evaluation.test.")
    return roles[groups]


def _has_large_groups(groups: Array, smallest_share: float) -> bool:
    return np.bincount(groups).max() > max(_SMALL_GROUP, 0.1 * smallest_share * len(groups))


def _assign_groups(y: Array, groups: Array, shares: list[float], seed: int | None) -> Array:
    """Each row's part. The largest groups go first, each to the part that is shortest of its labels."""
    _, member = np.unique(groups, return_inverse=True)
    counts = np.zeros((member.max() + 1, y.max() + 1))
    np.add.at(counts, (member, y), 1)
    if len(counts) < len(shares):
        raise InputError(
            f"Copies and overlapping segments join the clips into {len(counts)} groups, too few for {len(shares)} "
            "parts. Use segments that do not overlap, fewer folds, or split: column with a fold for each stretch."
        )
    order = np.arange(len(counts)) if seed is None else np.random.default_rng(seed).permutation(len(counts))
    order = order[np.argsort(-counts[order].sum(axis=1), kind="stable")]
    wanted = np.outer(shares, counts.sum(axis=0))
    given = np.zeros_like(wanted)
    parts = np.zeros(len(counts), dtype=int)
    for group in order:
        fullness = (given / wanted) @ counts[group]
        totals = given.sum(axis=1) / wanted.sum(axis=1)
        parts[group] = np.lexsort((totals, fullness))[0]
        given[parts[group]] += counts[group]
    if not given.any(axis=1).all():
        raise InputError("Copies and overlapping segments leave a part of the split empty. Use fewer folds.")
    return parts[member]


def _need_clips(strata: Targets, least: int, purpose: str) -> None:
    if small := [
        f'"{name}" ({count})' for name, count in zip(strata.names, np.bincount(strata.values)) if count < least
    ]:
        raise InputError(f"Too few clips have the label {some(small)} for {purpose}, or leave it out with labels.drop.")
