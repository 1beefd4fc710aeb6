"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

RecipeFile = Annotated[Path, Argument(metavar="RECIPE", help="A YAML recipe.")]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A saved model.")]
Inputs = Annotated[
    list[Path], Argument(metavar="INPUT...", help="Files, folders, globs, or - for stdin.")
]
PluginFiles = Annotated[list[Path] | None, Option("--plugin", help="A local plugin file to load.")]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a key of the recipe.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
TextColumns = Annotated[
    list[str] | None, Option("--text", help="The column of text; by default the recipe's.")
]
IdColumn = Annotated[str | None, Option("--id", help="The column of ids; by default the recipe's.")]
Encoding = Annotated[
    str | None, Option("--encoding", help="The input's encoding, if it is not recognised.")
]
