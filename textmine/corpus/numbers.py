"""Numbers as people and spreadsheets write them."""

import math
import re
from collections.abc import Collection

MISSING = {
    "",
    "-",
    "–",
    "—",
    "?",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "nat",
    "nd",
    "n/d",
    "n.d.",
    "null",
    "none",
}
"""What is typed in a cell that has no value, in lower case."""

_UNIT = r"(?:[$€£¥￥%元]|EUR|USD|GBP|CHF|CNY|RMB)?"
_AMOUNT = re.compile(rf"([+-]?){_UNIT}\s*([+-]?[\d.,][\d.,'\s]*?(?:[eE][+-]?\d{{1,3}})?)\s*{_UNIT}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'\s])\d{3}(?:\1\d{3})*")
_NUMBER = re.compile(
    r"(?=[+-]?[.,]?\d)"
    r"(?P<whole>[+-]?(?:\d*|\d{1,3}(?P<mark>[.,'\s])\d{3}(?:(?P=mark)\d{3})*))"
    r"(?:[.,](?P<fraction>\d*))?(?:[eE](?P<power>[+-]?\d{1,3}))?"
)


def cell_number(cell: str, grouping: str = "") -> float | None:
    """The number in a cell, with a decimal point or comma, marks between thousands, or a currency.

    In 1,234 and 1.234 the mark is the decimal one, unless it is the column's `grouping`.
    """
    digits = _digits(cell)
    if (grouped := _GROUPED.fullmatch(digits)) and grouped[1] == grouping:
        digits = digits.replace(grouping, "")
    if not (parts := _NUMBER.fullmatch(digits)):
        return None
    whole = re.sub(r"[^\d+-]", "", parts["whole"])
    number = float(f"{whole}.{parts['fraction'] or 0}e{parts['power'] or 0}")
    return number if math.isfinite(number) else None


def grouping_mark(cells: Collection[str]) -> str:
    """The mark that a column has between thousands: the one that is never its decimal mark."""
    numbers = [digits for digits in map(_digits, cells) if digits]
    decimal = {
        max(",.", key=digits.rfind)
        for digits in numbers
        if not {",", "."}.isdisjoint(digits) and not _GROUPED.fullmatch(digits)
    }
    if "," in decimal:
        return "" if "." in decimal else "."
    # Without a decimal mark, 1.250 beside 950 is a thousand. A column with it in all is not.
    dotted = sum("." in digits for digits in numbers)
    return "." if not decimal and 0 < dotted < len(numbers) else ","


def _digits(cell: str) -> str:
    amount = _AMOUNT.fullmatch(cell.strip().replace("−", "-"))
    return amount[1] + amount[2] if amount else ""
