"""Annotating in this process, with no server."""

from collections.abc import Iterable
from pathlib import Path

import torch

from annotator.arrays import draft_of
from annotator.devices import choose_device
from annotator.entity_types import ENTITY_TYPES
from annotator.models import Model
from annotator.parallel import collect_rarely
from annotator.pipeline import Annotator
from annotator.stages import Stage
from dictionaries.files import InputError
from dictionaries.packed import pack, unpack
from dictionaries.sources import SOURCES, Source
from dictionaries.starters import read_starter, starter_path
from dictionaries.vocabulary import Vocabulary
from portal.home import Home


def load_annotator(
    types: Iterable[str] = tuple(ENTITY_TYPES),
    *,
    medic: Path | None = None,
    taxdump: Path | None = None,
    device: str = "auto",
    cores: int | None = None,
) -> Annotator:
    """The shipped models, over the dictionary files given or else the starters.

    With `cores`, a long input is shared among that many processes of one thread each.
    """
    if cores:
        torch.set_num_threads(1)
        collect_rarely()
    cache, chosen = Home.locate().create().cache, choose_device(device)
    files = {
        SOURCES[s].type: (SOURCES[s], f) for s, f in (("medic", medic), ("taxdump", taxdump)) if f
    }
    stages = [
        Stage(
            ENTITY_TYPES[name],
            _cached(*files[name], cache) if name in files else read_starter(starter_path(name)),
            Model.shipped(name, "recognizer"),
            Model.shipped(name, "normalizer"),
            chosen,
            cache,
        )
        for name in types
    ]
    return Annotator(stages, processes=cores or 1)


def _cached(source: Source, path: Path, cache: Path) -> Vocabulary:
    parsed = cache / "vocabularies" / f"{source.name}-{source.checksum(path)}.msgpack"
    if not parsed.exists():
        try:
            with draft_of(parsed) as draft:
                draft.write_bytes(pack(source.read(path)))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    return unpack(parsed.read_bytes())
