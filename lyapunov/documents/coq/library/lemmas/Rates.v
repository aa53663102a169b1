From Lyapunov Require Export Runs Expectations Curvature.

(** ** From one step to a linear rate

    The potential V shrinks in expectation, bounds the error, and is bounded at the start. States stay [within] a set,
    such as the feasible points. *)
Section Rates.
  Context {A} {within : A -> Prop} {step : A -> Random A} (Hstep : forall s, within s -> distribution within (step s)).
  Context {V error : A -> R} {rho lower initial : R} (Hrho : 0 <= rho) (Hlower : 0 < lower).

  Lemma shrinks_to floor : 0 <= floor ->
    (forall s, within s -> step s V <= rho * V s + (1 - rho) * floor) ->
    forall k s, within s -> run k step s V <= rho ^ k * V s + (1 - rho ^ k) * floor.
  Proof.
    intros Hfloor H; induction k; intros s Hs; [simpl; unfold surely; lra|].
    eapply Rle_trans; [exact (expect_affine (Hstep s Hs) _ _ _ _ IHk)|].
    generalize (Rmult_le_compat_l _ _ _ (pow_le _ k Hrho) (H s Hs)); simpl; lra.
  Qed.
  Lemma shrinks : (forall s, within s -> step s V <= rho * V s) ->
    forall k s, within s -> run k step s V <= rho ^ k * V s.
  Proof.
    intros H k s Hs. eapply Rle_trans; [apply (shrinks_to 0); auto|]; try lra. intros u Hu; generalize (H u Hu); lra.
  Qed.

  Hypothesis bounds_error : forall s, within s -> lower * error s <= V s.
  Lemma error_below r bound : distribution within r -> r V <= lower * bound -> expect r error <= bound.
  Proof.
    intros D H; apply (Rmult_le_reg_l _ _ _ Hlower). unfold expect; rewrite <- (expect_times D).
    exact (Rle_trans _ _ _ (expect_monotone D _ _ bounds_error) H).
  Qed.

  Context {start : A} (Hstart : within start) (at_start : V start <= lower * initial).
  Theorem linear_rate : (forall s, within s -> step s V <= rho * V s) ->
    forall k, expect (run k step start) error <= rho ^ k * initial.
  Proof.
    intros H k; apply error_below; [now apply run_distribution|].
    generalize (shrinks H k _ Hstart) (Rmult_le_compat_l _ _ _ (pow_le _ k Hrho) at_start); lra.
  Qed.
  Theorem linear_rate_with_noise gamma noise : rho = 1 - gamma -> 0 < gamma -> 0 <= noise ->
    (forall s, within s -> step s V <= rho * V s + noise) ->
    forall k, expect (run k step start) error <= rho ^ k * initial + noise / (gamma * lower).
  Proof.
    intros E Hgamma Hnoise. set (floor := noise / _). assert (Hfloor : 0 <= floor) by (apply Rle_mult_inv_pos; nra).
    assert (noise = (1 - rho) * (lower * floor)) by (unfold floor; rewrite E; field; lra).
    intros descends k; apply error_below; [now apply run_distribution|].
    assert (Hlevel : 0 <= lower * floor) by nra. pose proof (pow_le _ k Hrho) as Hk.
    eapply Rle_trans; [apply (shrinks_to _ Hlevel); auto; intros s Hs; generalize (descends s Hs); lra|].
    generalize (Rmult_le_compat_l _ _ _ Hk at_start) (Rmult_le_pos _ _ Hk Hlevel); lra.
  Qed.
End Rates.

(** Where the parts of a potential shrink at their own rates, the whole shrinks at the least of them. *)
Lemma slowest gamma rate part : gamma <= rate -> 0 <= part -> (1 - rate) * part <= (1 - gamma) * part.
Proof. nra. Qed.
Ltac least_of_rates := repeat match goal with |- context [Rmin ?a ?b] =>
  generalize (Rmin_l a b) (Rmin_r a b) (Rmin_glb_lt a b 0); generalize (Rmin a b) end.

(** Follow a step through its coins and its draws from D, leaving to show that each next state is within the set. *)
Ltac follow_step D := cbv beta iota zeta; repeat match goal with
  | |- distribution _ (bind (coin ?p) _) =>
      apply (bind_distribution (coin_distribution p ltac:(arithmetic))); intros [|] _
  | |- distribution _ (bind _ _) => apply (bind_distribution D); intros ? _
  | |- distribution _ (surely _) => apply surely_distribution
  end.
