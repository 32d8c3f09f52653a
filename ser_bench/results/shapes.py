"""What the JSON files of a results folder must hold. Further keys are allowed, since later versions add some."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Interval = Annotated[list[float], Field(min_length=2, max_length=2)]


class Shape(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class _Protocol(Shape):
    split: str
    task: str
    fit_on: str
    shuffle_labels: bool
    n_folds: int
    unseen_speakers: bool
    leaky: bool
    uses_test_audio: bool
    marks: list[str]
    description: str


class _Chance(Shape):
    accuracy: float
    uar: float


class _Intervals(Shape):
    level: float
    unit: str
    accuracy: Interval
    uar: Interval
    macro_f1: Interval


class _Detector(Shape):
    accuracy: float
    majority: float
    tpr: float | None
    fnr: float | None
    auc: float | None


class _Detectors(_Detector):
    interval: Interval
    per_class: dict[str, _Detector]


class _Scores(Shape):
    """What a run and a study's cell have in common."""

    corpus: str
    protocol: _Protocol
    accuracy: float
    uar: float
    macro_f1: float
    chance: _Chance
    confidence_intervals: _Intervals
    one_vs_rest: _Detectors | None = None

    @model_validator(mode="after")
    def _detectors_match_the_task(self) -> Self:
        expected = self.protocol.task == "one_vs_rest"
        if (expected and self.one_vs_rest is None) or (not expected and "one_vs_rest" in self.model_fields_set):
            raise ValueError("one_vs_rest does not go with protocol.task")
        return self


class _Label(Shape):
    support: int
    precision: float
    recall: float | None
    specificity: float | None
    f1: float
    auc: float | None


class _Fold(Shape):
    fold: str
    n: int
    accuracy: float
    uar: float
    macro_f1: float


class _Step(Shape):
    step: str
    branch: str
    mean: float
    min: int
    max: int


class _Paper(Shape):
    citation: str
    accuracy: float | None
    uar: float | None


class Metrics(_Scores):
    name: str
    n_clips: int
    n_speakers: int
    n_predictions: int
    n_skipped: int
    classes: list[str] = Field(min_length=1)
    precision: float
    specificity: float | None
    auc: float | None
    per_class: dict[str, _Label]
    per_fold: list[_Fold]
    features: list[_Step] = Field(min_length=1)
    tuned: list[dict[str, Any]]
    paper: _Paper


class _Cell(_Scores):
    folder: str = Field(pattern=r"^cells/\d+$")
    values: dict[str, Any]
    features: float


class Summary(Shape):
    kind: Literal["sweep", "audit"]
    name: str
    paper: _Paper
    cells: list[_Cell] = Field(min_length=1)
    best_on_test_data: int | None = None

    @model_validator(mode="after")
    def _an_audit_names_its_rows(self) -> Self:
        if self.kind == "audit" and not all(isinstance(cell.values.get("row"), str) for cell in self.cells):
            raise ValueError("a cell lacks values.row")
        return self


class _Versions(Shape):
    ser_bench: str = Field(alias="ser-bench", pattern=r"^\d+\.\d+")


class _Skipped(Shape):
    file: str


class Provenance(Shape):
    versions: _Versions
    corpus: str
    hardware: dict[str, Any]
    weights: dict[str, Any]
    sample_rate: int | None
    skipped: list[_Skipped]
