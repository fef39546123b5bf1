"""The `nomena` command. Each subcommand imports what it needs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dictionaries.files import InputError
from nomena import annotating, training

app = typer.Typer(
    help="Find disease and plant names in text, and link them to ranked concepts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

HomeOption = Annotated[
    Path | None,
    Option(help="The folder that holds all data.", envvar="NOMENA_HOME", file_okay=False),
]


@app.command()
def up(
    home: HomeOption = None,
    port: Annotated[int, Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 8000,
) -> None:
    """Start the portal with its database, queue and workers. Ctrl-C stops them all."""
    from nomena.launcher.portal import run_portal
    from portal.home import Home

    run_portal(Home.locate(home), port)


@app.command(
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
    add_help_option=False,
)
def manage(args: Annotated[list[str] | None, Argument()] = None, home: HomeOption = None) -> None:
    """Run a management command, such as add_user or import_release."""
    from nomena.launcher.management import run_command
    from portal.home import Home

    run_command(Home.locate(home), args or [])


app.command("annotate", help="Find and link the names in files. Needs no server.")(
    annotating.annotate
)
app.command("link", help="Link the spans that PubTator or BioC files mark, ignoring their ids.")(
    annotating.annotate
)
app.command()(training.train)
app.command()(training.reproduce)


def main() -> None:
    try:
        app(prog_name="nomena")
    except (InputError, OSError) as error:
        sys.exit(f"nomena: {error}")
