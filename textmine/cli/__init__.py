"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import gc
import logging
import os
import signal
import sys
from typing import NoReturn

from ..base.errors import Terminated, TextmineError, printable


def main() -> None:
    """Run a command, turning a user's mistake into one message."""
    gc.set_threshold(20_000)  # Collections during imports and batches only cost time.
    # Arrow's own allocator keeps twice what a wide Parquet file needs.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    for stream in (sys.stdout, sys.stderr):
        # A program reads what is redirected, and expects UTF-8 whatever the locale.
        encoding = None if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    log = logging.getLogger("textmine")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, _terminate)
    try:
        from .commands import app

        app(prog_name="textmine")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except TextmineError as error:
        sys.exit(f"Error: {printable(str(error))}")
    except MemoryError:
        sys.exit("Error: out of memory. Use fewer documents, or lower `vocabulary.max_terms`.")
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}.")
    finally:
        gc.freeze()  # Spares the collection at exit, which would walk through all of numba.


def _terminate(number: int, _: object) -> NoReturn:
    """Unwinding, unlike the default, removes the temporary files."""
    raise Terminated(128 + number)
