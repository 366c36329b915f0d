"""Redis as a cache that the site can do without."""

import logging
import time
from collections.abc import Callable
from typing import Any

from django.core.cache.backends.redis import RedisCache
from redis import RedisError

logger = logging.getLogger(__name__)
RETRY_SECONDS = 5


class OptionalRedisCache(RedisCache):
    """While Redis is away every read is a miss, and nobody waits for it."""

    _retry_at = 0.0

    def get(self, key: Any, default: Any = None, version: int | None = None) -> Any:
        return self._attempt(default, super().get, key, default, version)

    def set(self, *args: Any, **kwargs: Any) -> None:
        self._attempt(None, super().set, *args, **kwargs)

    def _attempt(self, otherwise: Any, call: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if time.monotonic() >= self._retry_at:
            try:
                return call(*args, **kwargs)
            except RedisError as error:
                logger.warning("The cache is unreachable, so pages are drawn afresh: %s", error)
                self._retry_at = time.monotonic() + RETRY_SECONDS
        return otherwise
