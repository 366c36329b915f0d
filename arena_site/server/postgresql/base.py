"""Django's PostgreSQL backend, made to work behind PgBouncer and to outlast a lost connection."""

from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError


class DatabaseWrapper(base.DatabaseWrapper):
    pool: Any  # Django's, which its type stubs leave out

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        # The pool's own `check` option would add a second round trip to every cached page.
        taken = super().get_new_connection(conn_params)
        if self.pool:
            try:
                self.pool.check_connection(taken)
            except OperationalError:
                self.pool.putconn(taken)
                # If PostgreSQL has restarted, the other idle connections are broken too.
                self.pool.check()
                return super().get_new_connection(conn_params)
        return taken

    def chunked_cursor(self) -> Any:
        # Outside a transaction, a pooler may give each fetch to a different server connection.
        return super().chunked_cursor() if self.in_atomic_block else self.cursor()
