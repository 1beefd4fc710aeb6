"""Annif's vocabularies: a TSV with no header, or a CSV with a label for each language.

A subject with no label has been withdrawn.
"""

import re
from pathlib import Path

from textmine import Concept, read_lines
from textmine.toolkit import Account, Layout, cell_text, read_rows

_TSV_START = re.compile(r"(<\S+>|(https?://|urn:)\S+)\t")
_LABEL = "label_"


def annif_concepts(path: Path, language: str, account: Account) -> list[Concept] | None:
    """None if the file is no such vocabulary."""
    if not re.search(r"\.[ct]sv(\.gz)?$", path.name.lower()):
        return None
    first = next(read_lines(path, language=language), "")
    if _TSV_START.match(first):
        lines = [line.strip() for line in read_lines(path, language=language) if line.strip()]
        account.rows[str(path)] += len(lines)
        rows = ([*line.split("\t"), "", ""] for line in lines)
        return [_subject(uri, {"": label}, notation) for uri, label, notation, *_ in rows]
    names = {name.strip('"') for name in first.strip().split(",")}
    labels = {name for name in names if name.startswith(_LABEL)}
    if not labels or names - labels - {"notation"} != {"uri"}:
        return None
    subjects = []
    for _, row in read_rows(path, Layout(["uri"], None, language, ragged=True), account):
        cells = {name: cell_text(row.get(name)) for name in (*names, "notation")}
        by_language = {name.removeprefix(_LABEL): cells[name] for name in labels}
        subjects.append(_subject(cells["uri"], by_language, cells["notation"]))
    return subjects


def _subject(uri: str, labels: dict[str, str], notation: str) -> Concept:
    names = {tag: label.strip() for tag, label in labels.items() if label.strip()}
    return Concept(uri.strip().strip("<>"), notation.strip(), names, retired=not names)
