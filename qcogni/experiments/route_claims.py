"""The paper's claims about shortest-path search and about New York."""

from collections.abc import Iterator

from qcogni.experiments.figures import SEARCHES, duration, growth, shares
from qcogni.experiments.results import Conditions, Grid, NewYork, Scale
from qcogni.experiments.verdicts import Claim, judge
from qcogni.words import counted, listed, share

_CONDITIONS = ("time_of_day", "weekend", "rain", "snow")


def fastest_search(grid: Grid) -> str:
    return min(SEARCHES, key=lambda method: grid.methods[method].query_seconds)


def payoff(grid: Grid, method: str) -> str:
    """To follow "Training"."""
    queries = grid.pays_off(method)
    when = "never pays off" if queries is None else f"pays off at query {queries:,}"
    return f"{when} against {SEARCHES[method]}"


def scale_claims(scale: Scale) -> Iterator[Claim]:
    small, large = scale.grids[0], scale.grids[-1]

    def first_tour(grid: Grid) -> tuple[float, str]:
        method = fastest_search(grid)
        ours, theirs = (
            grid.ready_seconds + grid.methods["qcogni"].query_seconds,
            grid.methods[method].query_seconds,
        )
        return ours / theirs, (
            f"On {grid.side} × {grid.side}, learning and one tour take {duration(ours)}. "
            f"{SEARCHES[method]} takes {duration(theirs)}."
        )

    ratio, text = first_tour(small)
    yield Claim(
        "5.2",
        "On small grids Q-Cogni takes orders of magnitude longer than search to find a tour.",
        text,
        "Confirmed if it takes 100× as long as the fastest search.",
        judge(ratio >= 100),
        ("scale",),
    )
    ratio, text = first_tour(large)
    yield Claim(
        "5.2",
        "On large grids Q-Cogni is much more efficient than Dijkstra and A*.",
        f"{text} Training {listed(payoff(large, method) for method in SEARCHES)}.",
        "Confirmed if it is quicker to a first tour than the fastest search on the largest grid.",
        judge(ratio < 1),
        ("scale",),
    )
    steps = growth({grid.cells: grid.train_steps for grid in scale.grids})
    times = [(grid.cells, grid.train_seconds + grid.methods["qcogni"].query_seconds) for grid in scale.grids]
    # Beyond the memory budget, work moves from training to later queries, which flatters a fit over all grids.
    powers = {grid.side: growth(dict(times[:end])) for end, grid in enumerate(scale.grids, 1) if end > 1}
    side = max(scale.grids[1:], key=lambda grid: grid.train_seconds).side
    beyond = f", and {powers[large.side]:.2f} with the grids that leave that to the queries" * (
        side != large.side
    )
    yield Claim(
        "1",
        "It scales near-linearly.",
        f"Training steps grow as the cells to the power {steps:.2f}. For the time to train and find a tour, the "
        f"power is {powers[side]:.2f} up to {side} × {side}, where it works out every target beforehand{beyond}.",
        "Confirmed if every one of these powers is at most 1.25.",
        judge(max(steps, powers[side], powers[large.side]) <= 1.25),
        ("scale",),
    )
    optimal = min(grid.optimal_share for grid in scale.grids)
    yield Claim(
        "5.2",
        "Q-Cogni needs no map beforehand.",
        f"With none, {share(optimal)} of its tours are shortest on its worst grid. It builds its own by "
        f"driving: {large.train_steps / large.cells:.1f} steps per cell on the largest.",
        "Confirmed if every tour is as short as search's.",
        judge(optimal == 1),
        ("scale",),
    )


def new_york_claims(city: NewYork, conditions: Conditions) -> Iterator[Claim]:
    rests, exact = ("new-york",), city.against["dijkstra"]
    good = (exact.shorter + exact.equal) / city.trips
    yield Claim(
        "5.3",
        "On 85% of 615 New York trips its route is equal to Dijkstra's or better.",
        f"{share(good)} of {city.trips:,} trips; {shares(exact)['longer']} are longer.",
        "Confirmed from 85%; exceeded from 95%.",
        judge(good >= 0.85, good >= 0.95),
        rests,
    )
    yield Claim(
        "5.3",
        "On 28% of the trips its route is shorter than Dijkstra's.",
        f"{shares(exact)['shorter']} against Dijkstra by length, which can only be tied. Against Dijkstra by fewest "
        f"hops it is {shares(city.against['fewest-hops'])['shorter']}, which is a possible cause of the 28%.",
        "Confirmed if any route is shorter than Dijkstra's by length.",
        judge(exact.shorter > 0),
        rests,
    )
    plain, split, rehearsed = (city.rivals[key] for key in ("q-learning", "sub-goals", "rehearsed"))
    cut = f" (its table was full after {plain.episodes:,})" * (plain.episodes < city.episodes)
    matched = max(rival.against_qcogni.shorter + rival.against_qcogni.equal for rival in (plain, split))
    yield Claim(
        "5.3",
        "After 100,000 episodes Q-learning equals Q-Cogni's route on only 12% of the trips.",
        f"Given {city.episodes:,} episodes of random trips: {shares(plain.against_qcogni)['equal']}{cut}, or "
        f"{shares(split.against_qcogni)['equal']} if it is told the sub-goals. Trained on these very trips: "
        f"{shares(rehearsed.against_qcogni)['equal']}.",
        "Confirmed if, trained on random trips, it matches Q-Cogni on at most a quarter; exceeded below 12%.",
        judge(matched <= 0.25 * city.trips, matched < 0.12 * city.trips),
        rests,
    )
    yield Claim(
        "5.2",
        "One trained agent serves new trips without retraining.",
        f"Trained on random trips, it delivers {share(1 - exact.failed / city.trips)} of the drawn ones with "
        "learning switched off.",
        "Confirmed if it delivers them all.",
        judge(exact.failed == 0),
        rests,
    )
    yield Claim(
        "5.3",
        "The graph is discovered once, in Taxi, and transfers to a street map.",
        f"Refitted there, it earns {city.shortcuts_earned} of {city.shortcuts_possible} shortcuts. It "
        f"{'is the same as' if city.same_graph else 'differs from'} the graph discovered on the map itself.",
        "Confirmed if it earns them all.",
        judge(city.shortcuts_earned == city.shortcuts_possible),
        rests,
    )
    yield Claim(
        "5.3",
        "The Bayesian network can be extended to traffic and weather.",
        found_conditions(conditions),
        "Confirmed if it finds an effect of the time or the weather.",
        judge(bool(_effects(conditions))),
        ("conditions",),
    )


def found_conditions(conditions: Conditions) -> str:
    return (
        f"Given the time and the weather of {counted(conditions.rows, 'real trip')}, discovery finds "
        f"{listed(_effects(conditions)) or 'no effect of either'}."
    )


def _effects(conditions: Conditions) -> list[str]:
    edges = [f"{cause} → {effect}" for cause, effect in conditions.edges if cause in _CONDITIONS]
    return [edge.replace("_", " ") for edge in edges]
