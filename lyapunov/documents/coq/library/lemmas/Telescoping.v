From Lyapunov Require Export Means Epochs.

(** ** Rates of 1/K

    What the potential pays at each step adds up to no more than it had. The error is read [ahead] steps on: 0 for
    the old iterates, and 1 for the new ones. *)
Section Telescoping.
  Context {A} {within : A -> Prop} {step : A -> Random A} (Hstep : forall s, within s -> distribution within (step s)).

  Lemma run_further k d h : forall s, within s -> run (d + k) step s h = run k step s (fun s => run d step s h).
  Proof. rewrite Nat.add_comm; induction k; intros s Hs; [reflexivity | exact (expect_ext (Hstep s Hs) _ _ IHk)]. Qed.

  Lemma sum_after_step h k s : within s ->
    sum (S k) (fun j => run j step s h) = h s + step s (fun next => sum k (fun j => run j step next h)).
  Proof.
    intros D%Hstep; induction k; [simpl; unfold surely; rewrite (expect_constant D); ring|].
    cbn [sum] in *; rewrite IHk, (expect_plus D); apply Rplus_assoc.
  Qed.

  Lemma pays {paid W throughout} k : forall P, descent (within := within) (step := step) 1 paid W throughout k P ->
    forall s, within s -> run k step s W + sum k (fun j => run j step s paid) <= P s.
  Proof.
    induction k; intros P H s Hs; [generalize (H s Hs); simpl; unfold surely; lra|].
    destruct H as (_ & Q & drop & rest). rewrite (sum_after_step _ _ _ Hs). pose proof (Hstep s Hs) as D.
    generalize (expect_monotone D _ _ (IHk Q rest)) (drop s Hs). rewrite (expect_plus D); simpl; unfold bind; lra.
  Qed.

  Lemma pays_now {P Q error : A -> R} {noise} : (forall s, within s -> step s Q <= P s - error s + noise) ->
    drops (within := within) (step := step) 1 (fun s => run 0 step s error - noise) P Q.
  Proof. intros H s Hs. generalize (H s Hs). simpl; unfold surely; lra. Qed.

  Lemma pays_ahead {P Q error : A -> R} {noise} :
    (forall s, within s -> step s (fun s => Q s + error s) <= P s + noise) ->
    drops (within := within) (step := step) 1 (fun s => run 1 step s error - noise) P Q.
  Proof.
    intros H s Hs. generalize (H s Hs). rewrite (expect_plus (Hstep s Hs)).
    change (run 1 step s error) with (step s error); lra.
  Qed.

  Lemma mean_paid {error noise W throughout} ahead k P : (0 < k)%nat ->
    descent (within := within) (step := step) 1 (fun s => run ahead step s error - noise) W throughout k P ->
    forall s, within s -> mean k (fun j =>
        expect (run (ahead + j) step s) error) <= (P s - run k step s W) / INR k + noise.
  Proof.
    intros Hk%lt_0_INR H s Hs. generalize (pays k P H s Hs).
    rewrite (sum_linear k 1 (-1) (fun j => expect (run (ahead + j) step s) error) (fun _ => noise)), sum_constant.
    - intros E; apply (Rmult_le_reg_l _ _ _ Hk). unfold mean; field_simplify; lra.
    - intros j. pose proof (run_distribution Hstep j s Hs) as D. unfold expect.
      rewrite (expect_minus D), (expect_constant D), run_further by assumption; ring.
  Qed.

  Theorem mean_rate {V error : A -> R} {noise initial start} ahead :
    (forall s, within s -> step s V <= 1 * V s - (run ahead step s error - noise)) ->
    (forall s, within s -> 0 <= V s) -> within start -> V start <= initial -> forall K, (0 < K)%nat ->
    mean K (fun k => expect (run (ahead + k) step start) error) <= initial / INR K + noise.
  Proof.
    intros descends nonneg Hstart at_start K HK.
    eapply Rle_trans; [apply (mean_paid (noise := noise) (W := V) (throughout := false) ahead K V HK); auto|].
    - clear HK; induction K; [intros s _; apply Rle_refl | split; [exact I | now exists V]].
    - apply Rplus_le_compat_r, Rmult_le_compat_r; [left; now apply Rinv_0_lt_compat, lt_0_INR|].
      generalize (expect_above (run_distribution Hstep K _ Hstart) _ _ nonneg); lra.
  Qed.
End Telescoping.

Theorem mean_rate_in_epochs {A} {within : A -> Prop} {step} (Hstep : forall s, within s -> distribution within (step s))
  {renew} (Hrenew : forall s, within s -> within (renew s)) {V error : A -> R} {noise initial start N} ahead :
  (0 < N)%nat ->
  descent (within := within) (step := step) 1 (fun s => run ahead step s error - noise) (fun s =>
      V (renew s)) false N V ->
  (forall s, within s -> 0 <= V s) -> within start -> V start <= initial -> forall K, (0 < K)%nat ->
  mean K (fun e => expect (run e (fun s => last <- run N step s ;; surely (renew last)) start)
                          (fun s => mean N (fun k => expect (run (ahead + k) step s) error)))
  <= initial / INR N / INR K + noise.
Proof.
  intros HN descends nonneg Hstart at_start. pose proof (Rinv_0_lt_compat _ (lt_0_INR _ HN)) as weight.
  apply (mean_rate (renewed_distribution Hstep Hrenew N) (V := fun s => / INR N * V s) 0); auto; [| |nra]; intros s Hs.
  - rewrite (expect_times (renewed_distribution Hstep Hrenew N s Hs)).
    generalize (mean_paid Hstep ahead N V HN descends s Hs). simpl; unfold bind, surely; lra.
  - generalize (nonneg s Hs); nra.
Qed.
