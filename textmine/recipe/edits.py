"""What was changed in the workbench: one file beside the recipe, which training also reads.

It is JSON Lines. The first line has the format, and each other line is one action of the user.
Lines are only ever added, so undoing is a line too. Actions are numbered by their line.
"""

from __future__ import annotations

import hashlib
import json
import os
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct, convert, to_builtins

from ..base.errors import TextmineError
from ..taxonomy.revision import Revision
from ..taxonomy.taxonomy import Taxonomy

FORMAT = 2
"""Format 1 had fewer kinds of edit, and the same meaning."""


class _Edit(Struct, tag_field="do", omit_defaults=True, kw_only=True):
    key: str = ""
    """Names the request that made it, so that one sent twice acts once."""


class AddConcept(_Edit, tag="add-concept"):
    name: str
    concept: str = ""
    """Its id, which is its name unless given."""
    parent: str | None = ""
    adopted: bool = False
    """It was a label of the corpus, so its name is no keyword."""


class ConceptEdit(_Edit):
    concept: str


class WordEdit(ConceptEdit):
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


class Rename(ConceptEdit, tag="rename"):
    name: str


class Move(ConceptEdit, tag="move"):
    parent: str


class Merge(ConceptEdit, tag="merge"):
    into: str


class Delete(ConceptEdit, tag="delete"):
    pass


class Describe(ConceptEdit, tag="describe"):
    definition: str
    examples: list[str]


class Label(_Edit, tag="label"):
    digest: str
    labels: list[str]
    """Ids, or (none). With no label at all, the document is unlabelled again."""
    shown: list[str] | None = None
    """For a document picked at random: the model's answer."""
    agreed: bool | None = None
    """In place of that, in format 1: whether the model's best label was right."""
    checked: bool = False
    """It was given on a second look, after the model had doubted the label."""
    id: str | int = ""


class AddFile(_Edit, tag="add-file"):
    path: str
    """From the recipe's folder."""
    labelled: bool = False


Edit = (
    AddConcept
    | AddKeyword
    | RemoveKeyword
    | AddExclusion
    | RemoveExclusion
    | Rename
    | Move
    | Merge
    | Delete
    | Describe
    | Label
    | AddFile
)


class Several(_Edit, tag="several"):
    edits: list[Edit]


class Undo(_Edit, tag="undo"):
    line: int


class Redo(_Edit, tag="redo"):
    line: int


Line = Edit | Several | Undo | Redo


def digest(text: str) -> str:
    """Names a document by its text, which survives a new export with other rows or ids."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="surrogatepass")).hexdigest()[:24]


class Edits:
    """The edits, as the file had them when this was made."""

    def __init__(self, path: Path | None, earlier: Edits | None = None) -> None:
        """`earlier` saves reading again the lines that it has read."""
        self.path = path
        self.actions: dict[int, list[Edit]] = {}
        """By line, whether in force or not."""
        self.undone: set[int] = set()
        self.keys: dict[str, int] = {}
        self.lines, self._whole = 0, b""
        """The number and the bytes of the lines that were read, without the last line feed."""
        content = path.read_bytes() if path and path.exists() else b""
        if earlier and earlier.lines and content.startswith(earlier._whole + b"\n"):
            for name in ("actions", "undone", "keys", "lines"):
                setattr(self, name, copy(getattr(earlier, name)))
        lines = content.split(b"\n")
        for number, line in enumerate(lines[self.lines :], self.lines + 1):
            try:
                self._read(number, line)
            except (ValueError, LookupError, TypeError):
                # A last line that does not end was cut short by a kill, before it was acknowledged.
                if number < len(lines):
                    raise TextmineError(
                        f"{path}, line {number}: not an edit. Mend the line, or leave it empty."
                    ) from None
        self._whole = b"\n".join(lines[: self.lines])

    @classmethod
    def beside(cls, recipe: Path) -> Edits:
        return cls(recipe.with_suffix(".edits.jsonl"))

    @cached_property
    def standing(self) -> list[Edit]:
        """Those in force, in order."""
        return [e for line, edits in self.actions.items() if line not in self.undone for e in edits]

    @cached_property
    def label_edits(self) -> list[Label]:
        return [edit for edit in self.standing if isinstance(edit, Label)]

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        return {edit.digest: edit.labels for edit in self.label_edits}

    @cached_property
    def concept_edits(self) -> list[AddConcept | ConceptEdit]:
        return [edit for edit in self.standing if isinstance(edit, AddConcept | ConceptEdit)]

    @cached_property
    def files(self) -> list[AddFile]:
        return [edit for edit in self.standing if isinstance(edit, AddFile)]

    def add(self, line: Line) -> Edits:
        """Put a line on disk, and return what the file then has."""
        from filelock import FileLock

        assert self.path
        try:
            with FileLock(self.path.with_name(f".{self.path.name}.lock")):
                latest = Edits(self.path, self)
                self.path.touch()
                with self.path.open("r+b") as file:
                    # A header of format 1 differs in one byte, so no kill can damage it.
                    if not latest._whole or latest._whole.startswith(_header(1)):
                        file.write(_header(FORMAT))
                    file.seek(file.truncate(len(latest._whole or _header(FORMAT))))
                    text = json.dumps(to_builtins(line), ensure_ascii=False)
                    file.write(f"\n{text}\n".encode(errors="backslashreplace"))
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            raise TextmineError(f"{self.path}: the edit was not saved: {error.strerror}.") from None
        return Edits(self.path, latest)

    def applied(self, taxonomy: Taxonomy | None) -> Taxonomy | None:
        """A copy with the edits. Those to a concept that is no longer there wait in the file."""
        if not self.concept_edits:
            return taxonomy
        revision = Revision(taxonomy or Taxonomy([], [], [], [], [], []))
        for edit in self.concept_edits:
            _apply(edit, revision)
        return revision.taxonomy()

    def _read(self, number: int, text: bytes) -> None:
        if not text.strip():
            return
        values = json.loads(text)
        if number == 1:
            if values["textmine-edits"] > FORMAT:
                raise TextmineError(f"{self.path}: written in a newer format. Upgrade textmine.")
        else:
            self._take(number, convert(values, Line))
        self.lines = number

    def _take(self, number: int, line: Any) -> None:
        if isinstance(line, Undo):
            self.undone.add(line.line)
        elif isinstance(line, Redo):
            self.undone.discard(line.line)
        else:
            self.actions[number] = line.edits if isinstance(line, Several) else [line]
        if line.key:
            self.keys[line.key] = number


def _header(version: int) -> bytes:
    return json.dumps({"textmine-edits": version}).encode()


def _apply(edit: AddConcept | ConceptEdit, revision: Revision) -> None:
    if isinstance(edit, AddConcept):
        if (concept := edit.concept or edit.name) not in revision:
            revision.add(concept, edit.name, edit.parent or "", not edit.adopted)
        return
    if isinstance(edit, WordEdit) and edit.name and edit.concept not in revision:
        revision.add(edit.concept, edit.name, "")
    if edit.concept not in revision:
        return
    match edit:
        case WordEdit():
            is_exclusion = isinstance(edit, AddExclusion | RemoveExclusion)
            is_added = isinstance(edit, AddKeyword | AddExclusion)
            revision.set_word(edit.concept, edit.text, is_exclusion, is_added)
        case Rename():
            revision.rename(edit.concept, edit.name)
        case Move():
            revision.move(edit.concept, edit.parent)
        case Merge() if edit.into in revision and edit.into != edit.concept:
            revision.merge(edit.concept, edit.into)
        case Delete():
            revision.delete(edit.concept)
        case Describe():
            revision.describe(edit.concept, edit.definition, edit.examples)
