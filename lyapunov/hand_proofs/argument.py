"""The parts of a hand proof, and the record of those accepted. Their sentences hold mathematics as $LaTeX$."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, Literal

from ..classes.rules import Fact
from ..guarantees.claim import Claim
from ..guarantees.obligations import Obligation, Obligations, Weights
from ..kernel.algebra import Form, Vector, combine
from ..kernel.prover import Identity, Squares, prove
from ..kernel.space import Analysis
from ..language.errors import Rejected
from ..language.method import Method
from ..language.numbers import Exact, Number
from ..proofs.recursion import Formulas
from .domain import Symbols

Let = Callable[[str, Any], Any]  # gives a vector or an expectation a name in the documents, and returns it


@dataclass(frozen=True)
class Example:
    """Scalar quadratics on which a misprinted claim is false. A component is its coefficients, and `at` the state."""

    components: Sequence[str | Sequence[str]]
    numbers: Mapping[str, str]
    at: Mapping[str, int]
    optimum: int = 0


@dataclass(frozen=True)
class Misprint:
    """One error in a proof: changed formulas, a dropped condition, another update or weaker assumptions."""

    summary: str
    formulas: Formulas = field(default_factory=dict)
    dropped: str | None = None
    method: Method | None = None
    assumptions: tuple[str, ...] | None = None
    example: Example | None = None


class Chain:
    """a ≤ b ≤ … between numbers. `last` is the relation of the last link: "≤", "<" or "="."""

    def __init__(self, *numbers: Number, last: str = "≤") -> None:
        self.numbers, self.last = numbers, last

    def check(self, domain: Symbols, step: str) -> None:
        """Check each link. From then on the domain knows that the first number is at most the last."""
        links = [larger - smaller for smaller, larger in pairwise(self.numbers)]
        if self.last == "=" and not domain.is_zero(links[-1]):
            raise Rejected("the two sides differ", step, links[-1])
        if self.last == "<" and not domain.is_positive(links[-1]):
            raise Rejected("a difference is not shown to be positive", step, links[-1])
        for link in links:
            if not domain.is_nonnegative(link):
                raise Rejected("a difference is not shown to be non-negative", step, link)
        domain.suppose(self.numbers[-1] - self.numbers[0], strict=self.last == "<")


@dataclass(frozen=True)
class Lemma:
    """Inequalities between numbers, and what is then concluded from them."""

    name: str
    why: str
    chains: Sequence[Chain]
    hence: str = ""


@dataclass(frozen=True)
class ProofStep:
    """larger − smaller = Σ multiplier·(a fact or an earlier step) + Σ weight·‖vector‖² + non-negative gaps."""

    name: str
    why: str
    smaller: Form | Literal[0]
    larger: Form
    uses: Mapping[str, Number] = field(default_factory=dict)
    squares: Sequence[tuple[Number, Vector]] = ()
    signs: Sequence[Chain] = ()


@dataclass
class Record:
    """What the kernel accepted, in order, and the first thing that it did not."""

    domain: Symbols
    claim: Claim
    passed: list[str] = field(default_factory=list)
    lemmas: list[Lemma] = field(default_factory=list)
    identities: dict[str, Identity] = field(default_factory=dict)
    failure: Rejected | None = None

    def accept(self, lemmas: Iterable[Lemma]) -> None:
        for lemma in lemmas:
            for chain in lemma.chains:
                chain.check(self.domain, lemma.name)
            self.lemmas.append(lemma)
            self.passed.append(lemma.name)

    def prove(
        self, name: str, slack: Form, uses: Mapping[str, Number], squares: Sequence[tuple[Number, Vector]] = ()
    ) -> None:
        """A step may use the facts, and by their names the steps before it."""
        earlier = {step: identity.slack for step, identity in self.identities.items()}
        multipliers = {used if used in earlier else Fact.read(used): number for used, number in uses.items()}
        known: Mapping[Any, Form] = ChainMap(earlier, self.claim.facts)  # type: ignore[arg-type]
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


@dataclass(frozen=True)
class Complexity:
    """A theorem about the formulas at one choice of parameters.

    Its symbols are defined in the order `ranges`, `choices`, then the hand proof's formulas. `ranges` writes each
    bounded quantity through a free symbol, as κ = 1 + k, which turns an inequality into one about coefficients.
    """

    statement: str
    positive: tuple[str, ...]
    nonnegative: tuple[str, ...]
    ranges: Formulas
    choices: Formulas
    lemmas: Callable[[SimpleNamespace, Claim], Iterable[Lemma]]
    known: tuple[str, ...]  # elementary facts that are used and not checked


@dataclass(frozen=True)
class HandArgument:
    """A hand proof, in the order in which it is checked.

    `lemmas` may use only the signs of the symbols and the side conditions. `steps(f, v, points, let)` may also use
    `hypotheses`, which are numbers supposed non-negative; like a rule, it runs on any oracle. `conclude` discharges
    the obligations of the outer loop, in a step that `conclusion` names.
    """

    constants: tuple[str, ...]
    positive: tuple[str, ...]
    nonnegative: tuple[str, ...]
    lemmas: Callable[[Symbols, Formulas], Iterable[Lemma]]
    hypotheses: Callable[[SimpleNamespace], Iterable[Number]]
    steps: Callable[[Analysis, SimpleNamespace, Mapping[str, Vector], Let], Iterable[ProofStep]]
    conclude: Callable[[Record, SimpleNamespace], None]
    complexity: Complexity
    conclusion: str
    misprints: Mapping[str, Misprint]
    # The rest is for documents, and no check reads it.
    plain_constants: tuple[str, ...]
    start: Callable[[SimpleNamespace], Mapping[str, Number]]  # the weights of the terms of V_0/ℓ
    row: Callable[[Mapping[str, Exact], int], dict[str, float]]  # the formulas of a certificate at step k
    potential: str  # introduces the names in the steps
    recursion: str  # introduces the formulas
    premise: str  # the hypotheses, in the words of the theorem
    example_claim: str  # what the examples of the misprints refute
    plotted: tuple[str, ...] = ()
    evaluation: str = ""  # how a certificate's formulas are checked
    around_formulas: tuple[str, ...] = ()  # a line of plain text before the formulas, and one after
    loop_formulas: Formulas = field(default_factory=dict)
