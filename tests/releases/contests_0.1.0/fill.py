"""Filled the site kept here, in the shell of release 0.1.0, and printed expected.json."""

import json
from contextlib import suppress
from random import Random

from contests.events import lifecycle
from contests.events.roster import withdraw
from contests.events.rounds import pair_swiss_round
from contests.models.events import Contest
from django.core.exceptions import ValidationError
from tests.events import hall

from contests.formats.cards import Result
from tests import league

rng = Random(1)
league.play(league.category(), "A", "X", played=league.day(1))
for format_ in ["swiss", "round-robin", "double-round-robin", "knockout"]:
    for number in range(4):
        contest = hall.started(format_, "ABCDEF"[: 4 + number % 3], slug=f"{format_}-{number}")
        for _ in range(3 if number == 3 else 40):
            if rng.random() < 0.06 * number:
                withdraw(rng.choice(contest.entrants.order_by("pk")))
            now = hall.now_is(contest)
            with suppress(ValidationError):
                if now.unplayed:
                    result = rng.choice(list(Result)[:3]) if number else Result.DRAW
                    result = Result.FIRST_WINS if format_ == "knockout" else result
                    hall.enter(contest, now.unplayed[0].position, result)
                elif now.last_round < now.planned_rounds:
                    pair_swiss_round(contest, now.last_round + 1)
                else:
                    lifecycle.finish(contest)
                    break

# Applying head to head again would part A from B, and C from D.
contest = hall.started("round-robin", "ABCDEF", slug="level", tie_breaks=["head_to_head"])
wins = "BA AC AD BC DB CD AE BE CE CF DE DF FA FB EF"
for pair in wins.split():
    hall.beats(contest, *pair)
lifecycle.finish(contest)

contest = hall.started("royale", "ABCD", slug="royale")
for number, name in enumerate("BCD", start=1):
    contest.entrants.filter(pk=hall.entrant(contest, name).pk).update(out_in=number)
withdraw(hall.entrant(contest, "C"))
lifecycle.finish(contest)

slugs = Contest.objects.order_by("pk").values_list("slug", flat=True)
exports = {slug: league.command("export_standings", slug).splitlines() for slug in slugs}
print(json.dumps(exports, indent=1))
