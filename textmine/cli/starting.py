"""The commands for a first try."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..base.errors import TextmineError
from ..corpus.files import replacing
from .arguments import (
    DataKeys,
    Encoding,
)
from .learning import run
from .monitoring import summarize
from .predicting import predict

_EXAMPLES = Path(__file__).parent.parent / "examples"


def demo(
    output: Annotated[Path, Option("-o", "--output", help="The folder to work in.")] = Path(
        "textmine-demo"
    ),
) -> None:
    """Run the bundled examples."""
    for recipe in sorted(_EXAMPLES.glob("*/recipe.yaml")):
        folder = output / recipe.parent.name
        folder.mkdir(parents=True, exist_ok=True)
        for file in recipe.parent.iterdir():
            if not (folder / file.name).exists():  # The user may have changed their copy.
                shutil.copyfile(file, folder / file.name)
        print(f"\n== {folder / recipe.name} (the texts and labels are model-written)\n")
        run(folder / recipe.name, folder / "output")
        predict(
            folder / "output/model.textmine",
            [folder / "new.csv"],
            folder / "output/predictions.csv",
        )
    monitoring = output / "italian-reputation/output"
    summarize(
        [monitoring / "predictions.csv"],
        ["date:month", "outlet"],
        monitoring / "summary.html",
        once=True,
    )
    print(f"\nOpen {monitoring / 'summary.html'} for the airline's reputation, month by month.")
    print(f"The recipes, data and output are in {output}. Change a recipe, then:")
    print(f"  textmine run {folder / recipe.name} -o {folder / 'output'}")
    print(f"Or work on it in the browser:\n  textmine serve {folder / recipe.name}")


def init(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Your documents; without, an example.")
    ] = None,
    output: Annotated[Path, Option("-o", "--output", help="The recipe to write.")] = Path(
        "recipe.yaml"
    ),
    ontology: Annotated[
        Path | None, Option(help="A keyword sheet, a thesaurus, or a bundled name.")
    ] = None,
    encoding: Encoding = None,
    settings: DataKeys = None,
) -> None:
    """Write a recipe that runs as it stands."""
    from ..recipe.drafting import Wishes, draft
    from .terminal import print_overview

    if output.exists():
        raise TextmineError(
            f"{output} already exists, and is left as it is. Name another file with -o."
        )
    if file is None:
        example = _EXAMPLES / "italian-news" / "news.csv"
        file = output.with_name("example-news.csv")
        if not file.exists():
            with replacing(file) as copy:
                copy.write(example.read_bytes())
        print(f"The example is {file}: short Italian texts, model-written.")
    wishes = Wishes({"encoding": encoding}, settings or (), ontology)
    text, overview, labelled, _, _ = draft(file, output.parent, wishes)
    with replacing(output) as recipe:
        recipe.write(text.encode())
    print_overview(overview)
    print(f"{text}\nWrote {output}. Next: textmine run {shlex.quote(str(output))}")
    if not (labelled or ontology):
        print(
            "The documents have no labels, so the recipe has general news topics. To find their "
            f"own: textmine discover {shlex.quote(str(file))}"
        )
