"""The commands that take a recipe."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from ..base import progress
from ..base.errors import TextmineError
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
    from ..recipe.loading import load_project

    project = load_project(recipe_file, overrides or ())
    if output.exists() and not output.is_dir():
        raise TextmineError(f"{output} is a file. Give a folder for the results.")
    for name in ("results.json", "report.html", "model.textmine"):
        refuse_overwrite(output / name, project.inputs)

    from ..base.cluster import connected
    from ..evaluation.experiment import Experiment
    from ..evaluation.results import as_json
    from ..reports.report.exhibits import Exhibits
    from ..reports.report.page import render
    from .results import print_results

    with connected(scheduler) as cluster, progress.shown():
        experiment = Experiment(project, cluster)
        results, pipeline, exhibits = experiment.results, experiment.pipeline, Exhibits(experiment)
        del experiment  # The counts are large, and the report needs none.
        page = render(results, exhibits)
    with replacing(output / "results.json") as file, replacing(output / "report.html") as report:
        report.write(page.encode(errors="replace"))
        report.flush()
        file.write(
            json.dumps(as_json(results), ensure_ascii=False, indent=1).encode(
                errors="backslashreplace"
            )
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
    from ..recipe.loading import load_project

    project = load_project(recipe_file, overrides or ())
    refuse_overwrite(output, project.inputs)

    from ..evaluation import final
    from .accounts import print_accounts
    from .terminal import print_notes

    with progress.shown():
        pipeline = final.train(project, scheduler)
    pipeline.save(output)
    print_accounts(pipeline.accounts)
    print_notes(pipeline.notes)
    print(f"Wrote {output}: {pipeline.pair_.model_.name}, {len(pipeline.labels_):,} labels")


def check(
    recipe_file: RecipeFile,
    everything: Annotated[bool, Option("--all", help="Show long tables whole.")] = False,
    as_json: AsJson = False,
    overrides: Overrides = None,
) -> None:
    """Check a recipe, its data and its keywords, without training."""
    from ..recipe.loading import load_project

    project = load_project(recipe_file, overrides or ())

    from ..evaluation import results
    from ..evaluation.checking import findings
    from .results import print_findings

    with progress.shown():
        found = findings(project)
    if as_json:
        print(json.dumps(results.as_json(found), ensure_ascii=False))
    else:
        print_findings(found, everything)


def audit(
    recipe_file: RecipeFile,
    count: Annotated[int, Option("-n", min=1, help="How many documents.")] = 50,
    output: Annotated[Location, output_option("A .xlsx, .csv, .tsv or .jsonl file.")] = Path(
        "audit.xlsx"
    ),
    overrides: Overrides = None,
) -> None:
    """List the training labels most likely to be wrong, as a sheet to correct."""
    from ..corpus.writers import format_for, write_rows
    from ..evaluation import auditing
    from ..recipe.loading import load_project
    from ..recipe.sheets import refuse_filled
    from .accounts import print_accounts
    from .terminal import print_table

    project = load_project(recipe_file, overrides or ())
    format_for(output)  # An unknown one is refused before the work.
    refuse_overwrite(output, project.inputs)
    refuse_filled(output, project.recipe.data.labels)
    with progress.shown():
        found = auditing.audit(project, count)
    write_rows([found.rows], output)
    print_accounts(found.accounts)
    if found.alike:
        header = ["label", "label", "taken for the other"]
        print_table("Labels that the texts hardly tell apart", header, found.alike)
    if found.contradicted:
        print(f"Documents with the same text as one that has other labels: {found.contradicted:,}.")
    print(f"Wrote {output}: the {len(found.rows):,} most doubtful of {found.checked:,} labels.")
    column = project.recipe.data.labels
    print(f"Fill in `{column}` where one is wrong, and add the file to the end of data.train.")
