"""The list of commands, and those that only show something."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..base.version import VERSION
from ..corpus.files import refuse_overwrite
from .arguments import (
    AsJson,
    PluginFiles,
)
from .discovering import discover
from .learning import audit, check, run, train
from .monitoring import evaluate
from .predicting import explain, predict, serve, suggest
from .starting import demo, init
from .summarizing import summarize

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
        print(f"textmine {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


for command in (
    demo,
    init,
    discover,
    check,
    run,
    train,
    predict,
    evaluate,
    summarize,
    explain,
    suggest,
    audit,
    serve,
):
    app.command()(command)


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
    from ..recipe.registry import Registry
    from ..recipe.written import Written

    written = Written.parse(tokenizer, "--tokenizer")
    built = Builder(written, Registry(plugins or ())).component("tokenizer", written.values, ())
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
    from ..corpus.account import Account
    from ..recipe.registry import Registry
    from ..recipe.sheets import refuse_filled
    from ..taxonomy.ontology import Ontology, loader_for
    from . import ontologies
    from .accounts import print_accounts

    loaders = Registry(plugins or ()).components("ontology")
    named = Ontology(path=file, language=language, scheme=scheme, root=root, depth=depth)
    taxonomy = named.load(loaders, account=(account := Account()))
    if account.rows:
        print_accounts([account], aside=not output or as_json)
    if output:
        refuse_overwrite(output, [file])
        refuse_filled(output)
        loader_for(output, loaders).save(taxonomy, output)
    if as_json:
        print(json.dumps({"concepts": ontologies.concepts(taxonomy)}, ensure_ascii=False))
    elif output:
        print(f"Wrote {output}: {len(taxonomy):,} concepts")
    else:
        print("\n".join(ontologies.tree(taxonomy)))


@app.command()
def schema(plugins: PluginFiles = None) -> None:
    """Print the JSON Schema of recipes, installed plugins included, for an editor."""
    from ..recipe.json_schema import json_schema
    from ..recipe.registry import Registry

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
    from ..recipe.registry import Registry
    from .catalogue import catalogue, reference

    if context.invoked_subcommand is None:
        print((reference if markdown else catalogue)(Registry(plugins or ())))


@plugins_app.command()
def new(
    name: Annotated[str, Argument(metavar="NAME", help="What recipes will call the component.")],
    kind: Annotated[
        str, Option(help="model, reader, tokenizer, featurizer, classifier, metric or ontology.")
    ] = "model",
) -> None:
    """Write a plugin package that works as it stands, in a new folder here."""
    from .scaffold import create

    folder = create(name, kind)
    print(f"Wrote {folder}. Next: pip install -e ./{folder} pytest && pytest {folder}")
