"""The `nomena` command. Each subcommand imports what it needs, so that `--help` is instant."""

import sys

import typer

from dictionaries.files import InputError
from nomena import annotating, serving, training

app = typer.Typer(
    help="Find disease and plant names in text, and link them to ranked concepts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

app.command()(serving.up)
app.command()(serving.worker)
app.command(
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
    add_help_option=False,
)(serving.manage)
app.command()(serving.backup)
app.command()(serving.restore)
app.command("annotate", help="Find and link the names in files. Needs no server.")(
    annotating.annotate
)
app.command("link", help="Link the spans that PubTator or BioC files mark, ignoring their ids.")(
    annotating.annotate
)
app.command()(annotating.normalize)
app.command()(training.train)
app.command()(training.reproduce)


def main() -> None:
    try:
        app(prog_name="nomena")
    except (InputError, OSError) as error:
        sys.exit(f"nomena: {error}")
