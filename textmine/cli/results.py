"""What `run`, `evaluate` and `check` print: the main figures of their results."""

from collections import Counter
from collections.abc import Sequence

from ..base.errors import excerpt, printable
from ..corpus.labels import NONE
from ..evaluation.results import (
    Assessed,
    Assessment,
    Changed,
    Figures,
    Findings,
    Measured,
    Results,
    Run,
)
from .terminal import print_notes, print_overview, print_table

_MOST_LABELS, _MOST_FINDINGS = 20, 30
_EXCERPT = 60
_BASELINE = "always the commonest"


def print_results(results: Results) -> None:
    print_overview(results.reading)
    if results.runs[0].metrics:
        _print_measures(results)
    if coverage := results.coverage:
        sizes = sorted(coverage.documents.items(), key=lambda item: -item[1])
        print_table(
            f"Nothing is labelled, so nothing is measured. Of {coverage.read:,} documents"
            f"{' that mention the focus' if results.recipe['focus'] else ''}, "
            f"{coverage.answered:.0%} get a concept",
            ["concept", "documents", "documents with its keywords"],
            [[results.names[label], size, coverage.matched.get(label)] for label, size in sizes],
            _MOST_LABELS,
        )
    for run in results.runs:
        for table in run.diagnostics:
            print_table(f"{run.name}: {table.title}", table.columns, table.rows, _MOST_LABELS)
    print_notes(results.notes)


def print_assessment(assessment: Assessment) -> None:
    runs: list[Assessed] = [assessment]
    if assessment.against:
        runs.append(assessment.against)
    print_table(
        f"{assessment.documents:,} labelled documents",
        ["", "fingerprint", *assessment.metrics, "answered"],
        [
            *([run.name, run.fingerprint, *_with_margins(run), run.answered] for run in runs),
            [_BASELINE, "", *_baseline(assessment), None],
        ],
    )
    _print_noise(runs)
    _print_labels(assessment, assessment.names)
    if assessment.changed is not None:
        _print_changes(assessment.changed, runs, assessment.names)
    print_notes(assessment.notes)


def print_findings(findings: Findings, everything: bool) -> None:
    data = findings.data
    print_overview(findings.reading, everything)
    print(
        f"The recipe is valid: {findings.model} with the {findings.tokenizer} tokenizer and "
        f"{findings.labels:,} labels."
    )
    print(
        f"Documents: {data.train:,} labelled, {data.unlabelled:,} unlabelled, "
        f"{data.test:,} to test on."
    )
    if data.none:
        print(f"Documents labelled {NONE}: {data.none:,}.")
    if findings.unmatched is not None:
        print(f"Documents that match no keyword: {findings.unmatched:.0%}.")
    print()
    for table in findings.tables:
        print_table(*table, None if everything else _MOST_FINDINGS)
    print_notes(findings.notes)


def _print_measures(results: Results) -> None:
    runs, data, evaluate = results.runs, results.data, results.recipe["evaluate"]
    first = runs[0]
    if data.test:
        how = f"tested on {data.test:,} others"
    elif evaluate["split_by"]:
        how = "tested on the latest"
    else:
        how = f"mean of {evaluate['rounds']} splits that hold out {evaluate['test_share']:.0%}"
    unlabelled = f" and {data.unlabelled:,} unlabelled" if data.unlabelled else ""
    header = [*first.metrics, "fit s", "classify s"]
    print_table(
        f"{data.train:,} labelled{unlabelled} documents, {data.labels:,} labels; {how}",
        ["", *header],
        [
            *([run.name, *_with_margins(run), *_seconds(run)] for run in runs),
            [_BASELINE, *_baseline(first), None, None],
        ],
    )
    _print_noise(runs)
    _print_labels(first, results.names)
    if first.curve:
        rows = (
            ["" if place else run.name, point.size, *point.metrics.values(), *_seconds(point)]
            for run in runs
            for place, point in enumerate(run.curve)
        )
        print_table("Learning curves", ["", "documents", *header], rows)
    if first.complexity:
        _print_complexity(runs)


def _print_changes(changed: list[Changed], runs: list[Assessed], names: dict[str, str]) -> None:
    def named(labels: list[str]) -> str:
        return ", ".join(names.get(label, label) for label in labels)

    counts = Counter(document.change for document in changed)
    worse_first = sorted(changed, key=lambda document: document.change, reverse=True)
    print_table(
        f"{len(changed):,} documents changed: {counts['better']:,} for the better, "
        f"{counts['worse']:,} for the worse",
        ["id", "", "gold", *(run.name for run in runs), "text"],
        (
            [d.id, d.change, *map(named, (d.gold, d.labels, d.against)), excerpt(d.text, _EXCERPT)]
            for d in worse_first
        ),
        _MOST_LABELS,
    )


def _print_noise(runs: Sequence[Run | Assessed]) -> None:
    for run in runs[1:]:
        if same := ", ".join(name for name, d in run.differences.items() if d.within_noise):
            print(
                printable(
                    f"{run.name} differs from {runs[0].name} only within the noise on {same}."
                )
            )
    print("± is a 95% interval.\n")


def _with_margins(run: Figures) -> list[str | None]:
    cells: list[str | None] = []
    for metric, value in run.metrics.items():
        if value is None or metric not in run.intervals:
            cells.append(None)
            continue
        low, high = run.intervals[metric]
        cells.append(f"{value:.3f} ±{max(value - low, high - value):.3f}")
    return cells


def _baseline(run: Figures) -> list[str | None]:
    return [None if value is None else f"{value:.3f}" for value in run.baseline.values()]


def _seconds(run: Measured) -> list[float]:
    return [run.seconds.fit, run.seconds.classify]


def _print_labels(run: Run | Assessed, names: dict[str, str]) -> None:
    errors = [cell for cell in run.confusion if cell.given != cell.gold]
    taken_for: dict[str, str] = {}
    for cell in sorted(errors, key=lambda cell: -cell.documents):
        given = "no label" if cell.given is None else names[cell.given]
        taken_for.setdefault(cell.gold, f"{given} ({cell.documents:,})")
    rows = [
        [
            names[label.id],
            label.documents,
            *(label.metrics[name] for name in ("precision", "recall", "macro-f1")),
            taken_for.get(label.id, ""),
        ]
        for label in sorted(run.labels, key=lambda label: -label.documents)
    ]
    if none := {cell.given: cell.documents for cell in run.confusion if cell.gold == NONE}:
        tested = sum(none.values())
        recall = none.get(NONE, 0) / tested
        rows.insert(0, [NONE, tested, None, recall, None, taken_for.get(NONE, "")])
    header = ["", "tested", "precision", "recall", "F1", "most often taken for"]
    print_table(f"By label, for {run.name}", header, rows, _MOST_LABELS)


def _print_complexity(runs: list[Run]) -> None:
    shares = {run.name: run.complexity.all for run in runs if run.complexity}
    print_table(
        "Content complexity: the share of documents with one significant topic (SCC)",
        ["", "of all", "of right answers", "of wrong answers"],
        ([name, s.scc_share, s.scc_share_right, s.scc_share_wrong] for name, s in shares.items()),
    )
