"""The commands for a first try."""

import io
import json
import shlex
import shutil
from collections import defaultdict
from contextlib import redirect_stdout
from filecmp import cmp
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..base.errors import TextmineError, some
from ..corpus.files import locate, replacing
from .arguments import (
    DataKeys,
    Encoding,
    Location,
)
from .learning import run
from .predicting import predict
from .summarizing import summarize

_EXAMPLES = Path(__file__).parent.parent / "examples"
_LISTED_THEMES = 3
_CHECKED_FILES = "recipe.yaml", "new.csv"
"""The bundled sample fits only while the user has not changed these."""


def demo(
    output: Annotated[Path, Option("-o", "--output", help="The folder to work in.")] = Path(
        "textmine-demo"
    ),
) -> None:
    """Run the bundled examples."""
    for recipe in _EXAMPLES.glob("*/recipe.yaml"):
        (folder := output / recipe.parent.name).mkdir(parents=True, exist_ok=True)
        for file in recipe.parent.iterdir():
            if not (folder / file.name).exists():  # The user may have changed their copy.
                shutil.copyfile(file, folder / file.name)
    print("All the texts and labels here are model-written, and the airlines are invented.\n")
    _follow_two_airlines(output / "italian-reputation")
    print("\nWith labelled documents, a classifier is measured too:")
    for folder in (output / "italian-news", output / "chinese-news"):
        metrics = _run_quietly(folder)["runs"][0]["metrics"]
        measured = ", ".join(f"{name} {value:.2f}" for name, value in list(metrics.items())[:1])
        print(f"  {folder / 'output/report.html'} ({measured})")
    recipe = output / "italian-reputation/recipe.yaml"
    print(f"\nTo see the tables:       textmine run {recipe} -o {recipe.parent / 'output'}")
    print(f"To work in the browser:  textmine serve {recipe}")


def _follow_two_airlines(folder: Path) -> None:
    from ..corpus.layout import Layout
    from ..recipe.sheets import read_rows

    _run_quietly(folder)
    made, by = folder / "output", ["date:month", "outlet"]
    predictions, model = [made / "predictions.csv"], made / "model.textmine"
    is_as_checked = all(cmp(folder / n, _EXAMPLES / folder.name / n) for n in _CHECKED_FILES)
    with redirect_stdout(io.StringIO()):
        summarize(predictions, [], made / "summary.csv", model_file=model, once=True)
        summarize(
            predictions,
            by,
            made / "summary.html",
            checked=[folder / "checked.csv"] if is_as_checked else None,
            model_file=model,
            title="Aerolume e Ventalia sulla stampa",
            once=True,
        )
    themes = defaultdict(list)
    for _, row in read_rows(made / "summary.csv", Layout(["label"])):
        themes[row.get("subject", "All")].append(f"{row['name']} {row['documents']}")
    print("What the press says of an airline and its rival, from keywords and no labels:")
    for subject, own in themes.items():
        print(f"  {subject}: {some(own, _LISTED_THEMES)}")
    print(f"The report for the board, with error bars:\n  {made / 'summary.html'}")


def _run_quietly(folder: Path) -> Any:
    """Train an example and label its new documents. Returns the results."""
    made = folder / "output"
    with redirect_stdout(io.StringIO()):
        run(folder / "recipe.yaml", made)
        predict(made / "model.textmine", [folder / "new.csv"], made / "predictions.csv")
    return json.loads((made / "results.json").read_bytes())


def init(
    file: Annotated[
        Location | None,
        Argument(metavar="[FILE]", parser=locate, help="Your documents; without, an example."),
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
