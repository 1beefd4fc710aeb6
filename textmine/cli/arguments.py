"""The arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..corpus.files import locate

if TYPE_CHECKING:
    Location = Path
else:
    Location = type("path", (), {})  # Or a URL, which older Typer would force into a local `Path`.


def output_option(description: str) -> Any:
    return Option("-o", "--output", metavar="PATH", parser=locate, help=description)


RecipeFile = Annotated[Path, Argument(metavar="RECIPE", help="A YAML recipe.")]
ModelFile = Annotated[Location, Argument(metavar="MODEL", parser=locate, help="A saved model.")]
Inputs = Annotated[
    list[Location],
    Argument(
        metavar="INPUT...", parser=locate, help="Files, folders, globs, URLs, or - for stdin."
    ),
]
PluginFiles = Annotated[list[Path] | None, Option("--plugin", help="A local plugin file to load.")]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a key of the recipe.")
]
DataKeys = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="data.KEY=VALUE", help="Say how the input is laid out, as a recipe would."
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
TextColumns = Annotated[
    list[str] | None, Option("--text", help="The column of text; by default the recipe's.")
]
IdColumn = Annotated[str | None, Option("--id", help="The column of ids; by default the recipe's.")]
Encoding = Annotated[
    str | None, Option("--encoding", help="The input's encoding, if it is not recognised.")
]
Html = Annotated[bool | None, Option("--html/--no-html", help="Whether the text is HTML.")]
DateFormat = Annotated[
    str | None, Option(help="Such as DD/MM/YYYY, where day and month are ambiguous.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on a Dask cluster, or `local` to start one.")
]
ReaderName = Annotated[
    str | None, Option("--reader", help="What reads the input, if its extension does not tell.")
]
