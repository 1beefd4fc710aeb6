"""The readers of tables and of plain text."""

from textmine import Reader, hookimpl

from .delimited import Delimited
from .json_rows import Json
from .parquet import Parquet
from .plain import Annif, FastText, Text
from .workbook import Workbook


@hookimpl
def textmine_readers() -> list[type[Reader]]:
    return [Delimited, Json, Workbook, Parquet, Annif, FastText, Text]
