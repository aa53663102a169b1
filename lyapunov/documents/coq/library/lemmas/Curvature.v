From Lyapunov Require Export Spaces Functions Vectors.

(** ** The rules for one function, from the two parabolas *)
Section Curvature.
  Context {X : Space} {f : X -> R} {grad : X -> X}.
  Definition curved_at_most L := forall x y, above_tangent f grad x y <= L / 2 * ‖y ⊖ x‖².

  Lemma smooth_upper {L} : smooth L f grad -> curved_at_most L.
  Proof. intros H x y; exact (Rle_trans _ _ _ (Rle_abs _) (H x y)). Qed.
  Lemma smooth_lower {L} : smooth L f grad -> strongly_convex (- L) f grad.
  Proof. intros H x y; generalize (H x y) (Rle_abs (- above_tangent f grad x y)); rewrite Rabs_Ropp; lra. Qed.
  Lemma convex_lower : convex f grad -> strongly_convex 0 f grad.
  Proof. intros H x y; generalize (H x y); lra. Qed.
  Lemma less_convex {mu} m : strongly_convex mu f grad -> m <= mu -> strongly_convex m f grad.
  Proof. intros H Hm x y; generalize (H x y) (squared_nonneg (y ⊖ x)); nra. Qed.

  (** Less its least curvature, f is convex and smooth, so its gradient is cocoercive. *)
  Lemma strict_interpolation {m L} : strongly_convex m f grad -> curved_at_most L -> m < L -> forall a b,
    ‖grad a ⊖ grad b ⊖ m · (a ⊖ b)‖² <= (L - m) * (2 * above_tangent f grad b a - m * ‖a ⊖ b‖²).
  Proof.
    intros lower upper HL a b. set (u := grad a ⊖ grad b ⊖ m · (a ⊖ b)). set (z := a ⊖ / (L - m) · u).
    pose proof (Rle_minus _ _ (lower b z)) as H1; pose proof (Rle_minus _ _ (upper a z)) as H2.
    match type of H1 with ?p <= 0 => match type of H2 with ?q <= 0 =>
      apply Rminus_le; replace (_ - _) with (2 * (L - m) * (p + q)); [nra|] end end.
    assert (E : grad a = u ⊕ grad b ⊕ m · (a ⊖ b)) by (unfold u; same_vector; ring).
    unfold above_tangent, z; clearbody u; rewrite E; bilinear; field; lra.
  Qed.
  Lemma interpolation {m L} : strongly_convex m f grad -> smooth L f grad -> m <= L -> forall a b,
    ‖grad a ⊖ grad b ⊖ m · (a ⊖ b)‖² <= (L - m) * (2 * above_tangent f grad b a - m * ‖a ⊖ b‖²).
  Proof.
    intros lower upper%smooth_upper HL a b. set (excess := 2 * _ - _). apply Rminus_le, Ropp_le_cancel; rewrite Ropp_0.
    apply (slope_nonneg _ excess); intros t Ht.
    assert (looser : curved_at_most (L + t)) by (intros x y; generalize (upper x y) (squared_nonneg (y ⊖ x)); nra).
    generalize (strict_interpolation lower looser ltac:(lra) a b); fold excess; nra.
  Qed.

  Lemma gradient_bound {L least} : smooth L f grad -> 0 < L -> (forall x, least <= f x) ->
    forall x, ‖grad x‖² <= 2 * L * (f x - least).
  Proof.
    intros upper%smooth_upper HL H x. specialize (upper x (x ⊖ / L · grad x)); specialize (H (x ⊖ / L · grad x)).
    replace (‖grad x‖²) with (2 * L * (/ L * ‖grad x‖² - L / 2 * (/ L * / L * ‖grad x‖²))) by (field; lra).
    apply Rmult_le_compat_l; [lra|]. revert upper; unfold above_tangent.
    replace (x ⊖ / L · grad x ⊖ x) with (- / L · grad x) by (same_vector; ring). expand; lra.
  Qed.

  Lemma flat_at_minimum {L x} : smooth L f grad -> 0 < L -> (forall y, f x <= f y) -> grad x = zero.
  Proof. intros H HL least; apply squared_zero. generalize (gradient_bound H HL least x); lra. Qed.

  Lemma strongly_convex_PL {mu} : strongly_convex mu f grad -> 0 <= mu -> PL mu f grad.
  Proof.
    intros H Hmu x y. generalize (Rmult_le_compat_l _ _ _ Hmu (H x y)); unfold above_tangent.
    generalize (y ⊖ x); intros d. generalize (squared_nonneg (grad x ⊕ mu · d)); bilinear; lra.
  Qed.

  Lemma gradient_lipschitz {L} : smooth L f grad -> 0 < L -> forall a b, ‖grad a ⊖ grad b‖² <= L ^ 2 * ‖a ⊖ b‖².
  Proof.
    intros H HL a b. assert (I := interpolation (smooth_lower H) H ltac:(lra)).
    generalize (I a b) (I b a); unfold above_tangent; bilinear; lra.
  Qed.
End Curvature.

Lemma smooth_opposite {X : Space} {L} {f : X -> R} {grad} :
  smooth L f grad -> smooth L (fun x => - f x) (fun x => -1 · grad x).
Proof.
  intros H x y. rewrite <- Rabs_Ropp. replace (- _) with (above_tangent f grad x y); auto.
  unfold above_tangent; rewrite dot_scale; ring.
Qed.

(** A rule as the certificate writes it follows from a lemma by arithmetic. An export adds the signs of its formulas. *)
Create HintDb problem.
Ltac known_signs := idtac.
Ltac arithmetic := known_signs; unfold above_tangent; autounfold with problem;
  first [lra | bilinear; lra
        | repeat match goal with H : _ /\ _ |- _ => destruct H end; field; lra].
Ltac follows_from H := generalize H; arithmetic.
