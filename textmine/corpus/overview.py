"""What was read, for a person to see a misreading at a glance."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from .account import Account
from .documents import Document

_EXAMPLES, _AMONG = 3, 100


@dataclass
class Overview:
    accounts: dict[str, Account]
    """By the part of the recipe."""
    labels: list[tuple[str, int]]
    """Each name with its documents, commonest first."""
    unlabelled: int
    examples: list[Document]

    def as_json(self) -> dict[str, Any]:
        """Without the examples, since results hold no text."""
        accounts = {part: account.as_json() for part, account in self.accounts.items()}
        return {"accounts": accounts, "labels": list(map(list, self.labels))}


def examples(
    documents: Iterable[Document], meant: Callable[[int, Document], Sequence[str] | None]
) -> list[Document]:
    """Some of the first, with different labels if they have any. `meant` gives a row's labels,
    or None if it is left out.
    """
    first = [
        document._replace(labels=tuple(labels))
        for row, document in enumerate(islice(documents, _AMONG))
        if (labels := meant(row, document)) is not None
    ]
    places = {document.labels: row for row, document in reversed(list(enumerate(first)))}
    chosen = dict.fromkeys([*sorted(places.values()), *range(len(first))])
    return [first[row] for row in sorted(islice(chosen, _EXAMPLES))]
