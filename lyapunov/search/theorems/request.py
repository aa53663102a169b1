"""What `prove` is asked, and the statement with which its search begins."""

import ast
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from math import ceil, gcd

from ...certificates.formulas import ends, factored, write_formula
from ...certificates.numbers import shorten
from ...checker.probing import probe
from ...checker.theorems import check_question, theorem_parameters
from ...guarantees.guarantee import Chaining
from ...language.declarations import Given, Probability, Step, Table
from ...language.errors import InputError, Rejected, did_you_mean
from ...language.formulas import names_in, syntax
from ...language.method import Method
from ...language.numbers import Exact
from ...proofs.ranged.formulas import SMOOTHNESS, Formula
from ...proofs.ranged.parsing import IrrationalRoot, parse, root_above
from ...proofs.ranged.ranges import MAX_ROOT, OMEGA, OWN_SIZES, SIZES, Extent, Free, Range, constants_of
from ...proofs.ranged.statement import Part, Statement
from ...proofs.searched import fixed_weights
from ..question import Question
from .potentials import OpenRange
from .proposals import propose
from .symbols import settled, simplified

SCALES = (2, 3, 6)


@dataclass(frozen=True)
class Wanted:
    """`question` holds the method, the assumptions and the guarantees, at constants that mean nothing.

    The roots of the `extents` are still to be chosen. The rest is the user's text: the `most` of each parameter that
    may take any value, formulas for parameters, and the rates and weights of a theorem to be checked.
    A case of a larger range may be told the `shape` of its rate.
    """

    question: Question
    pins: Mapping[str, str]
    extents: Mapping[str, Extent]
    most: Mapping[str, str]
    rate: str | None
    weights: Mapping[str, str]
    progress: Callable[[str], None]
    is_a_case: bool = False
    shape: str | None = None

    @property
    def sizes(self) -> list[str]:
        """Those that are constants of the problem."""
        return [size for size in SIZES if size in self.extents and size != "batch"]

    def at(self, sizes: Mapping[str, Exact], pins: Mapping[str, Exact]) -> Question:
        """The question for a certificate at L = 1, and at this kappa and n."""
        constants = constants_of(sizes, Fraction(1))
        constants |= {"sigma2": 0} if self.question.setting.noisy else {}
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
    open_length: bool = False
    shape: Formula | None = None


def starting_point(wanted: Wanted) -> StartingPoint:
    """A variable is scaled only if the formulas cannot be written otherwise."""
    unscaled = {name: extent._replace(scale=1) for name, extent in wanted.extents.items()}
    choices: list[Mapping[str, Extent]] = [unscaled] if unscaled != wanted.extents else []
    choices += [wanted.extents]
    # So that a paper's √(2/n) is a whole power of a variable.
    plain = [name for name in ("n", "kappa") if name in unscaled and unscaled[name].per == "1" and not wanted.is_a_case]
    choices += [unscaled | {name: unscaled[name]._replace(scale=scale)} for name in plain for scale in SCALES]
    for extents in choices:
        with suppress(IrrationalRoot):
            return _starting_point(replace(wanted, extents=extents))
    return _starting_point(wanted)


def _starting_point(wanted: Wanted) -> StartingPoint:
    question, method = wanted.question, wanted.question.method
    names = theorem_parameters(method, question.guarantee, "batch" in wanted.extents)
    weighing = {name: term for term, name in fixed_weights(method, question.setting).items() if name in wanted.pins}
    if stray := [name for name in (*wanted.pins, *wanted.most) if name not in (*names, *weighing)]:
        hint = did_you_mean(stray[0], names)
        raise InputError(
            f"{stray[0]} is no parameter of {method.name}{hint}; its theorem has {', '.join(names) or 'none'}"
        )
    wanted = _with_defaults(wanted)
    texts = {name: wanted.pins.get(name, name) for name in names if name in (*wanted.pins, *wanted.most, "batch")}
    # An epoch that averages is made as long as its proof turns out to need.
    open_length = question.guarantee.has_length and "N" not in texts
    missing = [name for name in names if name not in texts and name != "N"]
    factors: dict[str, float] = {}
    limits = {f"_{name}": 1.0 for name in missing if name not in method.steps}
    if wanted.rate is not None and question.guarantee.chaining is Chaining.AVERAGE:
        raise InputError("--rate is not for epochs that average; leave it out")
    if _minimum_of(wanted.rate)[1:] and question.guarantee.noisy:
        raise InputError("where there is noise, --rate takes one formula, and no minimum")
    if missing and wanted.rate is not None:
        raise InputError(f"a rate is checked at given steps, so pin every parameter: {', '.join(missing)} too")
    if any(set(names_in(text)) & set(missing) for text in texts.values()):
        raise InputError(f"a formula names {', '.join(missing)}, which must then be pinned too")
    finest_roots = {size: 1 if size == "batch" else MAX_ROOT for size in wanted.extents}
    if missing:
        wanted.progress(f"tuning {', '.join(missing)} at a few sizes, to read their orders")
        known = _Read(replace(wanted, weights={}), texts, finest_roots, ())
        for name, text, factor in propose(missing, wanted.sizes, lambda sizes: wanted.at(sizes, known.at(sizes))):
            texts[name], factors[f"_{name}"] = text, min(factor, limits.get(f"_{name}", factor))
    texts |= {name: wanted.pins[name] for name in weighing if name} | ({"N": "1"} if open_length else {})
    read = _Read(wanted, texts, _Read(wanted, texts, finest_roots, tuple(factors)).least_roots(), tuple(factors))
    parameters = {name: read.parameters[name] for name in names}
    for name, formula in parameters.items():
        _require_units(name, formula, method)
    tied = {term: read.parameters[name] for name, term in weighing.items() if name}
    statement = Statement(method, question.setting.names, read.scope, parameters, question.guarantee, question.quantity)
    try:  # the checker must take the question, whatever the constant factors of the steps
        check_question(with_constants(statement, dict.fromkeys(factors, Fraction(1, 2))))
    except Rejected as error:
        raise InputError(str(error)) from None
    return StartingPoint(statement, factors, limits, read.rates, read.given, tied, open_length, read.shape)


def with_constants(statement: Statement, constants: Mapping[str, Exact]) -> Statement:
    return replace(statement, parameters={name: settled(f, constants) for name, f in statement.parameters.items()})


def _with_defaults(wanted: Wanted) -> Wanted:
    """A refresh costs n gradients, so it is due once in n steps. A table's shift is any ridge, which is at most μ."""
    method, sizes, pins, most = wanted.question.method, wanted.sizes, {}, {}
    shifts = [kind.shift for kind in method.state.values() if isinstance(kind, Table)]
    least = wanted.extents.get("batch", Extent())
    batch = "1" if least == Extent() else f"{least.least}*{least.per}"
    if wanted.question.guarantee.varies:
        pins["N"] = f"n/({batch})" if "n" in sizes else "1"
    if wanted.question.guarantee.grows:
        pins["growth"] = "2"
    for name, kind in method.parameters.items():
        if isinstance(kind, Probability) and probe(method).samples:
            pins[name] = "1/n" if batch == "1" else f"({batch})/(n + {batch})"
        elif isinstance(kind, Probability) and OMEGA in sizes:
            pins[name] = f"1/{OMEGA}"
        elif name == method.smoothing:
            pins[name] = "1/(4*L)"
        elif name in shifts and "kappa" in sizes and wanted.question.setting.convex:
            most[name] = "mu"
        elif isinstance(kind, Given):
            pins[name] = str(kind.default)
    for name in (*wanted.pins, *wanted.most):
        pins.pop(name, None)
        most.pop(name, None)
    return replace(wanted, pins={**pins, **wanted.pins}, most={**most, **wanted.most})


def read_extents(sizes: Sequence[str], least: Mapping[str, str]) -> dict[str, Extent]:
    """From the user's least values. Each size comes after any in which its own is given."""
    found: dict[str, Extent] = {}
    for size in sorted(sizes, key=lambda size: size == "batch" or bool(names_in(least.get(size, "1")))):
        earlier = Range(found)
        try:
            front, sums = factored(earlier.parse(least.get(size, "1")), earlier)
        except (InputError, Rejected) as error:
            raise InputError(f"the least {size}: {error}") from None
        if sums:
            raise InputError(f"the least {size} must be a number times powers of other sizes, as in 2*sqrt(n)")
        found[size] = Extent(front.number, MAX_ROOT, product_text(front.powers))
    return {size: extent._replace(root=1) for size, extent in found.items()}


def product_text(powers: Mapping[str, Exact]) -> str:
    return "*".join(f"{name}^({power})" if power != 1 else name for name, power in powers.items()) or "1"


def variables_at(scope: Range, sizes: Mapping[str, Exact]) -> dict[str, Fraction]:
    """The range's variables at this kappa and n, and at the least batch."""
    point: dict[str, Fraction] = {}
    for name, (least, root, _, _, scale) in scope.sizes.items():
        ratio = sizes[name] / scope.unit(name).at(point) if name in sizes else Fraction(least)
        point[name] = root_above(scale / ratio, root, 20)
    return point


def narrower_ranges(scope: Range) -> str:
    """Options that double the least value of a size."""
    open_ended = (name for name, extent in scope.sizes.items() if extent.most is None)
    least = {name: ends(scope, name)[0] for name in open_ended if name not in OWN_SIZES.values()}
    return " or ".join(f'--range "{name}>={write_formula(2 * value, scope)}"' for name, value in least.items())


def _require_units(name: str, formula: Formula, method: Method) -> None:
    """Scaling f scales L, and must change nothing else. Beside named parts, a step may be that of a dual point."""
    kind, powers = method.parameters.get(name), formula.above.powers(SMOOTHNESS)
    power = 0 if not isinstance(kind, Step) else min(powers) if method.parts and powers else -1
    scales = not isinstance(kind, Given) and powers - {power}
    if scales or any(SMOOTHNESS in factor.free_symbols for factor in formula.below):
        how = "as 1/L, as in 1/(6*L) or mu/L^2" if power else "with neither L nor mu alone, as in 1/n or mu/L"
        raise InputError(f"a theorem holds for every L, so {name} must scale {how}")


class _Read:
    """The user's formulas, in a range with the given roots."""

    def __init__(
        self, wanted: Wanted, texts: Mapping[str, str], roots: Mapping[str, int], unknown: tuple[str, ...]
    ) -> None:
        kinds = wanted.question.method.parameters
        free = {name: Free(most, name in kinds and kinds[name].admits(0)) for name, most in wanted.most.items()}
        extents = {size: extent._replace(root=roots[size]) for size, extent in wanted.extents.items()}
        self.scope: Range = OpenRange(extents, free, wanted.question.setting.noisy, unknown)
        self._symbols = self.scope.symbols | {name: self.scope.variable(name) for name in unknown}
        self.parameters: dict[str, Formula] = {}
        earlier = {name: [n for n in names_in(text) if n not in self._symbols] for name, text in texts.items()}
        try:
            for name in filter(texts.__contains__, TopologicalSorter(earlier).static_order()):
                self.parameters[name] = self._parse(texts[name], name)
                self._symbols.setdefault(name, self.parameters[name])  # a constant such as omega keeps its name
        except CycleError as error:
            circle = ", ".join(error.args[1][1:])
            raise InputError(f"the formulas of {circle} refer to each other; for any value, use --range") from None
        self.rates = [self._parse(text, "the rate") for text in _minimum_of(wanted.rate)]
        self.shape = self._parse(wanted.shape, "the rate") if wanted.shape else None
        self.given = self._potential(wanted.weights) if wanted.weights else None

    def _parse(self, text: str, what: str, **more: Formula) -> Formula:
        try:
            return simplified(parse(text, self.scope.region, self._symbols | more))
        except InputError as error:
            raise type(error)(f"{what}: {error}") from None
        except Rejected as error:
            narrower = f", or narrow the range, as in {flags}" if (flags := narrower_ranges(self.scope)) else ""
            raise InputError(f"{what}: {error}. Change the formula{narrower}") from None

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
        return {name: ceil(value) if name in ("N", "batch") else value for name, value in values.items()}

    def least_roots(self) -> dict[str, int]:
        """Those with which the same formulas can be written. These roots are the finest."""
        given = [*self.given.weights.values(), *self.given.slopes.values()] if self.given else []
        formulas = [*self.parameters.values(), *self.rates, *given, *filter(None, [self.shape])]
        polynomials, roots = [p for formula in formulas for p in (formula.above, *formula.below)], {}
        for size, extent in reversed(list(self.scope.sizes.items())):
            roots[size] = extent.root // gcd(extent.root, *(power for p in polynomials for power in p.powers(size)))
            # Its variable must be a product of powers of the sizes themselves.
            polynomials.append(self.scope.parse(f"({extent.per})^(1/{roots[size]})").above)
        return {size: roots[size] for size in self.scope.sizes}


def _minimum_of(rate: str | None) -> list[str]:
    if rate is None:
        return []
    match syntax(rate)[1]:
        case ast.Call(ast.Name("min"), [_, _]) as call:
            return sides_of(rate, call)
        case ast.Call(ast.Name("min")):
            raise InputError("a rate is one formula, or min of two")
    return [rate]


def sides_of(text: str, call: ast.Call) -> list[str]:
    """The arguments of a minimum or a maximum in the text."""
    return [syntax(text)[0][argument.col_offset : argument.end_col_offset].decode() for argument in call.args]
