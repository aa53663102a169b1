"""The one printer of numbers and formulas. It gives pieces of LaTeX, between which a line may break."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Context, Decimal, Inexact
from fractions import Fraction

import sympy

from ...language.numbers import Exact, Number
from .expressions import to_sympy
from .names import name_tex, unmarked
from .text import abs_term, reading_order

Pieces = list[str]
LINE = 57  # in widths of a letter; a line fits the text of a standard article
DIGITS = 4
LONGEST_EXACT = 24  # digits in a decimal, or in both parts of a fraction
_RELATIONS = {"≤": r"\le", "<": "<", "=": "="}
_LEADING = ("mu", "lam", "L", "phi", "alpha", "beta", "eta")


def _as_decimal(number: Exact | sympy.Rational) -> Decimal | None:
    """The number as a decimal, if that is exact and short enough to print."""
    context = Context(prec=LONGEST_EXACT)
    decimal = context.divide(int(number.numerator), int(number.denominator)).normalize(context)
    return None if context.flags[Inexact] else decimal


def length(number: Number) -> int:
    """How many digits it takes to write the longest number in a formula exactly."""
    longest = 0
    for part in to_sympy(number).atoms(sympy.Rational):
        decimal = _as_decimal(part)
        as_fraction = math.ceil(math.log10(abs(part.p) + 1)) + math.ceil(math.log10(part.q))
        longest = max(longest, min(as_fraction, len(decimal.as_tuple().digits)) if decimal else as_fraction)
    return longest


def rounded(number: Exact | float, digits: int = DIGITS) -> str:
    context = Context(prec=digits)
    return _decimal(context.divide(*Fraction(number).as_integer_ratio()).normalize(context))


def _decimal(number: Decimal) -> str:
    if -3 <= number.adjusted() < 6:
        return format(number, "f")
    mantissa, exponent = format(number, "e").split("e")
    power = f"10^{{{int(exponent)}}}"
    return mantissa[:-1] + power if mantissa.lstrip("-") == "1" else rf"{mantissa}\cdot {power}"


def exact_tex(number: Exact, as_decimal: bool = False) -> str | None:
    """A number in full, unless it is too long to print. A simple fraction stays one, unless `as_decimal`."""
    decimal = _as_decimal(number)
    if length(number) > LONGEST_EXACT:
        return None
    above, below = abs(number.numerator), number.denominator
    is_simple = above < 10**6 if below == 1 else above < 20 and below <= 100
    return str(number) if (is_simple and not as_decimal) or decimal is None else _decimal(decimal)


def assignment(name: str, number: Exact | float) -> str:
    """Only an exact number follows an equals sign."""
    exact = None if isinstance(number, float) else exact_tex(number)
    if exact is not None:
        return f"{name_tex(name)} = {exact}"
    near_one = 0 < 1 - number < 1e-4
    return rf"{name_tex(name)} \approx " + (f"1 - {rounded(1 - number, 6)}" if near_one else rounded(number, 6))


def formula(number: Number) -> Pieces:
    terms = reading_order(to_sympy(number))
    return signed_sum((abs_term(term) != term, product(abs_term(term))) for term in terms)


def tex(number: Number) -> str:
    return " ".join(formula(number))


def equation(name: str, number: Number) -> Pieces:
    return relation([name_tex(name)], "=", formula(number))


def signed_sum(terms: Iterable[tuple[bool, Pieces]]) -> Pieces:
    """From each term with whether it is subtracted."""
    pieces: Pieces = []
    for negative, (first, *rest) in terms:
        pieces += [("- " if negative else "+ " if pieces else "") + first, *rest]
    return pieces or ["0"]


def product(number: sympy.Expr, body: Sequence[str] = ()) -> Pieces:
    """The simple factors as one fraction, then the sums in brackets, then `body`."""
    factors = sorted(sympy.Mul.make_args(number), key=_factor_order)
    above, below, sums = [], [], []
    for factor in factors:
        base, exponent = factor.as_base_exp()
        if factor.is_Rational and len(str(factor)) > (7 if factors[1:] else 5) and (decimal := _as_decimal(factor)):
            above += [_decimal(decimal) + r"\,"]
        elif factor.is_Rational:
            above += [] if factor.p == 1 else [str(factor.p)]
            below += [] if factor.q == 1 else [str(factor.q)]
        elif exponent < 0:
            alone = base.is_Add and exponent == -1 and sympy.denom(number) == base
            below.append(" ".join(formula(base) if alone else _power(base, -exponent)))
        elif base.is_Add:
            sums.append(_power(base, exponent))
        else:
            above += _power(base, exponent)
    if below and not above and sums and r"\frac" not in (first := " ".join(sums[0])) and width(first) < 0.75 * LINE:
        above = sums.pop(0) if sums[0][-1].endswith("}") else [" ".join(sums.pop(0))[1:-1]]
    top = (r"\," if r"\mathrm" in "".join(above) else " ").join(above)  # words would run together
    head = rf"\frac{{{top or 1}}}{{{' '.join(below)}}}" if below else top
    if head and not head.endswith(r"\,") and r"\mathrm" in head + unmarked("".join(body))[:8]:
        head += r"\,"
    return _joined([[head], *sums, list(body)]) or ["1"]


def _factor_order(factor: sympy.Expr) -> tuple[bool, int, str]:
    name = str(factor.as_base_exp()[0])
    rank = next((i for i, stem in enumerate(_LEADING) if name.startswith(stem)), len(_LEADING))
    return not factor.is_Number, rank, name


def _power(base: sympy.Expr, exponent: sympy.Expr) -> Pieces:
    if base.is_Symbol:
        name, bracket, argument = base.name.partition("(")
        pieces = [name_tex(name) + bracket + argument]
        pieces = [f"{{{pieces[0]}}}"] if exponent != 1 and re.search(r"['^]", pieces[0]) else pieces
    else:
        pieces = bracketed(formula(base))
    return pieces if exponent == 1 else _joined([pieces, [f"^{{{exponent}}}"]])


def _joined(groups: Iterable[Sequence[str]]) -> Pieces:
    """One after another, with no break where two of them meet."""
    pieces: Pieces = []
    for first, *rest in (group for group in groups if group and group[0]):
        pieces = [*pieces[:-1], f"{pieces[-1]} {first}" if pieces else first, *rest]
    return [piece.removesuffix(r"\,") for piece in pieces]


def bracketed(pieces: Sequence[str], left: str = "(", right: str = ")", after: str = "") -> Pieces:
    """A line breaks inside brackets only if they hold most of a line."""
    if r"\frac" in "".join(pieces):
        left, right = rf"\Bigl{left}", rf"\Bigr{right}"
    inside = [" ".join(pieces)] if width(" ".join(pieces)) < 0.65 * LINE else pieces
    return _joined([[left], inside, [right + after]])


def relation(left: Sequence[str], sign: str, right: Sequence[str]) -> Pieces:
    """The right side begins a line of its own, if that saves breaking it."""
    whole = width(" ".join(right)) < 0.85 * LINE
    return [*left, *_joined([[_RELATIONS[sign]], [" ".join(right)] if whole else right])]


def listed(formulas: Sequence[Sequence[str]]) -> list[Pieces]:
    """Short formulas side by side, as many to a line as fit."""
    rows: list[Pieces] = []
    for pieces in formulas:
        text = " ".join(pieces)
        if rows and width(beside := rf"{' '.join(rows[-1])},\qquad {text}") <= LINE:
            rows[-1] = [beside]
        else:
            rows.append(list(pieces))
    return rows


def in_sentence(formulas: Iterable[str]) -> str:
    """As in "$L = 1$, $n = 5$ and $p = 1/2$"."""
    written = [f"${each}$" for each in formulas]
    return f"{', '.join(written[:-1])} and {written[-1]}" if written[1:] else "".join(written)


def display_rows(formulas: Sequence[Sequence[str]]) -> list[str]:
    """Each formula begins a row, and the rows that continue it are indented."""
    rows = []
    for first, *rest in formulas:
        rows.append(first)
        for piece in rest:
            if width(longer := f"{rows[-1]} {piece}") <= LINE:
                rows[-1] = longer
            else:
                rows.append(r"\qquad {}" + piece)
    return list(map(unmarked, rows))


def definitions(numbers: Mapping[str, Number]) -> list[Pieces]:
    return [equation(name, number) for name, number in numbers.items()]


def width(source: str) -> float:
    """A rough count of the letters that a piece of LaTeX takes up."""
    text = unmarked(source).replace(r"\qquad", "xxxx").replace(r"\quad", "xx")
    text = re.sub(r"\\(Big[lr]|tilde|bar|hat|sum|mathrm|mathbf|mathbb|,)", "", text)
    text = re.sub(r"\\(le|ge|approx|leftarrow)\b|[=<]", "=", text)
    text = re.sub(r"\\(?!frac)([A-Za-z]+|.)", "x", text).replace(" ", "")
    sizes: list[list[float]] = [[0.0]]
    scales = [1.0]
    for token in re.findall(r"\\frac\{|\}\{|[_^]\{|.", text):
        if token.endswith("{") and token != "}{":
            sizes.append([0.4 if token[0] == "\\" else 0.0])
            scales.append(scales[-1] * (0.75 if token[0] in "_^" else 1))
        elif token == "}{":
            sizes[-1].append(0.4)
        elif token == "}":
            scales.pop()
            inner = max(sizes.pop())
            sizes[-1][-1] += inner
        else:
            sizes[-1][-1] += scales[-1] * (2.3 if token in "+-=" and scales[-1] == 1 else 0.7 if token in "()." else 1)
    return sizes[0][0]
