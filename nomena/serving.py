"""The commands that run and look after a portal."""

import shlex
import time
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from dictionaries.files import InputError
from nomena.launcher.workers import QUEUES, find_gpus, plan
from nomena.options import chosen_from
from portal.home import Home

HomeOption = Annotated[
    Path | None,
    Option(help="The folder that holds all data.", envvar="NOMENA_HOME", file_okay=False),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda"],
    Option(help="auto is CUDA where present.", envvar="NOMENA_DEVICE"),
]
Processes = Annotated[
    int | None,
    Option(min=1, help="Workers for jobs. The default is one a GPU, else up to one a core."),
]


def up(
    home: HomeOption = None,
    port: Annotated[int, Option(min=1, max=65535)] = 8000,
    host: Annotated[str, Option(help="The IPv4 address to listen on.")] = "127.0.0.1",
    workers: Annotated[bool, Option(help="Without them, `nomena worker` does the work.")] = True,
    device: Device = "auto",
    processes: Processes = None,
) -> None:
    """Start the portal with its database, queue and workers. Ctrl-C stops them all."""
    from nomena.launcher.portal import run_portal

    planned = plan(QUEUES, processes, find_gpus(device)) if workers else []
    run_portal(Home.locate(home), host, port, planned)


def worker(
    home: Annotated[
        Path | None,
        Option(help="A folder for its caches and logs.", envvar="NOMENA_HOME", file_okay=False),
    ] = None,
    queues: Annotated[str, Option(help="Separated by commas.")] = ",".join(QUEUES),
    device: Device = "auto",
    processes: Processes = None,
) -> None:
    """Work for the portal that DATABASE_URL, REDIS_URL and NOMENA_FILES lead to."""
    from nomena.launcher.joining import run_workers

    planned = plan(chosen_from(QUEUES, queues, "--queues"), processes, find_gpus(device))
    run_workers(Home.locate(home), planned)


def manage(args: Annotated[list[str] | None, Argument()] = None, home: HomeOption = None) -> None:
    """Run a management command, such as add_user or import_release."""
    from nomena.launcher.management import run_command

    run_command(Home.locate(home), args or [])


def backup(
    file: Annotated[Path, Argument(help="A new file, or a folder to make one in.")] = Path(),
    home: HomeOption = None,
) -> None:
    """Write the database, the models and the secret key to one file. Nomena may be running."""
    from nomena.launcher.backups import write_backup
    from nomena.launcher.management import connected
    from nomena.launcher.migrations import applied_migrations

    source = Home.locate(home)
    path = file / f"nomena-{time.strftime('%F-%H%M%S')}.zip" if file.is_dir() else file
    if path.exists() or not path.parent.is_dir():
        raise InputError(f"{path} must be a new file, in a folder that exists.")
    if source.exists():
        with connected(source):
            if applied_migrations():
                write_backup(path)
                print(path)
                return
    raise InputError(f"There is nothing to back up in {source.path}. Name the home with --home.")


def restore(
    file: Annotated[Path, Argument(exists=True, dir_okay=False)], home: HomeOption = None
) -> None:
    """Make a new home from a backup."""
    from nomena.launcher.backups import restore_backup
    from nomena.launcher.management import connected

    target = Home.locate(home)
    with connected(target):
        restore_backup(file)
    print(f"Restored. Start it with: nomena up --home {shlex.quote(str(target.path))}")
