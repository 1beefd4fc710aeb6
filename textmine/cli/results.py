"""What `textmine run` prints: the main figures of `results.json`."""

from typing import Any

from .terminal import print_table, printable

_MOST_LABELS = 20


def print_results(results: dict[str, Any]) -> None:
    runs, data, evaluate = results["runs"], results["data"], results["recipe"]["evaluate"]
    first = runs[0]
    how = (
        f"tested on {data['test']:,} others"
        if data["test"]
        else f"mean of {evaluate['rounds']} splits that hold out {evaluate['test_share']:.0%}"
    )
    header = [*first["metrics"], "fit s", "classify s"]
    print_table(
        f"{data['train']:,} documents, {data['labels']:,} labels; {how}",
        ["", *header],
        ([run["name"], *_figures(run)] for run in runs),
    )
    _print_labels(first)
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
    for note in results["notes"]:
        print(f"Note: {printable(note)}")


def _figures(run: dict[str, Any]) -> list[float]:
    return [*run["metrics"].values(), *run["seconds"].values()]


def _print_labels(run: dict[str, Any]) -> None:
    labels = sorted(run["labels"], key=lambda label: -label["documents"])
    cut = f", the {_MOST_LABELS} commonest of {len(labels):,}" if len(labels) > _MOST_LABELS else ""
    errors = sorted(
        (c for c in run["confusion"] if c["given"] != c["gold"]), key=lambda c: -c["documents"]
    )
    mistaken = {
        c["gold"]: f"{c['given'] or 'no label'} ({c['documents']:,})" for c in reversed(errors)
    }
    print_table(
        f"By label, for {run['name']}{cut}",
        ["", "tested", "precision", "recall", "F1", "most often taken for"],
        (
            [
                label["id"],
                label["documents"],
                *(label["metrics"][name] for name in ("precision", "recall", "macro-f1")),
                mistaken.get(label["id"], ""),
            ]
            for label in labels[:_MOST_LABELS]
        ),
    )


def _print_complexity(runs: list[dict[str, Any]]) -> None:
    shares = ("scc_share", "scc_share_right", "scc_share_wrong")
    print_table(
        "Content complexity: the share of documents with one significant topic (SCC)",
        ["", "of all", "of right answers", "of wrong answers"],
        ([run["name"], *(run["complexity"]["all"][s] for s in shares)] for run in runs),
    )
