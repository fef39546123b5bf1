"""The command's speed, memory and accuracy, beside Gilda, OGER and BERT-base.

pip install -r requirements-dev.txt -r benchmarks/requirements.txt
python -m benchmarks.pipeline --data DIR
"""

import json
import lzma
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NamedTuple

import psutil
import torch
import typer

from annotator.documents import Document
from annotator.entity_types import ENTITY_TYPES
from annotator.evaluation.metrics import Counts
from annotator.training.data import MEDIC, DataFolder
from benchmarks import peers
from nomena.local import load_annotator

_TAXDUMP = "taxonomy/taxdump-2024-composite.tar.gz"
_PEER_SECONDS = 10


class Run(NamedTuple):
    seconds: float
    megabytes: float  # at the peak, over all its processes, with shared pages counted once


def run_command(*arguments: object) -> Run:
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "nomena", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):  # it may end while it is looked at
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            process.wait(2)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed.")
    return Run(time.perf_counter() - started, peak / 1e6)


def _abstracts(data: Path, count: int) -> list[str]:
    """JSON lines of medicine and botany, shuffled."""
    lines = [line for path in data.glob("unlabeled/*.jsonl.xz") for line in lzma.open(path, "rt")]
    return random.Random(1).sample(sorted(lines), count)


def _rate(find: peers.Finder, texts: Sequence[str]) -> float:
    find(texts[0])
    started, done = time.process_time(), 0
    while (spent := time.process_time() - started) < _PEER_SECONDS and done < len(texts):
        find(texts[done])
        done += 1
    return done / spent


def _f1(find: peers.Finder, documents: Sequence[Document]) -> float:
    gold = {(d.id, span.start, span.end) for d in documents for span in d.spans}
    return Counts.of(gold, {(d.id, *span) for d in documents for span in find(d.text)}).f1


def _time_nomena(data: Path, lines: list[str], counts: list[int], scratch: Path) -> float:
    """Prints each run, and returns the first one's rate."""

    def annotate(count: int, cores: int) -> Run:
        (scratch / "in.jsonl").write_text("".join(lines[:count]))
        dictionaries = "--medic", data / MEDIC, "--taxdump", data / _TAXDUMP
        options = "--device", "cpu", "--threads", cores, "--output", scratch / "out.jsonl"
        return run_command("annotate", scratch / "in.jsonl", *dictionaries, *options)

    print(f"--help: {run_command('--help').seconds:.2f} s")
    print("Indexing both dictionaries, once: {:.1f} s, {:.0f} MB".format(*annotate(200, 1)))
    loading = min(annotate(1, 1).seconds for _ in range(2))
    print(f"One abstract: {loading:.1f} s, which is left out of the rates below")
    rates = []
    for count, cores in [(counts[0], 1), *((count, 2) for count in counts)]:
        seconds, megabytes = annotate(count, cores)
        rates.append(count / (seconds - loading))
        print(f"{count:,} abstracts, {cores} core(s): {rates[-1]:.0f} a second, {megabytes:.0f} MB")
    return rates[0]


def main(data: Annotated[Path, typer.Option()], small: int = 20_000, large: int = 200_000) -> None:
    """--large 0 leaves out the longest run."""
    torch.set_num_threads(1)
    lines, folder = _abstracts(data, max(small, large)), DataFolder(data)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NOMENA_HOME"] = scratch
        ours = _time_nomena(data, lines, [*filter(None, (small, large))], Path(scratch))
        annotator = load_annotator(["disease"], medic=data / MEDIC, device="cpu")

        def nomena(text: str) -> set[tuple[int, int]]:
            [result] = annotator.annotate([Document("", text)])
            return {(mention.start, mention.end) for mention in result.mentions}

        texts = ["{title} {abstract}".format_map(json.loads(line)) for line in lines[:small]]
        test = folder.test_split("ncbi", ENTITY_TYPES["disease"])
        print("\nSystem     Abstracts a second  Nomena is   NCBI test mention F1")
        for name, find in {
            "Nomena": nomena,
            "OGER": peers.oger(folder.medic(), Path(scratch)),
            "Gilda": peers.gilda(folder.medic()),
            "BERT-base": peers.bert_base(),
        }.items():
            rate = ours if find is nomena else _rate(find, texts)
            f1 = "" if name == "BERT-base" else _f1(find, test)
            print(f"{name:10} {rate:18.1f} {ours / rate:9.2f}x   {f1}")


if __name__ == "__main__":
    typer.run(main)
