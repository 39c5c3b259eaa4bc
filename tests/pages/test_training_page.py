from dataclasses import replace

import pytest

from qcogni.agents import deep
from qcogni.study.runs import Run
from qcogni.study.study import Study


def text(app):
    parts = [*app.markdown, *app.caption, *app.info, *app.warning, *app.error]
    return " ".join(part.value for part in parts).replace("\\", "")


def finish(app):
    if "training" in app.session_state:
        assert app.session_state["training"][1].done.wait(170)
    app.run()
    assert not app.exception
    assert not app.error
    return app


def train(app, env, episodes):
    app.selectbox("env").set_value(env).run()
    app.number_input(f"episodes in {env}").set_value(episodes)
    return finish(app.button("start").click().run())


@pytest.fixture
def idle(open_page):
    return open_page("Training", trained=True, watch=False)


def test_opened_first_it_trains_on_the_streets_and_answers_in_a_sentence(open_page):
    app = finish(open_page("Training", watch=False, **{"episodes in streets": 200}))
    assert "After 200 episodes in Astoria" in text(app)
    assert "**Q-Cogni** takes the best possible route from **100%** of starts" in text(app)
    table, [run] = app.table[0].value, app.session_state["runs"]
    assert list(table["Agent"]) == ["Q-Cogni", "Q-learning"]
    steps = sum(trial.env_steps for trial in run.by_agent["qcogni"]) / 3
    assert list(table.iloc[0][["Steps", "With the walk"]]) == [f"{steps:,.0f}", f"{steps + 20_000:,.0f}"]


def test_runs_are_kept_overlaid_and_marked_stale(idle):
    assert "Nothing has been trained in Street map yet" in text(idle)
    app = train(idle, "taxi", 50)
    app.number_input("learning_rate").set_value(0.5).run()
    assert "Run 1 is stale: you have changed the settings" in text(app)
    train(app, "taxi", 60)
    assert not app.warning
    assert list(app.table[0].value["Run"]) == ["2", "2", "1", "1"]
    assert "learning rate 0.5" in text(app)
    assert "It differs from run 2 in the settings" in text(app)
    for axis in ("steps", "steps with walk", "seconds"):
        assert (
            "(log scale)"
            in app.segmented_control("axis").set_value(axis).run().get("vega_lite_chart")[0].proto.spec
        )
    app.pills[0].set_value([1]).run()
    assert "After 50 episodes" in text(app)
    assert "Choose a run to show" in text(app.pills[0].set_value([]).run())


def test_a_registered_environment_is_judged_by_its_mean_reward(idle):
    idle.multiselect("agents").set_value(["qcogni", "qcogni-printed"])
    idle.number_input("seeds").set_value(1)
    app = train(idle, "rainy-taxi", 1)
    assert "The best possible is 3.95" in text(app)
    assert "100 sampled episodes" in text(app)
    assert "Optimal" not in app.table[0].value


def test_a_run_from_an_environment_that_is_not_here_can_still_be_seen(open_page):
    run = Run.prepare(Study(), "taxi", ["qcogni"], 20).train(Study())
    app = open_page("Training", runs=(replace(run, env="gone", title="*Gone*", optimum=None),))
    assert "the best possible reward is not known" in text(app)
    assert r"\*Gone\*" in " ".join(part.value for part in app.markdown)
    assert "no environment called 'gone'" in text(app.button("start").click().run())


def test_deep_agents_are_offered_only_when_installed(open_page, monkeypatch):
    monkeypatch.setattr(deep, "installed", lambda: False)
    app = open_page("Training", trained=True)
    assert app.multiselect("agents").options == ["Q-Cogni", "Q-learning", "Algorithm 2 as printed"]
    assert "Choose at least one agent" in text(app.multiselect("agents").set_value([]).run())
    assert app.button("start").disabled


@pytest.mark.skipif(not deep.installed(), reason="needs the deep extra")
def test_deep_agents_train_beside_the_others(idle):
    idle.multiselect("agents").set_value(["qcogni", "double-dqn", "ppo"])
    idle.number_input("seeds").set_value(1)
    table = train(idle, "taxi", 2).table[0].value
    assert list(table["Agent"]) == ["Q-Cogni", "Double DQN", "PPO"]
    assert list(table["Steps"][1:]) == list(table["With the walk"][1:])
    assert "train only on" in text(idle.selectbox("env").set_value("rainy-taxi").run())
