"""A claim of the paper, and the verdict on it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from qcogni.experiments.records import Records
from qcogni.words import counted, listed

Verdict = Literal["exceeded", "confirmed", "not supported"]
VERDICTS: tuple[Verdict, ...] = ("exceeded", "confirmed", "not supported")


class Claim(NamedTuple):
    section: str  #: of the paper
    claim: str
    measured: str
    rule: str
    verdict: Verdict
    experiments: tuple[str, ...]  #: the results that it rests on


def judge(confirmed: bool, exceeded: bool = False) -> Verdict:
    return "not supported" if not confirmed else "exceeded" if exceeded else "confirmed"


def origins(claim: Claim, records: Records) -> str:
    """Whose runs a verdict rests on."""
    return listed(dict.fromkeys(records[name].origin for name in claim.experiments))


def tallied(claims: Sequence[Claim]) -> str:
    verdicts = [claim.verdict for claim in claims]
    parts = listed(f"{verdicts.count(verdict)} {verdict}" for verdict in VERDICTS)
    return f"Of {counted(len(claims), 'claim')}: {parts}."
