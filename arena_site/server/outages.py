"""Tells a full disk, or a database that is busy or away, from a fault in the code."""

import errno
from collections.abc import Iterator
from typing import NamedTuple

from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext as _

# As the system, SQLite and PostgreSQL say it. SQLite cannot even read without room for its index.
NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100"}
# Python says this, with no such code, when it cannot write a test file to any temporary folder.
NO_TEMPORARY_FOLDER = "No usable temporary directory"
# SQLite calls a bad statement operational too.
BAD_STATEMENT = "SQLITE_ERROR"


class Outage(NamedTuple):
    status: int
    reason: str


def outage_of(error: BaseException) -> Outage | None:
    if is_disk_full(error):
        return Outage(507, _("The server's disk is full. Try again once it has room."))
    for each in _chain(error):
        is_operational = isinstance(each, OperationalError | InterfaceError)
        if is_operational and _code(each.__cause__) != BAD_STATEMENT:
            return Outage(503, _("The database is busy or out of order. Try again in a moment."))
    return None


def is_disk_full(error: BaseException) -> bool:
    return any(
        _code(each) in NO_ROOM
        or (isinstance(each, FileNotFoundError) and NO_TEMPORARY_FOLDER in str(each))
        for each in _chain(error)
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Rolling back after a failure may fail too, and hide the first error."""
    while error:
        yield error
        error = error.__context__


def _code(error: BaseException | None) -> object:
    codes = (getattr(error, name, None) for name in ("errno", "sqlite_errorname", "sqlstate"))
    return next(filter(None, codes), None)
