"""What was changed in the workbench: one file beside the recipe, which training also reads.

It is JSON Lines. The first line has the format, and each other line is an edit. Lines are only ever
added, so undoing is an edit too. Edits are numbered by their line.
"""

from __future__ import annotations

import hashlib
import json
import os
from copy import copy
from pathlib import Path
from typing import Any

from ..base.errors import TextmineError
from ..corpus.labels import label_key
from ..taxonomy.taxonomy import Keyword, Taxonomy

FORMAT = 1
_FIELDS: dict[str, dict[str, type]] = {
    "add-concept": {"concept": str, "name": str},
    **{
        f"{verb}-{what}": {"concept": str, "text": str}
        for verb in ("add", "remove")
        for what in ("keyword", "exclusion")
    },
    "label": {"digest": str, "labels": list},
    "undo": {"line": int},
}

Edit = dict[str, Any]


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
        self.labels: dict[str, list[str]] = {
            e["digest"]: e["labels"] for e in self.standing.values() if e["do"] == "label"
        }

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
                lines = [{"textmine-edits": FORMAT}] * (not whole) + [edit]
                text = "\n" * bool(whole) + "".join(
                    f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines
                )
                file.write(text.encode(errors="backslashreplace"))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise TextmineError(f"{self.path}: the edit was not saved: {error.strerror}.") from None
        return Edits(self.path)

    def applied(self, taxonomy: Taxonomy | None) -> Taxonomy | None:
        """A copy with the edits. Those to a concept that is no longer there wait in the file."""
        if not (edits := [edit for edit in self.standing.values() if edit["do"] != "label"]):
            return taxonomy
        result = taxonomy or Taxonomy([], [], [], [], [], [])
        result = Taxonomy(
            **{name: copy(getattr(result, name)) for name in result.__dataclass_fields__}
        )
        places = {concept: k for k, concept in enumerate(result.ids)}
        for edit in edits:
            if "name" in edit and edit["concept"] not in places:
                k = places[edit["concept"]] = len(result)
                result.ids.append(edit["concept"])
                result.names.append(edit["name"])
                result.parents.append(
                    [places[edit["parent"]]] if edit.get("parent") in places else []
                )
                result.related.append([])
                result.notations.append("")
                result.definitions.append("")
                result.keywords.append(Keyword(edit["name"], k, k))
                result.aliases |= {edit["concept"]: [k], label_key(edit["concept"]): [k]}
            if "text" in edit and (place := places.get(edit["concept"])) is not None:
                found = result.keywords if edit["do"].endswith("keyword") else result.excludes
                found[:] = [k for k in found if (k.text, k.concept) != (edit["text"], place)]
                found += [Keyword(edit["text"], place, place)] * edit["do"].startswith("add")
        return result

    def _read(self, number: int, line: bytes) -> None:
        if line.strip():
            edit = json.loads(line)
            if number == 1 and edit["textmine-edits"] > FORMAT:
                raise TextmineError(f"{self.path}: written in a newer format. Upgrade textmine.")
            if number > 1:
                if not all(
                    isinstance(edit[name], kind) for name, kind in _FIELDS[edit["do"]].items()
                ):
                    raise TypeError
                if edit["do"] == "undo":
                    self.standing.pop(edit["line"], None)
                else:
                    self.standing[number] = edit
            self.lines = number
