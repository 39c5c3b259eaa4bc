"""``qcogni train``."""

import argparse
from dataclasses import asdict, fields

from qcogni.agents.agent import ENDINGS, Agent
from qcogni.agents.settings import AGENTS, Settings
from qcogni.commands.common import Output, add_env, add_graph, add_trips, say, study_from, whole_number
from qcogni.routing.evaluation import evaluate

_RANDOM_TRIPS = 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_env(parser)
    parser.add_argument("--agent", choices=AGENTS, default="qcogni", help="default: qcogni")
    parser.add_argument("--episodes", type=whole_number(1), default=1000, help="default: 1,000")
    add_trips(parser)
    add_graph(parser)
    for setting in fields(Settings):
        parser.add_argument(
            f"--{setting.name.replace('_', '-')}",
            type=int if setting.type is int else float,
            default=setting.default,
            help=f"default: {setting.default or 'set by the environment'}",
        )


def run(args: argparse.Namespace) -> Output:
    settings = Settings(**{setting.name: getattr(args, setting.name) for setting in fields(Settings)})
    if args.map and not (args.trips or args.random_trips):
        args.random_trips = _RANDOM_TRIPS  # the sample's trips need not lie on this map
    study = study_from(args)
    env, causal = study.env(args.env), args.agent != "q-learning"
    agent = Agent(
        args.agent, env.task, study.model(args.env).shortcuts if causal else None, settings, seed=args.seed
    )
    say(f"Training {AGENTS[args.agent]} in {env.task.title} ...")
    agent.train(env, args.episodes)
    assert agent.ending
    exam = study.exam(args.env)
    score, optimum, walk = evaluate(agent, env, exam), float(exam.optimum.mean()), args.steps if causal else 0
    text = (
        f"{AGENTS[args.agent]} played {len(agent.episodes):,} episodes: {agent.env_steps:,} steps in "
        f"{agent.train_seconds:.3f} s{f', after a discovery walk of {walk:,} steps' if walk else ''}. "
        f"It stopped because {ENDINGS[agent.ending]}.\n"
        f"From {len(exam.starts):,} {'sampled ' if exam.sampled else ''}starts its greedy policy delivers "
        f"{score.delivered_share:.1%} and is optimal on {score.optimal_share:.1%}. "
        f"Mean return: {score.mean_return:,.2f} {env.task.reward_unit}, of a possible {optimum:,.2f}."
    )
    data = {
        "returns": agent.episodes["return"].tolist(),
        "env_steps": agent.env_steps,
        "walk_steps": walk,
        "train_seconds": agent.train_seconds,
        "ending": agent.ending,
        **asdict(score),
        "optimal_return": optimum,
        "starts": len(exam.starts),
    }
    return Output(data, text)
