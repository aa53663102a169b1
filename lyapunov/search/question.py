"""What the search is asked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ..classes.setting import Setting
from ..guarantees.claim import Claim, Proof
from ..guarantees.guarantee import Guarantee
from ..hand_proofs.catalogue import PAPERS
from ..hand_proofs.recursion import Recursion
from ..language.declarations import Probability
from ..language.method import COSTS, Method
from ..language.numbers import Exact


@dataclass(frozen=True)
class Question:
    """Find the parameters that are not pinned, and the best of the given proofs.

    `guarantees` are those that the options allow, with the default first. `slack` is the share of the rate to give up
    for a better conditioned potential, and `short` the share to give up for a shorter proof.
    """

    method: Method
    setting: Setting
    pins: dict[str, Exact]
    guarantees: tuple[Guarantee, ...]
    proofs: tuple[Proof, ...]
    quantity: str
    fixed_lambdas: bool = False
    target: Mapping[str, Exact] = field(default_factory=dict)
    data: Mapping[str, object] | None = None
    slack: float = 0.0
    short: Fraction | None = None
    recursion: Recursion | None = None  # a user's own
    lists: Mapping[str, tuple[Exact, ...]] = field(default_factory=dict)  # pins with a value for each step
    cost: str = COSTS[0]

    @property
    def hand_proof(self) -> Recursion | None:
        return self.recursion or (PAPERS[self.method].recursion if self.method in PAPERS else None)

    @property
    def guarantee(self) -> Guarantee:
        return self.guarantees[0]

    @property
    def free_period(self) -> str | None:
        """The length of an epoch, or the chance of a coin, if it is not pinned."""
        periods = ["N"] if self.guarantee.has_length else self.method.named(Probability)
        return next((name for name in periods if name not in self.pins), None)

    def with_proofs(self, proofs: tuple[Proof, ...]) -> Question:
        """With only these proofs, and only the guarantees that one of them can show."""
        shown = (
            guarantee
            for guarantee in self.guarantees
            if any(not proof.obstacle(self.method, self.setting, guarantee, self.quantity) for proof in proofs)
        )
        return replace(self, proofs=proofs, guarantees=tuple(shown))

    def claim(self, parameters: Mapping[str, Exact]) -> Claim:
        """Of its first guarantee and its first proof, still with no bounds."""
        asked = self.method, self.setting, parameters, self.guarantee, self.proofs[0], self.quantity
        return self.proofs[0].traced(Claim(*asked, lists=self.lists, cost=self.cost))
