"""The results as sentences and tables, the same on the page and on the command line."""

from collections.abc import Mapping
from typing import NamedTuple

from qcogni.experiments.figures import (
    BASELINES,
    SEARCHES,
    Lead,
    best_baseline,
    duration,
    memory,
    points,
    shares,
    spent,
    taxi_entries,
    times,
)
from qcogni.experiments.records import EXPERIMENTS, Records
from qcogni.experiments.results import Discovery, Entry, NewYork, Outside, Scale, Tuned
from qcogni.experiments.route_claims import fastest_search, found_conditions, payoff
from qcogni.experiments.summary import at_the_end, cost, passed
from qcogni.words import counted, listed, share

Rows = list[dict[str, str]]
_INTERVALS = "Figures are interquartile means over the seeds, with 95% bootstrap intervals in brackets."


class Table(NamedTuple):
    title: str
    rows: Rows
    note: str = ""


class Section(NamedTuple):
    answer: list[str]  #: paragraphs
    tables: list[Table]
    experiments: tuple[str, ...]


def learning(records: Records) -> Section:
    entries = taxi_entries(records)
    ours, default, best = entries["qcogni"], entries["qcogni-default-walk"], best_baseline(entries)
    answer = (
        f"Q-Cogni gets within 1% of optimal on Taxi in {Lead.of(ours, best)} steps than the best tuned baseline, "
        f"{best.label}. Counting a discovery walk of {ours.walk_steps:,} steps, it takes "
        f"{Lead.of(ours, best, walk=True)}; counting the default walk of {default.walk_steps:,}, "
        f"{Lead.of(default, best, walk=True)}."
    )
    ends = [
        {
            "Agent": entry.label,
            "Optimal starts": share(at_the_end(entry, "optimal_share").value),
            "Reward, exploration off": points(at_the_end(entry, "mean_return")),
            "Reward in the last 100 episodes": points(at_the_end(entry, "late_return")),
            "Steps": f"{at_the_end(entry, 'steps').value:,.0f}",
        }
        for entry in entries.values()
        if entry is not default
    ]
    tuned = {entries[key].label: found for key, found in records["tuning"].result.agents.items()}
    optimum = records["learning"].result.optimum
    tables = [
        _race("Experience needed to get within 1% of optimal", entries),
        Table(
            "After 1,000 episodes",
            ends,
            f"Over all 300 starts, the best possible mean reward is {optimum:.2f}.",
        ),
        _tuning(tuned),
    ]
    seconds = listed(f"{entries[key].label} {spent(entries[key], 'cpu_seconds')}" for key in BASELINES)
    alone, walked = (spent(ours, "cpu_seconds", walk=walk) for walk in (False, True))
    more = (
        f"In processor time Q-Cogni takes {alone}, or {walked} with discovery, against {seconds}. The verdict on "
        "the walk rests on the short one, which is enough on Taxi (see Discovery). The default is longer so that it "
        "also serves harder environments."
    )
    return Section([answer, more], tables, ("learning", "deep", "tuning"))


def ablations(records: Records) -> Section:
    entries: dict[str, Entry] = records["ablations"].result.entries
    ours, handed = entries["all"], entries["handed"]
    answer = [
        f"What discovery contributes: the right to the three shortcuts, without anyone programming them. Q-Cogni "
        f"needs {spent(ours)} steps with all three, {spent(entries['only-share'])} with only sharing, and "
        f"{spent(entries['no-share'])} without sharing. Given a wrong graph it needs "
        f"{spent(entries['wrong-graph'])}, and given no shortcut {spent(entries['none'])}.",
        f"What it does not: speed that a programmer could not supply. A learner that is handed an action mask and "
        f"target sharing, with no causal model and no walk, needs {spent(handed)} steps, against Q-Cogni's "
        f"{spent(ours, walk=True)} with its walk. The routes come from remembering moves and planning over them.",
    ]
    rows = [
        {
            "Learner": entry.label,
            "Steps": spent(entry, interval=True),
            "Against all three": f"{'at least ' * cost(entry).at_least}{times(cost(entry).value / cost(ours).value)}",
            "With the walk": spent(entry, walk=True),
            "Seeds that got there": _seeds(entry),
        }
        for entry in entries.values()
    ]
    note = (
        "Infer: act where the network is sure of the sub-goal. Prune: skip actions that the walk showed to do "
        "nothing. Share: one memory of moves serves every target. The wrong graph swaps the two sub-goals' causes. "
        f"Where a learner falls back on Q-learning, it has the settings tuned for Q-learning. {_INTERVALS}"
    )
    return Section(answer, [Table("Steps to get within 1% of optimal on Taxi", rows, note)], ("ablations",))


def discovery(records: Records) -> Section:
    found: Discovery = records["discovery"].result
    enough = min(
        (walk.steps for walk in found.walks if walk.all_shortcuts == walk.true_graph == 1), default=None
    )
    answer = (
        f"On Taxi, a walk of {enough:,} steps gave the true graph and every shortcut on all "
        f"{len(records['discovery'].seeds)} seeds."
        if enough
        else "On Taxi, no walk gave the true graph and every shortcut on all seeds."
    )
    rows = [
        {
            "Steps": f"{walk.steps:,}",
            "True graph": share(walk.true_graph),
            "Every shortcut": share(walk.all_shortcuts),
        }
        for walk in found.walks
    ]
    note = (
        "The share of seeds. The walk is short episodes that begin at a passenger or a destination, which needs a "
        "simulator that can be put there. No baseline has that help."
    )
    return Section([answer], [Table("How long a walk discovery needs", rows, note)], ("discovery",))


def scale(records: Records) -> Section:
    found: Scale = records["scale"].result
    large, methods = found.grids[-1], {"qcogni": "Q-Cogni", **SEARCHES}
    fastest = fastest_search(large)
    answer = (
        f"On the largest grid, {large.side} × {large.side}, Q-Cogni learns in {duration(large.ready_seconds)} and then "
        f"answers a query in {duration(large.methods['qcogni'].query_seconds)}. The fastest search takes "
        f"{duration(large.methods[fastest].query_seconds)}, so training {payoff(large, fastest)}."
    )
    grids = {f"{grid.side} × {grid.side}": grid for grid in found.grids}
    training = [
        {
            "Grid": name,
            "Discovery": duration(grid.discovery_seconds),
            "Training": duration(grid.train_seconds),
            "Steps": f"{grid.train_steps:,}",
            "Queries": f"{grid.queries:,}",
            "Shortest tours": share(grid.optimal_share),
        }
        for name, grid in grids.items()
    ]
    query = [
        {"Grid": name} | {label: duration(grid.methods[key].query_seconds) for key, label in methods.items()}
        for name, grid in grids.items()
    ]
    pays = [
        {"Grid": name}
        | {label: f"{n:,}" if (n := grid.pays_off(key)) else "never" for key, label in SEARCHES.items()}
        for name, grid in grids.items()
    ]
    held = [
        {"Grid": name} | {label: memory(grid.methods[key].memory_bytes) for key, label in methods.items()}
        for name, grid in grids.items()
    ]
    lazily = (
        "A query is one tour: taxi, passenger, destination. Q-Cogni works out all targets in training while they fit "
        "its memory budget. Beyond that it works out a target when asked, and that time counts here."
    )
    tables = [
        Table("Time per query", query, lazily),
        Table(
            "Queries at which training pays off",
            pays,
            "Discovery and training, over the time saved per query. Never: Q-Cogni's queries are no faster.",
        ),
        Table(
            "Q-Cogni's training",
            training,
            "Every point is measured, and none extrapolated. Training is quick again on a grid whose targets do not "
            "all fit, because working them out is left to the queries.",
        ),
        Table("Memory", held, "What Q-Cogni reserves for its tables, and the size of each search's map."),
    ]
    return Section([answer], tables, ("scale",))


def new_york(records: Records) -> Section:
    city: NewYork = records["new-york"].result
    exact, hops = (shares(city.against[method]) for method in ("dijkstra", "fewest-hops"))
    trips = f"{counted(city.real_trips, 'trip')} drawn from {city.source}" if city.real_trips else ""
    extra = (
        f"{counted(city.random_pairs, 'random pair')} of junctions, not real trips"
        if city.random_pairs
        else ""
    )
    zones = f" {city.zone_trips:,} give only zones, so their ends were drawn." if city.zone_trips else ""
    answer = [
        f"Q-Cogni's route is as short as Dijkstra's on {exact['equal']} of {city.trips:,} trips, and shorter on "
        f"{exact['shorter']}.",
        "The paper reports 28% shorter, which is impossible when both use the same street lengths. A possible cause "
        "is a Dijkstra that counts junctions and not metres: against that one, Q-Cogni is shorter on "
        f"{hops['shorter']} of these trips.",
    ]

    def row(name: str, parts: Mapping[str, str]) -> dict[str, str]:
        return {"Against": name} | {word.capitalize(): part for word, part in parts.items()}

    ours = [
        row("Dijkstra by length", exact),
        row("Dijkstra by fewest hops", hops),
        row(
            "Dijkstra, as the paper reports",
            dict(zip(exact, ("28%", "57%", "15%", "not given"), strict=True)),
        ),
    ]
    theirs = [
        {"Learner": rival.label, "Episodes": f"{rival.episodes:,}", "Steps": f"{rival.steps:,}"}
        | {word.capitalize(): part for word, part in shares(rival.against_qcogni).items()}
        for rival in city.rivals.values()
    ]
    note = (
        f"{city.map}: {city.junctions:,} junctions and {city.streets:,} streets. "
        f"{', and '.join(filter(None, [trips, extra]))}.{zones} Q-Cogni took its graph from Taxi, refitted it to a "
        f"walk of {city.walk_steps:,} steps, and trained on random trips for {city.episodes:,} episodes "
        f"({city.steps:,} steps). All driving is simulated."
    )
    cut = any(rival.episodes < city.episodes for rival in city.rivals.values())
    rivals_note = (
        "The paper reports 12% equal. Q-learning keeps a value per taxi, passenger and destination; with sub-goals, "
        f"per taxi and target.{' One with fewer episodes filled its memory budget first.' * cut}"
    )
    tables = [
        Table("Q-Cogni's routes", ours, note),
        Table("Q-learning's routes against Q-Cogni's", theirs, rivals_note),
    ]
    answer.append(found_conditions(records["conditions"].result))
    return Section(answer, tables, ("new-york", "conditions"))


def outside(records: Records) -> Section:
    found: Outside = records["outside"].result
    answer, tables, tuned = [], [], {}
    for name, contest in found.contests.items():
        ours, theirs = contest.entries["qcogni"], contest.entries["q-learning"]
        within = f"within {share(contest.tolerance)} of value iteration"
        answer.append(
            f"In {contest.title}, Q-Cogni gets {within} in {Lead.of(ours, theirs)} steps than tuned Q-learning. "
            f"Counting its walk of {ours.walk_steps:,} steps, it takes {Lead.of(ours, theirs, walk=True)}."
        )
        tables.append(
            _race(
                f"{contest.title}: experience needed to get {within}'s {contest.optimum:.3f}", contest.entries
            )
        )
        tuned[f"Q-learning in {contest.title}"] = records["outside-tuning"].result.agents[name]
    answer.append(
        "These walks, like Taxi's, are short episodes that begin all over the task. Q-learning has no such help, and "
        "is not told the sub-goals."
    )
    return Section(answer, [*tables, _tuning(tuned)], ("outside", "outside-tuning"))


SECTIONS = {
    "Learning": learning,
    "Ablations": ablations,
    "Discovery": discovery,
    "Scale": scale,
    "New York": new_york,
    "Other environments": outside,
}


def provenance(records: Records, name: str) -> str:
    record = records[name]
    versions = ", ".join(f"{package} {version}" for package, version in record.versions.items())
    return (
        f"{EXPERIMENTS[name].title}: {record.origin} of {record.date}, {record.seed_range}. It took "
        f"{duration(record.seconds)}, with {duration(record.cpu_seconds)} of processor time, on {record.hardware}. "
        f"Versions: {versions}."
    )


def _seeds(entry: Entry) -> str:
    return f"{passed(entry)} of {len(entry.reaches)}"


def _race(title: str, entries: Mapping[str, Entry]) -> Table:
    rows = [
        {
            "Agent": entry.label,
            "Steps": spent(entry, interval=True),
            "Steps with the walk": spent(entry, walk=True),
            "Time": spent(entry, "cpu_seconds", interval=True),
            "Time with discovery": spent(entry, "cpu_seconds", walk=True),
            "Seeds that got there": _seeds(entry),
        }
        for entry in entries.values()
    ]
    return Table(title, rows, f"{_INTERVALS} Time is processor time on one thread, without scoring.")


def _tuning(agents: Mapping[str, Tuned]) -> Table:
    rows = [
        {
            "Agent": label,
            "Trials": f"{found.trials:,}",
            "Processor time": duration(found.cpu_seconds),
            "Best settings": ", ".join(
                f"{name.replace('_', ' ')} {_setting(value)}" for name, value in found.settings.items()
            ),
        }
        for label, found in agents.items()
    ]
    note = (
        "Optuna searched for the fewest steps, on seeds other than the reported ones. Q-Cogni was not tuned."
    )
    return Table("How the baselines were tuned", rows, note)


def _setting(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.5g}" if 0.99 < value < 1 else f"{value:.2g}"
