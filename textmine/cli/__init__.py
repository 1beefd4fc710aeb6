"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import gc
import logging
import os
import signal
import sys

from ..base.errors import TextmineError, printable


def main() -> None:
    """Run a command, turning a user's mistake into one message."""
    gc.set_threshold(20_000)  # Collections during imports and batches only cost time.
    # Arrow's own allocator keeps twice what a wide Parquet file needs.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    from .commands import app

    for stream in (sys.stdout, sys.stderr):
        # A program reads what is redirected, and expects UTF-8 whatever the locale.
        encoding = None if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    log = logging.getLogger("textmine")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    # Unwinding, unlike the default, removes the temporary files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="textmine")
    except TextmineError as error:
        sys.exit(f"Error: {printable(str(error))}")
    except MemoryError:
        sys.exit("Error: out of memory. Use fewer documents, or lower `vocabulary.max_terms`.")
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}.")
    finally:
        gc.freeze()  # Spares the collection at exit, which would walk through all of numba.
