"""A season's ratings equal those of a separate category that holds only its matches."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from contests.models import Match, Merge, Player, Site, StartingRating
from contests.players.merging import merge_players, undo_merge
from contests.results import correct_match, record_match, result_of
from contests.transactions import reading, writing
from ratings.engine.rules import PRESETS
from ratings.engine.state import STATE_FIELDS
from ratings.engine.systems import adaptive
from ratings.models import CategoryRules, Season
from ratings.queries.honours import season_podiums
from ratings.queries.lookups import read_ledgers
from ratings.queries.seasons import PublicSeason
from ratings.seasons import keeping
from ratings.seasons.periods import MONTHS_IN, Period
from tests import league
from tests.ratings.ledger.test_random_edits import NAMES, random_result

EDGES = [datetime(*month, 1, tzinfo=UTC) for month in ((2025, 1), (2025, 3), (2025, 4))]
NEAR = [timedelta(hours=hours) for hours in (-200, -5.5, -1, 0, 0, 1, 8, 200)]
EDITS = ["add"] * 9 + ["move"] * 3 + ["edit", "void", "delete", "rules", "start", "seasons"]
EDITS += ["zone", "bar", "merge"]


def near_an_edge(draw):
    return draw.choice(EDGES) + draw.choice(NEAR) - timedelta(seconds=draw.choice([0, 1]))


def edit(draw, categories, preset):
    ids = list(Match.objects.order_by("pk").values_list("pk", flat=True))
    some = Match.objects.filter(pk__in=draw.sample(ids, min(len(ids), 2)))
    category = draw.choice(categories)
    stored = CategoryRules.objects.filter(pk=category.pk)
    when = near_an_edge(draw)
    played = draw.choice([when, when, when.date()])
    match draw.choice(EDITS):
        case "edit" if ids:
            correct_match(some.first(), replace(random_result(draw, categories), played=played))
        case "move":
            some.update(category=category, played_at=when, time_known=True)
        case "void":
            some.update(status=draw.choice(Match.Status.values))
        case "delete":
            some.filter(pk=draw.choice(ids or [0])).delete()
        case "rules":
            changes = {
                "provisional_matches": draw.randint(2, 9),
                "start": draw.choice([1400, 1500]),
            }
            stored.get().adopt(replace(PRESETS[preset], **changes))
        case "start":
            StartingRating.objects.update_or_create(
                category=category,
                player=league.player(draw.choice(NAMES)),
                defaults={"rating": 1900, "matches": 60},
            )
        case "seasons":
            length, threshold = draw.choice([*MONTHS_IN]), draw.choice([None, 1, 3])
            stored.update(season_length=length, season_matches=threshold)
        case "zone":
            site = Site.load()
            site.time_zone = draw.choice(["UTC", "Asia/Kolkata", "America/Los_Angeles"])
            site.save()
        case "bar":
            Player.objects.filter(name=draw.choice(NAMES)).update(barred=draw.random() < 0.6)
        case "merge":
            # A namesake, who has played once, in place of someone or back again.
            if merge := Merge.objects.filter(undone_at=None).first():
                undo_merge(merge)
            else:
                twin = Player.objects.create(name=f"Twin {draw.random()}")
                league.play(category, twin.name, "Zed", played=played)
                merge_players(duplicate=twin, survivor=league.player(draw.choice(NAMES)))
        case _:
            record_match(replace(random_result(draw, categories), played=played))


def assert_equal_to_separate_categories(category):
    """Gives the number of matches compared. The copies are rated by the ledger."""
    (ledger,) = read_ledgers(pk=category.pk)
    category, by_season = ledger.category, {}
    for match in category.matches.filter(status="played").order_by("played_at", "pk"):
        day = timezone.localdate(match.played_at)
        period = Period.holding(day, MONTHS_IN[category.rules.season_length])
        by_season.setdefault(period, []).append(match)
    podiums = season_podiums(category.pk)
    for period, matches in by_season.items():
        with writing():
            copy = league.category(f"copy-{category.slug}-{period.key}-{Match.objects.count()}")
            copy.rules.adopt(category.rules.as_season_rules())
            for match in matches:
                record_match(replace(result_of(match), category=copy))
        with reading():
            season = PublicSeason(category, period)
        apart, columns = league.board(copy), ["player_id", *STATE_FIELDS]
        assert (
            season.board.snapshot.states[columns].tolist()
            == apart.snapshot.states[columns].tolist()
        )
        top = [
            (s.rank, Player.objects.get(pk=s.player_id).name)
            for s in apart.ranked(inactive=True)[:]
            if s.rank <= 3
        ]
        assert [(each.place, each.name) for each in podiums.get(period, [])] == top
    kept = Season.objects.filter(category=category).values_list("key", flat=True)
    assert set(kept) == {period.key for period in by_season}
    return sum(map(len, by_season.values()))


@pytest.mark.parametrize("preset", PRESETS)
def test_any_sequence_of_edits_equals_a_separate_category(preset, db, monkeypatch):
    draw = random.Random(preset)
    monkeypatch.setattr(adaptive, "FEWEST_MARGINS", 1)
    categories = [league.category(slug, preset, provisional=6) for slug in ("one", "two")]
    CategoryRules.objects.update(season_length="monthly")
    for _ in range(8):
        for _ in range(6):
            with timezone.override(Site.load().zone):
                edit(draw, categories, preset)
        keeping.keep_seasons()
        league.assert_exact()
    with timezone.override(Site.load().zone):
        assert sum(map(assert_equal_to_separate_categories, categories)) > 10
