"""The conclusions for epochs of N steps, over which the weights of the potential are piecewise linear."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from ...guarantees.obligations import Kind, Obligation
from .argument import Argument, Potential
from .conclusion import Conclusion
from .steps import linear
from .syntax import ZERO, Coefficient

# Proves, as a lemma of the given name, that one step leads from the first potential to the second.
Drops = Callable[[Obligation, str, Potential, Potential], str]


def descent(a: Argument, rho: str, paid: str, drops: Drops, throughout: bool) -> str:
    """A proof that an epoch leads from the first potential back to it, one linear piece at a time."""
    knots = a.proof.knots
    potentials = [a.potential(place) for place in range(len(knots))]
    renewed = potentials[0].at(a.renewed)

    def covers(place: int) -> str:
        name, potential = potentials[place]
        statement = f"potential0 (renew s) <= {name} s"
        return a.prove(Obligation(Kind.HANDOVER, knots[place]), statement, renewed, potential(a.state))

    proof = covers(len(knots) - 1)
    for place, (begin, end) in reversed(list(enumerate(pairwise(knots)))):
        first, last, steps = potentials[place], potentials[place + 1], Coefficient.of(end - begin)
        opening = drops(
            Obligation(Kind.STEP, begin), f"first_step_{begin}", first, _mixed(Coefficient.of(1) / steps, first, last)
        )
        closing = drops(
            Obligation(Kind.STEP, end - 1), f"last_step_{end - 1}", _mixed((steps - 1) / steps, first, last), last
        )
        proof = (
            f"(linear_piece step_within {rho} {paid} (fun s => potential0 (renew s)) {str(throughout).lower()}\n"
            f"    {end - begin} {knots[-1] - end} {knots[-1] - begin} {first.name} {last.name} eq_refl "
            f"{covers(place) if throughout else 'I'} {opening} {closing}\n  {proof})"
        )
    a.declare.count("N", knots[-1], "steps in an epoch")
    a.declare.define("epoch s := last <- run N step s ;; surely (renew last)")
    return proof


def _mixed(share: Coefficient, first: Potential, last: Potential) -> Potential:
    name = f"(mix {share.text} {first.name} {last.name})"
    return Potential(name, lambda state: first.at(state) * (1 - share) + last.at(state) * share)


def _shrinking_epoch(a: Argument, throughout: bool) -> str:
    rho = 1 - a.bound("gamma")

    def drops(obligation: Obligation, name: str, before: Potential, after: Potential) -> str:
        statement = f"step s {after.name} <= (1 - gamma) * {before.name} s - 0"
        return a.prove(obligation, statement, a.after_step(after.at), before.at(a.state) * rho - ZERO, name)

    descends = descent(a, "(1 - gamma)", "(fun _ => 0)", drops, throughout)
    return f"assert (rate : 0 <= 1 - gamma) by arithmetic.\n  pose proof {descends} as descends.\n  "


def per_epoch(a: Argument) -> Conclusion:
    within = "(renewed_distribution step_within renew_within N)"
    shrinks = "(epoch_shrinks (N := N) step_within rate descends)"
    return Conclusion(
        "The expected error after k epochs.",
        f"forall k,\n  expect (run k epoch (start {a.origin})) error <= ((1 - gamma) ^ N) ^ k * initial {a.origin}",
        _shrinking_epoch(a, False)
        + linear(a, Obligation(Kind.BOUND, 0), within, "(1 - gamma) ^ N", shrinks)
        + "; [now apply pow_le | arithmetic]",
    )


def per_restart(a: Argument) -> Conclusion:
    descends, bound = _shrinking_epoch(a, True), Obligation(Kind.BOUND, 0)
    N, T = a.proof.knots[-1], int(a.claim.parameters["T"])
    a.declare.count("T", T, "epochs between restarts")
    a.declare.define(
        "restart s :=\n  e <- uniform T ;; k <- uniform N ;;\n"
        "  before <- run e epoch s ;; last <- run k step before ;; surely (renew last)",
        "Start again from one of the N * T points at which a step began.",
    )
    name, potential = a.potential()
    sign = a.prove(bound, f"0 <= {name} s", ZERO, potential(a.state), "sign")
    counted = f"step_within renew_within (N := N) (T := T) (count_positive {N} eq_refl) (count_positive {T} eq_refl)"
    factor = "1 / (INR N * INR T * gamma)"
    shrinks = f"(restart_shrinks {counted.replace('(N :=', 'rate (N :=')} _ _ _ {sign} descends)"
    return Conclusion(
        "The expected error after k restarts.",
        f"forall k,\n  expect (run k restart (start {a.origin})) error <= ({factor}) ^ k * initial {a.origin}",
        descends
        + linear(a, bound, f"(restart_distribution {counted})", factor, shrinks)
        + f".\n  all: unfold N, T; rewrite ?(count_value {N} eq_refl), ?(count_value {T} eq_refl); arithmetic",
    )
