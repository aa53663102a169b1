From Lyapunov Require Export Curvature.

(** ** Interpolation through a third point z, at which PL holds too *)
Lemma PL_interpolation {X : Space} {f : X -> R} {grad L mu} : smooth L f grad -> PL mu f grad -> 0 < mu <= L ->
  forall o x y,
  (4 * L - mu) * (2 * L * (f y - f o) + ‖grad y‖²)
  <= (4 * L - 3 * mu) * (2 * L * (f x - f o) - ‖grad x‖²)
     + (4 * L - 3 * mu) * (4 * L - mu) * (3 * L - 2 * mu) / (16 * L ^ 2 - 24 * L * mu + 10 * mu ^ 2)
       * ‖L · (x ⊖ y) ⊖ grad x ⊖ grad y‖².
Proof.
  intros Hs Hp Hmu o x y. set (c1 := 4 * L - 3 * mu); set (c2 := 4 * L - mu).
  set (c3 := 16 * L ^ 2 - 24 * L * mu + 10 * mu ^ 2). assert (Hc : 0 < c3) by (unfold c3; nra).
  set (d := L · (x ⊖ y) ⊖ grad x ⊖ grad y).
  set (z := y ⊕ / L · grad y ⊕ (c1 * (2 * L - 3 * mu) / (c3 * L)) · d).
  assert (I := interpolation (smooth_lower Hs) Hs ltac:(lra)).
  assert (H1 := Rmult_le_compat_l (c1 / 2) _ _ ltac:(unfold c1; lra) (I x z)).
  assert (H2 := Rmult_le_compat_l (c2 / 2) _ _ ltac:(unfold c2; lra) (I z y)).
  assert (H3 := Rmult_le_compat_l (2 * L) _ _ ltac:(lra) (Hp z o)).
  assert (H4 := Rmult_le_compat_l (2 * (L - mu)) _ _ ltac:(lra) (squared_nonneg (grad z ⊕ (c1 * c2 / c3) · d))).
  assert (H := Rplus_le_compat _ _ _ _ (Rplus_le_compat _ _ _ _ H1 H2) (Rplus_le_compat _ _ _ _ H3 H4)).
  apply Rminus_le; refine (Rle_trans _ _ _ (Req_le _ _ _) (Rle_minus _ _ H)). clear - Hmu Hc.
  unfold above_tangent; generalize (f z) (grad z); intros fz gz.
  assert (E : grad x = L · (x ⊖ y) ⊖ d ⊖ grad y) by (unfold d; same_vector; ring).
  unfold z; clearbody d; rewrite E; bilinear; unfold c1, c2, c3 in *; field; lra.
Qed.
