"""What `run` and `evaluate` print: the main figures of their results."""

from collections import Counter
from typing import Any

from ..base.errors import excerpt, printable
from .terminal import print_table

_MOST_LABELS = 20


def print_results(results: dict[str, Any]) -> None:
    if results["runs"][0]["metrics"]:
        _print_measures(results)
    if coverage := results["coverage"]:
        sizes = sorted(coverage["documents"].items(), key=lambda item: -item[1])
        print_table(
            f"Nothing is labelled, so nothing is measured. Of {results['data']['unlabelled']:,} "
            f"documents, {coverage['answered']:.0%} get a concept",
            ["concept", "documents"],
            [[results["names"][label], size] for label, size in sizes],
            _MOST_LABELS,
        )
    for run in results["runs"]:
        for table in run["diagnostics"]:
            print_table(
                f"{run['name']}: {table['title']}", table["columns"], table["rows"], _MOST_LABELS
            )
    for note in results["notes"]:
        print(f"Note: {printable(note)}")


def _print_measures(results: dict[str, Any]) -> None:
    runs, data, evaluate = results["runs"], results["data"], results["recipe"]["evaluate"]
    first = runs[0]
    how = (
        f"tested on {data['test']:,} others"
        if data["test"]
        else "tested on the latest"
        if evaluate["split_by"]
        else f"mean of {evaluate['rounds']} splits that hold out {evaluate['test_share']:.0%}"
    )
    unlabelled = f" and {data['unlabelled']:,} unlabelled" if data["unlabelled"] else ""
    header = [*first["metrics"], "fit s", "classify s"]
    print_table(
        f"{data['train']:,} labelled{unlabelled} documents, {data['labels']:,} labels; {how}",
        ["", *header],
        (
            [run["name"], *(_with_margin(run, m) for m in run["metrics"]), *run["seconds"].values()]
            for run in runs
        ),
    )
    _print_noise(runs)
    _print_labels(first, results["names"])
    if first["curve"]:
        print_table(
            "Learning curves",
            ["", "documents", *header],
            (
                ["" if place else run["name"], point["size"], *_figures(point)]
                for run in runs
                for place, point in enumerate(run["curve"])
            ),
        )
    if first["complexity"]:
        _print_complexity(runs)


def print_assessment(results: dict[str, Any]) -> None:
    runs, names = [results, *filter(None, [results.get("against")])], results["names"]
    print_table(
        f"{results['documents']:,} labelled documents",
        ["", "fingerprint", *results["metrics"], "answered"],
        (
            [
                r["name"],
                r["fingerprint"],
                *(_with_margin(r, m) for m in r["metrics"]),
                r["answered"],
            ]
            for r in runs
        ),
    )
    _print_noise(runs)
    _print_labels(results, names)
    if (changed := results.get("changed")) is not None:
        counts = Counter(document["change"] for document in changed)
        print_table(
            f"{len(changed):,} documents changed: {counts['better']:,} for the better, "
            f"{counts['worse']:,} for the worse",
            ["id", "", "gold", *(run["name"] for run in runs), "text"],
            (
                [
                    d["id"],
                    d["change"],
                    *(
                        ", ".join(names.get(i, i) for i in d[k])
                        for k in ("gold", "labels", "against")
                    ),
                    excerpt(d["text"], 60),
                ]
                for d in sorted(changed, key=lambda d: d["change"], reverse=True)
            ),
            _MOST_LABELS,
        )
    for note in results["notes"]:
        print(f"Note: {printable(note)}")


def _print_noise(runs: list[dict[str, Any]]) -> None:
    for run in runs[1:]:
        if same := [name for name, d in run["differences"].items() if d["within_noise"]]:
            print(
                printable(
                    f"{run['name']} differs from {runs[0]['name']} only within the noise on "
                    f"{', '.join(same)}."
                )
            )
    print("± is a 95% interval.\n")


def _with_margin(run: dict[str, Any], metric: str) -> str | None:
    if metric not in run["intervals"]:
        return None
    value, (low, high) = run["metrics"][metric], run["intervals"][metric]
    return f"{value:.3f} ±{max(value - low, high - value):.3f}"


def _figures(run: dict[str, Any]) -> list[float]:
    return [*run["metrics"].values(), *run["seconds"].values()]


def _print_labels(run: dict[str, Any], names: dict[str, str]) -> None:
    labels = sorted(run["labels"], key=lambda label: -label["documents"])
    errors = sorted(
        (c for c in run["confusion"] if c["given"] != c["gold"]), key=lambda c: -c["documents"]
    )
    mistaken = {
        c["gold"]: f"{names.get(c['given'], 'no label')} ({c['documents']:,})"
        for c in reversed(errors)
    }
    print_table(
        f"By label, for {run['name']}",
        ["", "tested", "precision", "recall", "F1", "most often taken for"],
        (
            [
                names[label["id"]],
                label["documents"],
                *(label["metrics"][name] for name in ("precision", "recall", "macro-f1")),
                mistaken.get(label["id"], ""),
            ]
            for label in labels
        ),
        _MOST_LABELS,
    )


def _print_complexity(runs: list[dict[str, Any]]) -> None:
    shares = ("scc_share", "scc_share_right", "scc_share_wrong")
    print_table(
        "Content complexity: the share of documents with one significant topic (SCC)",
        ["", "of all", "of right answers", "of wrong answers"],
        ([run["name"], *(run["complexity"]["all"][s] for s in shares)] for run in runs),
    )
