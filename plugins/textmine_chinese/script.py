"""Traditional characters to Simplified ones, by OpenCC, keeping every offset."""

import zlib
from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np
from opencc import OpenCC

from textmine import Array
from textmine.toolkit import decode, encode, plain_characters
from textmine.toolkit.compiled import kernel

_HAN_START, _HAN_END = 0x3400, 0xA000
_BY_CONTEXT = 0xFFFFFFFF
"""In the table, for a character whose form depends on its neighbours."""
_CONTEXT = 3
"""The characters on each side that OpenCC is shown. More catch longer phrases, and are slower."""
_IN_PHRASES = "瞭畫覆藉"
"""OpenCC's phrases change these, as in 計畫, where alone they stay or become another."""
_RADICALS = "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳"
_LIKE_RADICALS = "母民虎西见角贝车长长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟"
"""PDFs give these radicals for the characters that they look like. Unicode maps only others."""
_TAIWAN_WORDS = """
    *軟體=软件 硬*體=硬件 *網路=网络 *數位=数字 *晶片=芯片 *伺服器=服务器 印表*機=打印机
    *資料庫=数据库 作*業系統=操作系统 人工智*慧=人工智能 *螢幕=屏幕 滑*鼠=鼠标 硬*碟=硬盘 光*碟=光盘
    *寬頻=宽带 *簡訊=短信 *視訊=视频 行*動電話=移动电话 *計程車=出租车 *腳踏車=自行车 捷*運=地铁
    *飛彈=导弹 *奈米=纳米 *駭客=黑客 *義大利=意大利 *紐西蘭=新西兰 幼*稚園=幼儿园 *愛滋=艾滋
"""
"""Model-written, and only those as long as the mainland's word and with one meaning. OpenCC's own
list also changes 文件 and 程序, which would then miss their keywords. * precedes the mark."""


def simplify(codes: Array, repair: bool) -> Array:
    """Each character in plain, Simplified form. `repair` adds look-alikes and Taiwan's words."""
    result, doubtful = _translate(codes, _repairing_table() if repair else _table())
    for i in doubtful.tolist():
        start = max(i - _CONTEXT, 0)
        window = decode(codes[start : i + _CONTEXT + 1])
        window = "".join(c if c.isalpha() else " " for c in window)
        converted = _converter().convert(window)
        if len(converted) == len(window):
            result[i] = ord(converted[i - start])
    if repair:
        for i in doubtful.tolist():
            _replace_word(codes, i, result)
    return result


def _replace_word(codes: Array, place: int, result: Array) -> None:
    """If one of Taiwan's words has its mark at that place, put the mainland's in its stead."""
    for word, mainland, offset in _words_by_mark().get(codes[place], ()):
        span = slice(max(place - offset, 0), place - offset + len(word))
        if decode(codes[span]) == word:
            result[span] = encode(mainland)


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


@cache
def _words_by_mark() -> dict[int, list[tuple[str, str, int]]]:
    """Each word, the mainland's, and where its mark is: a character that is rare elsewhere."""
    words = defaultdict(list)
    for entry in _TAIWAN_WORDS.split():
        marked, mainland = entry.split("=")
        offset = marked.index("*")
        word = marked.replace("*", "")
        words[ord(word[offset])].append((word, mainland, offset))
    return words


@cache
def _repairing_table() -> Array:
    table = _table().copy()
    table[encode(_RADICALS)] = table[encode(_LIKE_RADICALS)]
    table[encode(_IN_PHRASES)] = _BY_CONTEXT
    table[list(_words_by_mark())] = _BY_CONTEXT
    return table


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
