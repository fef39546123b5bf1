"""`nomena annotate`, `nomena link` and `nomena normalize`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from typer import Argument, Option

from annotator.entity_types import ENTITY_TYPES
from annotator.formats.writers import TABLE_WRITERS, WRITERS, Writer
from dictionaries.files import InputError
from nomena.options import ALL_TYPES, Device, Threads, Types, chosen_from, cores
from nomena.progress import progress_bar

_T = TypeVar("_T")
_FOLLOWS = "The default follows --output's ending, else"
_Output = Annotated[Path | None, Option(dir_okay=False, help="Else standard output.")]
_Medic = Annotated[
    Path | None, Option(exists=True, dir_okay=False, help="A MEDIC file, for the starter.")
]
_Taxdump = Annotated[
    Path | None, Option(exists=True, help="A taxdump archive or folder, for the starter.")
]


def annotate(
    context: typer.Context,
    files: Annotated[
        list[Path] | None, Argument(exists=True, dir_okay=False, allow_dash=True)
    ] = None,
    query: Annotated[str, Option(help="A PubMed search, whose articles are fetched.")] = "",
    format: Annotated[str | None, Option(help=f"{', '.join(WRITERS)}. {_FOLLOWS} jsonl.")] = None,
    output: _Output = None,
    types: Types = ALL_TYPES,
    medic: _Medic = None,
    taxdump: _Taxdump = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    if not files and not query.strip():
        raise typer.BadParameter("give a file, or --query.", param_hint="FILES")
    writer = _writer(WRITERS, format, output, "jsonl")
    names = sorted(chosen_from(ENTITY_TYPES, types, "--types"))
    linking = context.info_name == "link"

    with progress_bar(printing=output is None) as report:
        from nomena.files import Inputs, write_output
        from nomena.local import load_annotator

        annotator = load_annotator(
            names, medic=medic, taxdump=taxdump, device=device, cores=cores(threads)
        )
        inputs = Inputs(files or (), query.strip(), linking, report)
        results = (annotator.link if linking else annotator.annotate)(inputs)
        write_output(writer.write(results, annotator.provenance), output)
    if inputs.skipped:
        raise InputError(f"Records skipped: {inputs.skipped}. All others were written.")


def normalize(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, allow_dash=True)],
    column: Annotated[str, Option(help="The heading or number of the names' column.")] = "",
    format: Annotated[
        str | None, Option(help=f"{', '.join(TABLE_WRITERS)}. {_FOLLOWS} tsv.")
    ] = None,
    output: _Output = None,
    types: Types = ALL_TYPES,
    medic: _Medic = None,
    taxdump: _Taxdump = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Put ranked concepts beside a list of names, or a spreadsheet's column of them."""
    writer = _writer(TABLE_WRITERS, format, output, "tsv")
    chosen = sorted(chosen_from(ENTITY_TYPES, types, "--types"))

    from annotator.formats.name_lists import read_names
    from nomena.files import opened, write_output
    from nomena.local import load_annotator

    with opened(file) as content:
        listed = read_names(content, file.name, chosen, column)
    annotator = load_annotator(
        chosen, medic=medic, taxdump=taxdump, device=device, cores=cores(threads)
    )
    links = {name: annotator.normalize(listed.names, name) for name in chosen}
    write_output(writer.write(listed.beside(links), annotator.provenance), output)


def _writer(
    writers: Mapping[str, Writer[_T]], asked: str | None, output: Path | None, default: str
) -> Writer[_T]:
    endings = {writer.ending: writer.name for writer in writers.values()} | {"xml": "bioc-xml"}
    name = output.name.lower() if output else ""
    implied = next((endings[ending] for ending in endings if name.endswith(f".{ending}")), default)
    if not (writer := writers.get(asked.lower() if asked else implied)):
        raise typer.BadParameter(f"choose from {', '.join(writers)}.", param_hint="--format")
    if writer.name == "xlsx" and not output and sys.stdout.isatty():
        raise typer.BadParameter("an Excel file needs --output.", param_hint="--format")
    return writer
