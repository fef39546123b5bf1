"""How many documents the workers have annotated. It is counted in Redis, by the broker's clock."""

from portal.queue import redis

_MINUTES = 30
_SLOT = 5  # seconds
_RECENT = 3  # slots
_KEY = "nomena:annotated"


def count(documents: int) -> None:
    slot = f"{_KEY}:{_now()}"
    with redis().pipeline() as calls:
        calls.incrby(_KEY, documents)
        calls.incrby(slot, documents)
        calls.expire(slot, 60 * _MINUTES + 2 * _SLOT)
        calls.execute()


def in_all() -> int:
    """Since the broker started."""
    return int(redis().get(_KEY) or 0)


def per_second() -> float:
    return round(sum(_latest(_RECENT + 1)[:-1]) / (_RECENT * _SLOT), 1)


def by_minute() -> list[int]:
    """In each of the last half hour's minutes, the latest last."""
    step = 60 // _SLOT
    counts = _latest(_MINUTES * step)
    return [sum(counts[start : start + step]) for start in range(0, len(counts), step)]


def _latest(slots: int) -> list[int]:
    """The last is still being filled."""
    now = _now()
    keys = [f"{_KEY}:{slot}" for slot in range(now - slots + 1, now + 1)]
    return [int(count or 0) for count in redis().mget(keys)]


def _now() -> int:
    return int(redis().time()[0]) // _SLOT
