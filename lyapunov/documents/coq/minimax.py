"""The hypotheses of a game. Two consequences of PL need real analysis, and stay hypotheses, named `assumed_...`."""

from __future__ import annotations

from .problem import POSITIVE, Follows, Hypotheses

_TWO_PLACES = ("x1 y1", "x2 y2")
_PROOFS = {
    "primal-descent": Follows("(smooth_upper assumed_primal_smooth x1 x2)"),
    "x-smooth": Follows("(smooth_lower (smooth_in_x y) x1 x2)"),
    "y-smooth": Follows("(smooth_lower (smooth_in_y x) y1 y2)"),
    "y-pl": Follows("(PL_in_y x y (best x))"),
    "primal-pl": Follows("(primal_PL x x_star)"),
    "growth": Follows("(assumed_growth x y)"),
    "primal-gradient-bound": Follows(f"(gradient_bound assumed_primal_smooth {POSITIVE} optimal x)"),
    "y-gradient-bound": Follows("(y_gradient_bound x (best_answer x) y)"),
    "primal-height": Follows("(primal_height x)"),
    "lipschitz-xx": Follows(f"(gradient_lipschitz (smooth_in_x y) {POSITIVE} x2 x1)"),
    "lipschitz-yy": Follows(f"(gradient_lipschitz (smooth_in_y x) {POSITIVE} y2 y1)"),
    "lipschitz-xy": Follows("(x_against_y x y2 y1)"),
    "lipschitz-yx": Follows("(y_against_x y x2 x1)"),
    "lipschitz": Follows("(whole_lipschitz x1 y1 x2 y2)"),
    "monotone": Follows(
        "(convex_in_x y1 x1 x2) (convex_in_x y2 x2 x1) (concave_in_y x1 y1 y2) (concave_in_y x2 y2 y1)"
    ),
    "x-variance": Follows("(change_bounded_x x1 y1 x2 y2)", "x", _TWO_PLACES),
    "y-variance": Follows("(change_bounded_y x1 y1 x2 y2)", "y", _TWO_PLACES),
    "x-noise": Follows("(variance_bounded_x x y)", "x", ("x y",)),
    "y-noise": Follows("(variance_bounded_y x y)", "y", ("x y",)),
}
_IN_X = "(fun x => f x y) (fun x => grad_x x y)"
_IN_Y = "(fun y => f x y) (fun y => grad_y x y)"
_AGAINST_Y = "(fun y => - f x y) (fun y => -1 · grad_y x y)"
_PAIRS = "forall x y x' y',"
_NEARBY = "L ^ 2 * (‖x ⊖ x'‖² + ‖y ⊖ y'‖²)"


class GameHypotheses(Hypotheses):
    proofs = _PROOFS

    def state(self, sampled: bool) -> None:
        field = self.declare.field
        field("X : Space")
        field("Y : Space")
        field("f : X -> Y -> R", "x minimises f, and y maximises it")
        self.state_sampling(sampled)
        for block in "xy":
            space = block.upper()
            field(f"grad_{block}_ : nat -> X -> Y -> {space}", f"the components' gradients in {block}, and their mean")
            mean = self.vector_mean(f"grad_{block}_ i x y", block)
            field(f"grad_{block} x y := {mean}" if sampled else f"grad_{block} : X -> Y -> {space}")
        self._state_smoothness()
        if self.setting.convex:
            self._state_convexity()
        self._state_primal()
        if sampled:
            self._state_variances("x")
            self._state_variances("y")

    def _block_constant(self, name: str) -> str:
        return name if self.setting.per_block else "L"

    def _state_smoothness(self) -> None:
        declare = self.declare
        declare.field(f"smooth_in_x : forall y, smooth {self._block_constant('L_xx')} {_IN_X}")
        declare.field(f"smooth_in_y : forall x, smooth {self._block_constant('L_yy')} {_IN_Y}")
        cross = self._block_constant("L_xy")
        declare.field(f"x_against_y : forall x y y', ‖grad_x x y ⊖ grad_x x y'‖² <= {cross} ^ 2 * ‖y ⊖ y'‖²")
        declare.field(f"y_against_x : forall y x x', ‖grad_y x y ⊖ grad_y x' y‖² <= {cross} ^ 2 * ‖x ⊖ x'‖²")
        change = "‖grad_x x y ⊖ grad_x x' y'‖² + ‖grad_y x y ⊖ grad_y x' y'‖²"
        declare.field(f"whole_lipschitz : {_PAIRS}\n  {change} <= {_NEARBY}")

    def _state_convexity(self) -> None:
        declare, convex = self.declare, "strongly_convex mu" if self.setting.expanded["least_curvature"] else "convex"
        declare.field(f"convex_in_x : forall y, {convex} {_IN_X}")
        declare.field(f"concave_in_y : forall x, {convex} {_AGAINST_Y}")
        if self.dialect.penalty:
            self.state_penalty("x")
            self.state_penalty("y")
        declare.field("x_star : X", "a saddle point")
        declare.field("y_star : Y")
        if self.dialect.penalty:
            declare.field("optimal_x : minimises domain_x (fun x => f x y_star + penalty_x x) x_star")
            declare.field("optimal_y : minimises domain_y (fun y => - f x_star y + penalty_y y) y_star")
            self.state_penalty_gap("x", "-1 · grad_x x_star y_star", "(smooth_in_x y_star)")
            self.state_penalty_gap("y", "grad_y x_star y_star", "(smooth_opposite (smooth_in_y x_star))")
        else:
            declare.field("optimal_x : forall x, f x_star y_star <= f x y_star")
            declare.field("optimal_y : forall y, f x_star y <= f x_star y_star")

    def _state_primal(self) -> None:
        """The function that x minimises once y has answered, and the gaps A and B."""
        declare, setting = self.declare, self.setting
        mu_y, mu_g, L_g = ("mu_y", "mu_g", "L_g") if setting.per_block else ("mu", "mu", "(L + L ^ 2 / mu)")
        declare.field("best : X -> Y", "a best answer to x, and its value")
        declare.field("best_answer : forall x y, f x y <= f x (best x)")
        declare.field("primal x := f x (best x)")
        declare.field("primal_grad x := grad_x x (best x)")
        declare.unfolded += ["primal", "primal_grad"]
        optimal = "optimal : forall x, primal x_star <= primal x"
        in_x, in_y = f"PL_in_x : forall y, PL mu {_IN_X}", f"PL_in_y : forall x, PL {mu_y} {_AGAINST_Y}"
        if setting.convex:
            declare.lemma(
                optimal,
                "intros x; generalize (optimal_x x) (optimal_y (best x_star)) (best_answer x y_star); arithmetic",
            )
            declare.lemma(in_x, "intros y; apply (strongly_convex_PL (convex_in_x y)); arithmetic")
            declare.lemma(in_y, "intros x; apply (strongly_convex_PL (concave_in_y x)); arithmetic")
            flat_x = f"exact (flat_at_minimum (smooth_in_x y_star) {POSITIVE} optimal_x)"
        else:
            declare.field("x_star : X", "a solution")
            declare.field("y_star := best x_star")
            for hypothesis in (optimal, in_x, in_y):
                declare.field(hypothesis)
            declare.lemma("optimal_y y : f x_star y <= f x_star y_star", "apply best_answer")
            flat_x = f"exact (flat_at_minimum assumed_primal_smooth {POSITIVE} optimal)"
        primal_pl = f"primal_PL : PL {mu_g} primal primal_grad"
        if setting.per_block:
            declare.field(primal_pl)
        else:
            declare.lemma(
                primal_pl, "intros x u; generalize (PL_in_x (best x) x u) (best_answer u (best x)); arithmetic"
            )
        smooth = f"assumed_primal_smooth : smooth {L_g} primal primal_grad"
        declare.field(smooth, "" if setting.per_block else "ASSUMED: PL and smoothness imply this, by real analysis")
        declare.field(
            "assumed_growth : forall x y,\n"
            f"  ‖grad_x x y ⊖ primal_grad x‖² <= 2 * {self._block_constant('L_xy')} ^ 2 / {mu_y} * (primal x - f x y)",
            "ASSUMED: PL in y implies this, through quadratic growth, by real analysis",
        )
        declare.lemma("flat_x : grad_x x_star y_star = zero", flat_x)
        declare.abbreviate(
            f"y_gradient_bound x {{top}} (H : forall y, f x y <= f x top) :=\n"
            f"  gradient_bound (smooth_opposite (smooth_in_y x)) {POSITIVE} (fun y => Ropp_le_contravar _ _ (H y))"
        )
        flat_y = "apply squared_zero. follows_from (y_gradient_bound x_star optimal_y y_star)"
        declare.lemma("flat_y : grad_y x_star y_star = zero", flat_y)
        remark = "How far x is from a solution, and how far y is from a best answer to x."
        self.state_gap("primal_gap x", "primal x - primal x_star", "follows_from (optimal x)", "x_star", remark=remark)
        self.state_gap("dual_gap x y", "primal x - f x y", "follows_from (best_answer x y)", "x_star y_star")
        at_solution = "generalize (optimal_y (best x_star)) (best_answer x_star y_star); arithmetic"
        declare.lemma("dual_gap_zero : dual_gap x_star y_star = 0", at_solution)
        declare.lemma(
            f"primal_height x : primal_gap x <= {L_g} / 2 * ‖x ⊖ x_star‖²",
            "generalize (smooth_upper assumed_primal_smooth x_star x); unfold above_tangent.\n"
            f"  rewrite (flat_at_minimum assumed_primal_smooth {POSITIVE} optimal), dot_zero; arithmetic",
        )

    def _state_variances(self, block: str) -> None:
        declare, grad = self.declare, f"grad_{block}"
        change = self.mean(f"‖{grad}_ i x y ⊖ {grad} x y ⊖ ({grad}_ i x' y' ⊖ {grad} x' y')‖²", block)
        declare.define(f"variance_of_change_{block} x y x' y' := {change}")
        if self.setting.per_block:
            bound = f"v_{block}x * ‖x ⊖ x'‖² + v_{block}y * ‖y ⊖ y'‖²"
            declare.field(f"components_{block} : {_PAIRS}\n  {change}\n  <= {bound}")
            proof = f"exact (components_{block} x y x' y')"
        else:
            bound, moment = _NEARBY, self.mean(f"‖{grad}_ i x y ⊖ {grad}_ i x' y'‖²", block)
            declare.field(f"components_{block} : {_PAIRS}\n  {moment} <= {bound}")
            below_moment = f"variance_between_le (P := population_{block}) _ _"
            proof = f"exact (Rle_trans _ _ _ ({below_moment}) (components_{block} x y x' y'))"
        declare.lemma(f"change_bounded_{block} x y x' y' : variance_of_change_{block} x y x' y' <= {bound}", proof)

        self.state_variance(block, "x y", self._noise_bound(block))

    def _noise_bound(self, block: str) -> str:
        terms = []
        for name, gap in (("sigma2", ""), ("v_A", " * (primal x - primal x_star)"), ("v_B", " * (primal x - f x y)")):
            if block == "y" and f"{name}_y" in self.setting.constants:
                name += "_y"
            if name in self.setting.constants:
                terms.append(name + gap)
        return " + ".join(terms)
