import pytest

from annotator.documents import Document
from annotator.formats.records import BadRecord, Reference
from portal.jobs.submission import submit
from portal.releases.managing import activate

TEXT = "Two had gout, one had asthma, and later gout returned."
CHANGE = {
    "type": "disease",
    "text": "gout",
    "before": [{"id": "MESH:D006073", "name": "Gout"}],
    "after": [{"id": "MESH:D999999", "name": "Gout"}],
    "count": 2,
}


@pytest.fixture
def previewed(newer, operate, admin, outsider, work):
    submit(admin, [Document("1", TEXT)])
    submit(outsider, [Document("1", "Secret cases of malaria.")])
    work()
    assert operate(f"releases/{newer.pk}/preview/")["status"] == "done"
    return f"/api/v1/releases/{newer.pk}/"


def test_the_difference_is_counted_and_listed(previewed, keeper):
    counts = keeper.get(f"{previewed}preview/").json()["differences"]
    assert counts == {"added": 2, "removed": 1, "merged": 1, "renamed": 0, "moved": 0}
    [merged] = keeper.get(f"{previewed}differences/?kind=merged").json()["results"]
    assert (merged["old_id"], merged["new_id"]) == ("MESH:D006073", "MESH:D999999")


def test_the_impact_counts_every_project_and_shows_only_the_callers(
    previewed, keeper, browse, admin, newer
):
    impact = keeper.get(f"{previewed}preview/").json()["impact"]
    assert (impact["total"], impact["in_your_projects"], impact["checked_mentions"]) == (3, 2, 4)
    [change] = keeper.get(f"{previewed}impact/").json()["results"]
    assert change.pop("example")["left"] == "Two had "
    assert change == CHANGE
    page = browse(admin).get(f"/dictionaries/{newer.pk}/preview/").text
    assert "3 mentions would change" in page
    assert "Secret" not in page


def test_a_release_can_be_deleted_after_its_preview(previewed, keeper):
    assert keeper.delete(previewed).status_code == 204


def test_a_rerun_shows_what_changed_and_leaves_the_original_as_it_was(
    newer, owner, call, work, pubmed, outsider
):
    job = submit(owner, [Document("1", TEXT), BadRecord("2", "Bad."), Reference("99")])
    api, original = call(owner), f"/api/v1/jobs/{job.pk}/"
    assert api.post(f"{original}rerun/").status_code == 400
    work()
    export = api.get(f"{original}export/jsonl/").getvalue()
    activate(newer)
    assert call(outsider).post(f"{original}rerun/").status_code == 404
    again = f"/api/v1/jobs/{api.post(f'{original}rerun/').json()['id']}/"
    work()

    [change] = api.get(f"{again}changes/").json()["results"]
    assert change.items() >= CHANGE.items()
    outcomes = [document["status"] for document in api.get(f"{again}documents/").json()["results"]]
    assert outcomes == ["annotated", "invalid", "not_found"]
    assert api.get(f"{original}export/jsonl/").getvalue() == export
    assert call(outsider).get(f"{again}changes/").status_code == 404


def test_a_jobs_page_offers_a_rerun_once_something_is_newer(newer, owner, browse, work):
    address = submit(owner, [Document("1", TEXT)]).get_absolute_url()
    work()
    assert "Re-run and compare" not in browse(owner).get(address).text
    activate(newer)
    assert "Re-run and compare" in browse(owner).get(address).text
