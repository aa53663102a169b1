"""Reads a theorem, and decides whether it follows. Nothing is shown as a theorem until `check_theorem` has returned."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from ..classes.catalogue import class_of
from ..classes.setting import Setting
from ..guarantees.catalogue import guarantees_of
from ..guarantees.claim import Checked
from ..guarantees.guarantee import Chaining, Guarantee
from ..guarantees.meaning import check_quantity
from ..guarantees.obligations import Obligation
from ..language.declarations import Given, Probability, Ratio, Step
from ..language.errors import InputError, Rejected
from ..language.fields import Fields
from ..language.method import Method
from ..language.numbers import read_input
from ..proofs.ranged.cases import whole_range
from ..proofs.ranged.evidence import Evidence, few, formulas_in, identities_from, read_evidence
from ..proofs.ranged.ranges import Extent, Free, Range
from ..proofs.ranged.statement import Part, Statement
from .check import check_fit, check_traced
from .reading import check_format, read_guarantee, read_method

MAX_CASES = 8
_BOUNDS = ("lower", "upper", "constant", "theta", "noise")


def check_theorem(statement: Statement, arguments: Mapping[Obligation, Evidence]) -> Checked:
    """Raise Rejected unless the statement holds on its whole range."""
    check_question(statement)
    _check_potential(statement)
    claim, obligations = statement.claim, statement.obligations(statement.parts, statement.bounds)
    return Checked(claim, identities_from(claim, obligations, arguments))


def check_cases(cases: Sequence[Statement]) -> Range:
    """The range that they cover together. Raise Rejected unless they answer one question."""
    if len({(case.method.name, case.assumptions, case.quantity) for case in cases}) > 1:
        raise Rejected("the cases of the theorem differ in their method, assumptions or quantity")
    return whole_range([case.range for case in cases])


def check_question(statement: Statement) -> None:
    """Check all that does not depend on the potential: the class of problems, the parameters and the step."""
    method, guarantee = statement.method, statement.guarantee
    setting = example_setting(method, statement.assumptions, statement.range)
    if guarantee not in guarantees_over_a_range(method, setting):
        raise InputError(f"a theorem for {method.name} cannot have this guarantee")
    check_fit(method, setting)
    check_quantity(method, setting, guarantee, statement.quantity)
    wanted = theorem_parameters(method, guarantee, "batch" in statement.range.sizes)
    if statement.parameters.keys() != set(wanted):
        raise InputError(f"the parameters of the theorem must be {', '.join(wanted)}")
    if guarantee.grows and statement.parameters["growth"] != 2:
        raise InputError("a theorem is for epochs that double, so its growth is 2")
    for extent in statement.range.sizes.values():  # or a formula could not be written back in the sizes themselves
        statement.range.parse(f"({extent.per})^(1/{extent.root})")
    for name in (*statement.range.free, *statement.range.sizes.keys() & {"batch"}):
        if name not in (*method.parameters, "batch") or statement.parameters[name] != statement.range.symbols[name]:
            raise InputError(f"{name} has a range, so it must be a parameter of the update, with no other formula")
    for name, formula in statement.parameters.items():
        kind, region = method.parameters.get(name, Step()), statement.range.region
        region.require_sign(formula, name, strict=not isinstance(kind, Ratio | Given))
        if isinstance(kind, Ratio | Probability):
            region.require_sign(1 - formula, f"1 − {name}", strict=isinstance(kind, Ratio))
    check_traced(statement.claim, statement.range.region.at_arbitrary_point)


def theorem_parameters(method: Method, guarantee: Guarantee, batched: bool = False) -> list[str]:
    """T is not among them, since an instance works it out from the rate."""
    of_the_loop = [name for name in guarantee.loop_parameters if name != "T"]
    return [*method.parameters, *of_the_loop, *(["batch"] if batched else [])]


def example_setting(method: Method, assumptions: tuple[str, ...], scope: Range) -> Setting:
    """The assumptions at one choice of the constants. Whether they go together does not depend on which."""
    constants = {name: 1 if name in ("mu", "contraction") else 2 for name in scope.constants}
    return Setting(class_of(method), assumptions, constants).validate()


def guarantees_over_a_range(method: Method, setting: Setting) -> tuple[Guarantee, ...]:
    """Those for which the argument at the top of statement.py holds. An instance bounds a restart too."""
    every = guarantees_of(method, setting)
    return tuple(each for each in every if each.period != "restart" and not (each.diminishing or each.follows_a_run))


def _check_potential(statement: Statement) -> None:
    region, parts, bounds, guarantee = statement.range.region, statement.parts, statement.bounds, statement.guarantee
    contracts, has_rate = guarantee.chaining is Chaining.CONTRACT, guarantee.rate == "gamma"
    needed = {guarantee.rate, *guarantee.searched, *(["upper"] if guarantee.grows else [])} - {"gamma"}
    if bounds.keys() - ({"upper"} if contracts else set()) != needed:
        raise InputError(f"the guarantee of this theorem must have {' and '.join(sorted(needed))}")
    if not parts or any((part.rate is not None) != has_rate for part in parts) or (len(parts) > 1 and not contracts):
        raise InputError("the potential must have a rate for each part, or with no μ, one part and no rate")
    for part in parts:
        if not part.slopes.keys() <= (set() if statement.horizon is None else part.weights.keys()):
            raise InputError("a slope is for a term of the same part, in a method with epochs")
        if part.rate is not None:
            region.require_sign(part.rate, "the rate", strict=True)
            region.require_sign(1 - part.rate - bounds.get("theta", 0), "1 − the rate")
    for name, bound in bounds.items():
        region.require_sign(bound, name, strict=name != "noise")
    if guarantee.grows:
        region.require_sign(1 - 2 * bounds["theta"], "1/2 − theta")


def case_documents(document: Fields) -> list[Fields]:
    """Each case is written as a whole theorem, and a theorem with one case is just that."""
    if "cases" not in document:
        return [document]
    check_format(document)
    if not 2 <= len(document.get("cases", list)) <= MAX_CASES or "certificate" in document:
        raise InputError(f"a theorem by cases must have from 2 to {MAX_CASES}")
    cases = document.parts("cases")
    if any(case.get("method", str) != document.get("method", str) for case in cases):
        raise Rejected("a case of the theorem is for another method")
    return cases


def read_theorem(document: Fields, method: Method | None) -> tuple[Statement, dict[Obligation, Evidence]]:
    """What the file asserts, true or not, and its proof of each obligation."""
    check_format(document)
    method = read_method(document, method)
    names = tuple(entry.get("name", str) for entry in document.parts("assumptions"))
    scope, stated = _range(document, method, _is_noisy(method, names)), document.part("guarantee")
    guarantee = read_guarantee(stated, guarantees_over_a_range(method, example_setting(method, names, scope)))
    parameters = formulas_in(document, "parameters", scope.parse)
    statement = Statement(method, names, scope, parameters, guarantee, stated.get("quantity", str))
    parts = [_part(part, scope) for part in few(document, "potential")]
    bounds = {name: scope.parse(stated.get(name, str)) for name in _BOUNDS if name in stated}
    return replace(statement, parts=parts, bounds=bounds), read_evidence(document, scope.parse)


def _is_noisy(method: Method, names: tuple[str, ...]) -> bool:
    """A name that is no assumption is refused later."""
    problem_class = class_of(method)
    return Setting(problem_class, tuple(name for name in names if name in problem_class.assumptions), {}).noisy


def _range(document: Fields, method: Method, noisy: bool) -> Range:
    sizes, free = {}, {}
    for name in document.get("range", dict):
        entry = document.part("range").part(name)
        if name in method.parameters:
            free[name] = Free(entry.get("most", str), method.parameters[name].admits(Fraction(0)))
        else:
            given = ["least", *(key for key in ("most", "scale") if key in entry)]
            numbers = {key: read_input(entry.get(key, str), name[:40]) for key in given}
            per = entry.get("per", str) if "per" in entry else "1"
            sizes[name] = Extent(root=entry.get("root", int), per=per, **numbers)
    return Range(sizes, free, noisy)


def _part(part: Fields, scope: Range) -> Part:
    rate = scope.parse(part.get("rate", str)) if "rate" in part else None
    return Part(
        rate,
        formulas_in(part, "weights", scope.parse),
        formulas_in(part, "slopes", scope.parse) if "slopes" in part else {},
    )
