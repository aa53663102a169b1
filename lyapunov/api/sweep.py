import csv
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from io import StringIO
from itertools import product
from pathlib import Path
from statistics import linear_regression
from typing import Any

from ..certificates.certificate import as_text
from ..certificates.files import PathLike, write_atomically
from ..certificates.numbers import shorten
from ..certificates.plans import UNITS
from ..certificates.units import step_units
from ..classes.catalogue import OWN_CONSTANTS, class_of
from ..classes.setting import NOISE_CONSTANTS, Setting
from ..guarantees.guarantee import Chaining
from ..language.declarations import Given, Parameter, Probability, Ratio
from ..language.errors import InputError, Rejected
from ..language.method import Method
from ..language.numbers import Exact
from ..methods.registry import is_built_in
from ..proofs.spectral.proof import Spectral
from ..runs.workers import each
from ..search.aims import log_cost
from ..search.guesses import first_guess
from ..search.question import Question
from .axes import Span, read_spans, spaced
from .certify import answer
from .inputs import MethodLike, load_method
from .outputs import is_plot, require_outputs
from .problems import load, measure
from .question import ask, chosen_assumptions
from .request import Request, read_count, read_workers

Row = dict[str, Any]  # a line of the CSV file, whose columns depend on the method
Solve = Callable[[list[Row]], list[Row]]
Spectrum = Mapping[str, Exact] | None
PLAIN_CONSTANTS = ("L", "mu", "n")
DEFAULT_POINTS = {"region": 7, "kappa": 4, "n": 4}
MAX_POINTS = 100
# Unless a span is given, a region runs between these multiples of the best point, and κ or n grows by this factor.
BELOW, ABOVE, GROWTH = Fraction(1, 12), 3, 1000
BELOW_WITH_T = Fraction(1, 3)  # A pinned T rules out small steps.
FIXED = "fixed-lambdas"
OWN_COLUMNS = ("kappa", "cost", "gamma", "constant", "floor", "NTgamma", "reason")


@dataclass(frozen=True)
class Sweep:
    """A row for each point. It has a cost if, and only if, its certificate passed the check; otherwise, a reason.

    A region has a `best` row. A sweep over κ or n has, for each proof, the slope of log cost against log κ or log n.
    `cost` says what a cost measures.
    """

    method: str
    over: str
    axes: tuple[str, ...]
    rows: list[Row] = field(repr=False)
    best: Row | None
    exponents: dict[str, float | None]
    files: tuple[str, ...]
    cost: str

    @property
    def status(self) -> str:
        return "certified" if self.best or any(row["cost"] for row in self.rows) else "not certified"

    def to_json(self) -> dict[str, object]:
        return as_text({"status": self.status, **vars(self)})


def sweep(
    method: MethodLike = "vr-agda",
    data: object = None,
    *,
    over: str = "region",
    points: int | None = None,
    span: Sequence[object] = (),
    workers: int | None = None,
    out: PathLike | None = None,
    progress: Callable[[float], None] | None = None,
    **options: object,
) -> Sweep:
    """Certify at each point of a grid over the steps ("region"), over "kappa" or over "n", retuning the rest.

    `data` and the options are those of `certify`. `span` has a (low, high) for each axis. `out` names a CSV file and
    a plot, as in "costs", "costs.csv" or "costs.svg". `progress` is called with the share of the points that is done.
    """
    if over not in DEFAULT_POINTS:
        raise InputError(f"--over must be one of {', '.join(DEFAULT_POINTS)}")
    count = DEFAULT_POINTS[over] if points is None else read_count(points, "points", 2, MAX_POINTS)
    workers, files = read_workers(workers), _files(out)
    require_outputs(list(files), method, data)
    defined = load_method(method)
    request, spectrum = _with_constants(defined, over, Request.parse(defined, data, options))
    question = ask(defined, request, spectrum)
    is_mean = question.guarantee.chaining is Chaining.TELESCOPE
    if question.guarantee.grows or question.guarantee.follows_a_run or (question.guarantee.noisy and not is_mean):
        raise InputError(f"the rate of {defined.name} is not linear in the work, so it has no cost to sweep")
    cost = f"certified {UNITS[question.cost]}" + (", in units of start/eps" if is_mean else " for each factor e")
    cost += ", to come within eps of the floor of the noise" if question.guarantee.noisy else ""
    # A copy of a built-in method in another process would count as a user's own, so its name is sent.
    sent = defined.name if is_built_in(defined) else defined

    def solve(changes: list[Row]) -> list[Row]:
        rows = []
        for row in each(_certify, [(sent, _changed(request, change), spectrum) for change in changes], workers):
            rows.append(row)
            if progress and len(changes) > 1:
                progress(len(rows) / len(changes))
        return rows

    if over == "region":
        axes, rows, best = _region(question, span, count, solve)
        result = Sweep(defined.name, over, axes, rows, best, {}, files, cost)
    else:
        rows, exponents = _scaling(question, over, span, count, solve)
        result = Sweep(defined.name, over, (over,), rows, None, exponents, files, cost)
    if files:
        _save(result, question)
    return result


def _files(out: PathLike | None) -> tuple[str, ...]:
    if out is None:
        return ()
    name = os.fspath(out)
    if not Path(name).name or name.endswith(os.sep):
        raise InputError(f"--out needs the start of a file name, such as sweep, not {name!r}")
    stem, suffix = os.path.splitext(name)
    if is_plot(name):
        return stem + ".csv", name
    return (name, stem + ".png") if suffix.lower() == ".csv" else (name + ".csv", name + ".png")


def _with_constants(method: Method, over: str, request: Request) -> tuple[Request, Spectrum]:
    """The request with the constants of the data or, in the plain form, with a default for each that is left out."""
    if loaded := load(method, request):
        if over != "region":
            raise InputError(f"data fixes {over}; give --L, --mu and --n to sweep over it")
        spectrum = loaded.problem.spectrum if request.proof == Spectral.name else None  # it is slow at every point
        return replace(measure(method, loaded.problem, request), data=None, problem={}), spectrum
    others = request.constants.keys() - {*PLAIN_CONSTANTS, "L_f"}
    is_by_block = bool(others - {*NOISE_CONSTANTS, *OWN_CONSTANTS})
    if over == "kappa" and (is_by_block or (others and "mu" not in request.constants)):
        raise InputError("κ is L/μ, so sweeping over it takes --L and --mu, and no per-block constants")
    L = Fraction(request.constants.get("L", 1))
    if others:  # they may go with no μ, or with no n
        return request if is_by_block else request.with_numbers({"L": L}), None
    function = chosen_assumptions(method, request.assume)["function"]
    has_mu = not function or Setting(class_of(method), tuple(function), {}).linear
    if over == "kappa" and not has_mu:
        raise InputError(f"there is no κ under --assume {function[0]}, which has no μ; use --over n")
    return request.with_numbers({"L": L, "n": 1000, "mu": L / 10 if has_mu else None, **request.constants}), None


def _changed(request: Request, change: Row) -> Request:
    choices = {name: value for name, value in change.items() if name in ("proof", "variant", "fixed_lambdas")}
    constants = {name: value for name, value in change.items() if name in PLAIN_CONSTANTS}
    pins = {**request.pins, **{name: change[name] for name in change if name not in (*choices, *constants)}}
    pins = {name: value for name, value in pins.items() if value is not None}
    return replace(request, constants={**request.constants, **constants}, pins=pins, **choices)


def _column(parameter: str) -> str:
    return f"{parameter}_hat" if parameter in OWN_COLUMNS else parameter


def _in_columns(parameters: Row) -> Row:
    return {_column(name): value for name, value in parameters.items()}


def _certify(method: MethodLike, request: Request, spectrum: Spectrum) -> Row:
    question = ask(load_method(method), request, spectrum)
    try:
        certificate = answer(question)
    except Rejected as refusal:
        return {"cost": None, "reason": str(refusal)}
    claim, guarantee = certificate.checked.claim, certificate.guarantee
    cost = guarantee["cost"] or math.exp(log_cost(claim))
    rate = {name: guarantee[name] for name in (claim.guarantee.rate, "variant")}
    floor = {"floor": guarantee["floor"]} if claim.guarantee.noisy else {}
    return {"proof": certificate.proof, "cost": cost} | rate | floor | _in_columns(certificate.parameters)


def _region(
    question: Question, span: Sequence[object], count: int, solve: Solve
) -> tuple[tuple[str, ...], list[Row], Row | None]:
    method, pins = question.method, question.pins
    units = step_units(method, question.setting)
    own = [name for name, kind in method.parameters.items() if not isinstance(kind, Given)]
    names = tuple(units or [*own, *question.guarantee.loop_parameters][:2])
    if not names:
        raise InputError(f"{method.name} has no parameter to vary; use --over kappa or --over n")
    steps = {name: units.get(name, (name, 1)) for name in names}
    if pinned := [step for step, _ in steps.values() if step in pins]:
        raise InputError(f"the region varies {' and '.join(names)}, so {pinned[0]} cannot be pinned; use --span")
    spans = read_spans(span, names)
    (tuned,) = solve([{}])
    centre = tuned if tuned["cost"] else _in_columns(first_guess(question))
    for name, (step, unit) in steps.items():
        below = BELOW_WITH_T if "T" in pins else BELOW
        spans.setdefault(name, _around(Fraction(centre[_column(step)]) / unit, below, method.parameters.get(name)))
    grid = [dict(zip(names, at, strict=True)) for at in product(*(spaced(name, spans[name], count) for name in names))]
    rows = [point | found | point for point, found in zip(map(_in_columns, grid), solve(grid), strict=True)]
    if pins.keys() >= {"N", "T"}:
        _add_products(rows, grid, pins["N"] * pins["T"], solve)
    inside = tuned["cost"] and all(spans[name][0] <= tuned[_column(name)] <= spans[name][1] for name in names)
    candidates = [row for row in rows if row["cost"]] + ([tuned] if inside else [])
    return tuple(map(_column, names)), rows, min(candidates, key=lambda row: row["cost"], default=None)


def _around(best: Fraction, below: Fraction, kind: Parameter | None) -> Span:
    high = shorten(ABOVE * best or 1, 3)
    if isinstance(kind, Ratio | Probability):
        high = min(high, Fraction(99, 100))
    return shorten(high * below / ABOVE, 3), high


def _add_products(rows: list[Row], grid: list[Row], steps: Exact, solve: Solve) -> None:
    """NTγ at each point. Where T is too small for a certificate, γ is that of one with a longer restart."""
    failed = [point for point, row in zip(grid, rows, strict=True) if not row["cost"]]
    longer = iter(solve([point | {"T": None, "variant": "restart"} for point in failed]))
    for row in rows:
        found = row if row["cost"] else next(longer)
        row["NTgamma"] = float(steps * found["gamma"]) if found["cost"] else None


def _scaling(
    question: Question, over: str, span: Sequence[object], count: int, solve: Solve
) -> tuple[list[Row], dict[str, float | None]]:
    constants = question.setting.constants
    if over == "n" and "n" not in constants:
        raise InputError("give --n, the first number of components of the sweep")
    first = Fraction(constants["L"]) / constants["mu"] if over == "kappa" else constants["n"]
    values = spaced(over, read_spans(span, [over]).get(over, (first, GROWTH * first)), count)
    if over == "kappa" and values[0] < 1:
        raise InputError("κ = L/μ is at least 1")
    proofs = _proofs(question)
    pairs = list(product(proofs, values))
    changes = [proofs[proof] | ({"mu": constants["L"] / x} if over == "kappa" else {"n": x}) for proof, x in pairs]
    rows = [
        {over: x, "proof": None} | row | {"proof": proof} for (proof, x), row in zip(pairs, solve(changes), strict=True)
    ]
    return rows, {proof: _slope([row for row in rows if row["proof"] == proof], over) for proof in proofs}


def _proofs(question: Question) -> dict[str, Row]:
    """The options that choose each proof that the pins allow."""
    fixed = {FIXED: {"proof": "recursion", "fixed_lambdas": True}}
    if question.fixed_lambdas:
        return fixed
    proofs: dict[str, Row] = {proof.name: {"proof": proof.name} for proof in question.proofs}
    ties = set(question.hand_proof.ties) if question.hand_proof and "recursion" in proofs else set()
    return proofs | fixed if ties and ties.isdisjoint(question.pins) else proofs


def _slope(rows: list[Row], name: str) -> float | None:
    logs = [(math.log(row[name]), math.log(row["cost"])) for row in rows if row["cost"]]
    return linear_regression(*zip(*logs, strict=True)).slope if len(logs) > 1 else None


def _save(result: Sweep, question: Question) -> None:
    from ..documents import plots

    columns = dict.fromkeys(name for row in result.rows for name in row if name != "reason")
    table = StringIO()
    writer = csv.DictWriter(table, [*columns, "reason"])
    writer.writeheader()
    writer.writerows(as_text(result.rows))
    write_atomically(result.files[0], table.getvalue())
    fixed = set(PLAIN_CONSTANTS) - {"mu" if result.over == "kappa" else result.over}
    shown = {name: value for name, value in question.setting.constants.items() if name in fixed}
    shown |= {name: value for name, value in question.pins.items() if (name, value) != ("batch", 1)}
    title = f"{result.method}: " + ", ".join(f"{name} = {float(value):.6g}" for name, value in shown.items())
    cost = result.cost.removeprefix("certified ")
    if result.over != "region":
        figure = plots.scaling_figure(title, result.over, cost, result.rows, result.exponents)
    elif len(result.axes) == 1:
        figure = plots.interval_figure(title, result.axes[0], cost, result.rows, result.best)
    else:
        figure = plots.region_figure(title, result.axes, cost, result.rows, result.best)
    plots.save_figure(figure, result.files[1])
