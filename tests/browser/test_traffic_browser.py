from playwright.sync_api import expect


def test_rain_changes_the_route_and_a_budget_changes_the_chances(tab, qcogni_home):
    page = tab.open("Traffic")
    expect(page.get_by_text("The evidence is thin")).to_be_visible()

    page.get_by_role("button", name="Weather file").click()
    weather = {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"DATE,PRCP,SNWD\n2015-01-01,0,0\n"}
    page.locator("input[type=file]").set_input_files(weather)
    expect(page.get_by_text("mine.csv")).to_be_visible()
    page.get_by_role("button", name="Use this file").click()
    expect(page.get_by_text("The weather is unknown on 30 of the 31 days")).to_be_visible()
    assert list(qcogni_home.rglob("mine.csv"))
    page.keyboard.press("Escape")

    for label, option in (("Learn from", "A generated example"), ("Rain", "Rain")):
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=option, exact=True).click()
        tab.settle()
    expect(page.get_by_text("takes another route for “rain” than for “no rain”")).to_be_visible()

    budget = page.get_by_role("spinbutton", name="Time budget (minutes)")
    for minutes, chance in (("1", "<0.1%"), ("90", ">99.9%")):
        budget.fill(minutes)
        budget.press("Enter")
        expect(page.get_by_role("columnheader", name=f"P(within {minutes} min)")).to_be_visible()
        expect(page.locator("tr.chosen td").nth(5)).to_have_text(chance)

    page.locator(".itinerary [data-pick='0']").click()
    expect(page.locator("tr.chosen")).to_contain_text("Try to pick up")

    for view, words in (("Speeds", "km/h between stops"), ("Time saved", "Minutes saved per trip")):
        page.get_by_role("radio", name=view).click()
        expect(page.get_by_text(words)).to_be_visible()
        tab.settle()

    page.get_by_role("radio", name="Speeds").click()
    page.get_by_role("button", name="Edit the graph of the real trips").click()
    expect(page.get_by_text("trips with a usable duration")).to_be_visible()
