"""A statement for every L, μ and n that has passed the check."""

from ..checker.theorems import check_theorem, read_theorem
from ..language.fields import Fields
from ..language.method import Method
from ..language.numbers import read_input
from ..proofs.ranged.cost import check_cost
from ..proofs.ranged.formulas import Formula
from ..proofs.ranged.statement import Statement
from .certificate import Certificate, Verified, from_file
from .instances import instance
from .limits import limited_work
from .wording import in_words, theorem_cost_text, theorem_text, wording_notes
from .writing import RANGE, Json, theorem_json


def is_theorem(content: object) -> bool:
    return isinstance(content, dict) and content.get("proof") == RANGE


class Theorem(Verified):
    """Formulas for the parameters, with a rate that is proved for every L, μ and n in a range.

    `prove` and `verify` make these; making one runs the check. Formulas are text, and each dict is a fresh copy.
    """

    _indent = 1
    _markdown = "lyapunov.documents.derivation.ranged:theorem_markdown"

    asserted: Statement
    cost_formula: Formula
    potential: list[Json] = from_file("potential")

    @limited_work("theorem")
    def __init__(self, content: object, method: Method | None = None, notes: tuple[str, ...] = ()) -> None:
        document = Fields(content, "theorem")
        asserted, arguments = read_theorem(document, method)
        cost = asserted.range.parse(document.part("guarantee").get("cost", str))
        checked = check_theorem(asserted, arguments)
        check_cost(asserted, cost)
        written = theorem_json(asserted, arguments, cost)
        notes += wording_notes(
            document, {written["statement"], theorem_text(asserted), *asserted.setting.statements.values()}
        )
        vars(self).update(asserted=asserted, cost_formula=cost, checked=checked, notes=notes, _document=written)

    @property
    def statement(self) -> str:
        return theorem_text(self.asserted)

    @property
    def cost(self) -> str:
        """All the gradients of a run, in words. `guarantee["cost"]` is the part that grows with the accuracy."""
        return theorem_cost_text(self.asserted, self.cost_formula)

    @property
    def range(self) -> list[str]:
        scope = self.asserted.range
        found = ["L > 0", *(f"{name} ≥ {least}" for name, (least, _) in scope.unbounded.items())]
        found += [f"0 {'≤' if with_zero else '<'} {name} ≤ {most}" for name, (most, with_zero) in scope.free.items()]
        return [in_words(self.asserted, text) for text in found]

    def at(self, **numbers: object) -> Certificate:
        """The certificate at these L, mu, n and parameters that have a range. Nothing is searched."""
        exact = {name: read_input(value, name) for name, value in numbers.items()}
        return instance(self.asserted, self.checked, exact)

    def __repr__(self) -> str:
        formulas = ", ".join(f"{name}={text}" for name, text in self.parameters.items())
        return f"<Theorem for {self.method}: {formulas}; {self.cost}>"
