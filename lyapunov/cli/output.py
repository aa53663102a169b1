"""What more than one command prints."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from textwrap import fill
from typing import TYPE_CHECKING, cast

from ..certificates.certificate import Certificate
from ..certificates.numbers import write_number
from ..certificates.plans import UNITS
from ..certificates.symbols import legend, plain_symbols, renamed, term_text
from ..certificates.theorem import Case, Theorem
from ..certificates.wording import cost_text, in_words, passes_text, stated_constants
from ..language.method import COSTS

if TYPE_CHECKING:
    from ..documents.review import Check


def reply(as_json: bool, document: Mapping[str, object], lines: Iterable[str], yes: bool = True) -> int:
    """Print a command's result, and give its exit status."""
    print(json.dumps(document, indent=2, allow_nan=False) if as_json else "\n".join(lines), flush=True)
    return 0 if yes else 1


def note(text: str) -> None:
    """Progress and remarks go to standard error, so that standard output holds only the result."""
    print(text, file=sys.stderr)


def labelled(label: str, text: str) -> str:
    printable = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    return fill(printable, 110, initial_indent=f"  {label:<12}", subsequent_indent=" " * 14, break_on_hyphens=False)


def section(label: str, texts: Iterable[str]) -> list[str]:
    """A line for each text, with the label on the first."""
    return [labelled("" if i else label, text) for i, text in enumerate(texts)]


def assignments(numbers: Mapping[str, object]) -> str:
    """Exact numbers in full, so that what is copied is what was certified. Anything rounded is marked with ≈."""
    return "  ".join(name + _equals(value) for name, value in numbers.items() if value is not None)


def _equals(value: object) -> str:
    if isinstance(value, tuple):
        return "=" + ",".join(str(write_number(item)) for item in value)
    if isinstance(value, Fraction):
        return f"={write_number(value)}"
    return f"≈{value:.6g}" if isinstance(value, float) else f"={value}"


def data_lines(description: Mapping[str, object]) -> list[str]:
    size = "{}: {} rows, {} features".format(*map(description.get, ("source", "rows", "features")))
    steps = map(str, cast(list[object], description.get("preprocessing") or []))
    return [*section("data", [size, *steps]), labelled("objective", str(description.get("objective")))]


def certificate_lines(certificate: Certificate, heading: str = "certified") -> Iterator[str]:
    """The answer, and then what it assumes."""
    guarantee, method = certificate.guarantee, certificate.checked.claim.method
    cost, counts, factor = guarantee.pop("cost"), guarantee.pop("counts", COSTS[0]), guarantee["factor"]
    if factor is not None and len(str(write_number(factor))) > 16 and factor < 0.999:
        guarantee["factor"] = float(factor)
    yield f"{heading}: {certificate.method}, by {certificate.checked.claim.proof.title}"
    yield labelled("parameters", renamed(assignments(certificate.parameters), plain_symbols(method)))
    if cost is not None:
        n = counts == COSTS[0] and certificate.constants.get("n")
        passes = f" ({passes_text(cost / n)})" if n else ""
        text = f"{cost:.4g} {UNITS[counts]}{passes} shrink the bound by a factor e ≈ 2.72"
        first = f"{float(certificate.first_cost):.10g}" if certificate.first_cost else None
        yield labelled("cost", cost_text(method, text, first, counts))
    if certificate.plan:
        yield labelled("plan", cost_text(method, assignments(certificate.plan)))
    yield from section("guarantee", [certificate.statement, assignments(guarantee)])
    yield from (labelled("note", text) for text in (*legend(method), *certificate.notes))
    if certificate.data:
        yield from data_lines(certificate.data)
    yield labelled("constants", assignments(stated_constants(certificate.checked.claim.setting)))
    yield from section("assuming", [f"{name}: {text}" for name, text in certificate.assumptions.items()])


def check_lines(result: "Check") -> Iterator[str]:
    for proof in result.proofs:
        yield proof.subject
        yield from (labelled(*row) for row in proof.rows())
    yield result.summary


def _case_lines(case: Case) -> Iterator[str]:
    statement, method, symbols = case.asserted, case.asserted.method, plain_symbols(case.asserted.method)
    pinned = statement.pinned.items()
    yield from section("parameters", [f"{symbols.get(name, name)} = {in_words(statement, at)}" for name, at in pinned])
    yield labelled("guarantee", case.statement)
    yield labelled("cost", case.cost)
    yield labelled("for all", ", ".join(case.range))
    terms = []
    for part in statement.parts:
        for term, weight in part.weights.items():
            slope = f" + k*({in_words(statement, part.slopes[term])})" if term in part.slopes else ""
            if weight or slope:
                terms.append(f"{term_text(method, term)}: {in_words(statement, weight)}{slope}")
    yield from section("potential", terms)


def theorem_lines(theorem: Theorem, heading: str) -> Iterator[str]:
    yield f"{heading}: {theorem.method}, for a whole range of constants"
    for number, case in enumerate(theorem.cases, 1):
        if theorem.cases[1:]:
            yield f"case {number} of {len(theorem.cases)}: {case.condition}"
        yield from _case_lines(case)
    if theorem.cases[1:]:
        yield f"together, the cases cover {', '.join(theorem.range)}"
    yield from section("assuming", [f"{name}: {text}" for name, text in theorem.assumptions.items()])
    yield from section("note", [*legend(theorem.checked.claim.method), *theorem.notes])
