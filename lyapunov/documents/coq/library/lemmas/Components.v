From Lyapunov Require Export Sampling Curvature.

(** ** The rules for a mean of components *)
Section Components.
  Context (P : Population) {X : Space} {f_ : nat -> X -> R} {grad_ : nat -> X -> X}.
  Let f x := pick P (fun i => f_ i x).
  Let grad x := centre P (fun i => grad_ i x).
  Let D := pick_distribution P.

  Lemma mean_above_tangent x y : above_tangent f grad x y = pick P (fun i => above_tangent (f_ i) (grad_ i) x y).
  Proof. unfold above_tangent, grad; now rewrite !(expect_minus D), dot_centre. Qed.

  Lemma mean_strongly_convex {m} :
    (forall i, member P i -> strongly_convex m (f_ i) (grad_ i)) -> strongly_convex m f grad.
  Proof. intros H x y; rewrite mean_above_tangent. apply (expect_above D); intros; now apply H. Qed.

  Lemma mean_smooth {L} : (forall i, member P i -> smooth L (f_ i) (grad_ i)) -> smooth L f grad.
  Proof.
    intros H x y; apply Rabs_le; split.
    - generalize (mean_strongly_convex (fun i Hi => smooth_lower (H i Hi)) x y); lra.
    - rewrite mean_above_tangent. apply (expect_below D); intros i Hi; apply (smooth_upper (H i Hi)).
  Qed.

  Lemma component_interpolation {m L} : (forall i, member P i -> strongly_convex m (f_ i) (grad_ i)) ->
    (forall i, member P i -> smooth L (f_ i) (grad_ i)) -> m <= L -> forall a b,
    ‖grad a ⊖ grad b ⊖ m · (a ⊖ b)‖² + variance_between (P := P) (fun i => grad_ i a) (fun i => grad_ i b)
    <= (L - m) * (2 * above_tangent f grad b a - m * ‖a ⊖ b‖²).
  Proof.
    intros lower upper HL a b. unfold grad at 1 2; rewrite <- second_moment, mean_above_tangent.
    rewrite Rmult_minus_distr_l, <- Rmult_assoc. apply (expect_affine D); intros i Hi.
    generalize (interpolation (lower i Hi) (upper i Hi) HL a b); lra.
  Qed.
End Components.
