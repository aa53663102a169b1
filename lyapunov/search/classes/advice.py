"""What the search asks about a class of problems."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...classes.rules import Rule
from ...classes.setting import Setting
from ...kernel.trace import Trace
from ..substitution import Substitution
from .visits import Place, Visits

Candidate = tuple[Rule, Place, int]  # a rule, the labels that it is applied to, and the time of its sample or 0


@dataclass(frozen=True)
class Scales:
    """The natural sizes in a proof, by block or by kind of value. A pair such as "xy" is the effect of y on x."""

    distance: Mapping[str, float]
    gradient: Mapping[str, float]
    values: Mapping[str, float]
    curvature: Mapping[str, float]
    lipschitz: Mapping[str, float]
    variance: Mapping[str, float]
    # Where components are convex, the gap bounds their noise by this, however far apart the points are.
    noise_cap: float | None = None
    vectors: Mapping[str, float] = field(default_factory=dict)  # by kind, for those that only this class has


@dataclass(frozen=True)
class Sampling:
    """`stale` is the number of steps between full gradients, or 0 with no samples.

    Without convex components, an estimate drifts so that a step must be about stale^(−`drift`).
    """

    stale: float
    batch: float
    drift: float
    last_iterate: bool  # whether there are epochs that each hand their last iterate to the next


class Advice(ABC):
    table_rule: Rule  # relates a sampled entry of a table to its spread
    refreshes = 1  # about how many full gradients a coin should bring in each pass

    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    @cached_property
    def constants(self) -> dict[str, float]:
        return {name: float(value) for name, value in self.setting.expanded.items()}

    @abstractmethod
    def gradient(self, block: str, at: Place) -> str:
        """The name of a gradient in a term."""

    @abstractmethod
    def values(self, home: Place, others: Sequence[Place]) -> list[str]:
        """The terms that are function values, at the iterate and at other places."""

    def progress(self, trace: Trace) -> tuple[list[str], list[str]] | None:
        """Terms that replace the values and the errors, with the points for which they account."""
        return None

    def substitution(self, trace: Trace) -> Substitution:
        """The unknowns in which the inequality of a step is best conditioned."""
        return Substitution()

    def variances(self, points: Sequence[str]) -> list[str]:
        """The terms that measure the noise of a gradient at these points."""
        return []

    @property
    def looks_ahead(self) -> bool:
        """Whether terms at the points that a step is about to visit are worth the facts that they bring."""
        return True

    @property
    def common_quantity(self) -> str:
        """One that the potentials of this setting can be compared with, from above and from below."""
        return self.setting.problem_class.quantities(self.setting)[0]

    def weaker_assumptions(self) -> tuple[str, ...]:
        """Some that these imply, and under which a finite sum's rate has the same order in κ. There may be none."""
        return ()

    @abstractmethod
    def facts(self, visits: Visits) -> Iterator[Candidate]:
        """Each rule at the places visited. Those that the assumptions lack are dropped afterwards."""

    @abstractmethod
    def scales(self) -> Scales: ...

    @abstractmethod
    def growth(self) -> dict[str, float]:
        """The μ of each block, or its curvature where there is no μ."""

    @abstractmethod
    def epoch_length(self, last_iterate: bool) -> float:
        """Roughly the samples that an epoch should draw."""

    @abstractmethod
    def steps(self, sampling: Sampling, pinned: Mapping[str, float]) -> dict[str, float]:
        """A step for each block, of the order that the theory suggests, given any that are pinned."""
