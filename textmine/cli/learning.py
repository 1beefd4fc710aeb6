"""The commands that take a recipe."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from ..base import progress
from ..base.errors import TextmineError, printable
from ..corpus.files import refuse_overwrite, replacing
from .arguments import (
    AsJson,
    Location,
    Overrides,
    RecipeFile,
    Scheduler,
    output_option,
)


def run(
    recipe_file: RecipeFile,
    output: Annotated[Path, Option("-o", "--output", help="The folder for the results.")] = Path(
        "output"
    ),
    overrides: Overrides = None,
    scheduler: Scheduler = None,
) -> None:
    """Evaluate and train: writes results.json, report.html and model.textmine."""
    from ..recipe.schema import Recipe

    recipe = Recipe.load(recipe_file, overrides or ())
    if output.exists() and not output.is_dir():
        raise TextmineError(f"{output} is a file. Give a folder for the results.")
    for name in ("results.json", "report.html", "model.textmine"):
        refuse_overwrite(output / name, recipe.inputs)

    from ..base.cluster import connected
    from ..evaluation.experiment import Experiment
    from ..evaluation.search import search, search_notes
    from ..reports.report.exhibits import Exhibits
    from ..reports.report.page import render
    from .results import print_results

    with connected(scheduler) as cluster, progress.shown():
        recipe, trials = search(recipe, cluster)
        experiment = Experiment(recipe, cluster=cluster)
        results, pipeline = experiment.run(cluster)
        results["search"], results["notes"] = trials, search_notes(trials) + results["notes"]
        if trials and not recipe.data.test:
            results["notes"].append(
                "The search chose on these same splits, so the figures are a little high. Add "
                "`data.test`."
            )
        exhibits = Exhibits(experiment, pipeline)
        del experiment  # The counts are large, and the report needs none.
        page = render(results, exhibits)
    with replacing(output / "results.json") as file, replacing(output / "report.html") as report:
        report.write(page.encode(errors="replace"))
        report.flush()
        file.write(
            json.dumps(results, ensure_ascii=False, indent=1).encode(errors="backslashreplace")
        )
        file.flush()
        pipeline.save(output / "model.textmine")
    print_results(results)
    print(f"Wrote {output / 'report.html'}, with results.json and model.textmine beside it")


def train(
    recipe_file: RecipeFile,
    output: Annotated[Location, output_option("The model file.")] = Path("model.textmine"),
    overrides: Overrides = None,
    scheduler: Scheduler = None,
) -> None:
    """Train and save a model, without evaluating it."""
    from ..recipe.schema import Recipe

    recipe = Recipe.load(recipe_file, overrides or ())
    refuse_overwrite(output, recipe.inputs)

    from ..training import trainer as training

    with progress.shown():
        pipeline = training.train(recipe, scheduler)
    pipeline.save(output)
    for note in pipeline.notes:
        print(f"Note: {printable(note)}")
    print(f"Wrote {output}: {pipeline.pair_.model_.name}, {len(pipeline.labels_):,} labels")


def check(
    recipe_file: RecipeFile,
    everything: Annotated[bool, Option("--all", help="Show long tables whole.")] = False,
    as_json: AsJson = False,
    overrides: Overrides = None,
) -> None:
    """Check a recipe, its data and its keywords, without training."""
    from ..recipe.schema import Recipe
    from .ontologies import findings, print_findings

    recipe = Recipe.load(recipe_file, overrides or ())
    with progress.shown():
        found = findings(recipe)
    print(json.dumps(found, ensure_ascii=False)) if as_json else print_findings(found, everything)
