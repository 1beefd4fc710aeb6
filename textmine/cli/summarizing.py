"""The command that sums up a model's predictions."""

import sys
from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from ..base.errors import some
from ..corpus.files import HTML, locate, refuse_overwrite, replacing, suffix
from .arguments import DataKeys, DateFormat, Encoding, Html, Location, PluginFiles, output_option

_SAMPLED_TEXTS = 200


class Language(StrEnum):
    en = "en"
    it = "it"
    zh = "zh"


def summarize(
    inputs: Annotated[
        list[Location],
        Argument(metavar="PREDICTIONS...", parser=locate, help="What `predict` wrote."),
    ],
    by: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="Group by this. Dates take :day, :week, :month, :quarter or :year.",
        ),
    ] = None,
    output: Annotated[
        Location | None,
        output_option("An .html page, or a sheet such as .xlsx; by default CSV on stdout."),
    ] = None,
    checked: Annotated[
        list[Location] | None,
        Option(
            metavar="FILE",
            parser=locate,
            help="A random sample with its right labels. It corrects the shares, with intervals.",
        ),
    ] = None,
    model_file: Annotated[
        Location | None,
        Option(
            "--model",
            metavar="MODEL",
            parser=locate,
            help="The one that predicted. It gives the concepts' parents, and picks the excerpts.",
        ),
    ] = None,
    title: Annotated[str, Option(help="The page's title.")] = "",
    source: Annotated[str, Option(help="What the page names as its source.")] = "",
    language: Annotated[
        Language | None, Option(help="The page's language; by default the documents'.")
    ] = None,
    date_format: DateFormat = None,
    once: Annotated[
        bool,
        Option("--merge-copies", help="Count near-identical texts, such as wire stories, once."),
    ] = False,
    text: Annotated[
        list[str] | None, Option("--text", help="The column of text, if it is not `text`.")
    ] = None,
    encoding: Encoding = None,
    html: Html = None,
    settings: DataKeys = None,
    plugins: PluginFiles = None,
) -> None:
    """Count documents and shares per label, as a sheet or as a page to hand over."""
    from ..base.catalogue import catalogue
    from ..corpus.account import short_name
    from ..corpus.corpus import Corpus
    from ..corpus.sources import find_sources
    from ..corpus.writers import write_rows
    from ..pipeline.pipeline import load
    from ..recipe.loading import data_keys
    from ..recipe.registry import Registry
    from ..recipe.sheets import refuse_filled
    from ..reports.summary.page import Heading, render
    from ..reports.summary.reading import Predictions
    from ..reports.summary.sample import Sample
    from ..text.languages import guess_language
    from .accounts import print_accounts

    registry = Registry(plugins or ())
    columns = data_keys(registry, settings or (), {"text": ["labels"], "encoding": encoding})
    corpus = Corpus(find_sources(inputs), columns, registry.components("reader"))
    files = [each.path for each in corpus.sources]
    if output:
        refuse_overwrite(output, [*files, *(checked or ()), *filter(None, [model_file])])
        refuse_filled(output)
    model = load(model_file, registry=registry) if model_file else None
    predictions = Predictions(corpus, text or (), bool(html), model)
    summary = predictions.summary(by or (), date_format, once, Sample(checked) if checked else None)
    account = corpus.account  # The page reads some of them again.
    notes = list(map(str, summary.notes))
    if output and suffix(output) in HTML:
        first = predictions.sources(summary.rows[:_SAMPLED_TEXTS])
        words = catalogue(language or guess_language(each.text for each in first) or "en")
        heading = Heading(title, source or some(map(short_name, files)))
        page = render(summary, predictions.sources, words, model, heading)
        with replacing(output) as file:
            file.write(page.encode(errors="replace"))
        if not model:
            notes.append("With --model, each excerpt is the passage that earned its label.")
    else:
        write_rows(summary.sheet(), output, ".csv")
    print_accounts([account], aside=not output)
    for note in notes:
        print(f"Note: {note}", file=sys.stdout if output else sys.stderr)
    if output:
        counted = "mentions" if summary.subject else "documents"
        print(f"Wrote {output}: {len(summary.rows):,} {counted}")
