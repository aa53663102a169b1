"""Formulas and leftover terms as one line of text."""

from functools import partial

import sympy
from sympy.printing.str import StrPrinter

from ...hand_proofs.checking import Record
from ...kernel.algebra import Atom, Form, Value
from ...kernel.trace import SAMPLE_NAMES, Trace

_SHORT = {"alpha": "α", "beta": "β", "gamma": "γ", "eta": "η", "theta": "θ", "lam": "λ", "mu": "μ", "phi": "φ"}
_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def reading_order(total: sympy.Expr) -> list[sympy.Expr]:
    """The terms of a sum, short ones first, but beginning with one that has no minus sign."""
    terms = sorted(
        sympy.Add.make_args(total), key=lambda term: (not term.is_Number, sympy.count_ops(abs_term(term)), str(term))
    )
    first = next((term for term in terms if abs_term(term) == term), terms[0])
    return [first, *(term for term in terms if term != first)]


def abs_term(term: sympy.Expr) -> sympy.Expr:
    return -term if term.as_coeff_Mul()[0] < 0 else term


class _Printer(StrPrinter):
    def _as_ordered_terms(self, total: sympy.Expr, order: str | None = None) -> list[sympy.Expr]:
        return reading_order(total)

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        stem = symbol.name.split("_")[0].rstrip("0123456789")
        return {"L_prime": "L′", "batch": "b"}.get(symbol.name) or _SHORT.get(stem, stem) + symbol.name[len(stem) :]

    def _print_Pow(self, power: sympy.Expr, rational: bool = False) -> str:
        if power.base.is_Symbol and power.exp.is_Integer and power.exp > 1:
            return self._print(power.base) + str(power.exp).translate(_POWERS)
        return super()._print_Pow(power, rational)


def formula_text(number: sympy.Expr) -> str:
    return _Printer().doprint(number).replace("*", "·").replace("··", "^").replace("-", "−")


def leftover_terms(record: Record) -> list[str]:
    """What the failing step left over, one term at a time."""
    leftover, describe = record.failure and record.failure.leftover, partial(_describe, record.claim.trace)
    if not isinstance(leftover, Form):
        return [] if leftover is None else [formula_text(_shortest(record, leftover))]
    terms = []
    for key, coefficient in leftover.terms.items():
        if isinstance(key, Value):
            quantity = describe(key)
        else:
            quantity = f"‖{describe(key[0])}‖²" if key[0] is key[1] else f"⟨{describe(key[0])}, {describe(key[1])}⟩"
        number = _shortest(record, coefficient)
        terms.append(("({}) · {}" if number.is_Add else "{} · {}").format(formula_text(number), quantity))
    return terms


def _describe(trace: Trace, item: Atom | Value) -> str:
    at = ", ".join(trace.label(v) for v in item.at)
    if isinstance(item, Value):
        return {"gap": f"Δ({at})", "primal-gap": f"A({at})", "dual-gap": f"B({at})", "one": "1"}[item.kind]
    nabla = f"∇{item.block} " if trace.space.blocks[1:] else "∇"
    return {
        "optimum": f"{item.block}*",
        "state": f"{item.name} − {item.block}*",
        "gradient": f"{nabla}f({at})",
        "primal-gradient": f"∇g({at})",
        "noise": f"{nabla}(f_{SAMPLE_NAMES[item.time - 1]} − f)({at})",
    }.get(item.kind, f"{item.kind}({at})")


def _shortest(record: Record, number: sympy.Expr) -> sympy.Expr:
    """Abbreviations are written out only as far as that makes terms cancel."""
    number = sympy.sympify(number)
    ways: list[sympy.Expr] = []
    while number is not None and len(ways) < 10 and sympy.count_ops(number) < 120:
        ways.append(sympy.factor(number))
        number = record.domain.unfold(number)
    return min(ways or [number], key=sympy.count_ops)
