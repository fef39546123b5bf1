"""A long list whose rows are made only when a page or a file asks for them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from portal.overviews.arrays import Array

_Row = TypeVar("_Row")


@dataclass(frozen=True)
class Listing(Generic[_Row]):
    order: Array
    row: Callable[[int], _Row]

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, part: slice) -> list[_Row]:
        return list(map(self.row, self.order[part].tolist()))

    def __iter__(self) -> Iterator[_Row]:
        return map(self.row, map(int, self.order))
