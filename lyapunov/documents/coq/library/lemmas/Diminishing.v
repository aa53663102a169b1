From Lyapunov Require Export Schedules Rates.

(** ** Steps scaled by t_k = 2 / (2 + gamma * k) *)
Section Diminishing.
  Context {A} {within : A -> Prop} {step : R -> A -> Random A} {V error : A -> R} {gamma noise lower initial : R}.
  Hypothesis Hstep : forall t, 0 <= t <= 1 -> forall s, within s -> distribution within (step t s).
  Hypotheses (Hgamma : 0 < gamma <= 1) (Hlower : 0 < lower) (Hnoise : 0 <= noise).
  Let floor := 2 * noise / (gamma * lower).
  Hypothesis bounds_error : forall s, within s -> lower * error s <= V s.
  Context {start : A} (Hstart : within start) (at_start : V start <= lower * initial).
  Hypothesis descends : forall t, 0 <= t <= 1 -> forall s, within s ->
    step t s V <= (1 - gamma * t) * V s + noise * t * t.
  Let t k := 2 / (2 + gamma * INR k).

  Lemma scale_inverse k : 0 <= gamma * INR k /\ t k * (2 + gamma * INR k) = 2 /\ 0 <= t k <= 1.
  Proof.
    assert (0 <= gamma * INR k) by (pose proof (pos_INR k); nra).
    assert (t k * (2 + gamma * INR k) = 2) by (unfold t; field; lra). repeat split; auto; nra.
  Qed.

  Theorem diminishing_rate k : expect (run_each k (fun k => step (t k)) start) error <= t k * Rmax initial floor.
  Proof.
    assert (Hfloor : 0 <= floor) by (apply Rle_mult_inv_pos; nra).
    assert (level : 2 * noise = gamma * (lower * floor)) by (unfold floor; field; lra).
    assert (D : forall k, distribution within (run_each k (fun k => step (t k)) start)).
    { intros j; induction j; [now apply surely_distribution|]. apply (bind_distribution IHj), Hstep, scale_inverse. }
    apply (error_below Hlower bounds_error _ _ (D k)).
    pose proof (Rmult_le_compat_l _ _ _ (Rlt_le _ _ Hlower) (Rmax_l initial floor)) as M1.
    pose proof (Rmult_le_compat_l _ _ _ (Rlt_le _ _ Hlower) (Rmax_r initial floor)) as M2.
    replace (lower * _) with (t k * (lower * Rmax initial floor)) by ring. set (M := lower * Rmax _ _) in *.
    induction k; [unfold t; simpl; unfold surely; rewrite Rmult_0_r; lra|].
    destruct (scale_inverse k) as (Hk & E & Ht), (scale_inverse (S k)) as (_ & E' & Ht'). rewrite S_INR in E'.
    eapply Rle_trans; [exact (expect_affine (D k) _ _ _ _ (descends _ Ht))|].
    assert (0 <= M) by nra. assert (G : 0 <= 1 - gamma * t k) by nra.
    assert (N : 0 <= (gamma * M - 2 * noise) * (t k * t k)) by (apply Rmult_le_pos; nra).
    assert (Next : t k * (1 - gamma * t k / 2) <= t (S k)).
    { assert (t k - t (S k) = gamma * t k * t (S k) / 2) by (unfold t; rewrite S_INR; field; lra).
      assert (0 <= gamma * t k) by nra. assert (t (S k) <= t k) by nra. nra. }
    generalize (Rmult_le_compat_l _ _ _ G IHk) (Rmult_le_compat_l M _ _ H Next); lra.
  Qed.
End Diminishing.
