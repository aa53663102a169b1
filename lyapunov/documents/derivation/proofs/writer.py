"""What the documents ask of every kind of proof."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sympy import Symbol

from ....guarantees.claim import Claim
from ....language.declarations import Given
from ....language.numbers import Exact
from ...blocks import Block, Display, Figure, Paragraph, as_text, paragraph, say
from ...printer.formulas import assignment, listed
from ...printer.names import parameter_name
from ...printer.sums import Sum
from ..guarantees import wording_of
from ..notation import Notation
from ..numbers import in_sentence

ROWS = 21


@dataclass(frozen=True)
class WeightTable:
    """Numbers for reading. Each row maps "k" and some of the columns to numbers, and "m_k" is the rate at step k.

    `terms` says which term a column weighs, where its name does not. `plotted` names the columns worth a plot.
    """

    rows: list[dict[str, float]]
    terms: dict[str, str] = field(default_factory=dict)
    plotted: Sequence[str] = ()


class ProofWriter(ABC):
    """The claim has passed the check."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.notation, self.wording = claim, Notation.of_claim(claim), wording_of(claim)

    @property
    def lower(self) -> Exact:
        """The ℓ of the potential as it is printed."""
        return self.claim.lower

    @abstractmethod
    def potential(self) -> Iterator[Block]: ...

    @abstractmethod
    def proof(self) -> Iterator[Block]:
        """The sections that follow the algorithm, each with its heading."""

    @abstractmethod
    def weight_table(self, count: int = ROWS) -> WeightTable: ...

    def start(self) -> Sum | None:
        """A bound on V_0/ℓ in terms of the start, if the proof gives one."""
        return None

    def theorem(self) -> Iterator[Block]:
        claim, wording, start = self.claim, self.wording, self.start()
        idle = {"batch": 1} | dict.fromkeys(claim.method.named(Given), 0)
        parameters = {
            parameter_name(name): value for name, value in claim.parameters.items() if idle.get(name) != value
        }
        sentence = [
            *say(f"Let the assumptions below hold with {in_sentence(claim.setting.constants)}, and run "),
            as_text(claim.method.name, 80),
            *say(f" with {in_sentence(parameters)}" if parameters else ""),
            *say(f". From any start, {wording.when},"),
        ]
        yield Paragraph(sentence, ["Theorem."])
        numbers = [[assignment(name, claim.bounds[name])] for name in wording.shown if name in claim.bounds]
        unbounded = Sum.of(wording.first_potential or "") / (Symbol("ell") if self.lower != 1 else 1)
        yield Display(listed([*wording.conclusion(start or unbounded), *numbers]))
        if start is None and wording.first_potential:
            yield from self.unbounded_start()

    def unbounded_start(self) -> Iterator[Block]:
        """What the theorem's V_0 and ℓ are, where `start` gives no bound."""
        lower = f", and ${assignment('ell', self.lower)}$" * (self.lower != 1)
        yield paragraph(f"Here ${self.wording.first_potential}$ is the potential of the proof at the start{lower}.")

    def steps_shown(self, count: int) -> set[int]:
        """Every step of a short epoch, and of a long one about `count`, with both ends."""
        N = int(self.claim.guarantee.span(self.claim.parameters))
        return {N * i // (count - 1) for i in range(count)}

    def figure(self, remark: str) -> Figure:
        def draw(kind: str) -> bytes:
            from ..figure import draw_epoch

            table = self.weight_table(61)
            return draw_epoch(table.rows, table.plotted, self.claim.bounds.get("gamma"), kind)

        return Figure(draw, "A plot over the steps of an epoch", say(f"The weights over an epoch. {remark}".strip()))
