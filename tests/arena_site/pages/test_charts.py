import re
from datetime import UTC, datetime
from xml.etree import ElementTree

import numpy as np
import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from arena_site.pages.charts import MOST_TICKS, STRIPS, Series, draw_chart, time_ticks
from ratings.engine.rules import Rules
from ratings.engine.state import DAY
from ratings.engine.tiers import Tiers
from ratings.ledger.points import micros
from ratings.queries.rating_history import HISTORY
from tests.arena_site.pages.visiting import source
from tests.league import category, day, play


def chart_of(ratings, times):
    history = np.zeros(len(ratings), HISTORY)
    history["rating"], history["rating_before"], history["at"] = ratings, np.nan, times
    history["match_id"] = range(len(ratings))
    return draw_chart([Series("Ann", history)], Tiers(Rules()))


def points(chart):
    found = re.findall(r'/matches/(\d+)/.*?cx="(.*?)%" cy="(.*?)%"', chart.lines[0].points)
    return {int(match_id): (float(x), float(y)) for match_id, x, y in found}


@pytest.mark.parametrize("spacing", [0, 1, DAY])
def test_a_long_history_is_thinned_but_keeps_its_peak_its_low_and_its_ends(spacing):
    draw = np.random.default_rng(1)
    ratings = 1500 + draw.normal(0, 8, 5000).cumsum()
    drawn = points(chart_of(ratings, spacing * draw.integers(0, 3, 5000).cumsum()))
    assert STRIPS < len(drawn) <= 2 * STRIPS + 2
    assert {0, ratings.argmax(), ratings.argmin(), 4999} <= set(drawn)
    assert all(0 < x < 100 and 0 < y < 100 for x, y in drawn.values())


def test_one_point_and_a_flat_line_stand_in_the_middle_with_axes():
    one, flat = chart_of([1600], [0]), chart_of([1600] * 3, [0, DAY, 2 * DAY])
    assert points(one) == {0: (50, 50)}
    assert one.time_ticks == [("50.0", "1 Jan 1970")]
    assert {y for _, y in points(flat).values()} == {50}
    for chart in (one, flat):
        assert [label for _, label in chart.rating_ticks] == ["1580", "1600", "1620"]
        assert [band.label for band in chart.bands] == ["Gold"]


@given(
    st.datetimes(datetime(1400, 1, 1), datetime(2030, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.floats(0, 16.3),
    st.sampled_from(["UTC", "Europe/London", "America/Sao_Paulo", "Asia/Kathmandu"]),
)
def test_any_span_of_time_gets_a_few_ticks_inside_it(first, size, zone):
    start, end = micros(first), micros(first) + int(10**size)
    with timezone.override(zone):
        ticks = [at for at, _label in time_ticks(start, end)]
    assert 1 <= len(ticks) <= MOST_TICKS + 1
    assert start <= min(ticks) <= max(ticks) <= end


def test_a_profile_draws_the_chosen_category_and_range(client, db):
    chess, darts = category(preset="glicko2"), category("darts")
    matches = [play(chess, "Ann", "Bob", played=day(number)) for number in (1, 100, 120)]
    play(darts, "Ann", "Bob")

    def drawing(query):
        fragment = source(client, f"/players/ann/?{query}", "history")
        return ElementTree.fromstring(re.search("<svg.*</svg>", fragment, re.DOTALL)[0])

    links = [link.get("href") for link in drawing("range=1m").iter("a")]
    assert links == [match.get_absolute_url() for match in matches[1:]]
    assert drawing("").find(".//title").text == "1662 ±290 · Won · 1 Jan 2025"
    assert drawing("").find(".//polygon") is not None
    assert drawing("category=darts").find(".//polygon") is None
