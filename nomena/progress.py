"""A progress bar on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[str, int, float], None]  # what is being read, its records so far, its share


@contextmanager
def progress_bar(*, printing: bool) -> Iterator[Report]:
    """It shows only on a terminal, and not if the command is printing its results there."""
    if not sys.stderr.isatty() or (printing and sys.stdout.isatty()):
        yield lambda *_: None
        return

    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]:,} documents"),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("Starting", total=None, count=0)
        yield lambda source, count, share: bar.update(
            task, description=source, total=1, completed=share, count=count
        )
