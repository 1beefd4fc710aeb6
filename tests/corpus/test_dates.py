from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmine.corpus.dates import DateError, days, read_dates


def read(*cells, form=None):
    texts = days(list(cells))
    return list(map(read_dates(set(texts), form, "--format").get, texts))


@pytest.mark.parametrize(
    "cell",
    [
        *["2026-03-05", "2026/3/5", "2026.03.05", "20260305", "20260305T101500Z", " 2026-03-05 "],
        *["2026-03-05T23:59:59-08:00", "2026-03-05 10:15", "2026-3-5 10:15:00.123+0100"],
        *[
            "5 marzo 2026",
            "giovedì 5 marzo 2026, ore 10.15",
            "5 Mar 26",
            "05-Mar-2026",
            "5. März 2026",
        ],
        *[
            "March 5th, 2026",
            "Mar. 5, 2026 10:15 PM",
            "Thu, 05 Mar 2026 10:15:00 +0100",
            "5 de marzo de 2026",
        ],
        *[
            "Thu Mar 05 10:15:00 +0000 2026",
            "2026年3月5日",
            "２０２６年０３月０５日 10时15分",
            "5. maaliskuuta 2026",
        ],
        *[
            date(2026, 3, 5),
            datetime(2026, 3, 5, 10, 15),
            46086,
            46086.5,
            1772705700,
            1772705700000,
        ],
    ],
)
def test_as_people_write_them(cell):
    assert read(cell, "", None, "n/a") == [date(2026, 3, 5), None, None, None]


def test_months_and_weekdays():
    assert read("2026-11", "11/2026", "novembre 2026", "mar, 1 nov 2026") == [date(2026, 11, 1)] * 4


def test_every_part_is_understood():
    assert read("7. Mrz 2024", "2026-W10", "2024-Q3", "Q3 2024", "26年3月5日") == [
        date(2024, 3, 7),
        date(2026, 3, 2),
        date(2024, 7, 1),
        date(2024, 7, 1),
        date(2026, 3, 5),
    ]
    assert read("26-03-05", form="YY-MM-DD") == [date(2026, 3, 5)]
    assert read("13/03/26", "14/03/26")[0] == date(2026, 3, 13)


def test_the_column_settles_day_and_month():
    assert read("05/03/2026", "13/03/2026 10:15")[0] == date(2026, 3, 5)
    assert read("05/03/26", "03/13/26")[0] == date(2026, 5, 3)
    assert read("03/03/2026") == [date(2026, 3, 3)]
    for form in ("DD/MM/YYYY", "%d/%m/%Y", "dmy", "gg/mm/aaaa"):
        assert read("05/03/2026 10:15", form=form) == [date(2026, 3, 5)]


@pytest.mark.parametrize(
    ("cells", "form", "message"),
    [
        (["05/03/2026", "2026-03-20"], None, "Say which with --format"),
        (["13/03/2026", "03/13/2026"], None, "one way"),
        (["13/03/2026"], "MM/DD/YYYY", "not a date of the form"),
        *(
            ([cell], None, "not a date")
            for cell in ("yesterday", "31/02/2026", "5 marzo", "12", "1 2 3 4")
        ),
        (["26-03-05"], None, "year first or last"),
        (["26/03/05", "26/03/06"], None, "year first or last"),
        (["7 Brumaire 2024"], None, "not a date"),
        (["2024-H2"], None, "not a date"),
        (["05/03/2026"], "european", "no format"),
    ],
)
def test_what_is_unclear_is_refused(cells, form, message):
    with pytest.raises(DateError, match=message):
        read(*cells, form=form)


@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from(["%d.%m.%Y", "%m/%d/%y %I:%M %p", "%d %B %Y", "%d%m%Y", "%y-%m-%d"]),
)
def test_a_format_reads_what_it_wrote(day, form):
    assert read(day.strftime(form), form=form) == [day]
