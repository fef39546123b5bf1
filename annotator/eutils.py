"""Searching PubMed and fetching its articles, through NCBI's E-utilities."""

import datetime
import io
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeVar

import httpx
import stamina

from annotator.formats.pubmed import Citation, read_citations
from annotator.formats.xml import elements
from dictionaries.files import InputError

URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
MAX_IDS = 200  # a call
MAX_HITS = 9_999  # that one search gives, however it is paged
PATIENCE = 90  # seconds for all the tries of a call
MAX_QUERY = 10_000  # characters
# NCBI allows 3 requests a second, or 10 with a key. The margin absorbs jitter on the way there.
_SECONDS_APART = {False: 0.37, True: 0.11}
_NUMBER = re.compile(r"[0-9]{1,9}")
_FIRST_DAY = datetime.date(1700, 1, 1)
_T = TypeVar("_T")


class PubMedError(OSError):
    """The message is for users. It never quotes a reply, which may repeat the API key."""


class _PassingError(PubMedError):
    pass


class Hits(NamedTuple):
    total: int
    pmids: list[str]
    translation: str  # the query as PubMed understood it
    not_found: list[str]  # its phrases and field tags that PubMed passed over


@dataclass(frozen=True, slots=True)
class PubMed:
    url: str
    key: str = field(repr=False)
    email: str
    wait_for_turn: Callable[[float], None]  # until so many seconds after anyone's last call
    patience: float = PATIENCE

    def fetch(self, pmids: Collection[str]) -> list[Citation]:
        """The articles that PubMed has. It leaves out those it lacks, with no marker."""
        found = self._call("efetch", _citations, id=",".join(pmids))
        return [citation for citation in found if citation.pmid in pmids]

    def count(self, query: str) -> Hits:
        return self._call("esearch", _hits, term=query, retmax=0)

    def search(self, query: str, limit: int) -> list[str]:
        """Every hit's PMID, the highest first."""
        hits = self._call("esearch", _hits, term=query, retmax=MAX_HITS)
        if hits.total > limit:
            raise PubMedError(too_many(hits.total, limit))
        if hits.total <= MAX_HITS:
            pmids = set(hits.pmids)
        else:
            end = datetime.date.today() + datetime.timedelta(366)
            pmids = self._search_halves(query, _FIRST_DAY, end)
        if len(pmids) < 0.99 * hits.total:  # a few may go while a long search runs
            raise PubMedError(f"PubMed counted {hits.total:,} hits but listed {len(pmids):,}.")
        return sorted(pmids, key=int, reverse=True)

    def _search_halves(self, query: str, first: datetime.date, last: datetime.date) -> set[str]:
        """By Entrez date: a record has only one, but may have several dates of publication."""
        if first == last:
            raise PubMedError(
                f"Over {MAX_HITS:,} hits entered PubMed on {first}, and it lists no more than "
                "that. Narrow the search."
            )
        middle = first + (last - first) // 2
        pmids: set[str] = set()
        for start, end in ((first, middle), (middle + datetime.timedelta(1), last)):
            dates = {
                "datetype": "edat",
                "mindate": f"{start:%Y/%m/%d}",
                "maxdate": f"{end:%Y/%m/%d}",
            }
            hits = self._call("esearch", _hits, term=query, retmax=MAX_HITS, **dates)
            pmids.update(
                self._search_halves(query, start, end) if hits.total > MAX_HITS else hits.pmids
            )
        return pmids

    def _call(self, tool: str, parse: Callable[[bytes], _T], **fields: object) -> _T:
        @stamina.retry(
            on=_PassingError, attempts=7, timeout=self.patience, wait_initial=0.4, wait_max=8
        )
        def call() -> _T:
            try:
                return parse(self._post(tool, fields))
            except InputError:
                raise _PassingError("PubMed's answer was cut short.") from None

        return call()

    def _post(self, tool: str, fields: dict[str, object]) -> bytes:
        """POST keeps the key out of logged addresses, and takes more ids than GET."""
        identity = {"tool": "nomena", "email": self.email, "api_key": self.key}
        data = (
            {"db": "pubmed", "retmode": "xml"} | fields | {k: v for k, v in identity.items() if v}
        )
        client, timeout = _client(), httpx.Timeout(self.patience / 3, connect=5)
        self.wait_for_turn(_SECONDS_APART[bool(self.key)])
        try:
            reply = client.post(f"{self.url.rstrip('/')}/{tool}.fcgi", data=data, timeout=timeout)
        except httpx.ReadTimeout:
            raise _PassingError("PubMed did not answer in time.") from None
        except httpx.RequestError:
            raise _PassingError("PubMed could not be reached.") from None
        if reply.status_code == httpx.codes.OK:
            return reply.content
        if b"API key invalid" in reply.content:
            raise PubMedError("PubMed refused the NCBI_API_KEY. Ask whoever set it to check it.")
        if b"ID list is empty" in reply.content:  # none of them could be a record's
            return b"<PubmedArticleSet/>"
        if reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise _PassingError("PubMed is getting too many calls from this address.")
        # The call is well formed, so even a 400 is NCBI's: it answers so when its back end is down.
        raise _PassingError(f"PubMed could not be reached (HTTP {reply.status_code}).")


def too_many(total: int, limit: int) -> str:
    return f"PubMed finds {total:,} articles, and the limit is {limit:,}. Narrow the search."


@cache
def _client() -> httpx.Client:
    return httpx.Client()


def _citations(reply: bytes) -> list[Citation]:
    if b"<PubmedArticleSet" not in reply[:1000] or b"<ERROR>" in reply:
        raise _PassingError("PubMed answered with something other than articles.")
    return list(read_citations(io.BytesIO(reply)))


def _hits(reply: bytes) -> Hits:
    for result in elements(io.BytesIO(reply), "eSearchResult") if b"<Count>" in reply else ():
        total = result.findtext("Count", "")
        pmids = [id_.text or "" for id_ in result.findall("IdList/Id")]
        if all(map(_NUMBER.fullmatch, (total, *pmids))) and result.find("ERROR") is None:
            paths = ("ErrorList/*", "WarningList/QuotedPhraseNotFound", "WarningList/PhraseIgnored")
            not_found = [part.text or "" for path in paths for part in result.findall(path)]
            return Hits(int(total), pmids, result.findtext("QueryTranslation", ""), not_found)
    raise _PassingError("PubMed could not run this search.")
