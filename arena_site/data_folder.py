"""The folder that holds a site's SQLite file and secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path


def data_folder() -> Path:
    chosen = os.environ.get("ARENA_DATA_DIR")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("arena", False)


def prepare(folder: Path) -> str:
    """Create the folder and its key if need be, both private, and return the key."""
    key_file = folder / "secret_key"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not key_file.exists():
            # Linked into place whole, so that two first starts agree on one key.
            with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, key_file)
        return key_file.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use the data folder {folder}: {error.strerror}. Set ARENA_DATA_DIR to another."
        ) from error
