"""`report.html`: what a manager asks first, then the figures."""

from collections import Counter
from collections.abc import Iterator

from markupsafe import Markup

from ...corpus.labels import NONE
from ...evaluation.results import LabelFigures, Results, Run
from ...models.outcome import ConfidenceBin
from .. import charts
from ..templates import render_template
from .exhibits import Cell, Exhibits

_MATRIX_LABELS = 20
_LISTED_CONFUSIONS = 15
_LEAST_TESTED = 5
"""With fewer test documents, a label's figures are mostly chance."""
_WEAK_F1, _WEAKEST = 0.95, 3


def render(results: Results, exhibits: Exhibits) -> str:
    run = results.runs[0]
    labels = sorted(run.labels, key=lambda label: -label.documents)
    counts = {(cell.gold, cell.given): cell.documents for cell in run.confusion}
    totals: Counter[str] = Counter()
    for cell in run.confusion:
        totals[cell.gold] += cell.documents
    shown = [label.id for label in labels[:_MATRIX_LABELS] if label.documents]
    matrix = [*shown, NONE] if NONE in totals else shown
    unanswered = any(given is None for _, given in counts)
    columns: list[str | None] = [*matrix, None] if unanswered else [*matrix]
    mix_ups: list[Cell] = [(gold, given) for gold, given in counts if given not in (gold, None)]
    confusions = sorted(mix_ups, key=lambda cell: -counts[cell])[:_LISTED_CONFUSIONS]
    in_matrix = [(gold, given) for gold, given in counts if gold in matrix and given in columns]
    cells = list(dict.fromkeys([*in_matrix, *confusions]))
    behind, errors = exhibits.documents(cells)
    weakest = _weakest(labels)
    advice = list(_advice(results, weakest, confusions, exhibits.losses))
    return render_template(
        "report/report.html",
        **vars(results),
        run=run,
        labels=labels,
        counts=counts,
        totals=totals,
        shown=shown,
        matrix=matrix,
        columns=columns,
        confusions=confusions,
        cells=dict(zip(cells, enumerate(behind), strict=True)),
        errors=errors,
        weakest=weakest,
        advice=advice or ["Test it on newer documents before relying on it."],
        top_words=exhibits.top_words(),
        curves=_curves(results.runs),
        reliability=exhibits.reliability,
        reliability_chart=exhibits.reliability and _reliability_chart(exhibits.reliability),
    )


def _weakest(labels: list[LabelFigures]) -> list[LabelFigures]:
    def f1(label: LabelFigures) -> float:
        return label.metrics["macro-f1"] or 0

    tested = [label for label in labels if label.documents >= _LEAST_TESTED] or labels
    return sorted((label for label in tested if f1(label) < _WEAK_F1), key=f1)[:_WEAKEST]


def _reliability_chart(bins: list[ConfidenceBin]) -> Markup:
    measured = [(each.confidence, each.right) for each in bins]
    ideal = [(0, 0), (1, 1)]
    return charts.lines([measured, ideal], "confidence", "share right", range=(0, 1), xrange=(0, 1))


def _curves(runs: list[Run]) -> list[Markup]:
    if not runs[0].curve:
        return []
    metric = next(iter(runs[0].metrics))
    quality = [[(p.size, p.metrics[metric] or 0) for p in run.curve] for run in runs]
    seconds = [[(p.size, p.seconds.fit + p.seconds.classify) for p in run.curve] for run in runs]
    return [
        charts.lines(quality, "documents", metric),
        charts.lines(seconds, "documents", "seconds to fit and classify"),
    ]


def _better_run(runs: list[Run], losses: set[str]) -> Run | None:
    """The run that beats the first by most on the first metric, if that is beyond the noise."""
    metric = next(iter(runs[0].metrics), "")
    sign = -1 if metric in losses else 1
    gains = {}
    for place, run in enumerate(runs):
        difference = run.differences.get(metric)
        if difference and not difference.within_noise and sign * difference.value > 0:
            gains[place] = sign * difference.value
    return runs[max(gains, key=gains.__getitem__)] if gains else None


def _advice(
    results: Results, weakest: list[LabelFigures], confusions: list[Cell], losses: set[str]
) -> Iterator[str]:
    """What to do next, most useful first."""
    names = results.names
    if better := _better_run(results.runs, losses):
        yield f"Switch to {better.name}, which is ahead by more than the noise."
    if confusions:
        gold, given = (names[label or NONE] for label in confusions[0])
        remedy = "If people would disagree too, merge the two or sharpen their definitions."
        if gold == NONE:
            remedy = "Label more like them as (none)."
        yield f"Read the “{gold}” documents that were taken for “{given}”. {remedy}"
    if not results.data.train:
        yield (
            "Label some documents, with `textmine suggest` or in the workbench. From 50 on, "
            "accuracy can be estimated."
        )
        if results.keywords.tables:
            yield (
                "Replace the keywords that match nothing or nearly everything, and add the "
                "suggested ones that fit."
            )
    elif weakest:
        yield (
            f"Label more documents, above all for “{names[weakest[0].id]}”. `textmine suggest` "
            "picks the most useful."
        )
    if results.decision.calibrated and results.decision.threshold is None:
        yield (
            "To answer only when sure and pass the rest to a person, set `decision: "
            "{min_precision: 0.95}`."
        )
