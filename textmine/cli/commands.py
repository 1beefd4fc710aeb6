"""The commands and their arguments."""

import json
import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .. import __version__, progress
from ..errors import TextmineError, printable
from ..files import refuse_overwrite, replacing
from .arguments import (
    AsJson,
    Encoding,
    Overrides,
    PluginFiles,
    RecipeFile,
    Scheduler,
    output_option,
)
from .monitoring import evaluate, summarize
from .predicting import explain, predict, serve, suggest

_EXAMPLES = Path(__file__).parent.parent / "examples"

app = typer.Typer(
    help="From one YAML recipe to a fast text classifier. Start with `textmine demo`.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"textmine {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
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


@app.command()
def init(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Your documents; without, an example.")
    ] = None,
    output: Annotated[Path, Option("-o", "--output", help="The recipe to write.")] = Path(
        "recipe.yaml"
    ),
    encoding: Encoding = None,
) -> None:
    """Write a recipe that runs as it stands."""
    from ..recipe.drafting import draft

    if output.exists():
        raise TextmineError(
            f"{output} already exists, and is left as it is. Name another file with -o."
        )
    if file is None:
        example, file = (
            _EXAMPLES / "italian-news" / "news.csv",
            output.with_name("example-news.csv"),
        )
        if not file.exists():
            with replacing(file) as copy:
                copy.write(example.read_bytes())
        print(f"The example is {file}: short Italian texts, model-written.")
    text = draft(file, output.parent, encoding)
    with replacing(output) as recipe:
        recipe.write(text.encode())
    print(f"{text}\nWrote {output}. Next: textmine run {shlex.quote(str(output))}")


@app.command()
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

    from ..cluster import connected
    from ..evaluation.experiment import Experiment
    from ..evaluation.search import search, search_notes
    from ..report.exhibits import Exhibits
    from ..report.page import render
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


@app.command()
def train(
    recipe_file: RecipeFile,
    output: Annotated[Path, output_option("The model file.")] = Path("model.textmine"),
    overrides: Overrides = None,
    scheduler: Scheduler = None,
) -> None:
    """Train and save a model, without evaluating it."""
    from ..recipe.schema import Recipe

    recipe = Recipe.load(recipe_file, overrides or ())
    refuse_overwrite(output, recipe.inputs)

    from .. import training

    with progress.shown():
        pipeline = training.train(recipe, scheduler)
    pipeline.save(output)
    for note in pipeline.notes:
        print(f"Note: {printable(note)}")
    print(f"Wrote {output}: {pipeline.pair_.model_.name}, {len(pipeline.labels_):,} labels")


app.command()(predict)
app.command()(evaluate)
app.command()(summarize)
app.command()(explain)
app.command()(suggest)
app.command()(serve)


@app.command()
def tokenize(
    text: Annotated[str, Argument(metavar="TEXT")],
    tokenizer: Annotated[
        str, Option("-t", "--tokenizer", help="A name, or '{name: snowball, language: fi}'.")
    ],
    as_json: AsJson = False,
    plugins: PluginFiles = None,
) -> None:
    """Show the terms of a text, without stop words."""
    from ..recipe.builder import Builder
    from ..recipe.source import Source
    from ..registry import Registry

    source = Source.parse(tokenizer, "--tokenizer")
    built = Builder(source, Registry(plugins or ())).component("tokenizer", source.values, ())
    built.prepare()
    terms = built.terms(text)
    print(json.dumps(terms, ensure_ascii=False) if as_json else " ".join(terms))


@app.command()
def ontology(
    file: Annotated[
        Path, Argument(metavar="FILE", help="An ontology, a keyword sheet, or a bundled name.")
    ],
    language: Annotated[str | None, Option(help="The language of the labels.")] = None,
    scheme: Annotated[str | None, Option(help="Only the concepts of this SKOS scheme.")] = None,
    root: Annotated[str | None, Option(help="Only the concepts below this one.")] = None,
    depth: Annotated[int | None, Option(min=1, help="Only this many levels.")] = None,
    output: Annotated[
        Path | None,
        Option("-o", "--output", help="Convert to this .csv, .xlsx, .ttl or .rdf file."),
    ] = None,
    as_json: AsJson = False,
    plugins: PluginFiles = None,
) -> None:
    """Show an ontology as a tree, or convert it between a sheet and SKOS."""
    from ..registry import Registry
    from ..taxonomy.ontology import Ontology, loader_for
    from . import ontologies

    registry = Registry(plugins or ())
    taxonomy = Ontology(path=file, language=language, scheme=scheme, root=root, depth=depth).load(
        registry
    )
    if output:
        refuse_overwrite(output, [file])
        loader_for(output, registry).save(taxonomy, output)
    if as_json:
        print(json.dumps({"concepts": ontologies.concepts(taxonomy)}, ensure_ascii=False))
    else:
        print(
            f"Wrote {output}: {len(taxonomy):,} concepts"
            if output
            else "\n".join(ontologies.tree(taxonomy))
        )


@app.command()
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


@app.command()
def schema(plugins: PluginFiles = None) -> None:
    """Print the JSON Schema of recipes, installed plugins included, for an editor."""
    from ..recipe.json_schema import json_schema
    from ..registry import Registry

    print(json.dumps(json_schema(Registry(plugins or ())), indent=1))


plugins_app = typer.Typer(rich_markup_mode=None)
app.add_typer(plugins_app, name="plugins")


@plugins_app.callback(invoke_without_command=True)
def plugins(
    context: typer.Context,
    plugins: PluginFiles = None,
    markdown: Annotated[bool, Option("--markdown", help="As the manual's reference page.")] = False,
) -> None:
    """List the components with their options, and any plugin that failed to load."""
    from ..registry import Registry
    from .catalogue import catalogue, reference

    if context.invoked_subcommand is None:
        print((reference if markdown else catalogue)(Registry(plugins or ())))


@plugins_app.command()
def new(
    name: Annotated[str, Argument(metavar="NAME", help="What recipes will call the component.")],
    kind: Annotated[
        str, Option(help="model, tokenizer, classifier, metric or ontology.")
    ] = "model",
) -> None:
    """Write a plugin package that works as it stands, in a new folder here."""
    from ..scaffold import create

    folder = create(name, kind)
    print(f"Wrote {folder}. Next: pip install -e ./{folder} pytest && pytest {folder}")
