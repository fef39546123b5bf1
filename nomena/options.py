"""Options that several commands share."""

from collections.abc import Iterable
from typing import Annotated, Literal

import typer
from typer import Option

from annotator.entity_types import ENTITY_TYPES

_MOST_CORES = 8  # past it, one process cannot read and write fast enough for the others
ALL_TYPES = ",".join(ENTITY_TYPES)
Types = Annotated[str, Option(help="Entity types, separated by commas.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="auto is CUDA where present.")]
Threads = Annotated[int | None, Option(min=1, help="CPU cores to use. Else all, up to 8.")]


def chosen_from(known: Iterable[str], option: str, hint: str) -> list[str]:
    """The names in a comma-separated option, in the order given."""
    known, asked = list(known), [name.strip().lower() for name in option.split(",")]
    if not set(asked) <= set(known):
        raise typer.BadParameter(f"choose from {', '.join(known)}.", param_hint=hint)
    return list(dict.fromkeys(asked))


def cores(threads: int | None) -> int:
    import torch

    return threads or min(torch.get_num_threads(), _MOST_CORES)


def use_threads(count: int | None) -> None:
    import torch

    torch.set_num_threads(cores(count))
