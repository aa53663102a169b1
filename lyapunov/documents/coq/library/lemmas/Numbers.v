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

(** Polynomials, with the constant term first. *)
Definition poly := list number.
Fixpoint padd (p q : poly) := match p, q with a :: p, b :: q => nadd a b :: padd p q | nil, _ => q | _, nil => p end.
Fixpoint pmul (p q : poly) :=
  match p with nil => nil | a :: nil => map (nmul a) q | a :: p => padd (map (nmul a) q) (whole 0 :: pmul p q) end.
Definition pneg : poly -> poly := map nneg.
Definition pone : poly := whole 1 :: nil.
Fixpoint peval t (p : poly) := match p with nil => 0 | a :: p => real a + t * peval t p end.

Lemma padd_ok t p : forall q, peval t (padd p q) = peval t p + peval t q.
Proof. induction p; intros [|b q]; cbn [padd peval]; rewrite ?nadd_ok, ?IHp; ring. Qed.
Lemma pscale_ok t a q : peval t (map (nmul a) q) = real a * peval t q.
Proof. induction q; cbn [map peval]; rewrite ?nmul_ok, ?IHq; ring. Qed.
Lemma pmul_ok t p q : peval t (pmul p q) = peval t p * peval t q.
Proof.
  induction p as [|a p IH]; [simpl; ring|]. cbn [pmul peval]. destruct p; [rewrite pscale_ok; simpl; ring|].
  rewrite padd_ok, pscale_ok; cbn [peval] in *; rewrite IH, whole_ok; ring.
Qed.
Lemma pneg_ok t p : peval t (pneg p) = - peval t p.
Proof. induction p; simpl; rewrite ?nneg_ok, ?IHp; ring. Qed.
Lemma pone_ok t : peval t pone = 1.
Proof. simpl; field. Qed.
