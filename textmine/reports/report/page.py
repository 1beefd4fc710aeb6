"""`report.html`: what a manager asks first, then the figures."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...base.errors import some
from ...corpus.account import short_name
from ...corpus.labels import NONE
from ...evaluation.results import CurvePoint, LabelFigures, Results, Run
from ...models.outcome import ConfidenceBin
from .. import charts
from ..listing import link
from ..templates import render_template
from .exhibits import Cell, Exhibits

_MATRIX_LABELS = 12
"""So many fit on A4. The rest share a row and a column."""
_OTHERS = ""
_LEAST_TESTED = 5
"""With fewer test documents, a label's figures are mostly chance."""
_WEAK_F1, _WEAKEST = 0.95, 3


def render(results: Results, exhibits: Exhibits) -> str:
    run, names = results.runs[0], results.names
    labels = sorted(run.labels, key=lambda label: -label.documents)
    counts: dict[Cell, int] = {(cell.gold, cell.given): cell.documents for cell in run.confusion}
    errors = sorted((cell for cell in counts if cell[0] != cell[1]), key=lambda c: -counts[c])
    mix_ups: list[Cell] = [(gold, given) for gold, given in errors if given is not None]
    listed, mistakes = exhibits.documents(list(counts))
    titles = [
        f"{names[gold]}, answered with {names.get(given or '', 'no label')}"
        for gold, given in counts
    ]
    weakest = _weakest(labels)
    advice = list(_advice(results, weakest, mix_ups, exhibits.losses))
    files = (file for account in results.reading.accounts.values() for file in account.rows)
    return render_template(
        "report/report.html",
        **vars(results),
        source=some(dict.fromkeys(map(short_name, files)), 3),
        run=run,
        answers=exhibits.answers,
        labels=labels,
        label_sizes=dict(results.reading.labels),
        counts=counts,
        links={cell: link(counts[cell], [k]) for k, cell in enumerate(counts)},
        matrix=_matrix(labels, counts),
        errors=errors,
        error_count=sum(counts[cell] for cell in errors),
        mistakes=mistakes,
        listed={
            "names": [titles],
            "documents": listed,
            "shown": "This page has {n} of them.",
            "rest": "`textmine predict` on the labelled files gives every answer.",
        },
        weakest=weakest,
        advice=advice or ["Test it on newer documents before relying on it."],
        top_words=exhibits.top_words(),
        curves=_curves(results.runs),
        reliability=exhibits.reliability,
        reliability_chart=exhibits.reliability and _reliability_chart(exhibits.reliability),
    )


class _Matrix(NamedTuple):
    rows: list[str]
    columns: list[str | None]
    counts: Counter[Cell]
    totals: Counter[str]
    errors_among_others: int


def _matrix(labels: list[LabelFigures], counts: dict[Cell, int]) -> _Matrix:
    """Every test is in it, however many labels there are."""
    named = [label.id for label in labels[:_MATRIX_LABELS]]
    merged: Counter[Cell] = Counter()
    totals: Counter[str] = Counter()
    hidden = 0
    for (gold, given), count in counts.items():
        row = gold if gold in (*named, NONE) else _OTHERS
        column = given if given in (*named, NONE, None) else _OTHERS
        totals[row] += count
        if row == column == _OTHERS and gold != given:
            hidden += count
        else:
            merged[row, column] += count
    rest = [_OTHERS] if len(labels) > len(named) else []
    rows = [*named, *rest, *([NONE] if NONE in totals else [])]
    unanswered = [None] if any(given is None for _, given in counts) else []
    return _Matrix(rows, [*rows, *unanswered], merged, totals, hidden)


def _weakest(labels: list[LabelFigures]) -> list[LabelFigures]:
    def f1(label: LabelFigures) -> float:
        return label.metrics["macro-f1"] or 0

    tested = [label for label in labels if label.documents >= _LEAST_TESTED]
    tested = tested or [label for label in labels if label.documents]
    return sorted((label for label in tested if f1(label) < _WEAK_F1), key=f1)[:_WEAKEST]


def _reliability_chart(bins: list[ConfidenceBin]) -> charts.Chart:
    measured = [(each.confidence, charts.Value(each.right, f"{each.right:.0%}")) for each in bins]
    ideal = [(end, charts.Value(end)) for end in (0.0, 1.0)]
    return charts.lines("The share that is right, by confidence", [measured, ideal], True, True)


def _curves(runs: list[Run]) -> list[charts.Chart]:
    if not runs[0].curve:
        return []

    def chart(title: str, measure: Callable[[CurvePoint], float]) -> charts.Chart:
        series = [
            [(p.train_documents, charts.Value(measure(p), f"{measure(p):.3f}")) for p in run.curve]
            for run in runs
        ]
        return charts.lines(f"{title}, by training documents", series, False, False)

    metric = next(iter(runs[0].metrics))
    return [
        chart(metric, lambda point: point.metrics[metric] or 0),
        chart("Seconds to fit and classify", lambda p: p.seconds.fit + p.seconds.classify),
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
    decision = results.recipe["decision"]
    if results.decision.calibrated and not (decision["threshold"] or decision["min_precision"]):
        yield (
            "To answer only when sure and pass the rest to a person, set `decision: "
            "{min_precision: 0.95}`."
        )
