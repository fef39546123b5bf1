"""The `nomena` command. Each subcommand imports what it needs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from annotator.entity_types import ENTITY_TYPES
from annotator.formats.writers import WRITERS
from dictionaries.files import InputError
from nomena import training
from nomena.options import ALL_TYPES, Device, Threads, Types, chosen_from, use_threads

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


@app.command("link", help="Link the spans that PubTator or BioC files mark, ignoring their ids.")
@app.command("annotate", help="Find and link the names in files. Needs no server.")
def annotate(
    context: typer.Context,
    files: Annotated[list[Path], Argument(exists=True, dir_okay=False, allow_dash=True)],
    format: Annotated[
        str | None,
        Option(help=f"{', '.join(WRITERS)}. The default follows --output's ending, else jsonl."),
    ] = None,
    output: Annotated[Path | None, Option(dir_okay=False, help="Else standard output.")] = None,
    types: Types = ALL_TYPES,
    medic: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="A MEDIC file, for the starter.")
    ] = None,
    taxdump: Annotated[
        Path | None, Option(exists=True, help="A taxdump archive or folder, for the starter.")
    ] = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    ending = output.suffix[1:].lower() if output else ""
    writer = WRITERS.get(format.lower() if format else ending if ending in WRITERS else "jsonl")
    if writer is None:
        raise typer.BadParameter(f"choose from {', '.join(WRITERS)}.", param_hint="--format")
    names = sorted(chosen_from(ENTITY_TYPES, types, "--types"))

    from nomena.files import Inputs, write_output
    from nomena.local import load_annotator

    use_threads(threads)
    linking = context.info_name == "link"
    annotator = load_annotator(names, medic=medic, taxdump=taxdump, device=device)
    inputs = Inputs(files, with_spans=linking)
    write_output(writer.write((annotator.link if linking else annotator.annotate)(inputs)), output)
    if inputs.skipped:
        raise InputError(f"Records skipped: {inputs.skipped}. All others were written.")


app.command()(training.train)
app.command()(training.reproduce)


def main() -> None:
    try:
        app(prog_name="nomena")
    except (InputError, OSError) as error:
        sys.exit(f"nomena: {error}")
