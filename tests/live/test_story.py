"""A biologist brings papers, explores and corrects them, and hands them to a script."""

import csv
import json
import re

import httpx
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PAPERS = [
    *[("Garlic in oncology.", "Allium sativum slowed breast cancer in mice.", 2019)] * 3,
    ("Onion in oncology.", "Allium cepa was given to patients with lung cancer.", 2020),
    ("A mint for the lungs.", "Mentha spicata was given to patients with asthma.", 2021),
    *[("Sage and memory 🌿", "Salvia officinalis eased dementia and the heavy mornings.", 2022)]
    * 2,
]


def follow(page, name, within=":root", role="link"):
    page.locator(within).get_by_role(role, name=name, exact=True).first.click()


def key(page, pressed, said=None):
    """Press a key once the panel is ready for it, and wait for what the page says."""
    expect(page.locator("#concepts")).not_to_have_attribute("inert", "")
    page.keyboard.press(pressed)
    if said:
        expect(page.locator("#outcome")).to_contain_text(said)


def select(page, words):
    """Drag the mouse across the first place where a text has the words."""
    left, right, middle = page.locator(".text", has_text=words).first.evaluate(
        """(text, words) => {
            text.scrollIntoView({block: "center"});
            const node = [...text.childNodes].find(node => node.textContent.includes(words));
            const range = new Range(), start = node.textContent.indexOf(words);
            range.setStart(node, start), range.setEnd(node, start + words.length);
            const box = range.getBoundingClientRect();
            return [box.left, box.right, (box.top + box.bottom) / 2];
        }""",
        words,
    )
    page.mouse.move(left + 1, middle)
    page.mouse.down()
    page.mouse.move(right - 12, middle, steps=3)  # short of the end, as hands are
    page.mouse.up()


def bring(page, tmp_path):
    fields = ("title", "abstract", "year")
    lines = (json.dumps(dict(zip(fields, paper, strict=True))) for paper in PAPERS)
    (tmp_path / "herbs.jsonl").write_text("\n".join(lines))
    page.locator("input[type=file]").first.set_input_files(tmp_path / "herbs.jsonl")
    follow(page, "Annotate file", role="button")
    expect(page.locator("#progress")).to_contain_text("7 of 7 documents annotated")


def explore(page):
    follow(page, "Overview")
    plants = page.locator(".ranking.plant tbody tr")
    expect(plants.first).to_contain_text(re.compile(r"Allium sativum\s+3"))
    follow(page, "Family")
    expect(plants.nth(1)).to_contain_text(re.compile(r"Lamiaceae\s+3"))

    page.get_by_label("Plant, disease or group").fill("neoplasms")
    follow(page, "Filter", role="button")
    expect(page).to_have_url(re.compile(r"\?plant_level=family&concept=MESH:D009369$"))
    expect(page.locator(".tiles")).to_contain_text("4 documents")

    follow(page, "Map")
    expect(page.locator("#view")).to_contain_text("co-occurrence")
    follow(page, "3", ".heat")
    expect(page.locator(".excerpt .text")).to_have_text([PAPERS[0][1]] * 3)


def correct(page):
    key(page, "j")
    expect(page.locator("#concepts h2")).to_have_text("Allium sativum")
    key(page, "j")
    expect(page.locator("#concepts h2")).to_have_text("breast cancer")
    key(page, "e")
    key(page, "r", "(3 mentions)")
    expect(page.locator("#view")).to_contain_text("in 0 documents")
    key(page, "u", "Undone")
    expect(page.locator(".excerpt")).to_have_count(3)

    page.get_by_role("link", name="Remove the filter").click()
    follow(page, "Documents")
    follow(page, "asthma")
    expect(page.locator("#concepts h2")).to_have_text("asthma")
    key(page, "/")
    page.keyboard.type("status asthmaticus")
    expect(page.locator("#found li").first).to_contain_text("Status Asthmaticus")
    key(page, "Enter")
    key(page, "1", "to Status Asthmaticus")
    expect(page.locator("#concepts .how")).to_contain_text("Linked by")
    assert Axe().run(page).violations_count == 0

    select(page, "heavy mornings")
    expect(page.locator("#concepts h2")).to_have_text("heavy mornings")
    page.get_by_label("Add it wherever").check()
    page.get_by_label("Search for a concept").fill("depressive disorder")
    follow(page, "Link to Depressive Disorder", role="button")
    expect(page.locator("#view .mention.checked")).to_have_text(["asthma", *["heavy mornings"] * 2])

    follow(page, "Mark as reviewed", role="button")
    expect(page.locator(".document").first).to_contain_text("Reviewed by")
    follow(page, "Review")
    first, second = page.locator("#view a.mention").all_inner_texts()[:2]
    expect(page.locator("#concepts h2")).to_have_text(first)
    key(page, "a", f"Accepted “{first}”")
    expect(page.locator("#concepts h2")).to_have_text(second)

    follow(page, "Corrections")
    expect(page.locator(".history li")).to_have_count(5)
    follow(page, "Save the corpus", role="button")
    expect(page.get_by_text("Only the members of")).to_be_visible()
    page.go_back()


def share(page):
    follow(page, "Map")
    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        follow(page, "The table of pairs as CSV")
    with download.value.path().open(encoding="utf-8-sig") as file:
        pairs = {(r["plant_name"], r["disease_name"]): r["documents"] for r in csv.DictReader(file)}
    assert pairs["Salvia officinalis", "Depressive Disorder"] == "2"

    address = page.locator("code.address").inner_text()
    follow(page, "API token")
    page.get_by_label("Read-only").check()
    page.locator("form", has_text="Make a token").get_by_role("textbox").fill("A script")
    follow(page, "Make a token", role="button")
    token = page.locator(".secret code").inner_text()
    reply = httpx.get(address, headers={"Authorization": f"Token {token}"}, timeout=60)
    return [json.loads(line) for line in reply.iter_lines()]


def test_the_whole_story(page, tmp_path):
    bring(page, tmp_path)
    explore(page)
    correct(page)
    documents = share(page)
    assert [document["year"] for document in documents] == [year for *_, year in PAPERS]
    added = documents[-1]["mentions"][-1]
    assert (added["text"], added["method"]) == ("heavy mornings", "corrected")
    assert added["concepts"] == ["MESH:D003866"]
