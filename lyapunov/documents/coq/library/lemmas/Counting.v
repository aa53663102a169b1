From Lyapunov Require Export Schedules Expectations Curvature.

(** ** Steps that depend on their number k

    The potential never rises, and is at least (j + offset)^order times the error after j steps. *)
Section Counting.
  Context {A} {within : A -> Prop} {step : R -> A -> Random A} {V : R -> A -> R} {error : A -> R} {offset initial : R}.
  Context {order : nat} (Hstep : forall t, 0 <= t -> forall s, within s -> distribution within (step t s)).
  Hypothesis Hoffset : 0 <= offset.
  Hypothesis descends : forall t, 0 <= t -> forall s, within s -> step t s (V (t + 1)) <= V t s.
  Context {start : A} (Hstart : within start) (at_start : V 0 start <= initial).
  Let after k := run_each k (fun k => step (INR k)) start.

  Lemma counted_distribution k : distribution within (after k).
  Proof. induction k; [now apply surely_distribution | apply (bind_distribution IHk), Hstep, pos_INR]. Qed.
  Lemma never_rises k : after k (V (INR k)) <= initial.
  Proof.
    induction k; [exact at_start|]. rewrite S_INR.
    exact (Rle_trans _ _ _ (expect_monotone (counted_distribution k) _ _ (descends _ (pos_INR k))) IHk).
  Qed.
  Lemma weighed_error k : (0 < k)%nat -> after k (fun s => (INR k + offset) ^ order * error s) <= initial ->
    expect (after k) error <= initial / (INR k + offset) ^ order.
  Proof.
    intros Hk%lt_0_INR. assert (Hw : 0 < (INR k + offset) ^ order) by (apply pow_lt; lra).
    rewrite (expect_times (counted_distribution k)); intros H. apply (Rmult_le_reg_l _ _ _ Hw); field_simplify; [|lra].
    exact H.
  Qed.

  Theorem rate_of_old : (forall t, 0 <= t -> forall s, within s -> (t + offset) ^ order * error s <= V t s) ->
    forall k, (0 < k)%nat -> expect (after k) error <= initial / (INR k + offset) ^ order.
  Proof.
    intros H k Hk; apply (weighed_error k Hk).
    exact (Rle_trans _ _ _ (expect_monotone (counted_distribution k) _ _ (H _ (pos_INR k))) (never_rises k)).
  Qed.
  Theorem rate_of_new :
    (forall t, 0 <= t -> forall s, within s -> step t s (fun s => (t + 1 + offset) ^ order * error s) <= V t s) ->
    forall k, (0 < k)%nat -> expect (after k) error <= initial / (INR k + offset) ^ order.
  Proof.
    intros H k Hk; apply (weighed_error k Hk). destruct k; [lia|]. rewrite S_INR.
    exact (Rle_trans _ _ _ (expect_monotone (counted_distribution k) _ _ (H _ (pos_INR k))) (never_rises k)).
  Qed.
End Counting.
