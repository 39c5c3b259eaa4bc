from dataclasses import replace

import pytest

from qcogni.agents.settings import Settings
from qcogni.causal.rules import Rule
from qcogni.study.choices import Choices
from qcogni.study.data import TripFilter
from qcogni.study.knowledge import Knowledge
from qcogni.study.runs import Run
from qcogni.study.study import Study


@pytest.fixture(scope="session")
def edited():
    """Choices on the sample that differ from the defaults in every part."""
    rule = Rule("forbid", ("carrying", "picked_up"))
    knowledge = Knowledge(added=(rule,)).noted([rule], "=A full taxi takes <b>nobody</b>")
    return replace(
        Choices(),
        knowledge={"streets": knowledge},
        trip_filter=TripFilter(hours=(6, 12)),
        settings=Settings(epsilon_min=0.05),
        seed=3,
    )


@pytest.fixture(scope="session")
def run(edited):
    study = Study(edited)
    return Run.prepare(study, "taxi", ["qcogni", "q-learning"], 20).train(study)
