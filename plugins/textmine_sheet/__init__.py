"""Keyword sheets: an ontology as a table with a row for each concept."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from textmine import Concept, OntologyLoader, Taxonomy, TextmineError, hookimpl, read_lines
from textmine.toolkit import Layout, read_rows, write_rows

_COLUMNS = {
    "label": ["label", "name", "concept", "labels"],
    "keywords": ["keywords", "keyword"],
    "id": ["id", "uri"],
    "parent": ["parent", "parents"],
    "exclude": ["exclude", "excludes", "exclusions"],
    "definition": ["definition"],
    "notation": ["notation"],
}
_ANNIF = re.compile(r"<\S+>\t")
_QUOTED = r'"[^"]*"|“[^”]*”'
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+@-])")


class Sheet(OntologyLoader):
    """A table with the columns label and keywords, and optionally id, parent and exclude."""

    name = "sheet"
    suffixes = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")

    def load(self, path: Path, language: str) -> list[Concept]:
        concepts: dict[str, Concept] = {}
        parents = []
        for line, cells in _rows(path, language):
            place = f"{path}, line {line}"
            row = _by_role(cells, place)
            if not (name := " ".join((row["label"] or row["id"]).split())):
                raise TextmineError(f"{place}: the label is empty. Fill it in, or remove the row.")
            # Rows with the same label are one concept, so a sheet may have a keyword on each.
            new = Concept(
                row["id"] or name,
                row["notation"],
                {"": name},
                {"": []},
                {"": []},
                {"": row["definition"]},
            )
            concept = concepts.setdefault(row["id"] or name.casefold(), new)
            if concept.names[""].casefold() != name.casefold():
                raise TextmineError(
                    f"{place}: the id {concept.id!r} is also that of {concept.names['']!r}. Change "
                    "one."
                )
            concept.keywords[""] += _items(row["keywords"])
            concept.excludes[""] += _items(row["exclude"])
            parents.append((concept, row["parent"], place))

        known = {c.names[""].casefold(): c.id for c in concepts.values()}
        known |= {c.id.casefold(): c.id for c in concepts.values()} | {
            c.id: c.id for c in concepts.values()
        }
        for concept, cell, place in parents:
            for name in [cell] if cell.casefold() in known else _items(cell + ";"):
                if name not in known and name.casefold() not in known:
                    # A new name is a heading for its children, unless it looks like a slip.
                    if near := get_close_matches(
                        name.casefold(),
                        known.keys()
                        - {concept.names[""].casefold(), concept.id.casefold(), concept.id},
                        1,
                        0.8,
                    ):
                        raise TextmineError(
                            f"{place}: no row is the parent {name!r}. Did you mean "
                            f"{known[near[0]]!r}? If not, give it a row."
                        )
                    known[name.casefold()], concepts[name] = name, Concept(name, names={"": name})
                concept.parents.append(known.get(name) or known[name.casefold()])
        return list(concepts.values())

    def save(self, taxonomy: Taxonomy, path: Path) -> None:
        keywords, excludes = taxonomy.texts(taxonomy.keywords), taxonomy.texts(taxonomy.excludes)
        rows = [
            {
                "id": taxonomy.ids[k],
                "label": name,
                "parent": "; ".join(taxonomy.ids[parent] for parent in taxonomy.parents[k]),
                "keywords": _cell([text for text in keywords[k] if text != name]),
                "exclude": _cell(excludes[k]),
                "notation": taxonomy.notations[k],
                "definition": taxonomy.definitions[k],
            }
            for k, name in enumerate(taxonomy.names)
        ]
        write_rows([rows], path)


def _rows(path: Path, language: str) -> Iterable[tuple[int, dict[str, str]]]:
    if ".tsv" in path.name.lower() and _ANNIF.match(next(read_lines(path, language=language), "")):
        # Annif's vocabularies have no header: <URI>, label and perhaps a notation.
        lines = (
            line.strip().removeprefix("<").replace(">\t", "\t", 1)
            for line in read_lines(path, language=language)
        )
        rows = (
            dict(zip(("id", "label", "notation"), line.split("\t"), strict=False)) for line in lines
        )
        return ((number, row) for number, row in enumerate(rows, 1) if row["id"])
    return read_rows(
        path, Layout([*_COLUMNS["label"], "keywords"], None, language, whole_files=False)
    )


def _by_role(cells: dict[str, str], place: str) -> dict[str, str]:
    cells = {
        name.casefold(): _FORMULA_GUARD.sub("", value).strip() for name, value in cells.items()
    }
    columns = {role: next((n for n in names if n in cells), "") for role, names in _COLUMNS.items()}
    others = cells.keys() - columns.values()
    for role in ("label", "keywords", "parent", "exclude"):
        if not columns[role] and (role == "label" or get_close_matches(role, others, cutoff=0.75)):
            raise TextmineError(
                f"{place}: no column is named {role!r}. The columns: {', '.join(cells)}. Rename "
                "the right one."
            )
    return {role: cells.get(column, "") for role, column in columns.items()}


def _items(cell: str) -> list[str]:
    """Separated by semicolons or line breaks; in a cell that has none, by commas."""
    separators = ";；|\n" if re.search("[;；|\n]", cell) else ",，、"
    return [
        item
        for part in re.findall(f"(?:{_QUOTED}|[^{separators}])+", cell)
        if (item := part.strip())
    ]


def _cell(items: list[str]) -> str:
    text = "; ".join(items)
    return text if _items(text) == items else f"{text};"


@hookimpl
def textmine_ontology_loaders() -> list[type[OntologyLoader]]:
    return [Sheet]
