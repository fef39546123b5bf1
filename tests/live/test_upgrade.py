"""An admin upgrades each dictionary in the browser, on the real files."""

import pytest
from playwright.sync_api import expect


@pytest.fixture(autouse=True)
def _back_to_the_starters(api):
    yield
    for release in api.get("releases/").json()["results"]:
        if release["source_name"].endswith("starter"):
            api.post(f"releases/{release['id']}/activate/")


def import_release(page, title, file):
    page.get_by_role("link", name="Dictionaries").first.click()
    page.get_by_role("link", name=f"Import {title}").click()
    if title == "MEDIC":
        expect(page.get_by_text("must cite CTD")).to_be_visible()
        page.get_by_label("I accept these terms").check()
    page.get_by_label("From a file").set_input_files(file)
    page.get_by_role("button", name="Import the file").click()
    expect(page.get_by_role("heading", name="Difference")).to_be_visible()


def activate(page):
    page.get_by_role("button", name="Activate").click()
    expect(page.get_by_text("New jobs now use")).to_be_visible()


def annotate(page, text):
    page.get_by_role("link", name="Annotate", exact=True).click()
    page.get_by_label("Abstract").fill(text)
    page.get_by_role("button", name="Annotate text").click()
    expect(page.locator("#progress .status")).to_have_text("Done")
    return page.url


def export(page, job):
    return page.request.get(f"{job}export/jsonl/").body()


def rerun(page, job, mention):
    """Re-run the job, and give the row of changes for a mention and its concept in the re-run."""
    page.goto(job)
    page.get_by_role("button", name="Re-run and compare").click()
    change = page.get_by_role("row").filter(has=page.get_by_role("link", name=mention, exact=True))
    expect(change).to_be_visible()
    said = change.inner_text()
    page.get_by_role("link", name="The re-run").click()
    page.get_by_role("link", name=mention, exact=True).click()
    return said, page.locator("#concepts .taken")


def test_medic_2026_gives_covid_19_its_concept_and_leaves_the_old_job_alone(page, data):
    import_release(page, "MEDIC", data / "medic" / "CTD_diseases-2017-06-06.tsv.gz")
    activate(page)
    job = annotate(page, "Adults admitted with COVID-19 often had asthma.")
    before = export(page, job)
    assert b"MESH:D001249" in before
    assert b"MESH:D000086382" not in before

    import_release(page, "MEDIC", data / "medic" / "CTD_diseases-2026-04-30.csv.gz")
    expect(page.locator("#impact tbody tr")).to_contain_text(["MESH:D000086382"])
    page.get_by_label("Filter by name or id").fill("covid-19")
    expect(page.locator("#found")).to_contain_text("MESH:D000086382")
    activate(page)

    assert export(page, job) == before
    said, concept = rerun(page, job, "COVID-19")
    assert "MESH:D000086382" in said
    expect(concept).to_contain_text("MESH:D000086382")


def test_a_newer_taxdump_follows_a_merged_id_and_leaves_the_old_job_alone(page, data):
    name, old_id, new_id = "Foeniculum vulgare", "NCBITaxon:48038", "NCBITaxon:2849586"
    import_release(page, "NCBI Taxonomy", data / "taxonomy" / "taxdump-2013-viridiplantae.tar.gz")
    activate(page)
    job = annotate(page, f"Leaves of {name} were dried.")
    before = export(page, job)
    assert f'"concepts":["{old_id}"]'.encode() in before

    import_release(page, "NCBI Taxonomy", data / "taxonomy" / "taxdump-2024-composite.tar.gz")
    expect(page.locator("#impact tbody tr")).to_contain_text([new_id])
    page.get_by_role("link", name="concepts merged").click()
    page.get_by_label("Filter by name or id").fill(name)
    expect(page.locator("#found tbody tr").filter(has_text=old_id)).to_contain_text(new_id)
    activate(page)

    assert export(page, job) == before
    said, concept = rerun(page, job, name)
    assert old_id in said
    expect(concept).to_contain_text(new_id)
    concept.get_by_role("link").first.click()
    page.get_by_role("link", name=new_id).click()
    page.get_by_role("link", name="NCBI Taxonomy (").first.click()
    page.get_by_label("Search by name or id").fill(old_id.partition(":")[2])
    expect(page.locator("#found li").first).to_contain_text(new_id)
