"""One self-contained page about a run."""

from __future__ import annotations

import json
from base64 import b64encode
from fractions import Fraction
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, StrictUndefined

from ..certificates.files import PathLike, write_atomically
from ..certificates.numbers import write_number
from ..methods.registry import is_built_in
from .plots import decay_figure, figure_bytes

if TYPE_CHECKING:
    from ..runs.result import Run

MAX_COEFFICIENTS = 2000


def write_report(run: Run, command: str, path: PathLike) -> None:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"number": _number, "base64": lambda content: b64encode(content).decode()}
    template = environment.from_string(files(__package__).joinpath("report.html.j2").read_text("utf-8"))
    certificate = run.certificate
    page = template.render(
        run=run,
        certificate=certificate,
        saved=certificate and json.dumps(certificate.to_json(), indent=2, ensure_ascii=False) + "\n",
        own_method=certificate and not is_built_in(certificate._claim.method),
        plot=figure_bytes(decay_figure(run), "svg"),
        command=command,
        most_coefficients=MAX_COEFFICIENTS,
    )
    write_atomically(path, page)


def _number(value: Any) -> str:
    """Exact numbers in full, and anything rounded with ≈."""
    if isinstance(value, float):
        return f"≈ {value:.6g}"
    return str(write_number(value) if isinstance(value, Fraction) else value)
