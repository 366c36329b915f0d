"""What a program sends to set up a contest or to give its scoreboard, and how that is stored."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import AfterValidator, Field, JsonValue

from arena_site.api.match_bodies import (
    Name,
    Played,
    PlayerIn,
    Request,
    Slug,
    category_at,
    read_date,
    teams_named,
)
from contests.formats import FORMATS, format_named
from contests.formats.ranks import SortKey, shared_ranks
from contests.formats.scoring import FinalStandings, Run, ScoreboardFormat, Verdict
from contests.importing.contests import saving
from contests.importing.contests.records import ContestRecord, EntrantRecord
from contests.importing.dates import moment
from contests.models import Contest, Entrant, Member, Player, User
from contests.models.contests import Seeding, SignUp
from contests.models.entrants import LARGEST
from contests.models.matches import MAX_SCORE
from contests.names import clean_name
from contests.results import MAX_PARTICIPANTS
from contests.running import lifecycle
from contests.running.dates import day_of
from contests.running.seeding import LIST_ORDER, set_order
from contests.running.sign_up import set_checked_in
from contests.running.substitutes import add_substitute
from contests.running.tournaments import lineups
from contests.running.withdrawals import rejoin

MOMENTS = "planned_start", "entries_close", "check_in_opens"

Players = Annotated[list[Name | PlayerIn], Field(min_length=1, max_length=MAX_PARTICIPANTS)]
Count = Annotated[int, Field(ge=0, le=LARGEST)]
Ordinal = Annotated[int, Field(ge=1, le=LARGEST)]
# Sorted, so that a retry is the same request in whichever order it lists them.
Settings = Annotated[
    dict[str, JsonValue], AfterValidator(lambda given: dict(sorted(given.items())))
]


def one_of(values: Sequence[str]) -> Any:
    return Literal[tuple(map(str, values))]


FormatName, SeedingName = one_of(["", *FORMATS]), one_of(Seeding.values)
SignUpName, VerdictName = one_of(SignUp.values), one_of(list(Verdict))


class TeamIn(Request):
    players: Players
    name: str = Field(default="", max_length=200, description="The team's, if it has one.")


class EntrantIn(TeamIn):
    substitutes: list[Name | PlayerIn] = Field(default=[], max_length=100)


class Entry(EntrantIn):
    """One entrant, who may be in the contest already."""

    checked_in: bool | None = Field(default=None, description="Before the start. Null leaves it.")


class Draft(Request):
    """What is left out stays as it is, or takes its default in a new contest."""

    name: Annotated[str, Field(max_length=150)]
    category: Slug
    format: FormatName = ""  # type: ignore[valid-type]
    entrants: list[Players | EntrantIn] = Field(
        [],
        max_length=MAX_PARTICIPANTS,
        description="In seeding order. They replace those entered before.",
        examples=[[["Ann"], ["Bob"], {"name": "Rooks", "players": ["Cy", "Di"]}]],
    )
    settings: Settings = Field({}, description="The format's. They replace those given before.")
    seeding: SeedingName = Seeding.MANUAL.value  # type: ignore[valid-type]
    description: str = Field("", max_length=20_000, pattern=r"^[^\x00]*$")
    date: Played | None = Field(None, description="Only for one that has already been played.")
    players_report: bool = False
    sign_up: SignUpName = SignUp.PRIVATE.value  # type: ignore[valid-type]
    planned_start: Played | None = None
    entries_close: Played | None = None
    check_in_opens: Played | None = None
    cap: Ordinal | None = None
    team_size: Ordinal = 1

    def values(self) -> dict[str, Any]:
        """Those that were given, as a contest holds them."""
        values = self.model_dump(exclude_unset=True, exclude={"entrants"})
        values |= {"name": clean_name(self.name), "category": category_at(self.category)}
        values |= {name: moment(read_date(values[name])) for name in MOMENTS if values.get(name)}
        if self.date:
            values["date"] = day_of(read_date(self.date))
        if "entrants" in self.model_fields_set:
            values["seeding"] = self.seeding
        return values


def _distinct_teams(named: Sequence[Sequence[str | PlayerIn]], user: User) -> list[list[Player]]:
    teams, seen = teams_named(named, user), set()
    for player in (player for team in teams for player in team):
        if player.pk in seen:
            message = _("%s is entered twice. Tell namesakes apart by their external ids.")
            raise ValidationError(message % player.name)
        seen.add(player.pk)
    return teams


def store_entry(contest: Contest, entry: Entry, user: User) -> bool:
    """Enter them, or bring them back if they have withdrawn. Says whether anything changed."""
    [squad] = _distinct_teams([[*entry.players, *entry.substitutes]], user)
    players, bench = squad[: len(entry.players)], squad[len(entry.players) :]
    own = contest.entrants.filter(members__player=players[0])
    known = next(iter(lineups(own)), None)
    if known and not set(players) <= {*known.squad, *known.invited}:
        raise ValidationError(_("%s is already in this contest.") % players[0].name)
    name = clean_name(entry.name)
    entrant = known.entrant if known else lifecycle.enter_team(contest, players, name)
    changed = not known or entrant.withdrawn
    if entrant.withdrawn:
        rejoin(entrant)
    if name and name != entrant.team:
        changed = bool(own.update(team=name))
    for player in bench:
        if not (known and player in known.squad):
            add_substitute(entrant, player)
            changed = True
    if entry.checked_in not in (None, entrant.checked_in):
        set_checked_in(entrant, present=bool(entry.checked_in))
        changed = True
    return changed


Roster = frozenset[tuple[int, bool]]  # each player's id, and whether they are a substitute


class EntryList:
    """The entrants that a draft is to have."""

    def __init__(self, draft: Draft, user: User) -> None:
        given = [
            each if isinstance(each, EntrantIn) else EntrantIn(players=each)
            for each in draft.entrants
        ]
        teams = _distinct_teams([[*each.players, *each.substitutes] for each in given], user)
        rosters = [
            frozenset((player.pk, n >= len(each.players)) for n, player in enumerate(team))
            for each, team in zip(given, teams, strict=True)
        ]
        self.teams = dict(zip(rosters, teams, strict=True))
        self.names = dict(zip(rosters, (clean_name(each.name) for each in given), strict=True))

    def is_that_of(self, contest: Contest) -> bool:
        stored = [(roster, entrant.team) for roster, entrant in _by_roster(contest).items()]
        return stored == list(self.names.items())

    def store(self, contest: Contest) -> None:
        """An entrant who stays keeps their check-in, byes and outside rating."""
        stored = _by_roster(contest)
        gone = [entrant.pk for roster, entrant in stored.items() if roster not in self.teams]
        contest.entrants.filter(pk__in=gone).delete()
        new = [roster for roster in self.teams if roster not in stored]
        bench = {pk for roster in new for pk, is_substitute in roster if is_substitute}
        entered = lifecycle.enter_teams(contest, [self.teams[each] for each in new], bench=bench)
        stored.update(zip(new, entered, strict=True))
        contest.members.filter(is_invited=True).update(is_invited=False)
        renamed = [roster for roster, name in self.names.items() if stored[roster].team != name]
        for roster in renamed:
            stored[roster].team = self.names[roster]
        Entrant.objects.bulk_update([stored[each] for each in renamed], ["team"], batch_size=500)
        set_order(contest, [stored[roster].pk for roster in self.teams])


def _by_roster(contest: Contest) -> dict[Roster, Entrant]:
    """In the order of the list."""
    entrants = contest.entrants.order_by(*LIST_ORDER)
    rosters: dict[int, set[tuple[int, bool]]] = {entrant.pk: set() for entrant in entrants}
    members = Member.objects.filter(contest=contest)
    for entrant, player, benched in members.values_list("entrant", "player", "is_substitute"):
        rosters[entrant].add((player, benched))
    return {frozenset(rosters[entrant.pk]): entrant for entrant in entrants}


class SubmissionIn(Request):
    problem: Annotated[str, Field(min_length=1, max_length=100)]
    minute: Annotated[float, Field(ge=0, le=LARGEST)]
    verdict: VerdictName  # type: ignore[valid-type]
    score: Annotated[float, Field(ge=-LARGEST, le=LARGEST)] | None = None


class LineIn(TeamIn):
    """One entrant's line of a scoreboard."""

    place: Ordinal | None = None
    solved: Count | None = None
    penalty: Count | None = None
    points: Annotated[float, Field(ge=-MAX_SCORE, le=MAX_SCORE)] | None = None
    out_in: Ordinal | None = Field(None, description="In a battle royale. Null for a survivor.")
    submissions: list[SubmissionIn] | None = Field(None, description="For `icpc` and `points`.")


class Scoreboard(Request):
    standings: list[LineIn] = Field(
        min_length=2,
        max_length=MAX_PARTICIPANTS,
        examples=[[{"players": ["Ann"], "place": 1}, {"players": ["Bob"], "place": 2}]],
    )
    final: bool = Field(True, description="Whether to finish the contest, and so rate it.")


def store_scoreboard(contest: Contest, board: Scoreboard, user: User) -> None:
    """Replace all that the contest holds, as importing a file over it would."""
    format_ = format_named(contest.format or FinalStandings.name)
    assert issubclass(format_, ScoreboardFormat)
    _check_fields(format_, board.standings)
    teams = _distinct_teams([line.players for line in board.standings], user)
    entrants = [_entrant_record(line) for line in board.standings]
    if "place" in format_.ranked_by:
        _place_by_totals(entrants, lower_wins=contest.category.lower_score_wins)
    field = saving.Field(ContestRecord(format_, entrants), contest.settings)
    field.numbers = [[player.pk for player in team] for team in teams]
    contest.digest = ""  # it no longer says what its file did
    began = contest.began or timezone.now().replace(microsecond=0)
    saving.save_contest(contest, field, when=began, final=board.final)


def _check_fields(format_: type[ScoreboardFormat], lines: Sequence[LineIn]) -> None:
    """A value that the format would pass over is refused, since the ranks would not follow it."""
    taken = ["submissions"] if format_.is_judged else [*format_.ranked_by, *format_.totals]
    given = {name for line in lines for name, value in line if value is not None}
    if ignored := given - {*taken, *TeamIn.model_fields}:
        message = _("The format “%(format)s” takes %(taken)s, and not %(given)s.")
        names = {"taken": ", ".join(dict.fromkeys(taken)), "given": ", ".join(sorted(ignored))}
        raise ValidationError(message % {"format": format_.name, **names})


def _entrant_record(line: LineIn) -> EntrantRecord:
    runs = [
        Run(clean_name(each.problem), each.minute, each.verdict, each.score)
        for each in line.submissions or ()
    ]
    totals = line.model_dump(include={"place", "solved", "penalty", "points", "out_in"})
    return EntrantRecord([], team=line.name, runs=runs, **totals)


def _place_by_totals(entrants: Sequence[EntrantRecord], *, lower_wins: bool) -> None:
    """If no line has a place. One with no totals took no part."""
    placed = any(each.place for each in entrants)
    by_solved = any(each.solved is not None for each in entrants)
    keys: dict[int, SortKey] = {}
    for index, each in enumerate(entrants):
        total = each.solved if by_solved else each.points
        if total is not None and not each.place:
            keys[index] = total if lower_wins and not by_solved else -total, each.penalty or 0
    if placed and keys:
        raise ValidationError(_("Give a place to everyone who took part, or to nobody."))
    for index, rank in shared_ranks(keys).items():
        entrants[index].place = rank
