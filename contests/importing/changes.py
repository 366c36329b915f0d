"""What an import changes in place, noted so that undo can put it back.

Undo leaves alone whatever someone has changed again since.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext as _

from contests.bulk import insert_rows
from contests.importing.categories import Categories
from contests.importing.records import Person, Record, Start
from contests.models import Category, Match, Player, StartingRating
from contests.results import Result, SideResult, correct_match, result_of
from contests.signals import history_changed
from contests.transactions import id_batches

StartKey = tuple[int, int]  # a category and a player
Note = list[Any]


def stored_starts(category_ids: set[int]) -> dict[StartKey, Start]:
    rows = StartingRating.objects.filter(category__in=category_ids)
    values = rows.values_list("category_id", "player_id", *Start._fields)
    return {(category, player): Start(*start) for category, player, *start in values}


def set_starts(starts: Mapping[StartKey, Start | None]) -> list[Note]:
    category_ids = {category_id for category_id, _player_id in starts}
    before = stored_starts(category_ids)
    for category_id in category_ids:
        for batch in id_batches(player for category, player in starts if category == category_id):
            models.QuerySet(StartingRating).filter(category=category_id, player__in=batch).delete()
        history_changed.send(StartingRating, category_id=category_id, since=None)
    rows = [(*key, *start) for key, start in starts.items() if start]
    insert_rows(StartingRating, ("category", "player", *Start._fields), rows)
    return [[*key, before.get(key), start] for key, start in starts.items()]


def restore_starts(notes: list[Note]) -> None:
    now = stored_starts({note[0] for note in notes})
    set_starts(
        {
            (category_id, player_id): Start(*before) if before else None
            for category_id, player_id, before, after in notes
            if now.get((category_id, player_id)) == Start(*after)
        }
    )


def replace_match(
    pk: int, record: Record, categories: Categories, players: Mapping[Person, int]
) -> Note:
    match = Match.objects.filter(pk=pk).first()
    if match is None:
        raise ValidationError(_("Match %d was deleted during the import. Try again.") % pk)
    before = result_of(match)
    result = Result(
        category=Category.objects.get(slug=categories[record.category].slug),
        sides=[
            SideResult([Player(pk=players[p], name=p.name) for p in side.people], *side[1:])
            for side in record.sides
        ],
        played=record.when,
        status=record.status,
        first_side=None if record.first_side is None else record.first_side + 1,
        neutral=record.neutral,
        title=record.title or before.title,
    )
    return [pk, _as_note(before), _as_note(result_of(correct_match(match, result)))]


def restore_matches(notes: list[Note]) -> None:
    for pk, before, after in notes:
        match = Match.objects.filter(pk=pk).first()
        if match is None or _as_note(now := result_of(match)) != after:
            continue
        category_id, played, status, first_side, neutral, sides = before
        result = replace(
            now,
            category=Category.objects.filter(pk=category_id).first() or now.category,
            sides=[SideResult([Player(pk=pk) for pk in team], *rest) for team, *rest in sides],
            played=(datetime if "T" in played else date).fromisoformat(played),
            status=status,
            first_side=first_side,
            neutral=neutral,
        )
        with suppress(ValidationError):  # one of its players has been merged or deleted
            correct_match(match, result)


def _as_note(result: Result) -> Note:
    assert result.played
    sides = [[[player.pk for player in s.players], s.place, s.score] for s in result.sides]
    details = str(result.status), result.first_side, result.neutral
    return [result.category.pk, result.played.isoformat(), *details, sides]
