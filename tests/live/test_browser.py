import json
import re
import tarfile

from playwright.sync_api import expect

from annotator.formats.readers import read_records
from annotator.formats.writers import WRITERS
from tests.standin import TOO_FAST


def mentions(line):
    return json.loads(line)["mentions"]


def test_a_first_time_user_tries_the_example_and_reads_a_mentions_concepts(page):
    page.get_by_role("button", name="Try an example").click()
    page.get_by_role("link", name="A. sativum").click()
    best = page.locator("#concepts li").first
    expect(best).to_contain_text("Allium sativum")
    expect(best.get_by_role("link", name="NCBI")).to_have_attribute("href", re.compile("id=4682$"))

    page.get_by_role("link", name="RA", exact=True).last.press("Enter")
    expect(page.locator("#concepts")).to_contain_text("of “rheumatoid arthritis”")
    expect(page.locator("#concepts li")).to_have_count(10)
    assert "/documents/" not in page.url


def test_a_pasted_abstract_is_highlighted(page):
    page.get_by_label("Abstract").fill("Garlic eased gout.")
    page.get_by_role("button", name="Annotate text").click()
    expect(page.locator("a.mention")).to_have_text(["Garlic", "gout"])


def test_800_pmids_are_annotated_though_pubmed_refuses_every_third_call(page, standin, data):
    with tarfile.open(data / "pubmed" / "efetch-800.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            reply = archive.extractfile(member).read().decode()
            article = re.search(r"<PubmedArticle>.*</PubmedArticle>", reply, re.DOTALL)[0]
            standin.articles[re.search(r"\d+", member.name)[0]] = article
    standin.fault = lambda number: TOO_FAST if number % 3 == 0 else None

    page.get_by_label("PMIDs").fill("\n".join([*standin.articles, "99999999"]))
    page.get_by_role("button", name="Annotate PMIDs").click()
    expect(page.locator("#progress .status")).to_have_text("Done")
    expect(page.locator("#progress")).to_contain_text("800 of 801 documents annotated")
    page.get_by_role("link", name="1 not found").click()
    expect(page.locator(".document")).to_contain_text(["PMID 99999999"])
    assert len(standin.calls) == 7


def test_the_bc5cdr_test_file_is_uploaded_read_and_exported(page, data, annotator):
    corpus = data / "corpora" / "cdr" / "CDR_TestSet.PubTator.txt"
    page.get_by_label("File").set_input_files(corpus)
    page.get_by_role("button", name="Annotate file").click()
    expect(page.locator("#progress")).to_contain_text("500 of 500 documents annotated")
    page.get_by_role("link", name="Next").click()
    page.locator("a.mention.disease:not(.unlinked)").first.click()
    expect(page.locator("#concepts .taken").first).to_contain_text("MESH:")

    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON Lines").click()
    with corpus.open("rb") as file:
        direct = WRITERS["jsonl"].write(annotator.annotate(read_records(file, corpus.name)))
        exported = download.value.path().read_bytes().splitlines()
        assert list(map(mentions, exported)) == list(map(mentions, direct))
