"""The command that finds an archive's topics."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..base import progress
from ..base.errors import TextmineError, printable, some
from ..corpus.files import HTML, locate, refuse_overwrite, replacing, suffix
from .arguments import (
    DataKeys,
    DateFormat,
    Encoding,
    Html,
    IdColumn,
    Inputs,
    Location,
    PluginFiles,
    ReaderName,
    output_option,
)

if TYPE_CHECKING:
    from ..discovery.archive import Discovery

_SHEETS = ".xlsx", ".csv", ".tsv"
_LISTED_TOPICS = 60


def discover(
    inputs: Inputs,
    count: Annotated[
        int | None, Option("-n", min=2, max=1000, help="How many topics; by default it chooses.")
    ] = None,
    output: Annotated[Location, output_option("The keyword sheet: .xlsx, .csv or .tsv.")] = Path(
        "topics.xlsx"
    ),
    documents: Annotated[
        Location | None,
        Option(metavar="PATH", parser=locate, help="Write each document's topic here too."),
    ] = None,
    page: Annotated[
        Location | None,
        Option(metavar="PATH", parser=locate, help="The .html page; by default beside the sheet."),
    ] = None,
    model_file: Annotated[
        Location | None,
        Option("--model", metavar="MODEL", parser=locate, help="Explore only what it leaves."),
    ] = None,
    encoder: Annotated[
        str | None, Option(help="Go by meaning too: `default`, a name on the hub, or a folder.")
    ] = None,
    tokenizer: Annotated[
        str | None, Option("-t", "--tokenizer", help="By default, by the data's language.")
    ] = None,
    date: Annotated[
        str | None, Option(metavar="COLUMN", help="By default the first that holds dates.")
    ] = None,
    date_format: DateFormat = None,
    seed: Annotated[int, Option(min=0, help="The source of every random choice.")] = 0,
    text: Annotated[
        list[str] | None, Option("--text", help="The column of text; by default as `init` finds.")
    ] = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    html: Html = None,
    reader: ReaderName = None,
    settings: DataKeys = None,
    plugins: PluginFiles = None,
) -> None:
    """Find an archive's topics, as a keyword sheet that trains as it stands, and a page."""
    from ..corpus.writers import format_for
    from ..discovery import archive
    from ..recipe.registry import Registry
    from ..recipe.written import Written
    from ..reports.topics.page import refuse_other_page, render

    if not page:
        refuse_other_page(page := output.with_suffix(".html"))
    _check_outputs(output, page, documents, [*inputs, *filter(None, [model_file])])
    registry = Registry(plugins or ())
    with progress.shown():
        found = archive.discover(
            inputs,
            count,
            model=model_file,
            encoder=encoder,
            tokenizer=tokenizer and Written.parse(tokenizer, "--tokenizer").values,
            date=date,
            seed=seed,
            settings=settings or (),
            registry=registry,
            text=text,
            id=id_column,
            encoding=encoding,
            html=html,
            reader=reader,
        )
    written, notes = render(found, date_format)
    if documents:
        form = format_for(documents, types=found.corpus.types)
        form.save(map(form.encode, found.predictions()), documents)
    found.save(output)
    with replacing(page) as file:
        file.write(written.encode(errors="replace"))
    _print(found, count, notes)
    print(f"Wrote {some(map(str, filter(None, [output, page, documents])))}.")
    if model_file:
        print("Copy the rows that you want into your own keyword sheet, and train again.")
    elif len(inputs) == 1:
        arguments = shlex.join([str(inputs[0]), "--ontology", str(output)])
        print(f"Rename, merge or delete rows as you like. Next: textmine init {arguments}")


def _check_outputs(sheet: Path, page: Path, documents: Path | None, inputs: list[Path]) -> None:
    """Before the work."""
    from ..corpus.sources import find_sources
    from ..corpus.writers import format_for
    from ..recipe.sheets import refuse_filled

    if suffix(sheet) not in _SHEETS:
        raise TextmineError(f"{sheet}: a keyword sheet is one of {', '.join(_SHEETS)}.")
    if suffix(page) not in HTML:
        raise TextmineError(f"{page}: the page is an .html file.")
    if documents == sheet:
        raise TextmineError(f"{sheet} is the keyword sheet. Give --documents another name.")
    format_for(documents)
    read = [source.path for source in find_sources(inputs)]
    for output in filter(None, [sheet, page, documents]):
        refuse_overwrite(output, read)
        refuse_filled(output)


def _print(found: "Discovery", count: int | None, notes: list[str]) -> None:
    from .accounts import print_accounts
    from .terminal import print_notes, print_table

    print_accounts([found.account])
    print(printable(f"The text is that of: {some(found.corpus.columns.text)}.\n"))
    rows = [
        [f"  {row['label']}" if row["parent"] else row["label"], row["documents"]]
        for row in found.sheet()
    ]
    print_table(f"{len(found.topics):,} topics", ["topic", "documents"], rows, _LISTED_TOPICS)
    if found.labelled:
        notes = [f"The model has a label for {found.labelled:,} more documents.", *notes]
    if count and len(found.topics) < count:
        notes = [f"The texts are too alike to make {count:,} topics.", *notes]
    print_notes(notes)
