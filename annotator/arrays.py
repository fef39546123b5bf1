"""Tables of numbers on disk: compact ones in models, and cached ones derived from a vocabulary."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

Arrays = dict[str, NDArray[Any]]


def to_int8(table: NDArray[np.float32]) -> NDArray[np.int8]:
    """Scale a table so that its standard deviation is 24, which clips almost nothing."""
    return np.asarray(np.clip(np.rint(table * (24 / table.std())), -127, 127), np.int8)


def write_atomically(path: Path, content: bytes) -> None:
    """Other processes see the whole file or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(content)
        draft.replace(path)


def cached_arrays(path: Path | None, build: Callable[[], Arrays]) -> Arrays:
    if path is None:
        return build()
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):  # workers that start together build it once
            if not path.exists():
                write_atomically(path, save(build()))
    return load_file(path)
