"""Rate limits, counted in Redis so that they hold across processes."""

import logging
import math
import time
from contextlib import suppress
from functools import cache

import limits
from limits.storage import RedisStorage
from limits.strategies import FixedWindowRateLimiter
from redis import RedisError

from portal.queue import redis

logger = logging.getLogger(__name__)


@cache
def _limiter() -> FixedWindowRateLimiter:
    pool = redis().connection_pool
    return FixedWindowRateLimiter(RedisStorage("redis://", connection_pool=pool))


def take_turn(rate: str, *who: str) -> int:
    """Count one try against a rate such as "10/minute". Gives the seconds to wait: 0 to go on."""
    limit = limits.parse(rate)
    try:
        if _limiter().hit(limit, *who):
            return 0
        return max(1, math.ceil(_limiter().get_window_stats(limit, *who).reset_time - time.time()))
    except RedisError as error:  # stored results stay readable while the broker is down
        logger.warning("A rate limit could not be checked: %s", error)
        return 0


def forget_turns(rate: str, *who: str) -> None:
    with suppress(RedisError):
        _limiter().clear(limits.parse(rate), *who)
