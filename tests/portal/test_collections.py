import gzip
import itertools
import lzma

import pytest
from django.core.management import call_command

from annotator.formats.records import Reference
from portal.articles.models import Article
from portal.articles.store import stored_articles
from portal.jobs.submission import submit
from portal.unlabeled.models import Collection, Text
from tests.portal.shortcuts import upload
from tests.samples import article_set, article_xml


def dated(year, *arguments, **options):
    date = f"<DateRevised><Year>{year}</Year><Month>1</Month><Day>1</Day></DateRevised>"
    return article_xml(*arguments, **options).replace("<Article>", f"{date}<Article>")


BASELINE = article_set(
    dated(2020, 1, "Gout, first."),
    dated(2020, 2, "Asthma, second version.", version=2),
    dated(2020, 3, "Withdrawn."),
    dated(2020, 4, "Malaria, first version."),
    dated(2020, 4, "Malaria, second version.", version=2),
)
UPDATE = article_set(
    dated(2021, 1, "Gout, revised."),
    dated(2021, 2, "Asthma, first version."),
    '<DeleteCitation><PMID Version="1">3</PMID><PMID Version="2">4</PMID></DeleteCitation>',
)
CURRENT = {"1": "Gout, revised.", "2": "Asthma, second version.", "4": "Malaria, first version."}


@pytest.mark.parametrize(
    "files", list(itertools.permutations([BASELINE, UPDATE])), ids=["in order", "reversed"]
)
def test_versions_and_deletions_hold_in_any_order(operate, files):
    for content in files:
        operate(
            "collections/", name="MEDLINE", file=upload("a.gz", gzip.compress(content.encode()))
        )
    stored = stored_articles(["1", "2", "3", "4"])
    assert {pmid: article.text for pmid, article in stored.items() if article} == CURRENT
    assert dict(Text.objects.values_list("key", "text")) == CURRENT


def test_imported_pmids_need_no_network(operate, owner, work):
    operate("collections/", name="MEDLINE", file=[upload("a", BASELINE), upload("b", UPDATE)])
    job = submit(owner, [Reference("1"), Reference("3")])
    work()
    assert list(job.documents.order_by("position").values_list("status", "reason")) == [
        ("annotated", ""),
        ("not_found", "PubMed has deleted this record."),
    ]


@pytest.mark.parametrize("pack", [bytes, lzma.compress])
def test_jsonl_is_kept_once_with_its_source_and_never_reaches_the_article_store(operate, pack):
    lines = '{"pmid": 1, "text": "A.", "source": "lab"}\nnot JSON\n{"id": 2, "text": "A."}\n'
    done = operate("collections/", name="Ours", file=upload("a.xz", pack(lines.encode())))
    assert "Bad records passed over: 1. The first: Line 2" in done["message"]
    assert list(Text.objects.values_list("source", "text")) == [("lab", "A.")]
    assert not Article.objects.exists()


def test_a_cut_file_leaves_nothing_of_the_import(operate):
    failed = operate(
        "collections/", name="Ours", file=[upload("a", BASELINE), upload("b", UPDATE[:-9])]
    )
    assert failed["message"].startswith("b: The XML is damaged or cut short")
    assert not Collection.objects.exists()
    assert not Article.objects.exists()


def test_a_real_update_file(data):
    path = data / "formats" / "baseline" / "medline16n0902.xml.gz"
    assert "Articles read: 604. Deletions: 1." in call_command("import_collection", "Real", path)
