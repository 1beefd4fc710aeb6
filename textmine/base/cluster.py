"""Work on a Dask cluster. What runs there is the same code that threads run here."""

from __future__ import annotations

import logging
import pickle
import re
import signal
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial, reduce
from itertools import islice
from operator import itemgetter
from pathlib import Path
from threading import Lock, current_thread, main_thread
from typing import Any

from .errors import TextmineError
from .parallel import as_worker, workers
from .plugin_files import import_file, imported_files
from .version import VERSION

_CONNECT_SECONDS = 15
_WAIT_SECONDS = 60
"""For a first worker to join."""
_MERGED = 8
"""The results that one task merges."""
_TASKS_AHEAD = 3
"""For each thread. More would hold more results in memory, and fewer leave workers idle."""
_LOOPBACK = re.compile(r"(\w+://)?(local|localhost|127\.0\.0\.1)(:\d+)?")
_LOCAL_SETTINGS = {
    # A profiler's thread in each worker would compete for the GIL.
    "distributed.worker.profile.enabled": False,
    # With Dask's own value glibc hands back every batch's arrays, which costs a fifth of the time.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 1 << 26,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 1 << 25,
}


class ClusterError(TextmineError):
    """The fault is the cluster's, and not the documents'."""


class Cluster:
    """Dask runs a task again if its worker is lost, and each result is taken once, in order."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._jobs: set[str] = set()
        self.threads = sum(client.nthreads().values())

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Like `map`. The first calls are under way as soon as this returns."""
        return self.starmap(function, zip(items))

    def starmap(self, function: Callable[..., Any], calls: Iterable[Any]) -> Iterator[Any]:
        job = self._register(function)
        tasks = ([self._submit(job, *arguments)] for arguments in calls)
        return map(itemgetter(0), self._results(self._started(tasks), tasks, job))

    def reduce(
        self, merge: Callable[[Any, Any], Any], function: Callable[..., Any], calls: Iterable[Any]
    ) -> Any:
        """All the calls' results merged, in a tree on the workers."""
        job = self._register(function)
        futures = [self._submit(job, *arguments) for arguments in calls]
        while len(futures) > 1:
            groups = (futures[i : i + _MERGED] for i in range(0, len(futures), _MERGED))
            futures = [self._client.submit(reduce, merge, group, pure=False) for group in groups]
        ((total,),) = self._results(deque([futures]), iter(()), job)
        return total

    def later(self, function: Callable[[Any], Any], futures: list[Any]) -> list[Any]:
        """A future of the result for each future."""
        return list(map(partial(self._submit, self._register(function)), futures))

    def keep(
        self, count: int, function: Callable[[Any, int], Any], items: Iterable[Any]
    ) -> Iterator[Any]:
        """`function(item, its number)` gives a result, then `count` that stay on the worker."""
        job = self._register(function)  # It stays, in case what is kept has to be made again.
        tasks = (
            [self._client.submit(itemgetter(i), whole, pure=False) for i in range(1 + count)]
            for whole in (self._submit(job, item, number) for number, item in enumerate(items))
        )
        return self._results(self._started(tasks), tasks)

    def close(self) -> None:
        for job in list(self._jobs):
            self._unregister(job)

    def _submit(self, job: str, *arguments: Any) -> Any:
        """The first argument may be a future. The others are packed, or Dask would search them."""
        from distributed import Future

        held = arguments[:1] if isinstance(arguments[0], Future) else ()
        packed = pickle.dumps(arguments[len(held) :], 5)
        return self._client.submit(_call, job, packed, *held, pure=False)

    def _started(self, tasks: Iterator[list[Any]]) -> deque[list[Any]]:
        return deque(islice(tasks, _TASKS_AHEAD * self.threads))

    def _results(
        self, pending: deque[list[Any]], tasks: Iterator[list[Any]], job: str = ""
    ) -> Iterator[Any]:
        """The result of each task's first future, beside its other futures."""
        from distributed import KilledWorker

        while pending:
            first, *others = pending.popleft()
            try:
                result = first.result()
            except KilledWorker:
                raise ClusterError(
                    "The same task has stopped several workers. Give them more memory."
                ) from None
            except CancelledError:
                raise ClusterError(
                    "The scheduler was lost. Start it, and run this again."
                ) from None
            pending.extend(islice(tasks, 1))
            yield result, *others
        if job:
            self._unregister(job)

    def _register(self, function: Callable[..., Any]) -> str:
        """Hand a function to every worker, those that join later included."""
        from distributed import WorkerPlugin

        name = f"textmine-{uuid.uuid4().hex}"
        self._jobs.add(name)
        plugin = type("Job", (WorkerPlugin,), {"job": _Job(function)})()
        self._client.register_plugin(plugin, name=name)
        for problem in self._client.run(_problem, name, on_error="ignore").values():
            if isinstance(problem, str) and problem:
                raise ClusterError(problem)
        return name

    def _unregister(self, job: str) -> None:
        self._jobs.discard(job)
        with suppress(OSError, KeyError, ValueError):
            self._client.unregister_worker_plugin(job)


class _Job:
    """A function, with the recipe's local plugin files. Each worker unpacks it once."""

    def __init__(self, function: Callable[..., Any]) -> None:
        import cloudpickle

        self._packed = cloudpickle.dumps(function)
        self._files = {path.name: path.read_bytes() for path in imported_files()}

    def function(self, worker: Any) -> Callable[..., Any]:
        with _unpacking:
            if not hasattr(self, "_function"):
                try:
                    for name, source in self._files.items():
                        (path := Path(worker.local_directory, name)).write_bytes(source)
                        import_file(path)
                    self._function = pickle.loads(self._packed)
                except (ImportError, AttributeError) as error:
                    raise _lacking(worker, error) from None
        return self._function


_unpacking = Lock()


def _lacking(worker: Any, error: Exception) -> ClusterError:
    needed = getattr(error, "name", None) if isinstance(error, ImportError) else None
    return ClusterError(
        f"The worker {worker.name} at {worker.address} lacks {needed or 'a plugin'} ({error}). "
        "Install the same plugins there as here."
    )


def _problem(job: str, dask_worker: Any) -> str:
    try:
        dask_worker.plugins[job].job.function(dask_worker)
    except TextmineError as error:
        return str(error)
    return ""


def _call(job: str, packed: bytes, *held: Any) -> Any:
    from distributed import get_worker

    worker = get_worker()
    try:
        with as_worker():
            return worker.plugins[job].job.function(worker)(*held, *pickle.loads(packed))
    except ImportError as error:
        raise _lacking(worker, error) from None


@contextmanager
def connected(scheduler: str | None) -> Iterator[Cluster | None]:
    """The cluster at an address, a new one on this machine for "local", or else None."""
    if not scheduler:
        yield None
        return
    try:
        import dask
        import distributed
    except ImportError:
        raise TextmineError(
            '--scheduler needs Dask. Install the extra: pip install ".[dask]".'
        ) from None
    with ExitStack() as stack:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="distributed")
        target: Any = scheduler
        # Elsewhere the workers may be out of reach, so results come through the scheduler.
        direct = _LOOPBACK.fullmatch(scheduler) is not None
        if scheduler == "local":
            stack.enter_context(dask.config.set(_LOCAL_SETTINGS))
            with _uninterrupted():
                target = stack.enter_context(
                    distributed.LocalCluster(
                        n_workers=workers(),
                        threads_per_worker=1,
                        memory_limit=0,
                        security=True,  # Or any user of this machine could run code as this one.
                        host="127.0.0.1",
                        dashboard_address=None,
                        silence_logs=logging.CRITICAL,
                    )
                )
        try:
            client = stack.enter_context(
                distributed.Client(
                    target, set_as_default=False, timeout=_CONNECT_SECONDS, direct_to_workers=direct
                )
            )
        except (OSError, ValueError) as error:
            raise TextmineError(
                f"No Dask scheduler answers at {scheduler} ({error}). Give its address, such as "
                "tcp://10.0.0.5:8786, or `local`."
            ) from None
        _check_workers(client, scheduler)
        cluster = Cluster(client)
        stack.callback(cluster.close)
        yield cluster


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Processes started inside ignore Ctrl-C, and are stopped by this one without a traceback."""
    if current_thread() is not main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _check_workers(client: Any, scheduler: str) -> None:
    def version(dask_worker: Any) -> tuple[str, str]:  # Nested, so it is sent whole.
        try:
            return dask_worker.name, f"textmine {__import__('textmine').__version__}"
        except (ImportError, AttributeError):
            return dask_worker.name, "no textmine"

    try:
        client.wait_for_workers(1, _WAIT_SECONDS)
    except TimeoutError:
        raise TextmineError(f"{scheduler} has no worker. Start some with `dask worker`.") from None
    for address, (name, found) in client.run(version).items():
        if found != f"textmine {VERSION}":
            raise TextmineError(
                f"The worker {name} at {address} has {found}. Install textmine {VERSION} there."
            )
