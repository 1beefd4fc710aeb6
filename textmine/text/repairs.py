"""Reading text from PDFs, OCR and social media as a person would: compiled steps."""

import numpy as np

from ..base.arrays import Array
from ..base.compiled import kernel

_NEWLINE, _RETURN, _SPACE, _HYPHEN, _SOFT_HYPHEN, _HASH = map(ord, "\n\r -\u00ad#")
_FIRST_HAN, _LAST_HAN = 0x3400, 0x9FFF
_LOWER, _UPPER = 1, 2
"""As in `characters.cases`."""
_PAUSES = tuple(map(ord, ".,;:!?\n。、"))
_CONTENT, _NEGATOR = 1, 2
_NEGATION_REACH = 4
"""The tokens after a negation in which its word is looked for, as in "non è mai molto pulito"."""


@kernel()
def is_emoji(code: int) -> bool:
    """A picture, not a skin tone that only changes one."""
    if code >= 0x1F300:
        return code < 0x1FB00 and not 0x1F3FB <= code <= 0x1F3FF
    return 0x2600 <= code < 0x27C0 or code == 0x2B50


@kernel()
def survey(codes: Array, offsets: Array, cases: Array) -> tuple[Array, bool]:
    """The places of the characters that only break a word, and whether any is a # or an emoji.

    They are a hyphen at the end of a line, with that line's end, and one space or line break
    between Chinese characters.
    """
    breaks = np.empty(len(codes), np.int32)
    count, social = 0, False
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1] - 1
        for i in range(start, end):
            code = codes[i]
            if code > _SPACE:
                social |= code == _HASH or (code >= 0x2600 and is_emoji(code))
                continue
            if code not in (_SPACE, _NEWLINE) or i == start or i + 1 == end:
                continue
            first = i - 1 if code == _NEWLINE and codes[i - 1] == _RETURN else i
            if first == start:
                continue
            before, after = codes[first - 1], codes[i + 1]
            if code == _NEWLINE and before in (_HYPHEN, _SOFT_HYPHEN) and first - start > 1:
                if not (_case(codes[first - 2], cases) and _case(after, cases) == _LOWER):
                    continue
                first -= 1
            elif not (_FIRST_HAN <= before <= _LAST_HAN and _FIRST_HAN <= after <= _LAST_HAN):
                continue
            for place in range(first, i + 1):
                breaks[count] = place
                count += 1
    return breaks[:count].copy(), social


@kernel()
def _case(code: int, cases: Array) -> int:
    return cases[code] if code < len(cases) else 0


@kernel()
def social_spans(
    codes: Array, starts: Array, ends: Array, cases: Array, hashtags: bool, emoji: bool
) -> tuple[Array, Array]:
    """The spans with each #CamelCase cut into its words, and with one for each emoji."""
    new_starts, new_ends = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
    count = done = 0
    for token in range(len(starts) + 1):
        start = starts[token] if token < len(starts) else len(codes)
        for i in range(done, start):
            if emoji and is_emoji(codes[i]):
                new_starts[count], new_ends[count] = i, i + 1
                count += 1
        if token == len(starts):
            break
        done = ends[token]
        if hashtags and start and codes[start - 1] == _HASH:
            for i in range(start + 1, done):
                if _case(codes[i - 1], cases) == _LOWER and _case(codes[i], cases) == _UPPER:
                    new_starts[count], new_ends[count] = start, i
                    start = i
                    count += 1
        new_starts[count], new_ends[count] = start, done
        count += 1
    return new_starts[:count].copy(), new_ends[:count].copy()


@kernel()
def negated(codes: Array, ids: Array, starts: Array, ends: Array, roles: Array) -> Array:
    """The tokens that a negation bears on: the next that is no stop word, within the clause."""
    tokens = np.empty(len(ids), np.int32)
    count = 0
    for first in range(len(ids)):
        if roles[ids[first]] != _NEGATOR:
            continue
        for token in range(first + 1, min(first + 1 + _NEGATION_REACH, len(ids))):
            paused = roles[ids[token]] == _NEGATOR  # That one has its own turn.
            for i in range(ends[token - 1], starts[token]):
                paused |= codes[i] in _PAUSES
            if paused:
                break
            if roles[ids[token]] == _CONTENT:
                tokens[count] = token
                count += 1
                break
    return tokens[:count].copy()
