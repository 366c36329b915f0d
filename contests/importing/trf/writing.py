"""A Swiss or a round robin as a report. It holds birth dates and sex, so it is for staff only."""

from collections.abc import Iterator, Mapping
from datetime import date

from django.core.exceptions import ValidationError
from django.db.models import Min
from django.utils.translation import gettext as _

from contests.formats.cards import OUTCOMES, Card, Outcome, Points, Turn
from contests.formats.reported import ReportedTournament
from contests.formats.swiss import Swiss
from contests.importing.trf import columns
from contests.models import Contest, Match, Player
from contests.models.contests import State
from contests.names import clean_name
from contests.running.dates import day_of, given_date
from contests.running.tournaments import Tournament, read_tournament

HIGHEST_RATING = 9999
LEFT_ALIGNED = "name", "birth_date"


def has_report(contest: Contest) -> bool:
    rules = contest.rules
    reported = isinstance(rules, ReportedTournament) and not rules.has_bracket
    return reported and contest.state != State.DRAFT


def write_report(contest: Contest) -> str:
    """Call it inside `reading()`."""
    if not has_report(contest):
        raise ValidationError(_("Only a Swiss or a round robin that has started has a TRF."))
    tournament = read_tournament(contest)
    if any(len(lineup.players) != 1 for lineup in tournament.entrants.values()):
        raise ValidationError(_("A TRF lists single players, and this contest has teams."))
    return "".join(f"{line.rstrip()}\r\n" for line in _Report(tournament).lines())


def gaps_in_report(contest: Contest) -> list[str]:
    """What a rating officer would miss, as sentences."""
    rules, gaps = contest.rules, []
    assert isinstance(rules, ReportedTournament)
    wanted = (name for name in columns.FACT_RECORDS if name != "deputy_arbiters")
    fields = ReportedTournament.model_fields
    if empty := [_(fields[name].title or "") for name in wanted if not getattr(rules, name)]:
        gaps.append(_("Not given in the contest’s settings: %s.") % ", ".join(empty))
    players = list(Player.objects.filter(memberships__contest=contest).only("name", "fide_id"))
    if unknown := sum(not player.fide_id for player in players):
        gaps.append(_("Players without a FIDE id: %d.") % unknown)
    if foreign := sum(not columns.spelled(player.name).isascii() for player in players):
        gaps.append(_("Names not in Latin letters, which some programs misread: %d.") % foreign)
    if contest.is_live:
        gaps.append(_("The contest is not finished."))
    return gaps


class _Report:
    def __init__(self, tournament: Tournament) -> None:
        assert isinstance(tournament.rules, ReportedTournament)
        self.tournament, self.contest, self.rules = tournament, tournament.contest, tournament.rules
        self.players = Player.everything.filter(memberships__contest=self.contest).in_bulk()
        self.cards = self._cards()
        self.unrated = {
            (table.round, lineup.pk)
            for table in tournament.tables.values()
            if table.status == Match.Status.UNRATED
            for lineup in (table.first, table.second)
        }

    def _cards(self) -> dict[int, Card]:
        """Unlike those of the standings, these go on to rounds that are only paired."""
        tournament = self.tournament
        cards = {pk: [Turn(Outcome.ABSENT)] * tournament.last_round for pk in tournament.entrants}
        for round_, entrant, outcome in tournament.sit_outs:
            if round_ <= tournament.last_round:
                cards[entrant][round_ - 1] = Turn(outcome)
        for table in tournament.tables.values():
            first, second = OUTCOMES[tournament.counted_result(table)]
            cards[table.first.pk][table.round - 1] = Turn(first, table.second.pk, True)
            cards[table.second.pk][table.round - 1] = Turn(second, table.first.pk, False)
        return cards

    def lines(self) -> Iterator[str]:
        yield from (f"{code} {text}" for code, text in self._header() if text.strip())
        changes = {int(pk): v for pk, v in (self.contest.final_rating_changes or {}).items()}
        ranks = {row.entrant: row.rank for row in self.rules.standings(self.tournament, changes)}
        for entrant in self.tournament.entrants:
            rounds = (self._round(entrant, n, t) for n, t in enumerate(self.cards[entrant], 1))
            yield _in_columns(self._facts(entrant) | {"rank": ranks[entrant]}) + "".join(rounds)

    def _header(self) -> list[tuple[str, str]]:
        rules, tournament, days = self.rules, self.tournament, self._round_dates()
        assert self.contest.date
        known = [self.contest.date, *filter(None, days)]
        round_dates = "".join(f"  {day:%y/%m/%d}" if day else " " * 10 for day in days)
        tie_breaks = filter(None, map(columns.TIE_BREAK_CODES.get, rules.tie_break_order))
        header = [
            (columns.EVENT, clean_name(self.contest.name)),
            (columns.START, min(known).isoformat().replace("-", "/")),
            (columns.END, max(known).isoformat().replace("-", "/")),
            (columns.PLAYERS, str(len(self.cards))),
            (columns.RATED_PLAYERS, str(sum(bool(self._rating(pk)) for pk in self.cards))),
            (columns.KIND, f"Individual: {rules.reported_as}"),
            (columns.ROUND_DATES, " " * (columns.ROUNDS_START - 4) + round_dates),
            (columns.ROUNDS, str(tournament.planned_rounds)),
            (columns.RANKED_BY, ",".join(["PTS", *tie_breaks])),
        ]
        for name, code in columns.FACT_RECORDS.items():
            text = getattr(rules, name)
            parts = text.split(";") if name == "deputy_arbiters" else [text]
            header += [(code, clean_name(part)) for part in parts]
        if isinstance(rules, Swiss) and rules.dutch:
            header += (
                (columns.SYSTEM, columns.DUTCH),
                (columns.FIRST_COLOUR, rules.first_colour[:1]),
            )
        if (points := rules.points) != Points():
            worth = {"W": points.win, "D": points.draw, "L": points.loss, "A": 0, "P": points.win}
            scoring = "    ".join(f"{code}{_number(each):>4}" for code, each in worth.items())
            header.append((columns.SCORING, f" {scoring}"))
        return sorted(header, key=lambda record: record[0])

    def _round_dates(self) -> list[date | None]:
        """The day that was given, or else that of the round's first game."""
        rounds = self.contest.pairings.exclude(match=None).values_list("round")
        began = {n: day_of(at) for n, at in rounds.annotate(Min("match__played_at")) if at}
        numbers = range(1, self.tournament.planned_rounds + 1)
        return [given_date(self.contest, n) or began.get(n) for n in numbers]

    def _player(self, entrant: int) -> Player:
        return self.players[self.tournament.entrants[entrant].players[0].pk]

    def _rating(self, entrant: int) -> int | None:
        """The one that this contest has for the entrant, or else the player's present one."""
        rating = self.tournament.entrants[entrant].entrant.outside_rating
        if rating is None or rating > HIGHEST_RATING:
            return self._player(entrant).fide_rating
        return rating

    def _facts(self, entrant: int) -> dict[str, object]:
        player = self._player(entrant)
        born = player.birth_date and f"{player.birth_date}-00-00"[:10].replace("-", "/")
        return {
            "number": self.tournament.start_numbers[entrant],
            "sex": player.sex,
            "title": player.title,
            "name": columns.spelled(player.name),
            "fide_rating": self._rating(entrant),
            "federation": player.federation,
            "fide_id": player.fide_id,
            "birth_date": born,
            "points": _number(self.rules.points.total(self.cards[entrant])),
        }

    def _round(self, entrant: int, number: int, turn: Turn) -> str:
        code = columns.RESULT_CODES[turn.outcome]
        if turn.opponent is None:
            bye = self.tournament.pairing_byes.get(number)
            return f"  0000 - {columns.PAIRING_BYE if bye and bye.first_id == entrant else code}"
        if (number, entrant) in self.unrated:
            code = columns.UNRATED_CODES.get(turn.outcome, code)
        colour = "-" if not self.rules.records_first_move else "w" if turn.moved_first else "b"
        return f"  {self.tournament.start_numbers[turn.opponent]:4} {colour} {code}"


def _in_columns(values: Mapping[str, object]) -> str:
    line = columns.PLAYER
    for name, place in columns.COLUMNS.items():
        text, width = str(values[name] or ""), place.stop - place.start
        line = line.ljust(place.start) + (text.ljust if name in LEFT_ALIGNED else text.rjust)(width)
    return line


def _number(points: float) -> str:
    for text in (f"{points:.1f}", f"{points:g}"):
        if len(text) <= 4 and float(text) == points:
            return text
    raise ValidationError(_("%s points do not fit a TRF’s four columns.") % f"{points:g}")
