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
from ..corpus.files import locate, refuse_overwrite, suffix
from .arguments import (
    AsJson,
    DataKeys,
    Encoding,
    Html,
    IdColumn,
    Inputs,
    Location,
    ModelFile,
    PluginFiles,
    ReaderName,
    Scheduler,
    TextColumns,
    output_option,
)

_LISTED_SPANS, _LISTED_TOPICS = 5, 10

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
    reader: ReaderName = None,
    settings: DataKeys = None,
    plugins: PluginFiles = None,
    scheduler: Scheduler = None,
) -> None:
    """Label documents with a saved model. The options override the recipe's decision."""
    from ..base.cluster import connected
    from ..corpus.shards import map_batches
    from ..corpus.writers import format_for
    from ..pipeline.prediction import rows
    from .accounts import print_accounts

    pipeline, corpus = open_model(
        model_file,
        inputs,
        output,
        plugins,
        settings,
        text=text,
        id=id_column,
        encoding=encoding,
        html=html,
        reader=reader,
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
    corpus.once = True
    form = format_for(output, types=corpus.types)
    in_words = explained and output is not None and suffix(output) in (".csv", ".tsv", ".xlsx")
    answer = partial(rows, pipeline, top=top, explained=explained, column=column)
    with connected(scheduler) as cluster, progress.shown() if output else nullcontext():
        parts = map_batches(partial(_part, answer, in_words, form.encode), corpus, cluster)
        form.save((part for _, part in progress.track(parts, "Predicting", itemgetter(0))), output)
    print_accounts([corpus.account], aside=not output)
    if output:
        for note in pipeline.decision_.notes:
            print(f"Note: {note}")


def _part(answer: Any, in_words: bool, encode: Any, batch: Any) -> tuple[int, Any]:
    """The size of a batch, and its predictions as their file wants them."""
    rows = answer(batch)
    if in_words:
        for row in rows:
            row["explanation"] = _in_words(row["explanation"])
    return len(rows), encode(rows)


def explain(
    model_file: ModelFile,
    text: Annotated[str, Argument(metavar="TEXT")],
    label: Annotated[str | None, Option(help="Explain this label, not the best one.")] = None,
    subject: Annotated[str | None, Option(help="Of several, this one and not the first.")] = None,
    cells: Annotated[
        list[str] | None,
        Option("--column", metavar="NAME=VALUE", help="Another column that the model reads."),
    ] = None,
    as_json: AsJson = False,
    plugins: PluginFiles = None,
) -> None:
    """Show the words behind the answer for a text."""
    from ..pipeline.pipeline import load
    from .terminal import print_table

    pipeline = load(model_file, plugins or ())
    document = pipeline.document(text, dict(map(_cell, cells or ())))
    explanation = pipeline.explain(document, label, subject=subject)
    if as_json:
        return print(json.dumps(explanation, ensure_ascii=False))
    if explanation.get("subject"):
        print(f"About {explanation['subject']}\n")
    if explanation["labels"]:
        caveat = " (the scores are not probabilities)" if "calibrated" in explanation else ""
        answers = zip(explanation["names"], explanation["scores"], strict=True)
        print_table(f"The answer{caveat}", ["label", "score"], answers)
    else:
        print(f"No label. {explanation['note']}\n")
    for side in ("for", "against"):
        if rows := [[r["word"], r["weight"], _places(r["spans"])] for r in explanation[side]]:
            print_table(f"Words {side} {explanation['name']}", ["word", "weight", "at"], rows)
    if mixture := explanation.get("mixture"):
        shares = [[pipeline.names_[pipeline.number(k)], share] for k, share in mixture.items()]
        print_table("The mixture of topics", ["topic", "share"], shares, _LISTED_TOPICS)


def _cell(setting: str) -> tuple[str, str]:
    name, equals, value = setting.partition("=")
    if not equals:
        raise TextmineError(f"--column {setting}: expected NAME=VALUE, as in queue=billing.")
    return name, value


def _places(spans: list[tuple[int, int]]) -> str:
    return ", ".join(f"{start}-{end}" for start, end in spans[:_LISTED_SPANS])


def serve(
    file: Annotated[
        Location | None,
        Argument(
            metavar="[MODEL_OR_RECIPE]",
            parser=locate,
            help="A saved model, or a recipe to work on.",
        ),
    ] = None,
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
    """Serve a model over HTTP or, given a recipe or nothing, open the workbench."""
    from ..server.launch import serve

    serve(file, host, port, token, project or (file.stem if file else "recipe"), plugins or [])


def _in_words(explanation: dict[str, Any]) -> str:
    sides = (
        (side, [reason["word"] for reason in explanation[side]]) for side in ("for", "against")
    )
    return "; ".join(f"{side}: {', '.join(words)}" for side, words in sides if words)


def suggest(
    model_file: ModelFile,
    inputs: Inputs,
    count: Annotated[int, Option("-n", min=1, help="How many documents.")] = 20,
    at_random: Annotated[
        bool, Option("--random", help="Draw them at random, to check for `summarize --checked`.")
    ] = False,
    output: Annotated[
        Location | None,
        output_option("A .xlsx, .csv, .tsv or .jsonl file; by default CSV on stdout."),
    ] = None,
    text: TextColumns = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    html: Html = None,
    reader: ReaderName = None,
    settings: DataKeys = None,
    plugins: PluginFiles = None,
) -> None:
    """Choose the documents most worth labelling, as a sheet to fill in and add to data.train."""
    from ..corpus.writers import write_rows
    from ..recipe.sheets import refuse_filled
    from ..training.suggestion import random_sheet, sheet
    from .accounts import print_accounts

    pipeline, corpus = open_model(
        model_file,
        inputs,
        output,
        plugins,
        settings,
        text=text,
        id=id_column,
        encoding=encoding,
        html=html,
        reader=reader,
    )
    if output:
        refuse_filled(output, pipeline.recipe_["data"]["labels"])
    with progress.shown():
        rows = (random_sheet if at_random else sheet)(pipeline, corpus, count)
    write_rows([rows], output, ".csv")
    print_accounts([corpus.account], aside=not output)


def open_model(
    model_file: Path,
    inputs: list[Path],
    output: Path | None,
    plugins: list[Path] | None,
    settings: list[str] | None,
    **given: Any,
) -> "tuple[Pipeline, Corpus]":
    """The model, and the inputs with the columns that it was trained on unless others are given."""
    from ..pipeline.pipeline import load
    from ..recipe.sheets import refuse_filled

    pipeline = load(model_file, plugins or ())
    corpus = pipeline.corpus(inputs, settings or (), **given)
    if output:
        refuse_overwrite(output, [model_file, *(source.path for source in corpus.sources)])
        refuse_filled(output)
    return pipeline, corpus
