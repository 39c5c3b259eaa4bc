"""A real server and a real Chromium. Every test fails on an outside request, a script error or a traceback."""

import os

import pytest

from scripts.browser import Tab, chromium, find_chromium, serve


def pytest_collection_modifyitems(items):
    """While Streamlit reruns, old and new elements are briefly both there. So these tests get a second try."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH, or QCOGNI_CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture
def server_env():
    """Override this to give the server more environment variables."""
    return {}


@pytest.fixture
def tab(browser, qcogni_home, server_env):
    """A tab on a server of its own, so that each test's first page is opened on a fresh server."""
    with (
        serve(qcogni_home, **server_env) as server,
        browser.new_context(viewport={"width": 1440, "height": 1000}) as context,
    ):
        opened = Tab(context, server.url)
        yield opened
        assert opened.problems == []
