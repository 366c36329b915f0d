"""What a write is answered with: the match as it now stands, as the public may see it."""

from itertools import groupby

from pydantic import BaseModel, Field

from contests.models import Match, Participant
from contests.transactions import reading
from ratings.engine.rules import Rules
from ratings.engine.tiers import shown
from ratings.ledger.catching_up import is_stale
from ratings.models import Entry, Ledger
from ratings.public.disclosure import public_change


class WrittenPlayer(BaseModel):
    slug: str
    name: str
    rating: int | None = Field(description="After the match. Null while provisional, or unrated.")
    change: int | None = Field(description="Null unless established before the match.")


class WrittenSide(BaseModel):
    players: list[WrittenPlayer]
    place: int
    score: float | None


class WrittenMatch(BaseModel):
    id: int
    category: str
    played: str = Field(description="A date alone if the time of day is not known.")
    status: str
    first_side: int | None
    neutral: bool
    title: str
    sides: list[WrittenSide]
    updating: bool = Field(description="A replay is under way, so no rating is given yet.")


class Refusal(BaseModel):
    detail: str | list[dict[str, object]]


def written_match(match_id: int) -> WrittenMatch | None:
    """None if the match has been deleted."""
    with reading():
        match = Match.objects.select_related("category").filter(pk=match_id).first()
        if match is None:
            return None
        updating = is_stale(match.category_id)
        rules = Ledger.objects.get(pk=match.category_id).rules
        rated = Entry.objects.filter(match_id=match_id)
        entries = {} if updating else {entry.player_id: entry for entry in rated}
        rows = match.participants.select_related("player").order_by("side", "pk")
        teams = [list(team) for _side, team in groupby(rows, lambda row: row.side)]
    return WrittenMatch(
        id=match.pk,
        category=match.category.slug,
        played=match.played.isoformat(),
        status=match.status,
        first_side=match.first_side,
        neutral=match.neutral,
        title=match.title,
        sides=[
            WrittenSide(
                players=[_player(row, entries.get(row.player_id), rules) for row in team],
                place=team[0].place,
                score=team[0].score,
            )
            for team in teams
        ],
        updating=updating,
    )


def _player(row: Participant, entry: Entry | None, rules: Rules) -> WrittenPlayer:
    public = public_change(entry, rules) if entry else None
    return WrittenPlayer(
        slug=row.player.slug,
        name=row.player.name,
        rating=shown(public.after) if public and public.after is not None else None,
        change=public.shown_change if public else None,
    )
