"""Django's management commands, run against a home's servers."""

import os
from contextlib import ExitStack

import django
from django.core.management import call_command, execute_from_command_line
from django.db import connections

from nomena.launcher.servers import HomeInUseError, Servers, running_servers, start_servers
from portal.home import Home

_NEED_NO_SET_UP = {"check", "help", "--help", "makemigrations", "migrate", "showmigrations"}


def connect(servers: Servers) -> None:
    """Point this process, and those that it starts, at the servers."""
    os.environ.update(servers.environment, DJANGO_SETTINGS_MODULE="portal.settings")
    django.setup()


def set_up() -> None:
    """Bring the database up to this release of Nomena. It is safe to repeat."""
    call_command("migrate", verbosity=0, skip_checks=True)
    call_command("load_defaults")


def run_command(home: Home, args: list[str]) -> None:
    """Use the servers of a running portal, or else start them for the length of the command."""
    with ExitStack() as stack:
        try:
            connect(stack.enter_context(start_servers(home)))
        except HomeInUseError:
            connect(running_servers(home))
        else:
            stack.callback(connections.close_all)
            if args and args[0] not in _NEED_NO_SET_UP:
                set_up()
        execute_from_command_line(["nomena manage", *args])
