"""What researchers bring, through a page or the API."""

import hashlib
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from redis import RedisError

from annotator.documents import Document
from annotator.eutils import Hits, PubMedError
from annotator.formats import json_files, pmids
from annotator.formats.readers import read_pasted, read_records
from annotator.formats.records import Record
from annotator.formats.tally import Tally
from dictionaries.files import MAX_UNPACKED_BYTES, InputError
from portal.abbreviations.models import Table
from portal.accounts.models import Project, Role, User
from portal.articles.eutils import pubmed
from portal.jobs.managing import visible_job
from portal.jobs.models import Job
from portal.jobs.setups import Choices
from portal.jobs.submission import new_tally, submit
from portal.submissions.models import Receipt

_PATIENCE = 15  # seconds, since somebody is waiting


class KeyReusedError(Exception):
    pass


@dataclass(frozen=True)
class Submission:
    """One kind of input, and the options of its job."""

    pmids: Sequence[object] = ()  # each as it was typed; it may hold several
    pasted: str = ""  # a whole list, which may have a heading
    documents: Sequence[object] = ()  # as in a JSON file
    text: str = ""
    files: Sequence[Any] = ()
    query: str = ""
    name: str = ""
    project: Project | None = None
    table: Table | None = None
    choices: Choices = field(default_factory=Choices)

    def records(self) -> Iterator[Record]:
        yield from pmids.read(line for entry in self.pmids for line in str(entry).splitlines())
        yield from read_pasted(self.pasted)
        yield from json_files.read_values(self.documents)
        if self.text:
            yield Document("1", self.text)
        for upload in self.files:
            try:
                yield from read_records(upload.file, upload.name, MAX_UNPACKED_BYTES)
            except InputError as error:
                raise InputError(f"{upload.name}: {error}") from error

    @property
    def job_name(self) -> str:
        if self.name or not self.files:
            return self.name
        others = len(self.files) - 1
        return f"{self.files[0].name}{f' and {others} more' if others else ''}"

    @cached_property
    def fingerprint(self) -> str:
        ids = [option and option.pk for option in (self.project, self.table)]
        given = self.pmids, self.pasted, self.documents, self.text, self.query
        digest = hashlib.sha256(ascii((given, self.name, ids, self.choices)).encode())
        for upload in self.files:
            for piece in upload.chunks():
                digest.update(piece)
        return digest.hexdigest()


@transaction.atomic
def submit_once(user: User, submission: Submission, key: str = "") -> tuple[Job, Tally | None]:
    """The job and what was read for it. A key that was used before gives its job, and no tally."""
    project = submission.project
    if project and not user.projects_as(Role.EDITOR).contains(project):
        raise PermissionDenied("Only the project's editors can submit to it.")
    receipt = _receipt(user, key, submission.fingerprint) if key else None
    if receipt and receipt.job:
        return visible_job(user, receipt.job.pk), None
    job = submit(
        user,
        submission.records(),
        submission.job_name,
        submission.table,
        query=submission.query,
        project=project,
        choices=submission.choices,
        tally=(tally := new_tally()),
    )
    if receipt:
        receipt.job = job
        receipt.save()
    return job, tally


def _receipt(user: User, key: str, fingerprint: str) -> Receipt:
    """A second request waits here until the first has committed or failed."""
    hashed = hashlib.sha256(key.encode()).hexdigest()
    defaults = {"fingerprint": fingerprint}
    receipt, _ = Receipt.objects.get_or_create(user=user, key=hashed, defaults=defaults)
    if receipt.fingerprint != fingerprint:
        raise KeyReusedError
    return receipt


def check_pmids(text: str) -> Tally:
    """What a job would make of a pasted list."""
    tally = new_tally()
    deque(tally.of(read_pasted(text)), 0)
    return tally


def count_hits(query: str) -> Hits:
    try:
        return pubmed(_PATIENCE).count(query)
    except RedisError:
        raise PubMedError("PubMed cannot be asked while the portal's queue is down.") from None
