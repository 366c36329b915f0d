"""Turns stored changes into deliveries, and notices new leaders, pairings and champions.

Those are stored nowhere, and many kinds of write can change them, or the clock can. So they are
found by comparing the present with what is `Known`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db import transaction
from django.utils import timezone

from arena_site.announcements.events import (
    MOST_DETAILED,
    champion_ids,
    champions_by_season,
    leader_ids,
    ready_tables,
    table_key,
)
from arena_site.announcements.models import TOPIC_OF, Change, Delivery, Event, Known, Receiver
from contests.models import Contest, Import, Pairing, Revision, Site
from contests.models.audit import Action
from contests.models.contests import State
from contests.running.tournaments import read_tournament
from contests.transactions import id_batches, new_token, reading
from ratings.fingerprints import board_fingerprints, count_writes_everywhere, fingerprint
from ratings.queries.lookups import Ledger, is_updating, read_ledgers

CHANGES_AT_A_TIME = 500
# A bar or new rules can change every season's champion at once.
MOST_SEASONS_AT_A_TIME = 3
IMPORTS: dict[str, Event] = {
    Action.IMPORTED: Event.IMPORTED,
    Action.IMPORT_UNDONE: Event.IMPORT_UNDONE,
}
MERGES = {Action.MERGED, Action.MERGE_UNDONE}
# The key under which the collector keeps its own place.
LAST_LOOK = "last look"


def collect() -> None:
    if not Receiver.objects.active().exists():
        if Change.objects.exists():
            with transaction.atomic():
                Site.lock()
                if not Receiver.objects.active().exists():
                    Change.objects.all().delete()
        return
    while _collect_some() == CHANGES_AT_A_TIME:
        pass


def _collect_some() -> int:
    with reading(), timezone.override(Site.load().zone):
        collector = Collector()
        changes = list(Change.objects.order_by("pk")[:CHANGES_AT_A_TIME])
        if not changes and collector.last_look.get("moment") == collector.moment:
            return 0
        for change in changes:
            collector.read_change(change)
        # An import among the changes still to come must not be taken for news.
        collector.look_around(postpone=len(changes) == CHANGES_AT_A_TIME)
    with transaction.atomic():
        Site.lock()
        # Another worker may have collected the same changes meanwhile.
        if _last_look() == collector.last_look:
            Change.objects.filter(pk__in=[change.pk for change in changes]).delete()
            collector.save()
    return len(changes)


def start_afresh() -> None:
    """Take the site as it stands for known. Call it in the write that ends a silence."""
    Change.objects.all().delete()
    Known.objects.all().delete()
    collector = Collector()
    for ledger in collector.ledgers.values():
        collector.silence_category(ledger.pk)
    for pk in Contest.objects.public().values_list("pk", flat=True):
        collector.silence_contest(pk)
        collector.contests.add(pk)
    collector.look_around()
    collector.save()


def _last_look() -> dict[str, Any]:
    return Known.objects.filter(key=LAST_LOOK).values_list("value", flat=True).first() or {}


class Collector:
    """Reads without holding up writers. `save` then stores all that it found."""

    def __init__(self) -> None:
        self.last_look = _last_look()
        # Nothing can be new until a write replaces the version, or a day begins.
        self.today = f"{timezone.localdate()} {timezone.get_current_timezone_name()}"
        self.moment = f"{Site.load().version} {self.today}"
        self.receivers = list(Receiver.objects.active())
        # Those still to be looked at.
        self.contests: set[int] = set(self.last_look.get("contests", ()))
        # By category: all that its leader and champions rested on when they were last looked at.
        self.seen: dict[int, str] = dict(self.last_look.get("seen", ()))
        self.learnt: dict[str, Any] = {}
        self.deliveries: dict[int, list[Delivery]] = defaultdict(list)  # by receiver

    @cached_property
    def ledgers(self) -> dict[int, Ledger]:
        return {ledger.pk: ledger for ledger in read_ledgers()}

    def read_change(self, change: Change) -> None:
        def tell(event: Event, **subject: Any) -> None:
            self._tell(event, subject, change.at, change.receivers)

        lines, contests = defaultdict(list), set(change.contests)
        for batch in id_batches(change.revisions):
            found = Revision.objects.filter(pk__in=batch).order_by("pk")
            for line in found.only("action", "match_id", "subject_id"):
                lines[line.action].append(line)
            tables = Pairing.objects.filter(match_id__in=found.values("match_id"))
            contests.update(tables.values_list("contest_id", flat=True))
        self.contests |= contests
        corrections = [
            line.pk
            for action, some in lines.items()
            for line in some
            if line.match_id and action != Action.ENTERED
        ]
        entered = [line.pk for line in lines[Action.ENTERED]]
        if imports := [line for action in IMPORTS for line in lines[action]]:
            corrected = len(lines[Action.CORRECTED]) + len(lines[Action.VOIDED])
            for line in imports:
                tell(IMPORTS[line.action], revision=line.pk, corrected=corrected)
                source = Import.objects.filter(pk=line.subject_id or 0)
                self._silence(source.values_list("category_id", flat=True).first(), contests)
        elif (updates := lines[Action.CONTEST_UPDATED]) and (entered or corrections):
            pk = updates[0].subject_id or 0
            tell(Event.IMPORTED, contest=pk, added=len(entered), corrected=len(corrections))
            updated = Contest.objects.filter(pk=pk)
            self._silence(updated.values_list("category_id", flat=True).first(), contests)
        elif any(lines[action] for action in MERGES):
            self._silence(None, contests)
        else:
            if entered:
                tell(Event.RESULTS, revisions=entered)
            if corrections:
                tell(Event.CORRECTIONS, revisions=sorted(corrections))

    def _silence(self, category_id: int | None, contests: Iterable[int]) -> None:
        for pk in [category_id] if category_id else self.ledgers:
            self.silence_category(pk)
        for pk in contests:
            self.silence_contest(pk)

    def silence_category(self, pk: int) -> None:
        self.learnt |= {f"leader {pk}": None, f"seasons {pk}": None}
        self.seen.pop(pk, None)

    def silence_contest(self, pk: int) -> None:
        self.learnt |= {f"tables {pk}": None, f"champion {pk}": None}

    def look_around(self, *, postpone: bool = False) -> None:
        if postpone:
            self.moment = ""
            return
        due, self.contests = self.contests, set()
        for batch in id_batches(due):
            for contest in Contest.objects.filter(pk__in=batch).order_by("pk"):
                if contest.state != State.FINISHED:
                    self._look_at_tables(contest)
                self._look_at_champion(contest)
        boards = board_fingerprints()
        for pk, ledger in self.ledgers.items():
            seasons = ledger.category.rules.season_length, ledger.category.rules.season_matches
            state = fingerprint([], boards.get(pk), ledger.applied_rules, seasons, self.today)[:16]
            if is_updating([ledger]):
                self.moment = ""
            elif self.seen.get(pk) != state:
                self.seen.pop(pk, None)
                self._look_at_leader(ledger)
                if not self._look_at_seasons(ledger):
                    self.moment = ""
                elif pk in boards:
                    self.seen[pk] = state

    def _look_at_leader(self, ledger: Ledger) -> None:
        if leaders := self._new_holders(f"leader {ledger.pk}", leader_ids(ledger)):
            self._tell(Event.LEADER, {"category": ledger.pk, "players": leaders})

    def _look_at_seasons(self, ledger: Ledger) -> bool:
        """False while a finished one waits to be worked out."""
        if (now := champions_by_season(ledger.pk)) is None:
            return False
        key, length = f"seasons {ledger.pk}", ledger.category.rules.season_length
        known = self._known(key)
        # Turning seasons on, or changing their length, crowns nobody.
        before = known["champions"] if known and known["length"] == length else now
        changed = sorted(season for season in now if now[season] != before.get(season))
        for season in changed[-MOST_SEASONS_AT_A_TIME:]:
            title = {"category": ledger.pk, "season": season, "replaces": season in before}
            self._tell(Event.SEASON_WON, title | {"players": now[season]})
        if known != (learnt := {"length": length, "champions": before | now}):
            self.learnt[key] = learnt
        return True

    def _look_at_champion(self, contest: Contest) -> None:
        key = f"champion {contest.pk}"
        title = {"contest": contest.pk, "replaces": bool(self._known(key))}
        # A tie-break may use rating changes.
        if contest.state == State.FINISHED and is_updating([self.ledgers[contest.category_id]]):
            self.contests.add(contest.pk)
        elif champions := self._new_holders(key, champion_ids(contest)):
            self._tell(Event.CONTEST_WON, title | {"players": champions})

    def _look_at_tables(self, contest: Contest) -> None:
        key, ready, kept = f"tables {contest.pk}", [], []
        before = self._known(key)
        if contest.is_tournament and contest.state != State.DRAFT:
            tournament = read_tournament(contest)
            told = set(before or ())
            ready = [table_key(t) for t in ready_tables(tournament) if table_key(t) not in told]
            # A table whose result is cleared is not paired anew.
            tables = tournament.tables.values()
            kept = [table_key(t) for t in tables if t.result or table_key(t) in told]
        if before is None or set(before) != {*kept, *ready}:
            self.learnt[key] = kept + ready
        if ready and before is not None:
            self._tell(Event.PAIRINGS, {"contest": contest.pk, "tables": ready})

    def _new_holders(self, key: str, now: list[int]) -> list[int]:
        """Those who hold a title, if that is news. Regaining one that stood vacant is not."""
        before = self._known(key)
        if before is None or (now and now != before):
            self.learnt[key] = now
        return now if before is not None and now != before else []

    def _known(self, key: str) -> Any:
        if key in self.learnt:
            return self.learnt[key]
        stored = Known.objects.filter(key=key).first()
        return stored.value if stored else []

    def _tell(
        self,
        event: Event,
        subject: dict[str, Any],
        at: datetime | None = None,
        among: Sequence[int] | None = None,
    ) -> None:
        shared = {"event_id": new_token(), "at": at or timezone.now()}
        for receiver in self.receivers:
            if TOPIC_OF[event] not in receiver.topics or (among and receiver.pk not in among):
                continue
            queue = self.deliveries[receiver.pk]
            # Sent one by one, a busy arena's results would come faster than they can go.
            if queue and queue[-1].event == event == Event.RESULTS:
                joined = queue[-1].subject["revisions"] + subject["revisions"]
                if len(joined) <= MOST_DETAILED:
                    queue[-1].subject = {"revisions": joined}
                    continue
            queue.append(Delivery(receiver_id=receiver.pk, event=event, subject=subject, **shared))

    def save(self) -> None:
        """Call it under the site's lock."""
        remaining = Receiver.objects.values_list("pk", flat=True)
        Delivery.objects.bulk_create([each for pk in remaining for each in self.deliveries[pk]])
        count_writes_everywhere()
        look = {
            "turn": new_token(),
            "moment": self.moment,
            "contests": sorted(self.contests),
            "seen": sorted(self.seen.items()),
        }
        Known.objects.bulk_create(
            [Known(key, value) for key, value in (self.learnt | {LAST_LOOK: look}).items()],
            update_conflicts=True,
            unique_fields=["key"],
            update_fields=["value"],
        )
