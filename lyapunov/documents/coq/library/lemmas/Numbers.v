From Lyapunov Require Export Vectors.
Require Export ZArith QArith Qreals.
Open Scope R_scope.

(** ** Exact arithmetic

    [Number z e d] is z / (10^e * d). Nearly every d is small, so that sums need no long division. *)
Inductive number := Number (z : Z) (e : nat) (d : positive).
Definition real a := let '(Number z e d) := a in IZR z / (10 ^ e * IZR (Zpos d)).

Fixpoint shifted k z := match k with O => z | S k => shifted k (10 * z)%Z end.
Definition nadd a b := let '(Number y e c) := a in let '(Number z f d) := b in
  let '(_, (j, k)) := Pos.ggcd c d in
  Number (shifted (f - e) (Zpos k * y) + shifted (e - f) (Zpos j * z)) (f - e + e) (k * c).
Definition nmul a b := let '(Number y e c) := a in let '(Number z f d) := b in Number (y * z) (e + f) (c * d).
Definition nneg a := let '(Number z e d) := a in Number (- z) e d.
Definition ninv a := let '(Number z e d) := a in let top := shifted e (Zpos d) in
  match z with Z0 => a | Zpos p => Number top 0 p | Zneg p => Number (- top) 0 p end.
Definition whole z := Number z 0 1.
Definition numerator a := let '(Number z _ _) := a in z.

Fixpoint twos p := match p with xO p => S (twos p) | _ => O end.
Definition of_rational (q : Q) := let e := twos (Qden q) in
  if Z.eqb (shifted e 1) (Zpos (Qden q)) then Number (Qnum q) e 1 else Number (Qnum q) 0 (Qden q).

Lemma shifted_ok k : forall z, IZR (shifted k z) = 10 ^ k * IZR z.
Proof. induction k; intros; cbn [shifted pow]; rewrite ?IHk, ?mult_IZR; ring. Qed.
Ltac nonzero := repeat split; first [apply pow_nonzero; lra | now apply not_0_IZR].

Lemma nadd_ok a b : real (nadd a b) = real a + real b.
Proof.
  destruct a as [y e c], b as [z f d]; unfold nadd. generalize (Pos.ggcd_correct_divisors c d).
  destruct (Pos.ggcd c d) as [g [j k]]; intros [-> ->]; unfold real.
  rewrite plus_IZR, Rdiv_plus_distr. replace (f - e + e)%nat with (e - f + f)%nat at 2 by lia.
  rewrite !shifted_ok, !pow_add, !Pos2Z.inj_mul, !mult_IZR. field; nonzero.
Qed.
Lemma nmul_ok a b : real (nmul a b) = real a * real b.
Proof. destruct a, b; unfold nmul, real. rewrite pow_add, Pos2Z.inj_mul, !mult_IZR. field; nonzero. Qed.
Lemma nneg_ok a : real (nneg a) = - real a.
Proof. destruct a; simpl. rewrite opp_IZR; lra. Qed.
Lemma ninv_ok a : real (ninv a) = / real a.
Proof.
  destruct a as [[|p|p] e d]; unfold ninv, real; [unfold Rdiv; now rewrite Rmult_0_l, Rinv_0 | |].
  - rewrite shifted_ok. field; nonzero.
  - rewrite <- Pos2Z.opp_pos, !opp_IZR, shifted_ok. field; nonzero.
Qed.
Lemma whole_ok z : real (whole z) = IZR z.
Proof. simpl; field. Qed.
Lemma of_rational_ok q : real (of_rational q) = Q2R q.
Proof.
  unfold of_rational, Q2R. destruct (Z.eqb_spec (shifted (twos (Qden q)) 1) (Zpos (Qden q))) as [<-|]; unfold real;
    rewrite ?shifted_ok; field; nonzero.
Qed.
Lemma numerator_zero a : Z.eqb (numerator a) 0 = true -> real a = 0.
Proof. destruct a; simpl; intros ->%Z.eqb_eq; lra. Qed.
Lemma numerator_nonneg a : Z.leb 0 (numerator a) = true -> 0 <= real a.
Proof.
  destruct a; simpl; intros H%Z.leb_le%IZR_le.
  apply Rle_mult_inv_pos, Rmult_lt_0_compat; [|apply pow_lt | apply IZR_lt]; auto; [lra | lia].
Qed.
Lemma numerator_positive a : Z.ltb 0 (numerator a) = true -> 0 < real a.
Proof.
  destruct a; simpl; intros H%Z.ltb_lt%IZR_lt.
  apply Rdiv_lt_0_compat, Rmult_lt_0_compat; [|apply pow_lt | apply IZR_lt]; auto; [lra | lia].
Qed.

(** In lowest terms. Without this, each step of an elimination would double the length of its numbers. *)
Definition reduced a := let '(Number z e d) := a in
  let q := Qred (Qmake z (Z.to_pos (shifted e (Zpos d)))) in Number (Qnum q) 0 (Qden q).
Lemma reduced_ok a : real (reduced a) = real a.
Proof.
  destruct a as [z e d]; unfold reduced. set (q := Qmake _ _). transitivity (Q2R (Qred q)).
  - unfold real, Q2R; simpl pow. now rewrite Rmult_1_l.
  - rewrite (Qeq_eqR _ _ (Qred_correct q)). unfold Q2R, q, real; cbn [Qnum Qden]. rewrite Z2Pos.id, shifted_ok; auto.
    apply lt_IZR; rewrite shifted_ok. apply Rmult_lt_0_compat; [apply pow_lt; lra | now apply IZR_lt].
Qed.
