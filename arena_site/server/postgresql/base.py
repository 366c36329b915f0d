"""Django's PostgreSQL backend, keeping nothing in the session from one transaction to the next."""

from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def chunked_cursor(self) -> Any:
        # Outside a transaction, a pooler may give each fetch to a different server connection.
        return super().chunked_cursor() if self.in_atomic_block else self.cursor()
