From Lyapunov Require Export Spaces Runs Vectors Expectations Sampling Signs.
Open Scope R_scope.

(** ** A verified checker

    It multiplies out claim - Σ multiplier * fact - Σ weight * squares, and finds that no term is left anywhere on the
    range. A fact is an equation (true) or an inequality (false). Squares are the quadratic form of a semidefinite
    matrix, whose [entries] say what multiplies the inner product of two of the [vectors]. *)
Inductive line := Fact (multiplier : cexp) (k : nat)
  | Squares (weight : cexp) (b : block) (vectors : list vexp) (entries : list (nat * nat * cexp)).

Section Proofs.
  Variables (range : list extent) (facts : list (bool * fexp)).
  Let nothing := FConst (CInt 0).
  Definition together {A} (form : A -> fexp) := fold_right (fun a => FAdd (form a)) nothing.
  Definition quadratic b (vector : nat -> vexp) :=
    together (fun '(i, j, c) => FMul c (FDot b (vector i) (vector j))).
  Definition semidefinite size entries :=
    signed (fun closed c => closed &&& eliminated size c) range true (fnorm (quadratic InX VAtom entries) pone nil).
  Definition fact k := nth k facts (true, nothing).
  Definition line_form l := match l with
    | Fact c k => FMul c (snd (fact k))
    | Squares c b vectors entries => FMul c (quadratic b (fun i => nth i vectors VZero) entries) end.
  Definition line_allowed l := match l with
    | Fact c k => if fst (fact k) then true else has_sign range true c
    | Squares c _ vectors entries => has_sign range true c &&& semidefinite (length vectors) entries end.
  Definition check claim lines :=
    every line_allowed lines &&& signed vanishing range true (fnorm (FSub claim (together line_form lines)) pone nil).

  Context {A within r} (D : @distribution A within r) {env} (H : ranged env range).
  Context {X Y : Space} (xs : A -> list X) (ys : A -> list Y) (values : A -> list R).
  Definition meaning f w := fden env (xs w) (ys w) (values w) f.
  Definition known (f : bool * fexp) := holds (fst f) (r (meaning (snd f))).

  Lemma known_as e f {h} : holds e (r h) -> (forall w, within w -> h w = meaning f w) -> known (e, f).
  Proof. intros K E; unfold known; simpl. now rewrite <- (expect_ext D _ _ E). Qed.

  Lemma squares_nonneg b vectors entries w : semidefinite (length vectors) entries = true ->
    0 <= meaning (quadratic b (fun i => nth i vectors VZero) entries) w.
  Proof.
    intros S. destruct b; [set (atoms := map (vden env (xs w)) vectors) | set (atoms := map (vden env (ys w)) vectors)];
      apply (signed_ok H _ _ (eliminated_ok env atoms _)) in S; rewrite <- fden_value in S;
      refine (Rle_trans _ _ _ S (Req_le _ _ _)); clear S; unfold meaning, quadratic;
      (induction entries as [|[[i j] c] rest IH]; [reflexivity|]); simpl; rewrite IH, <- !(map_nth (vden _ _)); easy.
  Qed.

  Hypothesis all_known : Forall known facts.
  Let nonneg f := 0 <= r (meaning f).

  Lemma multiple_nonneg c f : has_sign range true c = true -> nonneg f -> nonneg (FMul c f).
  Proof. intros S%(sign_ok H); unfold nonneg, meaning; simpl. rewrite (expect_times D); now apply Rmult_le_pos. Qed.
  Lemma line_nonneg l : line_allowed l = true -> nonneg (line_form l).
  Proof.
    destruct l as [c k|c b vectors entries]; cbn [line_allowed line_form].
    - assert (K : known (fact k)).
      { unfold fact; destruct (nth_in_or_default k facts (true, nothing)) as [I| ->]; [|exact (expect_constant D 0)].
        revert I; now apply Forall_forall. }
      destruct (fact k) as [[|] f]; intros S; [|now apply multiple_nonneg].
      unfold known, nonneg, meaning in *; simpl in *. rewrite (expect_times D), K; lra.
    - intros [S M]%both; apply (multiple_nonneg _ _ S), (expect_above D); intros; now apply squares_nonneg.
  Qed.

  Theorem check_sound claim lines {h} :
    check claim lines = true -> (forall w, within w -> h w = meaning claim w) -> 0 <= r h.
  Proof.
    intros [allowed nothing_left]%both E. apply Rle_trans with (r (meaning (together line_form lines))).
    - clear nothing_left; induction lines; unfold meaning in *; simpl; [rewrite (expect_constant D); lra|].
      apply both in allowed as [this%line_nonneg rest%IHlines]. rewrite (expect_plus D); now apply Rplus_le_le_0_compat.
    - apply (expect_monotone D); intros w Hw; rewrite (E w Hw).
      apply (signed_ok H _ _ (vanishing_ok env (kden (xs w) (ys w) (values w)))) in nothing_left.
      rewrite <- fden_value in nothing_left; unfold meaning; cbn [below fden] in *; lra.
  Qed.
End Proofs.
