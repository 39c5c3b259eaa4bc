"""What each experiment measures, as plain data. Reading it needs neither the learners nor the optional extras."""

from msgspec import Struct

Settings = dict[str, int | float]


class Reach(Struct, frozen=True):
    """One seed at the first checkpoint that passed or, if none did, at the last."""

    reached: bool
    steps: int
    seconds: float  #: of training, by the wall clock
    cpu_seconds: float
    optimal_share: float


class Tuned(Struct, frozen=True):
    settings: Settings
    reached: bool  #: whether the best trial passed on all its seeds
    steps: float  #: the best trial's mean; a miss counts as up to twice the steps allowed
    trials: int
    cpu_seconds: float
    budget_cpu_seconds: float
    seeds: list[int]


class Tuning(Struct, frozen=True):
    agents: dict[str, Tuned]


class Finish(Struct, frozen=True):
    """One seed after all its episodes."""

    steps: int
    optimal_share: float  #: of the greedy policy
    mean_return: float  #: of the greedy policy
    late_return: float  #: the mean training reward over the last tenth of the episodes
    late_spread: float  #: the standard deviation of the training reward over the last half


class Curve(Struct, frozen=True):
    """Training reward over spans of episodes: interquartile means over the seeds, and the reward's interval."""

    episode: list[int]
    steps: list[float]
    reward: list[float]
    low: list[float]
    high: list[float]


class Entry(Struct, frozen=True):
    """One learner over all seeds."""

    label: str
    reaches: list[Reach]
    walk_steps: int = 0
    walk_seconds: float = 0.0  #: the median processor time to walk, discover and fit
    finishes: list[Finish] = []
    curve: Curve | None = None


class Contest(Struct, frozen=True):
    """Learners in one environment."""

    title: str
    optimum: float
    tolerance: float
    episodes: int  #: after which `Entry.finishes` are taken; 0 if they are not
    entries: dict[str, Entry]


class Outside(Struct, frozen=True):
    contests: dict[str, Contest]


class Walk(Struct, frozen=True):
    """Over all seeds, the share in which a walk of this length gave ..."""

    steps: int
    true_graph: float
    all_shortcuts: float


class Decisions(Struct, frozen=True):
    """The trained agent's decisions from every start of Taxi."""

    total: int
    with_probability: int  #: the network gives the chosen action a probability
    singled_out: int  #: ... that is above every other action's
    brier: float  #: the mean squared gap between that probability and what then happened


class Discovery(Struct, frozen=True):
    walks: list[Walk]
    wrong_edges: dict[str, float]  #: the mean of missing plus false edges, by what discovery was given
    cover_steps: dict[int, float]  #: by a grid's cells, the mean steps of a random walk that visits them all
    decisions: Decisions


class Search(Struct, frozen=True):
    query_seconds: float  #: the mean over the queries
    memory_bytes: int


class Grid(Struct, frozen=True):
    side: int
    queries: int
    discovery_seconds: float
    train_seconds: float
    train_steps: int
    optimal_share: float
    methods: dict[str, Search]

    @property
    def cells(self) -> int:
        return self.side**2

    @property
    def ready_seconds(self) -> float:
        return self.discovery_seconds + self.train_seconds

    def pays_off(self, method: str) -> int | None:
        """The number of queries from which Q-Cogni's total time is below ``method``'s; None if it never is."""
        gain = self.methods[method].query_seconds - self.methods["qcogni"].query_seconds
        return int(self.ready_seconds / gain) + 1 if gain > 0 else None


class Scale(Struct, frozen=True):
    grids: list[Grid]


class Tally(Struct, frozen=True):
    """How many routes are shorter than another method's, as long, longer, or never arrived."""

    shorter: int
    equal: int
    longer: int
    failed: int


class Rival(Struct, frozen=True):
    label: str
    episodes: int  #: fewer than asked for if its table reached the memory budget
    steps: int
    against_qcogni: Tally


class NewYork(Struct, frozen=True):
    map: str
    junctions: int
    streets: int
    source: str
    fingerprint: str  #: of the map and the trips that were drawn from
    real_trips: int
    zone_trips: int  #: of the real trips, those whose ends were drawn inside zones
    random_pairs: int
    episodes: int
    steps: int
    walk_steps: int
    same_graph: bool  #: whether Taxi's graph is the one that discovery finds on this map
    shortcuts_earned: int
    shortcuts_possible: int
    against: dict[str, Tally]  #: Q-Cogni's routes against each kind of Dijkstra
    rivals: dict[str, Rival]

    @property
    def trips(self) -> int:
        return self.real_trips + self.random_pairs


class Conditions(Struct, frozen=True):
    """The graph of real trips with the time of day and the weather."""

    source: str
    rows: int
    edges: list[tuple[str, str]]
