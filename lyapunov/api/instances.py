"""`certify` with a theorem in place of a method."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ..certificates.certificate import Certificate
from ..certificates.numbers import shorten
from ..certificates.plans import check_target
from ..certificates.theorem import Theorem, is_theorem
from ..classes.catalogue import OWN_CONSTANTS
from ..classes.setting import BLOCK_CONSTANTS, NOISE_CONSTANTS, VARIANCE_CONSTANTS, Setting
from ..guarantees.claim import Claim
from ..language.declarations import Given
from ..language.errors import InputError
from ..language.numbers import Exact
from ..proofs.ranged.parsing import root_above
from ..search.start import planned
from .inputs import CertificateLike, MethodLike, load_document, refuse
from .problems import load, measure
from .request import Request

ROUNDED = Fraction(1002, 1000)  # more than is lost in rounding to four digits


def load_theorem(source: CertificateLike, method: MethodLike | None = None) -> Theorem:
    if isinstance(source, Theorem):
        return source
    content, defined = load_document(source, method)
    if not is_theorem(content):
        raise InputError("certify takes a method, or a theorem from `lyapunov prove`, and this file is no theorem")
    return Theorem(content, defined)


def certify_from(theorem: Theorem, data: object, options: Mapping[str, object]) -> Certificate:
    statement = theorem.cases[0].asserted  # for what all the cases share
    method, request = statement.method, Request.parse(statement.method, data, options)
    chosen = {name: getattr(request, name) for name in ("quantity", "proof", "variant", "fixed_lambdas", "short")}
    refuse("a theorem, which has its own proof", assume=request.assume or None, **chosen)
    for case in theorem.cases if request.target else ():
        check_target(case.asserted.guarantee, statement.quantity, request.target)
    givens = {name: kind for name, kind in method.parameters.items() if isinstance(kind, Given)}
    defaults = {name: Fraction(kind.default) for name, kind in givens.items() if name in statement.range.free}
    numbers = {**defaults, **request.constants}
    loaded = load(method, request)
    if loaded is None:
        return theorem.instance(numbers | {**request.pins}, partial(planned, target=request.target))
    if method.parts:
        raise InputError(
            f"a theorem with named parts takes their constants; for a problem, certify {method.name} itself"
        )
    measured = measure(method, loaded.problem, replace(request, assume=statement.assumptions))
    if "composite" in measured.assume and "composite" not in statement.assumptions:
        raise InputError("this problem has an h, and the theorem is for none; prove one with --assume composite")
    fixed = {name: measured.pins[name] for name in givens.keys() - statement.range.free.keys() if name in measured.pins}
    pins = {name: value for name, value in measured.pins.items() if name not in fixed}
    constants = _plain(measured.constants)
    # A measured μ is rounded down, to just below the ridge that causes it. The checker decides at the real ridge.
    mu = constants.get("mu", 0)
    ridges = {name: pins[name] for name in givens.keys() & pins.keys() if mu < pins[name] < mu * ROUNDED}

    def on_data(claim: Claim) -> Claim:
        if differing := [name for name, value in fixed.items() if claim.parameters[name] != value]:
            raise InputError(f"the {differing[0]} of this problem is not the one that the theorem is for")
        names = tuple(dict.fromkeys((*statement.assumptions, *measured.assume)))
        setting = replace(claim.setting, names=names, constants=_as_measured(claim.setting, measured))
        claim = replace(claim, setting=setting, parameters={**claim.parameters, **ridges}, data=loaded.description)
        return planned(claim, request.target)

    return theorem.instance({**numbers, **constants, **pins} | dict.fromkeys(ridges, mu), on_data)


def _plain(constants: Mapping[str, Exact]) -> dict[str, Exact]:
    """An L and a μ that give every measured constant, or a weaker one."""
    if varying := [name for name in NOISE_CONSTANTS[1:] if constants.get(name)]:
        raise InputError(f"the variance of this problem needs {varying[0]}, and a theorem has only sigma2")
    kept = {name: constants[name] for name in ("L", "mu", "n", "sigma2", *OWN_CONSTANTS) if name in constants}
    if "L" in kept:
        return kept
    roots = [root_above(constants[name], 2) for name in VARIANCE_CONSTANTS if constants.get(name)]
    mu = min(constants[name] for name in ("mu_g", "mu_y") if name in constants)
    L = max(constants["L_xx"], constants["L_xy"], constants["L_yy"], *roots)
    if L + L * L / mu < constants["L_g"]:
        L = root_above(constants["L_g"] * mu, 2)
    return kept | {"L": shorten(L, 4, 1), "mu": shorten(mu, 4, -1)}


def _as_measured(plain: Setting, measured: Request) -> dict[str, Exact]:
    """The constants of the instance, under the names of those that were measured."""
    if "L" in measured.constants:
        return dict(plain.constants)
    implied = measured.constants.keys() & {*BLOCK_CONSTANTS, *VARIANCE_CONSTANTS}
    return {**measured.constants, **{name: plain.expanded[name] for name in implied}}
