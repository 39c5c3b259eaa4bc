import subprocess
import sys

from qcogni.experiments import new_york, records
from qcogni.files import DASHBOARD
from qcogni.study.choices import Choices
from qcogni.study.data import Data


def test_stored_results_show_without_the_learners_or_the_extras():
    code = (
        "import sys; from streamlit.testing.v1 import AppTest;"
        "app = AppTest.from_file(sys.argv[1], default_timeout=120).switch_page('pages/6_Evidence.py').run();"
        "assert not app.exception and len(app.table[0].value) > 20;"
        "assert not {'torch', 'optuna', 'minigrid'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, str(DASHBOARD / "app.py")], check=True)


def test_new_york_runs_on_the_loaded_trips_and_goes_stale_with_them(open_page, monkeypatch):
    monkeypatch.setattr(new_york, "EPISODES", 300)
    state = {"evidence tab": "New York", "choices": Choices(data=Data(random_trips=40))}
    app = open_page("Evidence", **state)
    app.button("Run on the loaded trips").click().run()
    if "evidence job" in app.session_state:
        assert app.session_state["evidence job"].done.wait(180)
    city = records.load(records.own_folder())[0]["new-york"].result
    assert (city.real_trips, city.random_pairs, city.episodes) == (0, 615, 300)
    app = open_page("Evidence", **state)
    assert not app.warning and any("your full run" in caption.value for caption in app.caption)
    assert "stale" in open_page("Evidence", **{"evidence tab": "New York"}).warning[0].value


def test_a_damaged_result_gives_way_to_the_stored_one(open_page):
    records.own_folder().mkdir(parents=True)
    (records.own_folder() / "learning.json").write_text("{")
    app = open_page("Evidence")
    assert "cannot be read" in app.info[0].value and "stored full run" in app.table[0].value.iloc[0, 1]
