"""Python runs this in every process of the fault tests' portal, to plant faults in its workers."""

import os
import signal
import sys
import time
from pathlib import Path


def plant(**_):
    from annotator.pipeline import Annotator

    annotate, folder = Annotator.annotate, Path(os.environ["SABOTAGE"])

    def sabotaged(self, documents, *args, **kwargs):
        documents = list(documents)
        ids = {document.id for document in documents}
        if "poison" in ids:
            with (folder / "crashes").open("a") as crashes:
                print(len(documents), file=crashes)
            os.kill(os.getpid(), signal.SIGKILL)
        if "gate" in ids and (folder / "closed").exists() and not (folder / "held").is_symlink():
            (folder / "held").symlink_to(f"/proc/{os.getpid()}")
            while (folder / "closed").exists():
                time.sleep(0.05)
        return annotate(self, documents, *args, **kwargs)

    Annotator.annotate = sabotaged


if "celery" in sys.orig_argv and "bulk" in sys.orig_argv:
    from celery.signals import worker_init

    worker_init.connect(plant)
