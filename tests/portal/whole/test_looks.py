"""Every page in Chromium, at phone and desktop width, in light and dark."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.urls import resolve
from django.utils.text import slugify
from playwright.sync_api import expect, sync_playwright

from portal.accounts.users import sign_in_link
from tests.portal.whole.rules import ADMINS, ANYONE, EDITORS, MEMBERS, OWNERS, USERS, readable
from tests.portal.whole.visitors import Visitor

# Colours do not depend on width, nor layout on colours, so two looks show all four.
LOOKS = [("desktop", 1280, "light"), ("phone", 360, "dark")]
SCREENSHOTS = os.environ.get("SCREENSHOTS")  # a folder to fill, for looking at by eye
_AXE = """async () => (await axe.run({resultTypes: ["violations"], preload: false})).violations.map(
    ({id, nodes}) => `${id}: ${nodes.slice(0, 3).map(node => node.target).join(" | ")}`)"""
_OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture
def pages(ids, owner, admin):
    """Each whole page, with the session of someone who sees the most of it."""
    own = ["/", "/jobs/", "/projects/", "/account/"]
    visits = [
        (Visitor(), readable(ANYONE)),
        (Visitor(owner), [*own, *readable(MEMBERS, EDITORS, OWNERS)]),
        (Visitor(admin), readable(USERS, ADMINS)),
    ]
    by_route = {"": ("/nowhere/", {})}
    for visitor, addresses in visits:
        for address in addresses:
            filled = address.format(**ids)
            route = resolve(filled.partition("?")[0]).route
            if route not in by_route and "<html" in visitor.ask("GET", filled).text[:100]:
                by_route[route] = address, visitor.session
    return dict(by_route.values())


def faults(page, name):
    page.evaluate(AXE_SCRIPT)
    for device, width, scheme in LOOKS:
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        if excess := page.evaluate(_OVERFLOW):
            yield f"{name} on a {device} overflows by {excess} px"
        for rule in page.evaluate(_AXE):
            yield f"{name} on a {device} in {scheme} fails {rule}"
        if SCREENSHOTS:
            page.screenshot(path=Path(SCREENSHOTS, f"{name}-{device}.png"), full_page=True)


@contextmanager
def chromium(complaints):
    """Not a fixture, since Django's queries fail in this thread while Playwright runs."""

    def hear(line):  # what the content security policy blocks, it reports on the console
        if line.type == "error" and not line.location["url"].endswith("/nowhere/"):
            complaints.append(f"{page.url} {line.text}")

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: complaints.append(f"{page.url} {error.message}"))
        page.on("console", hear)
        yield page


def test_every_page_fits_passes_axe_and_keeps_to_the_policy(pages, ids, site):
    found = []
    with chromium(found) as page:
        for address, session in pages.items():
            page.context.clear_cookies()
            for name, value in session.items():
                page.context.add_cookies([{"name": name, "value": value, "url": site}])
            page.goto(site + address.format(**ids))
            found += faults(page, slugify(address.replace("/", " ")) or "home")
    assert len(pages) > 40
    assert not found, "\n".join(found)


def test_an_admin_invites_a_newcomer_who_finds_the_api_by_keyboard(admin, site, settings):
    settings.PUBLIC_URL = site
    link, found = sign_in_link(admin), []
    with chromium(found) as page:
        page.goto(link)
        page.get_by_role("link", name="Projects").click()
        page.get_by_label("Project name").fill("Herbs")
        page.get_by_role("button", name="Start the project").click()
        page.get_by_role("button", name="Make a link").click()
        page.get_by_role("button", name="Copy").click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible(timeout=90_000)
        found += faults(page, "invited")
        invitation = page.evaluate("navigator.clipboard.readText()")
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url("**/sign-in/")

        page.goto(invitation)
        page.get_by_label("Username").fill("newcomer")
        for field in page.get_by_label("Password").all():
            field.fill("mint and thyme")
        page.keyboard.press("Enter")
        page.get_by_text("Your role here is viewer").wait_for()

        page.get_by_role("button", name="More").press("Enter")
        found += faults(page, "menu")
        for key in ["Tab"] * 5 + ["Enter"]:
            page.keyboard.press(key)
        page.locator("#annotate_create summary").press("Enter")
        expect(page.locator("#annotate_create")).to_contain_text("mentions[].candidates[].score")
        found += faults(page, "call")
    assert not found, "\n".join(found)
