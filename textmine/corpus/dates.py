"""Dates as people and programs write them. A column has one order of day and month."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from typing import Any

from .numbers import MISSING
from .rows import cell_text

_LANGUAGES = ("fi", "sv", "nl", "pt", "es", "fr", "de", "it", "en")
_TIME = re.compile(
    r"(?<![\d+:-])\d\d?[:：]\d\d(?:[:：]\d\d(?:[.,]\d+)?)?(?:\s*(?:UTC|GMT)?[+-]\d\d:?(?:\d\d)?)?"
    r"|(?<=\s)\d\d?(?:[.h]\d\d(?:\.\d\d)?|[时時点點].*)$|(?<=\d{8})T\d{4,6}Z?$"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]").match
_PARTS = re.compile(r"\d+|[^\W\d_]+")
_QUARTER = re.compile(
    r"(?P<year>\d{4})[- /]?[QT](?P<last>[1-4])|[QT](?P<first>[1-4])[- /]?(?P<late>\d{4})", re.I
)
_FILLERS = (
    "st nd rd th of at on the am pm a p m z utc gmt cet cest bst est edt cst cdt mst mdt pst pdt "
    "il del ore alle º um uhr den le à er de las kl klo om 年 月 日 号 號 上午 下午"
)
"""The words that may stand in a date beside the names of months and days."""
_LETTERS = str.maketrans("bga", "mdy")  # As in %b, and in gg/mm/aaaa.
_EXCEL_START = date(1899, 12, 30)
_FIRST_YEAR_OF_1900S = 69
"""A lower year of two digits is in the 2000s, as for `strptime`."""
_UNAMBIGUOUS = ""
"""In place of an order such as "dmy", for a date that can be read in only one way."""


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
    day_of = {text: _day(text) for text in set(texts)}
    return list(map(day_of.__getitem__, texts))


def read_dates(texts: Collection[str], form: str | None, option: str) -> dict[str, date | None]:
    """The date of each of a column's `days`. `option` is where the user can give its `form`."""
    order = _field_order(form or "")
    if form and not {"m", "y"} <= set(order):
        raise DateError(form, f"is no format. Write it as in {option} DD/MM/YYYY.")
    dates: dict[str, date | None] = {}
    readings: dict[str, dict[str, date]] = {}
    for text in texts:
        if text.lower() in MISSING:
            dates[text] = None
            continue
        with suppress(ValueError, re.error):
            dates[text] = datetime.strptime(text, form or "").date()
            continue
        readings[text] = _readings(text, order)
        if not readings[text]:
            like = f" of the form {form}" if form else ""
            raise DateError(
                text, f"is not a date{like}. Mend it, or give the format with {option}."
            )
    orders = _common_orders(readings, option)
    for text, by_order in readings.items():
        dates[text] = by_order.get(_UNAMBIGUOUS) or by_order[orders[0]]
    return dates


def read_date(text: str) -> date | None:
    """The date of a text that can be only one."""
    return _readings(_day(text), "").get(_UNAMBIGUOUS)


def _field_order(form: str) -> str:
    """The order of day, month and year in a format: "dmy" for DD/MM/YYYY or for %d %b %Y."""
    letters = re.sub("%[aAMp]", "", form).lower().translate(_LETTERS)
    return "".join(dict.fromkeys(re.findall("[dmy]", letters)))


def _common_orders(readings: dict[str, dict[str, date]], option: str) -> list[str]:
    """The orders that fit all of a column. Raises if none does, or if they give different dates."""
    numeric = {text: dates for text, dates in readings.items() if _UNAMBIGUOUS not in dates}
    orders = [
        order
        for order in ("dmy", "mdy", "ymd")
        if all(order in dates for dates in numeric.values())
    ]
    if len(orders) > 1 and "ymd" in orders and not _may_start_with_year(numeric):
        orders.remove("ymd")
    for text, dates in numeric.items():
        if not orders and "dmy" not in dates:
            raise DateError(
                text, "has the month first, and other dates have the day first. Write them one way."
            )
        if "ymd" in orders and len({dates[order] for order in orders}) > 1:
            raise DateError(
                text,
                f"may have the year first or last. Say which with {option} YY-MM-DD, or DD-MM-YY.",
            )
        if len({dates[order] for order in orders}) > 1:
            raise DateError(
                text,
                f"may have the day or the month first. Say which with {option} DD/MM/YYYY, or "
                "MM/DD/YYYY.",
            )
    return orders


def _may_start_with_year(readings: dict[str, dict[str, date]]) -> bool:
    """Where it has two digits, the year is last unless dashes or the column say otherwise."""
    first = {dates["ymd"].year for dates in readings.values()}
    last = {dates["ymd"].day for dates in readings.values()}
    dashed = any("-" in text for text in readings)
    return len(first) < len(last) or (dashed and len(first) == len(last))


PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: "{:04}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year:04}-Q{(day.month + 2) // 3}",
    "year": lambda day: f"{day.year:04}",
}


@lru_cache(1 << 12)
def _day(text: str) -> str:
    if text.isascii() and text.isdecimal() and len(text) in (10, 13):  # Since 1970, in s or ms.
        return datetime.fromtimestamp(int(text[:10]), UTC).date().isoformat()
    return _TIME.sub(" ", text.strip()).strip(" ,").removesuffix("T")


def _readings(text: str, order: str) -> dict[str, date]:
    """The dates that a text could be: by the order of its numbers, or under `_UNAMBIGUOUS`."""
    if serial := re.fullmatch(r"([1-6]\d{4})([.,]\d+)?", text):  # A spreadsheet's own number.
        return {_UNAMBIGUOUS: _EXCEL_START + timedelta(int(serial[1]))}
    if period := _period_start(text):
        return {_UNAMBIGUOUS: period}
    parts = _PARTS.findall(text[:100].casefold())
    if len(text) > 100 or not all(part.isdecimal() or part in _words() for part in parts):
        return {}
    numbers = [part for part in parts if part.isdecimal()]
    if len(numbers) == 1 and len(numbers[0]) in (6, 8):
        numbers = _separated(numbers[0], order)
    year_places = [place for place, number in enumerate(numbers) if len(number) == 4]
    months = [_months()[part] for part in parts if not part.isdecimal() and part in _months()]
    month_named = bool(months) and len(numbers) < 3
    if "年" in text and len(numbers) == 3:
        order = "ymd"
    if month_named:
        # The last name, since a weekday comes first and "mar" may be one.
        numbers.append(months[-1])
    dates = {}
    for name, letters in _possible_orders(len(numbers), year_places, month_named, order).items():
        with suppress(ValueError, OverflowError):
            fields = dict(zip(letters, map(int, numbers), strict=True))
            year = fields["y"]
            if not year_places:
                year += 2000 if year < _FIRST_YEAR_OF_1900S else 1900
            dates[name] = date(year, fields["m"], fields.get("d", 1))
    return dates


def _period_start(text: str) -> date | None:
    """The first day of a week or a quarter, as `PERIODS` writes them."""
    with suppress(ValueError):
        if week := re.fullmatch(r"(\d{4})[- ]?W(\d\d?)(?:-?(\d))?", text, re.I):
            return date.fromisocalendar(int(week[1]), int(week[2]), int(week[3] or 1))
        if quarter := _QUARTER.fullmatch(text):
            number, year = quarter["first"] or quarter["last"], quarter["year"] or quarter["late"]
            return date(int(year), 3 * int(number) - 2, 1)
    return None


def _separated(digits: str, order: str) -> list[str]:
    """The numbers of a date without separators. The year is first unless `order` says otherwise."""
    year_first = not order or order.startswith("y")
    second, third = (4, 6) if year_first else (2, 4)
    return list(filter(None, [digits[:second], digits[second:third], digits[third:]]))


def _possible_orders(
    count: int, year_places: list[int], month_named: bool, order: str
) -> dict[str, str]:
    """What `count` numbers may stand for, by the reading's name. A named month is the last."""
    if month_named:
        if count == 3:
            return {_UNAMBIGUOUS: "ydm" if year_places == [0] else "dym"}
        return {_UNAMBIGUOUS: "ym"} if year_places else {}
    if count == 2 and year_places:
        return {_UNAMBIGUOUS: "my" if year_places == [1] else "ym"}
    if year_places == [0]:
        return {_UNAMBIGUOUS: "ymd"}
    if len(order) == 3:
        return {order: order}
    orders = ["dmy", "mdy"] if year_places else ["dmy", "mdy", "ymd"]
    return dict(zip(orders, orders, strict=True))


@cache
def _months() -> dict[str, str]:
    from babel.dates import get_month_names

    return {"sept": "9", "mrz": "3", "febr": "2", "jän": "1", "jänner": "1", "sett": "9"} | {
        name.casefold().rstrip("."): str(number)
        for language in _LANGUAGES
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in get_month_names(width, context, language).items()
    }


@cache
def _words() -> set[str]:
    from babel.dates import get_day_names

    days = {
        word
        for language in (*_LANGUAGES, "zh")
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for name in get_day_names(width, context, language).values()
        for word in _PARTS.findall(name.casefold())
    }
    days |= {"tues", "thur", "thurs", *(day.replace("ì", "i") for day in days)}
    return {*_months(), *days, *(f"日{day}" for day in days), *_FILLERS.split()}
