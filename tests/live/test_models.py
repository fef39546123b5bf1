from playwright.sync_api import expect

from tests.samples import toy_corpus


def go_to(page, name):
    page.get_by_role("button", name="More").click()
    page.locator("#more").get_by_role("link", name=name).click()


def test_an_admin_trains_a_model_and_compares_it_with_the_active_one(page):
    splits = {"train": range(300), "dev": range(300, 320)}
    files = [
        {"name": k, "mimeType": "text/plain", "buffer": toy_corpus(v).encode()}
        for k, v in splits.items()
    ]
    go_to(page, "Corpora")
    page.get_by_label("Files").set_input_files(files)
    page.get_by_label("Name").fill("Toy")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#splits")).to_be_visible()

    go_to(page, "Models")
    page.get_by_role("link", name="Train a model").click()
    page.get_by_label("Method").select_option("mcnn-no-mls")
    page.get_by_label("Toy").check()
    page.get_by_label("quick trial").check()
    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_role("img", name="Dev score")).to_be_visible()
    page.get_by_role("link", name="Continue").click()

    page.get_by_role("link", name="Evaluate", exact=True).click()
    page.get_by_role("button", name="Start the evaluation").click()
    expect(page.locator("#scores")).to_contain_text("MCNN without the multiple label strategy")
    go_to(page, "Evaluations")
    page.get_by_role("link", name="New evaluation").click()
    page.get_by_role("button", name="Start the evaluation").click()
    expect(page.locator("#scores")).to_contain_text("The active models")

    go_to(page, "Evaluations")
    for box in page.get_by_role("checkbox").all():
        box.check()
    page.get_by_role("button", name="Compare the ticked runs").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").first.click()
    assert len(download.value.path().read_text().splitlines()) == 3
