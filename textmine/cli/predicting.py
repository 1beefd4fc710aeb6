"""The commands that apply a saved model to documents."""

import json
from contextlib import nullcontext
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..base import progress
from ..base.errors import TextmineError
from ..corpus.files import refuse_overwrite, suffix
from .arguments import (
    AsJson,
    Encoding,
    Html,
    IdColumn,
    Inputs,
    Location,
    ModelFile,
    PluginFiles,
    Scheduler,
    TextColumns,
    output_option,
)

if TYPE_CHECKING:
    from ..corpus.corpus import Corpus
    from ..pipeline.pipeline import Pipeline


def predict(
    model_file: ModelFile,
    inputs: Inputs,
    output: Annotated[
        Location | None,
        output_option(
            "A .jsonl, .csv, .tsv, .xlsx or .parquet file; by default JSONL on stdout.",
        ),
    ] = None,
    top: Annotated[
        int | None,
        Option(min=1, metavar="K", help="Give the K best labels, whatever the thresholds."),
    ] = None,
    explained: Annotated[
        bool, Option("--explain", help="Add the words behind each answer.")
    ] = False,
    column: Annotated[
        str | None,
        Option("--as", metavar="COLUMN", help="Write only the labels' names, as one more column."),
    ] = None,
    threshold: Annotated[float | None, Option(help="Give no label below this confidence.")] = None,
    min_precision: Annotated[
        float | None, Option(help="Answer only as often as keeps this precision.")
    ] = None,
    max_labels: Annotated[int | None, Option(help="The most labels for a document.")] = None,
    never: Annotated[list[str] | None, Option(help="A label that is never given.")] = None,
    text: TextColumns = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    html: Html = None,
    plugins: PluginFiles = None,
    scheduler: Scheduler = None,
) -> None:
    """Label documents with a saved model. The options override the recipe's decision."""
    from ..base.cluster import connected
    from ..corpus.shards import map_batches
    from ..corpus.writers import format_for
    from ..pipeline.prediction import rows

    pipeline, corpus = open_model(
        model_file, inputs, output, plugins, text=text, id=id_column, encoding=encoding, html=html
    )
    if column and (explained or column.lower() == "id"):
        raise TextmineError("--as takes a name other than id, and cannot go with --explain.")
    decision = {
        "threshold": threshold,
        "min_precision": min_precision,
        "max_labels": max_labels,
        "never": never,
    }
    if changes := {name: value for name, value in decision.items() if value is not None}:
        pipeline = pipeline.with_decision(**changes)
    corpus.once, form = True, format_for(output)
    in_words = explained and output is not None and suffix(output) in (".csv", ".tsv", ".xlsx")
    answer = partial(rows, pipeline, top=top, explained=explained, column=column)
    with connected(scheduler) as cluster, progress.shown() if output else nullcontext():
        parts = map_batches(partial(_part, answer, in_words, form.encode), corpus, cluster)
        form.save((part for _, part in progress.track(parts, "Predicting", itemgetter(0))), output)
    for note in pipeline.decision_.notes if output else ():
        print(f"Note: {note}")


def _part(answer: Any, in_words: bool, encode: Any, batch: Any) -> tuple[int, Any]:
    """The size of a batch, and its predictions as their file wants them."""
    found = answer(batch)
    for row in found if in_words else ():
        row["explanation"] = _in_words(row["explanation"])
    return len(found), encode(found)


def explain(
    model_file: ModelFile,
    text: Annotated[str, Argument(metavar="TEXT")],
    label: Annotated[str | None, Option(help="Explain this label, not the best one.")] = None,
    as_json: AsJson = False,
    plugins: PluginFiles = None,
) -> None:
    """Show the words behind the answer for a text."""
    from ..pipeline.pipeline import load
    from .terminal import print_table

    pipeline = load(model_file, plugins or ())
    found = pipeline.explain(text, label)
    if as_json:
        return print(json.dumps(found, ensure_ascii=False))
    if found["labels"]:
        title = "The answer" + (
            " (the scores are not probabilities)" if "calibrated" in found else ""
        )
        print_table(title, ["label", "score"], zip(found["names"], found["scores"], strict=True))
    else:
        print(f"No label. {found['note']}\n")
    for side in ("for", "against"):
        if rows := [
            [r["word"], r["weight"], ", ".join(f"{a}-{b}" for a, b in r["spans"][:5])]
            for r in found[side]
        ]:
            print_table(f"Words {side} {found['name']}", ["word", "weight", "at"], rows)
    if "mixture" in found:
        shares = [
            [pipeline.names_[pipeline.number(k)], share] for k, share in found["mixture"].items()
        ]
        print_table("The mixture of topics", ["topic", "share"], shares, 10)


def serve(
    file: Annotated[
        Path, Argument(metavar="MODEL_OR_RECIPE", help="A saved model, or a recipe to work on.")
    ],
    port: Annotated[int, Option(min=0, max=65535, help="The port; 0 takes any free one.")] = 8000,
    host: Annotated[str, Option(help="The address. Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None, Option(envvar="TEXTMINE_TOKEN", help="The secret that requests must carry.")
    ] = None,
    project: Annotated[
        str | None, Option(help="The project id for Annif's clients; by default the file's name.")
    ] = None,
    plugins: PluginFiles = None,
) -> None:
    """Serve a model over HTTP or, given a recipe, open the workbench."""
    from ..server.launch import serve

    serve(file, host, port, token, project or file.stem, plugins or [])


def _in_words(explanation: dict[str, Any]) -> str:
    sides = (
        (side, [reason["word"] for reason in explanation[side]]) for side in ("for", "against")
    )
    return "; ".join(f"{side}: {', '.join(words)}" for side, words in sides if words)


def suggest(
    model_file: ModelFile,
    inputs: Inputs,
    count: Annotated[int, Option("-n", min=1, help="How many documents.")] = 20,
    output: Annotated[
        Location | None,
        output_option("A .xlsx, .csv, .tsv or .jsonl file; by default CSV on stdout."),
    ] = None,
    text: TextColumns = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    html: Html = None,
    plugins: PluginFiles = None,
) -> None:
    """Choose the documents most worth labelling, as a sheet to fill in and add to data.train."""
    from ..corpus.writers import write_rows
    from ..training.suggestion import sheet

    pipeline, corpus = open_model(
        model_file, inputs, output, plugins, text=text, id=id_column, encoding=encoding, html=html
    )
    with progress.shown():
        rows = sheet(pipeline, corpus, count)
    write_rows([rows], output, ".csv")


def open_model(
    model_file: Path,
    inputs: list[Path],
    output: Path | None,
    plugins: list[Path] | None,
    **given: Any,
) -> "tuple[Pipeline, Corpus]":
    """The model, and the inputs with the columns that it was trained on unless others are given."""
    from ..corpus.sources import find_sources
    from ..pipeline.pipeline import load

    pipeline = load(model_file, plugins or ())
    corpus = pipeline.corpus(find_sources(inputs), **given)
    if output:
        refuse_overwrite(output, [model_file, *(source.path for source in corpus.sources)])
    return pipeline, corpus
