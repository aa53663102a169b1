"""The hypotheses of min f + h. Every rule is derived from smoothness, convexity and PL."""

from __future__ import annotations

from .problem import Follows, FollowsOnAverage, Problem

_POSITIVE = "ltac:(arithmetic)"
_PROOFS = {
    "descent": Follows("(smooth_upper f_smooth x2 x1)"),
    "gradient-bound": Follows(f"(gradient_bound f_smooth {_POSITIVE} optimal x)"),
    "interpolation": Follows(f"(interpolation least_curvature f_smooth {_POSITIVE} x1 x2)"),
    "convexity": Follows("(f_tangents x2 x1)"),
    "strong-convexity": Follows("(least_curvature x2 x1)"),
    "pl": Follows("(f_PL x x_star)"),
    "component-interpolation": FollowsOnAverage("(change_bounded x1 x2)", "variance_of_change", "x", ("x1", "x2")),
    "noise": FollowsOnAverage("(variance_bounded x)", "variance_at", "x", ("x",)),
}
_EACH = "forall i, (i < n)%nat ->"


class Minimisation(Problem):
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
        strong = "f_strongly_convex : strongly_convex mu f grad"
        if components and "strongly-convex-components" in implied:
            declare.lemma(strong, "exact (mean_strongly_convex population components_strongly_convex)")
        else:
            declare.field(strong)

        tangents = "f_tangents : strongly_convex 0 f grad"
        if "strongly-convex" in implied:
            declare.lemma(tangents, "apply (less_convex 0 f_strongly_convex); arithmetic")
            declare.lemma("f_PL : PL mu f grad", "apply (strongly_convex_PL f_strongly_convex); arithmetic")
        elif components and "convex-components" in implied:
            declare.lemma(
                tangents, "exact (mean_strongly_convex population (fun i H => convex_lower (components_convex i H)))"
            )
        else:
            declare.field("f_convex : convex f grad")
            declare.lemma(tangents, "exact (convex_lower f_convex)")
        if "strongly-convex" not in implied:
            declare.field("f_PL : PL mu f grad")

        of_f = self._strongest("", "f_strongly_convex", "f_tangents", "(smooth_lower f_smooth)")
        declare.lemma(
            f"least_curvature : strongly_convex {self.number('m')} f grad", f"apply (less_convex _ {of_f}); arithmetic"
        )
        of_each = self._strongest(
            "-components",
            "(components_strongly_convex i H)",
            "(convex_lower (components_convex i H))",
            "(smooth_lower (components_smooth i H))",
        )
        declare.lemma(
            f"components_curvature : {_EACH} strongly_convex {self.number('m_i')} (f_ i) (grad_ i)",
            f"intros i H; apply (less_convex _ {of_each}); arithmetic",
        )

    def _strongest(self, of: str, strongly_convex: str, convex: str, neither: str) -> str:
        if "strongly-convex" + of in self.setting.implied:
            return strongly_convex
        return convex if "convex" + of in self.setting.implied else neither

    def _state_optimum(self) -> None:
        declare = self.declare
        if self.setting.composite:
            self.state_penalty("x")
        declare.field("x_star : X", "a minimiser")
        if not self.setting.composite:
            declare.field("optimal : forall x, f x_star <= f x")
            declare.define("gap x := f x - f x_star", unfolded=True)
            declare.abbreviate("domain := fun _ : X => True")
            declare.lemma("flat : grad x_star = zero", f"exact (flat_at_minimum f_smooth {_POSITIVE} optimal)")
            declare.lemma("gap_zero : gap x_star = 0", "arithmetic")
            declare.lemma("gap_nonneg x : 0 <= gap x", "follows_from (optimal x)")
            declare.lemma("feasible_gap x : domain x -> 0 <= gap x", "intros _; apply gap_nonneg")
            penalty, least = "no_penalty", "f x_star"
        else:
            declare.field("optimal : minimises domain (fun x => f x + penalty x) x_star")
            declare.define("gap x := f x + penalty x - (f x_star + penalty x_star)", unfolded=True)
            declare.define("smooth_gap x := f x - f x_star - ⟨grad x_star, x ⊖ x_star⟩", unfolded=True)
            self.state_penalty_gap("x", "-1 · grad x_star", "f_smooth")
            declare.lemma("smooth_gap_zero : smooth_gap x_star = 0", "arithmetic")
            declare.lemma("smooth_gap_nonneg x : 0 <= smooth_gap x", "follows_from (f_tangents x_star x)")
            declare.lemma("gap_parts x : gap x = smooth_gap x + penalty_gap x", "arithmetic")
            declare.lemma(
                "feasible_gap x : domain x -> 0 <= gap x", "intros inside; follows_from (proj2 optimal x inside)"
            )
            penalty, least = "penalty_convex", "(f x_star + penalty x_star)"
        declare.lemma(
            "gap_convex : convex_on domain gap",
            f"apply (convex_sum (- {least}) (convex_chords f_tangents) {penalty}); intros; arithmetic",
        )

    def _state_variances(self) -> None:
        declare = self.declare
        bound = "sigma2 + v_A * (f x - f x_star)" if "v_A" in self.setting.constants else "sigma2"
        variance = self.mean("‖grad_ i x ⊖ grad x‖²")
        declare.field(f"bounded_variance : forall x, {variance} <= {bound}")
        declare.define(f"variance_at x := {variance}")
        declare.lemma(f"variance_bounded x : variance_at x <= {bound}", "exact (bounded_variance x)")
        declare.define(f"variance_of_change x y := {self.mean('‖grad_ i x ⊖ grad x ⊖ (grad_ i y ⊖ grad y)‖²')}")
        m = self.number("m_i")
        declare.lemma(
            f"change_bounded x y : ‖grad x ⊖ grad y ⊖ {m} · (x ⊖ y)‖² + variance_of_change x y\n"
            f"  <= (L - {m}) * (2 * above_tangent f grad y x - {m} * ‖x ⊖ y‖²)",
            f"exact (component_interpolation population components_curvature components_smooth {_POSITIVE} x y)",
        )
