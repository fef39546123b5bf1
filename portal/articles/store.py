"""Articles by PMID: each is fetched once, and then comes from the store."""

from collections.abc import Collection

from annotator.documents import Document
from portal.articles.eutils import fetch_articles
from portal.articles.models import Article
from portal.bulk import insert_rows


def stored_articles(pmids: Collection[str]) -> dict[str, Document]:
    return {str(a.pmid): a.document() for a in Article.objects.filter(pmid__in=pmids)}


def fetch_and_store(pmids: Collection[str]) -> dict[str, Document]:
    fetched = fetch_articles(pmids)
    rows = ({"pmid": id_, "title": d.title, "text": d.text} for id_, d in sorted(fetched.items()))
    insert_rows(Article, rows, skip_existing=True)
    return fetched
