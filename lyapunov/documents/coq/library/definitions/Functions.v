From Lyapunov Require Export Spaces.

(** Properties of a function f with gradient grad. To be smooth is to lie between two parabolas on each tangent,
    which says that grad is the gradient of f and is L-Lipschitz. PL is the Polyak-Łojasiewicz inequality. *)
Section Functions.
  Context {X : Space}.
  Definition above_tangent (f : X -> R) (grad : X -> X) x y := f y - f x - ⟨grad x, y ⊖ x⟩.
  Definition smooth L f grad := forall x y, Rabs (above_tangent f grad x y) <= L / 2 * ‖y ⊖ x‖².
  Definition convex f grad := forall x y, 0 <= above_tangent f grad x y.
  Definition strongly_convex mu f grad := forall x y, mu / 2 * ‖y ⊖ x‖² <= above_tangent f grad x y.
  Definition PL mu (f : X -> R) (grad : X -> X) := forall x y, 2 * mu * (f x - f y) <= ‖grad x‖².
End Functions.
