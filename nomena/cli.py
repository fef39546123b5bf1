"""The `nomena` command. Each subcommand imports what it needs, so that `--help` is instant."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from annotator.entity_types import ENTITY_TYPES
from annotator.formats.writers import WRITERS
from dictionaries.files import InputError

app = typer.Typer(
    help="Find disease and plant names in text, and link them to ranked concepts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_ALL_TYPES = ",".join(ENTITY_TYPES)
HomeOption = Annotated[
    Path | None,
    Option(help="The folder that holds all data.", envvar="NOMENA_HOME", file_okay=False),
]
Types = Annotated[str, Option(help="Entity types, separated by commas.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="auto is CUDA where present.")]
Threads = Annotated[int | None, Option(min=1, help="CPU threads. The default is one a core.")]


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
    types: Types = _ALL_TYPES,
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
    names = _type_names(types)

    from nomena.files import Inputs, write_output
    from nomena.local import load_annotator

    _use_threads(threads)
    linking = context.info_name == "link"
    annotator = load_annotator(names, medic=medic, taxdump=taxdump, device=device)
    inputs = Inputs(files, with_spans=linking)
    write_output(writer.write((annotator.link if linking else annotator.annotate)(inputs)), output)
    if inputs.skipped:
        raise InputError(f"Records skipped: {inputs.skipped}. All others were written.")


@app.command()
def train(
    data: Annotated[Path, Option(exists=True, file_okay=False, help="See docs/methods.md.")],
    output: Annotated[Path, Option(file_okay=False, help="For the models and checkpoints.")],
    types: Types = _ALL_TYPES,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Train the default models. Run again with the same --output, it resumes."""
    names = _type_names(types)

    from annotator.devices import choose_device
    from annotator.training.data import DataFolder
    from annotator.training.recipes import RECIPES
    from annotator.training.run import Training

    _use_threads(threads)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("annotator").setLevel(logging.INFO)
    output.mkdir(parents=True, exist_ok=True)
    for name in names:
        inputs = ENTITY_TYPES[name], RECIPES[name], DataFolder(data)
        for model in Training(*inputs, output, choose_device(device)).run():
            print(model.folder, model.card.scores)


def _type_names(option: str) -> list[str]:
    asked = {name.strip().lower() for name in option.split(",")}
    if not asked <= ENTITY_TYPES.keys():
        raise typer.BadParameter(f"choose from {', '.join(ENTITY_TYPES)}.", param_hint="--types")
    return [name for name in ENTITY_TYPES if name in asked]


def _use_threads(count: int | None) -> None:
    import torch

    if count:
        torch.set_num_threads(count)


def main() -> None:
    try:
        app(prog_name="nomena")
    except (InputError, OSError) as error:
        sys.exit(f"nomena: {error}")
