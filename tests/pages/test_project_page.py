from qcogni.causal.rules import Rule
from qcogni.storage.project import open_project
from qcogni.study.choices import Choices
from qcogni.study.data import Data
from qcogni.study.knowledge import Knowledge

EDITED = Choices(knowledge={"streets": Knowledge(added=(Rule("forbid", ("carrying", "picked_up")),))}, seed=2)


def click(app, key):
    assert not app.button(key).click().run().exception
    return app


def test_save_start_afresh_open_and_restore(open_page):
    app = click(open_page("Project", choices=EDITED), "save")
    assert "Saved to" in app.success[0].value
    assert "1 edited constraint" in app.markdown[1].value
    assert click(app, "afresh").session_state["choices"] == Choices()
    assert click(app, "open").session_state["choices"] == EDITED
    assert click(app, "afresh").session_state["choices"] == Choices()
    assert click(app, "restore").session_state["choices"] == EDITED


def test_another_tabs_project_is_replaced_only_on_request(open_page, qcogni_home):
    file = qcogni_home / "projects" / "My project.qcogni"
    first = click(open_page("Project", choices=EDITED), "save")
    assert not click(first, "save").warning
    second = click(open_page("Project", choices=Choices()), "save")
    assert "already a project" in second.warning[0].value and open_project(file).choices == EDITED
    click(second, "replace")
    assert open_project(file).choices == Choices()
    assert click(first, "save").warning


def test_a_damaged_file_leaves_open_what_is_open(open_page, qcogni_home):
    app = click(open_page("Project", choices=EDITED), "save")
    file = qcogni_home / "projects" / "My project.qcogni"
    file.write_bytes(file.read_bytes()[:5000])
    assert "damaged or cut short" in click(app, "open").error[0].value
    assert app.session_state["choices"] == EDITED


def test_it_works_with_the_data_missing(open_page, tmp_path):
    app = open_page("Project", choices=Choices(Data(str(tmp_path / "gone.graphml"))))
    assert "does not exist" in app.warning[0].value
    assert "Saved to" in click(app, "save").success[0].value
