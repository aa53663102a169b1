From Lyapunov Require Export Spaces Vectors Polynomials.
Open Scope R_scope.

(** ** Vectors and forms as data, and how they are multiplied out *)
Inductive vexp := VZero | VAtom (k : nat) | VAdd (u v : vexp) | VSub (u v : vexp) | VMul (c : cexp) (v : vexp).
Inductive block := InX | InY.
Inductive fexp := FConst (c : cexp) | FAtom (k : nat) | FDot (b : block) (u v : vexp)
  | FAdd (f g : fexp) | FSub (f g : fexp) | FMul (c : cexp) (f : fexp).

(** *** Linear combinations of keys. A key is (0, 0, 0) for the number one, (1, 0, k) for a value, and (2, j, k) or
    (3, j, k) for an inner product in X or in Y. In a vector only the last place is used. *)
Definition key := (nat * nat * nat)%type.
Definition combination := list (key * poly).
Definition same_key (k l : key) := let '(a, b, c) := k in let '(d, e, f) := l in
  (if c =? f then if b =? e then a =? d else false else false)%nat.
Fixpoint insert k c (p : combination) := match p with
  | nil => (k, c) :: nil
  | (l, d) :: p => if same_key k l then (l, padd c d) :: p else (l, d) :: insert k c p end.
Definition vanishes (p : combination) := forallb (fun term => is_nought (snd term)) p.

(** These add c times an expression to p. *)
Fixpoint vnorm v c p := match v with
  | VZero => p | VAtom k => insert (0, 0, k)%nat c p | VAdd u v => vnorm u c (vnorm v c p)
  | VSub u v => vnorm u c (vnorm v (pneg c) p) | VMul d v => vnorm v (pmul c (cnorm d)) p end.
Definition product_key b (k l : key) : key :=
  (match b with InX => 2 | InY => 3 end, Nat.min (snd k) (snd l), Nat.max (snd k) (snd l))%nat.
Definition outer b c (u v p : combination) := fold_right (fun left p => let d := pmul c (snd left) in
  fold_right (fun right => insert (product_key b (fst left) (fst right)) (pmul d (snd right))) p v) p u.
Fixpoint fnorm f c p := match f with
  | FConst d => insert (0, 0, 0)%nat (pmul c (cnorm d)) p | FAtom k => insert (1, 0, k)%nat c p
  | FDot b u v => outer b c (vnorm u pone nil) (vnorm v pone nil) p
  | FAdd f g => fnorm f c (fnorm g c p) | FSub f g => fnorm f c (fnorm g (pneg c) p)
  | FMul d f => fnorm f (pmul c (cnorm d)) p end.

Section Meaning.
  Variable env : list R.
  Fixpoint value (r : key -> R) (p : combination) :=
    match p with nil => 0 | (k, c) :: p => peval env c * r k + value r p end.
  Lemma insert_ok r k c p : value r (insert k c p) = peval env c * r k + value r p.
  Proof.
    induction p as [|[l d] p]; simpl; [ring|]. destruct (same_key k l) eqn:E; simpl; [|rewrite IHp; ring].
    replace l with k; [rewrite padd_ok; ring|]. destruct k as [[k1 k2] k3], l as [[l1 l2] l3]; simpl in E.
    destruct (Nat.eqb_spec k3 l3), (Nat.eqb_spec k2 l2), (Nat.eqb_spec k1 l1); congruence.
  Qed.
  Lemma vanishes_ok r p : vanishes p = true -> value r p = 0.
  Proof.
    induction p as [|[k c] p IH]; simpl; auto. intros [Hc Hp]%andb_prop. rewrite (IH Hp), (nought_ok _ _ Hc); ring.
  Qed.

  Section Vectors.
    Context {X : Space} (atoms : list X).
    Fixpoint vden v : X := match v with
      | VZero => zero | VAtom k => nth k atoms zero | VAdd u v => vden u ⊕ vden v | VSub u v => vden u ⊖ vden v
      | VMul c v => cden env c · vden v end.
    Definition against w (k : key) := ⟨nth (snd k) atoms zero, w⟩.
    Lemma vnorm_ok w v : forall c p, value (against w) (vnorm v c p) = peval env c * ⟨vden v, w⟩ + value (against w) p.
    Proof.
      induction v; intros; simpl; rewrite ?insert_ok, ?IHv, ?IHv1, ?IHv2, ?pneg_ok, ?pmul_ok, ?cnorm_ok; expand;
        unfold against; simpl; ring.
    Qed.
    Lemma dot_vden v w : ⟨vden v, w⟩ = value (against w) (vnorm v pone nil).
    Proof. rewrite vnorm_ok, pone_ok; simpl; ring. Qed.

    Lemma outer_ok r b c u v p :
      (forall j k, (j <= k)%nat -> r (fst (fst (product_key b (0, 0, 0) (0, 0, 0))), j, k)%nat
                                   = ⟨nth j atoms zero, nth k atoms zero⟩) ->
      value r (outer b c (vnorm u pone nil) (vnorm v pone nil) p) = peval env c * ⟨vden u, vden v⟩ + value r p.
    Proof.
      intros H. assert (K : forall k l, r (product_key b k l) = against (nth (snd k) atoms zero) l).
      { intros k l; unfold product_key, against. destruct (Nat.le_ge_cases (snd k) (snd l)).
        - rewrite Nat.min_l, Nat.max_r, dot_sym by assumption; now apply H.
        - rewrite Nat.min_r, Nat.max_l by assumption; now apply H. }
      rewrite dot_vden; induction (vnorm u pone nil) as [|[k a] left IH]; simpl; [ring|].
      rewrite Rmult_plus_distr_l, Rplus_assoc, <- IH. unfold against at 1; rewrite dot_sym, dot_vden.
      generalize (outer b c left (vnorm v pone nil) p); intros q; clear IH.
      induction (vnorm v pone nil) as [|[l d] right IH]; simpl; [ring|]. rewrite insert_ok, IH, K, !pmul_ok; ring.
    Qed.
  End Vectors.

  Context {X Y : Space} (xs : list X) (ys : list Y) (values : list R).
  Fixpoint fden f : R := match f with
    | FConst c => cden env c | FAtom k => nth k values 0
    | FDot InX u v => ⟨vden xs u, vden xs v⟩ | FDot InY u v => ⟨vden ys u, vden ys v⟩
    | FAdd f g => fden f + fden g | FSub f g => fden f - fden g | FMul c f => cden env c * fden f end.
  Definition kden (k : key) := match k with
    | (O, _, _) => 1 | (1%nat, _, k) => nth k values 0
    | (2%nat, j, k) => ⟨nth j xs zero, nth k xs zero⟩ | (_, j, k) => ⟨nth j ys zero, nth k ys zero⟩ end.
  Lemma fnorm_ok f : forall c p, value kden (fnorm f c p) = peval env c * fden f + value kden p.
  Proof.
    induction f; intros; cbn [fnorm fden];
      rewrite ?insert_ok, ?IHf, ?IHf1, ?IHf2, ?pneg_ok, ?pmul_ok, ?cnorm_ok; try (simpl; ring).
    destruct b; now apply outer_ok.
  Qed.
  Lemma fden_value f : fden f = value kden (fnorm f pone nil).
  Proof. rewrite fnorm_ok, pone_ok; simpl; ring. Qed.
End Meaning.
