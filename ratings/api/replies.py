"""What the read API answers with. Ratings are the shown ones; a hidden value is null."""

from datetime import datetime
from typing import Generic, TypeVar

from pydantic import BaseModel, Field

Item = TypeVar("Item")


class Problem(BaseModel):
    detail: str


class Page(BaseModel, Generic[Item]):
    count: int = Field(description="On all pages together.")
    page: int
    pages: int
    items: list[Item]


class TierOut(BaseModel):
    name: str
    starts: int | None


class CategoryOut(BaseModel):
    slug: str
    name: str
    description: str
    counts_overall: bool
    lower_score_wins: bool
    rules: dict[str, str | bool | int | float | None]
    tiers: list[TierOut]
    updating: bool = Field(description="Its ratings are the last complete ones, during a replay.")


class PlayerOut(BaseModel):
    slug: str
    name: str


class RecordOut(BaseModel):
    wins: int
    draws: int
    losses: int


class StandingOut(BaseModel):
    established: bool
    active: bool
    matches: int
    matches_needed: int | None = Field(description="In all, to be established. Null once they are.")
    rank: int | None
    rating: int | None
    deviation: int | None
    tier: str | None
    peak: int | None
    floor: int | None


class RankedOut(StandingOut):
    player: PlayerOut
    movement: int | None = Field(description="Places gained in 30 days. Null if unranked then.")
    form: list[str] = Field(description="win, draw or loss in the last five, the latest last.")


class OnTheWayOut(StandingOut):
    player: PlayerOut
    record: RecordOut


class BoardOut(Page[RankedOut]):
    updating: bool


class PositionOut(StandingOut):
    percentile: int | None


class CategoryPositionOut(PositionOut):
    category: str
    record: RecordOut


class ProfileOut(PlayerOut):
    overall: PositionOut | None
    categories: list[CategoryPositionOut]


class PointOut(BaseModel):
    match: int
    category: str
    played_at: datetime
    rating: int
    change: int | None = Field(description="Null for the match that established the player.")
    deviation: int | None


class MatchOut(BaseModel):
    id: int
    category: str
    played: str = Field(description="A date alone if the time of day is not known.")
    status: str
    title: str
    first_side: int | None
    neutral: bool
    player_count: int


class SideOut(BaseModel):
    side: int
    place: int
    score: float | None
    players: list[PlayerOut]


class BriefMatchOut(MatchOut):
    sides: list[SideOut] | None = Field(description="Null if over 64 played: see the match.")


class ChangeOut(BaseModel):
    before: int | None
    after: int | None
    change: int | None
    expected: float | None = Field(description="Null if anyone in the match was provisional.")
    actual: float = Field(description="A score from 0 to 1, or a rank under expected rank.")
    k: float | None
    deviation_before: int | None
    deviation_after: int | None
    adjustment: float | None = Field(description="Added by a floor or cut by the maximum.")
    floor: int | None
    side_rating: int | None
    opponent_rating: int | None
    advantage: float | None
    margin: float | None
    explanation: str


class ParticipantOut(BaseModel):
    player: PlayerOut
    side: int
    place: int
    score: float | None
    rating: ChangeOut | None = Field(description="Null if the match is not rated.")


class FullMatchOut(MatchOut):
    updating: bool
    participants: Page[ParticipantOut]
