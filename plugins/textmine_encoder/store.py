"""Vectors on disk, by encoder and text. The oldest go first, and losing any costs only time."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

import numpy as np

from textmine import Array, TextmineError

from .folders import cache_folder

_USUAL_MEGABYTES = 1000
_KEYS_AT_ONCE = 900
"""Older SQLite takes 999 parameters."""
_ROW_BYTES = 250
"""What SQLite adds to a vector, with its key, the index and the pages' slack."""
_WAIT_SECONDS = 5


def remembered(encoder: str, texts: Sequence[str], encode: Callable[[list[str]], Array]) -> Array:
    """The texts' vectors, of which `encode` is asked only for the new ones, once each.

    All are rounded as the disk holds them, so that an answer is the same on a second run.
    """
    keys = [
        hashlib.blake2b(f"{encoder} {text}".encode(errors="surrogatepass"), digest_size=16).digest()
        for text in texts
    ]
    room = _room()
    known = _fetch(list(set(keys))) if room else {}
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        vectors = encode(list(new.values())).astype(np.float16)
        fresh = {key: vector.tobytes() for key, vector in zip(new, vectors, strict=True)}
        if room:
            _keep(fresh, room // (vectors[0].nbytes + _ROW_BYTES))
        known |= fresh
    joined = np.frombuffer(b"".join(map(known.__getitem__, keys)), np.float16)
    return joined.reshape(len(keys), -1).astype(np.float32)


def _room() -> int:
    setting = os.environ.get("TEXTMINE_CACHE_MB", str(_USUAL_MEGABYTES))
    if not setting.isdecimal():
        raise TextmineError(f"TEXTMINE_CACHE_MB is {setting!r}; set it to a number, or 0 for none.")
    return int(setting) * 10**6


def _opened() -> sqlite3.Connection:
    """For one use: threads and forked processes may share no connection."""
    connection = sqlite3.connect(cache_folder() / "vectors.sqlite", _WAIT_SECONDS)
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
    return connection


def _fetch(keys: list[bytes]) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    with suppress(sqlite3.Error), closing(_opened()) as connection:
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            some = keys[start : start + _KEYS_AT_ONCE]
            marks = ",".join("?" * len(some))
            found |= connection.execute(f"SELECT * FROM vectors WHERE key IN ({marks})", some)
    return found


def _keep(vectors: dict[bytes, bytes], most: int) -> None:
    """Room is made first, so that the file does not grow past the cap."""
    with suppress(sqlite3.Error), closing(_opened()) as connection, connection:
        connection.execute(
            "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
            [most - len(vectors)],
        )
        rows = list(vectors.items())[:most]
        connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
