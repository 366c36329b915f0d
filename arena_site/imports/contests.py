"""Imports a whole contest, from a command or an upload."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from arena_site.admin.organiser.base import first_page
from contests.audit.recording import note_event
from contests.core.progress import Progress, no_progress
from contests.importing.contests.reading import read_contest
from contests.importing.contests.records import ContestRecord
from contests.importing.contests.saving import Field, held_matches, save_contest
from contests.importing.files import Source
from contests.importing.import_lock import importing, publish
from contests.importing.options import Options
from contests.importing.problems import Problem, Refused
from contests.importing.uploads import importer_for
from contests.models import Category, Contest, Import, Upload
from contests.models.audit import Action
from contests.models.contests import State, When, check_settings
from contests.names import clean_name
from contests.running.lifecycle import matches_of
from contests.running.tournaments import read_tournaments
from contests.transactions import writing
from ratings.categories import create_category
from ratings.engine.rules import DEFAULT_PRESET

SCORED_PRESET, SCORED_PROVISIONAL = "expected-rank", 5


@dataclass(frozen=True, kw_only=True)
class Destination:
    category: str
    slug: str
    name: str = ""
    file_name: str = ""
    when: When | None = None
    settings: dict[str, Any] | None = None  # those of the format that are to change
    replace: bool = False
    final: bool = True
    # For a category that does not exist yet.
    preset: str = ""
    provisional: int | None = None
    lower_score_wins: bool = False


def import_contest(
    source: Source,
    options: Options,
    to: Destination,
    progress: Progress = no_progress,
    teams: Source | None = None,
) -> tuple[Contest, list[str]]:
    """Returns the contest, and what to tell whoever imported it."""
    progress(_("Reading the file"), 0, 0)
    existing = Contest.objects.filter(slug=to.slug).first()
    when = to.when or (existing.began if existing else None)
    record = read_contest(source, replace(options, category=to.category), when, teams)
    digest = source.digest()
    with importing(to.file_name or source.path.name, progress=progress) as receipt:
        progress(_("Finding the players and scoring"), 0, 0)
        field = Field(record, _settings(to))
        progress(_("Storing the contest"), 0, 0)
        return _store(field, to, digest, receipt)


def _settings(to: Destination) -> dict[str, Any]:
    stored = Contest.objects.filter(slug=to.slug).values_list("settings", flat=True).first()
    settings = (stored or {}) | (to.settings or {})
    try:
        check_settings(settings)
    except ValidationError as error:
        raise Refused(error.message) from error
    return settings


def _store(
    field: Field, to: Destination, digest: str, receipt: Import
) -> tuple[Contest, list[str]]:
    record = field.record
    with writing():
        contest = Contest.objects.filter(slug=to.slug).first()
        if contest and not to.replace:
            if (contest.digest, contest.category.slug) == (digest, to.category):
                message = _("{name} already holds this file. To read it again, give --replace.")
                return contest, [message.format(name=contest)]
            _check_may_update(contest, field, to)
        if is_new := contest is None:
            publish(receipt)
        name = clean_name(record.name)[:150] or to.slug
        contest = contest or Contest(slug=to.slug, name=name, source=receipt)
        contest.name = clean_name(to.name) or contest.name
        contest.category, contest.digest = _category(record, to), digest
        contest.settings |= to.settings or {}
        _check_fields(contest)
        created = save_contest(contest, field, when=to.when, final=to.final)
        _check_not_a_copy(contest)
        if is_new:
            receipt.matches_added, receipt.players_created = matches_of(contest).count(), created
            receipt.category = contest.category
            receipt.save()
        else:
            note_event(Action.CONTEST_UPDATED, contest.pk)
    return contest, [_summary(contest, created), *_notes(contest, record)]


def _check_fields(contest: Contest) -> None:
    try:
        contest.clean_fields(exclude=["problems", "settings", "started_at", "match", "source"])
    except ValidationError as error:
        faults = error.message_dict.items()
        raise Refused(Problem(f"{field}: {why[0]}") for field, why in faults) from error


def _check_may_update(contest: Contest, field: Field, to: Destination) -> None:
    """A later export of a contest that was imported while under way needs no asking."""
    if not (contest.digest and contest.category.slug == to.category and _is_later(field, contest)):
        message = _(
            "There is already a contest at {slug}: {name}. Give --replace to replace its "
            "results with this file's, or choose another --slug."
        )
        raise Refused(message.format(slug=to.slug, name=contest))


def _is_later(field: Field, contest: Contest) -> bool:
    """A tournament's file need not say that more rounds follow, so it may have been finished."""
    meetings, teams = [meeting for meeting, _when in field.record.meetings], field.numbers
    if not (meetings and contest.is_tournament):
        return contest.is_live
    held = held_matches(contest).keys()
    played = {(m.round, frozenset(teams[m.first] + teams[m.second])) for m in meetings if m.result}
    return len(played) >= len(held) if contest.is_live else played > held


def _check_not_a_copy(contest: Contest) -> None:
    twins = contest.category.contests.filter(digest=contest.digest, date=contest.date)
    if twin := twins.exclude(pk=contest.pk).first():
        message = _("This file was already imported as {slug}, and would count twice.")
        raise Refused(message.format(slug=twin.slug))
    if contest.is_tournament and (twin := _same_tournament(contest)):
        message = _(
            "This tournament is already here as {name}, and its games would count twice. To update "
            "that one, replace its results from its standings page (--slug {slug} --replace). "
            "If this is another event, give it another name (--name)."
        )
        raise Refused(message.format(name=twin, slug=twin.slug))


def _same_tournament(contest: Contest) -> Contest | None:
    """One of that day with the same first round, and the same name or the same results."""
    others = contest.category.contests.filter(date=contest.date).exclude(pk=contest.pk)
    if not (rivals := [other for other in others if other.is_tournament]):
        return None
    own, *theirs = (
        {(t.round, t.first.player_ids, t.second.player_ids): t.result for t in each.stored.values()}
        for each in read_tournaments([contest, *rivals])
    )
    for rival, games in zip(rivals, theirs, strict=True):
        if all(seats[0] > 1 for seats in own.keys() ^ games.keys()):
            alike = {own[at] == result for at, result in games.items() if result and own.get(at)}
            if rival.name == contest.name or alike == {True}:
                return rival
    return None


def _category(record: ContestRecord, to: Destination) -> Category:
    if category := Category.objects.filter(slug=to.category).first():
        if to.preset or to.provisional is not None:
            record.notes.append(_("{name} keeps its own rating rules.").format(name=category))
        return category
    scored = not record.format.is_tournament
    category = create_category(
        name=to.category.replace("-", " ").capitalize(),
        slug=to.category,
        preset=to.preset or (SCORED_PRESET if scored else DEFAULT_PRESET),
        provisional=SCORED_PROVISIONAL if scored and to.provisional is None else to.provisional,
    )
    category.lower_score_wins = to.lower_score_wins
    category.save()
    return category


def _summary(contest: Contest, created: int) -> str:
    message = _("Imported {name} ({format}). Entrants: {entrants}. New players: {created}.")
    return message.format(
        name=contest,
        format=contest.get_format_display(),
        entrants=contest.entrants.count(),
        created=created,
    )


def _notes(contest: Contest, record: ContestRecord) -> list[str]:
    notes = list(record.notes)
    if not contest.is_tournament and (idle := contest.entrants.filter(rank=None).count()):
        message = _("Not rated, as they took no part or were disqualified: {count}.")
        notes.append(message.format(count=idle))
    if record.unfinished and contest.state != State.FINISHED:
        advice = _("It stays under way: import a later file into it, or finish it in the admin.")
        notes.append(f"{record.unfinished} {advice}")
    return notes


def import_uploaded_contest(
    progress: Progress,
    uploads: dict[str, int],
    reading: dict[str, Any],
    destination: dict[str, Any],
    day: str,
) -> dict[str, str]:
    """`uploads` has the ids of the "file" and of any "teams" file."""
    to = Destination(**destination, when=date.fromisoformat(day) if day else None)
    stored = Upload.objects.filter(pk__in=uploads.values())
    try:
        with ExitStack() as files:
            sources = {name: _source(files, pk, progress) for name, pk in uploads.items()}
            contest, notes = import_contest(
                sources["file"], Options(**reading), to, progress, sources.get("teams")
            )
    except (Refused, ValidationError) as refusal:
        stored.delete()
        reasons = str(refusal).splitlines() if isinstance(refusal, Refused) else refusal.messages
        raise ValidationError([_("Nothing was imported."), *reasons]) from refusal
    # Only now, since after a crash the job runs again.
    stored.delete()
    return {"message": "\n".join(notes), "url": first_page(Contest.objects.get(pk=contest.pk))}


def _source(files: ExitStack, upload_id: int, progress: Progress) -> Source:
    if upload := Upload.objects.filter(pk=upload_id).first():
        return files.enter_context(importer_for(upload, progress)).source
    raise Refused(_("This file has already been imported or discarded."))
