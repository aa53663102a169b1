"""Completes a request with its defaults, and checks it, to make the question that the search is asked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from ..certificates.plans import check_target
from ..certificates.units import step_units
from ..checker.check import check_fit, check_lists, check_ranges, check_unit, parameter_names, proofs_of
from ..checker.probing import probe
from ..classes.catalogue import OWN_CONSTANTS, class_of
from ..classes.setting import NOISE_ASSUMPTIONS, Setting
from ..guarantees.catalogue import guarantees_of
from ..guarantees.claim import Proof
from ..guarantees.guarantee import Guarantee
from ..guarantees.meaning import check_quantity
from ..kernel.terms import is_fixed_point
from ..language.declarations import Given
from ..language.errors import InputError, did_you_mean, flag
from ..language.messages import vectors_sent
from ..language.method import Method
from ..language.numbers import Exact
from ..language.oracle import NODES, H, Shape
from ..proofs.recursion import Backward
from ..search.question import Question
from .inputs import refuse
from .parts import part_assumptions
from .request import Request

# What is assumed unless the user or the method says otherwise, for each class of problems.
_DEFAULT_FUNCTION = {"minimisation": "strongly-convex", "minimax": "two-sided-pl"}
# What is left of a default assumption where no μ is given.
_WITHOUT_MU = {
    "strongly-convex": "convex",
    "strongly-convex-components": "convex-components",
    "pl": "nonconvex",
    "two-sided-pl": "convex-concave",
    "strongly-convex-strongly-concave": "convex-concave",
}


def chosen_assumptions(method: Method, assume: Sequence[str]) -> dict[str, list[str]]:
    """The names that the user gave for each role or, failing that, the names that the method declares."""
    known = class_of(method).assumptions
    if method.parts:
        raise InputError(f"{method.name} has named functions or operators, and this is only for a method with one f")
    for name in (*assume, *method.assume):
        if name not in known:
            hint = did_you_mean(name, known)
            raise InputError(f"{name!r} is no assumption for {method.name}{hint}; choose from {', '.join(known)}")
    chosen = {
        role: [name for name in dict.fromkeys(assume) if known[name].role == role]
        or [name for name in method.assume if known[name].role == role]
        for role in ("function", "sampling", "extra")
    }
    for name, entry in known.items():  # the update's own draws, such as a compressor's
        if any(o != H and probe(method).uses(o) for o in entry.operators):
            chosen["extra"] += [name, *entry.implies]
    chosen["extra"] += [name for name, needed in (("nodes", method.families), ("envelope", method.smoothing)) if needed]
    return chosen | {"extra": list(dict.fromkeys(chosen["extra"]))}


def has_components(method: Method) -> bool:
    return bool(probe(method).samples) or probe(method).uses(NODES)


def choose_setting(method: Method, constants: Mapping[str, Exact], assume: Sequence[str] = ()) -> Setting:
    problem_class = class_of(method)
    if method.parts:
        names = (problem_class.base, *part_assumptions(method, assume, constants.keys()))
        return Setting(problem_class, names, dict(constants)).validate()
    function, sampling, extra = chosen_assumptions(method, assume).values()
    function = function or [problem_class.strongest if "composite" in extra else _DEFAULT_FUNCTION[problem_class.name]]
    if constants.keys() <= {"L", "L_f", "n", "sigma2", "sigma2_y", "v_A", *OWN_CONSTANTS}:
        weakened = {name: weaker for name, weaker in _WITHOUT_MU.items() if name not in assume}
        function, sampling = ([weakened.get(name, name) for name in names] for names in (function, sampling))
    if not sampling and has_components(method):
        like_f = next((f"{name}-components" for name in ("strongly-convex", "convex") if name in function), None)
        named = {"strong_growth": "strong-growth", "sigma2": "variance"}
        has_own = probe(method).has_nodes or set(extra) & set(NOISE_ASSUMPTIONS)
        sampling = [named[name] for name in named if name in constants and not has_own] or [
            like_f or "nonconvex-components"
        ]
    return Setting(problem_class, ("smooth", *function, *sampling, *extra), dict(constants)).validate()


def ask(method: Method, request: Request, spectrum: Mapping[str, Exact] | None = None) -> Question:
    setting = choose_setting(method, _useful_constants(method, request), request.assume)
    check_fit(method, setting)
    pins = {name: x for name, x in _pins(method, setting, request.pins).items() if name not in request.lists}
    guarantees = _guarantees(method, setting, pins, request.variant, request.initial)
    check_lists(method, guarantees[0], request.lists)
    quantity = (
        request.quantity
        or (request.recursion and request.recursion.quantity)
        or _default_quantity(method, setting, guarantees[0])
    )
    check_quantity(method, setting, guarantees[0], quantity)
    if request.target:
        check_target(guarantees[0], quantity, request.target)
    question = Question(
        method, setting, pins, guarantees, (), quantity, request.fixed_lambdas, request.target, short=request.short
    )
    question = replace(question, recursion=request.recursion, lists=request.lists, cost=_cost(question, request.cost))
    return question.with_proofs(_proofs(question, request.proof, spectrum))


def _cost(question: Question, asked: str | None) -> str:
    cost, step = asked or question.method.cost, probe(question.method)
    check_unit(question.guarantee, cost)
    proxed = {o.operator for path in step.paths for o in path.operations if o.shape is Shape.BACKWARD}
    has_prox = bool(proxed if H in question.setting.operators else proxed - {H})
    sends = vectors_sent(step, dict.fromkeys(OWN_CONSTANTS, 1))
    if (cost == "prox" and not has_prox) or (cost == "communication" and not sends):
        lacks = "takes no prox here" if cost == "prox" else "sends nothing, since it has no f"
        raise InputError(f"{question.method.name} {lacks}, so its cost cannot count that; use --cost gradients")
    return cost


def _useful_constants(method: Method, request: Request) -> Mapping[str, Exact]:
    """A μ does nothing for the order of a bound for every k, and its facts make one harder to find."""
    words = {word for name in request.assume for word in re.split("[-:]", name)}
    is_asked = "mu" in method.constants or words & {"strongly", "pl"}
    if not method.counters or "horizon" in request.pins or is_asked:
        return request.constants
    return {name: number for name, number in request.constants.items() if not name.startswith("mu")}


def _pins(method: Method, setting: Setting, given: Mapping[str, Exact]) -> dict[str, Exact]:
    check_ranges(method, given)
    pins = dict(given)
    for name, (step, unit) in step_units(method, setting).items():
        if name in pins:
            if step in pins:
                raise InputError(f"give {flag(name)} or {flag(step)}, not both")
            pins[step] = pins.pop(name) * unit
    for name, kind in method.parameters.items():
        if isinstance(kind, Given):
            pins.setdefault(name, Fraction(kind.default))
    if probe(method).samples:
        pins.setdefault("batch", 1)
    return pins


def _default_quantity(method: Method, setting: Setting, guarantee: Guarantee) -> str:
    """The one that the method declares, unless this class of problems cannot bound it."""
    defined = setting.problem_class.quantities(setting)
    if method.quantity == "residual" or (method.quantity in method.measures and guarantee.follows_a_run):
        return method.quantity
    if method.counters and not is_fixed_point(method):  # steps that differ have no one residual
        defined = tuple(name for name in defined if name != "residual") if {"gap", "gradient"} & {*defined} else defined
    suits = setting.linear or method.quantity == "gradient" or (method.quantity == "gap" and bool(method.parts))
    return method.quantity if suits and method.quantity in defined else defined[0]


def _guarantees(
    method: Method, setting: Setting, pins: Mapping[str, Exact], variant: str | None, initial: str | None
) -> tuple[Guarantee, ...]:
    """Those that the options allow. A horizon, and a bound for every k beside another, are only given if asked for."""
    every = tuple(g for g in guarantees_of(method, setting) if ("horizon" in g.loop_parameters) == ("horizon" in pins))
    if not every:
        raise InputError(f"{method.name} has epochs, and --horizon is for a method with none")
    if "horizon" in pins and variant in (None, "last-iterate"):
        variant = every[0].variant
    variants = dict.fromkeys(guarantee.variant for guarantee in every)
    if variant is not None and variant not in variants:
        hint = did_you_mean(variant, variants)
        raise InputError(f"the variant of {method.name} must be {' or '.join(variants)}{hint}")
    if "T" in pins and "restart" in variants:
        if variant not in (None, "restart"):
            raise InputError(f"--T is the length of a restart, and the variant {variant} has none")
        variant = "restart"
    every = tuple(guarantee for guarantee in every if variant in (None, guarantee.variant))
    if not every[0].follows_a_run:
        refuse("this guarantee; give --horizon or, with no mu, --variant last-iterate", initial=initial)
        return tuple(guarantee for guarantee in every if not guarantee.follows_a_run)
    starts = dict.fromkeys(str(guarantee.start) for guarantee in every)
    if initial is not None and initial not in starts:
        raise InputError(f"--initial must be {' or '.join(starts)}{did_you_mean(initial, starts)}")
    return tuple(guarantee for guarantee in every if guarantee.start == (initial or every[0].start))


def _proofs(question: Question, name: str | None, spectrum: Mapping[str, Exact] | None) -> tuple[Proof, ...]:
    """The proofs that can honour every option."""
    method, own = question.method, question.recursion.backward if question.recursion else None
    known = proofs_of(method, question.guarantee, spectrum, own)
    if name is not None and name not in known:
        reason = "has no hand proof" if name == "recursion" else f"has no proof {name!r}{did_you_mean(name, known)}"
        raise InputError(f"{method.name} {reason}; use --proof {' or '.join(sorted(known))}")
    candidates = [known[name]] if name else list(known.values())
    obstacles = [_obstacle(question, proof) for proof in candidates]
    if all(obstacles):
        raise InputError(obstacles[0])
    return tuple(proof for proof, obstacle in zip(candidates, obstacles, strict=True) if not obstacle)


def _obstacle(question: Question, proof: Proof) -> str | None:
    method, setting, pins = question.method, question.setting, question.pins
    names = parameter_names(method, setting, question.guarantee, proof) + (["batch"] if probe(method).samples else [])
    hand = question.hand_proof if isinstance(proof, Backward) else None
    tied = hand.ties if question.fixed_lambdas and hand else {}
    if pins.keys() & tied.keys():
        raise InputError(f"--fixed-lambdas sets {' and '.join(tied)}, so they cannot be pinned as well")
    stray = [pin for pin in pins if pin not in names]
    if question.fixed_lambdas and not tied:
        stray.append("fixed_lambdas")
    if stray:
        where = f"{method.name} under --proof {proof.name}" if question.hand_proof else method.name
        hint = did_you_mean(stray[0], names)
        return f"{flag(stray[0])} does not apply to {where}{hint}, whose parameters are {', '.join(names)}"
    if hand and (obstacle := hand.obstacle(setting, question.quantity)):
        return obstacle
    obstacles = [proof.obstacle(method, setting, guarantee, question.quantity) for guarantee in question.guarantees]
    return obstacles[0] if all(obstacles) else None
