import json
import os
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import cast

from ..certificates.certificate import Certificate
from ..certificates.files import PathLike, write_atomically
from ..certificates.numbers import shorten
from ..certificates.theorem import Theorem
from ..language.errors import InputError, Rejected
from ..language.method import Method
from ..methods import descent, splitting
from ..search.question import Question
from .inputs import CertificateLike, MethodLike, load_with_recursion, names_method, refuse
from .instances import certify_from, load_theorem
from .outputs import require_outputs, require_plot
from .problems import Loaded, load, measure
from .question import ask
from .request import Request
from .stored import stored_theorem

PLOTTED = 12  # horizons, at most, before the last
FAR_CHEAPER = 2
FEW_PASSES = 30  # for each factor e; the snapshots of any loop cost a good part of that


def certify(
    method: MethodLike | CertificateLike,
    data: object = None,
    *,
    out: PathLike | None = None,
    plot: PathLike | None = None,
    worst_case: PathLike | None = None,
    **options: object,
) -> Certificate:
    """Find the parameters that are not pinned, and prove their rate.

    `data` is a file, a data frame, a pair (X, y) or a problem from `solvers`; without it, give the constants. The
    options are the flags of `lyapunov certify`, as in `certify("vr-agda", L=1, mu=0.1, n=1000, N=200)`.
    Given a theorem in place of a method, it takes the theorem's steps. With a `horizon`, `plot` names a file for the
    bound against the number of steps, and `worst_case` one for a problem that nearly attains it.
    Raises Rejected if no certificate is found, which never means that the method diverges.
    """
    require_outputs([out, plot, worst_case], method, data)
    require_plot(plot)
    if options.get("horizon") is None:
        refuse("a certificate with no --horizon", plot=plot, worst_case=worst_case)
    if names_method(method) or not isinstance(method, Theorem | dict | str | os.PathLike):
        given = {name for name, value in options.items() if value is not None}
        defined, recursion = load_with_recursion(cast(MethodLike, method))
        defined = without_smoothness(defined) if data is None and not {"L", "problem"} & given else defined
        request = Request.parse(defined, data, options).by(recursion)
        certificate = answer(pose(defined, load(defined, request), request))
        if "mu" in request.constants.keys() - certificate.constants.keys():
            certificate = certificate.with_note("mu is not used: a bound for every k is found without it")
    else:
        certificate = certify_from(load_theorem(cast(CertificateLike, method)), data, options)
    if out is not None:
        certificate.save(out)
    if plot is not None:
        from ..documents.plots import horizon_figure, save_figure

        save_figure(horizon_figure(shorter_horizons(certificate)), plot)
    if worst_case is not None:
        try:
            write_atomically(worst_case, json.dumps(certificate.worst_case.to_json()) + "\n")
        except Rejected as reason:  # the bound itself is certified
            raise InputError(f"{reason}; leave out --worst-case") from None
    return certificate


def without_smoothness(method: Method) -> Method:
    """The proximal point method needs no L, but a method with one f always has one."""
    return splitting.resolvent if method is descent.proximal_point else method


def shorter_horizons(certificate: Certificate) -> list[Certificate]:
    """The same run, stopped at a few horizons up to its own."""
    from ..search.best import proved_again

    claim, found = certificate.checked.claim, []
    K = int(claim.parameters["horizon"])
    for steps in sorted({round(K ** (i / PLOTTED)) for i in range(PLOTTED)} - {K}):
        lists = {name: values[:steps] for name, values in claim.lists.items()}
        with suppress(Rejected):
            found.append(proved_again(replace(claim, parameters={**claim.parameters, "horizon": steps}, lists=lists)))
    return [*found, certificate]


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
    if not (cost and is_tuned and claim.guarantee.varies and claim.method.snapshots):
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
