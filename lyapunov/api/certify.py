from dataclasses import replace
from typing import Any

from ..certificates.certificate import Certificate
from ..certificates.files import PathLike
from ..kernel.method import Method
from ..search.question import Question
from .inputs import MethodLike, load_method
from .outputs import require_outputs
from .problems import Loaded, measure, take_problem
from .question import Names, ask


def certify(method: MethodLike, data: Any = None, *, out: PathLike | None = None, **options: Any) -> Certificate:
    """Find the parameters that are not pinned, and prove their rate.

    `data` is a file, a data frame, a pair (X, y) or a problem from `solvers`; without it, give the constants. The
    options are the flags of `lyapunov certify`, as in `certify("vr-agda", L=1, mu=0.1, n=1000, N=200)`.
    Raises Rejected if no certificate is found, which never means that the method diverges.
    """
    require_outputs([out], method, data)
    defined = load_method(method)
    loaded = take_problem(defined.minimax, data, options)
    certificate = answer(pose(defined, loaded, **options))
    if out is not None:
        certificate.save(out)
    return certificate


def pose(
    method: Method,
    loaded: Loaded | None,
    *,
    assume: Names = (),
    proof: str | None = None,
    variant: str | None = None,
    fixed_lambdas: bool = False,
    **numbers: Any,
) -> Question:
    if loaded:
        measured, assume = measure(method, loaded.problem, assume)
        numbers = measured | {name: value for name, value in numbers.items() if value is not None}
    question = ask(method, numbers, assume, proof, variant, fixed_lambdas)
    return replace(question, data=loaded.description) if loaded else question


def answer(question: Question) -> Certificate:
    from ..search.best import best_certificate

    return best_certificate(question)
