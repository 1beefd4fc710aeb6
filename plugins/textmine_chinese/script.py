"""Traditional characters to Simplified ones, by OpenCC, keeping every offset."""

import zlib
from functools import cache
from typing import Any

import numpy as np
from opencc import OpenCC

from textmine import Array
from textmine.toolkit import decode, plain_characters
from textmine.toolkit.compiled import kernel

_HAN_START, _HAN_END = 0x3400, 0xA000
_BY_CONTEXT = 0xFFFFFFFF
"""In the table, for a character whose form depends on its neighbours."""
_CONTEXT = 3
"""The characters on each side that OpenCC is shown. More catch longer phrases, and are slower."""


def simplify(codes: Array) -> Array:
    """Each character in its plain, Simplified form."""
    result, doubtful = _translate(codes, _table())
    for i in doubtful.tolist():
        start = max(i - _CONTEXT, 0)
        window = decode(codes[start : i + _CONTEXT + 1])
        window = "".join(c if c.isalpha() else " " for c in window)
        converted = _converter().convert(window)
        if len(converted) == len(window):
            result[i] = ord(converted[i - start])
    return result


def digest() -> str:
    return f"{zlib.crc32(_table()[_HAN_START:_HAN_END].data):08x}"


@cache
def _converter() -> Any:
    return OpenCC("t2s")


@cache
def _table() -> Array:
    han = np.arange(_HAN_START, _HAN_END, dtype=np.uint32)
    lines = _converter().convert("\n".join(decode(han))).split("\n")
    simple = np.arange(len(plain_characters()), dtype=np.uint32)
    simple[han] = [ord(line[0]) for line in lines]
    # Simplified text uses a few of them too: 乾燥 becomes 干燥, but 乾隆 stays.
    for code in han[simple[han] != han].tolist():
        if chr(code).encode("gb2312", "ignore"):
            simple[code] = _BY_CONTEXT
    return simple[plain_characters()]


@kernel()
def _translate(codes: Array, table: Array) -> tuple[Array, Array]:
    result = np.empty(len(codes), np.uint32)
    doubtful = np.empty(len(codes), np.int32)
    count = 0
    for i in range(len(codes)):
        code = table[codes[i]] if codes[i] < len(table) else codes[i]
        if code == _BY_CONTEXT:
            code = codes[i]
            doubtful[count] = i
            count += 1
        result[i] = code
    return result, doubtful[:count]
