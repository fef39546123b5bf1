"""The processes that the launcher starts, keeps running and stops.

Each inherits a lock on a file that holds its id. The lock lasts as long as any process of its
family, so it tells for sure whether a launcher that was killed has left one behind.
"""

import ctypes
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import IO, Any, Self

from portal.home import Home

_FOLDER = ".processes"  # of the home, for their ids and temporary files
_PR_SET_PDEATHSIG = 1
_PATIENCE = 20  # seconds for a child to stop before it is killed
_SETTLED = 20  # seconds of life after which a death is no failure to start
_LONGEST_PAUSE = 15
_LARGEST_LOG = 20 * 2**20


class Child:
    """A server with a log. As a context manager, it is stopped at the end of the block."""

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        home: Home,
        stop_signal: signal.Signals = signal.SIGTERM,
        wanted: Callable[[], bool] | None = None,
        **options: Any,
    ) -> None:
        """With `wanted`, it is started only when that says so, and may leave by itself."""
        self.name, self._command, self._stop_signal = name, command, stop_signal
        self._wanted, self._options = wanted, options
        printed = os.environ.get("NOMENA_LOGS") == "stderr"
        self._log = None if printed else home.folder("logs") / f"{name}.log"
        self._pid_file = home.folder(_FOLDER) / f"{name}.pid"
        self._process: subprocess.Popen[bytes] | None = None
        self._started = self._due = 0.0
        self._failures = 0
        self._asked_to_stop = False
        if sys.platform == "linux":  # so that no server outlives a launcher that is killed
            options["preexec_fn"] = partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, stop_signal)

    def __enter__(self) -> Self:
        if not self._wanted:
            self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self.ask_to_stop()
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_PATIENCE)
        self._bury()

    def ask_to_stop(self) -> None:
        if self._process and not self._asked_to_stop:
            self._asked_to_stop = True
            self._process.send_signal(self._stop_signal)

    def tend(self) -> None:
        """Start it again if it has died, the more slowly the more often it has."""
        try:
            if self._process and (status := self._process.poll()) is not None:
                self._bury()
                if status or not self._wanted:
                    how = f"signal {-status}" if status < 0 else f"status {status}"
                    self._fail(f"stopped with {how}")
            due = not self._process and time.monotonic() >= self._due
            if due and (not self._wanted or self._wanted()):
                self._start()
        except OSError as error:
            self._fail(f"could not be started ({error.strerror})")
        self._trim_log()

    def check(self) -> None:
        """During start-up, one that keeps dying is an error."""
        if self._failures >= 3:
            lines = self._log.read_text(errors="replace").splitlines()[-15:] if self._log else []
            raise ChildProcessError("\n".join([f"{self.name} does not start.", *lines]))

    def _start(self) -> None:
        self._started = time.monotonic()
        scratch = self._pid_file.with_suffix(".tmp")
        self._pid_file.touch()
        with self._pid_file.open("r+") as pid_file, open(self._log or os.dup(2), "ab") as log:
            fcntl.flock(pid_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            scratch.mkdir(exist_ok=True)
            options: dict[str, Any] = self._options | {
                "env": {**self._options.get("env", os.environ), "TMPDIR": str(scratch)},
                "pass_fds": [*self._options.get("pass_fds", ()), pid_file.fileno()],
            }
            # In a session of its own, Ctrl-C misses it, and the launcher stops all in order.
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
            # Written over the last, so that it needs no room on a full disk.
            pid_file.write(f"{self._process.pid:<10} {self._stop_signal:<3}\n")

    def _bury(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None
        shutil.rmtree(self._pid_file.with_suffix(".tmp"), ignore_errors=True)

    def _fail(self, how: str) -> None:
        now = time.monotonic()
        self._failures = 1 + self._failures * (now - self._started < _SETTLED)
        self._due = now + min(2 ** (self._failures - 1) / 2, _LONGEST_PAUSE)
        where = f" Its log is {self._log}." if self._log else ""
        news = f"{time.strftime('%F %T')} {self.name} {how}, and will be started again.{where}"
        with suppress(OSError):
            print(news, file=sys.stderr)

    def _trim_log(self) -> None:
        with suppress(OSError):
            if self._log and self._log.stat().st_size > _LARGEST_LOG:
                shutil.copyfile(self._log, self._log.with_suffix(".log.1"))
                os.truncate(self._log, 0)


def wait_until(
    ready: Callable[[], object], children: Sequence[Child], seconds: float = 600
) -> None:
    deadline = time.monotonic() + seconds
    while not ready():
        for child in children:
            child.tend()
            child.check()
        if time.monotonic() > deadline:
            raise TimeoutError("Start-up took too long. The home's logs say why.")
        time.sleep(0.05)


def clear_leftovers(home: Home) -> None:
    """Stop the children of an earlier launcher, and drop their temporary files."""
    for path in home.folder(_FOLDER).glob("*.pid"):
        with path.open() as pid_file:
            if not _unlocks(pid_file, 0) and (record := pid_file.read().split()):
                pid, stop_signal = map(int, record)
                for sent in (stop_signal, signal.SIGKILL):
                    with suppress(ProcessLookupError):
                        os.killpg(pid, sent)
                    if _unlocks(pid_file, _PATIENCE):
                        break
    shutil.rmtree(home.folder(_FOLDER))


def _unlocks(file: IO[str], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
