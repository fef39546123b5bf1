"""`nomena annotate` and `nomena link`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from annotator.entity_types import ENTITY_TYPES
from annotator.formats.writers import WRITERS
from dictionaries.files import InputError
from nomena.options import ALL_TYPES, Device, Threads, Types, chosen_from, use_threads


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
    writer = WRITERS.get(format.lower() if format else _format_of(output))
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


def _format_of(output: Path | None) -> str:
    name = output.name.lower() if output else ""
    endings = {writer.ending: writer.name for writer in WRITERS.values()} | {"xml": "bioc-xml"}
    return next((endings[ending] for ending in endings if name.endswith(f".{ending}")), "jsonl")
