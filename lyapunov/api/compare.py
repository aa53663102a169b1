from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from ..certificates.certificate import Certificate
from ..certificates.numbers import shorten, write_number
from ..checker.probing import probe
from ..classes.catalogue import class_of
from ..classes.minimax import BLOCK_CONSTANTS, MINIMAX
from ..classes.minimisation import MINIMISATION
from ..classes.setting import NOISE_CONSTANTS
from ..language.errors import InputError, Rejected, flag
from ..language.loops import Steps
from ..language.method import Method
from ..language.numbers import read_input
from ..methods.registry import BUILT_IN
from .certify import answer, pose
from .inputs import MethodLike, load_method
from .problems import Loaded, load, solver_errors
from .question import choose_setting, chosen_assumptions
from .request import Names, Request

# At the very best rate a potential can be nearly flat, and converting it to the gap would cost more than this does.
SLACK = 0.01


@dataclass(frozen=True)
class Entry:
    """`conversion` is the constant lost in going from the gap to the potential and back."""

    method: str
    gradients: int
    periods: int
    period: str
    conversion: float
    first_epoch: int | None
    certificate: Certificate


@dataclass(frozen=True)
class Comparison:
    """`ranking` has the fewest certified gradients first. `left_out` gives a reason for each other method."""

    quantity: str
    eps: Fraction
    ranking: list[Entry]
    left_out: dict[str, str]
    data: dict[str, Any] | None

    def to_json(self) -> dict[str, Any]:
        ranking = [vars(entry) | {"certificate": entry.certificate.to_json()} for entry in self.ranking]
        return vars(self) | {"eps": write_number(self.eps), "ranking": ranking}


def compare(
    data: Any = None,
    *,
    eps: Any = "1e-6",
    methods: Sequence[MethodLike] = (),
    only: bool = False,
    minimax: bool = False,
    delta0: Any = None,
    assume: Names = (),
    progress: Callable[[str], None] | None = None,
    **options: Any,
) -> Comparison:
    """Rank methods by the certified gradients that shrink the gap (f − min f, or A + B) by the factor `eps`.

    `methods` are ranked beside the built-in ones, or with `only` in place of them. `delta0` is the gap at the start,
    which a method with noise needs. The options are constants, or those that describe `data`, and `batch`.
    """
    from solvers import PROBLEMS

    target = Fraction(read_input(eps, "eps"))
    if not 0 < target < 1:
        raise InputError("eps must lie between 0 and 1")
    given = [load_method(method) for method in ([methods] if isinstance(methods, Method | str) else methods)]
    if only and not given:
        raise InputError("--only needs at least one --method")
    kinds = getattr(data, "kind", None), PROBLEMS.get(options.get("problem") or "")
    per_block = any(options.get(name) is not None for name in BLOCK_CONSTANTS)
    minimax = (
        minimax or per_block or any(kind == "minimax" for kind in map(str, kinds)) or any(m.minimax for m in given)
    )
    request = Request.parse(None, data, options | {"assume": assume})
    loaded = load(MINIMAX if minimax else MINIMISATION, request)
    candidates = list(dict.fromkeys([*given, *(() if only else (entry.method for entry in BUILT_IN.values()))]))
    _check_question(BUILT_IN["agda" if minimax else "gd"].method, loaded, request)
    start_gap = _start_gap(loaded, delta0)
    ranking, left_out = [], {}
    for method in candidates:
        if method.minimax != minimax:
            left_out[method.name] = "it is for " + ("minimisation" if minimax else "minimax problems; give --minimax")
            continue
        if progress:
            progress(f"certifying {method.name}")
        try:
            ranking.append(_entry(method, loaded, request, target, start_gap))
        except (InputError, Rejected) as error:
            left_out[method.name] = str(error)
    ranking.sort(key=lambda entry: entry.gradients)
    return Comparison(
        "A + B" if minimax else "f − min f", target, ranking, left_out, loaded.description if loaded else None
    )


def _check_question(plainest: Method, loaded: Loaded | None, request: Request) -> None:
    """What is wrong for every method is bad input, and no reason to leave one out."""
    if stray := {*request.pins, *request.target, *(name for name in ("proof", "variant") if getattr(request, name))} - {
        "batch"
    }:
        raise InputError(f"compare tunes each method itself, so it takes no {flag(min(stray))}")
    function = chosen_assumptions(plainest, request.assume)["function"]
    if not loaded:
        choose_setting(plainest, {k: v for k, v in request.constants.items() if k not in NOISE_CONSTANTS}, function)


def _start_gap(loaded: Loaded | None, delta0: Any) -> Fraction | None:
    if loaded and loaded.problem.kind == "minimax" and delta0 is None:
        problem: Any = loaded.problem
        with solver_errors():
            return shorten(problem.primal_gap(problem.start[0]) + problem.dual_gap(*problem.start), 4, -1) or None
    if delta0 is not None and read_input(delta0, "delta0") <= 0:
        raise InputError("delta0 must be positive")
    return None if delta0 is None else Fraction(read_input(delta0, "delta0"))


def _entry(
    method: Method,
    loaded: Loaded | None,
    request: Request,
    eps: Fraction,
    start_gap: Fraction | None,
) -> Entry:
    from ..search.conversion import journey

    samples, catalogue = probe(method).samples, class_of(method).assumptions
    noisy = samples and isinstance(method.loop, Steps) and "variance" in (*request.assume, *method.assume)
    keeps_sampling = samples and not noisy
    assume = [a for a in request.assume if catalogue[a].role != "sampling" or (keeps_sampling and a != "variance")]
    unwanted = [*(() if noisy else NOISE_CONSTANTS), *(() if samples else ("batch",))]
    request = request.with_numbers(dict.fromkeys(unwanted))
    variant = "diminishing" if noisy else None
    if loaded and not method.minimax and not chosen_assumptions(method, assume)["function"]:
        assume.append("strongly-convex")  # Convexity is enough for some proofs, but not to bound a distance by the gap.
    question = pose(
        method, loaded, replace(request, assume=(*assume, *["variance"] * noisy), proof="sdp", variant=variant)
    )
    if noisy and start_gap is None:
        raise InputError("its noise does not scale with the start; give the gap there as --delta0")
    if not loaded and not method.minimax and "mu" not in question.setting.constants:
        raise InputError("it needs --mu to relate its potential to the gap")
    certificate = answer(replace(question, slack=SLACK))
    claim = certificate._claim
    way, period = journey(claim, eps, start_gap), claim.guarantee.period
    return Entry(method.name, way.gradients, way.periods, period, float(way.conversion), way.first_epoch, certificate)
