From Lyapunov Require Export Spaces.
Require Export Lra Lia.

(** ** Inner products are bilinear *)
Section Vectors.
  Context {X : Space}.
  Implicit Types u v w : X.
  Lemma dot_subtract u v w : ⟨u ⊖ v, w⟩ = ⟨u, w⟩ - ⟨v, w⟩.
  Proof. unfold subtract; rewrite dot_add, dot_scale; ring. Qed.
  Lemma dot_zero_r w : ⟨w, zero⟩ = 0.
  Proof. rewrite dot_sym; apply dot_zero. Qed.
  Lemma dot_add_r u v w : ⟨w, u ⊕ v⟩ = ⟨w, u⟩ + ⟨w, v⟩.
  Proof. rewrite !(dot_sym _ w); apply dot_add. Qed.
  Lemma dot_subtract_r u v w : ⟨w, u ⊖ v⟩ = ⟨w, u⟩ - ⟨w, v⟩.
  Proof. rewrite !(dot_sym _ w); apply dot_subtract. Qed.
  Lemma dot_scale_r c u w : ⟨w, c · u⟩ = c * ⟨w, u⟩.
  Proof. rewrite !(dot_sym _ w); apply dot_scale. Qed.
  Lemma squared_nonneg u : 0 <= ‖u‖².
  Proof. apply dot_nonneg. Qed.
End Vectors.

(** Multiply out every inner product of the goal. *)
Ltac expand := unfold squared; repeat match goal with
  | |- context [⟨?u ⊖ ?v, ?w⟩] => rewrite (dot_subtract u v w)
  | |- context [⟨?u ⊕ ?v, ?w⟩] => rewrite (dot_add _ u v w)
  | |- context [⟨?c · ?u, ?w⟩] => rewrite (dot_scale _ c u w)
  | |- context [⟨zero, ?w⟩] => rewrite (dot_zero _ w)
  | |- context [⟨?w, ?u ⊖ ?v⟩] => rewrite (dot_subtract_r u v w)
  | |- context [⟨?w, ?u ⊕ ?v⟩] => rewrite (dot_add_r u v w)
  | |- context [⟨?w, ?c · ?u⟩] => rewrite (dot_scale_r c u w)
  | |- context [⟨?w, zero⟩] => rewrite (dot_zero_r w)
  end.

(** Also write ⟨u, v⟩ and ⟨v, u⟩ in one way, so that what is left is arithmetic. *)
Ltac bilinear := expand; repeat match goal with |- context [⟨?u, ?v⟩] =>
  tryif constr_eq u v then fail else match goal with |- context [⟨v, u⟩] => rewrite (dot_sym _ v u) end end.

Ltac same_vector := apply dot_separates; intro; expand.

(** A parabola through the origin that is not negative just to its right does not start downward. *)
Lemma slope_nonneg a b : (forall t, 0 < t <= 1 -> 0 <= t * a + t * t * b) -> 0 <= a.
Proof.
  intros H; apply Rnot_lt_le; intros Ha. pose proof (Rle_abs b); pose proof (Rabs_pos b).
  set (t := - a / (Rabs b - a)). assert (Ht : t * (Rabs b - a) = - a) by (unfold t; field; lra).
  assert (Hr : 0 < t <= 1) by (split; nra). specialize (H t Hr).
  assert (0 <= a + t * b) by nra. nra.
Qed.

Lemma squared_zero {X : Space} (u : X) : ‖u‖² <= 0 -> u = zero.
Proof.
  intros H. assert (N : forall w, 0 <= ⟨u, w⟩).
  { intros w; apply (slope_nonneg _ (‖w‖² / 2)); intros t _.
    generalize H (squared_nonneg (u ⊕ t · w)); bilinear; lra. }
  same_vector. generalize (N w) (N (-1 · w)); expand; lra.
Qed.

(** Counts are written in binary, since an epoch may have 10^9 steps. *)
Lemma count_value z : (0 <=? z)%Z = true -> INR (Z.to_nat z) = IZR z.
Proof. intros H%Z.leb_le; rewrite INR_IZR_INZ, Z2Nat.id; auto. Qed.
Lemma count_positive z : (0 <? z)%Z = true -> (0 < Z.to_nat z)%nat.
Proof. intros H%Z.ltb_lt; lia. Qed.
