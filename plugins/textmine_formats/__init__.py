"""The readers of tables, of annotation tools' exports and of plain text."""

from textmine import Reader, hookimpl

from .annotations import LabelStudio, Prodigy
from .delimited import Delimited
from .json_rows import Json
from .parquet import Parquet
from .plain import Annif, FastText, Lines, Text
from .workbook import Workbook


@hookimpl
def textmine_readers() -> list[type[Reader]]:
    return [Delimited, Json, Workbook, Parquet, LabelStudio, Prodigy, Annif, FastText, Lines, Text]
