"""The commands that apply a saved model to documents."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from .. import progress
from ..files import refuse_overwrite
from .arguments import Encoding, IdColumn, Inputs, ModelFile, PluginFiles, TextColumns

if TYPE_CHECKING:
    from ..corpus.documents import Corpus
    from ..pipeline import Pipeline


def predict(
    model_file: ModelFile,
    inputs: Inputs,
    output: Annotated[
        Path | None,
        Option(
            "-o",
            "--output",
            help="A .jsonl, .csv, .tsv, .xlsx or .parquet file; by default JSONL on stdout.",
        ),
    ] = None,
    top: Annotated[
        int | None,
        Option(min=1, metavar="K", help="Give the K best labels, whatever the thresholds."),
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
    plugins: PluginFiles = None,
) -> None:
    """Label documents with a saved model. The options override the recipe's decision."""
    from ..corpus.writers import write_rows

    pipeline, corpus = _open(
        model_file, inputs, output, plugins, text=text, id=id_column, encoding=encoding
    )
    decision = {
        "threshold": threshold,
        "min_precision": min_precision,
        "max_labels": max_labels,
        "never": never,
    }
    if changes := {name: value for name, value in decision.items() if value is not None}:
        pipeline = pipeline.with_decision(**changes)
    if output is None:
        return write_rows(pipeline.stream(corpus, top), None)
    with progress.shown():
        write_rows(progress.track(pipeline.stream(corpus, top), "Predicting", len), output)
    for note in pipeline.decision_.notes:
        print(f"Note: {note}")


def suggest(
    model_file: ModelFile,
    inputs: Inputs,
    count: Annotated[int, Option("-n", min=1, help="How many documents.")] = 20,
    output: Annotated[
        Path | None,
        Option(
            "-o", "--output", help="A .xlsx, .csv, .tsv or .jsonl file; by default CSV on stdout."
        ),
    ] = None,
    text: TextColumns = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    plugins: PluginFiles = None,
) -> None:
    """Choose the documents most worth labelling, as a sheet to fill in and add to data.train."""
    from ..corpus.writers import write_rows
    from ..suggestion import sheet

    pipeline, corpus = _open(
        model_file, inputs, output, plugins, text=text, id=id_column, encoding=encoding
    )
    with progress.shown():
        rows = sheet(pipeline, corpus, count)
    write_rows([rows], output, ".csv")


def _open(
    model_file: Path,
    inputs: list[Path],
    output: Path | None,
    plugins: list[Path] | None,
    **given: Any,
) -> "tuple[Pipeline, Corpus]":
    """The model, and the inputs with the columns that it was trained on unless others are given."""
    from ..corpus.documents import Columns, Corpus
    from ..corpus.sources import find_sources
    from ..pipeline import load

    pipeline = load(model_file, plugins or ())
    data = pipeline.recipe_["data"]
    columns = Columns(
        **{"text": data["text"], "id": data["id"]} | {k: v for k, v in given.items() if v}
    )
    corpus = Corpus(find_sources(inputs), columns.checked(), pipeline.tokenizer_.language)
    if output:
        refuse_overwrite(output, [model_file, *(source.path for source in corpus.sources)])
    return pipeline, corpus
