import os
from dataclasses import replace
from typing import cast

from ..certificates.certificate import Certificate
from ..certificates.files import PathLike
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

    return best_certificate(question)
