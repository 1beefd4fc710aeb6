"""What `textmine ontology` prints."""

from collections.abc import Iterator
from typing import Any

from ..base.errors import printable, some
from ..taxonomy.taxonomy import Taxonomy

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
            "examples": taxonomy.examples.get(k, []),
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
