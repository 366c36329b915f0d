"""Pairing one round at a time, and changing a round by hand."""

from django.core.exceptions import ValidationError
from django.db.models import Max
from django.utils.translation import gettext as _

from contests.core.slow_steps import slow_step, with_slow_steps
from contests.formats.base import NoLegalRound, Round, Situation, TournamentFormat
from contests.formats.cards import UNPLAYED_WINS
from contests.models import Bye, Contest, Pairing
from contests.running.seeding import seed_late_entries
from contests.running.tournaments import Tournament, read_tournament
from contests.transactions import writing

BYE_TABLE = 0


def pair_next_round(contest: Contest, number: int) -> None:
    """The round is named, so that asking twice pairs it once.

    Pairing is a slow step: a caller with a transaction of its own wraps that in `with_slow_steps`.
    """
    with_slow_steps(lambda: _store_round(contest, number))


def _store_round(contest: Contest, number: int) -> None:
    with writing():
        tournament = _open_to_pairing(contest)
        if number <= tournament.last_round:
            return
        if number > min(tournament.last_round + 1, tournament.planned_rounds):
            raise ValidationError(_("Round %d is not the next one to be paired.") % number)
        require_all_results(tournament)
        away = {bye.entrant_id for bye in tournament.requested_byes if bye.round == number}
        away |= tournament.withdrawn
        if seed_late_entries(tournament, away):
            tournament = read_tournament(contest)
        situation, ids = _situation(tournament, number, away)
        round_ = slow_step(_pair, tournament.rules, situation)
        if isinstance(round_, NoLegalRound):
            message = _(
                "Round %d cannot be paired: there is no way to seat everyone within the rules on "
                "rematches, byes and colours. Finish the contest here, or change who is playing."
            )
            if len(situation.present) < 2:
                message = _("Round %d cannot be paired: fewer than two entrants are playing.")
            raise ValidationError(_(str(round_)) or message % number)
        seats: dict[int, tuple[int, int | None]] = {
            table: (ids[first], ids[second])
            for table, (first, second) in enumerate(round_.pairs, start=1)
        }
        if round_.bye is not None:
            seats[BYE_TABLE] = ids[round_.bye], None
        Pairing.objects.bulk_create(
            Pairing(contest=contest, round=number, table=table, first_id=first, second_id=second)
            for table, (first, second) in seats.items()
        )
        if round_.lots:
            contest.settings |= round_.lots
            contest.save(update_fields=["settings"])


def _situation(
    tournament: Tournament, number: int, away: set[int]
) -> tuple[Situation, dict[int, int]]:
    """With the id of the entrant behind each of its numbers.

    It holds no ids, and before round 1 none of the absent, so that a start which seeds at random
    comes to the same situation when it is made again.
    """
    listed = [pk for pk in tournament.entrants if number > 1 or pk not in away]
    numbers = {pk: n for n, pk in enumerate(listed, start=1)}
    situation = Situation(
        round=number,
        rounds=tournament.planned_rounds,
        present=[numbers[pk] for pk in listed if pk not in away],
        cards={
            n: [
                t._replace(opponent=t.opponent and numbers[t.opponent])
                for t in tournament.cards[pk]
            ]
            for pk, n in numbers.items()
        },
        pairing_byes={
            n: numbers[pk] for n, bye in tournament.pairing_byes.items() if (pk := bye.first_id)
        },
    )
    return situation, dict(enumerate(listed, start=1))


def _pair(rules: TournamentFormat, situation: Situation) -> Round | NoLegalRound:
    try:
        return rules.pair_round(situation)
    except NoLegalRound as refusal:
        return refusal


def require_all_results(tournament: Tournament) -> None:
    if tournament.unplayed:
        message = _("%(first)s and %(second)s have no result yet (%(round)s).")
        raise ValidationError(
            [
                message
                % {"first": t.first, "second": t.second, "round": tournament.round_name(t.round)}
                for t in tournament.unplayed[:3]
            ]
        )


def undo_round(contest: Contest, number: int) -> None:
    with writing():
        tournament = _open_to_pairing(contest)
        if number < tournament.last_round:
            raise ValidationError(_("Only the last round can be undone."))
        if any(table.match_id and not table.is_void for table in tournament.tables_of(number)):
            raise ValidationError(_("Round %d has results. Clear them first.") % number)
        contest.pairings.filter(round=number).delete()


def swap_seats(contest: Contest, number: int, one: int, other: int) -> None:
    """Two entrants change places. If they are at one table, they change colours."""
    with writing():
        tournament = _open_to_pairing(contest)
        seats = _open_seats(tournament, number, one, other)
        if one not in seats or other not in seats:
            raise ValidationError(_("Both entrants must have a table or the bye in this round."))
        exchange: dict[int | None, int] = {one: other, other: one}
        for pairing in {seats[one], seats[other]}:
            pairing.first_id = exchange.get(pairing.first_id, pairing.first_id)
            pairing.second_id = exchange.get(pairing.second_id, pairing.second_id)
            if seats[one] != seats[other]:
                _check_and_colour(tournament, pairing)
            pairing.save()


def seat_together(contest: Contest, number: int, one: int, other: int) -> None:
    """A new table for two who have none, such as a latecomer and the entrant with the bye."""
    with writing():
        tournament = _open_to_pairing(contest)
        seats = _open_seats(tournament, number, one, other)
        if any(seats[pk].second_id for pk in (one, other) if pk in seats):
            raise ValidationError(_("One of them already has an opponent. Swap them instead."))
        pairings = contest.pairings.filter(round=number)
        table = pairings.aggregate(last=Max("table"))["last"] + 1
        pairing = Pairing(contest=contest, round=number, table=table, first_id=one, second_id=other)
        _check_and_colour(tournament, pairing)
        pairings.filter(first__in=(one, other)).delete()
        Bye.objects.filter(entrant__in=(one, other), round=number).delete()
        pairing.save()


def _open_to_pairing(contest: Contest) -> Tournament:
    contest.refresh_from_db()
    tournament = read_tournament(contest)
    if not (contest.is_live and contest.is_tournament and tournament.rules.pairs_by_round):
        raise ValidationError(_("This contest is not under way, or its draw is fixed."))
    return tournament


def _open_seats(tournament: Tournament, number: int, one: int, other: int) -> dict[int, Pairing]:
    if number != tournament.last_round:
        raise ValidationError(_("Only the last round's pairings can be changed."))
    if len({one, other} & tournament.entrants.keys()) < 2:
        raise ValidationError(_("Choose two different entrants."))
    seats = {}
    if (bye := tournament.pairing_byes.get(number)) and bye.first_id:
        seats[bye.first_id] = bye
    for table in tournament.tables_of(number):
        if table.pairing and {one, other} & {table.first.pk, table.second.pk}:
            if table.match_id and not table.is_void:
                raise ValidationError(_("Table %d has a result. Clear it first.") % table.number)
            table.pairing.match_id = None
            seats[table.first.pk] = seats[table.second.pk] = table.pairing
    return seats


def _check_and_colour(tournament: Tournament, pairing: Pairing) -> None:
    first, second = pairing.first_id, pairing.second_id
    assert first
    card = tournament.cards[first][: pairing.round - 1]
    if second is None:
        if any(turn.outcome in UNPLAYED_WINS for turn in card):
            message = _("%s has already had a bye or a forfeit win.")
            raise ValidationError(message % tournament.entrants[first])
        return
    if any(turn.opponent == second for turn in card):
        names = {"first": tournament.entrants[first], "second": tournament.entrants[second]}
        raise ValidationError(_("%(first)s and %(second)s have already met.") % names)
    other_card = tournament.cards[second][: pairing.round - 1]
    if not tournament.rules.moves_first(card, other_card):
        pairing.first_id, pairing.second_id = second, first
