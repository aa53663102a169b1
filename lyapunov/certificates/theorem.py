"""A statement for every L, μ and n that has passed the check, and how it is saved."""

from __future__ import annotations

import json
import pkgutil
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from ..checker.probing import fingerprint
from ..checker.reading import FORMAT
from ..checker.theorems import check_theorem, read_theorem
from ..guarantees.obligations import Obligation
from ..kernel.prover import Squares
from ..language.fields import Fields
from ..language.method import Method
from ..language.numbers import read_input
from ..methods.registry import is_built_in
from ..proofs.ranged.cost import check_cost
from ..proofs.ranged.formulas import Formula
from ..proofs.ranged.ranges import Range
from ..proofs.ranged.statement import Evidence, Part, Statement
from .certificate import Certificate, Json
from .files import PathLike, write_atomically
from .formulas import write_formula
from .instances import instance
from .limits import limited_work
from .symbols import legend, plain_symbols, renamed, term_text
from .wording import cost_text, quantity_name, wording_notes
from .work import first_gradients

PROOF = "range"


def is_theorem(content: object) -> bool:
    return isinstance(content, dict) and content.get("proof") == PROOF


class Theorem:
    """Formulas for the parameters, with a rate that is proved for every L, μ and n in a range.

    `prove` and `verify` make these; making one runs the check. Formulas are text, and each dict is a fresh copy.
    """

    @limited_work("theorem")
    def __init__(self, content: object, method: Method | None = None) -> None:
        document = Fields(content, "theorem")
        self.asserted, arguments = read_theorem(document, method)
        self._cost = self.asserted.range.parse(document.part("guarantee").get("cost", str))
        self.checked = check_theorem(self.asserted, arguments)
        check_cost(self.asserted, self._cost)
        self._document = theorem_document(self.asserted, arguments, self._cost)
        own = {self._document["statement"], self.statement, *self.assumptions.values()}
        self.notes = wording_notes(document, own)

    @property
    def method(self) -> str:
        return self.asserted.method.name

    @property
    def statement(self) -> str:
        return _statement_text(self.asserted)

    @property
    def cost(self) -> str:
        """All the gradients of a run, in words. `guarantee["cost"]` is the part that grows with the accuracy."""
        return _cost_text(self.asserted, self._cost)

    @property
    def assumptions(self) -> dict[str, str]:
        return self.asserted.setting.statements

    @property
    def range(self) -> list[str]:
        return [_in_words(self.asserted, text) for text in range_text(self.asserted.range)]

    @property
    def parameters(self) -> dict[str, str]:
        return dict(self._document["parameters"])

    @property
    def potential(self) -> list[Json]:
        return list(deepcopy(self._document["potential"]))

    @property
    def guarantee(self) -> dict[str, str]:
        return dict(self._document["guarantee"])

    def summary(self) -> dict[str, list[str]]:
        """What the terminal shows, in the symbols of `statement`."""
        statement, terms = self.asserted, []
        for part in self.potential:
            for term, weight in part["weights"].items():
                slope = f" + k*({_in_words(statement, part['slopes'][term])})" if term in part.get("slopes", {}) else ""
                terms.append(f"{term_text(statement.method, term)}: {_in_words(statement, weight)}{slope}")
        symbols = plain_symbols(statement.method)
        pinned = {name: formula for name, formula in self.parameters.items() if name not in statement.range.free}
        return {
            "parameters": [f"{symbols.get(name, name)} = {_in_words(statement, at)}" for name, at in pinned.items()],
            "guarantee": [self.statement],
            "cost": [self.cost],
            "for all": [", ".join(self.range)],
            "potential": terms,
            "assuming": [f"{name}: {text}" for name, text in self.assumptions.items()],
            "note": [*legend(statement.method), *self.notes],
        }

    def at(self, **numbers: object) -> Certificate:
        """The certificate at these L, mu, n and parameters that have a range. Nothing is searched."""
        exact = {name: read_input(value, name) for name, value in numbers.items()}
        return instance(self.asserted, self.checked, exact)

    def to_json(self) -> Json:
        return deepcopy(self._document)

    def save(self, path: PathLike) -> None:
        write_atomically(path, json.dumps(self._document, indent=1, ensure_ascii=False) + "\n")

    def __repr__(self) -> str:
        formulas = ", ".join(f"{name}={text}" for name, text in self.parameters.items())
        return f"<Theorem for {self.method}: {formulas}; {self.cost}>"

    def _repr_markdown_(self) -> str:
        # By name, so that `verify` does not import the documents.
        return str(pkgutil.resolve_name("lyapunov.documents.derivation.ranged:theorem_markdown")(self))


def range_text(scope: Range) -> list[str]:
    found = ["L > 0", *(f"{name} ≥ {least}" for name, (least, _) in scope.unbounded.items())]
    return found + [f"0 {'≤' if with_zero else '<'} {name} ≤ {most}" for name, (most, with_zero) in scope.free.items()]


def rate_text(statement: Statement) -> str:
    rates = [write_formula(part.rate, statement.range) for part in statement.parts if part.rate]
    return _in_words(statement, f"min({', '.join(rates)})" if len(rates) > 1 else "".join(rates))


def _in_words(statement: Statement, formula: str) -> str:
    """A formula as it stands in a sentence. The only parameters in it are those that have a range."""
    symbols = plain_symbols(statement.method)
    return renamed(formula, {name: symbols[name] for name in symbols.keys() & statement.range.free.keys()})


def theorem_document(statement: Statement, arguments: Mapping[Obligation, Evidence], cost: Formula) -> Json:
    method, scope = statement.method, statement.range
    document: Json = {"format": FORMAT, "method": method.name, "proof": PROOF}
    if not is_built_in(method):
        document["update"] = fingerprint(method)
    ranges: Json = {name: {"least": str(least), "root": root} for name, (least, root) in scope.unbounded.items()}
    guarantee = {
        **statement.guarantee.labels,
        "quantity": statement.quantity,
        **_formula_texts(statement.bounds, scope),
    }
    return document | {
        "range": ranges | {name: {"most": free.most} for name, free in scope.free.items()},
        "parameters": _formula_texts(statement.parameters, scope),
        "guarantee": guarantee | {"cost": write_formula(cost, scope, expanded=True)},
        "statement": f"{_statement_text(statement)} It takes {_cost_text(statement, cost)}.",
        "assumptions": [{"name": name, "statement": text} for name, text in statement.setting.statements.items()],
        "potential": [_part(part, scope) for part in statement.parts],
        "inequalities": {str(name): _argument(argument, scope) for name, argument in arguments.items()},
    }


def _statement_text(statement: Statement) -> str:
    claim, formulas = statement.claim, _formula_texts(statement.bounds, statement.range)
    bounds = {name: _in_words(statement, formula) for name, formula in formulas.items()}
    quantity, labels = quantity_name(claim), statement.guarantee.labels
    rounding = " An epoch has ⌈N⌉ steps, and in its weights k starts at N + 1 − ⌈N⌉." * statement.skips_steps
    if "constant" in bounds:
        mean = f"The mean of E Q over the {labels['iterates']} iterates of K steps is at most C·S/K"
        first = quantity_name(claim, labels["start"])
        return f"{mean}, where Q = {quantity}, S is {first} at the start, and C = {bounds['constant']}.{rounding}"
    start = f", and V_0 ≤ ({bounds['upper']})·Q_0" if "upper" in bounds else ""
    return (
        f"After k steps E V ≤ (1 − γ)^k·V_0, with γ = {rate_text(statement)}. "
        f"For Q = {quantity}, V ≥ ({bounds['lower']})·Q{start}.{rounding}"
    )


def _cost_text(statement: Statement, cost: Formula) -> str:
    scope = statement.range
    growing, first = _in_words(statement, write_formula(cost, scope, expanded=True)), first_gradients(statement)
    written = write_formula(first, scope) if first else None
    if statement.setting.linear:
        return cost_text(statement.method, f"at most {growing} gradients for each factor e", written)
    total = " + ".join(filter(None, [written, f"({growing})·S/ε"]))
    return cost_text(statement.method, f"at most {total} gradients, and one step more, to reach a mean of ε", None)


def _formula_texts(formulas: Mapping[Any, Formula], scope: Range) -> dict[str, str]:
    return {str(name): write_formula(formula, scope) for name, formula in formulas.items()}


def _part(part: Part, scope: Range) -> Json:
    found: Json = {"rate": write_formula(part.rate, scope)} if part.rate else {}
    slopes = {"slopes": _formula_texts(part.slopes, scope)} if part.slopes else {}
    return found | {"weights": _formula_texts(part.weights, scope)} | slopes


def _argument(argument: Evidence, scope: Range) -> Json:
    squares = [_squares(block, scope) for block in argument.squares]
    return {"multipliers": _formula_texts(argument.multipliers, scope), "squares": squares}


def _squares(block: Squares, scope: Range) -> Json:
    rows = []
    for vector, entries in zip(block.vectors, block.matrix, strict=True):
        written = [write_formula(entry, scope, expanded=True) for entry in entries]
        rows.append({"vector": _formula_texts(vector, scope), "entries": written})
    layer = {} if block.layer is None else {"layer": block.layer}
    return {"scale": write_formula(block.scale, scope), **layer, "rows": rows}
