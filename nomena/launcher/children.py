"""The processes that the launcher starts, watches and stops."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

_PR_SET_PDEATHSIG = 1
_PATIENCE = 20  # seconds for a child to stop before it is killed


class Child:
    """A server with a log file. As a context manager, it is stopped at the end of the block."""

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        logs: Path,
        stop_signal: signal.Signals = signal.SIGTERM,
        **options: Any,
    ) -> None:
        self.name, self.log, self._stop_signal = name, logs / f"{name}.log", stop_signal
        self._asked_to_stop = False
        if sys.platform == "linux":  # so that no server outlives a launcher that is killed
            options["preexec_fn"] = partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, stop_signal)
        with self.log.open("ab") as log:
            # In a session of its own, Ctrl-C misses it, and the launcher stops all in order.
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.ask_to_stop()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_PATIENCE)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def ask_to_stop(self) -> None:
        if not self._asked_to_stop:
            self._asked_to_stop = True
            self.process.send_signal(self._stop_signal)

    def check(self) -> None:
        if self.process.poll() is not None:
            last = "\n".join(self.log.read_text(errors="replace").splitlines()[-15:])
            raise ChildProcessError(f"{self.name} stopped. The end of {self.log}:\n{last}")


def wait_until(
    ready: Callable[[], object], children: Sequence[Child], seconds: float = 180
) -> None:
    deadline = time.monotonic() + seconds
    while not ready():
        for child in children:
            child.check()
        if time.monotonic() > deadline:
            raise TimeoutError(f"Start-up took too long. The logs are in {children[0].log.parent}.")
        time.sleep(0.05)
