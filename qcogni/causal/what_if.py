"""What the network expects of every other variable when some are observed or set."""

from collections.abc import Mapping
from dataclasses import dataclass

from qcogni.causal.network import NOTHING, Distribution, Network


@dataclass(frozen=True)
class Shift:
    """One variable's distribution with nothing known, and under the scenario."""

    baseline: Distribution
    scenario: Distribution

    @property
    def change(self) -> tuple[float, ...] | None:
        """Scenario minus baseline for each level, or None if either is not observed."""
        if self.baseline.p is None or self.scenario.p is None:
            return None
        return tuple(after - before for before, after in zip(self.baseline.p, self.scenario.p, strict=True))


def what_if(
    network: Network, *, evidence: Mapping[str, int] = NOTHING, do: Mapping[str, int] = NOTHING
) -> dict[str, Shift]:
    """The shift in each variable that the scenario leaves open.

    Observing a value (``evidence``) is also news about its causes. Setting it (``do``) is not.
    """
    return {
        name: Shift(network.distribution(name), network.distribution(name, evidence=evidence, do=do))
        for name in network.structure.names
        if name not in evidence and name not in do
    }
