import os
from dataclasses import replace
from fractions import Fraction
from typing import cast

from ..certificates.certificate import Certificate
from ..certificates.files import PathLike
from ..certificates.numbers import shorten
from ..certificates.theorem import Theorem
from ..classes.catalogue import class_of
from ..language.method import Method
from ..search.question import Question
from .inputs import CertificateLike, MethodLike, load_with_recursion, names_method
from .instances import certify_from, load_theorem
from .outputs import require_outputs
from .problems import Loaded, load, measure
from .question import ask
from .request import Request
from .stored import stored_theorem

FAR_CHEAPER = 2
FEW_PASSES = 30  # for each factor e; the snapshots of any loop cost a good part of that


def certify(
    method: MethodLike | CertificateLike, data: object = None, *, out: PathLike | None = None, **options: object
) -> Certificate:
    """Find the parameters that are not pinned, and prove their rate.

    `data` is a file, a data frame, a pair (X, y) or a problem from `solvers`; without it, give the constants. The
    options are the flags of `lyapunov certify`, as in `certify("vr-agda", L=1, mu=0.1, n=1000, N=200)`.
    Given a theorem in place of a method, it takes the theorem's steps and searches for nothing.
    Raises Rejected if no certificate is found, which never means that the method diverges.
    """
    require_outputs([out], method, data)
    if names_method(method) or not isinstance(method, Theorem | dict | str | os.PathLike):
        defined, recursion = load_with_recursion(cast(MethodLike, method))
        request = Request.parse(defined, data, options).by(recursion)
        certificate = answer(pose(defined, load(class_of(defined), request), request))
    else:
        certificate = certify_from(load_theorem(cast(CertificateLike, method)), data, options)
    if out is not None:
        certificate.save(out)
    return certificate


def pose(method: Method, loaded: Loaded | None, request: Request) -> Question:
    if loaded is None:
        return ask(method, request)
    question = ask(method, measure(method, loaded.problem, request), loaded.problem.spectrum)
    return replace(question, data=loaded.description)


def answer(question: Question) -> Certificate:
    from ..search.best import best_certificate

    certificate = best_certificate(question)
    note = _better_loop(question, certificate)
    return certificate.with_note(note) if note else certificate


def _better_loop(question: Question, certificate: Certificate) -> str | None:
    """A bound on the last iterate of an epoch gains little from convexity, and one with a coin gains all of it."""
    claim, cost = certificate.checked.claim, certificate.guarantee.get("cost")
    is_tuned = not question.pins.keys() & claim.method.steps.keys()
    if not (cost and is_tuned and claim.guarantee.varies and claim.method.snapshots and not claim.method.minimax):
        return None
    if not {"strongly-convex-components", "strongly-convex"} <= set(claim.setting.implied) or claim.setting.noisy:
        return None
    numbers = {name: value for name, value in claim.setting.constants.items() if name in ("L", "mu", "n")}
    if "n" not in numbers or cost < FEW_PASSES * numbers["n"]:
        return None
    other = stored_theorem("l-svrg-long-step").at(**numbers, p=Fraction(1, numbers["n"])).guarantee["cost"]
    if cost < FAR_CHEAPER * other:
        return None
    above = float(shorten(other, 3, 1))
    return (
        f"the steps of this loop are short, to keep its last iterate safe. l-svrg renews its snapshot by a coin, and "
        f"is certified here at {above:.3g} gradients for each factor e or fewer, against {cost:.3g}"
    )
