From Lyapunov Require Export Combinations.

(** ** Signs on a range

    A range gives each variable an extent, whose ends may depend on the earlier variables. The latest comes first.
    An end is [closed] if it belongs to the extent. *)
Inductive extent := Above (closed : bool) (least : cexp) | Inverse (divisor : cexp)
  | Between (closed : bool) (least : cexp) (closed_above : bool) (most : cexp).
Definition below (closed : bool) a b := if closed then a <= b else a < b.
Definition lies_in env x e := match e with
  | Above c a => below c (cden env a) x | Inverse a => x = / cden env a
  | Between c a d b => below c (cden env a) x /\ below d x (cden env b) end.
Fixpoint in_range env range :=
  match range with nil => True | e :: rest => lies_in env (nth (length rest) env 0) e /\ in_range env rest end.

(** Unlike && and ||, these stop once they know. *)
Notation "a &&& b" := (if a then b else false) (at level 40, left associativity).
Fixpoint every {A} (test : A -> bool) l := match l with nil => true | a :: l => test a &&& every test l end.
Fixpoint any {A} (test : A -> bool) l :=
  match l with nil => false | a :: l => if test a then true else any test l end.
Lemma both (a b : bool) : a &&& b = true -> a = true /\ b = true.
Proof. now destruct a. Qed.

Definition cadd (p q : combination) := fold_right (fun term => insert (fst term) (snd term)) q p.
Definition cmap (f : poly -> poly) (p : combination) := map (fun term => (fst term, f (snd term))) p.
Definition cscale c p := if is_nought c then nil else cmap (pmul c) p.
Definition split_at k p := match p with Node l low high => if (l =? k)%nat then (low, high) else (p, pzero)
  | _ => (p, pzero) end.
Fixpoint degree_in k p := match p with Node l _ high => if (l =? k)%nat then S (degree_in k high) else O | _ => O end.
Definition degree k (p : combination) := fold_right (fun term => Nat.max (degree_in k (snd term))) O p.

(** A point is a pair (p, q) that stands for p/q, so that (1, 0) is infinity. Strictly between two points P and Q lie
    the points P + y Q with y > 0. In terms of y, and with the denominator cleared, a polynomial of degree d in x_k has
    d + 1 coefficients: they are its Bernstein coefficients, up to positive factors. *)
Definition point := (poly * poly)%type.
Definition joined (P Q : point) := (padd (fst P) (fst Q), padd (snd P) (snd Q)).
Fixpoint times_line a b carried cs := match cs with
  | nil => carried :: nil | c :: rest => cadd carried (cscale a c) :: times_line a b (cscale b c) rest end.
Fixpoint zipped cs ds := match cs, ds with c :: cs, d :: ds => cadd c d :: zipped cs ds | nil, _ => ds | _, _ => cs end.
Fixpoint bernstein k (P Q : point) d c := match d with
  | O => c :: nil
  | S e => zipped (Nat.iter d (times_line (snd P) (snd Q) nil) (cmap (fun p => fst (split_at k p)) c :: nil))
      (times_line (fst P) (fst Q) nil (bernstein k P Q e (cmap (fun p => snd (split_at k p)) c))) end.

Section OneVariable.
  Variables (inner : bool -> combination -> bool) (closed : bool) (k d : nat) (c : combination).
  Definition inside P Q := let cs := bernstein k P Q d c in
    every (inner true) cs &&& if closed then true else any (inner false) cs.
  Definition at_point P := inside P (pzero, pzero).
  (** Halving brings the coefficients closer to the values. *)
  Fixpoint halved depth P Q := if inside P Q then true else match depth with
    | O => false
    | S depth => let M := joined P Q in at_point M &&& halved depth (joined P P) M &&& halved depth M (joined Q Q) end.
  Definition at_end (belongs : bool) a := if belongs then at_point (cnorm a, pone) else true.
  Definition on_extent e := match e with
    | Above b a => at_end b a &&& halved 16 (cnorm a, pone) (pone, pzero)
    | Between b a e z => at_end b a &&& at_end e z &&& halved 16 (cnorm a, pone) (cnorm z, pone)
    | Inverse a => at_point (pone, cnorm a) end.
End OneVariable.

(** Whether c is at least 0 or, unless [closed], above it. [leaf] decides that once no variable is left. *)
Fixpoint signed (leaf : bool -> combination -> bool) range closed c := match range with
  | nil => leaf closed c
  | e :: rest => match degree (length rest) c with
      | O => signed leaf rest closed c | d => on_extent (signed leaf rest) closed (length rest) d c e end end.

Definition number_leaf (closed : bool) (c : combination) := match fold_right (fun term => padd (snd term)) pzero c with
  | Const a => if closed then Z.leb 0 (numerator a) else Z.ltb 0 (numerator a) | _ => false end.
Definition has_sign range closed a := signed number_leaf range closed ((O, O, O, cnorm a) :: nil).
Fixpoint divisors_positive range := match range with
  | nil => true | Inverse a :: rest => has_sign rest false a &&& divisors_positive rest
  | _ :: rest => divisors_positive rest end.
Definition ranged env range := in_range env range /\ divisors_positive range = true.

Section Soundness.
  Variables (env : list R) (r : key -> R).
  Let v := value env r.
  Let ev := peval env.
  Definition decides (test : bool -> combination -> bool) :=
    forall closed c, test closed c = true -> below closed 0 (v c).

  Lemma cadd_ok p q : v (cadd p q) = v p + v q.
  Proof. unfold v; induction p as [|[k a] p IH]; simpl; rewrite ?insert_ok, ?IH; ring. Qed.
  Lemma cmap_ok f a p : (forall q, ev (f q) = a * ev q) -> v (cmap f p) = a * v p.
  Proof. unfold v, ev; intros H; induction p as [|[k q] p IH]; simpl; rewrite ?H, ?IH; ring. Qed.
  Lemma cscale_ok a p : v (cscale a p) = ev a * v p.
  Proof.
    unfold cscale; destruct (is_nought a) eqn:E; [|apply cmap_ok, pmul_ok].
    unfold ev, v; rewrite (nought_ok _ _ E); simpl; ring.
  Qed.
  Lemma split_ok k c : v c = v (cmap (fun p => fst (split_at k p)) c)
    + nth k env 0 * v (cmap (fun p => snd (split_at k p)) c).
  Proof.
    unfold v; induction c as [|[l p] c IH]; cbn [cmap map value fst snd]; [ring|]. rewrite IH at 1; unfold cmap.
    destruct p as [|j]; cbn [split_at]; [|destruct (Nat.eqb_spec j k) as [->|]]; cbn [fst snd peval];
      rewrite ?pzero_ok; ring.
  Qed.

  Fixpoint horner y cs := match cs with nil => 0 | c :: rest => v c + y * horner y rest end.
  Lemma times_line_ok y a b cs : forall e, horner y (times_line a b e cs) = v e + (ev a + y * ev b) * horner y cs.
  Proof. induction cs; intros; cbn [times_line horner]; rewrite ?cadd_ok, ?IHcs, ?cscale_ok; ring. Qed.
  Lemma zipped_ok y cs : forall ds, horner y (zipped cs ds) = horner y cs + horner y ds.
  Proof. induction cs; intros [|d ds]; cbn [zipped horner]; rewrite ?cadd_ok, ?IHcs; ring. Qed.
  Lemma bernstein_ok k P Q y (w := ev (snd P) + y * ev (snd Q)) : ev (fst P) + y * ev (fst Q) = nth k env 0 * w ->
    forall d c, horner y (bernstein k P Q d c) = w ^ d * v c.
  Proof.
    intros H. assert (I : forall d cs, horner y (Nat.iter d (times_line (snd P) (snd Q) nil) cs) = w ^ d * horner y cs).
    { induction d; intros; simpl; rewrite ?times_line_ok, ?IHd; unfold v, w; simpl; ring. }
    induction d; intros c; cbn [bernstein]; [simpl; ring|].
    rewrite zipped_ok, I, times_line_ok, IHd, H, (split_ok k c); unfold v; simpl; unfold v; ring.
  Qed.

  Definition strictly_between x (P Q : point) := exists y, let w := ev (snd P) + y * ev (snd Q) in
    0 < y /\ 0 < w /\ ev (fst P) + y * ev (fst Q) = x * w.

  Section Steps.
    Context {inner} (sound : decides inner) (closed : bool) (k d : nat) (c : combination).
    Let x := nth k env 0.
    Lemma inside_ok P Q : inside inner closed k d c P Q = true -> strictly_between x P Q -> below closed 0 (v c).
    Proof.
      intros [all one]%both (y & Hy & Hw & E). pose proof (pow_lt _ d Hw).
      enough (K : below closed 0 (horner y (bernstein k P Q d c))).
      { rewrite (bernstein_ok _ _ _ _ E) in K. destruct closed; simpl in *; nra. }
      assert (N : forall cs, every (inner true) cs = true -> 0 <= horner y cs).
      { induction cs; simpl; [lra|]. intros [A%sound B%IHcs]%both; simpl in A; nra. }
      destruct closed; [now apply N|]. induction (bernstein k P Q d c) as [|a cs IH]; [easy|].
      apply both in all as [A%sound B]. pose proof (N _ B). simpl in *.
      destruct (inner false a) eqn:S; [apply sound in S; simpl in S | specialize (IH B one)]; nra.
    Qed.
    Lemma at_point_ok P : at_point inner closed k d c P = true -> 0 < ev (snd P) -> ev (fst P) = x * ev (snd P) ->
      below closed 0 (v c).
    Proof. intros H ? ?; apply (inside_ok _ _ H). exists 1; cbn [fst snd]; unfold ev in *; rewrite pzero_ok; lra. Qed.
    Lemma halved_ok depth : forall P Q, halved inner closed k d c depth P Q = true -> strictly_between x P Q ->
      below closed 0 (v c).
    Proof.
      induction depth; intros P Q; cbn [halved]; destruct (inside _ _ _ _ _ P Q) eqn:I; try easy;
        try (intros _; now apply inside_ok).
      intros [[M A]%both B]%both (y & Hy & Hw & E). destruct (Rtotal_order y 1) as [|[->|]].
      - apply (IHdepth _ _ A). exists (2 * y / (1 - y)); unfold ev in *; cbn [joined fst snd]; rewrite !padd_ok.
        set (z := 2 * y / (1 - y)). assert (Z : z * (1 - y) = 2 * y) by (unfold z; field; lra).
        assert (F : forall a b, a + a + z * (a + b) = (2 + z) * (a + y * b)) by (intros; unfold z; field; lra).
        assert (0 < z) by nra. rewrite !F, E. repeat split; [lra | nra | ring].
      - apply (at_point_ok _ M); unfold ev in *; cbn [joined fst snd]; rewrite !padd_ok; lra.
      - apply (IHdepth _ _ B). exists ((y - 1) / 2); unfold ev in *; cbn [joined fst snd]; rewrite !padd_ok; lra.
    Qed.
    Lemma at_end_ok b a : at_end inner closed k d c b a = true -> b = true /\ cden env a = x -> below closed 0 (v c).
    Proof. intros H [-> E]; apply (at_point_ok _ H); unfold ev; cbn [fst snd]; rewrite pone_ok, ?cnorm_ok; lra. Qed.
    Lemma open_or_end b p q : below b p q -> p < q \/ b = true /\ p = q.
    Proof. destruct b; simpl; [intros []|]; auto. Qed.

    Lemma on_extent_ok e : on_extent inner closed k d c e = true -> lies_in env x e ->
      match e with Inverse a => 0 < cden env a | _ => True end -> below closed 0 (v c).
    Proof.
      destruct e as [b a|a|b a e z]; cbn [on_extent lies_in].
      - intros [A H]%both [|E]%open_or_end _; [|exact (at_end_ok _ _ A E)]. apply (halved_ok _ _ _ H).
        exists (x - cden env a); unfold ev; cbn [fst snd]; rewrite pone_ok, pzero_ok, cnorm_ok; lra.
      - intros H E ?; apply (at_point_ok _ H); unfold ev; cbn [fst snd]; rewrite ?pone_ok, cnorm_ok, ?E; [|field]; lra.
      - intros [[A Z]%both H]%both [[|E]%open_or_end [|[? F%eq_sym]]%open_or_end] _; eauto using at_end_ok.
        apply (halved_ok _ _ _ H). assert (0 < (x - cden env a) / (cden env z - x)) by (apply Rdiv_lt_0_compat; lra).
        exists ((x - cden env a) / (cden env z - x)); unfold ev; cbn [fst snd]; rewrite pone_ok, !cnorm_ok.
        repeat split; [lra | lra | field; lra].
    Qed.
  End Steps.
End Soundness.

Lemma number_leaf_ok env : decides env (fun _ => 1) number_leaf.
Proof.
  intros closed c; unfold number_leaf. set (total := fold_right _ _ _).
  replace (value _ _ c) with (peval env total).
  - destruct total; [|easy]. destruct closed; [apply numerator_nonneg | apply numerator_positive].
  - unfold total; clear; induction c as [|[k p] c IH]; [apply pzero_ok|]. simpl; rewrite padd_ok, IH; ring.
Qed.

Lemma signed_ok {env range} : ranged env range ->
  forall r leaf, decides env r leaf -> decides env r (signed leaf range).
Proof.
  induction range as [|e rest IH]; [auto|]. intros [[lies H] valid] r leaf sound closed c.
  assert (K : ranged env rest) by (split; [|destruct e; try apply both in valid]; tauto). specialize (IH K).
  cbn [signed]; destruct (degree _ c); [now apply IH|].
  intros T; apply (on_extent_ok _ _ (IH _ _ sound) _ _ _ _ _ T lies).
  destruct e; auto. apply both in valid as [P%(IH _ _ (number_leaf_ok env)) _]. simpl in P; rewrite cnorm_ok in P; lra.
Qed.

Definition vanishing (closed : bool) c := closed &&& vanishes c.
Lemma vanishing_ok env r : decides env r vanishing.
Proof. intros closed c [-> H]%both. right; symmetry; now apply vanishes_ok. Qed.

(** A symmetric matrix, as the upper triangle of its quadratic form, is semidefinite if taking away a square for each
    pivot leaves nothing. The proof does not care how the squares were chosen. *)
Definition entry (c : combination) i j :=
  match find (fun term => same_key (2, i, j)%nat (fst term)) c with Some (_, Const a) => a | _ => whole 0 end.
Fixpoint eliminated size c := match size with
  | O => vanishes c
  | S j => let pivot := entry c j j in let weight := ninv (nadd pivot pivot) in
      let row := fold_right (fun i => VAdd (VMul (CNum (nmul weight (entry c i j))) (VAtom i))) (VAtom j) (seq 0 j) in
      Z.leb 0 (numerator pivot) &&& eliminated j (cmap (pmap reduced) (fnorm (FDot InX row row) (Const (nneg pivot)) c))
  end.
Lemma eliminated_ok env {X : Space} (xs : list X) size :
  decides env (kden xs xs nil) (fun closed c => closed &&& eliminated size c).
Proof.
  intros closed c [-> H]%both; revert c H; induction size; intros c; [now apply (vanishing_ok _ _ true)|].
  intros [pivot%numerator_nonneg H%IHsize]%both; revert H. set (row := fold_right _ _ _).
  rewrite (cmap_ok _ _ _ 1) by (intros; apply pmap_ok; intros; rewrite reduced_ok; ring).
  rewrite fnorm_ok; cbn [below peval fden]; rewrite nneg_ok. generalize (dot_nonneg _ (vden env xs row)); nra.
Qed.

Ltac computed := vm_cast_no_check (eq_refl true).

Section OnARange.
  Context {env range} (H : ranged env range).
  Lemma sign_ok closed a : has_sign range closed a = true -> below closed 0 (cden env a).
  Proof.
    intros S%(signed_ok H _ _ (number_leaf_ok env)). simpl in S; now rewrite cnorm_ok, Rmult_1_r, Rplus_0_r in S.
  Qed.

  (** Two ways of writing one point. *)
  Lemma same_point {X : Space} (atoms : list X) u v :
    signed vanishing range true (vnorm (VSub u v) pone nil) = true -> vden env atoms u = vden env atoms v.
  Proof.
    intros S. assert (N : forall w, 0 <= ⟨vden env atoms (VSub u v), w⟩).
    { intros w; rewrite dot_vden. exact (signed_ok H _ _ (vanishing_ok _ _) _ _ S). }
    apply dot_separates; intros w. generalize (N w) (N (-1 · w)); simpl; expand; lra.
  Qed.
End OnARange.
