"""Puts a match back as it was before a change."""

from collections.abc import Collection
from datetime import date, datetime

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from contests.audit.recording import Version, player_ids
from contests.models import Category, DeletedPlayer, Import, Match, Player, Revision
from contests.players.merging import follow_merges
from contests.players.resolver import find_or_create_players
from contests.results import Result, SideResult, correct_match
from contests.set_scores import stored_sets
from contests.transactions import id_batches, writing


def restore_match(revision: Revision) -> Match:
    """A deleted match gets its id back, and with it its turn among equal times."""
    version: Version | None = revision.before
    if version is None:
        raise ValidationError(_("There is no earlier version to restore."))
    with writing() as write:
        source = version["source"]
        if source and not Import.objects.filter(pk=source, state=Import.State.DONE).exists():
            raise ValidationError(_("The import that this match came from has been undone."))
        stored = Match.everything.filter(pk=revision.match_id or 0).first()
        match = stored or Match(pk=revision.match_id, source_id=source)
        now = follow_merges(match.pk, player_ids(version), revision.at)
        found = _players(set(now.values()))
        write.restored.add(match.pk)
        correct_match(match, _result(version, {pk: found[now[pk]] for pk in now}))
    return match


def played_of(version: Version) -> date | datetime:
    kind = datetime if "T" in version["played"] else date
    return kind.fromisoformat(version["played"])


def _result(version: Version, players: dict[int, Player]) -> Result:
    category = Category.objects.filter(pk=version["category"]).first()
    if category is None:
        raise ValidationError(_("The category that this match was in has been deleted."))
    return Result(
        category=category,
        sides=[
            SideResult(
                [players[pk] for pk in side["players"]],
                side["place"],
                side["score"],
                side.get("guests", 0),
            )
            for side in version["sides"]
        ],
        played=played_of(version),
        status=version["status"],
        first_side=version["first_side"],
        neutral=version["neutral"],
        title=version["title"],
        sets=stored_sets(version.get("sets")),
    )


def _players(ids: Collection[int]) -> dict[int, Player]:
    """A deleted player is found by name, or created again."""
    players: dict[int, Player] = {}
    for batch in id_batches(ids):
        players |= Player.objects.in_bulk(batch)
        deleted = DeletedPlayer.objects.filter(pk__in=set(batch) - players.keys())
        if deleted:
            # As typed, or a namesake's match would show who an anonymous player was.
            mentions = [(one.name, one.external_id) for one in deleted]
            again = find_or_create_players(mentions, typed=True)
            players |= {one.pk: player for one, player in zip(deleted, again, strict=True)}
    if len(players) < len(ids):
        raise ValidationError(_("A player in this match came from an import that was undone."))
    return players
