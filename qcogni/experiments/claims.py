"""Each claim of the paper beside what was measured. Every verdict follows from the results by the rule stated."""

from collections.abc import Iterator

from qcogni.experiments.figures import BASELINES, Lead, best_baseline, growth, spent, taxi_entries
from qcogni.experiments.records import Records
from qcogni.experiments.results import Discovery, Outside
from qcogni.experiments.route_claims import new_york_claims, scale_claims
from qcogni.experiments.summary import at_the_end, cost
from qcogni.experiments.verdicts import Claim, judge
from qcogni.words import listed, share

OURS = (
    "Q-Cogni here is our agent. It keeps the paper's discovery and inference, and also remembers its moves and shares "
    "them between targets. The paper's Algorithm 2, as printed, has a row of its own."
)
#: Claims that no run can settle.
UNTESTED = (
    "Three claims get no verdict, because no run here can settle them: that the method is the first of its kind, "
    "that people find it easier to understand than the alternatives, and that it copes with hidden variables."
)
_PAPER_WALK = 500_000
_TAXI = ("learning", "deep")


def claims(records: Records) -> list[Claim]:
    return [
        *_learning(records),
        *_parts(records),
        *_discovery(records["discovery"].result, len(records["discovery"].seeds)),
        *scale_claims(records["scale"].result),
        *new_york_claims(records["new-york"].result, records["conditions"].result),
        *_outside(records["outside"].result),
    ]


def _learning(records: Records) -> Iterator[Claim]:
    entries = taxi_entries(records)
    ours, default, printed = (entries[key] for key in ("qcogni", "qcogni-default-walk", "qcogni-printed"))
    best, four = best_baseline(entries), [ours, *(entries[key] for key in BASELINES)]
    lead = Lead.of(ours, best)
    yield Claim(
        "5.1",
        "Q-Cogni learns Taxi more efficiently than Q-learning, Double DQN and PPO.",
        f"Steps to get within 1% of optimal: {spent(ours)}, against {spent(best)} for the best tuned baseline, "
        f"{best.label}. That is {lead} steps.",
        "Confirmed with fewer steps than the best baseline; exceeded with 10× fewer.",
        judge(lead.ratio > 1, lead.ratio >= 10),
        _TAXI,
    )
    short, long = (Lead.of(entry, best, walk=True) for entry in (ours, default))
    yield Claim(
        "3.2",
        "It needs fewer samples. Here we also count the random walk, which the paper leaves out.",
        f"With a walk of {ours.walk_steps:,} steps: {short} steps than {best.label}. With the default walk of "
        f"{default.walk_steps:,}: {long}. The paper's own walk is {_PAPER_WALK:,} steps.",
        "Confirmed with fewer steps, the short walk counted; exceeded if also with the default walk.",
        judge(short.ratio > 1, long.ratio > 1),
        _TAXI,
    )
    optimal = {entry.label: at_the_end(entry, "optimal_share").value for entry in four}
    best_share = optimal.pop(ours.label)
    yield Claim(
        "1",
        "Q-Cogni learns an optimal policy.",
        f"After 1,000 episodes it is optimal from {share(best_share)} of Taxi's 300 starts.",
        "Confirmed if that is all of them.",
        judge(best_share == 1),
        ("learning",),
    )
    yield Claim(
        "1",
        "Its policies are better than those of the other three.",
        f"Optimal starts after 1,000 episodes, against Q-Cogni's {share(best_share)}: "
        f"{listed(f'{label} {share(value)}' for label, value in optimal.items())}.",
        "Confirmed if it is optimal from more starts than each of them.",
        judge(best_share > max(optimal.values())),
        _TAXI,
    )
    late = {entry.label: at_the_end(entry, "late_return").value for entry in four}
    yield Claim(
        "5.1",
        "All four methods earn a similar reward by the end of 1,000 episodes.",
        "Reward over the last 100 episodes, exploration included: "
        f"{listed(f'{label} {value:.1f}'.replace(' -', ' −') for label, value in late.items())}.",
        "Confirmed if they lie within 5 points, a quarter of a delivery's reward.",
        judge(max(late.values()) - min(late.values()) <= 5),
        _TAXI,
    )
    spread = {entry.label: at_the_end(entry, "late_spread").value for entry in four}
    yield Claim(
        "5.1",
        "Q-Cogni trains more stably than the other three.",
        "Standard deviation of the reward over the last 500 episodes, exploration included: "
        f"{listed(f'{label} {value:.1f}' for label, value in spread.items())}.",
        "Confirmed if Q-Cogni's is the lowest.",
        judge(spread.pop(ours.label) < min(spread.values())),
        _TAXI,
    )
    solved = at_the_end(printed, "optimal_share").value
    yield Claim(
        "3.3",
        "Algorithm 2, which multiplies every reward by p, learns the optimal policy sooner than Q-learning.",
        f"As printed and tuned, it is optimal from {share(solved)} of starts after 1,000 episodes. Steps to get "
        f"within 1%: {spent(printed)}, against {spent(entries['q-learning'])}. Our Q-Cogni departs from it.",
        "Confirmed with fewer steps than tuned Q-learning.",
        judge(Lead.of(printed, entries["q-learning"]).ratio > 1),
        ("learning",),
    )


def _parts(records: Records) -> Iterator[Claim]:
    entries = records["ablations"].result.entries
    lead = Lead.of(entries["all"], entries["none"])
    yield Claim(
        "3.2",
        "The causal structure is what makes it learn from fewer steps.",
        f"With the shortcuts that the graph earns it needs {lead} steps than with sub-goals alone. Sharing moves "
        f"between targets, which we add to the paper, gets there alone in {spent(entries['only-share'])} steps.",
        "Confirmed if the shortcuts together halve the steps.",
        judge(lead.ratio >= 2),
        ("ablations",),
    )
    yield Claim(
        "3.2",
        "Inferring the action from the network cuts exploration short.",
        f"Steps with inference as the only shortcut: {spent(entries['only-infer'], interval=True)}. "
        f"With none: {spent(entries['none'], interval=True)}.",
        "Confirmed if its interval lies wholly below the other.",
        judge(cost(entries["only-infer"]).clearly_below(cost(entries["none"]))),
        ("ablations",),
    )
    unordered, plain = cost(entries["no-order"]), cost(entries["q-learning"])
    yield Claim(
        "3.3",
        "Without the order of the sub-goals it is slower, but still beats a traditional agent.",
        f"Steps without the order: {spent(entries['no-order'], interval=True)}. "
        f"Q-learning: {spent(entries['q-learning'], interval=True)}.",
        "Confirmed if its interval lies wholly below Q-learning's.",
        judge(unordered.clearly_below(plain)),
        ("ablations",),
    )


def _discovery(found: Discovery, seeds: int) -> Iterator[Claim]:
    failing = [walk.steps for walk in found.walks if walk.true_graph < 1]
    enough = min((walk.steps for walk in found.walks if walk.steps > max(failing, default=0)), default=None)
    yield Claim(
        "5.1",
        f"NOTEARS finds Taxi's causal graph from {_PAPER_WALK:,} random steps, given only their time order.",
        f"The true graph on all {seeds} seeds, from {enough:,} steps on. Our loss is logistic, and our walk is "
        "short episodes that begin at a passenger or a destination."
        if enough
        else "Even the longest walk missed the true graph on some seeds.",
        "Confirmed if every seed finds it; exceeded from a tenth of the steps.",
        judge(enough is not None, enough is not None and enough <= _PAPER_WALK / 10),
        ("discovery",),
    )
    wrong = found.wrong_edges
    yield Claim(
        "3.1",
        "Data and an expert's constraints together give a better graph than either alone.",
        f"Wrong edges: {wrong['both']:.1f} with both, {wrong['data']:.1f} from data alone, and "
        f"{wrong['constraints']:.1f} by taking every edge that time order allows.",
        "Confirmed if both together leave the fewest.",
        judge(wrong["both"] < min(wrong["data"], wrong["constraints"])),
        ("discovery",),
    )
    power, cells = growth(found.cover_steps), max(found.cover_steps)
    yield Claim(
        "3.1",
        "The steps that a random walk needs to visit every state grow like a logarithm.",
        f"They grow as the cells to the power {power:.2f}: {found.cover_steps[cells]:,.0f} steps for {cells:,} "
        "cells. Discovery does not need every state.",
        "Confirmed if the power is below 0.5.",
        judge(power < 0.5),
        ("discovery",),
    )
    steps = found.decisions
    yield Claim(
        "5.1",
        "At each step it gives the probability that its action achieves the sub-goal.",
        f"It does for {steps.with_probability:,} of {steps.total:,} decisions, from all of Taxi's starts, with a "
        f"Brier score of {steps.brier:.3f} (0 is perfect).",
        "Confirmed if every decision has one, and the score is below 0.01.",
        judge(steps.with_probability == steps.total and steps.brier < 0.01),
        ("discovery",),
    )
    yield Claim(
        "5.2",
        "Those causal probabilities explain why one road is preferred to another.",
        f"They single out the chosen action in {share(steps.singled_out / steps.total)} of decisions. A move has no "
        "chance of achieving a sub-goal by itself, so its reason is the remembered distance.",
        "Confirmed if they single it out in most decisions.",
        judge(2 * steps.singled_out > steps.total),
        ("discovery",),
    )


def _outside(found: Outside) -> Iterator[Claim]:
    for contest in found.contests.values():
        ours, theirs = contest.entries["qcogni"], contest.entries["q-learning"]
        lead = Lead.of(ours, theirs)
        yield Claim(
            "6",
            f"The method is domain-agnostic: it should also work in {contest.title}.",
            f"Steps to get within {share(contest.tolerance)} of value iteration: Q-Cogni {spent(ours)}, tuned "
            f"Q-learning {spent(theirs)}. That is {lead} steps, or {Lead.of(ours, theirs, walk=True)} "
            f"with its walk of {ours.walk_steps:,}.",
            "Confirmed with fewer agent steps; exceeded with 3× fewer.",
            judge(lead.ratio > 1, lead.ratio >= 3),
            ("outside",),
        )
