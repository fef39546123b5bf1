"""Tables of numbers on disk: compact ones in models, and cached ones derived from a vocabulary."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

Arrays = dict[str, NDArray[Any]]


def to_int8(table: NDArray[np.float32]) -> NDArray[np.int8]:
    """Scale a table so that its standard deviation is 24, which clips almost nothing."""
    return np.asarray(np.clip(np.rint(table * (24 / table.std())), -127, 127), np.int8)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Where to write a file so that other processes see all of it or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        yield Path(scratch, path.name)
        Path(scratch, path.name).replace(path)


def cached_arrays(path: Path | None, build: Callable[[], Arrays]) -> Arrays:
    if path is None:
        return build()
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):  # workers that start together build it once
            if not path.exists():
                with draft_of(path) as draft:
                    save_file(build(), draft)
    return load_file(path)
