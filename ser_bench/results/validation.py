"""Reading a results folder's JSON files, and refusing those that are damaged. Further keys are allowed."""

import functools
import json
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from ser_bench.core.metrics import FORMAT, Scored, strict
from ser_bench.errors import InputError, some
from ser_bench.evaluation.summary import task_of

Shape = TypeVar("Shape")
_Versions = TypedDict("_Versions", {"ser-bench": Annotated[str, Field(pattern=r"^\d+\.\d+")]})


@strict
class _Skipped(TypedDict):
    file: str


@strict
class Provenance(TypedDict):
    versions: _Versions
    corpus: str
    hardware: dict[str, Any]
    weights: dict[str, Any]
    sample_rate: int | None
    skipped: list[_Skipped]


def read_json(path: Path, shape: type[Shape]) -> Shape:
    try:
        content = json.loads(path.read_bytes(), parse_constant=_refuse_constant)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged.") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} is damaged: it is no JSON object.")
    if content.get("format", FORMAT) != FORMAT:
        raise InputError(f"{path} has format {content['format']}, and this serbench reads {FORMAT}. Upgrade it.")
    try:
        _adapter(shape).validate_python(content)  # type: ignore[arg-type]
    except ValidationError as error:
        keys = [".".join(map(str, fault["loc"])) for fault in error.errors()]
        raise InputError(f"{path} is damaged. Missing or wrong: {some(keys)}.") from error
    return content  # type: ignore[return-value]


def require_scores(path: Path, scored: Scored) -> None:
    """Each score of its task must be there, in numbers."""
    try:
        scores = task_of(scored).scores
    except InputError as error:
        raise InputError(f"{path} is damaged, or from a later serbench: {error}") from error
    for score in scores:
        try:
            estimate = score.read(scored)
            figures = estimate.value, estimate.low, estimate.high, estimate.chance or 0
            if not all(type(figure) in (int, float) for figure in figures):
                raise ValueError(figures)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged. Missing or wrong: {score.name}.") from error


@functools.cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no number")
