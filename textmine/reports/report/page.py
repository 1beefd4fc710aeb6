"""`report.html`: what a manager asks first, then the figures."""

from typing import Any

from markupsafe import Markup

from .. import charts
from ..templates import render_template
from .exhibits import MATRIX_LABELS, Exhibits

_LEAST_TESTED = 5
_LISTED_CONFUSIONS = 15


def render(results: dict[str, Any], exhibits: Exhibits) -> str:
    run = results["runs"][0]
    labels = sorted(run["labels"], key=lambda label: -label["documents"])
    counts = {(cell["gold"], cell["given"]): cell["documents"] for cell in run["confusion"]}
    matrix = [label["id"] for label in labels[:MATRIX_LABELS] if label["documents"]]
    columns = [*matrix, *[None] * any(given is None for _, given in counts)]
    confusions = sorted((c for c in counts if c[1] not in (c[0], None)), key=lambda c: -counts[c])[
        :_LISTED_CONFUSIONS
    ]
    cells = list(
        dict.fromkeys([*(c for c in counts if c[0] in matrix and c[1] in columns), *confusions])
    )
    behind, errors = exhibits.documents(cells)
    tested = [label for label in labels if label["documents"] >= _LEAST_TESTED] or labels
    weakest = sorted(
        (label for label in tested if label["metrics"]["macro-f1"] < 0.95),
        key=lambda label: label["metrics"]["macro-f1"],
    )[:3]

    return render_template(
        "report/report.html",
        **results,
        run=run,
        labels=labels,
        counts=counts,
        matrix=matrix,
        columns=columns,
        confusions=confusions,
        cells={
            cell: (number, documents)
            for number, (cell, documents) in enumerate(zip(cells, behind, strict=True))
        },
        errors=errors,
        weakest=weakest,
        advice=_advice(results, weakest, confusions, exhibits.losses),
        top_words=exhibits.top_words(),
        curves=_curves(results["runs"]),
        reliability=exhibits.reliability,
        reliability_chart=exhibits.reliability
        and charts.lines(
            [[point[:2] for point in exhibits.reliability], [(0, 0), (1, 1)]],
            "confidence",
            "share right",
            range=(0, 1),
            xrange=(0, 1),
        ),
    )


def _curves(runs: list[dict[str, Any]]) -> list[Markup]:
    if not runs[0]["curve"]:
        return []
    metric = next(iter(runs[0]["metrics"]))
    quality = [[(p["size"], p["metrics"][metric] or 0) for p in run["curve"]] for run in runs]
    seconds = [[(p["size"], sum(p["seconds"].values())) for p in run["curve"]] for run in runs]
    return [
        charts.lines(quality, "documents", metric),
        charts.lines(seconds, "documents", "seconds to fit and classify"),
    ]


def _advice(
    results: dict[str, Any], weakest: list[Any], confusions: list[Any], losses: set[str]
) -> list[str]:
    """What to do next, most useful first."""
    runs, names, data, advice = results["runs"], results["names"], results["data"], []
    if metric := next(iter(runs[0]["metrics"]), None):
        sign = -1 if metric in losses else 1
        ahead = [
            r
            for r in runs[1:]
            if (d := r["differences"].get(metric))
            and sign * d["value"] > 0
            and not d["within_noise"]
        ]
        if ahead:
            best = max(ahead, key=lambda run: sign * run["metrics"][metric])
            advice.append(f"Switch to {best['name']}, which is ahead by more than the noise.")
    if confusions:
        gold, given = (names[label] for label in confusions[0])
        advice.append(
            f"Read the “{gold}” documents that were taken for “{given}”. If people would disagree "
            "too, merge the two or sharpen their definitions."
        )
    if not data["train"]:
        advice.append(
            "Label some documents, with `textmine suggest` or in the workbench. From 50 on, "
            "accuracy can be estimated."
        )
        if results["keywords"]["tables"]:
            advice.append(
                "Replace the keywords that match nothing or nearly everything, and add the "
                "suggested ones that fit."
            )
    elif weakest:
        advice.append(
            f"Label more documents, above all for “{names[weakest[0]['id']]}”. `textmine suggest` "
            "picks the most useful."
        )
    if results["decision"]["calibrated"] and results["decision"]["threshold"] is None:
        advice.append(
            "To answer only when sure and pass the rest to a person, set `decision: "
            "{min_precision: 0.95}`."
        )
    return advice or ["Test it on newer documents before relying on it."]
