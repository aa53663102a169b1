From Lyapunov Require Export Numbers.

(** ** Polynomials in several variables

    [Node k low high] is low + x_k * high, with the latest variable outermost. [env] lists the variables' values. *)
Inductive poly := Const (a : number) | Node (k : nat) (low high : poly).
Fixpoint peval (env : list R) p := match p with
  | Const a => real a | Node k low high => peval env low + nth k env 0 * peval env high end.

Definition pzero := Const (whole 0).
Definition pone := Const (whole 1).
Arguments pzero : simpl never. Arguments pone : simpl never.
Definition is_nought p := match p with Const a => Z.eqb (numerator a) 0 | _ => false end.
Definition node k low high := if is_nought high then low else Node k low high.
Fixpoint pmap f p := match p with Const a => Const (f a) | Node k low high => Node k (pmap f low) (pmap f high) end.
Definition pneg := pmap nneg.
Fixpoint padd p := fix onto q := match p, q with
  | Const a, Const b => Const (nadd a b)
  | Const _, Node l c d => Node l (onto c) d
  | Node k a b, Const _ => Node k (padd a q) b
  | Node k a b, Node l c d => match Nat.compare k l with
      | Eq => node k (padd a c) (padd b d) | Gt => Node k (padd a q) b | Lt => Node l (onto c) d end
  end.
Fixpoint raised k p := match p with
  | Node l low high => if (k <? l)%nat then Node l (raised k low) (raised k high) else Node k pzero p
  | _ => node k pzero p end.
Fixpoint pmul p q := match p with
  | Const a => if is_nought p then p else pmap (nmul a) q
  | Node k low high => if is_nought low then raised k (pmul high q) else padd (pmul low q) (raised k (pmul high q)) end.
Fixpoint at_origin p := match p with Const a => a | Node _ low _ => at_origin low end.

Section Laws.
  Variable env : list R.
  Lemma pzero_ok : peval env pzero = 0.
  Proof. apply whole_ok. Qed.
  Lemma pone_ok : peval env pone = 1.
  Proof. apply whole_ok. Qed.
  Lemma nought_ok p : is_nought p = true -> peval env p = 0.
  Proof. destruct p; [apply numerator_zero | easy]. Qed.
  Lemma node_ok k low high : peval env (node k low high) = peval env low + nth k env 0 * peval env high.
  Proof. unfold node; destruct (is_nought high) eqn:E; [rewrite (nought_ok _ E); ring | reflexivity]. Qed.
  Lemma pmap_ok f c p : (forall a, real (f a) = c * real a) -> peval env (pmap f p) = c * peval env p.
  Proof. intros H; induction p; simpl; rewrite ?H, ?IHp1, ?IHp2; ring. Qed.
  Lemma pneg_ok p : peval env (pneg p) = - peval env p.
  Proof. unfold pneg; rewrite (pmap_ok _ (-1)); intros; rewrite ?nneg_ok; ring. Qed.
  Lemma padd_ok p : forall q, peval env (padd p q) = peval env p + peval env q.
  Proof.
    induction p as [a|k a IHa b IHb]; induction q as [c|l c IHc d _]; cbn [padd peval] in *.
    - apply nadd_ok.
    - rewrite IHc; ring.
    - rewrite IHa; simpl; ring.
    - destruct (Nat.compare_spec k l) as [->| |]; [rewrite node_ok, IHa, IHb | simpl; rewrite IHc | simpl; rewrite IHa];
        simpl; ring.
  Qed.
  Lemma raised_ok k p : peval env (raised k p) = nth k env 0 * peval env p.
  Proof.
    induction p as [a|l a IHa b IHb]; cbn [raised]; [rewrite node_ok | destruct (k <? l)%nat]; cbn [peval];
      rewrite ?IHa, ?IHb, ?pzero_ok; ring.
  Qed.
  Lemma pmul_ok p q : peval env (pmul p q) = peval env p * peval env q.
  Proof.
    induction p as [a|k a IHa b IHb]; cbn [pmul].
    - destruct (is_nought _) eqn:E; [rewrite (nought_ok _ E); ring | apply pmap_ok, nmul_ok].
    - destruct (is_nought a) eqn:E; cbn [peval]; rewrite ?padd_ok, raised_ok, ?IHa, IHb, ?(nought_ok _ E); ring.
  Qed.
End Laws.

(** Numbers as the statement writes them. [CDiv] is for a constant divisor, and reads it with every variable at 0.
    The inverse of anything else is a variable of its own. *)
Inductive cexp := CInt (z : Z) | CRat (q : Q) | CNum (a : number) | CVar (k : nat) | CNeg (a : cexp)
  | CAdd (a b : cexp) | CSub (a b : cexp) | CMul (a b : cexp) | CDiv (a b : cexp) | CPow (a : cexp) (n : nat).
Fixpoint cden env c : R := match c with
  | CInt z => IZR z | CRat q => Q2R q | CNum a => real a | CVar k => nth k env 0 | CNeg a => - cden env a
  | CAdd a b => cden env a + cden env b | CSub a b => cden env a - cden env b
  | CMul a b => cden env a * cden env b | CDiv a b => cden env a / cden nil b | CPow a n => cden env a ^ n end.
Fixpoint cnorm c : poly := match c with
  | CInt z => Const (whole z) | CRat q => Const (of_rational q) | CNum a => Const a | CVar k => Node k pzero pone
  | CNeg a => pneg (cnorm a) | CAdd a b => padd (cnorm a) (cnorm b) | CSub a b => padd (cnorm a) (pneg (cnorm b))
  | CMul a b => pmul (cnorm a) (cnorm b) | CDiv a b => pmul (Const (ninv (at_origin (cnorm b)))) (cnorm a)
  | CPow a n => Nat.iter n (pmul (cnorm a)) pone end.
Lemma cnorm_ok c : forall env, peval env (cnorm c) = cden env c.
Proof.
  assert (origin : forall p, real (at_origin p) = peval nil p).
  { induction p as [|[|k] a IH]; simpl; rewrite ?IH; ring. }
  induction c; intros env; cbn [cnorm cden]; rewrite ?padd_ok, ?pneg_ok, ?pmul_ok; cbn [peval];
    rewrite ?ninv_ok, ?origin, ?IHc, ?IHc1, ?IHc2, ?pzero_ok, ?pone_ok, ?whole_ok, ?of_rational_ok;
    try (unfold Rdiv; ring).
  induction n; [apply pone_ok|]. simpl; rewrite pmul_ok, IHc. now f_equal.
Qed.
