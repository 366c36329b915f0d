import re

import pytest
from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from contests.models import Contest
from tests.arena_site.admin.test_organiser import url
from tests.contests.running.hall import draft, started

pytestmark = pytest.mark.django_db

FAULTY = [{"typo": 1}, {"rounds": "3"}, {"rounds": 0}, {"has_first_move": "no"}, {"rounds": True}]


def save(client, contest, **typed):
    form = {"name": "Open", "slug": "open", "category": contest.category_id}
    form |= {"win_points": 1, "draw_points": 0.5, "loss_points": 0, "penalty_minutes": 20}
    return client.post(url(contest, "change"), form | typed)


@pytest.mark.parametrize(
    ("typed", "faulty"),
    [
        ({"rounds": 0}, "rounds"),
        ({"penalty_minutes": 5000}, "penalty_minutes"),
        ({"win_points": 500, "draw_points": 2}, "win_points"),
        ({"draw_points": 2}, "loss_points"),
    ],
)
def test_a_faulty_setting_has_one_error_and_is_not_folded_away(admin_client, typed, faulty):
    reply = save(admin_client, draft("AB"), **typed)
    assert list(reply.context["adminform"].form.errors) == [faulty]
    folded = re.findall("<details>.*?</details>", reply.text, re.DOTALL)
    assert folded
    assert not any("errorlist" in section for section in folded)


@pytest.mark.parametrize("settings", [*FAULTY, []])
def test_unknown_and_loose_settings_are_refused(settings):
    draft("AB")
    with pytest.raises(ValidationError, match=next(iter(settings), "names with values")):
        Contest.objects.update(settings=settings)


@pytest.mark.parametrize("settings", FAULTY[:3])
def test_a_faulty_contest_can_be_repaired_or_deleted(admin_client, settings):
    kept, other = started("swiss", "AB"), started("swiss", "AB", slug="other")
    QuerySet(Contest).update(settings=settings)
    assert admin_client.get("/admin/contests/contest/").status_code == 200
    save(admin_client, kept, date=kept.date, rounds=2)
    admin_client.post(url(other, "delete"), {"post": "yes"})
    assert Contest.objects.get().rules.rounds == 2
