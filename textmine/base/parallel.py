"""Work on batches with a pool of threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from queue import Queue
from threading import Thread, current_thread
from typing import Any, TypeVar

from .errors import TextmineError

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER = "textmine-worker"
_AHEAD_OF_PROCESSES = 16
"""Items for each. Their costs differ widely, and one slow item must not leave the others idle."""


def workers() -> int:
    """`TEXTMINE_WORKERS`, or the cores that this process may use, up to eight."""
    if setting := os.environ.get("TEXTMINE_WORKERS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise TextmineError(f"TEXTMINE_WORKERS is {setting!r}; set it to 1 or more.")
        return int(setting)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


def map_ordered(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on threads, reading only a few items ahead.

    No thread outlives the call, so a process may fork afterwards. A single item, or a call made
    from one of the workers, runs in the caller's thread.
    """
    items = iter(items)
    head = list(islice(items, 2))
    if len(head) < 2 or current_thread().name.startswith(_WORKER) or (count := workers()) == 1:
        yield from map(function, chain(head, items))
        return
    pool = ThreadPoolExecutor(count, _WORKER)
    try:
        yield from _in_order(pool, function, chain(head, items), 2 * count)
    finally:
        pool.shutdown(cancel_futures=True)


def map_processes(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The same in new processes, for work that holds the interpreter or is not safe in threads."""
    if current_thread().name.startswith(_WORKER) or (count := workers()) == 1:
        yield from map(function, items)
        return
    # Unlike the standard library's, its processes neither fork ours nor run the user's script.
    from loky import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(count)
    try:
        yield from _in_order(pool, function, items, _AHEAD_OF_PROCESSES * count)
    except BrokenProcessPool:
        raise TextmineError(
            "A process that was reading documents died. Set TEXTMINE_WORKERS=1 to read them here."
        ) from None
    finally:
        pool.shutdown()


def _in_order(
    pool: Any, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(pool.submit(function, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def map_live(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map_ordered`, for items that may be slow to come: no result waits for the next item."""
    pool = ThreadPoolExecutor(workers(), _WORKER)
    pending: Queue[Future[Result] | Exception | None] = Queue(2 * workers())

    def feed() -> None:
        try:
            for item in items:
                pending.put(pool.submit(function, item))
            pending.put(None)
        except Exception as error:
            pending.put(error)

    Thread(target=feed, daemon=True).start()
    try:
        while (future := pending.get()) is not None:
            if isinstance(future, Exception):
                raise future
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def as_worker() -> Iterator[None]:
    """For a thread of another pool: work done inside starts no threads of its own."""
    thread = current_thread()
    name, thread.name = thread.name, _WORKER
    try:
        yield
    finally:
        thread.name = name


def one_blas_thread() -> Any:
    """A context in which BLAS leaves the cores to our own workers, and sums in one fixed order."""
    return _blas().limit(limits=1, user_api="blas")


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
