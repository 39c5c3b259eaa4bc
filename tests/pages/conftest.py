import pytest
from streamlit.testing.v1 import AppTest

from qcogni.files import DASHBOARD
from qcogni.ui.frame import PAGES


@pytest.fixture
def open_page():
    """Run one page as the first page of a new session, with ``state`` in its session state."""

    def run(name, **state):
        app = AppTest.from_file(str(DASHBOARD / "app.py"), default_timeout=180)
        for key, value in state.items():
            app.session_state[key] = value
        app.switch_page(PAGES[name].script).run()
        assert not app.exception
        return app

    return run
