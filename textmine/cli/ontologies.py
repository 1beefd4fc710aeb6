"""What `textmine ontology` and `textmine check` print."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..base.errors import printable, some
from ..models.contracts import Table
from ..taxonomy.taxonomy import Taxonomy
from .terminal import print_table

if TYPE_CHECKING:
    from ..recipe.schema import Recipe

_MOST_ROWS = 30
_DEEPEST_INDENT = 40


def concepts(taxonomy: Taxonomy) -> list[dict[str, Any]]:
    keywords, excludes = taxonomy.texts(taxonomy.keywords), taxonomy.texts(taxonomy.excludes)
    return [
        {
            "id": taxonomy.ids[k],
            "name": taxonomy.names[k],
            "keywords": keywords[k],
            "parents": [taxonomy.ids[parent] for parent in taxonomy.parents[k]],
            "exclude": excludes[k],
            "notation": taxonomy.notations[k],
            "definition": taxonomy.definitions[k],
        }
        for k in range(len(taxonomy))
    ]


def tree(taxonomy: Taxonomy) -> Iterator[str]:
    """A line for each concept under each of its parents. Its children are shown the first time."""
    entries, shown = concepts(taxonomy), set()

    def by_name(nodes: list[int]) -> list[int]:
        return sorted(nodes, key=lambda k: taxonomy.names[k].casefold(), reverse=True)

    pending = [(k, 0) for k in by_name(taxonomy.tops)]
    while pending:
        k, depth = pending.pop()
        entry = entries[k]
        line = "  " * min(depth, _DEEPEST_INDENT) + entry["name"]
        if k in shown:
            yield printable(f"{line} (see above)")
            continue
        shown.add(k)
        if others := [text for text in entry["keywords"] if text != entry["name"]]:
            line += f": {some(others)}"
        yield printable(line + (f"; not {some(entry['exclude'])}" if entry["exclude"] else ""))
        pending += [(child, depth + 1) for child in by_name(taxonomy.children[k])]
    yield f"\n{len(taxonomy):,} concepts, {len(taxonomy.tops):,} at the top"


def findings(recipe: "Recipe") -> dict[str, Any]:
    """Everything that can be said of a recipe's data and keywords without training."""
    from ..training.dataset import Dataset
    from ..training.keyword_health import KeywordHealth

    dataset = Dataset(recipe, ["train", "unlabelled", "test"], {"keywords", *recipe.model.needs})
    health = KeywordHealth(dataset)
    strays = [Table("Labels that name no concept", ["label"], [[s] for s in dataset.strays])]
    return {
        "model": recipe.model.name,
        "tokenizer": recipe.tokenizer.name,
        "data": {part: len(getattr(dataset, part)) for part in ("train", "unlabelled", "test")},
        "labels": len(dataset.label_ids),
        "unmatched": health.unmatched,
        "tables": [table._asdict() for table in [*strays, *health.tables] if table.rows],
        "notes": dataset.notes,
    }


def print_findings(found: dict[str, Any], everything: bool) -> None:
    data = found["data"]
    print(
        f"The recipe is valid: {found['model']} with the {found['tokenizer']} tokenizer and "
        f"{found['labels']:,} labels."
    )
    print(
        f"Documents: {data['train']:,} labelled, {data['unlabelled']:,} unlabelled, "
        f"{data['test']:,} to test on."
    )
    if found["unmatched"] is not None:
        print(f"Documents that match no keyword: {found['unmatched']:.0%}.")
    print()
    for table in found["tables"]:
        print_table(
            table["title"], table["columns"], table["rows"], None if everything else _MOST_ROWS
        )
    for note in found["notes"]:
        print(f"Note: {printable(note)}")
