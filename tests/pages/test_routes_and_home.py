import pytest

from qcogni.causal.rules import Rule
from qcogni.report.document import write_report
from qcogni.study.choices import Choices
from qcogni.study.data import SECOND_MAP, Data, TripFilter
from qcogni.study.knowledge import Knowledge
from qcogni.study.replay import RIVALS, replay_trip
from qcogni.study.study import Study
from qcogni.ui.frame import PAGES


def text(app):
    parts = [*app.markdown, *app.subheader, *app.info, *app.error, *app.caption]
    return " ".join(part.value for part in parts).replace("\\", "").replace("\u2060", "")


def forbidding(cause, effect, note=""):
    rule = Rule("forbid", (cause, effect))
    return Choices(
        knowledge={"streets": Knowledge().changed(Study().source("streets"), [rule]).noted([rule], note)}
    )


@pytest.mark.parametrize("name", PAGES)
def test_every_page_opens_first_and_is_no_dead_end_without_its_data(open_page, name):
    assert not open_page(name).error
    lost = open_page(name, choices=Choices(Data("gone.graphml")))
    assert all("does not exist" in error.value for error in lost.error)


def test_home_computes_its_headline_from_the_current_data(open_page):
    assert "on 185 of 185 trips" in text(open_page("Home"))
    other = text(open_page("Home", choices=Choices(Data(str(SECOND_MAP), random_trips=37))))
    assert "on 37 of 37 trips" in other and "not real trips" in other


def test_pages_say_when_the_trips_are_filtered(open_page):
    evening = Choices(trip_filter=TripFilter(hours=(18, 24)))
    assert "picked up from 18:00 to 24:00" in text(open_page("Home", choices=evening))
    assert "whatever the filter" in text(open_page("Traffic", choices=evening))


def test_routes_opens_where_fewest_hops_differs_and_compares_with_each_rival(open_page):
    app = open_page("Routes")
    replay = replay_trip(Study(), app.number_input(key="trip").value - 1)
    assert replay.outcome in text(app)
    assert replay.rivals(Study(), ["fewest-hops"])[0].metres > replay.drive.metres + 1

    app.multiselect(key="rivals").set_value(list(RIVALS)[:-1]).run()
    app.toggle(key="costs").set_value(True).run()
    assert not app.exception
    *exact, learner = replay.rivals(Study(), ["dijkstra", "a-star", "q-learning"])
    assert [rival.metres for rival in exact] == pytest.approx([replay.drive.metres] * 2)
    assert f"{Study().agent().env_steps + 20_000:,} steps" in learner.label and "failed" in learner.label


def test_the_route_improves_through_training(open_page):
    app = open_page("Routes")
    slider = app.select_slider[0]
    total = Study().agent().env_steps
    early = text(slider.set_value(round(total / 20)).run())
    assert f"After only {round(total / 20)} of its {total:,} steps" in early and "the trip failed" in early
    assert "exactly as short" in text(app.select_slider[0].set_value(total).run())


def test_an_edit_makes_the_replay_stale_and_changes_its_reasons(open_page):
    app = open_page("Routes")
    app.session_state["choices"] = forbidding("at_pickup", "picked_up")
    assert "You changed the causal graph" in text(app.run())
    assert "by its Q-values" in text(app)


@pytest.mark.parametrize(
    ("link", "shown"),
    [
        ({"trip": "5", "step": "3"}, (4, None, 2)),
        ({"trip": "5", "from": "7", "to": "9"}, (None, (7, 9), 0)),
        ({"trip": "9999"}, None),
        ({"from": "x", "to": "9"}, None),
        ({"from": "7", "to": "7"}, None),
    ],
)
def test_a_link_reopens_its_trip_or_says_that_it_cannot(open_page, link, shown):
    app = open_page("Home")
    app.query_params.update(link)
    app.switch_page(PAGES["Routes"].script)
    app.query_params.update(link)
    desk = app.run().session_state["desk"]
    assert bool(app.toast) == (shown is None) and not app.exception
    if shown:
        assert (None if desk.own_trip else desk.trip, desk.own_trip, desk.player.step) == shown


def test_notes_stay_text_in_the_report():
    page = write_report(Study(forbidding("exit_1", "delivered", "<script>alert(1)</script>")), [])
    assert "<script" not in page and "&lt;script&gt;alert(1)" in page
