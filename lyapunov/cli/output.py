"""What more than one command prints."""

import json
import sys
from collections.abc import Mapping
from fractions import Fraction
from textwrap import fill
from typing import cast

from ..certificates.certificate import Certificate
from ..certificates.numbers import write_number
from ..certificates.symbols import legend, plain_symbols, renamed
from ..certificates.wording import cost_text, passes_text


def emit_json(document: Mapping[str, object]) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def note(text: str) -> None:
    """Progress and remarks go to standard error, so that standard output holds only the result."""
    print(text, file=sys.stderr)


def labelled(label: str, text: str) -> str:
    printable = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    return fill(printable, 110, initial_indent=f"  {label:<12}", subsequent_indent=" " * 14, break_on_hyphens=False)


def assignments(numbers: Mapping[str, object]) -> str:
    """Exact numbers in full, so that what is copied is what was certified. Anything rounded is marked with ≈."""
    return "  ".join(name + _equals(value) for name, value in numbers.items() if value is not None)


def _equals(value: object) -> str:
    if isinstance(value, Fraction):
        return f"={write_number(value)}"
    return f"≈{value:.6g}" if isinstance(value, float) else f"={value}"


def data_lines(description: Mapping[str, object]) -> list[str]:
    lines = [labelled("data", "{}: {} rows, {} features".format(*map(description.get, ("source", "rows", "features"))))]
    lines += [labelled("", str(text)) for text in cast(list[object], description.get("preprocessing") or [])]
    return [*lines, labelled("objective", str(description.get("objective")))]


def certificate_text(certificate: Certificate, heading: str = "certified") -> str:
    """The answer, and then what it assumes."""
    guarantee, method = certificate.guarantee, certificate.checked.claim.method
    cost, factor = guarantee.pop("cost"), guarantee["factor"]
    if factor is not None and len(str(write_number(factor))) > 16 and factor < 0.999:
        guarantee["factor"] = float(factor)
    lines = [
        f"{heading}: {certificate.method}, by {certificate.checked.claim.proof.title}",
        labelled("parameters", renamed(assignments(certificate.parameters), plain_symbols(method))),
    ]
    if cost is not None:
        n = certificate.constants.get("n")
        passes = f" ({passes_text(cost / n)})" if n else ""
        text = f"{cost:.4g} gradients{passes} shrink the bound by a factor e ≈ 2.72"
        first = f"{float(certificate.first_gradients):.10g}" if certificate.first_gradients else None
        lines.append(labelled("cost", cost_text(method, text, first)))
    if certificate.plan:
        lines.append(labelled("plan", cost_text(method, assignments(certificate.plan), None)))
    lines += [
        labelled("guarantee", certificate.statement),
        labelled("", assignments(guarantee)),
        *(labelled("note", text) for text in (*legend(method), *certificate.notes)),
        *(data_lines(certificate.data) if certificate.data else ()),
        labelled("constants", assignments(certificate.constants)),
    ]
    assumed = [f"{name}: {text}" for name, text in certificate.assumptions.items()]
    return "\n".join(lines + [labelled("" if i else "assuming", text) for i, text in enumerate(assumed)])


def show_certificate(certificate: Certificate, as_json: bool, heading: str) -> None:
    if not as_json:
        print(certificate_text(certificate, heading))
        return
    for text in certificate.notes:
        note(text)
    emit_json(certificate.to_json())
