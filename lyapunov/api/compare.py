from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from ..certificates.certificate import Certificate, as_text
from ..certificates.numbers import shorten
from ..certificates.plans import start_option
from ..certificates.wording import quantity_name
from ..checker.check import counts_components
from ..checker.probing import probe
from ..classes.catalogue import class_of
from ..classes.setting import BLOCK_CONSTANTS, NOISE_ASSUMPTIONS, NOISE_CONSTANTS
from ..guarantees.catalogue import DIMINISHING
from ..language.errors import InputError, Rejected, flag
from ..language.method import COSTS, Method
from ..language.numbers import read_input
from ..language.oracle import COMPONENT, TABLE, F, Shape
from ..methods.descent import gd
from ..methods.games import agda
from ..methods.registry import BUILT_IN
from ..proofs.searched import Searched
from ..search.classes import advice_for
from ..search.conversion import journey
from ..search.question import Question
from .certify import answer, pose
from .inputs import MethodLike, load_method
from .problems import load
from .question import chosen_assumptions
from .request import Names, Request

# At the very best rate a potential can be nearly flat, and converting it to the gap would cost more than this does.
SLACK = 0.01


@dataclass(frozen=True)
class RankedMethod:
    """`conversion` is the constant lost in going from the quantity to the potential and back.

    Noise does not scale with the start. So with noise, a start below `least_start` is brought only to eps times that.
    """

    method: str
    gradients: int
    periods: int
    period: str
    conversion: float
    first_epoch: int | None
    least_start: Fraction | None
    certificate: Certificate

    def to_json(self) -> dict[str, object]:
        return vars(self) | {"assumptions": [*self.certificate.assumptions], "certificate": self.certificate.to_json()}


@dataclass(frozen=True)
class Comparison:
    """`ranking` has the fewest certified gradients that bring `quantity` to eps·`start` first.

    `left_out` gives a reason for each other method.
    """

    quantity: str
    eps: Fraction
    ranking: list[RankedMethod]
    left_out: dict[str, str]
    data: Mapping[str, object] | None
    start: str

    @property
    def status(self) -> str:
        return "certified" if self.ranking else "not certified"

    def to_json(self) -> dict[str, object]:
        return as_text({"status": self.status, **vars(self), "ranking": [entry.to_json() for entry in self.ranking]})


def compare(
    data: object = None,
    *,
    eps: object = "1e-6",
    methods: Sequence[MethodLike] = (),
    only: bool = False,
    minimax: bool = False,
    delta0: object = None,
    assume: Names = (),
    progress: Callable[[str], None] | None = None,
    **options: object,
) -> Comparison:
    """Rank methods by the certified gradients that shrink the gap (f − min f, or A + B) by the factor `eps`.

    With no μ, they bring the mean of the gap or of the squared gradient to `eps` times the start. `methods` are ranked
    beside the built-in ones, or with `only` in place of them. `delta0` is the size of the start, which a method with
    noise needs. The options are constants, or those that describe `data`, and `batch` and `quantity`.
    """
    target = Fraction(read_input(eps, "eps"))
    if not 0 < target < 1:
        raise InputError("eps must lie between 0 and 1")
    start = None if delta0 is None else Fraction(read_input(delta0, "delta0"))
    if start is not None and start <= 0:
        raise InputError("delta0 must be positive")
    given = [load_method(method) for method in ([methods] if isinstance(methods, Method | str) else methods)]
    if only and not given:
        raise InputError("--only needs at least one --method")
    request = Request.parse(None, data, options | {"assume": assume})
    chosen = [name for name in ("proof", "variant", "cost") if getattr(request, name)]
    if stray := {*request.pins, *request.target, *chosen} - {"batch"}:
        raise InputError(f"compare tunes each method itself, so it takes no {flag(min(stray))}")
    is_game = minimax or any(method.minimax for method in given) or _is_game(request)
    contest = _Contest(agda if is_game else gd, request, target, start)
    return contest.rank([*given, *(() if only else BUILT_IN.values())], progress or (lambda stage: None))


def _is_game(request: Request) -> bool:
    from solvers import PROBLEMS

    kinds = getattr(request.data, "kind", None), PROBLEMS.get(str(request.problem.get("problem")))
    only_for_games = class_of(agda).assumptions.keys() - class_of(gd).assumptions.keys()
    has_game_options = request.constants.keys() & BLOCK_CONSTANTS or only_for_games & set(request.assume)
    return "minimax" in map(str, kinds) or bool(has_game_options)


class _Contest:
    """One function class and one quantity for every method: those that the plainest method gets from the request.

    What is wrong for that method is bad input, and no reason to leave one out.
    """

    def __init__(self, plainest: Method, request: Request, eps: Fraction, delta0: Fraction | None) -> None:
        self._loaded, self._request, self._eps = load(plainest, request), request, eps
        chosen = chosen_assumptions(plainest, request.assume)
        self._sampling, self._extra = chosen["sampling"], chosen["extra"]
        self._of_all = [name for name in self._extra if name not in NOISE_ASSUMPTIONS]
        exact = request.with_numbers(dict.fromkeys([*NOISE_CONSTANTS, "strong_growth", "batch"]))
        self._plain = pose(plainest, self._loaded, replace(exact, assume=(*chosen["function"], *self._of_all)))
        self._function = chosen_assumptions(plainest, self._plain.setting.names)["function"]
        self._quantity = request.quantity or advice_for(self._plain.setting).common_quantity
        self._claim, self._delta0 = replace(self._plain.claim({}), quantity=self._quantity), delta0

    @cached_property
    def _start(self) -> Fraction:
        """Its size, as given or as measured."""
        size = self._delta0
        if size is None and self._loaded:
            from ..runs.potentials import at_start

            size = shorten(at_start(self._claim.method, self._claim.start, self._loaded.problem), 4, -1)
        if not size:
            raise InputError("its noise does not scale with the start; give the size of that as --delta0")
        return size

    def rank(self, methods: Sequence[Method], progress: Callable[[str], None]) -> Comparison:
        ranking, left_out = [], {}
        for method in dict.fromkeys(methods):
            try:
                question = self._question(method)
                progress(f"certifying {method.name}")
                ranking.append(self._with_noise(question) if question.guarantee.noisy else self._entry(question))
            except (InputError, Rejected) as error:
                left_out[method.name] = str(error)
        ranking.sort(key=lambda entry: entry.gradients)
        quantity, start = quantity_name(self._claim), quantity_name(self._claim, self._claim.start)
        return Comparison(quantity, self._eps, ranking, left_out, self._plain.data, start)

    def _entry(self, question: Question) -> RankedMethod:
        certificate = answer(question)
        claim = certificate.checked.claim
        start = self._start if claim.guarantee.noisy else None
        way, period = journey(claim, self._eps, start or Fraction(1)), claim.guarantee.period
        figures = way.gradients, way.periods, period, float(way.conversion), way.first_epoch
        return RankedMethod(certificate.method, *figures, start, certificate)

    def _question(self, method: Method) -> Question:
        """Raises InputError, with the reason, for a method that cannot be ranked beside the others."""
        setting = self._plain.setting
        if method.parts or method.counters:
            raise InputError("it has named parts, or steps that depend on k; use certify")
        if class_of(method) != setting.problem_class:
            raise InputError("it is for " + ("minimax problems; give --minimax" if method.minimax else "minimisation"))
        if probe(method).uses(F, Shape.BACKWARD) or probe(method).uses(COMPONENT):
            raise InputError("it takes a backward step on f, whose work is no number of gradients")
        if probe(method).has_nodes:
            raise InputError("it is for nodes, whose cost is what they send; use certify")
        samples, declared = probe(method).samples, chosen_assumptions(method, ())
        stronger = [name for name in declared["function"] if replace(setting, names=(name,)).convex]
        if stronger and not setting.convex:
            raise InputError(f"it assumes {stronger[0]}, and the others do not; give --assume {stronger[0]}")
        sampling = (self._sampling or declared["sampling"]) if samples else []
        is_bounded = sampling or {*self._extra} & {*NOISE_ASSUMPTIONS} or counts_components(method)
        if samples and not is_bounded and "sigma2" in self._request.constants:
            sampling = ["variance"]
        noisy = "variance" in sampling or (bool(samples) and "noise-at-optimum" in self._extra)
        if "variance" in declared["sampling"] and not noisy:
            raise InputError(f"it assumes variance, and not {', '.join(sampling)}")
        unwanted = [*(() if noisy else NOISE_CONSTANTS), *(() if samples else ("batch", "strong_growth"))]
        request = self._request.with_numbers(dict.fromkeys(unwanted))
        assume = (*self._function, *sampling, *(self._extra if samples else self._of_all))
        request = replace(request, assume=assume, proof=Searched.name, quantity=self._quantity, cost=COSTS[0])
        question = pose(method, self._loaded, request)
        is_reduced = any(probe(method).uses(operator, Shape.FORWARD) for operator in (F, TABLE))
        if noisy and (is_reduced or not question.guarantee.noisy):
            raise InputError("it reduces the variance of a finite sum, so it is ranked under components, not variance")
        return replace(question, slack=SLACK) if setting.linear else question

    def _with_noise(self, question: Question) -> RankedMethod:
        """At constant steps with a floor under the target or, if that takes less, at diminishing ones."""
        target = {"eps": self._eps * self._start, start_option(self._claim.start): self._start}
        question, entries = replace(question, target=target), []
        if DIMINISHING in question.guarantees:
            with suppress(InputError, Rejected):
                entries.append(self._entry(replace(question, guarantees=(DIMINISHING,))))
        try:
            entries.append(self._entry(question))
        except Rejected:
            if not entries:
                raise
        return min(entries, key=lambda entry: entry.gradients)
