"""Tournaments that can be sent to a chess federation for rating, with what it asks about them."""

from typing import Any, ClassVar

from pydantic import Field

from contests.formats.base import PointsTournament, gettext_noop

LONGEST_FACT = 200


def _fact(title: str, description: str | None = None) -> Any:
    return Field(
        default="",
        max_length=LONGEST_FACT,
        title=title,
        description=description,
        json_schema_extra={"heading": gettext_noop("Rating report (TRF)")},
    )


class ReportedTournament(PointsTournament):
    reported_as: ClassVar[str]  # the report's own English for the format

    city: str = _fact(gettext_noop("city"))
    federation: str = _fact(gettext_noop("federation"), gettext_noop("Such as GER or ENG."))
    chief_arbiter: str = _fact(gettext_noop("chief arbiter"))
    deputy_arbiters: str = _fact(
        gettext_noop("deputy arbiters"), gettext_noop("With a semicolon between them.")
    )
    time_control: str = _fact(
        gettext_noop("time control"), gettext_noop("Such as 90 min + 30 sec per move.")
    )
