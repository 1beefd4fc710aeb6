"""Progress bars: drawn for the command line on a terminal, silent everywhere else."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

_display: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def shown() -> Iterator[None]:
    """Draw the bars of the work done inside, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        "{task.completed:,.0f}",
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as display:
        token = _display.set(display)
        try:
            yield
        finally:
            _display.reset(token)


def track(
    items: Iterable[Item], description: str, size: Callable[[Item], int] = lambda _: 1
) -> Iterator[Item]:
    """Yield the items, advancing a bar by the `size` of each."""
    display = _display.get()
    if display is None:
        yield from items
        return
    task = display.add_task(description, total=len(items) if isinstance(items, list) else None)
    try:
        for item in items:
            yield item
            display.advance(task, size(item))
    finally:
        display.remove_task(task)
