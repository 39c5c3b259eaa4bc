"""``qcogni train``."""

import argparse
import math
from dataclasses import asdict, fields
from typing import Any

from qcogni.agents.deep import DEEP_AGENTS
from qcogni.agents.settings import ENDINGS, Settings
from qcogni.commands.common import Output, add_env, add_graph, add_trips, say, study_from, whole_number
from qcogni.errors import InputError
from qcogni.routing.evaluation import PLAYED_EPISODES, evaluate
from qcogni.study.environments import ENVIRONMENTS
from qcogni.study.runs import AGENT_TITLES, new_agent, uses_walk
from qcogni.words import counted, share

_RANDOM_TRIPS = 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_env(parser)
    parser.add_argument("--agent", choices=AGENT_TITLES, default="qcogni", help="default: qcogni")
    parser.add_argument("--episodes", type=whole_number(1), default=1000, help="default: 1,000")
    add_trips(parser)
    add_graph(parser)
    for setting in fields(Settings):
        parser.add_argument(
            f"--{setting.name.replace('_', '-')}",
            type=int if setting.type is int else float,
            default=setting.default,
            help=f"default: {'set by the environment' if setting.default is None else setting.default}",
        )


def run(args: argparse.Namespace) -> Output:
    settings = Settings(**{setting.name: getattr(args, setting.name) for setting in fields(Settings)})
    if args.agent in DEEP_AGENTS and settings != Settings():
        raise InputError(
            f"{DEEP_AGENTS[args.agent]} has its own settings. Leave out the flags for Q-learning's."
        )
    if args.map and not (args.trips or args.random_trips):
        args.random_trips = _RANDOM_TRIPS  # the sample's trips need not lie on this map
    study = study_from(args)
    env: Any = study.env(args.env)  # `new_agent` refuses an agent that cannot act in it
    agent, title = new_agent(study, args.env, args.agent, settings, args.seed), AGENT_TITLES[args.agent]
    say(f"Training {title} in {env.task.title} ...")
    agent.train(env, args.episodes)
    assert agent.ending
    exam = study.exam(args.env)
    score, optimum, walk = evaluate(agent, env, exam), exam.best_mean, args.steps * uses_walk(args.agent)
    optimal = None if math.isnan(score.optimal_share) else score.optimal_share
    starts, sampled = len(exam.starts), exam.sampled
    if args.agent == "qcogni-printed" and args.env not in ENVIRONMENTS:
        starts, sampled = PLAYED_EPISODES, True
    text = (
        f"{title} played {counted(len(agent.episodes), 'episode')}: {agent.env_steps:,} steps in "
        f"{agent.train_seconds:.3f} s{f', after a discovery walk of {walk:,} steps' if walk else ''}. "
        f"It stopped because {ENDINGS[agent.ending]}.\n"
        f"From {counted(starts, 'sampled start' if sampled else 'start')} its greedy policy "
        f"succeeds {share(score.delivered_share)} of the time"
        f"{'' if optimal is None or env.task.random else f' and is optimal on {share(optimal)}'}. "
        f"Mean return: {score.mean_return:,.6g} {env.task.reward_unit}"
        f"{'' if optimum is None else f', of a possible {optimum:,.6g}'}."
    )
    data = {
        "returns": agent.episodes["return"].tolist(),
        "env_steps": agent.env_steps,
        "walk_steps": walk,
        "train_seconds": agent.train_seconds,
        "ending": agent.ending,
        **asdict(score),
        "optimal_share": optimal,
        "optimal_return": optimum,
        "starts": starts,
    }
    return Output(data, text)
