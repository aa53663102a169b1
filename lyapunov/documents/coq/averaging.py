"""The conclusions for epochs that end at the mean of their iterates."""

from __future__ import annotations

from typing import cast

from ...guarantees.obligations import BOUND, START, STEP
from .argument import Argument
from .conclusion import Conclusion
from .start import bound_start
from .syntax import ZERO, Coefficient, Form, Phrase, Vector, spelled
from .update import State


def _averaging(a: Argument) -> str:
    """The arguments that both theorems about a mean snapshot begin with."""
    (name, potential), theta = a.potential(), a.bound("theta")
    iterate, (snapshot,) = a.markers[a.claim.method.iterates["x"]], a.claim.method.snapshots
    stale = f"(fun s => gap ({a.markers[snapshot]} s))"

    def stale_gap(state: State) -> Form:
        return a.f.gap(cast(Vector, state[snapshot]))

    statement = f"step s (fun s => {name} s + gap ({iterate} s)) <= {name} s + theta * {stale} s"
    smaller = a.after_step(lambda state: potential(state) + a.error(state))
    step = a.prove(STEP, statement, smaller, potential(a.state) + stale_gap(a.state) * theta)
    stays = a.inequalities.prove(
        "snapshot", f"step s {stale} <= {stale} s", a.after_step(stale_gap), stale_gap(a.state), [], True
    )
    sign = a.prove(BOUND, f"0 <= {name} s", ZERO, potential(a.state))
    a.declare.lemma(
        f"iterate_feasible : forall s, within s -> domain ({iterate} s)", "intros []; simpl; first [tauto | now split]"
    )
    return (
        f"step_within (P := {name}) (U := {stale}) (theta := theta) gap_convex iterate_feasible _ {step} {stays} {sign}"
    )


def growing(a: Argument) -> Conclusion:
    averaging, (snapshot,) = _averaging(a), a.claim.method.snapshots
    iterate = a.markers[a.claim.method.iterates["x"]]
    a.declare.constant("growth", a.claim.parameters["growth"])
    a.bound("factor")
    moved = a.printer.record(a.printer.fields | {snapshot: a.printer.f.unknowns.vector(spelled("X", Phrase("z")))})
    a.declare.define(f"with_snapshot (s : State) z := {moved}")
    a.declare.define(
        f"epoch m s :=\n  states <- trajectory m step s ;;\n"
        f"  surely (with_snapshot (last states s) (average states {iterate}))",
        "The next snapshot is the mean of the m new iterates.",
    )
    at_start = bound_start(a, a.bound("theta"), compare=False)
    return Conclusion(
        "The expected gap of the snapshot after k epochs, where epoch e has m e steps.",
        "forall (m : nat -> nat) k,\n  (0 < m 0)%nat -> (forall e, growth * INR (m e) <= INR (m (S e))) ->\n"
        f"  expect (run_each k (fun e => epoch (m e)) (start x0)) (fun s => gap ({a.markers[snapshot]} s))\n"
        "  <= factor ^ k * (gap x0 + initial x0 / INR (m 0%nat))",
        "intros m k first_epoch grows.\n"
        f"  refine (growing_rate {averaging} (renew := with_snapshot) _ (fun _ _ => eq_refl) (growth := growth)\n"
        f"    m _ _ _ feasible_gap _ started ({at_start} _ started) first_epoch grows k); try (arithmetic; fail).\n"
        "  - intros [] z; simpl; tauto.\n  - intros [] z _; apply Rle_refl",
    )


def averaged(a: Argument) -> Conclusion:
    averaging, iterate, N = _averaging(a), a.markers[a.claim.method.iterates["x"]], a.claim.length
    name, potential = a.potential()
    allowed = a.error(a.state) * (Coefficient.of(N) * (1 - a.bound("gamma") - a.bound("theta")))
    statement = f"{name} (start ({iterate} s)) <= {N} * (1 - gamma - theta) * gap ({iterate} s)"
    at_start = a.prove(START, statement, potential(a.started), allowed)
    a.declare.count("N", N, "steps in an epoch")
    a.declare.define(
        f"epoch z := states <- trajectory N step (start z) ;; surely (average states {iterate})",
        "An epoch starts afresh at z, and ends at the mean of its N new iterates.",
    )
    return Conclusion(
        "The expected gap after k epochs.",
        "forall k,\n  expect (run k epoch x0) gap <= (1 - gamma) ^ k * gap x0",
        "assert (afresh : forall z, domain z -> within (start z)) by (intros z; simpl; tauto).\n"
        f"  refine (averaged_rate {averaging} (m := N)\n    (count_positive {N} eq_refl) _ afresh (fun _ => eq_refl) _ "
        "(iterate_feasible _ started)); try (arithmetic; fail).\n"
        f"  intros z feasible; unfold N; rewrite (count_value {N} eq_refl). exact ({at_start} _ (afresh z feasible))",
    )
