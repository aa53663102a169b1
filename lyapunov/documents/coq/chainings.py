"""For each way in which steps chain: what the theorem says, and how the library's lemmas prove it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...guarantees.guarantee import Chaining
from ...guarantees.obligations import START
from .errors import not_covered
from .exporter import Exporter
from .obligations import descent, first_potential, lower_bound, rounded_up, stale_gap, step_inequality
from .syntax import Coefficient, Phrase, spelled


class Conclusion(NamedTuple):
    """`claim` is about a run from the start. `proof` may use `started`, which says that the start is `within`."""

    words: str
    claim: str
    proof: str


def _contract(a: Exporter) -> Conclusion:
    guarantee, potential, lower = a.claim.guarantee, a.potential(), a.bounds["lower"]
    if (guarantee.varies and guarantee.noisy) or (guarantee.diminishing and not guarantee.noisy):
        raise not_covered("epochs with noise" if guarantee.noisy else "diminishing steps with no noise")
    run, initial = f"expect (run k {guarantee.period} (start {a.origin})) error", f"initial {a.origin}"
    ends = f"{lower_bound(a, lower)} started ({first_potential(a, lower)} _ started)"
    words = f"The expected error after k {guarantee.period}s."
    if guarantee.varies:
        descends = descent(a, "(1 - gamma)", "(fun _ => 0)", "pays_nothing")
        within, factor, shrinks, rest = _restarts(a) if guarantee.period == "restart" else _EPOCHS
        return Conclusion(
            words,
            f"forall k,\n  {run} <= ({factor}) ^ k * {initial}",
            f"assert (rate : 0 <= 1 - gamma) by arithmetic.\n  pose proof {descends} as descends.\n"
            f"  refine (linear_rate ({within}) (rho := {factor}) _ _ {ends} ({shrinks})).\n  all: {rest}",
        )
    step, claim = step_inequality(a, potential, potential), f"forall k,\n  {run} <= (1 - gamma) ^ k * {initial}"
    if not guarantee.noisy:
        return Conclusion(words, claim, f"refine (linear_rate step_within _ _ {ends} {step}); arithmetic")
    floor = guarantee.bound(a.claim.fields, 0, 0) / a.claim.lower
    a.declare.constant("floor", rounded_up(floor), "due to noise")
    if not guarantee.diminishing:
        proof = f"refine (linear_rate_with_noise step_within _ _ {ends} _ floor _ _ {step}); arithmetic"
        return Conclusion(words, claim + " + floor", proof)
    a.declare.define("scale_at k := 2 / (2 + gamma * INR k)")
    return Conclusion(
        "The expected error after k steps, whose sizes diminish.",
        f"forall k,\n  expect (run_each k (fun k => step (scale_at k)) (start {a.origin})) error\n"
        f"  <= scale_at k * Rmax ({initial}) floor",
        f"refine (diminishing_rate (floor := floor) step_within _ _ _ _ {ends} {step}); arithmetic",
    )


# That an epoch stays `within`, its factor, that it shrinks the potential by that, and a tactic for what is left.
_EPOCHS = (
    "renewed_distribution step_within renew_within N",
    "(1 - gamma) ^ N",
    "epoch_shrinks (N := N) step_within rate descends",
    "first [now apply pow_le | arithmetic]",
)


def _restarts(a: Exporter) -> tuple[str, str, str, str]:
    """The same for a restart."""
    N, T = a.claim.length, a.claim.parameters["T"]
    a.declare.define(
        "restart s :=\n  e <- uniform T ;; k <- uniform N ;;\n"
        "  before <- run e epoch s ;; last <- run k step before ;; surely (renew last)",
        "Start again from one of the N * T points at which a step began.",
    )
    counted = f"(N := N) (T := T) (count_positive {N} eq_refl) (count_positive {T} eq_refl)"
    return (
        f"restart_distribution step_within renew_within {counted}",
        "1 / (INR N * INR T * gamma)",
        f"restart_shrinks step_within renew_within rate {counted} _ _ _ {lower_bound(a)} descends",
        f"unfold N, T; rewrite ?(count_value {N} eq_refl), ?(count_value {T} eq_refl); arithmetic",
    )


def _telescope(a: Exporter) -> Conclusion:
    guarantee, potential = a.claim.guarantee, a.potential()
    ahead, steps, pays = (1, "(S k)", "pays_ahead step_within") if guarantee.iterates == "new" else (0, "k", "pays_now")
    floor = a.declare.constant("floor", a.claim.bounds["noise"], "due to noise") if guarantee.noisy else None
    a.declare.define(f"initial {a.origin} := {a.first(a.claim.start).raw.source}")
    statement = f"{potential.name} (start {a.iterates}) <= constant * initial {a.iterates}"
    allowed = a.error(a.state, a.claim.start) * a.bounds["constant"]
    at_start = a.prove(START, statement, potential.at(a.started), allowed)
    if guarantee.varies:
        paid = f"(fun s => run {ahead} step s error - {'noise' if floor else 0})"
        theorem = (
            f"mean_rate_in_epochs step_within renew_within (error := error) (N := N) {ahead} "
            f"(count_positive {a.claim.length} eq_refl)\n  {descent(a, '1', paid, pays)}"
        )
        a.declare.define(f"error_over_epoch s := mean N (fun k => expect (run {steps} step s) error)")
        words, count = "all the steps of K epochs", "INR N / INR K"
        term = f"fun e => expect (run e epoch (start {a.origin})) error_over_epoch"
    else:
        step = step_inequality(a, potential, potential)
        theorem = f"mean_rate step_within (error := error) {ahead} ({pays} {step})"
        words, count, term = "K steps", "INR K", f"fun k => expect (run {steps} step (start {a.origin})) error"
    return Conclusion(
        f"The mean, over {words}, of the expected error.",
        f"forall K, (0 < K)%nat ->\n  mean K ({term})\n"
        f"  <= constant * initial {a.origin} / {count}{' + floor' if floor else ''}",
        f"intros K some; {'' if floor else 'rewrite <- Rplus_0_r; '}"
        f"exact ({theorem}\n  {lower_bound(a)} started ({at_start} _ started) K some)",
    )


def _average(a: Exporter) -> Conclusion:
    potential, (snapshot,), N = a.potential(), a.claim.method.snapshots, a.claim.length
    iterate, stale = a.markers[a.claim.method.iterates["x"]], stale_gap(a)
    statement = f"step s {stale.name} <= {stale.name} s"
    stays = a.inequalities.prove("snapshot", statement, a.after_step(stale.at), stale.at(a.state), [])
    feasible = f"iterate_feasible : forall s, within s -> domain ({iterate} s)"
    a.declare.lemma(feasible, "intros []; simpl; first [tauto | now split]")
    given = f"step_within (P := {potential.name}) (U := {stale.name}) (theta := theta) gap_convex iterate_feasible _"
    given += f" {step_inequality(a, potential, potential)} {stays} {lower_bound(a)}"
    if a.claim.guarantee.grows:
        moved = a.printer.record(a.printer.fields | {snapshot: a.printer.f.unknowns.vector(spelled("X", Phrase("z")))})
        a.declare.define(f"with_snapshot (s : State) z := {moved}")
        a.declare.define(
            f"epoch m s :=\n  states <- trajectory m step s ;;\n"
            f"  surely (with_snapshot (last states s) (average states {iterate}))",
            "The next snapshot is the mean of the m new iterates.",
        )
        at_start = first_potential(a, a.bounds["theta"])
        return Conclusion(
            "The expected gap of the snapshot after k epochs, where epoch e has m e steps.",
            "forall (m : nat -> nat) k,\n  (0 < m 0)%nat -> (forall e, growth * INR (m e) <= INR (m (S e))) ->\n"
            f"  expect (run_each k (fun e => epoch (m e)) (start x0)) {stale.name}\n"
            "  <= factor ^ k * (gap x0 + initial x0 / INR (m 0%nat))",
            "intros m k first_epoch grows.\n"
            f"  refine (growing_rate {given} (renew := with_snapshot) _ (fun _ _ => eq_refl) (growth := growth) m\n"
            f"    _ _ _ feasible_gap _ started ({at_start} _ started) first_epoch grows k).\n"
            "  all: try (arithmetic; fail).\n  - intros [] z; simpl; tauto.\n  - intros [] z _; apply Rle_refl",
        )
    allowed = a.error(a.state) * (Coefficient.of(N) * (1 - a.bounds["gamma"] - a.bounds["theta"]))
    statement = f"{potential.name} (start ({iterate} s)) <= {N} * (1 - gamma - theta) * gap ({iterate} s)"
    at_start = a.prove(START, statement, potential.at(a.started), allowed)
    a.declare.define(
        f"epoch z := states <- trajectory N step (start z) ;; surely (average states {iterate})",
        "An epoch starts afresh at z, and ends at the mean of its N new iterates.",
    )
    return Conclusion(
        "The expected gap after k epochs.",
        "forall k,\n  expect (run k epoch x0) gap <= (1 - gamma) ^ k * gap x0",
        "assert (afresh : forall z, domain z -> within (start z)) by (intros z; simpl; tauto).\n"
        f"  refine (averaged_rate {given} (m := N)\n    (count_positive {N} eq_refl) _ afresh (fun _ => eq_refl) _ "
        "(iterate_feasible _ started)); try (arithmetic; fail).\n"
        f"  intros z feasible; unfold N; rewrite (count_value {N} eq_refl). exact ({at_start} _ (afresh z feasible))",
    )


CHAININGS: Mapping[Chaining, Callable[[Exporter], Conclusion]] = {
    Chaining.CONTRACT: _contract,
    Chaining.TELESCOPE: _telescope,
    Chaining.AVERAGE: _average,
}
