From Lyapunov Require Export Rates.

(** ** Epochs

    Within an epoch the potential changes with the step. [descent k P] says that k more steps lead from P to the
    potential W of the epoch's end, each shrinking by rho and paying [paid], through potentials that are all [good]. *)
Definition mix {A} t (P Q : A -> R) s := (1 - t) * P s + t * Q s.
Lemma blend {t a b c d} : 0 <= t <= 1 -> a <= c -> b <= d -> (1 - t) * a + t * b <= (1 - t) * c + t * d.
Proof. nra. Qed.
Lemma blend_below {t a b c} : 0 <= t <= 1 -> a <= c -> b <= c -> (1 - t) * a + t * b <= c.
Proof. nra. Qed.
Lemma blend_above {t a c d} : 0 <= t <= 1 -> a <= c -> a <= d -> a <= (1 - t) * c + t * d.
Proof. nra. Qed.
Lemma blend_scaled {t rho a b c d} : 0 <= t <= 1 -> a <= rho * c -> b <= rho * d ->
  (1 - t) * a + t * b <= rho * ((1 - t) * c + t * d).
Proof. nra. Qed.
Lemma share a M : 0 <= a <= M -> 0 < M -> 0 <= a / M <= 1.
Proof. intros; assert (a / M * M = a) by (field; lra). split; nra. Qed.

Section Descent.
  Context {A} {within : A -> Prop} {step : A -> Random A} (Hstep : forall s, within s -> distribution within (step s)).
  Variables (rho : R) (paid W : A -> R) (throughout : bool).
  Definition drops (P Q : A -> R) := forall s, within s -> step s Q <= rho * P s - paid s.
  Definition covers (P : A -> R) := forall s, within s -> W s <= P s.
  Definition good P := if throughout then covers P else True.

  Fixpoint descent k (P : A -> R) := match k with
    | O => covers P
    | S k => good P /\ exists Q, drops P Q /\ descent k Q end.

  Lemma descent_good k P : descent k P -> good P.
  Proof. destruct k; [|now intros []]. unfold good; now destruct throughout. Qed.
  Lemma descent_ext k P Q : (forall s, P s = Q s) -> descent k P -> descent k Q.
  Proof.
    intros E; assert (C : covers P -> covers Q) by (intros H s; rewrite <- E; apply H).
    destruct k; auto. intros (G & U & H & rest); split; [unfold good in *; destruct throughout; auto|].
    exists U; split; auto. intros s; rewrite <- E; apply H.
  Qed.

  (** The weights are linear in the step from P to Q, so the first and last of the M steps prove those between. *)
  Lemma between M P Q : drops P (mix (1 / M) P Q) -> drops (mix ((M - 1) / M) P Q) Q ->
    forall j, 0 <= j <= M - 1 -> drops (mix (j / M) P Q) (mix ((j + 1) / M) P Q).
  Proof.
    intros H1 H2 j Hj s Hs. specialize (H1 s Hs); specialize (H2 s Hs). pose proof (Hstep s Hs) as D.
    unfold mix in *; rewrite (expect_plus D), !(expect_times D) in *. apply Rle_minus in H1, H2; apply Rminus_le.
    match type of H1 with ?p <= 0 => match type of H2 with ?q <= 0 => destruct (Req_dec j 0) as [->|];
      [replace (_ - _) with p by (field; lra); lra | apply (Rmult_le_reg_l (M - 1)); [lra|];
       replace ((M - 1) * _) with ((M - 1 - j) * p + j * q) by (field; lra); nra] end end.
  Qed.

  (** M need not be whole. The last m of its steps begin part of the way from P to Q. *)
  Lemma last_steps M m k P Q : (0 < m)%nat -> INR m <= M -> good (mix ((M - INR m) / M) P Q) ->
    drops P (mix (1 / M) P Q) -> drops (mix ((M - 1) / M) P Q) Q ->
    descent k Q -> descent (m + k) (mix ((M - INR m) / M) P Q).
  Proof.
    intros Hm%lt_0_INR HM first H1 H2 rest. pose proof (between _ _ _ H1 H2) as H.
    enough (K : forall d, (d <= m)%nat -> descent (d + k) (mix ((M - INR d) / M) P Q)) by now apply K.
    induction d; intros Hd; [refine (descent_ext _ _ _ _ rest); intros s; unfold mix; simpl; field; lra|].
    pose proof (le_INR _ _ Hd) as Hle; rewrite S_INR in *; pose proof (pos_INR d). split.
    - apply descent_good in rest; unfold good in *; destruct throughout; auto. intros s Hs.
      refine (Rle_trans _ _ _ (blend_above (share (INR d + 1) (INR m) _ Hm) (rest s Hs) (first s Hs)) _); [lra|].
      right; unfold mix; field; lra.
    - eexists; split; [|apply IHd; lia]. replace (M - INR d) with (M - (INR d + 1) + 1) by ring. apply H; lra.
  Qed.

  Lemma whole_epoch M m P Q : (0 < m)%nat -> INR m <= M -> good (mix ((M - INR m) / M) P Q) ->
    drops P (mix (1 / M) P Q) -> drops (mix ((M - 1) / M) P Q) Q ->
    covers Q -> descent m (mix ((M - INR m) / M) P Q).
  Proof. intros; rewrite <- (Nat.add_0_r m) at 1; now apply last_steps. Qed.

  Lemma linear_piece (m k n : Z) P Q : ((0 <? m) && (0 <=? k) && (m + k =? n))%Z%bool = true ->
    good P -> drops P (mix (1 / IZR m) P Q) -> drops (mix ((IZR m - 1) / IZR m) P Q) Q ->
    descent (Z.to_nat k) Q -> descent (Z.to_nat n) P.
  Proof.
    intros [[Hm%Z.ltb_lt Hk%Z.leb_le]%andb_prop <-%Z.eqb_eq]%andb_prop first H1 H2 rest. rewrite Z2Nat.inj_add by lia.
    assert (V : INR (Z.to_nat m) = IZR m) by (apply count_value; lia).
    assert (E : forall s, mix ((IZR m - INR (Z.to_nat m)) / IZR m) P Q s = P s) by (intros; rewrite V; unfold mix; lra).
    apply (descent_ext _ _ _ E), last_steps; auto; [lia | lra|].
    unfold good in *; destruct throughout; auto. intros s; rewrite E; apply first.
  Qed.
End Descent.

Lemma pays_nothing {A} {within : A -> Prop} {step : A -> Random A} {rho P Q} :
  (forall s, within s -> step s Q <= rho * P s) -> drops (within := within) (step := step) rho (fun _ => 0) P Q.
Proof. intros H s Hs. generalize (H s Hs); lra. Qed.

Section Epochs.
  Context {A} {within : A -> Prop} {step : A -> Random A} (Hstep : forall s, within s -> distribution within (step s)).
  Context {renew : A -> A} (Hrenew : forall s, within s -> within (renew s)) {rho : R} (Hrho : 0 <= rho).

  Lemma renewed_distribution k s : within s -> distribution within (last <- run k step s ;; surely (renew last)).
  Proof.
    intros Hs; apply (bind_distribution (run_distribution Hstep k s Hs)); intros; now apply surely_distribution, Hrenew.
  Qed.

  Lemma descent_shrinks {W throughout} k : forall N P, descent (within := within) (step := step) rho (fun _ =>
      0) W throughout N P ->
    k = N \/ (throughout = true /\ (k <= N)%nat) -> forall s, within s -> run k step s W <= rho ^ k * P s.
  Proof.
    induction k; intros N P H Hk s Hs.
    - simpl; rewrite Rmult_1_l. destruct Hk as [<-|[-> _]]; [|apply descent_good in H]; now apply H.
    - destruct N; [lia|]. destruct H as (_ & Q & drop & rest).
      eapply Rle_trans; [apply (expect_scaled (Hstep s Hs)), (IHk N Q rest); intuition lia|].
      generalize (Rmult_le_compat_l _ _ _ (pow_le _ k Hrho) (drop s Hs)); simpl; lra.
  Qed.

  Context {V : A -> R} {N : nat}.
  Let epoch s := last <- run N step s ;; surely (renew last).
  Let descends throughout := descent (within := within) (step := step) rho (fun _ => 0) (fun s =>
      V (renew s)) throughout N V.

  Lemma epoch_shrinks {throughout} : descends throughout -> forall s, within s -> epoch s V <= rho ^ N * V s.
  Proof. intros H; apply (descent_shrinks N _ _ H); auto. Qed.

  Context {T : nat} (HN : (0 < N)%nat) (HT : (0 < T)%nat).
  Let restart s :=
    t <- uniform T ;; k <- uniform N ;; before <- run t epoch s ;; last <- run k step before ;; surely (renew last).

  Lemma restart_distribution s : within s -> distribution within (restart s).
  Proof.
    intros Hs. apply (bind_distribution (uniform_distribution HT)); intros t _.
    apply (bind_distribution (uniform_distribution HN)); intros k _.
    exact (bind_distribution (run_distribution (renewed_distribution N) t s Hs) (renewed_distribution k)).
  Qed.

  Lemma geometric q n : sum n (pow q) * (1 - q) = 1 - q ^ n.
  Proof. induction n; simpl; [|rewrite Rmult_plus_distr_r, IHn]; ring. Qed.

  Lemma restart_factor_nonneg gamma : 0 < gamma -> 0 <= 1 / (INR N * INR T * gamma).
  Proof. left; apply Rdiv_lt_0_compat; repeat apply Rmult_lt_0_compat; auto using lt_0_INR, Rlt_0_1. Qed.

  (** The point reached by t epochs and k steps has shrunk by rho^(t N + k), and these powers sum to at most
      1 / gamma. *)
  Lemma restart_shrinks gamma : rho = 1 - gamma -> 0 < gamma -> (forall s, within s -> 0 <= V s) -> descends true ->
    forall s, within s -> restart s V <= 1 / (INR N * INR T * gamma) * V s.
  Proof.
    intros E Hgamma nonneg H s Hs. pose proof (lt_0_INR _ HN); pose proof (lt_0_INR _ HT). set (factor := 1 / _).
    assert (Hfactor : factor * (INR N * INR T * (1 - rho)) = 1) by (unfold factor; rewrite E; field; lra).
    apply Rle_trans with (V s * mean N (pow rho) * mean T (pow (rho ^ N))).
    - apply (expect_scaled (uniform_distribution HT)); intros t _.
      replace (V s * _ * _) with ((rho ^ N) ^ t * V s * mean N (pow rho)) by ring.
      apply (expect_scaled (uniform_distribution HN)); intros k Hk. rewrite Rmult_comm.
      eapply Rle_trans; [apply (expect_scaled (run_distribution (renewed_distribution N) t s Hs))|].
      + apply (descent_shrinks k _ _ H); right; split; [reflexivity | lia].
      + apply Rmult_le_compat_l; [now apply pow_le|].
        exact (shrinks (renewed_distribution N) (pow_le _ N Hrho) (epoch_shrinks H) t s Hs).
    - rewrite Rmult_assoc, Rmult_comm. apply Rmult_le_compat_r; auto.
      apply (Rmult_le_reg_r (INR N * INR T * (1 - rho))); [repeat apply Rmult_lt_0_compat; lra|].
      replace (mean N _ * _ * _) with (sum T (pow (rho ^ N)) * (sum N (pow rho) * (1 - rho)))
        by (unfold mean; field; lra).
      rewrite !geometric. generalize (pow_le _ T (pow_le _ N Hrho)); lra.
  Qed.
End Epochs.
