"""Carries a plan out: rows go in unseen, in short batches, and one short write shows them all."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, connection
from django.utils.translation import gettext as _

from contests.core.bulk import Batches, insert_rows, refresh_statistics, reserve_ids
from contests.core.progress import Progress
from contests.importing.categories import CreateCategory
from contests.importing.dates import When, moment
from contests.importing.import_lock import check_alive, publish
from contests.importing.planning import Plan
from contests.importing.undoing import replace_match, set_starts
from contests.models import Import, Match, Participant, Player, Receipt, Site
from contests.players.facts import import_facts
from contests.signals import history_changed
from contests.transactions import writing

PARTICIPANTS_PER_BATCH = 10_000

MATCH_FIELDS = (
    *("id", "category", "played_at", "time_known"),
    *("status", "first_side", "neutral", "title", "sets", "source"),
)
PARTICIPANT_FIELDS = ["match", "player", "side", "place", "score"]
RECEIPT_FIELDS = ["source", "category_id", "match_id", "digest", "line", "replaces"]


class Saver:
    def __init__(self, plan: Plan, source: Import, progress: Progress) -> None:
        self.plan, self.source, self.progress = plan, source, progress
        self.players = dict(plan.enrolment.numbers)
        self.batches = Batches()
        self._time = lru_cache(maxsize=1024)(_stored_time)

    def save(self, create_category: CreateCategory, zone: str) -> None:
        """`zone` is the site's time zone as it was when the file's dates were read."""
        try:
            self._create_categories(create_category)
            self._create_players()
            self._insert_matches()
            self._insert_receipts({**self.plan.same, **self.plan.kept}.items(), replaces=False)
            self._insert_receipts(self.plan.replaced.items(), replaces=True)
            with writing():
                self._check_site_unchanged(zone)
                self._publish()
        except IntegrityError as error:
            raise _site_changed() from error

    def _create_categories(self, create: CreateCategory) -> None:
        for target in self.plan.targets:
            if target.pk is None:
                with writing():
                    category = create(target.name, target.slug)
                    category.lower_score_wins = target.lower_score_wins
                    category.save()
                    target.pk = category.pk
                    self.source.changes.setdefault("categories", []).append(category.pk)
                    self.source.save(update_fields=["changes"])

    def _create_players(self) -> None:
        with writing():
            check_alive(self.source)
            created = self.plan.enrolment.resolver.create_newcomers(self.source)
        self.players = {person: created.get(n, n) for person, n in self.players.items()}
        self.source.players_created = len(created)

    def _insert_matches(self) -> None:
        new, start, size = self.plan.new, 0, 0
        for end, index in enumerate(new, start=1):
            size += len(self.plan.records[index].sides)
            if size >= PARTICIPANTS_PER_BATCH or end == len(new):
                self._insert_batch(new[start:end])
                self.progress(_("Storing matches"), end, len(new))
                start, size = end, 0
        self.source.matches_added = len(new)
        if len(new) > PARTICIPANTS_PER_BATCH:
            refresh_statistics(Match, Participant, Player)

    def _insert_batch(self, indexes: Sequence[int]) -> None:
        plan, players, source_id = self.plan, self.players, self.source.pk
        ids = reserve_ids(Match, len(indexes))
        matches = []
        participants: list[tuple[object, ...]] = []
        for pk, index in zip(ids, indexes, strict=True):
            record = plan.records[index]
            first = None if record.first_side is None else record.first_side + 1
            category_id = plan.categories[record.category].pk
            details = record.status, first, record.neutral, record.title, record.sets or None
            matches.append((pk, category_id, *self._time(record.when), *details, source_id))
            participants += [
                (pk, players[person], number, side.place, side.score)
                for number, side in enumerate(record.sides, start=1)
                for person in side.people
            ]
            for number, side in enumerate(record.sides, start=1):
                if side.guests:
                    participants += [(pk, None, number, side.place, side.score)] * side.guests
        receipts = self._receipts(zip(indexes, ids, strict=True), replaces=False)
        with self.batches.next():
            check_alive(self.source)
            insert_rows(Match, MATCH_FIELDS, matches)
            insert_rows(Participant, PARTICIPANT_FIELDS, participants)
            insert_rows(Receipt, RECEIPT_FIELDS, receipts)

    def _insert_receipts(self, pairs: Iterable[tuple[int, int]], *, replaces: bool) -> None:
        receipts = self._receipts(pairs, replaces=replaces)
        for start in range(0, len(receipts), PARTICIPANTS_PER_BATCH):
            with self.batches.next():
                check_alive(self.source)
                insert_rows(
                    Receipt, RECEIPT_FIELDS, receipts[start : start + PARTICIPANTS_PER_BATCH]
                )

    def _receipts(self, pairs: Iterable[tuple[int, int]], *, replaces: bool) -> list[Any]:
        plan, receipts = self.plan, []
        for index, match_id in pairs:
            record = plan.records[index]
            if category_id := plan.categories[record.category].pk:
                row = category_id, match_id, plan.digests[index], record.line, replaces
                receipts.append((self.source.pk, *row))
        return receipts

    def _check_site_unchanged(self, zone: str) -> None:
        merged = Player.everything.exclude(merged_into=None).values_list("pk", flat=True)
        if Site.load().time_zone != zone or not set(merged).isdisjoint(self.players.values()):
            raise _site_changed()

    def _publish(self) -> None:
        plan, changes = self.plan, self.source.changes
        self.source.continues = plan.continues
        self.source.category_id = plan.categories.named
        publish(self.source)
        changes["listed"] = plan.imported_before
        plan.enrolment.resolver.store_new_ids()
        changes["ids"] = list(plan.enrolment.resolver.new_ids)
        changes["starts"] = set_starts(
            {
                (plan.categories[text].pk or 0, self.players[person]): start
                for (text, person), start in plan.starts.items()
            }
        )
        import_facts({self.players[p]: new for p, new in plan.facts.items()}, self.source)
        changes["replaced"] = [
            replace_match(pk, plan.records[index], plan.categories, self.players)
            for index, pk in plan.replaced.items()
        ]
        self.source.save()
        earliest = {plan.records[i].category: plan.records[i].when for i in reversed(plan.new)}
        for text, when in earliest.items():
            history_changed.send(Import, category_id=plan.categories[text].pk, since=moment(when))


def _stored_time(when: When) -> tuple[Any, bool]:
    return connection.ops.adapt_datetimefield_value(moment(when)), isinstance(when, datetime)


def _site_changed() -> ValidationError:
    return ValidationError(
        _(
            "A player, a category or the time zone was changed during the import, "
            "so nothing was stored. Import the file again."
        )
    )
