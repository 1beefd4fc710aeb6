"""What `run`, `evaluate` and `check` find. `as_json` gives the form that the manual describes."""

from __future__ import annotations

from dataclasses import dataclass, field, is_dataclass
from typing import Any

from ..base.notes import Note
from ..corpus.overview import Overview
from ..models.contracts import Table


@dataclass
class LabelFigures:
    """Its numbers of documents are sums over the rounds."""

    id: str
    documents: int
    given: int
    right: int
    metrics: dict[str, float | None]


@dataclass
class Confusion:
    gold: str
    given: str | None
    documents: int


@dataclass
class Difference:
    """Of a metric, from the first run's."""

    value: float
    margin: float
    within_noise: bool


@dataclass
class Shares:
    """Documents of straightforward (SCC) and high (HCC) content complexity."""

    id: str | None
    """Their gold label, or None for all."""
    right_scc: int
    right_hcc: int
    wrong_scc: int
    wrong_hcc: int
    scc_share: float | None
    scc_share_right: float | None
    scc_share_wrong: float | None


@dataclass
class Complexity:
    all: Shares
    labels: list[Shares]


@dataclass
class Seconds:
    fit: float
    classify: float


@dataclass(kw_only=True)
class Figures:
    """One model's answers on some documents. With nothing to test on, all are empty."""

    metrics: dict[str, float | None] = field(default_factory=dict)
    rounds: dict[str, list[float | None]] = field(default_factory=dict)
    baseline: dict[str, float | None] = field(default_factory=dict)
    """The metrics of always giving the commonest label."""
    answered: float | None = None
    labels: list[LabelFigures] = field(default_factory=list)
    confusion: list[Confusion] = field(default_factory=list)
    intervals: dict[str, list[float]] = field(default_factory=dict)
    differences: dict[str, Difference] = field(default_factory=dict)


@dataclass(kw_only=True)
class Measured(Figures):
    """The figures of a model that was fitted for the purpose."""

    train_documents: int = 0
    seconds: Seconds = field(default_factory=lambda: Seconds(0, 0))
    complexity: Complexity | None = None


@dataclass(kw_only=True)
class CurvePoint(Measured):
    size: int


@dataclass(kw_only=True)
class Run(Measured):
    """One of a recipe's pairs."""

    name: str
    model: str
    classifier: str
    options: dict[str, Any]
    curve: list[CurvePoint]
    diagnostics: list[Table]


@dataclass
class Sizes:
    """Numbers of documents."""

    train: int
    unlabelled: int
    test: int
    none: int
    """Those of `train` and `test` that are labelled (none)."""


@dataclass
class DataFigures(Sizes):
    labels: int
    read_seconds: float


@dataclass
class Coverage:
    """What a model makes of unlabelled documents."""

    read: int
    """How many there are, without any that never mention the focus."""
    answered: float
    documents: dict[str, int]
    matched: dict[str, int]
    """For each concept, the documents that hold one of its keywords."""


@dataclass
class KeywordFindings:
    unmatched: float | None
    tables: list[Table]


@dataclass
class DecisionFigures:
    calibrated: bool
    threshold: float | None
    answered: float | None


@dataclass
class Candidate:
    """One point of a search."""

    values: dict[str, Any]
    metric: str
    value: float
    chosen: bool = False


@dataclass
class Results:
    textmine: str
    runs: list[Run]
    data: DataFigures
    reading: Overview
    names: dict[str, str]
    coverage: Coverage | None
    keywords: KeywordFindings
    decision: DecisionFigures
    notes: list[Note]
    recipe: dict[str, Any]
    search: list[Candidate]


@dataclass
class Changed:
    """A document on which two saved models differ."""

    id: str
    gold: list[str]
    labels: list[str]
    against: list[str]
    text: str
    change: str = "neither"


@dataclass(kw_only=True)
class Assessed(Figures):
    """A saved model."""

    name: str
    fingerprint: str


@dataclass(kw_only=True)
class Assessment(Assessed):
    """The first of one or two saved models, with what concerns both."""

    documents: int
    names: dict[str, str]
    notes: list[Note]
    against: Assessed | None = None
    changed: list[Changed] | None = None


@dataclass
class Findings:
    """Of `check`."""

    model: str
    tokenizer: str
    data: Sizes
    reading: Overview
    labels: int
    unmatched: float | None
    tables: list[Table]
    notes: list[Note]


def as_json(value: Any) -> Any:
    """Plain values, with the notes in English."""
    if isinstance(value, Note):
        return str(value)
    if isinstance(value, Table):
        return value._asdict()
    if isinstance(value, Overview):
        return value.as_json()
    if is_dataclass(value):
        return as_json(vars(value))
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    return list(map(as_json, value)) if isinstance(value, list) else value
