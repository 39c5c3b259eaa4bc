import json
import time

import pytest

from qcogni.causal.rules import Rule
from qcogni.study.choices import Choices
from qcogni.study.data import Data
from qcogni.study.knowledge import Knowledge
from qcogni.study.study import Study

FORBID = Rule("forbid", ("at_pickup", "picked_up"))


def text(app):
    shown = [*app.markdown, *app.caption, *app.error, *app.warning, *app.info]
    return " ".join(element.value for element in shown).replace("\\", "").replace("\u2060", "")


def tables(app):
    return [table.value.replace(r"\\", "", regex=True).values.tolist() for table in app.table]


def finish(app, tab="Constraints"):
    """Rerun, as the page does by itself, until its background work has ended."""
    for _ in range(2000):
        app.session_state["graph tab"] = tab
        assert not app.run().exception
        if "…" not in text(app):
            return app
        time.sleep(0.1)
    raise AssertionError(text(app))


def apply(app, action, cause, effect):
    app.selectbox("action").set_value(action)
    app.selectbox("Cause in streets").set_value(cause)
    app.selectbox("Effect in streets").set_value(effect)
    app.button("apply").click().run()
    return app


def engine(app):
    return next(box for box in app.selectbox if box.label == "Engine")


def knowledge(app, source="streets"):
    return app.session_state["choices"].knowledge.get(source, Knowledge())


def test_an_edit_from_the_keyboard_reaches_the_agent_and_can_be_noted_undone_and_removed(open_page):
    app = finish(open_page("Causal graph"))
    assert "**5 edges**" in text(app) and "all 6 of its shortcuts" in text(app)
    assert ["yes", "yes", "100% (296 times)", "296"] in tables(app)[0]

    finish(apply(app, "forbid", *FORBID.names))
    assert knowledge(app).added == (FORBID,)
    assert "Lost 1 edge" in text(app) and "likelihood falls" in text(app)
    assert "**The agent loses** acting at once and sharing what it learns" in text(app)
    before, now = tables(app)[1][0]
    assert before == "100%" and float(now.rstrip("%")) < 50
    assert ("share", "picked_up") not in Study(app.session_state["choices"]).model("streets").shortcuts.earned

    app.text_input[-1].set_value("![x](http://example.invalid/x)").run()
    assert knowledge(app).notes == ((FORBID, "![x](http://example.invalid/x)"),)
    assert "Lost 1 edge" in text(app)
    app.button("Undo").click().run()
    assert app.text_input[-1].value == ""
    app.button("Redo").click().run()
    [button for button in app.button if button.label == "Remove"][-1].click().run()
    assert knowledge(app) == Knowledge() and "**The agent gains**" in text(app)


def test_a_contradiction_changes_nothing_until_the_default_is_lifted(open_page):
    app = apply(open_page("Causal graph"), "reverse", "pickup", "picked_up")
    assert "back in time" in text(app) and knowledge(app) == Knowledge()
    app.button("lift").click().run()
    assert knowledge(app).added == (Rule("require", ("picked_up", "pickup")),) and not app.error
    app.button("Reset").click().run()
    assert knowledge(app) == Knowledge()


def test_an_engine_that_is_not_installed_is_refused_and_saved_work_that_needs_it_can_leave_it(open_page):
    app = open_page("Causal graph")
    engine(app).set_value("causalnex").run()
    assert "not installed" in text(app) and app.button("install from refusal")
    assert engine(app).value == "logistic"

    saved = Knowledge(method="causalnex", added=(FORBID,))
    app = open_page("Causal graph", choices=Choices(knowledge={"streets": saved}))
    assert "not installed" in text(app) and app.button("install for saved work")
    engine(app).set_value("logistic").run()
    assert not app.exception and not app.error and knowledge(app).added == (FORBID,)


def test_a_value_that_the_browser_sent_before_a_reset_does_not_undo_it(open_page):
    app = open_page("Causal graph")
    chosen = engine(app).key
    engine(app).set_value("least-squares").run()
    assert engine(app).key == chosen  # so it keeps the keyboard's focus
    app.button("Reset").click().run()
    assert engine(app).key != chosen and engine(app).value == "logistic"


def test_the_agents_can_be_given_another_sources_graph(open_page):
    app = open_page("Causal graph")
    app.selectbox("graph source").set_value("taxi").run()
    assert "use the graph from Street map" in text(app)
    app.button("use graph").click().run()
    assert app.session_state["choices"].graph_from == "taxi"
    assert "Training and Routes use this graph" in text(app)


def test_what_if_tells_observing_from_intervening(open_page):
    app = finish(open_page("Causal graph"), "What if")
    assert tables(app)[-1][0][:4] == ["Passenger picked up:\u2060 yes", "1.4%", "100%", "+98.6 points"]
    app.multiselect("Observe in streets").set_value([])
    app.multiselect("Intervene in streets").set_value([("picked_up", 1)])
    _, baseline, forced, _, _, observed = tables(finish(app, "What if"))[-1][0]
    assert forced == baseline and observed == "100%"
    app.multiselect("Observe in streets").set_value([("picked_up", 0)])
    assert "not both" in text(finish(app, "What if"))


def test_a_constraints_file_is_imported_or_refused(open_page):
    app = finish(open_page("Causal graph"), "Import and export")
    for content, added in [({"tabu_edges": [FORBID.names]}, (FORBID,)), ({"tabu": []}, (FORBID,))]:
        app.file_uploader[0].set_value(("mine.json", json.dumps(content).encode(), "application/json"))
        assert knowledge(finish(app, "Import and export")).added == added
    assert "unknown key: 'tabu'" in text(app)


@pytest.mark.parametrize("source", ["trips", "rainy-taxi", "doorkey"])
def test_every_panel_works_for_every_source(open_page, source):
    app = open_page("Causal graph", **{"graph source": source})
    for tab in ("Constraints", "Edges", "What if", "Import and export", "CausalNex"):
        assert not finish(app, tab).error and not app.warning
    assert ("Steps in training" in str(app.table[-1].value)) == (source != "trips")
    app.segmented_control[0].set_value("none").run()
    assert not app.exception and knowledge(app, source).preset == "none"


def test_data_with_no_graph_says_why_and_leaves_the_choice_of_other_data(open_page):
    app = open_page("Causal graph", choices=Choices(data=Data(random_trips=50)), **{"graph source": "trips"})
    assert app.error
    app.selectbox("graph source").set_value("streets").run()
    assert not app.error and "**5 edges**" in text(app)
