"""Failures of the servers or the disk, which are no fault of the work that met them."""

import errno
import time
from collections.abc import Callable

from django.db import InterfaceError, OperationalError, connection
from redis import RedisError

# Postgres's classes of error for connections, deadlocks, resources, shutdowns and I/O.
_TRANSIENT = ("08", "40", "53", "57", "58")
_DISK_FULL = "53100"


def is_outage(error: BaseException) -> bool:
    if isinstance(error, OperationalError):
        return not (code := _code(error)) or code.startswith(_TRANSIENT)
    return isinstance(error, InterfaceError | RedisError) or is_disk_full(error)


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return _code(error) == _DISK_FULL


def _code(error: BaseException) -> str | None:
    return getattr(error.__cause__, "pgcode", None)


def once_the_database_answers(action: Callable[[], object]) -> None:
    while True:
        try:
            action()
        except (InterfaceError, OperationalError):
            connection.close()
            time.sleep(0.5)
        else:
            return
