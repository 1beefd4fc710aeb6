"""Keyword sheets: an ontology as a table with a row for each concept."""

import re
from collections import Counter
from difflib import get_close_matches
from pathlib import Path

from textmine import Concept, OntologyLoader, Taxonomy, TextmineError, hookimpl
from textmine.toolkit import NONE, flag, label_key, parse_keyword, split_keywords, write_rows

from .annif import annif_concepts
from .entries import Entry, entries

_PARENT_LIKENESS = 0.8
"""A name this like a known one is a slip. Lower catches more slips, and refuses more new names."""


class Sheet(OntologyLoader):
    """A table with the columns label and keywords, and optionally id, parent and exclude."""

    name = "sheet"
    suffixes = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")

    def load(self, path: Path, language: str) -> list[Concept]:
        if (subjects := annif_concepts(path, language, self.account)) is not None:
            return subjects
        rows = _with_ids(list(entries(path, language, self.account)))
        concepts: dict[str, Concept] = {}
        children = []
        for row in rows:
            # Rows with the same label are one concept, so a sheet may have a keyword on each.
            new = Concept(
                id=row.id or row.label,
                notation=row.notation,
                name_is_keyword=not row.name_is_keyword or flag(row.name_is_keyword) is not False,
                retired=bool(row.replaced_by),
                successor=row.replaced_by,
                names={"": row.label},
                keywords={"": []},
                excludes={"": []},
                examples={"": []},
            )
            concept = concepts.setdefault(row.id or label_key(row.label), new)
            if label_key(concept.names[""]) != label_key(row.label):
                raise TextmineError(
                    f"{row.place}: the id {concept.id!r} is also that of {concept.names['']!r}. "
                    "Change one."
                )
            concept.keywords[""] += _keywords(row.keywords, row.place)
            concept.excludes[""] += _keywords(row.exclude, row.place)
            concept.definitions[""] = concept.definitions.get("") or row.definition
            concept.examples[""] += [text for cell in row.examples for text in _sentences(cell)]
            children.append((concept, row))
        _link_parents(concepts, children)
        return list(concepts.values())

    def save(self, taxonomy: Taxonomy, path: Path) -> None:
        # In lower case, a thesaurus's other label is neither a name nor a query.
        others = [
            k if k.syntax == "keyword" else k._replace(text=k.text.lower())
            for k in taxonomy.keywords
            if k.text != taxonomy.names[k.concept]
        ]
        keywords, excludes = taxonomy.texts(others), taxonomy.texts(taxonomy.excludes)
        rows = [
            {
                "id": taxonomy.ids[k],
                "label": name,
                "parent": "; ".join(taxonomy.ids[parent] for parent in taxonomy.parents[k]),
                "keywords": _cell(keywords[k]),
                "exclude": _cell(excludes[k]),
                "notation": taxonomy.notations[k],
                "definition": taxonomy.definitions[k],
                "examples": "\n".join(taxonomy.examples.get(k, ())),
            }
            for k, name in enumerate(taxonomy.names)
        ]
        for k in set(range(len(rows))) - taxonomy.found_by_name:
            rows[k]["name is keyword"] = "no"
        for i, (name, successor) in taxonomy.former.items():
            rows.append({"id": i, "label": name, "replaced by": successor or NONE})
        write_rows([rows], path)


def _with_ids(rows: list[Entry]) -> list[Entry]:
    """One name under two parents is two concepts, such as `Sport > Other` and `Arts > Other`."""
    placed = {
        (label_key(row.label), label_key(row.parent)) for row in rows if row.parent and not row.id
    }
    homes = Counter(label for label, _ in placed)
    ids: dict[tuple[str, str], str] = {}
    latest: dict[str, str] = {}
    for place, row in enumerate(rows):
        label = label_key(row.label)
        if homes[label] > 1 and not row.id:
            if row.parent:
                own = f"{row.parent} > {row.label}"
                latest[label] = ids.setdefault((label, label_key(row.parent)), own)
            rows[place] = row._replace(id=latest.get(label, ""))
    return rows


def _link_parents(concepts: dict[str, Concept], children: list[tuple[Concept, Entry]]) -> None:
    """A parent is given by id or name. A new name becomes a heading, unless it is a slip."""
    namesakes = Counter(label_key(concept.names[""]) for concept in concepts.values())
    ids = {label_key(concept.names[""]): concept.id for concept in concepts.values()}
    exact = {label_key(concept.id): concept.id for concept in concepts.values()}
    ids |= exact | {concept.id: concept.id for concept in concepts.values()}
    for child, row in children:
        for name in (
            [row.parent] if label_key(row.parent) in ids else split_keywords(row.parent + ";")
        ):
            key = label_key(name)
            if namesakes[key] > 1 and key not in exact:
                raise TextmineError(
                    f"{row.place}: several rows are named {name!r}. Name the parent by its id, "
                    f"such as {ids[key]!r}."
                )
            if name not in ids and key not in ids:
                _refuse_slip(name, child, row.place, ids)
                ids[key] = name
                concepts[name] = Concept(name, names={"": name})
            child.parents.append(ids.get(name) or ids[key])


def _refuse_slip(name: str, child: Concept, place: str, ids: dict[str, str]) -> None:
    others = ids.keys() - {label_key(child.names[""]), label_key(child.id), child.id}
    if near := get_close_matches(label_key(name), others, n=1, cutoff=_PARENT_LIKENESS):
        raise TextmineError(
            f"{place}: no row is the parent {name!r}. Did you mean {ids[near[0]]!r}? "
            "If not, give it a row."
        )


def _keywords(cells: list[str], place: str) -> list[str]:
    keywords = [keyword for cell in cells for keyword in split_keywords(cell)]
    try:
        for keyword in keywords:
            parse_keyword(keyword)
    except ValueError as error:
        raise TextmineError(f"{place}: {error}") from None
    return keywords


def _sentences(cell: str) -> list[str]:
    """One on each line or, in a cell of one line, between semicolons. Commas divide nothing."""
    return list(filter(None, map(str.strip, re.split("\n" if "\n" in cell else "[;；|]", cell))))


def _cell(items: list[str]) -> str:
    text = "; ".join(items)
    return text if split_keywords(text) == items else f"{text};"


@hookimpl
def textmine_ontology_loaders() -> list[type[OntologyLoader]]:
    return [Sheet]
