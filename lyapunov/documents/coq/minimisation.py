"""The hypotheses of min f + h. Every rule is derived from smoothness, convexity and PL."""

from __future__ import annotations

from .problem import POSITIVE, Follows, Hypotheses

_PROOFS = {
    "descent": Follows("(smooth_upper f_smooth x2 x1)"),
    "gradient-bound": Follows(f"(gradient_bound f_smooth {POSITIVE} optimal x)"),
    "interpolation": Follows(f"(interpolation least_curvature f_smooth {POSITIVE} x1 x2)"),
    "convexity": Follows("(f_tangents x2 x1)"),
    "strong-convexity": Follows("(least_curvature x2 x1)"),
    "pl": Follows("(f_PL x x_star)"),
    "pl-interpolation": Follows(f"(PL_interpolation f_smooth f_PL {POSITIVE} x_star x1 x2)"),
    "component-interpolation": Follows("(change_bounded x1 x2)", "x", ("x1", "x2")),
    "noise": Follows("(variance_bounded x)", "x", ("x",)),
}
# A proof of the least curvature that each assumption gives, strongest first, for f or for its i-th component.
_CURVATURES = {
    "strongly-convex": "({}_strongly_convex{})",
    "convex": "(convex_lower ({}_convex{}))",
    "smooth": "(smooth_lower ({}_smooth{}))",
}
_EACH = "forall i, (i < n)%nat ->"


class MinimisationHypotheses(Hypotheses):
    proofs = _PROOFS

    def state(self, sampled: bool) -> None:
        components = sampled and "nonconvex-components" in self.setting.implied
        self.declare.field("X : Space")
        self.state_sampling(sampled)
        self._state_functions(sampled, components)
        self._state_curvature(components)
        self._state_optimum()
        if sampled:
            self._state_variances()

    def _state_functions(self, sampled: bool, components: bool) -> None:
        field = self.declare.field
        if components:
            field("f_ : nat -> X -> R", "the components and their gradients, and the means of these")
        else:
            field("f : X -> R", "the function and its gradient")
        field("grad_ : nat -> X -> X", "" if components else "the gradient is the mean of its estimates")
        if components:
            field(f"f x := {self.mean('f_ i x')}")
        field(f"grad x := {self.vector_mean('grad_ i x')}" if sampled else "grad : X -> X")

    def _state_curvature(self, components: bool) -> None:
        """What holds of each component is proved of f, and only the rest is assumed of it."""
        declare, implied = self.declare, self.setting.implied
        smooth = f"f_smooth : smooth {'L_f' if 'L_f' in self.setting.constants else 'L'} f grad"
        declare.field(f"components_smooth : {_EACH} smooth L (f_ i) (grad_ i)")
        if components and "L_f" not in self.setting.constants:
            declare.lemma(smooth, "exact (mean_smooth population components_smooth)")
        else:
            declare.field(smooth)
        declare.field(f"components_convex : {_EACH} convex (f_ i) (grad_ i)")
        declare.field(f"components_strongly_convex : {_EACH} strongly_convex mu (f_ i) (grad_ i)")
        declare.field("f_strongly_convex : strongly_convex mu f grad")
        declare.field("f_convex : convex f grad")

        strongest = next(name for name in _CURVATURES if name in implied)
        shared = next((name for name in _CURVATURES if f"{name}-components" in implied), "smooth")
        of_f, of_each = _CURVATURES[strongest].format("f", ""), _CURVATURES[shared].format("components", " i H")
        if components and shared == strongest != "smooth":
            of_f = f"(mean_strongly_convex population (fun i H => {of_each}))"
        for name, least in (("least_curvature", self.number("least_curvature")), ("f_tangents", 0), ("f_curved", "mu")):
            declare.lemma(f"{name} : strongly_convex {least} f grad", f"apply (less_convex _ {of_f}); arithmetic")
        declare.lemma(
            f"components_curvature : {_EACH} strongly_convex {self.number('least_curvature_i')} (f_ i) (grad_ i)",
            f"intros i H; apply (less_convex _ {of_each}); arithmetic",
        )
        if strongest == "strongly-convex":
            declare.lemma("f_PL : PL mu f grad", "apply (strongly_convex_PL f_curved); arithmetic")
        else:
            declare.field("f_PL : PL mu f grad")

    def _state_optimum(self) -> None:
        declare = self.declare
        if self.dialect.penalty:
            self.state_penalty("x")
            declare.field("x_star : X", "a minimiser")
            declare.field("optimal : minimises domain (fun x => f x + penalty x) x_star")
            declare.define("gap x := f x + penalty x - (f x_star + penalty x_star)", unfolded=True)
            height = "f x - f x_star - ⟨grad x_star, x ⊖ x_star⟩"
            self.state_gap("smooth_gap x", height, "follows_from (f_tangents x_star x)", "x_star")
            self.state_penalty_gap("x", "-1 · grad x_star", "f_smooth")
            declare.lemma("gap_parts x : gap x = smooth_gap x + penalty_gap x", "arithmetic")
            penalty, least, above = "penalty_convex", "(f x_star + penalty x_star)", "proj2 optimal x inside"
        else:
            declare.field("x_star : X", "a minimiser")
            declare.field("optimal : forall x, f x_star <= f x")
            self.state_gap("gap x", "f x - f x_star", "follows_from (optimal x)", "x_star")
            declare.abbreviate("domain := fun _ : X => True")
            declare.lemma("flat : grad x_star = zero", f"exact (flat_at_minimum f_smooth {POSITIVE} optimal)")
            penalty, least, above = "no_penalty", "f x_star", "optimal x"
        declare.lemma("feasible_gap x : domain x -> 0 <= gap x", f"intros inside; follows_from ({above})")
        convex = f"apply (convex_sum (- {least}) (convex_chords f_tangents) {penalty}); intros; arithmetic"
        declare.lemma("gap_convex : convex_on domain gap", convex)

    def _state_variances(self) -> None:
        declare = self.declare
        bound = "sigma2 + v_A * (f x - f x_star)" if "v_A" in self.setting.constants else "sigma2"
        self.state_variance("x", "x", bound)
        declare.define(f"variance_of_change x y := {self.mean('‖grad_ i x ⊖ grad x ⊖ (grad_ i y ⊖ grad y)‖²')}")
        m = self.number("least_curvature_i")
        declare.lemma(
            f"change_bounded x y : ‖grad x ⊖ grad y ⊖ {m} · (x ⊖ y)‖² + variance_of_change x y\n"
            f"  <= (L - {m}) * (2 * above_tangent f grad y x - {m} * ‖x ⊖ y‖²)",
            f"exact (component_interpolation population components_curvature components_smooth {POSITIVE} x y)",
        )
