From Lyapunov Require Export Lists Trajectories Schedules Penalties Curvature Rates.

(** ** Epochs that end at the mean of their iterates *)
Fixpoint added {A} (items : list A) (h : A -> R) := match items with nil => 0 | a :: rest => h a + added rest h end.

Section Convexity.
  Context {X : Space} {domain : X -> Prop}.

  Lemma convex_chords {f : X -> R} {grad} : strongly_convex 0 f grad -> convex_on (fun _ => True) f.
  Proof.
    intros H x y t _ _ Ht; split; auto. set (z := (1 - t) · x ⊕ t · y).
    assert (E : (1 - t) * ⟨grad z, x ⊖ z⟩ + t * ⟨grad z, y ⊖ z⟩ = 0)
      by (generalize (grad z); intro; unfold z; expand; ring).
    generalize (Rmult_le_compat_l (1 - t) _ _ ltac:(lra) (H z x)) (Rmult_le_compat_l t _ _ ltac:(lra) (H z y)).
    unfold above_tangent; lra.
  Qed.
  Lemma convex_sum {f h gap : X -> R} c : convex_on (fun _ => True) f -> convex_on domain h ->
    (forall x, gap x = f x + h x + c) -> convex_on domain gap.
  Proof.
    intros Hf Hh E x y t Hx Hy Ht. destruct (Hf x y t I I Ht), (Hh x y t Hx Hy Ht). split; auto. rewrite !E; lra.
  Qed.
  Lemma no_penalty : convex_on (fun _ : X => True) (fun _ => 0).
  Proof. split; auto; lra. Qed.

  Lemma jensen {A} {gap : X -> R} (u : A -> X) items : convex_on domain gap -> items <> nil ->
    Forall (fun a => domain (u a)) items ->
    domain (average items u) /\ INR (length items) * gap (average items u) <= added items (fun a => gap (u a)).
  Proof.
    intros convexity some H; induction H as [|a rest Ha _ IH]; [easy|]. destruct rest as [|b rest].
    - replace (average (a :: nil) u) with (u a) by (unfold average; simpl; same_vector; field). simpl; split; auto; lra.
    - destruct IH as [inside IH]; [easy|]. assert (Hm : 0 < INR (length (b :: rest))) by (apply lt_0_INR; simpl; lia).
      revert inside IH Hm; generalize (b :: rest); clear b rest some; intros rest inside IH Hm.
      cbn [length added]; rewrite S_INR. set (m := INR (length rest)) in *. set (t := / (m + 1)).
      assert (Ht : (m + 1) * t = 1) by (unfold t; field; lra).
      replace (average (a :: rest) u) with ((1 - t) · average rest u ⊕ t · u a)
        by (unfold average, t; cbn [length total]; rewrite S_INR; fold m; same_vector; field; lra).
      destruct (convexity _ _ t inside Ha) as [? chord]; [split; nra|]. split; auto.
      eapply Rle_trans; [apply Rmult_le_compat_l; [lra | exact chord]|].
      replace ((m + 1) * _) with (m * gap (average rest u) + gap (u a)) by (unfold t; field; lra). lra.
  Qed.
End Convexity.

Lemma last_step {A} (rest : list A) : forall a s, last (a :: rest) s = last rest a.
Proof. induction rest as [|b rest IH]; auto. intros a s. rewrite (IH b a), <- (IH b s); auto. Qed.

Section Averaging.
  Context {A} {within : A -> Prop} {step : A -> Random A} (Hstep : forall s, within s -> distribution within (step s)).
  Let visits m s (states : list A) := length states = m /\ Forall within states /\ within (last states s).

  Lemma trajectory_distribution m : forall s, within s -> distribution (visits m s) (trajectory m step s).
  Proof.
    induction m; intros s Hs; [apply surely_distribution; repeat split; auto|].
    apply (bind_distribution (Hstep s Hs)); intros next Hnext.
    apply (bind_distribution (IHm next Hnext)); intros rest (? & ? & ?).
    apply surely_distribution; unfold visits; rewrite last_step; simpl; auto.
  Qed.

  (** P is the potential, and U is the gap of the snapshot, which no step moves. *)
  Context {X : Space} {domain : X -> Prop} {gap : X -> R} {iterate : A -> X} {P U : A -> R} {theta : R}.
  Hypotheses (convexity : convex_on domain gap) (feasible : forall s, within s -> domain (iterate s)).
  Hypothesis Htheta : 0 < theta.
  Hypothesis descends : forall s, within s -> step s (fun s => P s + gap (iterate s)) <= P s + theta * U s.
  Hypothesis snapshot_stays : forall s, within s -> step s U <= U s.

  Lemma summed m : forall s, within s ->
    trajectory m step s (fun states => P (last states s) + added states (fun a =>
        gap (iterate a))) <= P s + INR m * theta * U s.
  Proof.
    induction m; intros s Hs; [simpl; unfold surely; simpl; lra|]. pose proof (Hstep s Hs) as D.
    apply Rle_trans with (step s (fun next => P next + gap (iterate next) + INR m * theta * U next)).
    - apply (expect_monotone D); intros next Hnext. eapply Rle_trans.
      + apply (expect_affine (trajectory_distribution m next Hnext) 1 (gap (iterate next))
          (fun states => P (last states next) + added states (fun a => gap (iterate a)))).
        intros rest _; unfold surely; rewrite last_step; simpl; lra.
      + generalize (IHm next Hnext); lra.
    - rewrite (expect_plus D), (expect_times D), S_INR.
      assert (H : 0 <= INR m * theta) by (pose proof (pos_INR m); nra).
      generalize (descends s Hs) (Rmult_le_compat_l _ _ _ H (snapshot_stays s Hs)); lra.
  Qed.

  Lemma mean_of_epoch {m s states} : (0 < m)%nat -> visits m s states ->
    domain (average states iterate) /\ INR m * gap (average states iterate) <= added states (fun a => gap (iterate a)).
  Proof.
    intros Hm (<- & inside & _). apply jensen; [assumption | now destruct states | now apply (Forall_impl _ feasible)].
  Qed.

  Hypothesis nonneg : forall s, within s -> 0 <= P s.

  (** Epochs that start afresh, at a state whose potential is small beside its gap. *)
  Theorem averaged_rate {start : X -> A} {m gamma x0} M : (0 < m)%nat -> M <= INR m -> gamma + theta <= 1 ->
    (forall z, domain z -> 0 <= gap z) ->
    (forall z, domain z -> within (start z)) -> (forall z, U (start z) = gap z) ->
    (forall z, domain z -> P (start z) <= M * (1 - gamma - theta) * gap z) -> domain x0 -> forall k,
    expect (run k (fun z => states <- trajectory m step (start z) ;; surely (average states iterate)) x0) gap
    <= (1 - gamma) ^ k * gap x0.
  Proof.
    intros Hm HM Hgamma gap_nonneg Hstart snapshot at_start H0 k.
    apply (shrinks (within := domain)); auto; [|lra|]; intros z Hz;
      pose proof (trajectory_distribution m _ (Hstart z Hz)) as D.
    - apply (bind_distribution D); intros states H. apply surely_distribution, (mean_of_epoch Hm H).
    - apply (Rmult_le_reg_l _ _ _ (lt_0_INR _ Hm)). unfold bind, surely; rewrite <- (expect_times D).
      eapply Rle_trans; [eapply Rle_trans; [|apply (summed m _ (Hstart z Hz))]|].
      + apply (expect_monotone D); intros states H.
        generalize (proj2 (mean_of_epoch Hm H)) (nonneg _ (proj2 (proj2 H))); lra.
      + assert (G : 0 <= (1 - gamma - theta) * gap z) by (generalize (gap_nonneg z Hz); nra).
        rewrite snapshot; generalize (at_start z Hz) (Rmult_le_compat_r _ _ _ G HM); lra.
  Qed.

  Context {renew : A -> X -> A} (Hrenew : forall s z, within s -> domain z -> within (renew s z)).
  Let epoch m s := states <- trajectory m step s ;; surely (renew (last states s) (average states iterate)).

  Lemma epoch_distribution m : (0 < m)%nat -> forall s, within s -> distribution within (epoch m s).
  Proof.
    intros Hm s Hs. apply (bind_distribution (trajectory_distribution m s Hs)); intros states H.
    apply surely_distribution, Hrenew; [apply H | apply (mean_of_epoch Hm H)].
  Qed.

  Hypothesis new_snapshot : forall s z, U (renew s z) = gap z.

  (** An epoch of m steps, with any weight c on the part of the potential that is handed over. *)
  Lemma epoch_bound m W c : (0 < m)%nat -> 0 <= c ->
    (forall s z, within s -> domain z -> W (renew s z) <= c * (P s / INR m + gap z)) ->
    forall s, within s -> epoch m s W <= c * (P s / INR m + theta * U s).
  Proof.
    intros Hm Hc H s Hs. pose proof (lt_0_INR _ Hm) as Hpos.
    assert (Hweight : 0 <= c / INR m) by (apply Rle_mult_inv_pos; lra).
    replace (c * _) with (c / INR m * (P s + INR m * theta * U s)) by (field; lra).
    eapply Rle_trans; [|apply Rmult_le_compat_l, (summed m s Hs); exact Hweight].
    apply (expect_scaled (trajectory_distribution m s Hs)); intros states visited.
    destruct (mean_of_epoch Hm visited) as [inside J]. eapply Rle_trans; [apply H; [apply visited | exact inside]|].
    replace (c * _) with (c / INR m * (P (last states s) + INR m * gap (average states iterate))) by (field; lra).
    apply Rmult_le_compat_l; lra.
  Qed.

  (** With growing epochs the potential U + P / (theta m) shrinks by any factor above theta and 1 / growth. *)
  Theorem growing_rate {growth factor initial start} (m : nat -> nat) :
    1 <= growth -> theta <= factor -> 1 <= factor * growth -> (forall z, domain z -> 0 <= gap z) ->
    (forall s z, within s -> P (renew s z) <= P s) -> within start -> P start <= theta * initial ->
    (0 < m O)%nat -> (forall e, growth * INR (m e) <= INR (m (S e))) ->
    forall k, expect (run_each k (fun e => epoch (m e)) start) U <= factor ^ k * (U start + initial / INR (m O)).
  Proof.
    intros Hgrowth Hfactor Hboth gap_nonneg handed Hstart at_start first grows.
    assert (Hm : forall e, 0 < INR (m e)) by (induction e; [now apply lt_0_INR | generalize (grows e); nra]).
    assert (Hlength : forall e, (0 < m e)%nat) by (intros; apply INR_lt, Hm).
    assert (Hweight : forall e, 0 < / (theta * INR (m e))) by (intros; now apply Rinv_0_lt_compat, Rmult_lt_0_compat).
    assert (D : forall k, distribution within (run_each k (fun e => epoch (m e)) start)).
    { induction k; [now apply surely_distribution | now apply (bind_distribution IHk), epoch_distribution]. }
    set (V e s := U s + / (theta * INR (m e)) * P s). intros k.
    apply Rle_trans with (run_each k (fun e => epoch (m e)) start (V k)).
    { apply (expect_monotone (D k)); intros s Hs. generalize (nonneg s Hs) (Hweight k); unfold V; nra. }
    induction k.
    - simpl; unfold surely, V. generalize (Rmult_le_compat_l _ _ _ (Rlt_le _ _ (Hweight O)) at_start).
      replace (_ * (theta * initial)) with (initial / INR (m O)) by (pose proof (Hm O); field; lra). lra.
    - simpl pow; rewrite Rmult_assoc. eapply Rle_trans; [|apply Rmult_le_compat_l, IHk; lra].
      apply (expect_scaled (D k)); intros s Hs. pose proof (Hm k); pose proof (Hm (S k)).
      assert (Hc : 1 <= factor / theta) by (apply (Rmult_le_reg_r theta); [|field_simplify]; lra).
      replace (factor * V k s) with (factor / theta * (P s / INR (m k) + theta * U s)) by (unfold V; field; lra).
      apply epoch_bound; auto; [lra|]. intros u z Hu Hz. unfold V; rewrite new_snapshot.
      assert (Hnext : / (theta * INR (m (S k))) <= factor / theta / INR (m k)).
      { apply (Rmult_le_reg_r (theta * INR (m k) * INR (m (S k)))); [now repeat apply Rmult_lt_0_compat|].
        field_simplify; try lra. generalize (grows k); nra. }
      generalize (Rmult_le_compat_l _ _ _ (Rlt_le _ _ (Hweight (S k))) (handed u z Hu)).
      generalize (Rmult_le_compat_r _ _ _ (nonneg u Hu) Hnext) (Rmult_le_compat_r _ _ _ (gap_nonneg z Hz) Hc); lra.
  Qed.
End Averaging.
