"""Turns the options that `certify`, `run`, `falsify`, `sweep` and `compare` share into a checked question."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from ..assumptions.setting import CONSTANTS, Setting, flag
from ..certificates.guarantees import guarantee_of
from ..certificates.numbers import Exact, read_input
from ..certificates.parameters import (
    TARGET,
    check_ranges,
    check_size_is_given,
    check_target,
    parameter_names,
    step_units,
)
from ..certificates.probing import probe
from ..kernel.errors import InputError
from ..kernel.method import Given, GrowingEpochs, Method
from ..methods.registry import registration
from ..search.question import Question
from .inputs import OPTION_NAMES

Names = str | Sequence[str]


def read_numbers(numbers: Mapping[str, Any]) -> dict[str, Exact]:
    return {name: read_input(value, name) for name, value in numbers.items() if value is not None}


def assumption_names(assume: Names) -> list[str]:
    texts = [assume] if isinstance(assume, str) else assume
    return [name.strip().lower() for text in texts for name in text.split(",")]


def chosen_assumptions(method: Method, assume: Names) -> dict[str, list[str]]:
    """The names that the user gave for each role or, failing that, the names that the method declares."""
    catalogue = Setting(method.minimax, (), {}).catalogue
    given = assumption_names(assume)
    for name in (*given, *method.assume):
        if name not in catalogue:
            raise InputError(f"{name!r} is no assumption for {method.name}; choose from {', '.join(catalogue)}")
    return {
        role: [name for name in dict.fromkeys(given) if catalogue[name].role == role]
        or [name for name in method.assume if catalogue[name].role == role]
        for role in ("function", "sampling")
    }


def choose_setting(method: Method, constants: Mapping[str, Exact], assume: Names = ()) -> Setting:
    function, sampling = chosen_assumptions(method, assume).values()
    if not function and method.minimax:
        function = ["two-sided-pl"]
    elif not function:
        linear = "mu" in constants or not isinstance(method.loop, GrowingEpochs)
        function = ["strongly-convex" if linear else "convex"]
    if not sampling and probe(method).samples:
        like_f = next((f"{name}-components" for name in ("strongly-convex", "convex") if name in function), None)
        sampling = ["variance" if "sigma2" in constants else like_f or "nonconvex-components"]
    return Setting(method.minimax, ("smooth", *function, *sampling), dict(constants)).validate()


def ask(
    method: Method,
    numbers: Mapping[str, Any],
    assume: Names = (),
    proof: str | None = None,
    variant: str | None = None,
    fixed_lambdas: bool = False,
) -> Question:
    """`numbers` holds the constants, the pins and the target, by name."""
    if clash := method.parameters.keys() & {*CONSTANTS, *TARGET, *OPTION_NAMES}:
        raise InputError(f"method {method.name}: the name `{min(clash)}` is reserved; choose another")
    values = read_numbers(numbers)
    setting = choose_setting(method, {name: values.pop(name) for name in CONSTANTS if name in values}, assume)
    target = {name: values.pop(name) for name in TARGET if name in values}
    if target:
        check_target(method, target)
    check_ranges(method, values)
    for name, (step, unit) in step_units(method, setting).items():
        if name in values:
            if step in values:
                raise InputError(f"give {flag(name)} or {flag(step)}, not both")
            values[step] = values.pop(name) * unit
    for name, kind in method.parameters.items():
        if isinstance(kind, Given):
            values.setdefault(name, Fraction(kind.default))
    if probe(method).samples:
        values.setdefault("batch", 1)
    check_size_is_given(method, setting)
    variant = _variant(method, setting, values, variant and variant.lower())
    proofs = _proofs(method, setting, values, proof and proof.lower(), variant, fixed_lambdas)
    return Question(method, setting, values, proofs, variant, fixed_lambdas, target)


def _variant(method: Method, setting: Setting, pins: Mapping[str, Exact], variant: str | None) -> str | None:
    variants = guarantee_of(method, setting).variants
    if variant is not None and variant not in variants:
        raise InputError(f"the variant of {method.name} must be {' or '.join(variants)}")
    if "T" in pins and variant == "last-iterate":
        raise InputError("--T is the length of a restart, and the variant last-iterate has none")
    return "restart" if "T" in pins and "restart" in variants else variant


def _proofs(
    method: Method, setting: Setting, pins: Mapping[str, Exact], proof: str | None, variant: str | None, fixed: bool
) -> tuple[str, ...]:
    """The proofs that can honour every option."""
    if proof not in (None, "recursion", "sdp"):
        raise InputError("the proof must be recursion or sdp")
    if fixed and pins.keys() & {"lam1", "lam2"}:
        raise InputError("--fixed-lambdas sets λ1 and λ2, so they cannot be pinned as well")
    hand = registration(method).hand_proof
    obstacles = {}
    for name in ("sdp", "recursion") if proof is None else (proof,):
        names = [*parameter_names(method, setting, name), *(["batch"] if probe(method).samples else [])]
        if name == "recursion" and hand is None:
            obstacles[name] = f"{method.name} has no hand proof; use --proof sdp"
        elif stray := [pin for pin in pins if pin not in names] + ["fixed_lambdas"] * (fixed and "lam1" not in names):
            where = f"{method.name} under --proof {name}" if hand else method.name
            obstacles[name] = f"{flag(stray[0])} does not apply to {where}, whose parameters are {', '.join(names)}"
        elif hand and name == "recursion" and not setting.implied >= set(hand.assumptions):
            obstacles[name] = f"the hand proof of {method.name} assumes {', '.join(hand.assumptions)}"
        elif name == "recursion" and variant == "last-iterate":
            obstacles[name] = "the recursion proves only the variant restart; use --proof sdp"
        else:
            obstacles[name] = ""
    if all(obstacles.values()):
        raise InputError(next(iter(obstacles.values())))
    return tuple(name for name, obstacle in obstacles.items() if not obstacle)
