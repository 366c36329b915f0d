"""What every part of the API shares. Ratings are the shown ones; a hidden value is null."""

from typing import Any, Generic, TypeVar

from ninja import Schema
from pydantic import BaseModel, Field

from arena_site.pages.query_params import PAGE_SIZE, last_page, read_affiliation
from ratings.queries.affiliations import Affiliation

Item = TypeVar("Item")


class Problem(BaseModel):
    detail: str


class Page(BaseModel, Generic[Item]):
    count: int = Field(description="On all pages together.")
    page: int
    pages: int
    items: list[Item]


class PlayerOut(BaseModel):
    slug: str
    name: str


class FaceOut(BaseModel):
    country: str = Field(description="Two letters of ISO 3166. Each of these may be empty.")
    organisation: str
    picture: str = Field(description="The path of a square WebP.")


class ShownPlayerOut(FaceOut, PlayerOut):
    pass


class RecordOut(BaseModel):
    wins: int
    draws: int
    losses: int


class FieldRecordOut(BaseModel):
    matches: int
    wins: int = Field(description="First places, shared ones too.")
    podiums: int = Field(description="Finishes in the first three places.")
    typical_place: int = Field(description="The median.")
    typical_sides: int = Field(description="The median.")


class RecordsOut(BaseModel):
    record: RecordOut = Field(
        description="In all rated matches: a sole first place is a win, a shared one a draw."
    )
    duel_record: RecordOut = Field(description="In matches between two sides.")
    field_record: FieldRecordOut | None = Field(description="In larger ones. Null if none.")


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


class Paging(Schema):
    page: int = Field(1, ge=1, le=10**9)
    page_size: int = Field(PAGE_SIZE, ge=1, le=200)

    def rows(self, count: int) -> slice:
        """Raises a 404 for a page past the last."""
        last_page(count, self.page_size, asked=self.page)
        return slice((self.page - 1) * self.page_size, self.page * self.page_size)

    def of(self, count: int, items: list[Any]) -> dict[str, Any]:
        pages = last_page(count, self.page_size, asked=self.page)
        return {"count": count, "page": self.page, "pages": pages, "items": items}


class AffiliationQuery(Paging):
    country: str = Field("", description="Only its players, by code or name. `rank` stays true.")
    organisation: str = Field("", description="Only its players, whatever the case.")

    @property
    def among(self) -> Affiliation:
        return read_affiliation(self.country, self.organisation)


def or_problem(reply: Any) -> dict[int, Any]:
    return {200: reply, 400: Problem, 404: Problem}
