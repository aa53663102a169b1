"""What `prove` is asked, and the statement with which its search begins."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, gcd

from ...certificates.numbers import shorten, write_number
from ...checker.probing import probe
from ...checker.theorems import check_question, theorem_parameters
from ...language.declarations import Given, Probability, Step, Table
from ...language.errors import InputError, Rejected, did_you_mean
from ...language.formulas import names_in, syntax
from ...language.numbers import Exact
from ...proofs.ranged.formulas import SMOOTHNESS, Formula
from ...proofs.ranged.parsing import parse, root_above
from ...proofs.ranged.ranges import MAX_ROOT, Free, Range, Unbounded
from ...proofs.ranged.statement import Part, Statement
from ...proofs.searched import fixed_weights
from ..question import Question
from .potentials import OpenRange
from .proposals import propose
from .symbols import settled, simplified


@dataclass(frozen=True)
class Wanted:
    """`question` holds the method, the assumptions and the guarantees, at constants that mean nothing.

    The rest is the user's text: the `least` κ and n, the `most` of each parameter that may take any value, formulas for
    parameters, and the rates and weights of a theorem to be checked.
    """

    question: Question
    pins: Mapping[str, str]
    least: Mapping[str, Exact]
    most: Mapping[str, str]
    rate: str | None
    weights: Mapping[str, str]
    progress: Callable[[str], None]

    @property
    def sizes(self) -> list[str]:
        """Which of kappa and n the problem has."""
        return [size for size, name in (("kappa", "mu"), ("n", "n")) if name in self.question.setting.constants]

    def at(self, sizes: Mapping[str, Exact], pins: Mapping[str, Exact]) -> Question:
        """The question for a certificate at L = 1, and at this kappa and n."""
        constants: dict[str, Exact] = {"L": 1}
        constants |= {"mu": 1 / Fraction(sizes["kappa"])} if "kappa" in sizes else {}
        constants |= {"n": sizes["n"]} if "n" in sizes else {}
        return replace(self.question, setting=replace(self.question.setting, constants=constants), pins=dict(pins))


@dataclass(frozen=True)
class StartingPoint:
    """`factors` has a first value for each constant still in the statement, and `limits` the most that some may be."""

    statement: Statement
    factors: Mapping[str, float]
    limits: Mapping[str, float]
    rates: list[Formula]
    given: Part | None
    tied: Mapping[str, Formula]  # the terms whose weights are pinned, as B's is by lam


def starting_point(wanted: Wanted) -> StartingPoint:
    question, method = wanted.question, wanted.question.method
    names = theorem_parameters(method, question.guarantee)
    weighing = {name: term for term, name in fixed_weights(method, question.setting).items() if name in wanted.pins}
    if stray := [name for name in (*wanted.pins, *wanted.most) if name not in (*names, *weighing)]:
        hint = did_you_mean(stray[0], names)
        raise InputError(
            f"{stray[0]} is no parameter of {method.name}{hint}; its theorem has {', '.join(names) or 'none'}"
        )
    wanted = _with_defaults(wanted)
    texts = {name: wanted.pins.get(name, name) for name in names if name in wanted.pins or name in wanted.most}
    missing = [name for name in names if name not in texts]
    factors: dict[str, float] = {}
    limits = {f"_{name}": 1.0 for name in missing if name not in method.steps}
    if missing and wanted.rate is not None:
        raise InputError(f"a rate is checked at given steps, so pin every parameter: {', '.join(missing)} too")
    if any(set(names_in(text)) & set(missing) for text in texts.values()):
        raise InputError(f"a formula names {', '.join(missing)}, which must then be pinned too")
    if missing:
        wanted.progress(f"tuning {', '.join(missing)} at a few sizes, to read their orders")
        known = _Read(replace(wanted, weights={}), texts, dict.fromkeys(wanted.sizes, MAX_ROOT), ())
        for name, text, factor in propose(missing, wanted.sizes, lambda sizes: wanted.at(sizes, known.at(sizes))):
            texts[name], factors[f"_{name}"] = text, min(factor, limits.get(f"_{name}", factor))
    texts |= {name: wanted.pins[name] for name in weighing if name}
    finest = _Read(wanted, texts, dict.fromkeys(wanted.sizes, MAX_ROOT), tuple(factors))
    read = _Read(wanted, texts, {size: finest.least_root(size) for size in wanted.sizes}, tuple(factors))
    parameters = {name: read.parameters[name] for name in names}
    for name, formula in parameters.items():
        _require_units(name, formula, method.parameters.get(name))
    tied = {term: read.parameters[name] for name, term in weighing.items() if name}
    statement = Statement(method, question.setting.names, read.scope, parameters, question.guarantee, question.quantity)
    try:  # the checker must take the question, whatever the constant factors of the steps
        check_question(with_constants(statement, dict.fromkeys(factors, Fraction(1, 2))))
    except Rejected as error:
        raise InputError(str(error)) from None
    return StartingPoint(statement, factors, limits, read.rates, read.given, tied)


def with_constants(statement: Statement, constants: Mapping[str, Exact]) -> Statement:
    return replace(statement, parameters={name: settled(f, constants) for name, f in statement.parameters.items()})


def _with_defaults(wanted: Wanted) -> Wanted:
    """A refresh costs n gradients, so it is due once in n steps. A table's shift is any ridge, which is at most μ."""
    method, sizes, pins, most = wanted.question.method, wanted.sizes, {}, {}
    shifts = [kind.shift for kind in method.state.values() if isinstance(kind, Table)]
    if wanted.question.guarantee.has_length:
        pins["N"] = "n" if "n" in sizes else "1"
    for name, kind in method.parameters.items():
        if isinstance(kind, Probability) and probe(method).samples:
            pins[name] = "1/n"
        elif name in shifts and "kappa" in sizes and wanted.question.setting.convex:
            most[name] = "mu"
        elif isinstance(kind, Given):
            pins[name] = str(kind.default)
    for name in (*wanted.pins, *wanted.most):
        pins.pop(name, None)
        most.pop(name, None)
    return replace(wanted, pins={**pins, **wanted.pins}, most={**most, **wanted.most})


def variables_at(scope: Range, sizes: Mapping[str, Exact]) -> dict[str, Fraction]:
    """The range's variables at this kappa and n."""
    return {name: root_above(1 / Fraction(sizes[name]), root, 20) for name, (_, root) in scope.unbounded.items()}


def _narrower_range(scope: Range) -> str:
    """Advice to end a sentence with, if there is a kappa or an n to narrow."""
    flags = [f'--range "{name}>={write_number(2 * least)}"' for name, (least, _) in scope.unbounded.items()]
    return f", or narrow the range, as in {' or '.join(flags)}" if flags else ""


def _require_units(name: str, formula: Formula, kind: object) -> None:
    """Scaling f scales L, and must change nothing else."""
    power = -1 if isinstance(kind, Step) else 0
    scales = not isinstance(kind, Given) and formula.above.powers(SMOOTHNESS) - {power}
    if scales or any(SMOOTHNESS in factor.free_symbols for factor in formula.below):
        how = "as 1/L, as in 1/(6*L) or mu/L^2" if power else "with neither L nor mu alone, as in 1/n or mu/L"
        raise InputError(f"a theorem holds for every L, so {name} must scale {how}")


class _Read:
    """The user's formulas, in a range with the given roots."""

    def __init__(
        self, wanted: Wanted, texts: Mapping[str, str], roots: Mapping[str, int], unknown: tuple[str, ...]
    ) -> None:
        kinds = wanted.question.method.parameters
        unbounded = {size: Unbounded(wanted.least.get(size, 1), root) for size, root in roots.items()}
        free = {name: Free(most, name in kinds and kinds[name].admits(0)) for name, most in wanted.most.items()}
        self.scope: Range = OpenRange(unbounded, free, unknown)
        self._symbols = self.scope.symbols | {name: self.scope.variable(name) for name in unknown}
        self.parameters: dict[str, Formula] = {}
        waiting = dict(texts)
        while waiting:
            ready = [
                name for name, text in waiting.items() if (waiting.keys() - free.keys()).isdisjoint(names_in(text))
            ]
            if not ready:
                raise InputError(
                    f"the formulas of {', '.join(waiting)} refer to each other; for any value, use --range"
                )
            for name in ready:
                self.parameters[name] = self._symbols[name] = self._parse(waiting.pop(name), name)
        self.rates = [self._parse(text, "the rate") for text in _minimum_of(wanted.rate)]
        self.given = self._potential(wanted.weights) if wanted.weights else None

    def _parse(self, text: str, what: str, **more: Formula) -> Formula:
        try:
            return simplified(parse(text, self.scope.region, self._symbols | more))
        except InputError as error:
            raise InputError(f"{what}: {error}") from None
        except Rejected as error:
            raise InputError(f"{what}: {error}. Change the formula{_narrower_range(self.scope)}") from None

    def _potential(self, texts: Mapping[str, str]) -> Part:
        """In an epoch a weight may be linear in the step k."""
        weights: dict[str, Formula] = {}
        slopes: dict[str, Formula] = {}
        for term, text in texts.items():
            steps = [{"k": self.scope.region.formula(k)} if "N" in self.parameters else {} for k in range(3)]
            first, second, third = (self._parse(text, f"the weight of {term}", **step) for step in steps)
            if third - second != second - first:
                raise InputError(f"the weight of {term} must be linear in k")
            weights[term] = first
            slopes |= {term: simplified(second - first)} if second != first else {}
        return Part(None, weights, slopes)

    def at(self, sizes: Mapping[str, Exact]) -> dict[str, Exact]:
        """The parameters at L = 1, with each that has a range at its greatest."""
        point = variables_at(self.scope, sizes) | dict.fromkeys([SMOOTHNESS, *self.scope.free], Fraction(1))
        values = {name: shorten(formula.at(point), 8) for name, formula in self.parameters.items()}
        return {name: ceil(value) if name == "N" else value for name, value in values.items()}

    def least_root(self, size: str) -> int:
        given = [*self.given.weights.values(), *self.given.slopes.values()] if self.given else []
        formulas = [*self.parameters.values(), *self.rates, *given]
        powers = (power for formula in formulas for p in (formula.above, *formula.below) for power in p.powers(size))
        return MAX_ROOT // gcd(MAX_ROOT, *powers)


def _minimum_of(rate: str | None) -> list[str]:
    if rate is None:
        return []
    source, tree = syntax(rate)
    if not (isinstance(tree, ast.Call) and isinstance(tree.func, ast.Name) and tree.func.id == "min"):
        return [rate]
    if len(tree.args) != 2:
        raise InputError("a rate is one formula, or min of two")
    return [source[argument.col_offset : argument.end_col_offset].decode() for argument in tree.args]
