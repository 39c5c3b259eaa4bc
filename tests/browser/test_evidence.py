from playwright.sync_api import expect

from qcogni.experiments import records
from qcogni.experiments.claims import claims
from qcogni.experiments.sections import SECTIONS


def test_a_stakeholder_reads_the_stored_evidence_then_starts_and_stops_a_run(tab, qcogni_home):
    page, stored = tab.open("Evidence"), records.stored()
    rows = page.get_by_role("tabpanel").locator("tbody tr")
    expect(rows).to_have_count(len(claims(stored)))
    expect(rows.filter(has_text="On 28% of the trips")).to_contain_text("Not supported")
    expect(page.get_by_text("Showing stored results")).to_be_visible()
    for title in SECTIONS:
        page.get_by_role("tab", name=title).click()
        panel = page.get_by_role("tabpanel", name=title)
        expect(panel).to_contain_text("stored full run of")
        expect(panel.get_by_test_id("stTable")).to_have_count(len(SECTIONS[title](stored).tables))
        expect(panel.get_by_test_id("stVegaLiteChart")).to_have_count(
            int(title in ("Learning", "Ablations", "Scale"))
        )
        tab.settle()

    page.get_by_role("tab", name="Discovery").click()
    tab.settle()
    page.get_by_role("button", name="Run the quick mode").click()
    expect(page.get_by_test_id("stProgress")).to_contain_text("Learning, tabular agents")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("You stopped the run")).to_be_visible()
    expect(page.get_by_role("tabpanel", name="Discovery")).to_contain_text("your quick run of")
    assert (qcogni_home / "evidence" / "discovery.json").exists()
    assert not (qcogni_home / "evidence" / "outside.json").exists()
    page.get_by_text("Stored runs", exact=True).click()
    expect(page.get_by_role("tabpanel", name="Discovery")).to_contain_text("stored full run of")
