"""Each coefficient of each formula is raised and lowered, and each condition and hypothesis is dropped, in turn."""

from dataclasses import replace

import pytest
import sympy

from lyapunov import Rejected
from lyapunov.hand_proofs import svrg_plus, vr_agda
from lyapunov.hand_proofs.argument import Misprint, Record
from lyapunov.hand_proofs.checking import check_proof
from lyapunov.methods.registry import BUILT_IN, HAND_PROOFS

PROOFS = {"vr-agda": vr_agda, "svrg++": svrg_plus}

# Each of these only lowers m2, so the step promises a smaller drop in B than it proves.
STILL_TRUE = {
    "m2: 1/2 times 1",
    "m2: 2 times -phi1",
    "m2: 2 times lam*phi1",
    "m2: 2 times 1",
    "m2: 2 times 4*phi2",
}


class _AnySymbol:
    def __getattr__(self, name):
        return sympy.Symbol(name)


def _scaled_terms(number, factor):
    """The number with one term of one of its sums scaled, for each such term."""
    for i, part in enumerate(number.args):
        inner = list(_scaled_terms(part, factor))
        for term, changed in [(part, factor * part)] * number.is_Add + inner:
            yield term, number.func(*number.args[:i], changed, *number.args[i + 1 :])


def _formula_mutants(method):
    formulas = HAND_PROOFS[BUILT_IN[method]].formulas | PROOFS[method].ARGUMENT.loop_formulas
    for name, formula in formulas.items():
        number = formula(_AnySymbol())
        for factor in (sympy.Integer(2), sympy.Rational(1, 2)):
            whole = [] if number.is_Add else [(number, factor * number)]
            for term, mutant in [*whole, *_scaled_terms(number, factor)]:
                yield f"{name}: {factor} times {term}", Misprint("", {name: lambda v, mutant=mutant: mutant})


@pytest.mark.slow
@pytest.mark.parametrize(("method", "count", "still_true"), [("vr-agda", 84, STILL_TRUE), ("svrg++", 22, set())])
def test_every_changed_coefficient_is_rejected_or_still_true(method, count, still_true):
    mutants = list(_formula_mutants(method))
    assert len(mutants) == count
    assert {name for name, m in mutants if check_proof(BUILT_IN[method], m).failure is None} == still_true


@pytest.mark.parametrize(
    ("method", "steps"),
    [
        ("vr-agda", ["Descent of A", "Ascent in y", "The weights are non-negative"]),
        ("svrg++", ["The weights are positive"]),
    ],
)
def test_every_side_condition_is_needed(method, steps):
    entry = BUILT_IN[method]
    failures = [check_proof(entry, Misprint("", dropped=name)).failure for name in HAND_PROOFS[entry].conditions]
    assert [failure.step for failure in failures] == steps


@pytest.mark.parametrize("method", PROOFS)
def test_every_hypothesis_is_needed(method, monkeypatch):
    argument = PROOFS[method].ARGUMENT
    for dropped in argument.hypotheses(_AnySymbol()):
        fewer = [hypothesis for hypothesis in argument.hypotheses(_AnySymbol()) if hypothesis != dropped]
        monkeypatch.setattr(PROOFS[method], "ARGUMENT", replace(argument, hypotheses=lambda v, fewer=fewer: fewer))
        assert check_proof(BUILT_IN[method]).failure, dropped


@pytest.mark.parametrize("method", PROOFS)
def test_every_multiplier_and_square_is_needed_as_it_stands(method):
    record = check_proof(BUILT_IN[method])
    trace, prover = record.claim.trace, Record(record.domain, record.claim)
    for step in PROOFS[method].ARGUMENT.steps(trace.f, record.domain.names, trace.points, lambda _, value: value):
        claim, squares = step.larger - step.smaller, step.squares
        mutants = [({**step.uses, fact: 2 * multiplier}, squares) for fact, multiplier in step.uses.items()]
        mutants += [(step.uses, [*squares, square]) for square in squares]
        for uses, changed in mutants:
            with pytest.raises(Rejected):
                prover.prove(step.name, claim, uses, changed)
        prover.prove(step.name, claim, step.uses, squares)
