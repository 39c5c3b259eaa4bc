"""The manual's links lead somewhere, and its example prints what it says."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_the_library_example_prints_what_it_says(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    code, printed = re.findall(
        r"```(?:python|text)\n(.*?)```", (ROOT / "docs/cli.md").read_text("utf-8"), re.S
    )
    exec(code, {})
    assert capsys.readouterr().out == printed
