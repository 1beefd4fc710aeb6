"""Dates as people and programs write them. A column has one order of day and month."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any

from .layout import cell_text

_LANGUAGES = ("fi", "sv", "nl", "pt", "es", "fr", "de", "it", "en")
_TIME = re.compile(
    r"(?<![\d+:-])\d\d?[:：]\d\d(?:[:：]\d\d(?:[.,]\d+)?)?(?:\s*(?:UTC|GMT)?[+-]\d\d:?(?:\d\d)?)?"
    r"|(?<=\s)\d\d?(?:[.h]\d\d(?:\.\d\d)?|[时時点點].*)$|(?<=\d{8})T\d{4,6}Z?$"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]").match
_PARTS = re.compile(r"\d+|[^\W\d_]{3,}")
_MISSING = {"", "-", "–", "—", "?", "na", "n/a", "nan", "nat", "nd", "n/d", "n.d.", "null", "none"}
_LETTERS = str.maketrans("bga", "mdy")  # As in %b, and in gg/mm/aaaa.
_EXCEL_START = date(1899, 12, 30)


class DateError(ValueError):
    """The message says what is wrong with `text`, and asks for a format if one would help."""

    def __init__(self, text: str, problem: str) -> None:
        super().__init__(f"{text[:60]!r} {problem}")
        self.text = text


def days(cells: list[Any]) -> list[str]:
    """Cells without their time of day, which leaves few distinct ones to read."""
    texts = cells if set(map(type, cells)) == {str} else list(map(cell_text, cells))
    if all(map(_ISO, texts)):
        return [text[:10] for text in texts]
    return list(map({text: _day(text) for text in set(texts)}.__getitem__, texts))


def read_dates(texts: Collection[str], form: str | None, option: str) -> dict[str, date | None]:
    """The date of each of a column's `days`. `option` is where the user can give its `form`."""
    order = "".join(
        dict.fromkeys(
            re.findall("[dmy]", re.sub("%[aAMp]", "", form or "").lower().translate(_LETTERS))
        )
    )
    if form and not {"m", "y"} <= set(order):
        raise DateError(form, f"is no format. Write it as in {option} DD/MM/YYYY.")
    dates: dict[str, date | None] = {}
    readings: dict[str, dict[str, date]] = {}
    for text in texts:
        with suppress(ValueError, re.error):
            dates[text] = (
                None if text.lower() in _MISSING else datetime.strptime(text, form or "").date()
            )
            continue
        if not (found := _readings(text, order)):
            like = f" of the form {form}" if form else ""
            raise DateError(
                text, f"is not a date{like}. Mend it, or give the format with {option}."
            )
        readings[text] = found
    numeric = {text: found for text, found in readings.items() if "" not in found}
    orders = [o for o in ("dmy", "mdy", "ymd") if all(o in found for found in numeric.values())]
    for text, found in numeric.items():
        if not orders and "dmy" not in found:
            raise DateError(
                text, "has the month first, and other dates have the day first. Write them one way."
            )
        if len({found[o] for o in orders}) > 1:
            raise DateError(
                text,
                f"may have the day or the month first. Say which with {option} DD/MM/YYYY, or "
                "MM/DD/YYYY.",
            )
    return dates | {text: found.get("") or found[orders[0]] for text, found in readings.items()}


PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: "{:04}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year:04}-Q{(day.month + 2) // 3}",
    "year": lambda day: f"{day.year:04}",
}


def _day(text: str) -> str:
    if text.isascii() and text.isdecimal() and len(text) in (10, 13):  # Since 1970, in s or ms.
        return datetime.fromtimestamp(int(text[:10]), UTC).date().isoformat()
    return _TIME.sub(" ", text.strip()).strip(" T,")


def _readings(text: str, order: str) -> dict[str, date]:
    """The dates that a text could be: by the order of its numbers, or under "" if that is plain."""
    if serial := re.fullmatch(r"([1-6]\d{4})([.,]\d+)?", text):  # A spreadsheet's own number.
        return {"": _EXCEL_START + timedelta(int(serial[1]))}
    parts = _PARTS.findall(text[:100].casefold())
    numbers = [part for part in parts if part.isdecimal()]
    if len(numbers) == 1 and len(whole := numbers[0]) in (6, 8):
        cuts = (4, 6) if order[:1] in "y" else (2, 4)
        numbers = [n for n in (whole[: cuts[0]], whole[cuts[0] : cuts[1]], whole[cuts[1] :]) if n]
    years = [place for place, number in enumerate(numbers) if len(number) == 4]
    # The last name, since a weekday comes first and "mar" may be one.
    named = [_months()[p] for p in parts if not p.isdecimal() and p in _months()][-1:]
    if named and len(numbers) < 3:
        numbers, fields = [*numbers, *named], {"": "dym" if years != [0] else "ydm"}
        fields = fields if len(numbers) == 3 else {"": "ym"} if years else {}
    elif len(numbers) == 2 and years:
        fields = {"": "my" if years == [1] else "ym"}
    elif years == [0]:
        fields = {"": "ymd"}
    else:
        fields = {o: o for o in ([order] if len(order) == 3 else ["dmy", "mdy"])}
    found = {}
    for name, letters in fields.items():
        with suppress(ValueError, OverflowError):
            value = dict(zip(letters, map(int, numbers), strict=True))
            century = 0 if years else 2000 if value["y"] < 69 else 1900
            found[name] = date(century + value["y"], value["m"], value.get("d", 1))
    return found


@cache
def _months() -> dict[str, str]:
    from babel.dates import get_month_names

    return {"sept": "9"} | {
        name.casefold().rstrip("."): str(number)
        for language in _LANGUAGES
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in get_month_names(width, context, language).items()
    }
