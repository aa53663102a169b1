From Lyapunov Require Export Spaces Runs Vectors Expectations Sampling Numbers.
Open Scope R_scope.

(** ** A verified checker

    It multiplies out claim - Σ multiplier * fact - Σ weight * square, and finds that no term is left. Coefficients
    are polynomials in one number t of [0, 1], the scale of diminishing steps; elsewhere they are constants. *)
Inductive cexp := CInt (z : Z) | CRat (q : Q) | CNum (a : number) | CScale | CNeg (a : cexp)
  | CAdd (a b : cexp) | CSub (a b : cexp) | CMul (a b : cexp) | CDiv (a b : cexp).
Inductive vexp := VZero | VAtom (k : nat) | VAdd (u v : vexp) | VSub (u v : vexp) | VMul (c : cexp) (v : vexp).
Inductive block := InX | InY.
Inductive fexp := FConst (c : cexp) | FAtom (k : nat) | FDot (b : block) (u v : vexp)
  | FAdd (f g : fexp) | FSub (f g : fexp) | FMul (c : cexp) (f : fexp).

(** A divisor is read at t = 0, so only division by a constant means what it seems to. *)
Fixpoint cden t c : R := match c with
  | CInt z => IZR z | CRat q => Q2R q | CNum a => real a | CScale => t | CNeg a => - cden t a
  | CAdd a b => cden t a + cden t b | CSub a b => cden t a - cden t b
  | CMul a b => cden t a * cden t b | CDiv a b => cden t a / cden 0 b end.
Fixpoint cnorm c : poly := match c with
  | CInt z => whole z :: nil | CRat q => of_rational q :: nil | CNum a => a :: nil | CScale => whole 0 :: pone
  | CNeg a => pneg (cnorm a) | CAdd a b => padd (cnorm a) (cnorm b) | CSub a b => padd (cnorm a) (pneg (cnorm b))
  | CMul a b => pmul (cnorm a) (cnorm b) | CDiv a b => map (nmul (ninv (hd (whole 0) (cnorm b)))) (cnorm a) end.
Lemma cnorm_ok c : forall t, peval t (cnorm c) = cden t c.
Proof.
  induction c; intros t; cbn [cnorm cden];
    rewrite ?padd_ok, ?pneg_ok, ?pmul_ok, ?pscale_ok, ?IHc, ?IHc1, ?IHc2;
    try (cbn [peval pone]; rewrite ?whole_ok, ?of_rational_ok; ring).
  rewrite ninv_ok, <- IHc2, Rmult_comm. apply (f_equal (fun d => cden t c1 * / d)).
  destruct (cnorm c2); cbn [hd peval]; [apply whole_ok | ring].
Qed.

(** *** Linear combinations of keys. A key is (0, 0, 0) for the number one, (1, 0, k) for a value, and (2, j, k) or
    (3, j, k) for an inner product in X or in Y. In a vector only the last place is used. *)
Definition key := (nat * nat * nat)%type.
Definition combination := list (key * poly).
Definition same_key (k l : key) := let '(a, b, c) := k in let '(d, e, f) := l in
  (if c =? f then if b =? e then a =? d else false else false)%nat.
Fixpoint insert k c (p : combination) := match p with
  | nil => (k, c) :: nil
  | (l, d) :: p => if same_key k l then (l, padd c d) :: p else (l, d) :: insert k c p end.
Definition vanishes (p : combination) := forallb (fun term => forallb (fun a => Z.eqb (numerator a) 0) (snd term)) p.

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
  Variable t : R.
  Fixpoint value (r : key -> R) (p : combination) :=
    match p with nil => 0 | (k, c) :: p => peval t c * r k + value r p end.
  Lemma insert_ok r k c p : value r (insert k c p) = peval t c * r k + value r p.
  Proof.
    induction p as [|[l d] p]; simpl; [ring|]. destruct (same_key k l) eqn:E; simpl; [|rewrite IHp; ring].
    replace l with k; [rewrite padd_ok; ring|]. destruct k as [[k1 k2] k3], l as [[l1 l2] l3]; simpl in E.
    destruct (Nat.eqb_spec k3 l3), (Nat.eqb_spec k2 l2), (Nat.eqb_spec k1 l1); congruence.
  Qed.
  Lemma vanishes_ok r p : vanishes p = true -> value r p = 0.
  Proof.
    induction p as [|[k c] p IH]; simpl; auto. intros [Hc Hp]%andb_prop. rewrite (IH Hp).
    replace (peval t c) with 0; [ring|]. induction c as [|a c IHc]; simpl in *; auto.
    apply andb_prop in Hc as [Ha%numerator_zero Hc]. rewrite Ha, <- (IHc Hc); ring.
  Qed.

  Section Vectors.
    Context {X : Space} (atoms : list X).
    Fixpoint vden v : X := match v with
      | VZero => zero | VAtom k => nth k atoms zero | VAdd u v => vden u ⊕ vden v | VSub u v => vden u ⊖ vden v
      | VMul c v => cden t c · vden v end.
    Let against w (k : key) := ⟨nth (snd k) atoms zero, w⟩.
    Lemma vnorm_ok w v : forall c p, value (against w) (vnorm v c p) = peval t c * ⟨vden v, w⟩ + value (against w) p.
    Proof.
      induction v; intros; simpl; rewrite ?insert_ok, ?IHv, ?IHv1, ?IHv2, ?pneg_ok, ?pmul_ok, ?cnorm_ok; expand;
        unfold against; simpl; ring.
    Qed.
    Lemma dot_vden v w : ⟨vden v, w⟩ = value (against w) (vnorm v pone nil).
    Proof. rewrite vnorm_ok, pone_ok; simpl; ring. Qed.

    (** Two ways of writing one point. *)
    Lemma same_point u v : vanishes (vnorm (VSub u v) pone nil) = true -> vden u = vden v.
    Proof.
      intros H; apply dot_separates; intros w. apply Rminus_diag_uniq. rewrite <- dot_subtract.
      change (⟨vden (VSub u v), w⟩ = 0). rewrite dot_vden; now apply vanishes_ok.
    Qed.

    Lemma outer_ok r b c u v p :
      (forall j k, (j <= k)%nat -> r (fst (fst (product_key b (0, 0, 0) (0, 0, 0))), j, k)%nat
                                   = ⟨nth j atoms zero, nth k atoms zero⟩) ->
      value r (outer b c (vnorm u pone nil) (vnorm v pone nil) p) = peval t c * ⟨vden u, vden v⟩ + value r p.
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
    | FConst c => cden t c | FAtom k => nth k values 0
    | FDot InX u v => ⟨vden xs u, vden xs v⟩ | FDot InY u v => ⟨vden ys u, vden ys v⟩
    | FAdd f g => fden f + fden g | FSub f g => fden f - fden g | FMul c f => cden t c * fden f end.
  Definition kden (k : key) := match k with
    | (O, _, _) => 1 | (1%nat, _, k) => nth k values 0
    | (2%nat, j, k) => ⟨nth j xs zero, nth k xs zero⟩ | (_, j, k) => ⟨nth j ys zero, nth k ys zero⟩ end.
  Lemma fnorm_ok f : forall c p, value kden (fnorm f c p) = peval t c * fden f + value kden p.
  Proof.
    induction f; intros; cbn [fnorm fden];
      rewrite ?insert_ok, ?IHf, ?IHf1, ?IHf2, ?pneg_ok, ?pmul_ok, ?cnorm_ok; try (simpl; ring).
    destruct b; now apply outer_ok.
  Qed.
  Lemma identity f : vanishes (fnorm f pone nil) = true -> fden f = 0.
  Proof. intros H. rewrite <- (vanishes_ok kden _ H), fnorm_ok, pone_ok; simpl; ring. Qed.
End Meaning.

(** *** Proofs. A fact is an equation (true) or an inequality (false). A line takes away a multiple of a fact or of a
    square; [Scaled a b] multiplies a group of lines by t^a (1 - t)^b. *)
Inductive line := Fact (multiplier : number) (k : nat) | Square (weight : number) (b : block) (v : vexp).
Inductive group := Scaled (a b : nat) (lines : list line).

Section Proofs.
  Variable facts : list (bool * fexp).
  Let nothing := FConst (CInt 0).
  Definition fact k := nth k facts (true, nothing).
  Definition line_form l := match l with
    | Fact c k => FMul (CNum c) (snd (fact k)) | Square c b v => FMul (CNum c) (FDot b v v) end.
  Definition line_allowed l := match l with
    | Fact c k => orb (fst (fact k)) (Z.leb 0 (numerator c)) | Square c _ _ => Z.leb 0 (numerator c) end.
  Definition together {A} (form : A -> fexp) := fold_right (fun a => FAdd (form a)) nothing.
  Definition group_form g := let '(Scaled a b lines) := g in
    Nat.iter a (FMul CScale) (Nat.iter b (FMul (CSub (CInt 1) CScale)) (together line_form lines)).
  Definition group_allowed g := let '(Scaled _ _ lines) := g in forallb line_allowed lines.
  Definition check claim groups :=
    andb (forallb group_allowed groups) (vanishes (fnorm (FSub claim (together group_form groups)) pone nil)).

  Context {A within r} (D : @distribution A within r) t (Ht : 0 <= t <= 1).
  Context {X Y : Space} (xs : A -> list X) (ys : A -> list Y) (values : A -> list R).
  Definition meaning f w := fden t (xs w) (ys w) (values w) f.
  Definition known (f : bool * fexp) := holds (fst f) (r (meaning (snd f))).

  Lemma known_as e f {h} : holds e (r h) -> (forall w, within w -> h w = meaning f w) -> known (e, f).
  Proof. intros H E; unfold known; simpl. now rewrite <- (expect_ext D _ _ E). Qed.

  Hypothesis all_known : Forall known facts.
  Let nonneg f := 0 <= r (meaning f).

  Lemma multiple_nonneg c f : 0 <= cden t c -> nonneg f -> nonneg (FMul c f).
  Proof. intros; unfold nonneg, meaning; simpl. rewrite (expect_times D); now apply Rmult_le_pos. Qed.
  Lemma together_nonneg {B} (form : B -> fexp) allowed items :
    (forall a, allowed a = true -> nonneg (form a)) -> forallb allowed items = true -> nonneg (together form items).
  Proof.
    intros H; unfold nonneg, meaning in *; induction items; simpl; [rewrite (expect_constant D); lra|].
    intros [Ha%H Hrest%IHitems]%andb_prop. rewrite (expect_plus D); lra.
  Qed.
  Lemma line_nonneg l : line_allowed l = true -> nonneg (line_form l).
  Proof.
    destruct l as [c k|c b v]; simpl; intros H.
    - assert (K : known (fact k)).
      { unfold fact; destruct (nth_in_or_default k facts (true, nothing)) as [I| ->]; [|exact (expect_constant D 0)].
        revert I; now apply Forall_forall. }
      destruct (fact k) as [[|] f]; [|apply multiple_nonneg; [now apply numerator_nonneg | exact K]].
      unfold known, nonneg, meaning in *; simpl in *. rewrite (expect_times D), K; lra.
    - apply multiple_nonneg; [now apply numerator_nonneg|].
      apply (expect_above D); intros; destruct b; apply dot_nonneg.
  Qed.

  Theorem check_sound claim groups {h} :
    check claim groups = true -> (forall w, within w -> h w = meaning claim w) -> 0 <= r h.
  Proof.
    intros [allowed nothing_left]%andb_prop E. rewrite (expect_ext D _ (meaning (together group_form groups))).
    - apply (together_nonneg _ group_allowed); auto. intros [a b lines] H; simpl.
      induction a; [induction b|]; [now apply (together_nonneg _ _ _ line_nonneg) | |];
        (apply multiple_nonneg; [simpl; lra | auto]).
    - intros w Hw; rewrite (E w Hw). apply Rminus_diag_uniq. exact (identity _ _ _ _ _ nothing_left).
  Qed.
End Proofs.
