"""The conclusions with no μ: the mean of the expected errors falls as 1/K."""

from __future__ import annotations

from ...guarantees.obligations import BOUND, START, STEP, Kind, Obligation
from .argument import Argument, Potential
from .conclusion import Conclusion
from .epochs import descent
from .syntax import ZERO, Coefficient, Form


class _Means:
    """The error is read `ahead` steps on: 0 at the old iterates, and 1 at the new."""

    def __init__(self, a: Argument) -> None:
        self._a, self._guarantee = a, a.claim.guarantee
        self.ahead = int(self._guarantee.iterates == "new")
        self.steps = "(S k)" if self.ahead else "k"
        self.noise, self.plus_floor = Coefficient.of(0), ""
        if self._guarantee.noisy:
            self.noise, self.plus_floor = (
                a.declare.constant("floor", a.claim.bounds["noise"], "due to noise"),
                " + floor",
            )

    def drops(self, obligation: Obligation, name: str, before: Potential, after: Potential) -> str:
        a, noise = self._a, Form.constant(self.noise)
        if not self.ahead:
            statement = f"step s {after.name} <= 1 * {before.name} s - (error s - {noise.text})"
            larger = before.at(a.state) * 1 - (a.error(a.state) - noise)
            return a.prove(obligation, statement, a.after_step(after.at), larger, name)
        statement = f"step s (fun s => {after.name} s + error s) <= {before.name} s + {noise.text}"
        smaller = a.after_step(lambda state: after.at(state) + a.error(state))
        return f"(pays_ahead step_within {a.prove(obligation, statement, smaller, before.at(a.state) + noise, name)})"

    def ends(self, bound: Obligation) -> str:
        """The lemmas that the potential is never negative, and is bounded at the start."""
        a, start = self._a, self._a.claim.start
        name, potential = a.potential()
        first = a.measure(start, a.printer.f)(a.printer.started)
        a.declare.define(f"initial {a.origin} := {first.raw.source}")
        allowed = a.measure(start)(a.state) * a.bound("constant")
        statement = f"{name} (start {a.iterates}) <= constant * initial {a.iterates}"
        at_start = a.prove(START, statement, potential(a.started), allowed)
        return f"{a.prove(bound, f'0 <= {name} s', ZERO, potential(a.state))} started ({at_start} _ started)"

    def apply(self, theorem: str) -> str:
        return f"intros K some; {'' if self.plus_floor else 'rewrite <- Rplus_0_r; '}exact ({theorem} K some)"


def over_steps(a: Argument) -> Conclusion:
    means, potential = _Means(a), a.potential()
    step = means.drops(STEP, "step", potential, potential)
    return Conclusion(
        "The mean, over K steps, of the expected error.",
        f"forall K, (0 < K)%nat ->\n  mean K (fun k => expect (run {means.steps} step (start {a.origin})) error)\n"
        f"  <= constant * initial {a.origin} / INR K{means.plus_floor}",
        means.apply(f"mean_rate step_within (error := error) {means.ahead} {step} {means.ends(BOUND)}"),
    )


def over_epochs(a: Argument) -> Conclusion:
    means = _Means(a)
    paid = f"(fun s => run {means.ahead} step s error - {means.noise.text})"
    descends = descent(a, "1", paid, means.drops, throughout=False)
    a.declare.define(f"error_over_epoch s := mean N (fun k => expect (run {means.steps} step s) error)")
    return Conclusion(
        "The mean, over all the steps of K epochs, of the expected error.",
        f"forall K, (0 < K)%nat ->\n  mean K (fun e => expect (run e epoch (start {a.origin})) error_over_epoch)\n"
        f"  <= constant * initial {a.origin} / INR N / INR K{means.plus_floor}",
        means.apply(
            f"mean_rate_in_epochs step_within renew_within (error := error) (N := N) {means.ahead} "
            f"(count_positive {a.proof.knots[-1]} eq_refl)\n  {descends}\n  {means.ends(Obligation(Kind.BOUND, 0))}"
        ),
    )
