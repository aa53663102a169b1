"""Our certified figures as floats, and how one compares with a peer's."""

from math import isclose

import lyapunov

AGREES, LOWER, FAILS = "agrees", "lower", "FAILS"


def worst(method, steps, quantity, initial="distance", **options):
    certificate = lyapunov.certify(method, horizon=steps, quantity=quantity, initial=initial, **options)
    return float(certificate.guarantee["constant"] + certificate.guarantee.get("noise", 0))


def factor(method, **options):
    return float(lyapunov.certify(method, **options).guarantee["factor"])


def proved(figure, lemma, **options):
    if not lyapunov.check(lemma, **options):
        raise lyapunov.Rejected(f"{lemma.__name__} is not proved")
    return float(figure)


def compare(name, ours, peer, theirs, note, lower, accuracy=0):
    """Print a row and return its verdict. Figures agree to a relative 1e-4, or to the peer's absolute `accuracy`.

    `ours` is a function that gives our figure. A lower one counts only with the reason `lower`.
    """
    try:
        figure = ours()
    except (lyapunov.InputError, lyapunov.Rejected) as error:
        print(f"{FAILS:<7}{name}: {error}", flush=True)
        return FAILS
    if isclose(figure, theirs, rel_tol=1e-4, abs_tol=accuracy):
        verdict = AGREES
    else:
        verdict = LOWER if lower and figure < theirs else FAILS
    remarks = "".join(f"; {remark}" for remark in (note, lower if verdict == LOWER else "") if remark)
    print(f"{verdict:<7}{name}: ours {figure:.7g}, {peer} {theirs:.7g}{remarks}", flush=True)
    return verdict
