from datetime import UTC, date, datetime

import pytest
from django.utils import timezone

from contests.importing.rounds import put_in_order


def dated(*dates):
    return "date,winner,loser\n" + "".join(f'"{each}",Ann,Bob\n' for each in dates)


@pytest.mark.parametrize(
    "text",
    [
        *("2025-03-14", "2025/3/14", "2025.03.14", "20250314", "2025年3月14日", "２０２５-03-14"),
        *("14/03/2025", "3/14/2025", "14.3.2025", "14. 3. 2025", "14/03/25", "Fri 14/03/2025"),
        *("14 Mar 2025", "14-Mar-25", "March 14th, 2025", "Friday, 14 March 2025"),
        "2025-03-14 00:00:00",
    ],
)
def test_days(read, text):
    assert read(dated(text)).records[0].when == date(2025, 3, 14)


@pytest.mark.parametrize(
    "text",
    [
        *("2025-03-14 18:30", "2025-03-14T17:30:00Z", "2025-03-14T23:00+05:30", "1741973400"),
        *("3/14/2025 6:30 PM", "Fri Mar 14 2025 18:30:00 GMT+0100 (CET)", "1741973400000"),
    ],
)
def test_times_are_in_the_sites_zone_unless_they_name_another(read, text):
    with timezone.override("Europe/Berlin"):
        when = read(dated(text)).records[0].when
    assert when == datetime(2025, 3, 14, 17, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["03/04/2025"], "3 April 2025: --date-order dmy\n  4 March 2025: --date-order mdy"),
        (["25-03-01", "25-03-14"], "--date-order ymd"),
        (["14/03/2025", "03/15/2025"], "fits only dmy"),
        (["14 Mar"], "--year"),
        (["14/03"], "--year"),
        (["March 2025"], "lacks"),
        (["2025-03-14", ""], "--fill-down"),
        (["2025-02-30"], "no such day"),
        (["45730"], "day number"),
        (["0225-03-14"], "too early"),
        (["2025-03-14 18:30 CST"], "--zone"),
    ],
)
def test_unclear_dates_are_asked_about(refusal, dates, cause):
    assert cause in refusal(dated(*dates))


def test_the_last_row_can_settle_the_order_of_the_first(read):
    assert read(dated("03/04/2025", "04/13/2025")).records[0].when == date(2025, 3, 4)


def test_answers(read, refusal):
    april = date(2025, 4, 3)
    assert read(dated("03/04/2025"), date_order="dmy").records[0].when == april
    assert read(dated("3 Apr"), year=2025).records[0].when == april
    assert read(dated("3/4", "13/4"), year=2025).records[0].when == april
    assert read(dated("2025-04-03", ""), fill_down=True).records[1].when == april
    assert "--date " in refusal("winner,loser\nAnn,Bob\n")
    assert read("winner,loser\nAnn,Bob\n", date="2025-04-03").records[0].when == april


def test_dates_in_several_columns(read):
    assert read("Year,Month,Day,winner,loser\n2025,3,4,A,B\n").records[0].when == date(2025, 3, 4)
    assert read("Date,Time,winner,loser\n2025-03-04,18:30,A,B\n").records[0].when.hour == 18


@pytest.mark.parametrize(
    "rounds",
    [
        ["Q1", "R128", "R32", "R16", "QF", "SF", "BR", "F"],
        ["RR", "SF", "F"],
        ["1st Round", "Second round", "Round of 16", "Quarter-finals", "Semifinals", "The Final"],
        [f"R{number}" for number in range(1, 18)],
        ["1.2", "1.10", "2.1", "10"],
    ],
)
def test_rounds_order_matches_that_share_a_date(read, rounds):
    rows = "".join(f"2025-03-01,{each},A,B\n" for each in reversed(rounds))
    records = read("date,round,winner,loser\n" + rows).records
    assert put_in_order(records) == set()
    assert [record.round for record in records] == rounds


def test_unknown_rounds_keep_row_order_and_are_named(read):
    records = read("date,round,winner,loser\n2025-03-01,F,A,B\n2025-03-01,Plate,A,B\n").records
    assert put_in_order(records) == {"Plate"}
    assert [record.round for record in records] == ["F", "Plate"]
