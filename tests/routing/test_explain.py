"""Every number in a step's table and sentence is the one that the agent decided on."""

import html
import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.special import softmax

from qcogni.agents.learner import Rule
from qcogni.causal.constraints import Constraints
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.taxi import TaxiEnv
from qcogni.envs.walk import random_walk
from qcogni.pipeline import learn_model
from qcogni.report.steps import itinerary, step_table
from qcogni.routing.drives import drive
from qcogni.routing.explain import explain, fold
from qcogni.routing.names import compass, exit_names
from qcogni.words import amount, share

PARENTS = {"picked_up": ("at_pickup", "pickup"), "delivered": ("at_destination", "carrying", "dropoff")}


def steps_of(model, agent, env, start):
    played = next(agent.play(env, np.array([start])))
    return explain(model.shortcuts, env, played.decisions, played.worth)


def cells(step):
    rows = re.findall(r"<tr class.*?</tr>", step_table(step), re.S)
    return [
        [html.unescape(re.sub("<.*?>", "", cell)) for cell in re.findall("<td.*?</td>", row, re.S)]
        for row in rows
    ]


def numbers(text):
    return [float(found.replace(",", "")) for found in re.findall(r"([\d,.]+) m\b", text)]


@pytest.mark.parametrize("trip", range(8))
def test_every_number_is_the_one_decided_on(nootdorp, as_networkx, trip):
    """Drives the trip again through Gymnasium's interface, and recounts the walk."""
    env, model, agent = nootdorp
    streets, start = env.streets, env.world.starts[trip]
    walk = dict(zip(env.task.variables, random_walk(env).T, strict=True))
    to_target = [
        nx.shortest_path_length(as_networkx(streets), target=end, weight="weight") for end in start[1:]
    ]
    live = StreetTaxiEnv(streets)
    sight = live.reset(options={"start": start})[1]["sight"]
    for at, step in enumerate(steps_of(model, agent, env, start)):
        action = agent.act(sight, first=at == 0)
        worth = agent.learner.worth.copy()
        known = [option for option in step.options if not np.isnan(worth[option.action])]
        assert (step.place, step.chosen.action) == (sight.place, action)
        assert [option.cost for option in known] == [-worth[option.action] for option in known]
        assert [option.preference for option in known] == pytest.approx(
            softmax([-o.cost / 50 for o in known])
        )
        assert step.chosen.extra == 0

        goal = env.task.goal_names[step.goal]
        for option, row in zip(step.options, cells(step), strict=True):
            given = env.task.state_values(sight.context) | {
                name: name == env.task.actions[option.action] for name in env.task.actions
            }
            alike = np.all([walk[parent] == given[parent] for parent in PARENTS[goal]], axis=0)
            assert row[:2] == [option.label, f"{share(walk[goal][alike].mean())} ({alike.sum():,})"]
            if option not in known:
                assert row[2:] == ["–", "–", "–", "Ruled out"]
                continue
            assert row[2:5] == [
                amount(option.cost),
                f"+{amount(option.cost - step.chosen.cost)}",
                share(option.preference),
            ]
            if option.street is not None:
                true = streets.length_m[option.street] + to_target[step.goal][streets.head[option.street]]
                assert option.cost == pytest.approx(true, abs=0.05)

        costs = sorted(option.cost for option in known)
        if step.rule == Rule.NEAREST:
            said = [costs[0], *(cost - costs[0] for cost in costs[1:2] if cost - costs[0] > 0.1)]
            assert numbers(step.sentence) == pytest.approx(said, abs=0.5)
        else:
            assert f"100% likely here, from {step.chosen.effect.count:,} such steps" in step.sentence
        *_, terminated, _, info = live.step(action)
        sight = info["sight"]
    assert terminated


def test_a_line_says_why_pickup_and_dropoff_are_idle():
    env = TaxiEnv()
    model = learn_model(env)
    steps = steps_of(model, model.agent().train(env), env, (12, 0, 4))
    assert steps[0].idle == (
        "“Try to pick up” is 0% here: it needs “A passenger waits here”.",
        "“Try to drop off” is 0% here: it needs “At the destination” and “Passenger on board”.",
    )
    assert steps[-2].idle[1] == "“Try to drop off” is 0% here: it needs “At the destination”."


def test_an_agent_without_its_shortcuts_gives_other_reasons():
    env = TaxiEnv()
    model = learn_model(env, Constraints(tiers=env.task.tiers, tabu_edges=(("at_pickup", "picked_up"),)))
    steps = steps_of(model, model.agent().train(env), env, (12, 0, 4))
    assert steps[0].rule == Rule.BEST_Q and "by its Q-values" in steps[0].sentence
    assert "cannot tell what brings about “Passenger picked up”" in steps[0].idle[0]


def test_runs_along_one_street_fold(nootdorp):
    env, model, agent = nootdorp
    steps = steps_of(model, agent, env, env.world.starts[0])
    runs = fold(steps)
    assert [at for run in runs for at in run] == list(range(len(steps))) and len(runs) < len(steps)
    for run in runs:
        assert len({env.streets.names[steps[at].chosen.street or 0] for at in run}) == 1
    driven = next(drive(agent, env, env.world.starts[0]))
    assert sum(step.metres for step in steps if step.goal) == pytest.approx(driven.metres)


def test_exits_have_different_names_and_true_directions(nootdorp):
    streets = nootdorp[0].streets
    assert all(
        len(set(names)) == len(names) for names in (exit_names(streets, j) for j in range(streets.junctions))
    )
    for street, (tail, head) in enumerate(zip(streets.tail, streets.head, strict=True)):
        for word, axis, sign in (
            ("north", "lat", 1),
            ("south", "lat", -1),
            ("east", "lon", 1),
            ("west", "lon", -1),
        ):
            if word in compass(streets, street):
                assert sign * (getattr(streets, axis)[head] - getattr(streets, axis)[tail]) > 0


def test_street_names_stay_text(nootdorp):
    env, model, agent = nootdorp
    hostile = StreetTaxiEnv(
        replace(env.streets, names=('"><img src=x onerror=alert(1)>',) * env.streets.streets)
    )
    shown = itinerary(steps_of(model, agent, hostile, env.world.starts[0]), tables=True)
    assert "<img" not in shown and "&lt;img src=x" in shown
