"""Links, each stored once under a hash of its content."""

import hashlib
from collections.abc import Iterable, Mapping

import msgspec
from django.db.models import TextField
from django.db.models.functions import Cast

from annotator.documents import Candidate, Link
from portal.bulk import insert_rows
from portal.jobs.models import StoredLink

_CANDIDATES = msgspec.json.Decoder(tuple[Candidate, ...])


def link_id(release_id: int, link: Link) -> int:
    digest = hashlib.blake2b(msgspec.msgpack.encode((release_id, link)), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def store_links(links: Mapping[int, tuple[int, Link]]) -> None:
    """Each is given by its id, with its release's."""
    known = set(StoredLink.objects.filter(pk__any=list(links)).values_list("pk", flat=True))
    # In one order, so that two workers with the same new links cannot deadlock.
    new = ((id_, *links[id_]) for id_ in sorted(links.keys() - known))
    rows = (
        {"id": id_, "release_id": release_id, **msgspec.structs.asdict(link)}
        for id_, release_id, link in new
    )
    insert_rows(StoredLink, rows, on_conflict="DO NOTHING")


def load_links(ids: Iterable[int]) -> dict[int, Link]:
    stored = StoredLink.objects.filter(pk__any=list(ids))
    columns = stored.values_list("pk", "method", "concepts", Cast("candidates", TextField()))
    return {
        id_: Link(method, tuple(concepts), _CANDIDATES.decode(candidates))
        for id_, method, concepts, candidates in columns
    }
