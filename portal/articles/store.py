"""Articles by PMID: each is fetched or imported once, and then comes from the store."""

from collections.abc import Collection, Iterable

from annotator.documents import Document
from annotator.formats.pubmed import Citation
from portal.articles.eutils import pubmed
from portal.articles.models import Article
from portal.bulk import insert_rows

# Files may be imported in any order: the later revision wins, and on a tie a deletion stands.
_KEEP_THE_LATER = """(pmid, version) DO UPDATE SET
    revised = GREATEST(excluded.revised, stored.revised),
    deleted = excluded.deleted, title = excluded.title, text = excluded.text, year = excluded.year
WHERE (excluded.revised, excluded.deleted) >= (stored.revised, stored.deleted)"""


def stored_articles(pmids: Collection[str]) -> dict[str, Document | None]:
    """Each known PMID's latest version, or None if PubMed has deleted them all."""
    rows = Article.objects.filter(pmid__in=pmids).order_by("-deleted", "version")
    values = rows.values_list("pmid", "deleted", "title", "text", "year")
    return {
        str(pmid): None if deleted else Document(str(pmid), text, title, year=year)
        for pmid, deleted, title, text, year in values
    }


def store_citations(citations: Iterable[Citation]) -> None:
    in_order = sorted(citations, key=lambda c: (int(c.pmid), c.version, c.revised, not c.document))
    rows = {
        (pmid, version): {
            "pmid": pmid,
            "version": version,
            "revised": revised,
            "deleted": document is None,
            "title": document.title if document else "",
            "text": document.text if document else "",
            "year": document.year if document else None,
        }
        for pmid, version, revised, document in in_order
    }
    insert_rows(Article, rows.values(), on_conflict=_KEEP_THE_LATER)


def fetch_and_store(pmids: Collection[str]) -> dict[str, Document | None]:
    store_citations(pubmed().fetch(pmids))
    return stored_articles(pmids)
