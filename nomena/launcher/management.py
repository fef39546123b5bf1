"""Commands that run against a home's servers."""

import itertools
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import django
from django.core.management import execute_from_command_line
from django.db import OperationalError, connection, connections
from redis import RedisError

from dictionaries.files import InputError
from nomena.launcher.servers import HomeInUseError, Servers, shared_servers, start_servers
from nomena.launcher.upgrading import pending_migrations, set_up
from portal.home import Home

_NEED_NO_SET_UP = {"check", "help", "--help", "makemigrations", "migrate", "showmigrations"}


def connect(servers: Servers) -> None:
    """Point this process, and those that it starts, at the servers."""
    os.environ.update(servers.environment, DJANGO_SETTINGS_MODULE="portal.settings")
    django.setup()
    from portal.queue import redis

    try:
        connection.ensure_connection()
        redis().ping()
    except OperationalError as error:
        raise InputError(f"The database cannot be reached: {str(error).strip()}") from None
    except RedisError as error:
        raise InputError(f"The broker cannot be reached: {error}") from None


@contextmanager
def connected(home: Home) -> Iterator[bool]:
    """Use a running portal's servers, or else start them for the block. True for the latter."""
    with ExitStack() as stack:
        for tries in itertools.count():
            with suppress(HomeInUseError):
                servers, started = stack.enter_context(start_servers(home)), True
                break
            if running := shared_servers(home):
                servers, started = running, False
                break
            if not tries:
                print(f"Waiting for what is using {home.path}.", file=sys.stderr)
            time.sleep(0.2)
        connect(servers)
        stack.callback(connections.close_all)
        yield started


def run_command(home: Home, args: list[str]) -> None:
    with connected(home) as started:
        if args and args[0] not in _NEED_NO_SET_UP:
            if started:
                set_up()
            elif pending_migrations():
                raise InputError("An older release of Nomena is running. Stop it first.")
        execute_from_command_line(["nomena manage", *args])
