"""Files at a URL, which go through fsspec."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO
from urllib.parse import parse_qsl, urlencode

from ..base.errors import TextmineError

WEB = "http", "https"
_KEPT_DOWNLOADS = 8
_SECRETS = re.compile(r"(?<=://)[^/\s@]*@|\?[^\s'\"]*=[^\s'\"]*")


def without_secrets(text: object) -> str:
    """A URL may have a password before its host, or a signature in its query."""
    return _SECRETS.sub("", str(text))


def reach(url: str) -> Any:
    """A web address's query is kept aside, so that it neither hides the extension nor is shown."""
    from upath import UPath

    try:
        address, _, query = url.partition("?")
        if query and address.partition(":")[0] in WEB:
            path = UPath(address, params=parse_qsl(query, keep_blank_values=True))
        else:
            path = UPath(url)
        path.fs.invalidate_cache()
        path.exists()  # Fails now if a package, a credential or the network is missing.
    except Exception as error:  # Each store has exceptions of its own.
        raise TextmineError(without_secrets(f"{url} cannot be reached: {error}")) from None
    return path


def whole_address(path: Any) -> str:
    query = path.storage_options.get("params")
    return f"{path}?{urlencode(query)}" if query else str(path)


def version(path: Any) -> str:
    """It changes when the file does."""
    path.fs.invalidate_cache()
    return repr(path.fs.info(path.path))


def opened(path: Any) -> BinaryIO:
    """A web server may be unable to send a part of a file, so that is fetched whole, once."""
    with _as_os_errors():
        if path.protocol not in WEB:
            return path.open("rb")
        return Path(_download(path, version(path)).name, "file").open("rb")


@lru_cache(_KEPT_DOWNLOADS)
def _download(path: Any, _: str) -> TemporaryDirectory[str]:
    folder = TemporaryDirectory()
    with path.open("rb", block_size=0) as source, Path(folder.name, "file").open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return folder


@contextmanager
def uploading(path: Any) -> Iterator[BinaryIO]:
    """The file is sent once it is whole, so it has the very bytes that a local one would."""
    from upath.implementations.cloud import CloudPath

    with TemporaryDirectory() as folder:
        with (local := Path(folder, "file")).open("wb") as file:
            yield file
        with _as_os_errors():
            # An object store has no folders, and would take this for the order to make a bucket.
            if not isinstance(path, CloudPath):
                path.parent.mkdir(parents=True, exist_ok=True)
            path.fs.put_file(str(local), path.path)


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each store has exceptions of its own.
        raise OSError(0, without_secrets(error) or type(error).__name__) from None
