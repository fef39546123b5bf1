"""Grouping and joining on arrays of whole numbers."""

import numpy as np

Array = np.ndarray
_LOW = 2**32 - 1


def paired(high: Array, low: Array) -> Array:
    """Two columns as one, which sorts by the first and then the second."""
    keys = high.astype(np.int64)
    keys <<= 32
    keys |= low
    return keys


def unpaired(keys: Array) -> tuple[Array, Array]:
    return keys >> 32, keys & _LOW


def run_starts(*columns: Array) -> Array:
    """The places where a value differs from the one before."""
    differs = np.zeros(len(columns[0]), bool)
    differs[:1] = True
    for values in columns:
        differs[1:] |= values[1:] != values[:-1]
    return np.flatnonzero(differs)


def distinct(values: Array) -> Array:
    """As `np.unique`, which hashes and is many times slower on millions of values."""
    ordered = np.sort(values)
    return np.take(ordered, run_starts(ordered))


def tallied(ordered: Array) -> tuple[Array, Array]:
    """Each value of a sorted array, and how often it is there."""
    starts = run_starts(ordered)
    return ordered[starts], np.diff(starts, append=len(ordered))


def spread(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Every number of every range, after the place of the range that it is from."""
    lengths = stops - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (stops - np.cumsum(lengths))[owners]


def flags(places: Array, size: int) -> Array:
    marked = np.zeros(size, bool)
    marked[places] = True
    return marked
