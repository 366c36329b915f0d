"""Taking an import back: one short write hides it, and its rows are cleared away afterwards."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Count, Exists, Min, OuterRef, ProtectedError, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.audit.recording import note_event
from contests.core.bulk import Batches, insert_rows
from contests.core.lease import HELD
from contests.core.progress import Progress
from contests.importing.categories import Categories
from contests.importing.records import Person, Record, Start
from contests.models import (
    Category,
    FactChange,
    Import,
    Match,
    Participant,
    Player,
    Receipt,
    StartingRating,
)
from contests.models.audit import Action
from contests.players.facts import restore_facts
from contests.results import Result, SideResult, correct_match, result_of
from contests.running.lifecycle import delete_contest
from contests.set_scores import stored_sets, write_sets
from contests.signals import history_changed
from contests.transactions import id_batches, writing

StartKey = tuple[int, int]  # a category and a player
Note = list[Any]


# In the order in which they can be deleted. Each player costs several queries.
ROWS_PER_BATCH: dict[type[models.Model], int] = {
    FactChange: 10_000,
    Receipt: 10_000,
    Match: 2000,
    Player: 200,
}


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
        sets=stored_sets(record.sets),
    )
    return [pk, _as_note(before), _as_note(result_of(correct_match(match, result)))]


def restore_matches(notes: list[Note]) -> None:
    for pk, before, after in notes:
        match = Match.objects.filter(pk=pk).first()
        if match is None or _as_note(now := result_of(match)) != after:
            continue
        category_id, played, status, first_side, neutral, sides, *sets = before
        result = replace(
            now,
            category=Category.objects.filter(pk=category_id).first() or now.category,
            sides=[SideResult([Player(pk=pk) for pk in team], *rest) for team, *rest in sides],
            played=(datetime if "T" in played else date).fromisoformat(played),
            status=status,
            first_side=first_side,
            neutral=neutral,
            sets=stored_sets("".join(sets)),
        )
        with suppress(ValidationError):  # one of its players has been merged or deleted
            correct_match(match, result)


def _as_note(result: Result) -> Note:
    """Guests and sets are left out where there are none, as in the notes of release 0.1.0."""
    assert result.played
    sides = [
        [[player.pk for player in s.players], s.place, s.score, *filter(None, [s.guests])]
        for s in result.sides
    ]
    details = str(result.status), result.first_side, result.neutral
    return [
        result.category.pk,
        result.played.isoformat(),
        *details,
        sides,
        *filter(None, [write_sets(result.sets)]),
    ]


def also_listed_by(source: Import) -> list[tuple[Import, int]]:
    """Later imports that found this one's matches in place, with how many, or 0 if unknown."""
    later = Import.objects.filter(state=Import.State.DONE, pk__gt=source.pk).defer("changes")
    matches = Match.everything.filter(source=source).values("pk")
    receipts = Receipt.objects.filter(source__in=later, match_id__in=matches)
    counts = dict(receipts.values_list("source").annotate(Count("pk")))
    for pk, listed, continues in later.values_list("pk", "changes__listed", "continues"):
        # Release 0.1.0 noted only that a file was a later version.
        if count := (listed or {}).get(str(source.pk), 0):
            counts[pk] = counts.get(pk, 0) + count
        elif listed is None and continues == (source.continues or source.pk):
            counts.setdefault(pk, 0)
    return [(each, counts[each.pk]) for each in later.filter(pk__in=counts).order_by("pk")]


def hide(source: Import) -> None:
    """The caller then keeps the import's lease alive while it calls `clear_away`."""
    with writing():
        source.refresh_from_db()
        if source.state != Import.State.DONE:
            raise ValidationError(_("This import is not in effect, so it cannot be undone."))
        if Import.objects.filter(HELD).exists():
            raise ValidationError(_("Another import is under way. Undo this one afterwards."))
        for contest in source.contests.all():
            delete_contest(contest)
        restore_matches(source.changes.get("replaced", []))
        restore_starts(source.changes.get("starts", []))
        restore_facts(
            source.fact_changes.order_by("-pk").values_list("player_id", "before", "after")
        )
        for batch in id_batches(source.changes.get("ids", [])):
            Player.objects.filter(pk__in=batch).update(external_id=None)
        _hand_over_players_in_use(source)

        matches = Match.everything.filter(source=source)
        # Later files may have found these matches here. Imported again, they must add them.
        Receipt.objects.exclude(source=source).filter(match_id__in=matches.values("pk")).delete()
        for category_id, since in matches.values_list("category").annotate(Min("played_at")):
            history_changed.send(Import, category_id=category_id, since=since)
        source.state, source.seen_at = Import.State.UNDONE, timezone.now()
        source.save()
        note_event(Action.IMPORT_UNDONE, source.pk)


def _hand_over_players_in_use(source: Import) -> None:
    """They stay: with the import of another of their matches, or as if entered by hand."""
    players = Player.everything.filter(source=source)
    kept = players.exclude(merged_into=None)
    for relation in Player._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ForeignObjectRel) and _keeps_a_player(relation.field.model):
            rows: models.QuerySet[models.Model] = models.QuerySet(relation.field.model)
            kept |= players.filter(Exists(rows.filter(**{relation.field.name: OuterRef("pk")})))
    kept.update(source=None)
    elsewhere = Participant.objects.filter(
        player=OuterRef("pk"), match__in=Match.objects.exclude(source=source)
    )
    heir = Subquery(elsewhere.order_by("match").values("match__source")[:1])
    players.filter(Exists(elsewhere)).update(source=heir)


def _keeps_a_player(model: type[models.Model]) -> bool:
    """An alias, a login or an entry in a contest does. What is derived from results does not."""
    is_derived = model._meta.app_label != Player._meta.app_label
    return not is_derived and model is not Participant


def clear_away(source: Import, progress: Progress) -> None:
    batches = Batches()
    for model, size in ROWS_PER_BATCH.items():
        # A plain queryset, since removing hidden rows changes nothing that needs announcing.
        rows: models.QuerySet[models.Model] = models.QuerySet(model).filter(source=source)
        total, done = rows.count(), 0
        while ids := list(rows.order_by().values_list("pk", flat=True)[:size]):
            with batches.next():
                rows.filter(pk__in=ids).delete()
            done += len(ids)
            progress(_("Clearing away"), done, total)
    source.refresh_from_db()
    for pk in source.changes.get("categories", ()):
        _delete_if_unused(pk)
    source.lease.release(changes={})


def _delete_if_unused(category_id: int) -> None:
    try:
        with writing():
            Category.objects.filter(pk=category_id, starting_ratings=None).delete()
    except ProtectedError:
        pass
