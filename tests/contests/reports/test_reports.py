import random
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import timezone

from arena_site.server.worker import sweep
from contests.audit.wording import Wording
from contests.models import Match, Player, Report, Revision, Site, User
from contests.players.anonymising import anonymise
from contests.players.merging import merge_players
from contests.reports.filing import REPORTS_PER_HOUR, Outcome, make_rematch, object_to
from contests.reports.settling import accept, confirm, entered_meanwhile, reject, withdraw
from tests import league
from tests.contests.running import hall
from tests.league import player
from tests.reporting import report, set_policy, state, sweep_after, with_logins


@pytest.fixture
def chess(db):
    with_logins("Ann", "Bob", "Cy", "Di")
    return league.category()


def ago(**span):
    return (timezone.now() - timedelta(**span)).replace(microsecond=0)


def winners():
    matches = Match.objects.filter(status="played").order_by("played_at")
    return [match.participants.get(place=1).player.name for match in matches]


def who():
    line = Revision.objects.first()
    return Wording([line], brief=True).who(line)


def test_a_report_moves_nothing_until_confirmed_and_then_counts_when_it_was_played(chess):
    played = ago(days=3)
    filed = report("Ann", chess, "Ann", "Bob", played=played)
    assert (filed.outcome, league.ratings(chess)) == (Outcome.PENDING, {})
    confirm(filed.report, player("Bob"))
    confirm(filed.report, player("Bob"))
    assert Match.objects.get().played_at == played
    assert who() == "Reported by Ann, confirmed by Bob"


@pytest.mark.parametrize("name", ["Ann", "Cy", "Eve"])
def test_only_another_side_confirms(chess, name):
    filed = report("Ann", chess, ["Ann", "Cy"], ["Bob", "Di"])
    with pytest.raises(PermissionDenied):
        confirm(filed.report, player(name))


def test_a_player_reports_only_their_own_matches(chess):
    with pytest.raises(PermissionDenied):
        report("Cy", chess, "Ann", "Bob")


def test_silence_counts_only_after_the_time_out(chess):
    report("Ann", chess, "Ann", "Bob")
    sweep_after(23.9)
    assert winners() == []
    Report.objects.update(due_at=timezone.now())
    sweep()
    assert (winners(), who()) == (["Ann"], "Reported by Ann, and not disputed in time")


def test_an_idle_sweep_retires_no_page(chess):
    report("Ann", chess, "Ann", "Bob")
    version = Site.load().version
    sweep_after(1)
    assert Site.load().version == version


@pytest.mark.parametrize(
    "change",
    [
        lambda chess: User.objects.filter(player__name="Bob").update(is_active=False),
        lambda chess: User.objects.filter(player__name="Bob").delete(),
        lambda chess: Player.objects.filter(name="Ann").update(barred=True),
        lambda chess: set_policy(chess, "confirm"),
        lambda chess: set_policy(chess, "admins"),
    ],
)
def test_a_time_out_needs_its_conditions_to_last(chess, change):
    filed = report("Ann", chess, "Ann", "Bob")
    change(chess)
    sweep_after(25)
    assert (winners(), state(filed.report)) == ([], "pending")


def test_no_time_out_against_one_who_had_no_login_even_if_a_teammate_has(chess):
    filed = report("Ann", chess, ["Ann", "Cy"], "Eve")
    with_logins("Eve")
    sweep_after(1000)
    assert not Match.objects.exists()
    confirm(filed.report, player("Eve"))
    assert Match.objects.exists()


@pytest.mark.parametrize("policy", ["time-out", "trust"])
def test_a_report_backdated_by_over_a_week_waits_for_an_admin(chess, policy):
    set_policy(chess, policy)
    filed = report("Ann", chess, "Ann", "Bob", played=ago(days=8))
    confirm(filed.report, player("Bob"))
    sweep_after(25)
    assert winners() == []
    accept(filed.report)
    assert winners() == ["Ann"]


def test_trust_rates_at_once_and_admins_only_refuses(chess):
    set_policy(chess, "trust")
    assert report("Ann", chess, "Ann", "Bob").outcome == Outcome.RATED
    set_policy(chess, "admins")
    with pytest.raises(ValidationError, match="Only admins"):
        report("Cy", chess, "Cy", "Di")


@pytest.mark.parametrize("policy", ["time-out", "confirm", "trust"])
def test_two_games_reported_by_both_sides_are_two_matches(chess, policy):
    set_policy(chess, policy)
    first = report("Ann", chess, "Ann", "Bob").report
    report("Ann", chess, "Ann", "Bob", after=first.played_at)
    for after in (None, first.played_at):
        filed = report("Bob", chess, "Bob", "Ann", places=[2, 1], after=after)
        assert filed.outcome == Outcome.SAME_GAME
    assert (winners(), Report.objects.open().count()) == (["Ann", "Ann"], 0)


def test_a_teammate_s_report_neither_confirms_nor_doubles(chess):
    for name in ("Ann", "Cy", "Ann"):
        report(name, chess, ["Ann", "Cy"], ["Bob", "Di"])
    assert (Report.objects.get().state, Match.objects.count()) == ("pending", 0)


@pytest.mark.parametrize("policy", ["time-out", "trust"])
def test_differing_accounts_are_a_dispute_unless_it_was_a_rematch(chess, policy):
    set_policy(chess, policy)
    report("Ann", chess, "Ann", "Bob")
    filed = report("Bob", chess, "Bob", "Ann")
    sweep_after(25)
    assert (filed.outcome, winners()) == (Outcome.DISPUTED, ["Ann"] if policy == "trust" else [])
    make_rematch(filed.report, player("Bob"))
    sweep_after(25)
    assert winners() == ["Ann", "Bob"]


def test_scores_differ_only_where_both_give_them(chess):
    report("Ann", chess, "Ann", "Bob", scores=[3, 1])
    assert report("Bob", chess, "Ann", "Bob").outcome == Outcome.SAME_GAME
    report("Cy", chess, "Cy", "Di", scores=[3, 1])
    assert report("Di", chess, "Cy", "Di", scores=[3, 2]).outcome == Outcome.DISPUTED


@pytest.mark.parametrize("typed", [("Ann", "Bob"), ("Bob", "Ann")])
@pytest.mark.parametrize("same", [True, False])
def test_an_admin_says_whether_a_match_typed_in_meanwhile_is_the_reported_game(chess, typed, same):
    filed = report("Ann", chess, "Ann", "Bob", played=ago(hours=5))
    match = league.play(chess, *typed)
    sweep_after(25)
    assert confirm(filed.report, player("Bob")).needs_admin
    assert (winners(), entered_meanwhile(filed.report)) == ([typed[0]], match)
    accept(filed.report, same_as=match if same else None)
    assert winners() == (["Ann"] if same else ["Ann", typed[0]])


@pytest.mark.parametrize("policy", ["time-out", "trust"])
def test_scores_that_only_the_second_account_gives_are_kept_for_an_admin(chess, policy):
    set_policy(chess, policy)
    report("Ann", chess, "Ann", "Bob")
    filed = report("Bob", chess, "Bob", "Ann", places=[2, 1], scores=[1, 3])
    assert (filed.outcome, winners()) == (Outcome.ADDS_SCORES, ["Ann"])
    accept(filed.report)
    assert Match.objects.get().participants.get(place=1).score == 3


def test_withdrawing_leaves_the_other_account_to_be_confirmed(chess):
    first = report("Ann", chess, "Ann", "Bob").report
    second = report("Bob", chess, "Bob", "Ann").report
    with pytest.raises(PermissionDenied):
        withdraw(first, player("Bob"))
    withdraw(first, player("Ann"))
    with pytest.raises(ValidationError, match="withdrawn"):
        confirm(first, player("Bob"))
    confirm(second, player("Ann"))
    assert winners() == ["Bob"]


def test_a_correction_changes_the_match_only_when_an_admin_accepts_it(chess):
    match = league.play(chess, "Ann", "Bob", first_side=1)
    asked = object_to(match, player("Bob"), league.result(chess, "Bob", "Ann"))
    assert winners() == ["Ann"]
    accept(asked)
    assert (winners(), match.participants.get(side=1).player.name) == (["Bob"], "Ann")
    reject(object_to(match, player("Ann")))
    assert winners() == ["Bob"]
    accept(object_to(match, player("Ann")))
    assert Match.objects.get().status == "void"


@pytest.mark.parametrize("sides", [("Di", "Ann"), None])
def test_a_correction_cannot_unseat_a_later_result(chess, sides):
    contest = hall.started("knockout", ["Ann", "Bob", "Cy", "Di"])
    for pair in (("Ann", "Di"), ("Bob", "Cy"), ("Ann", "Bob")):
        hall.beats(contest, *pair)
    match = Match.objects.get(pk=hall.table_of(contest, "Ann", "Di").match_id)
    asked = object_to(match, player("Di"), sides and league.result(chess, *sides))
    with pytest.raises(ValidationError, match="Later results depend"):
        accept(asked)
    assert state(asked) == "objection"


def test_reports_are_rate_limited_even_if_withdrawn(chess):
    for _ in range(REPORTS_PER_HOUR):
        withdraw(report("Ann", chess, "Ann", "Bob").report, player("Ann"))
    with pytest.raises(ValidationError, match="in an hour"):
        report("Ann", chess, "Ann", "Bob")
    assert report("Bob", chess, "Ann", "Bob").outcome == Outcome.PENDING


def test_a_merge_moves_reports_and_closes_those_against_oneself(chess):
    moved = report("Ann", chess, "Ann", "Robert").report
    absurd = report("Bob", chess, "Bob", "Robert").report
    merge_players(duplicate=player("Robert"), survivor=player("Bob"))
    confirm(moved, player("Bob"))
    assert (set(league.ratings(chess)), state(absurd)) == ({"Ann", "Bob"}, "overtaken")


def test_deleting_a_player_deletes_their_reports_whole(chess):
    object_to(report("Ann", chess, ["Ann", "Eve"], "Bob").report, player("Bob"))
    player("Eve").delete()
    assert not Report.objects.exists()


def test_anonymising_takes_the_player_out_of_notes(chess):
    zed = player("Zed Quill")
    object_to(report("Ann", chess, "Ann", "Zed Quill").report, zed, note="I was ill")
    object_to(report("Zed Quill", chess, "Cy", "Zed Quill").report, player("Cy"), note="Zed Quill!")
    anonymise(zed)
    notes = " ".join(Report.objects.values_list("note", flat=True))
    assert "I was ill" not in notes
    assert "Quill" not in notes


def test_a_barred_player_may_dispute_but_neither_report_nor_confirm(chess):
    filed = report("Ann", chess, "Ann", "Bob")
    Player.objects.filter(name="Bob").update(barred=True)
    with pytest.raises(ValidationError, match="barred"):
        report("Bob", chess, "Bob", "Cy")
    with pytest.raises(PermissionDenied):
        confirm(filed.report, player("Bob"))
    object_to(filed.report, player("Bob"))
    assert state(filed.report) == "disputed"


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_events_gives_the_ratings_of_the_confirmed_matches(chess, seed):
    """The test keeps its own account of what should count, and an admin enters that elsewhere."""
    chance, start = random.Random(seed), ago(days=6)
    unsent, waiting, disputed, counted = list(range(24)), {}, {}, {}
    chance.shuffle(unsent)
    while unsent or waiting:
        step = chance.choice(["report"] * 3 + ["confirm", "both", "dispute", "withdraw", "time"])
        if step == "report" and unsent:
            played = start + timedelta(hours=5 * unsent.pop())
            names = chance.sample(["Ann", "Bob", "Cy", "Di"], chance.choice([2, 2, 3, 4]))
            sides = [names[:2], names[2:]] if len(names) == 4 else [[name] for name in names]
            # As a rematch of every game, since it is nobody's second account.
            filed = report(names[0], chess, *sides, played=played, after=timezone.now())
            waiting[played] = filed.report, sides
        elif step == "time":
            sweep_after(25)
            counted |= {played: sides for played, (_report, sides) in waiting.items()}
            waiting.clear()
        elif step != "report" and waiting:
            played = chance.choice(sorted(waiting))
            filed, sides = waiting.pop(played)
            reporter, opponent = sides[0][0], sides[-1][-1]
            if step == "withdraw":
                withdraw(filed, player(reporter))
            elif step == "dispute":
                other = object_to(filed, player(opponent), league.result(chess, *sides[::-1]))
                disputed[played] = [(filed, sides), (other, sides[::-1])]
            else:
                counted[played] = sides
                if step == "both":
                    just_before = played - timedelta(seconds=1)
                    report(opponent, chess, *sides, played=played, after=just_before)
                else:
                    confirm(filed, player(opponent))
    for played, accounts in disputed.items():
        if chance.random() < 0.7:
            chosen, counted[played] = chance.choice(accounts)
            accept(chosen)

    by_admin = league.category("by-admin")
    for played, sides in sorted(counted.items()):
        league.play(by_admin, *sides, played=played)
    assert len(counted) > 8
    assert league.ratings(chess) == league.ratings(by_admin)
    league.assert_exact()
