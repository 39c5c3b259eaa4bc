"""The stored results, the verdicts and the command."""

import importlib.util
import json
import os
from dataclasses import asdict
from pathlib import Path

import pytest
from msgspec.structs import replace

from qcogni.agents import deep
from qcogni.agents.agent import Agent
from qcogni.agents.deep_settings import DEEP_SETTINGS, PpoSettings
from qcogni.agents.settings import Settings
from qcogni.cli import main
from qcogni.experiments import records, run
from qcogni.experiments.claims import claims
from qcogni.experiments.course import taxi_course
from qcogni.experiments.learning import SHORT_WALK, deep_run
from qcogni.experiments.own import load_own
from qcogni.experiments.records import EXPERIMENTS
from qcogni.experiments.results import Search, Tally
from qcogni.experiments.tuning import SPACES, Budget, tune

needs_extra = pytest.mark.skipif(
    not (deep.installed() or os.environ.get("CI")), reason="needs the deep extra"
)


def verdict(known, words):
    (found,) = [claim.verdict for claim in claims(known) if words in claim.claim]
    return found


def changed(name, **fields):
    known = records.stored()
    return known | {name: replace(known[name], result=replace(known[name].result, **fields))}


def test_every_experiment_has_a_stored_full_run_that_says_how_it_was_made():
    known, problems = records.load(records.STORED)
    assert not problems and list(known) == list(EXPERIMENTS) == list(run.RUNNERS)
    for record in known.values():
        assert (
            record.origin == "stored full run"
            and record.seeds
            and record.hardware
            and record.versions["numpy"]
        )
    assert [grid.side for grid in known["scale"].result.grids] == [8, 16, 32, 64, 128, 256, 512]
    assert (known["new-york"].result.trips, known["new-york"].result.episodes) == (615, 100_000)
    chosen_on = {seed for name in ("tuning", "outside-tuning", "discovery") for seed in known[name].seeds}
    assert not chosen_on & {seed for name in ("learning", "deep", "outside") for seed in known[name].seeds}
    assert [walk.all_shortcuts for walk in known["discovery"].result.walks if walk.steps == SHORT_WALK] == [1]


def test_the_deep_agents_default_to_their_tuned_settings():
    for kind, settings in DEEP_SETTINGS.items():
        assert asdict(settings()) == pytest.approx(
            records.stored()["tuning"].result.agents[kind].settings, rel=0.01
        )


def test_the_results_page_in_the_docs_is_current(capsys):
    assert main(["reproduce", "--stored"]) == 0
    page = Path(__file__).parents[2] / "docs" / "results.md"
    assert page.read_text(encoding="utf-8") == capsys.readouterr().out, (
        "qcogni reproduce --stored > docs/results.md"
    )


@pytest.mark.parametrize(
    ("ratio", "expected"), [(0.9, "not supported"), (9.9, "confirmed"), (10.1, "exceeded")]
)
def test_the_efficiency_verdict_follows_the_best_baseline(ratio, expected):
    known = records.stored()

    def with_steps(name, key, steps):
        entries = known[name].result.entries
        entries[key].reaches[:] = [
            replace(reach, reached=True, steps=steps) for reach in entries[key].reaches
        ]

    with_steps("learning", "qcogni", 100)
    with_steps("deep", "ppo", round(100 * ratio))
    assert verdict(known, "learns Taxi more efficiently") == expected


@pytest.mark.parametrize(
    ("tally", "equal_or_better", "shorter"),
    [
        (Tally(172, 351, 92, 0), "confirmed", "confirmed"),  # the paper's own figures
        (Tally(0, 615, 0, 0), "exceeded", "not supported"),
        (Tally(0, 500, 0, 115), "not supported", "not supported"),
    ],
)
def test_the_new_york_verdicts_follow_the_routes(tally, equal_or_better, shorter):
    known = changed("new-york", against={"dijkstra": tally, "fewest-hops": tally})
    assert (verdict(known, "On 85%"), verdict(known, "On 28%")) == (equal_or_better, shorter)


def test_the_scale_verdict_turns_when_search_is_slower():
    *grids, large = records.stored()["scale"].result.grids
    for seconds, expected in ((1e-9, "not supported"), (1e9, "confirmed")):
        methods = dict.fromkeys(large.methods, Search(seconds, 1)) | {"qcogni": large.methods["qcogni"]}
        assert (
            verdict(changed("scale", grids=[*grids, replace(large, methods=methods)]), "On large grids")
            == expected
        )


def test_quick_mode_needs_no_extra_and_repeats_the_stored_seeds(monkeypatch, capsys, qcogni_home):
    find = importlib.util.find_spec
    extras = ("torch", "stable_baselines3", "optuna")
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *more: None if name in extras else find(name, *more)
    )
    monkeypatch.setattr(
        run, "RUNNERS", {name: runner._replace(quick_seeds=1) for name, runner in run.RUNNERS.items()}
    )
    monkeypatch.setattr(run.new_york, "EPISODES", 1000)
    assert main(["reproduce", "--json"]) == 0
    printed, stored = json.loads(capsys.readouterr().out), records.stored()
    own, problems = records.load(qcogni_home / "evidence")
    assert not problems and set(own) == {name for name, about in EXPERIMENTS.items() if about.quick}
    assert len(printed["claims"]) == len(claims(stored))
    assert printed["claims"][0]["origin"] == "your quick run and stored full run"
    for name in ("learning", "ablations"):
        for key, entry in own[name].result.entries.items():
            assert entry.reaches[0].steps == stored[name].result.entries[key].reaches[0].steps, key
    city = own["new-york"].result
    assert city.against["dijkstra"] == Tally(0, 615, 0, 0) and city.random_pairs > 0 and city.same_graph
    assert all(
        contest.entries["qcogni"].reaches[0].reached for contest in own["outside"].result.contests.values()
    )

    assert main(["reproduce", "--only", "deep"]) == 2
    assert "needs torch and stable_baselines3" in capsys.readouterr().err


def test_one_experiment_goes_where_it_is_told(tmp_path, capsys, qcogni_home):
    assert main(["reproduce", "--only", "conditions", "--output", str(tmp_path / "out")]) == 0
    assert "Of 1 claim:" in capsys.readouterr().out
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["conditions.json"]
    assert not (qcogni_home / "evidence").exists()


def test_bad_requests_are_refused_before_any_wait(tmp_path, capsys):
    (tmp_path / "file").write_text("mine")
    for flags, words in (
        (["--map", str(tmp_path / "none.graphml")], "does not exist"),
        (["--output", str(tmp_path / "file")], "cannot be written"),
        (["--stored", "--output", "x"], "runs nothing"),
    ):
        assert main(["reproduce", *flags]) == 2
        assert words in (said := capsys.readouterr().err) and "starting" not in said
    assert (tmp_path / "file").read_text() == "mine"


def test_a_damaged_result_is_left_out_with_a_sentence(tmp_path):
    good = json.loads((records.STORED / "scale.json").read_text())
    damaged = [
        b"",
        b"\xff",
        b"[]",
        *(json.dumps(good | part).encode() for part in ({"seeds": []}, {"result": {"grids": []}})),
    ]
    for content in damaged:
        (tmp_path / "scale.json").write_bytes(content)
        found, (problem,) = load_own(tmp_path)
        assert not found and "scale.json cannot be read" in problem


@needs_extra
def test_tuning_improves_on_its_first_trial_and_reports_settings_that_repeat_it():
    course, told = taxi_course(), []
    found = tune(course, "q-learning", Budget(60, 8, 1, 200_000), told.append)
    assert (
        found.trials == len(told) == 8 and found.reached and set(found.settings) == set(SPACES["q-learning"])
    )
    assert found.steps == min(float(line.split(": ")[1].split()[0].replace(",", "")) for line in told)
    agent = Agent("q-learning", course.env.task, None, Settings(**found.settings), seed=1000)
    assert course.passes(course.score(agent.train(course.env, 10**6, most_steps=int(found.steps))))
    for kind in deep.DEEP_AGENTS:  # a spent budget ends the search
        found = tune(course, kind, Budget(0, 5, 2, 300), told.append)
        assert (found.trials, found.reached) == (1, False)


@needs_extra
@pytest.mark.parametrize("most_steps", [300, 900])
def test_a_deep_run_ends_its_episodes_before_or_after_the_last_checkpoint(most_steps):
    course = taxi_course()
    agent, alone = (deep.DeepAgent("ppo", course.env.task, PpoSettings(rollout=256)) for _ in range(2))
    reach, end = deep_run(course, agent, 3, most_steps)
    assert (reach.reached, reach.steps) == (False, most_steps)
    assert end.log.tolist() == alone.train(course.env, 3).episodes.tolist()
