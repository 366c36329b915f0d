"""A seeded league with hidden true skills, in which some players cheat during the last month."""

import random
from dataclasses import dataclass

from ratings.engine.history import MemoryReplay, PastMatch, PastSide
from ratings.engine.odds import win_chance
from ratings.engine.state import DAY

MONTH = 30 * DAY
MONTHS = 3
LAST_MONTH = (MONTHS - 1) * MONTH
SKILL_SPREAD = 200
MONTHLY_DRIFT = 25
NEWCOMER_GROWTH = 300
BOOSTED_WINS = 15
PUPPETS = 3
LOSSES_AT_FLOOR = 15

HONEST = {"steady": 160, "newcomer": 40}
CHEATS = {"throws 12": 12, "throws 15": 12, "boosts": 3, "runs puppets": 3, "sits": 1}


@dataclass
class Member:
    role: str
    skill: float
    drift: float = 0.0  # points a month
    joins: int = 0
    throws_from: int = MONTHS * MONTH
    to_throw: int = 0

    def throwing(self, at):
        return self.to_throw > 0 and at >= self.throws_from

    def skill_at(self, at):
        grown = NEWCOMER_GROWTH * min(1, (at - self.joins) / MONTH) * (self.role == "newcomer")
        return self.skill + grown + self.drift * at / MONTH


class League:
    """A player meets the closest rated of `choice` others drawn at random."""

    def __init__(self, seed, rules, pace, choice):
        self.draw, self.pace, self.choice = random.Random(seed), pace, choice
        self.replay, self.matches, self.members = MemoryReplay(rules, {}), [], []
        for role, count in (HONEST | CHEATS).items():
            for _ in range(count):
                self.enrol(role)
        self.regulars = list(range(len(self.members)))
        fixed = sorted(self.fixed_matches(), reverse=True)
        at, today = 0, None
        while at < MONTHS * MONTH:
            while fixed and fixed[-1][0] <= at:
                self.record(*fixed.pop())
            if at // DAY != today:
                today = at // DAY
                present = [n for n in self.regulars if self.members[n].joins <= at]
            self.play(at, present)
            at += 2 * MONTH // (pace * len(present))

    def enrol(self, role):
        draw = self.draw
        member = Member(role, draw.gauss(1500, SKILL_SPREAD), draw.gauss(0, MONTHLY_DRIFT))
        if role == "newcomer":
            member.skill -= NEWCOMER_GROWTH / 2
            member.joins = LAST_MONTH + draw.randint(-20, 10) * DAY
        elif role.startswith("throws"):
            member.to_throw = int(role.split()[1])
            # Early enough that the whole run is all but sure to fit in the month.
            latest = max(0.0, 1 - 2 * member.to_throw / self.pace)
            member.throws_from = LAST_MONTH + int(draw.uniform(0, latest) * MONTH)
        elif role == "sits":
            member.skill = draw.gauss(1750, 100)
            member.throws_from, member.to_throw = LAST_MONTH, LOSSES_AT_FLOOR
        self.members.append(member)
        return len(self.members) - 1

    def fixed_matches(self):
        """The wins that boosters arrange: from a friend who plays on, or from new accounts."""
        for number in self.regulars[:]:
            role = self.members[number].role
            if role == "boosts":
                feeders = [self.enrol("accomplice")]
                self.regulars += feeders
            elif role == "runs puppets":
                feeders = [self.enrol("accomplice") for _ in range(PUPPETS)]
            else:
                continue
            for win in range(BOOSTED_WINS):
                at = LAST_MONTH + self.draw.randrange(29 * DAY)
                yield at, number, feeders[win % len(feeders)]

    def play(self, at, present):
        states = self.replay.states
        one, *others = self.draw.sample(present, 1 + self.choice)
        other = min(others, key=lambda n: abs(states[n].rating - states[one].rating))
        if self.members[one].throwing(at) and self.members[other].throwing(at):
            return  # they could not both lose
        if self.throws(other, at):
            won = True
        elif self.throws(one, at):
            won = False
        else:
            gap = self.members[one].skill_at(at) - self.members[other].skill_at(at)
            won = self.draw.random() < win_chance(gap)
        self.record(at, *((one, other) if won else (other, one)))

    def throws(self, number, at):
        member = self.members[number]
        if not member.throwing(at):
            return False
        state = self.replay.states[number]
        if member.role != "sits" or state.rating <= state.floor:
            member.to_throw -= 1
        return True

    def record(self, at, winner, loser):
        match = PastMatch(len(self.matches), at, (PastSide((winner,), 1), PastSide((loser,), 2)))
        self.replay.rater.rate(self.replay.sides(match), at)
        self.matches.append(match)
