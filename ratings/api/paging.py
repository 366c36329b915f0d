from typing import Any

from ninja import Schema
from pydantic import Field

from ratings.api.replies import Problem
from ratings.pages.paging import PAGE_SIZE, last_page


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


def or_problem(reply: Any) -> dict[int, Any]:
    return {200: reply, 400: Problem, 404: Problem}
