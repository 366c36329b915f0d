"""Checks a stored category for unfair play, and keeps the queue of flags to review."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import takewhile
from statistics import fmean
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, Max, OuterRef
from django.urls import reverse
from django.utils import timezone
from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from contests.core.jobs import start_daily_job
from contests.core.progress import Progress, no_progress
from contests.models import Category, Match, Player, User
from contests.results import correct_match, midnight, result_of
from contests.transactions import writing
from ratings.engine.fair_play import (
    FLOOR_SITTING,
    SANDBAGGING,
    Finding,
    Window,
    findings,
    gain,
    observe,
    window_record,
)
from ratings.engine.state import GUEST
from ratings.engine.tiers import shown
from ratings.fingerprints import fingerprint
from ratings.ledger.history import RatedMatch, read_history, read_past
from ratings.ledger.points import MICROSECOND, Point, end_of, micros, moment
from ratings.models import Flag, Scan

USUAL_WINDOW = timedelta(days=30)
STREAKS_KEPT = 25

# Past this, the figure says more about the model than about the player.
LONGEST_ODDS = 1e9


def scan(
    category: Category,
    first_day: date | None = None,
    last_day: date | None = None,
    progress: Progress = no_progress,
) -> list[Flag]:
    """The window's flags that wait for review. It is the latest 30 days of play by default."""
    rated = Match.objects.filter(category=category, status=Match.Status.PLAYED)
    until: datetime | None = rated.aggregate(latest=Max("played_at"))["latest"]
    if until is None:
        Flag.objects.waiting().filter(category=category).delete()
        Scan.objects.filter(category=category).delete()
        return []
    if last_day:
        until = moment(end_of(last_day).at) - MICROSECOND
    since = until - USUAL_WINDOW
    if first_day:
        since = midnight(first_day, timezone.get_current_timezone())
        until = max(until, since)

    past, end = read_past(category.pk), micros(until)
    matches = past.matches(progress, _("Checking %s") % category)
    window = observe(
        takewhile(lambda match: match.at <= end, matches), past.openings, past.rules, micros(since)
    )
    within = {match.id: match for match in _within(past.history, since, until)}
    found = [
        Flag(
            category=category,
            player_id=finding.player,
            kind=finding.kind,
            since=since,
            until=until,
            match_ids=[match.match for match in finding.matches],
            facts=_facts(finding, window),
            inputs=fingerprint(within[own.match] for own in window.appearances[finding.player]),
        )
        for finding in findings(window)
    ]
    streaks = _streaks(window, {flag.player_id for flag in found})
    summary = {
        "since": since,
        "until": until,
        "players": len(window.appearances),
        "streaky": len(streaks),
        "streaks": streaks[:STREAKS_KEPT],
        "inputs": fingerprint(within.values()),
    }
    with transaction.atomic():
        # This also locks the row, so that two checks of one category take turns.
        stored = Scan.objects.update_or_create(category=category, defaults=summary)[0]
        return update_queue(stored, found)


def _within(
    history: Iterable[RatedMatch], since: datetime, until: datetime
) -> Iterator[RatedMatch]:
    start, end = micros(since), micros(until)
    return (match for match in takewhile(lambda m: m.at <= end, history) if match.at >= start)


def is_stale(found: Flag | Scan) -> bool:
    """Whether results in its window have changed since: for a flag, its player's."""
    player_id = found.player_id if isinstance(found, Flag) else None
    history = read_history(found.category_id, Point(micros(found.since)), player_id=player_id)
    return found.inputs != fingerprint(_within(history, found.since, found.until))


def scan_job(progress: Progress, category_ids: list[int], days: list[str | None]) -> dict[str, str]:
    first_day, last_day = (date.fromisoformat(day) if day else None for day in days)
    categories = Category.objects.filter(pk__in=category_ids)
    count = sum(len(scan(category, first_day, last_day, progress)) for category in categories)
    message = ngettext("%d flag waits for review.", "%d flags wait for review.", count) % count
    return {"message": message, "url": reverse("admin:ratings_flag_changelist")}


def scan_when_due() -> None:
    played = Match.objects.filter(category=OuterRef("pk"), status=Match.Status.PLAYED)
    if ids := list(Category.objects.filter(Exists(played)).values_list("pk", flat=True)):
        title = _("Check for unfair play")
        start_daily_job(scan_job, key="fair-play", title=title, category_ids=ids, days=[None, None])


def _facts(finding: Finding, window: Window) -> dict[str, Any]:
    among = finding.among
    return {
        **window_record(window.appearances[finding.player])._asdict(),
        "chance": finding.chance,
        "among": len(among),
        "points": gain(among),
        "absorbed": sum(max(0.0, match.change.adjustment) for match in among),
        "rating": among[0].change.rating_before,
        "floor": among[0].change.floor,
        "opposition": fmean(match.change.opponent_rating for match in among),
        "duels": all(match.opponents for match in window.appearances[finding.player]),
        "others": finding.others,
        "exclusive": finding.exclusive,
    }


def _streaks(window: Window, flagged: set[int]) -> list[dict[str, int]]:
    forms = {player: window_record(matches) for player, matches in window.appearances.items()}
    streaks = [
        {"player_id": player, **form._asdict()}
        for player, form in forms.items()
        if form.classic_signal and player not in flagged
    ]
    return sorted(streaks, key=lambda streak: -streak["longest_losses"])


def update_queue(scan: Scan, found: list[Flag]) -> list[Flag]:
    """Store what is new and withdraw what no longer holds. Returns those that need review."""
    stored = Flag.objects.filter(category_id=scan.pk).select_related("player")
    earlier, unconfirmed = defaultdict(list), {}
    for old in stored.select_for_update(of=["self"]):
        earlier[old.player.merged_into_id or old.player_id, old.kind].append(old)
        if old.status == Flag.Status.WAITING:
            unconfirmed[old.pk] = old

    waiting = []
    for flag in found:
        matches, alike = set(flag.match_ids), earlier[flag.player_id, flag.kind]
        reviewed = (old.match_ids for old in alike if old.status != Flag.Status.WAITING)
        if len(matches.difference(*reviewed)) <= len(matches) / 2:
            continue
        same = next((o for o in alike if o.pk in unconfirmed and matches & set(o.match_ids)), None)
        if same:
            del unconfirmed[same.pk]
            flag.pk = same.pk
            # As the window slides past the beginning of a run, its flag keeps the whole run.
            if matches < set(same.match_ids) and not _covers(scan, same) and not is_stale(same):
                flag = same
        flag.save()
        waiting.append(flag)

    for old in unconfirmed.values():
        # A longer window asks for longer odds, so its silence clears nobody.
        if scan.until - scan.since <= old.until - old.since and _covers(scan, old):
            old.delete()
    return waiting


def _covers(scan: Scan, flag: Flag) -> bool:
    rated = Match.objects.filter(category_id=scan.pk, status=Match.Status.PLAYED)
    outside = rated.filter(pk__in=flag.match_ids).exclude(played_at__range=(scan.since, scan.until))
    return not outside.exists()


def dismiss(flag: Flag, user: User) -> None:
    with _deciding(flag, user):
        if flag.status != Flag.Status.WAITING:
            raise ValidationError(_("This flag has already been reviewed."))
        flag.status = Flag.Status.DISMISSED


def void_matches(flag: Flag, match_ids: Collection[int], user: User) -> int:
    """Void those of the flag's matches, all or none. Returns how many were still rated."""
    with _deciding(flag, user):
        chosen = set(match_ids).intersection(flag.match_ids)
        voided = _change_status(chosen, Match.Status.PLAYED, Match.Status.VOID)
        if not voided:
            raise ValidationError(_("Tick at least one rated match to void."))
        flag.voided_ids = sorted({*flag.voided_ids, *voided})
        if flag.status != Flag.Status.BARRED:
            flag.status = Flag.Status.VOIDED
    return len(voided)


def bar_player(flag: Flag, user: User) -> None:
    with _deciding(flag, user):
        _set_barred(flag, True)
        flag.status = Flag.Status.BARRED


def restore_matches(flag: Flag, user: User) -> None:
    """Only those that a review of this flag voided."""
    with _deciding(flag, user):
        if not _change_status(flag.voided_ids, Match.Status.VOID, Match.Status.PLAYED):
            raise ValidationError(_("None of the matches that this flag voided is still void."))
        flag.voided_ids = []
        if not bar_stands(flag):
            flag.status = Flag.Status.WAITING


def lift_bar(flag: Flag, user: User) -> None:
    with _deciding(flag, user):
        if not bar_stands(flag):
            raise ValidationError(_("This flag no longer bars the player."))
        _set_barred(flag, False)
        flag.status = Flag.Status.VOIDED if still_void(flag) else Flag.Status.WAITING


def reopen(flag: Flag, user: User) -> None:
    with _deciding(flag, user):
        if bar_stands(flag) or still_void(flag):
            raise ValidationError(_("Lift the bar or restore the matches first."))
        flag.status = Flag.Status.WAITING


@contextmanager
def _deciding(flag: Flag, user: User) -> Iterator[None]:
    """Reads the flag afresh under the write lock, and then saves the review."""
    with writing():
        try:
            flag.refresh_from_db(from_queryset=Flag.objects.select_for_update())
        except Flag.DoesNotExist:
            raise ValidationError(_("A later check has withdrawn this flag.")) from None
        yield
        flag.reviewed_by, flag.reviewed_at = user, timezone.now()
        if flag.status == Flag.Status.WAITING:
            flag.reviewed_by, flag.reviewed_at, flag.voided_ids = None, None, []
        flag.save()


def _change_status(match_ids: Collection[int], old: str, new: str) -> list[int]:
    matches = list(Match.objects.filter(pk__in=match_ids, status=old))
    for match in matches:
        correct_match(match, replace(result_of(match), status=new))
    return [match.pk for match in matches]


def _set_barred(flag: Flag, barred: bool) -> None:
    Player.objects.filter(pk=flag.player.merged_into_id or flag.player_id).update(barred=barred)


def bar_stands(flag: Flag) -> bool:
    return flag.status == Flag.Status.BARRED and flag.player.barred


def still_void(flag: Flag) -> int:
    return Match.objects.filter(pk__in=flag.voided_ids, status=Match.Status.VOID).count()


def present_status(flag: Flag) -> str:
    """What is left of the decision, since a bar or a voiding can be undone on other pages."""
    parts = []
    if flag.status == Flag.Status.BARRED:
        parts.append(flag.get_status_display() if bar_stands(flag) else _("Bar lifted"))
    if flag.status == Flag.Status.VOIDED or flag.voided_ids:
        back = Match.objects.filter(pk__in=flag.voided_ids).exclude(status=Match.Status.VOID)
        counts = {"back": back.count(), "all": len(flag.voided_ids)}
        if counts["back"] == counts["all"]:
            parts.append(_("Matches restored"))
        elif counts["back"]:
            parts.append(_("%(back)d of %(all)d voided matches restored") % counts)
        else:
            parts.append(str(Flag.Status.VOIDED.label))
    return " · ".join(parts) or flag.get_status_display()


def evidence(flag: Flag) -> str:
    facts = flag.facts
    values = {
        **facts,
        **{name: shown(facts[name]) for name in ("rating", "floor", "opposition", "absorbed")},
        "count": len(flag.match_ids),
        "points": abs(shown(facts["points"])),
        "odds": _odds(facts["chance"]),
    }
    if flag.kind == SANDBAGGING:
        finding = _sandbagging(facts)
    elif flag.kind == FLOOR_SITTING:
        finding = _floor_sitting()
    else:
        finding = _boosting(facts)
        others = Player.everything.filter(pk__in=facts["others"]).order_by("name")
        names = [str(other) for other in others] + [_("guests")] * (GUEST in facts["others"])
        values["names"] = get_text_list(names, _("and"))
    chance = _("Had those matches been played honestly, the chance of that was %(odds)s.")
    return " ".join([finding, chance, _record(facts)]) % values


def _sandbagging(facts: dict[str, Any]) -> str:
    if facts["duels"]:
        return _(
            "Lost %(count)d in a row, starting at %(rating)d, against opponents rated "
            "%(opposition)d on average, and dropped %(points)d points."
        )
    return _(
        "Finished in the bottom half %(count)d times in a row, starting at %(rating)d, in fields "
        "rated %(opposition)d on average, and dropped %(points)d points."
    )


def _floor_sitting() -> str:
    return _(
        "Lost %(count)d of %(among)d matches begun at or just above the floor of %(floor)d, "
        "against opponents rated %(opposition)d on average. The floor absorbed %(absorbed)d points."
    )


def _boosting(facts: dict[str, Any]) -> str:
    if facts["exclusive"]:
        return _(
            "Gained %(points)d points by winning %(count)d of %(among)d against %(names)s, who "
            "played almost nobody else."
        )
    return _("Gained %(points)d points by winning %(count)d of %(among)d against %(names)s.")


def _record(facts: dict[str, Any]) -> str:
    if facts["duels"]:
        return _(
            "In the window: played %(played)d, won %(wins)d (longest run %(longest_wins)d), "
            "lost %(losses)d (longest run %(longest_losses)d)."
        )
    return _(
        "In the window: played %(played)d, first in %(wins)d (longest run %(longest_wins)d), "
        "bottom half in %(losses)d (longest run %(longest_losses)d)."
    )


def _odds(chance: float) -> str:
    if chance * LONGEST_ODDS < 1:
        return _("under 1 in a billion")
    return _("about 1 in %s") % f"{float(f'{1 / chance:.2g}'):,.0f}"
