"""Every page in Chromium, at phone and desktop width, in light and dark."""

import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.urls import resolve
from django.utils.text import slugify
from playwright.sync_api import sync_playwright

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
            yield f"on a {device} overflows by {excess} px"
        yield from (f"on a {device} in {scheme} fails {rule}" for rule in page.evaluate(_AXE))
        if SCREENSHOTS:
            page.screenshot(path=Path(SCREENSHOTS, f"{name}-{device}.png"), full_page=True)


def test_every_page_fits_passes_axe_and_keeps_to_the_policy(pages, ids, site):
    found, complaints = [], []

    def hear(line):  # what the content security policy blocks, it reports on the console
        if line.type == "error" and not line.location["url"].endswith("/nowhere/"):
            complaints.append(line.text)

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("console", hear)
        for address, session in pages.items():
            page.context.clear_cookies()
            for name, value in session.items():
                page.context.add_cookies([{"name": name, "value": value, "url": site}])
            page.goto(site + address.format(**ids))
            seen = [*faults(page, slugify(address.replace("/", " ")) or "home"), *complaints]
            found += [f"{address} {fault}" for fault in seen]
            complaints.clear()
    assert len(pages) > 40
    assert not found, "\n".join(found)
