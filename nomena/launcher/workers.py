"""Which worker processes a machine runs."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

from dictionaries.files import InputError

QUEUES = ("interactive", "bulk", "fetch", "admin", "training")
_BYTES_A_PROCESS = 2**30
_CHUNKS_A_SPARE = 4  # it takes about as long to start as these take to annotate


class Worker(NamedTuple):
    name: str
    queue: str
    gpu: str | None = None
    threads: int = 1
    called_at: int = 0  # the backlog that starts it; with 0 it is always there

    @property
    def device(self) -> str:
        return "cpu" if self.gpu is None else f"cuda:{self.gpu}"


def plan(queues: Sequence[str], processes: int | None, gpus: Sequence[str]) -> list[Worker]:
    """A worker for each queue, so that no large job, import or slow PubMed holds up the rest."""
    cores = _cores()
    first_gpu, half = gpus[0] if gpus else None, max(1, cores // 2)
    workers = [
        Worker("interactive", "interactive"),
        *(_bulk(processes, gpus, cores) if "bulk" in queues else ()),
        Worker("fetch", "fetch"),
        Worker("admin", "admin", first_gpu, half, called_at=1),
        Worker("training", "training", first_gpu, half, called_at=1),
    ]
    return [worker for worker in workers if worker.queue in queues]


def _bulk(processes: int | None, gpus: Sequence[str], cores: int) -> list[Worker]:
    if gpus and (processes or 0) > len(gpus):
        raise InputError(f"On CUDA there is one process a GPU, and this machine has {len(gpus)}.")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    count = processes or len(gpus) or max(1, min(cores, memory // _BYTES_A_PROCESS - 1))
    return [
        Worker(
            f"bulk-{number + 1}",
            "bulk",
            gpus[number] if gpus else None,
            max(1, cores // count) if gpus else 1,
            0 if processes or gpus else number * _CHUNKS_A_SPARE,
        )
        for number in range(count)
    ]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def find_gpus(device: str) -> list[str]:
    """Each as CUDA_VISIBLE_DEVICES would name it."""
    count = 0 if device == "cpu" else _count_gpus()
    if device == "cuda" and not count:
        raise InputError("CUDA was asked for, but PyTorch finds no CUDA device on this machine.")
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else list(map(str, range(count)))


def _count_gpus() -> int:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    # In a process of its own, so that the launcher does not keep torch in memory.
    code = "import torch; print(torch.cuda.device_count() * torch.cuda.is_available())"
    return int(subprocess.check_output([sys.executable, "-P", "-c", code]))
