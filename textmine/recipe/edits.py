"""What was changed in the workbench: one file beside the recipe, which training also reads.

It is JSON Lines. The first line has the format, and each other line is an edit. Lines are only ever
added, so undoing is an edit too. Edits are numbered by their line.
"""

from __future__ import annotations

import hashlib
import json
import os
from copy import copy
from dataclasses import fields
from pathlib import Path
from typing import Any

from msgspec import Struct, convert, to_builtins

from ..base.errors import TextmineError
from ..corpus.labels import label_key
from ..taxonomy.taxonomy import Keyword, Taxonomy

FORMAT = 1


class _Edit(Struct, tag_field="do", omit_defaults=True):
    """The same types check a line of the file and a request of the workbench."""


class AddConcept(_Edit, tag="add-concept"):
    name: str
    concept: str = ""
    """Its id, which is its name unless given."""
    parent: str | None = ""


class WordEdit(_Edit):
    concept: str
    text: str
    name: str = ""
    """If the concept is only a label of the corpus, it is made with this name."""


class AddKeyword(WordEdit, tag="add-keyword"):
    pass


class RemoveKeyword(WordEdit, tag="remove-keyword"):
    pass


class AddExclusion(WordEdit, tag="add-exclusion"):
    pass


class RemoveExclusion(WordEdit, tag="remove-exclusion"):
    pass


class Label(_Edit, tag="label"):
    digest: str
    labels: list[str]
    """Ids, or (none). With no label at all, the document is unlabelled again."""
    agreed: bool | None = None
    """For a document picked at random: whether the model's answer was right."""
    id: str | int = ""


class Undo(_Edit, tag="undo"):
    line: int


Edit = AddConcept | AddKeyword | RemoveKeyword | AddExclusion | RemoveExclusion | Label | Undo


def edit_of(values: Any) -> Edit:
    """Raises `ValueError` unless the JSON values are an edit."""
    return convert(values, Edit)


def digest(text: str) -> str:
    """Names a document by its text, which survives a new export with other rows or ids."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="surrogatepass")).hexdigest()[:24]


class Edits:
    """The edits in force, as the file had them when this was made."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.standing: dict[int, Edit] = {}
        lines = path.read_bytes().split(b"\n") if path and path.exists() else [b""]
        self.lines = 0
        for number, line in enumerate(lines, 1):
            try:
                self._read(number, line)
            except (ValueError, LookupError, TypeError):
                # A last line that does not end was cut short by a kill, before it was acknowledged.
                if number < len(lines):
                    raise TextmineError(
                        f"{path}, line {number}: not an edit. Mend the line, or leave it empty."
                    ) from None
        self.label_edits = [edit for edit in self.standing.values() if isinstance(edit, Label)]
        self.labels = {edit.digest: edit.labels for edit in self.label_edits}

    @classmethod
    def beside(cls, recipe: Path) -> Edits:
        return cls(recipe.with_suffix(".edits.jsonl"))

    def add(self, edit: Edit) -> Edits:
        """Put an edit on disk, and return what is in force afterwards."""
        from filelock import FileLock

        assert self.path
        try:
            with (
                FileLock(self.path.with_name(f".{self.path.name}.lock")),
                self.path.open("a+b") as file,
            ):
                file.seek(0)
                whole = b"\n".join(file.read().split(b"\n")[: Edits(self.path).lines])
                file.truncate(len(whole))
                start = "" if whole else json.dumps({"textmine-edits": FORMAT})
                line = json.dumps(to_builtins(edit), ensure_ascii=False)
                file.write(f"{start}\n{line}\n".encode(errors="backslashreplace"))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise TextmineError(f"{self.path}: the edit was not saved: {error.strerror}.") from None
        return Edits(self.path)

    def applied(self, taxonomy: Taxonomy | None) -> Taxonomy | None:
        """A copy with the edits. Those to a concept that is no longer there wait in the file."""
        edits = [e for e in self.standing.values() if isinstance(e, AddConcept | WordEdit)]
        if not edits:
            return taxonomy
        taxonomy = taxonomy or Taxonomy([], [], [], [], [], [])
        edited = Taxonomy(**{f.name: copy(getattr(taxonomy, f.name)) for f in fields(taxonomy)})
        places = {concept: k for k, concept in enumerate(edited.ids)}
        for edit in edits:
            concept = edit.concept or edit.name
            if edit.name and concept not in places:
                parent = places.get(edit.parent or "") if isinstance(edit, AddConcept) else None
                places[concept] = _add_concept(edited, concept, edit.name, parent)
            if isinstance(edit, WordEdit) and concept in places:
                _change_words(edited, places[concept], edit)
        return edited

    def _read(self, number: int, line: bytes) -> None:
        if not line.strip():
            return
        values = json.loads(line)
        if number == 1:
            if values["textmine-edits"] > FORMAT:
                raise TextmineError(f"{self.path}: written in a newer format. Upgrade textmine.")
        elif isinstance(edit := edit_of(values), Undo):
            self.standing.pop(edit.line, None)
        else:
            self.standing[number] = edit
        self.lines = number


def _add_concept(taxonomy: Taxonomy, concept: str, name: str, parent: int | None) -> int:
    place = len(taxonomy)
    taxonomy.ids.append(concept)
    taxonomy.names.append(name)
    taxonomy.parents.append([] if parent is None else [parent])
    taxonomy.related.append([])
    taxonomy.notations.append("")
    taxonomy.definitions.append("")
    taxonomy.keywords.append(Keyword(name, place, place, "label"))
    taxonomy.aliases |= {concept: [place], label_key(concept): [place]}
    return place


def _change_words(taxonomy: Taxonomy, place: int, edit: WordEdit) -> None:
    of_keywords = isinstance(edit, AddKeyword | RemoveKeyword)
    words = taxonomy.keywords if of_keywords else taxonomy.excludes
    words[:] = [word for word in words if (word.text, word.concept) != (edit.text, place)]
    if isinstance(edit, AddKeyword | AddExclusion):
        words.append(Keyword(edit.text, place, place))
