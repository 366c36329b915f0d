"""What the read API says about contests."""

import datetime

from pydantic import BaseModel, Field

from contests.formats.cards import Result
from ratings.api.replies import PlayerOut


class ContestOut(BaseModel):
    slug: str
    name: str
    description: str
    category: str
    format: str
    state: str = Field(description="running or finished. A draft is not listed.")
    date: datetime.date
    entrants: int
    problems: list[str]
    match: int | None = Field(description="The one match as which a scoreboard is rated.")


class EntrantOut(BaseModel):
    id: int
    name: str = Field(description="The team's name, or else its players'.")
    players: list[PlayerOut]
    seed: int | None
    withdrawn: bool
    disqualified: bool


class ProblemCellOut(BaseModel):
    solved: bool
    rejected: int
    pending: int
    minute: int | None
    score: float | None


class MovementOut(BaseModel):
    player: str
    rating: int | None = Field(description="After their last match here. Null while provisional.")
    change: int | None = Field(description="Null if they were provisional at the start.")


class ContestRowOut(BaseModel):
    rank: int | None = Field(description="Null if they took no part or were disqualified.")
    entrant: EntrantOut
    points: float | None
    tie_breaks: dict[str, float]
    solved: int | None
    penalty: int | None
    out_in: int | None = Field(description="The round of elimination in a battle royale.")
    cells: dict[str, ProblemCellOut]
    ratings: list[MovementOut]


class PairingOut(BaseModel):
    round: int
    table: int = Field(description="0 for a Swiss bye. A third-place match is the final's table 2.")
    first: EntrantOut | None
    second: EntrantOut | None = Field(description="Null for a bye, or until it is known.")
    result: Result | None
    match: int | None


class AppearanceOut(BaseModel):
    contest: str
    name: str
    state: str
    date: datetime.date
    rank: int | None
    change: int | None
