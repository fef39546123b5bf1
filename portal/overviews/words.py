"""Finding a job's documents by their words, in any case, accent or inflection.

Postgres's own text search would read a row for each matching document, and a common word matches
most of a job. Here a word costs one small row for each chunk.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import Stemmer
from django.db.models import Func, TextField, Value

from dictionaries.folding import fold
from portal.jobs.models import Job, JobDocument
from portal.overviews.arrays import Array

_BUCKETS = 64
_MOST_WORDS = 20
_WORD = re.compile(r"[^\W_]{1,40}")
_SPACED = bytes.maketrans(b".,;:()[]/-%=", b" " * 12)  # so that far fewer tokens are distinct
_STEMMER = Stemmer.Stemmer("english", 0)


@lru_cache(maxsize=100_000)
def _stems_of_token(token: bytes) -> tuple[str, ...]:
    return tuple(_STEMMER.stemWords(_WORD.findall(fold(token.decode()).replace("'s", ""))))


def _stems(text: str) -> set[str]:
    tokens = set(text.encode().translate(_SPACED).lower().split())
    return set(chain.from_iterable(map(_stems_of_token, tokens)))


def _bucket(stem: str) -> int:
    return zlib.crc32(stem.encode()) % _BUCKETS


def postings(rows: Sequence[JobDocument]) -> list[dict[str, object]]:
    """The rows of `Postings` for a chunk's documents."""
    having = defaultdict(list)
    for row in rows:
        offset = str(row.position - rows[0].position)
        for stem in _stems(f"{row.identifier} {row.text}"):
            having[stem].append(offset)
    buckets: dict[int, dict[str, str]] = defaultdict(dict)
    for stem, offsets in having.items():
        buckets[_bucket(stem)][stem] = " ".join(offsets)
    return [
        {"job_id": rows[0].job_id, "first": rows[0].position, "bucket": bucket, "words": words}
        for bucket, words in buckets.items()
    ]


def having_all(job: Job, query: str, size: int) -> Array:
    """For each position below `size`, whether its document has every word of the query."""
    stems = sorted(_stems(query))[:_MOST_WORDS]
    found = np.zeros(size, np.int8)
    each = [
        job.postings.filter(bucket=_bucket(stem)).values_list(
            "first",
            Func(
                "words", Value(stem), function="jsonb_object_field_text", output_field=TextField()
            ),
        )
        for stem in stems
    ]
    for first, offsets in each[0].union(*each[1:], all=True) if each else ():
        if offsets:
            positions = first + np.fromstring(offsets, np.int64, sep=" ")
            found[positions[positions < size]] += 1
    return np.equal(found, len(stems))
