"""The steps of a hand proof that the kernel has accepted so far."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any

from ..classes.rules import Fact
from ..guarantees.obligations import Obligation, Obligations, Weights
from ..kernel.algebra import Form, Vector, combine
from ..kernel.domains import Domain
from ..kernel.prover import Identity, Squares, prove
from ..language.numbers import Number


class Prover:
    """Each step may use the facts, and by their names the steps before it."""

    def __init__(self, domain: Domain, facts: Mapping[Fact, Form]) -> None:
        self.domain, self._facts = domain, facts
        self.identities: dict[str, Identity] = {}

    def prove(
        self, name: str, slack: Form, uses: Mapping[str, Number], squares: Sequence[tuple[Number, Vector]] = ()
    ) -> None:
        earlier = {step: identity.slack for step, identity in self.identities.items()}
        multipliers = {used if used in earlier else Fact.read(used): number for used, number in uses.items()}
        known: Mapping[Any, Form] = ChainMap(earlier, self._facts)  # type: ignore[arg-type]
        blocks = [Squares(weight, [vector]) for weight, vector in squares]
        self.identities[name] = prove(self.domain, slack, multipliers, known, blocks, name)

    def discharge(
        self, obligations: Obligations, uses: Mapping[Obligation, Mapping[str, Number]], positive: Weights
    ) -> None:
        """Accept a guarantee: each obligation follows from the steps named for it, and these numbers are positive."""
        for obligation, parts in obligations.items():
            self.prove(str(obligation), combine(parts), uses.get(obligation, {}))
        for name, number in positive.items():
            self.domain.require_sign(number, name, strict=True)
