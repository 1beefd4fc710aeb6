"""The command that measures a saved model again."""

import json
import math
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from ..base import progress
from ..base.errors import TextmineError, printable, some
from ..corpus.files import locate, refuse_overwrite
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
    TextColumns,
    output_option,
)

if TYPE_CHECKING:
    from ..corpus.corpus import Corpus
    from ..pipeline.pipeline import Pipeline

BELOW_FLOOR = 3


def evaluate(
    model_file: ModelFile,
    inputs: Inputs,
    against: Annotated[
        Location | None,
        Option(metavar="MODEL", parser=locate, help="A second model to set beside it."),
    ] = None,
    floors: Annotated[
        list[str] | None,
        Option("--floor", metavar="METRIC=VALUE", help="Exit with status 3 if the model is worse."),
    ] = None,
    metrics: Annotated[
        list[str] | None, Option("--metric", help="What to measure; by default as the recipe did.")
    ] = None,
    output: Annotated[
        Location | None, output_option("A sheet for the documents that changed.")
    ] = None,
    as_json: AsJson = False,
    text: TextColumns = None,
    labels: Annotated[
        str | None, Option(help="The column of labels; by default the recipe's.")
    ] = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    html: Html = None,
    reader: ReaderName = None,
    settings: DataKeys = None,
    plugins: PluginFiles = None,
) -> None:
    """Measure a saved model on labelled documents or, with no labels, look for drift."""
    from ..corpus.fields import NoLabels
    from ..corpus.writers import write_rows
    from ..evaluation import results
    from ..evaluation.assessment import assess, column_of_labels, metrics_for
    from ..evaluation.drift import FIGURES
    from ..pipeline.pipeline import load
    from .accounts import print_accounts
    from .predicting import open_model
    from .results import print_assessment

    limits = list(map(_floor, floors or ()))
    if output and not against:
        raise TextmineError(
            "-o takes the documents that changed. Name a second model with --against."
        )
    pipeline, corpus = open_model(
        model_file,
        inputs,
        output,
        plugins,
        settings,
        text=text,
        id=id_column,
        labels=labels,
        encoding=encoding,
        html=html,
        reader=reader,
    )
    corpus.labelled = True
    models = [(str(model_file), pipeline)]
    if against:
        models.append((str(against), load(against, plugins or ())))
    if against and output:
        refuse_overwrite(output, [against])
    if not (against or metrics or labels) and limits and all(n in FIGURES for n, _ in limits):
        return _evaluate_drift(pipeline, corpus, limits, as_json)
    measured = metrics_for(pipeline, metrics or (), also=[name for name, _ in limits if name])
    try:
        with progress.shown():
            assessment = assess(models, corpus, measured)
    except NoLabels as error:
        if against or metrics or labels:
            raise
        if column := column_of_labels(pipeline, corpus):
            raise TextmineError(
                f"The column {column!r} seems to hold labels. Name it with --labels to measure "
                "the model, or give --floor drift=1 to look only for drift."
            ) from None
        if limits:
            raise TextmineError(
                f"{error} Without labels, --floor takes: {some(FIGURES)}."
            ) from None
        return _evaluate_drift(pipeline, corpus, limits, as_json)
    failures = []
    for name, limit in limits:
        metric = pipeline.metric(name) if name else measured[0]
        value = assessment.metrics[metric.title]
        failures += _failures(metric.title, value, limit, metric.lower_is_better)
    if output:
        write_rows([results.as_json(assessment.changed)], output)
    print_accounts([corpus.account], aside=as_json)
    if not as_json:
        print_assessment(assessment)
    _conclude(results.as_json(assessment) if as_json else None, failures)


def _evaluate_drift(
    pipeline: "Pipeline", corpus: "Corpus", limits: list[tuple[str, float]], as_json: bool
) -> None:
    from ..evaluation import results
    from ..evaluation.drift import KINDS, drift
    from .accounts import print_accounts
    from .drift import print_drift

    corpus.labelled = False
    with progress.shown():
        found = drift(pipeline, corpus)
    failures = []
    for name, limit in limits:
        lower_is_better = name not in KINDS or KINDS[name].lower_is_better
        failures += _failures(name, found.metrics[name], limit, lower_is_better)
    print_accounts([corpus.account], aside=as_json)
    if not as_json:
        print_drift(found)
    _conclude(results.as_json(found) if as_json else None, failures)


def _failures(name: str, value: float | None, limit: float, lower_is_better: bool) -> list[str]:
    if value is not None and (value <= limit if lower_is_better else value >= limit):
        return []
    figure = "undefined" if value is None else f"{value:.4f}"
    return [f"{name} is {figure}, worse than the floor of {limit:g}."]


def _conclude(as_json: dict[str, Any] | None, failures: list[str]) -> None:
    if as_json:
        print(json.dumps(as_json | {"failures": failures}, ensure_ascii=False))
    if failures:
        print(printable(" ".join(failures)), file=sys.stderr)
        raise Exit(BELOW_FLOOR)


def _floor(setting: str) -> tuple[str, float]:
    name, _, number = setting.rpartition("=")
    try:
        value = float(number.removesuffix("%").replace(",", ".")) / (100 if "%" in number else 1)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise TextmineError(f"--floor {setting}: expected METRIC=VALUE, as in accuracy=0.8.")
    return name.strip(), value
