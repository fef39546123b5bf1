"""Work on batches side by side, with results in order and only a few batches in memory."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_work: Callable[[Any], Any]  # of a forked process


def collect_rarely() -> None:
    """For a process that only annotates. Python's default spends a tenth of it seeking garbage."""
    gc.set_threshold(100_000)


def in_thread(
    work: Callable[[_Item], _Result], items: Iterable[_Item]
) -> Iterator[tuple[_Item, _Result]]:
    """Each item with its result, which is worked out while the caller has the one before."""
    return _ahead(ThreadPoolExecutor(1), work, items, 1)


def in_processes(
    work: Callable[[_Item], _Result], items: Iterable[_Item], count: int
) -> Iterator[tuple[_Item, _Result]]:
    """Each item with its result. The processes are forked, so they share the loaded models."""
    gc.freeze()  # a collection would write to every object, and so copy its page
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _adopt, (work,))
    return _ahead(pool, _do, items, 2 * count)


def _ahead(
    pool: Executor, work: Callable[[_Item], _Result], items: Iterable[_Item], lead: int
) -> Iterator[tuple[_Item, _Result]]:
    started: deque[tuple[_Item, Future[_Result]]] = deque()
    try:
        for item in items:
            started.append((item, pool.submit(work, item)))
            if len(started) > lead:
                oldest, future = started.popleft()
                yield oldest, future.result()
        yield from ((item, future.result()) for item, future in started)
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(item: Any) -> Any:
    return _work(item)
