import itertools
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.live.portal import Portal

expect.set_options(timeout=90_000)
_users = (f"user{number}" for number in itertools.count())


@pytest.fixture(scope="session")
def portal(tmp_path_factory, standin):
    # pytest's folders are closed to other users, so as root this also tests Postgres's way in.
    home = tmp_path_factory.mktemp("live") / "a home"
    portal = Portal(home, NOMENA_EUTILS_URL=standin.url, NOMENA_DOWNLOAD_MIRROR=standin.url)
    portal.start()
    yield portal
    portal.stop()


@pytest.fixture
def user(portal, standin):
    standin.reset()
    return portal.add_user(next(_users), "--admin")


@pytest.fixture
def api(user):
    with user[1] as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "The browser tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, user):
    """Signed in, and failing the test if a script or the content security policy complains."""
    complaints = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", complaints.append)
        page.on(
            "console", lambda message: message.type == "error" and complaints.append(message.text)
        )
        page.goto(user[0])
        yield page
    assert complaints == []
