"""Starting an operation, and a worker's steps through it."""

import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from typing import Any, NamedTuple

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from portal.accounts.models import User
from portal.leases import MAX_ATTEMPTS
from portal.operations.downloads import download
from portal.operations.models import Operation, OperationStatus
from portal.queue import Queue, wake


class Outcome(NamedTuple):
    message: str
    result_id: int | None = None
    result_url: str = ""


def start(
    kind: Operation.Kind,
    title: str,
    user: User,
    arguments: dict[str, Any],
    *,
    uploads: Sequence[Any] = (),
    downloads: Sequence[str] = (),
) -> Operation:
    stored = [(file.name, f"uploads/{uuid.uuid4()}") for file in uploads]
    operation = Operation(
        kind=kind, title=title, user=user, arguments=arguments, uploads=stored, downloads=downloads
    )
    try:
        for file, (_, name) in zip(uploads, stored, strict=True):
            default_storage.save(name, file)
        operation.save()
    except Exception:
        _drop_uploads(operation)  # they may be what filled the disk
        raise
    wake(Queue.TRAINING if kind == Operation.Kind.TRAINING else Queue.ADMIN)
    return operation


def available(queue: Queue) -> QuerySet[Operation]:
    """Training has a queue of its own, since it may take hours."""
    waiting = Operation.objects.filter(finished=None, available__lte=Now()).order_by("pk")
    select = waiting.filter if queue == Queue.TRAINING else waiting.exclude
    return select(kind=Operation.Kind.TRAINING)


@transaction.atomic
def claim(queue: Queue) -> Operation | None:
    while operation := available(queue).select_for_update(skip_locked=True).first():
        if operation.attempts < MAX_ATTEMPTS:
            operation.status = OperationStatus.RUNNING
            operation.take()
            operation.count_attempt()
            return operation
        reason = f"It was cut short {MAX_ATTEMPTS} times. The workers' logs say why."
        end(operation, OperationStatus.FAILED, Outcome(reason))
    return None


@contextmanager
def local_files(operation: Operation) -> Iterator[list[Path]]:
    """The operation's uploads and downloads, as files on this machine with their own names."""
    with tempfile.TemporaryDirectory() as scratch:

        def place(name: str) -> Path:
            return Path(tempfile.mkdtemp(dir=scratch), PurePosixPath(name).name[-60:])

        paths = []
        for name, stored in operation.uploads:
            paths.append(place(name))
            with default_storage.open(stored) as file, paths[-1].open("wb") as copy:
                copyfileobj(file, copy)
        for url in operation.downloads:
            paths.append(place(url))
            download(url, paths[-1], operation.report)
        yield paths


def end(operation: Operation, status: OperationStatus, outcome: Outcome) -> None:
    with operation.still_held():
        operation.held().update(status=status, finished=Now(), **outcome._asdict())
        transaction.on_commit(lambda: _drop_uploads(operation))


def _drop_uploads(operation: Operation) -> None:
    for _, stored in operation.uploads:
        default_storage.delete(stored)


@transaction.atomic
def cancel(operation: Operation) -> None:
    """Ending it voids its lease. Its worker finds that out at its next report, and stops."""
    operation.refresh_from_db(from_queryset=Operation.objects.select_for_update())
    if not operation.finished:
        operation.take()
        end(operation, OperationStatus.CANCELLED, Outcome(""))
        operation.refresh_from_db()
