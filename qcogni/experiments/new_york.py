"""Section 5.3: trips on a street map, with the graph that was discovered in Taxi-v4."""

import itertools

import numpy as np
import pandas as pd

from qcogni.agents.agent import Agent
from qcogni.agents.settings import Settings
from qcogni.city.streets import StreetMap
from qcogni.city.trips import Trips, random_trips
from qcogni.envs.streets import StreetTaxiEnv
from qcogni.envs.taxi import TaxiEnv
from qcogni.envs.walk import DEFAULT_STEPS
from qcogni.experiments.ablations import keeping
from qcogni.experiments.plan import Plan
from qcogni.experiments.results import NewYork, Rival, Tally
from qcogni.pipeline import fit_model, learn_model
from qcogni.routing.comparison import Comparison
from qcogni.routing.evaluation import TIE_M
from qcogni.study.study import Study

TRIPS = 615
EPISODES = 100_000
_AGENTS = 4  # Q-Cogni, and three kinds of Q-learning
#: Every reward is a cost, so a table of zeros explores by itself, and random actions only waste steps.
_Q_LEARNING = Settings(learning_rate=1.0, epsilon=0.0, epsilon_min=0.0)
_MOST_STEPS = 10**12  # so that only the episodes, or the memory budget, end training


def fingerprint(study: Study) -> str:
    return study.streets.fingerprint + study.trips.fingerprint


def draw_trips(streets: StreetMap, loaded: Trips, seed: int) -> Trips:
    """`TRIPS` different rows of ``loaded`` or, where it has fewer, all of them and then random pairs."""
    rows = np.sort(np.random.default_rng([seed, TRIPS]).permutation(loaded.kept)[:TRIPS])
    extra = random_trips(streets, TRIPS - len(rows), seed=seed)
    return Trips(
        pd.concat([loaded.table.iloc[rows], extra.table], ignore_index=True), TRIPS, {}, loaded.source
    )


def new_york(plan: Plan) -> NewYork:
    """As in the paper, agents train once, on random trips, and then drive the drawn trips without learning."""
    study, seed = plan.study, plan.seeds[0]
    streets = study.streets
    drawn, taken = draw_trips(streets, study.trips, seed), min(study.trips.kept, TRIPS)
    real = 0 if study.choices.data.random_trips else taken
    anywhere, exam = StreetTaxiEnv(streets), StreetTaxiEnv(streets, drawn, seed=seed)
    local = learn_model(anywhere, seed=seed).network
    structure = learn_model(TaxiEnv(), seed=seed).network.structure
    model = fit_model(anywhere.task, structure, local.patterns)

    turns = itertools.count()

    def trained(label: str, agent: Agent, env: StreetTaxiEnv) -> Comparison:
        turn = next(turns)

        def progress(_: Agent) -> None:
            played = len(agent.episodes)
            plan.tell(f"{label}: episode {played:,} of {EPISODES:,}", (turn + played / EPISODES) / _AGENTS)

        progress(agent)
        agent.train(env, EPISODES, most_steps=_MOST_STEPS, progress=progress)
        return Comparison(agent, exam)

    ours = trained("Q-Cogni", model.agent(seed=seed), anywhere)
    rivals = {}
    for key, label, kind, env in (
        ("q-learning", "Q-learning", "q-learning", anywhere),
        ("rehearsed", "Q-learning, trained on these very trips", "q-learning", exam),
        ("sub-goals", "Q-learning with sub-goals", "qcogni", anywhere),
    ):
        theirs = trained(label, keeping((), model).agent(kind, _Q_LEARNING, seed=seed), env)
        extra = theirs.metres - np.nan_to_num(ours.metres, nan=np.inf)
        tests = extra < -TIE_M, np.abs(extra) <= TIE_M, extra > TIE_M, ~theirs.delivered
        tally = Tally(*(int(test.sum()) for test in tests))
        rivals[key] = Rival(label, len(theirs.agent.episodes), theirs.agent.env_steps, tally)
    return NewYork(
        map=streets.name,
        junctions=streets.junctions,
        streets=streets.streets,
        source=study.choices.data.describe_trips(study.trips),
        fingerprint=fingerprint(study),
        real_trips=real,
        zone_trips=int(drawn.table["drawn"][:real].sum()),
        random_pairs=TRIPS - real,
        episodes=EPISODES,
        steps=ours.agent.env_steps,
        walk_steps=DEFAULT_STEPS,
        same_graph=structure.pairs == local.structure.pairs,
        shortcuts_earned=len(model.shortcuts.earned),
        shortcuts_possible=len(model.shortcuts.summary),
        against={method: Tally(*ours.verdict(method)) for method in ("dijkstra", "fewest-hops")},
        rivals=rivals,
    )
