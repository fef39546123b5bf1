"""Options that several commands share."""

from collections.abc import Iterable
from typing import Annotated, Literal

import typer
from typer import Option

from annotator.entity_types import ENTITY_TYPES

ALL_TYPES = ",".join(ENTITY_TYPES)
Types = Annotated[str, Option(help="Entity types, separated by commas.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="auto is CUDA where present.")]
Threads = Annotated[int | None, Option(min=1, help="CPU threads. The default is one a core.")]


def chosen_from(known: Iterable[str], option: str, hint: str) -> list[str]:
    """The names in a comma-separated option, in the order given."""
    known, asked = list(known), [name.strip().lower() for name in option.split(",")]
    if not set(asked) <= set(known):
        raise typer.BadParameter(f"choose from {', '.join(known)}.", param_hint=hint)
    return list(dict.fromkeys(asked))


def use_threads(count: int | None) -> None:
    import torch

    if count:
        torch.set_num_threads(count)
