"""Formulas and leftover terms as one line of text."""

import re

import sympy
from sympy.printing.str import StrPrinter

from .names import MARKED, SIGNS

_SHORT = {"alpha": "α", "beta": "β", "gamma": "γ", "eta": "η", "theta": "θ", "lam": "λ", "mu": "μ", "phi": "φ"}
_WHOLE = {"L_prime": "L′", "batch": "b", "ell": "ℓ"}
_POWERS = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_SIGNS = {tex.strip("\\ "): sign for sign, tex in SIGNS.items()}
_SIGNS["bullet"] = "•"
_ACCENTS = {r"\tilde": "\u0303", r"\bar": "\u0304", r"\hat": "\u0302"}
_INNERMOST = re.compile(
    r"\\frac\{(?P<above>[^{}]*)\}\{(?P<below>[^{}]*)\}|(?P<mark>[_^]|\\(?:tilde|bar|hat)|(?<![}a-z]))\{(?P<body>[^{}]*)\}"
)


def reading_order(total: sympy.Expr) -> list[sympy.Expr]:
    """The terms of a sum, short ones first, but beginning with one that has no minus sign."""
    terms = sorted(
        sympy.Add.make_args(total), key=lambda term: (not term.is_Number, sympy.count_ops(abs_term(term)), str(term))
    )
    if len(terms) > 3 and len(total.free_symbols) == 1 and total.is_polynomial():
        terms.sort(key=lambda term: sympy.degree(term, *total.free_symbols))
    first = next((term for term in terms if abs_term(term) == term), terms[0])
    return [first, *(term for term in terms if term != first)]


def abs_term(term: sympy.Expr) -> sympy.Expr:
    return -term if term.as_coeff_Mul()[0] < 0 else term


class _Printer(StrPrinter):
    def _as_ordered_terms(self, total: sympy.Expr, order: str | None = None) -> list[sympy.Expr]:
        return reading_order(total)

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        stem = symbol.name.split("_")[0].rstrip("0123456789")
        return _WHOLE.get(symbol.name) or _SHORT.get(stem, stem) + symbol.name.removeprefix(stem)

    def _print_Pow(self, power: sympy.Expr, rational: bool = False) -> str:
        if power.base.is_Symbol and power.exp.is_Integer and power.exp > 1:
            return self._print(power.base) + str(power.exp).translate(_POWERS)
        return super()._print_Pow(power, rational)


def formula_text(number: sympy.Expr) -> str:
    return _Printer().doprint(number).replace("*", "·").replace("··", "^").replace("-", "−")


def tex_as_text(tex: str) -> str:
    """One of the printer's own formulas. A numbered point keeps its name, since x1 and x_1 have one LaTeX."""
    tex = MARKED.sub(lambda found: found["name" if found["name"][-1].isdigit() else "tex"], tex)
    text = re.sub(r"\\(Big[lr]|mathrm|mathbf|,)| ", "", re.sub(r"\\([A-Za-z]+)", _sign, tex))
    while (inner := _INNERMOST.sub(_group, text)) != text:
        text = inner
    text = re.sub(r"(?<=[^(‖⟨,])([−+])(?!$)", r" \1 ", text.replace("-", "−"))
    return re.sub(r"∇_([xy])f", r"∇\1 f", text.replace(",", ", ").replace("'", "′"))


def _sign(command: re.Match[str]) -> str:
    return _SIGNS.get(command[1], command[0])


def _group(found: re.Match[str]) -> str:
    if found["below"] is not None:
        above, below = (
            part if len(part) == 1 or part.isdigit() else f"({part})" for part in found.group("above", "below")
        )
        return f"({above}/{below})"
    mark, body = found.group("mark", "body")
    return {"^": body.translate(_POWERS), "_": f"_{body}"}.get(mark, body + _ACCENTS.get(mark, ""))
