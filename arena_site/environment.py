"""Reads the environment and the data folder for the settings, and fails loudly on a bad value."""

import codecs
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

WEB_THREADS = 4


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def flag(name: str, default: bool = False) -> bool:
    value = text(name, str(default)).lower()
    if value not in {"true", "false", "1", "0"}:
        raise ImproperlyConfigured(f"{name} must be true or false, not {value!r}.")
    return value in {"true", "1"}


def count(name: str, default: int, least: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number from {least}, not {value!r}.")
    return int(value)


def encoding(name: str, default: str) -> str:
    try:
        return codecs.lookup(text(name, default)).name
    except LookupError:
        raise ImproperlyConfigured(f"{name} must name an encoding, such as cp1250.") from None


def public_url() -> SplitResult | None:
    value = text("ARENA_PUBLIC_URL").lower().rstrip("/")
    if not value:
        return None
    url = urlsplit(value)
    if url.scheme not in {"http", "https"} or not url.hostname or url.path or url.query:
        raise ImproperlyConfigured(
            f"ARENA_PUBLIC_URL must look like https://ladder.example.org, with no path: {value!r}."
        )
    return url


def database(data: Path) -> dict[str, Any]:
    url = text("DATABASE_URL")
    if not url:
        return _sqlite(data / "arena.sqlite3")
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(
            "DATABASE_URL must look like postgres://user:password@host/name. Unset it for SQLite."
        )
    config: dict[str, Any] = environ.Env.db_url_config(url)
    config["ENGINE"] = "arena_site.server.postgresql"
    config["OPTIONS"] = {
        "pool": {"min_size": 1, "max_size": 2 * WEB_THREADS, "timeout": 10, "reconnect_timeout": 5},
        "connect_timeout": 5,
        **config.get("OPTIONS", {}),
    }
    return config


def _sqlite(file: Path) -> dict[str, Any]:
    pragmas = [
        "journal_mode=WAL",
        "synchronous=FULL",
        "cache_size=-32768",
        "journal_size_limit=67108864",
        "secure_delete=FAST",
    ]
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": file,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "".join(f"PRAGMA {pragma};" for pragma in pragmas),
        },
    }


def cache() -> dict[str, Any]:
    url = text("CACHE_URL")
    if not url:
        return {
            "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
            "OPTIONS": {"MAX_ENTRIES": 2000},
        }
    if not url.startswith(("redis://", "rediss://", "unix://")):
        raise ImproperlyConfigured("CACHE_URL must look like redis://host:6379/0.")
    if not find_spec("redis"):
        raise ImproperlyConfigured("CACHE_URL needs the redis package: pip install redis")
    return {
        "BACKEND": "arena_site.server.redis_cache.OptionalRedisCache",
        "LOCATION": url,
        "KEY_PREFIX": "arena",
        "OPTIONS": {"socket_timeout": 0.25, "socket_connect_timeout": 0.25},
    }


def folder(name: str, default: Path) -> Path:
    chosen = os.environ.get(name)
    return Path(chosen).expanduser().resolve() if chosen else default


def data_folder() -> Path:
    return folder("ARENA_DATA_DIR", user_data_path("arena", False))


def secret_key(data: Path) -> str:
    """It creates nothing. Until a site is started here, a key that is never stored will do."""
    with _using(data):
        try:
            stored = (data / "secret_key").read_text().strip()
        except FileNotFoundError:
            stored = secrets.token_urlsafe(50)
    return text("ARENA_SECRET_KEY", stored)


def prepare_folder(data: Path) -> None:
    """Create the folder and its key if need be, both private."""
    key_file = data / "secret_key"
    with _using(data):
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not key_file.exists():
            # Linked into place whole, so that two first starts agree on one key.
            with tempfile.NamedTemporaryFile("w", dir=data) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                give_to_owner(Path(draft.name), data)
                os.link(draft.name, key_file)


def give_to_owner(made: Path, data: Path) -> None:
    """What root makes for a site goes to the data folder's owner, as whom the server runs."""
    if os.name == "posix" and os.geteuid() == 0:
        owner = data.stat()
        # Some disks have no owners, or let nobody change them.
        with suppress(OSError):
            os.chown(made, owner.st_uid, owner.st_gid, follow_symlinks=False)


@contextmanager
def _using(data: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use the data folder {data}: {error.strerror}. "
            "Run this as the user who owns it, or set ARENA_DATA_DIR to another."
        ) from error
