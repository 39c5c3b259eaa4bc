import io
import os
from dataclasses import replace
from pathlib import Path

from qcogni.city.download import Request, fetch
from qcogni.storage import autosave, uploads
from qcogni.storage.autosave import Autosave, history
from qcogni.study.choices import Choices
from qcogni.study.data import PAPER_DAY_ONLY, Data
from tests.city.loopback import services  # noqa: F401


def tab(name=None):
    saver = Autosave()
    return saver, saver.resume(name)


def test_a_new_tab_resumes_the_latest_work(edited, run):
    first, work = tab()
    assert (work.choices, first.name) == (Choices(), None)
    first.save(edited, (run,))
    for wanted in (None, first.name, "0123456789", "../downloads/default"):
        work = tab(wanted)[1]
        assert work.choices == edited
        assert work.runs[0].trials[1].returns.tolist() == run.trials[1].returns.tolist()


def test_tabs_with_the_same_address_never_overwrite_each_other(edited):
    first, _ = tab()
    first.save(edited, ())
    copy, _ = tab(first.name)
    copy.save(Choices(seed=8), ())
    first.save(replace(edited, seed=9), ())
    assert tab(first.name)[1].choices == replace(edited, seed=9)
    assert tab(copy.name)[1].choices == Choices(seed=8)


def test_work_that_is_replaced_stays_in_the_history(edited):
    saver, _ = tab()
    saver.save(edited, ())
    saver.start_over(None)
    saver.save(Choices(), ())
    assert {saved.choices.seed for _, saved in history()} == {edited.seed, 0}


def test_damage_costs_only_the_damaged_part(edited, run, qcogni_home):
    first, second = Autosave(), Autosave()
    first.save(edited, (run,))
    second.save(Choices(seed=8), ())
    (qcogni_home / "autosave" / f"{second.name}.json").write_text('{"version": 1, "cho')
    next(qcogni_home.rglob("run.zip")).write_bytes(b"PK")
    work = tab(second.name)[1]
    assert (work.choices, work.runs, len(work.remarks)) == (edited, (), 2)


def test_a_home_that_cannot_be_written_is_reported(edited, run, qcogni_home):
    qcogni_home.write_text("a file, not a folder")
    saver, _ = tab()
    saver.save(edited, (run,))
    assert "cannot be written" in saver.error
    qcogni_home.unlink()
    saver.save(edited, (run,))
    assert saver.error is None and tab()[1].choices == edited


def test_a_download_is_the_default_until_other_data_is_chosen(services, edited):  # noqa: F811
    Autosave().save(edited, ())
    fetched = fetch(Request(paper_day=True))
    saver, work = tab()
    assert work.choices == replace(edited, data=Data.downloaded(fetched), trip_filter=PAPER_DAY_ONLY)
    assert work.study().trips.kept == 9
    narrowed = replace(work.choices, trip_filter=edited.trip_filter)
    saver.save(narrowed, ())
    assert tab()[1].choices == narrowed

    saver.save(edited, ())
    assert tab()[1].choices.data == Data()
    fetch()
    assert tab(saver.name)[1].choices.data == Data()  # a refresh changes nothing
    assert tab()[1].choices.data == Data.downloaded(fetched)


def test_only_old_and_unused_files_are_tidied(monkeypatch, qcogni_home):
    monkeypatch.setattr(autosave, "KEEP_NEWEST", 2)
    files = [uploads.keep("map.osm", io.BytesIO(bytes([n]))) for n in range(4)]
    for age, file in enumerate(files[:2]):
        saver = Autosave()
        saver.save(Choices(Data(file)), ())
        os.utime(qcogni_home / "autosave" / f"{saver.name}.json", (age, age))
    for file in files[:3]:
        os.utime(Path(file).parent, (0, 0))
    Autosave().save(Choices(), ())
    assert [saved.choices.data.map for _, saved in history()] == [None, files[1]]
    assert [Path(file).exists() for file in files] == [False, True, False, True]
