"""What the derivations of certificates share, whatever their proof."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

from ....certificates.wording import stated_constants
from ....guarantees.claim import Checked
from ....language.declarations import Given
from ....language.errors import InputError
from ...blocks import Block, Figure, say
from ...printer.formulas import assignment, in_sentence
from ...printer.names import parameter_name
from ..notation import Notation
from ..writer import Writer

ROWS = 21


class WeightTable(NamedTuple):
    """Numbers for reading. Each row maps "k" and some of the columns to numbers, and "m_k" is the rate at step k.

    `terms` says which term a column weighs, where its name does not. `plotted` names the columns worth a plot.
    """

    rows: list[dict[str, float]]
    terms: dict[str, str]
    plotted: Sequence[str]


class CertificateWriter(Writer):
    title = "A certified rate for"

    def __init__(self, checked: Checked) -> None:
        super().__init__(checked.claim, checked.identities, Notation.of_claim(checked.claim))

    def theorem(self) -> Iterator[Block]:
        claim, wording = self.claim, self.wording
        idle = {"batch": 1} | dict.fromkeys(claim.method.named(Given), 0)
        symbols = {name: "K" if name == "horizon" else parameter_name(name) for name in claim.parameters}
        symbols |= {name: str(symbol) for name, symbol in self.notation.hats.items()}
        parameters = [assignment(symbols[name], at) for name, at in claim.parameters.items() if idle.get(name) != at]
        numbers = [[assignment(wording.symbols[name].name, claim.bounds[name])] for name in wording.shown]
        constants = list(starmap(assignment, stated_constants(claim.setting).items()))
        return self.stated_theorem(constants, in_sentence(parameters), numbers)

    def weight_table(self, count: int = ROWS) -> WeightTable:
        raise InputError("this proof has no weights for the steps of an epoch; derive prints its potential")

    def steps_shown(self, count: int) -> set[int]:
        """Every step of a short epoch, and of a long one about `count`, with both ends."""
        N = int(self.claim.guarantee.span(self.claim.parameters))
        return {N * i // (count - 1) for i in range(count)}

    def figure(self, remark: str = "") -> Figure:
        def draw(kind: str) -> bytes:
            from ...plots import epoch_figure, figure_bytes

            table = self.weight_table(61)
            return figure_bytes(epoch_figure(table.rows, table.plotted, self.claim.bounds.get("gamma")), kind)

        return Figure(draw, "A plot over the steps of an epoch", say(f"The weights over an epoch. {remark}".strip()))
