"""From what the user does to the edits that are saved, and from those back to words."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from pathlib import PurePosixPath

import numpy as np

from ...base.arrays import Array
from ...base.catalogue import Catalogue, Refusal
from ...base.errors import some
from ...corpus.labels import NONE, label_key
from ...keywords.syntax import split_keywords
from ...recipe import edits as stored
from ...recipe.edits import Edit, Edits
from ...taxonomy.taxonomy import Taxonomy
from .board import Board
from .collection import check_syntax
from .documents import row_of
from .shapes import Description, Filter, Labelling, NewConcept, Restructure, Reversal, Words

_LONGEST_NAME, _LONGEST_KEYWORD = 300, 5000


def concept_edits(
    board: Board, action: Words | NewConcept | Restructure | Description
) -> list[Edit]:
    """Labels that only the documents have become concepts first."""
    adopted: list[Edit] = [
        stored.AddConcept(label, adopted=True) for label in board.ids[len(board.taxonomy) :]
    ]
    if isinstance(action, NewConcept):
        return adopted + _new_concept(board, action)
    concept = action.concept
    board.place(concept)
    if isinstance(action, Restructure):
        return adopted + _restructured(board, action)
    if isinstance(action, Description):
        examples = list(filter(None, map(str.strip, action.examples.splitlines())))
        return [*adopted, stored.Describe(concept, action.definition.strip(), examples)]
    if action.do == "remove-word":
        removal = stored.RemoveExclusion if action.exclusion else stored.RemoveKeyword
        return [*adopted, removal(concept, action.text)]
    addition = stored.AddExclusion if action.exclusion else stored.AddKeyword
    return [*adopted, *(addition(concept, word) for word in _keywords(split_keywords(action.text)))]


def label_edits(board: Board, action: Labelling, passing: Callable[[Filter], Array]) -> list[Edit]:
    if action.labels != [NONE]:
        list(map(board.place, action.labels))
    rows = [row_of(board, digest) for digest in action.digests]
    if action.matching:
        rows = np.flatnonzero(passing(action.matching)).tolist()
        if len(rows) != action.expected:
            raise Refusal("The list has changed meanwhile. Look at it, and try again.")
    if not rows:
        raise Refusal("That document is no longer there.")

    def labels_of(row: int) -> list[str]:
        if not action.keep or action.labels == [NONE]:
            return action.labels
        own = [board.ids[k] for k in board.of(board.labels, row)]
        return list(dict.fromkeys([*own, *action.labels]))

    collection = board.collection
    return [
        stored.Label(
            digest,
            labels_of(row),
            action.shown,
            checked=action.checked,
            id=collection.documents[row].id,
        )
        for digest, row in {collection.digests[row]: row for row in rows}.items()
    ]


def reversal(
    edits: Edits, unedited: Taxonomy | None, action: Reversal
) -> stored.Undo | stored.Redo:
    line = edits.keys.get(action.of) if isinstance(action.of, str) else action.of
    if line is None or line not in edits.actions:
        raise Refusal("That change was never saved.")
    if (line in edits.undone) == (action.do == "undo"):
        raise Refusal("That has been done already, perhaps in another tab.")
    if action.do == "redo":
        gone = {c for edit in edits.actions[line] for c in _mentioned(edit)}
        gone &= {c for other in edits.undone - {line} for c in _made(edits.actions.get(other, []))}
        if gone - set(_made(edits.standing)) - set(unedited.ids if unedited else ()):
            raise Refusal("That concept is no longer there.")
        return stored.Redo(line)
    later = [
        e for n, own in edits.actions.items() if n > line and n not in edits.undone for e in own
    ]
    # An adopted label stays a label without its concept.
    needed = {c for edit in later for c in _mentioned(edit, labels=False)}
    labelled = {c for edit in later for c in _mentioned(edit)}
    for added in (e for e in edits.actions[line] if isinstance(e, stored.AddConcept)):
        if (added.concept or added.name) in (needed if added.adopted else labelled):
            raise Refusal(
                "Later changes use the concept “{name}”. Undo those first, or rename or delete it.",
                name=added.name,
            )
    return stored.Undo(line)


def in_words(edits: list[Edit], board: Board, words: Catalogue) -> str:
    """One action."""
    gettext, ngettext = words.gettext, words.ngettext

    def name(concept: str) -> str:
        if former := board.taxonomy.former.get(concept):
            return former.name
        return board.names[board.places[concept]] if concept in board.places else concept

    own = [e for e in edits if not (isinstance(e, stored.AddConcept) and e.adopted)] or edits
    texts = some(edit.text for edit in own if isinstance(edit, stored.WordEdit))
    match edit := own[0]:
        case stored.Label() if not edit.labels:
            return ngettext(
                "Took the label off {n} document", "Took the label off {n} documents", len(own)
            )
        case stored.Label():
            labels = gettext("none") if edit.labels == [NONE] else some(map(name, edit.labels))
            if len(own) == 1:
                return gettext("Labelled document {id}: {labels}", id=edit.id, labels=labels)
            size = words.number(len(own))
            return gettext("Labelled {n} documents: {labels}", n=size, labels=labels)
        case stored.AddConcept():
            return gettext("Added the concept {name}", name=edit.name)
        case stored.AddFile():
            paths = (e.path for e in own if isinstance(e, stored.AddFile))
            return gettext("Added {files}", files=some(PurePosixPath(p).name for p in paths))
        case stored.Rename():
            return gettext("Renamed a concept to {name}", name=edit.name)
        case stored.Move():
            parent = name(edit.parent) or gettext("the top level")
            return gettext("Moved {name} to {parent}", name=name(edit.concept), parent=parent)
        case stored.Merge():
            return gettext(
                "Merged {name} into {other}", name=name(edit.concept), other=name(edit.into)
            )
        case stored.Delete():
            return gettext("Deleted {name}", name=name(edit.concept))
        case stored.Describe():
            return gettext("Described {name}", name=name(edit.concept))
    values = {"name": name(edit.concept), "words": texts}
    return {
        stored.AddKeyword: gettext("Added to the keywords of {name}: {words}", **values),
        stored.RemoveKeyword: gettext("Removed from the keywords of {name}: {words}", **values),
        stored.AddExclusion: gettext("Added to the exclusions of {name}: {words}", **values),
        stored.RemoveExclusion: gettext("Removed from the exclusions of {name}: {words}", **values),
    }[type(edit)]


def _new_concept(board: Board, action: NewConcept) -> list[Edit]:
    name = _free_name(board, action.name)
    if action.parent:
        board.place(action.parent)
    # An id is never used twice, or an old concept's labels would come back.
    taken = {*map(label_key, board.ids), *board.taxonomy.aliases, *board.taxonomy.retired}
    ids = (name if number == 1 else f"{name} ({number})" for number in count(1))
    concept = next(each for each in ids if label_key(each) not in taken)
    keywords = _keywords(action.keywords) if action.keywords else []
    added = stored.AddConcept(name, concept, action.parent)
    return [added, *(stored.AddKeyword(concept, word) for word in keywords)]


def _restructured(board: Board, action: Restructure) -> list[Edit]:
    concept, k = action.concept, board.place(action.concept)
    if action.do == "rename":
        renamed, old = stored.Rename(concept, _free_name(board, action.to, own=k)), board.names[k]
        is_found = k in board.taxonomy.found_by_name and board.collection.search(old, "label").any()
        if is_found and label_key(old) != label_key(renamed.name):
            return [renamed, stored.AddKeyword(concept, old.lower())]
        return [renamed]
    if action.do == "move":
        if action.to and board.place(action.to) in board.below(k):
            raise Refusal("A concept cannot go below itself.")
        return [stored.Move(concept, action.to)]
    if action.do == "merge":
        if board.place(action.to) == k:
            raise Refusal("Choose another concept to merge it into.")
        return [stored.Merge(concept, action.to)]
    if len(board.ids) == 1:
        raise Refusal("The last concept cannot be deleted. Add another first.")
    return [stored.Delete(concept)]


def _free_name(board: Board, typed: str, own: int | None = None) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= _LONGEST_NAME or set(name) & set(";；|"):
        raise Refusal("A name has 1 to {most} characters, and no ; or |.", most=_LONGEST_NAME)
    others = (other for k, other in enumerate(board.names) if k != own)
    if label_key(name) in map(label_key, (NONE, *others)):
        raise Refusal("There is already a concept named “{name}”.", name=name)
    return name


def _keywords(typed: list[str]) -> list[str]:
    keywords = list(dict.fromkeys(" ".join(keyword.split()) for keyword in typed))
    if not keywords or not all(0 < len(keyword) <= _LONGEST_KEYWORD for keyword in keywords):
        raise Refusal("A keyword has 1 to {most} characters.", most=_LONGEST_KEYWORD)
    for keyword in keywords:
        check_syntax(keyword)
    return keywords


def _made(edits: list[Edit]) -> list[str]:
    return [
        e.concept or e.name for e in edits if isinstance(e, stored.AddConcept) and not e.adopted
    ]


def _mentioned(edit: Edit, labels: bool = True) -> list[str]:
    """The concepts that an edit needs."""
    match edit:
        case stored.Label():
            return edit.labels if labels else []
        case stored.AddConcept():
            return [edit.parent or ""]
        case stored.Move():
            return [edit.concept, edit.parent]
        case stored.Merge():
            return [edit.concept, edit.into]
        case stored.ConceptEdit():
            return [edit.concept]
    return []
