"""Files such as PDFs, whose text is slow to get: on every core, and once for a command."""

from __future__ import annotations

import pickle
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..base.errors import TextmineError
from ..base.parallel import map_processes
from .account import Account, short_name
from .files import shown
from .opening import Opener, Read, is_pipe
from .rows import Rows, Unread
from .sources import Source

_MANY_FILES, _MANY_BYTES = 50, 1 << 22
"""With either, the work outweighs the start of other processes."""
_KEPT_BYTES = 1 << 27

_kept: dict[Hashable, bytes] = {}
"""Pickled, since those who read a row may change it. A training reads its files several times."""


def read_all(opener: Opener, sources: Sequence[Source], account: Account) -> Iterator[Read]:
    """The rows of all the sources, in order."""
    keys = [_key(opener, source) for source in sources]
    earlier = {key: _kept[key] for key in keys if key in _kept}
    wanted = [s for s, key in zip(sources, keys, strict=True) if key and key not in earlier]
    worthwhile = len(wanted) >= _MANY_FILES or (
        len(wanted) > 1 and sum(source.path.stat().st_size for source in wanted) >= _MANY_BYTES
    )
    # A worker gets only the readers that it needs, as it may be unable to import others.
    slow = replace(opener, readers=[reader for reader in opener.readers if reader.slow])
    extracted = (map_processes if worthwhile else map)(partial(_extract, slow), wanted)
    room = 0 if opener.once else _KEPT_BYTES - sum(map(len, list(_kept.values())))
    for source, key in zip(sources, keys, strict=True):
        if not key:
            yield from opener.read(source, account)
            continue
        pickled = earlier.get(key) or next(extracted)
        if key not in earlier and (room := room - len(pickled)) > 0:
            _kept[key] = pickled
        reads, own = pickle.loads(pickled)
        account.add(own)
        yield from reads


def _key(opener: Opener, source: Source) -> Hashable:
    """None unless the source is slow to read."""
    able = opener.candidates(source) if source.table is None and not source.asset else []
    if len(able) != 1 or not able[0].slow or is_pipe(source):
        return None
    status, layout = source.path.stat(), opener.layout
    state = str(source.path.absolute()), status.st_size, str(status.st_mtime)
    return state, able[0].name, source._replace(reader=None), layout.encoding


def _extract(opener: Opener, source: Source) -> bytes:
    account = Account()
    try:
        reads = list(opener.read(source, account))
    except TextmineError as error:
        if not source.found:
            raise
        # One damaged file does not stop its folder.
        problem = str(error).removeprefix(shown(source.path)).lstrip(":, ")
        row = Unread(f"The file cannot be read: {problem}", {"text": ""})
        reads = [Read(source, Rows([1], [row]), whole_files=True)]
        account.rows[shown(source.path)] = 1
        account.unread.add(1, [short_name(source.path)])
    return pickle.dumps((reads, account))
