From Lyapunov Require Export Lists Batches Sampling.

(** ** A mini-batch of b divides the variance by b *)
Section Batching.
  Variable P : Population.
  Let D := pick_distribution P.

  Lemma batch_distribution b : distribution (fun B => length B = b) (minibatch b (pick P)).
  Proof.
    induction b; [now apply surely_distribution|]. apply (bind_distribution D); intros i _.
    apply (bind_distribution IHb); intros B HB. apply surely_distribution; simpl; auto.
  Qed.

  Lemma total_centred {X : Space} (u : nat -> X) b : centred (pick P) u -> centred (minibatch b (pick P)) (fun B =>
      total B u).
  Proof.
    intros H v; induction b; [apply dot_zero|]. rewrite <- (H v). apply (expect_ext D); intros i _.
    pose proof (batch_distribution b) as E. unfold bind, surely; simpl.
    rewrite (expect_ext E _ _ (fun B _ => dot_add _ _ _ _)), (expect_plus E), (expect_constant E), IHb; ring.
  Qed.

  Lemma total_covariance {X : Space} (u v : nat -> X) b : centred (pick P) u -> centred (pick P) v ->
    minibatch b (pick P) (fun B => ⟨total B u, total B v⟩) = INR b * pick P (fun i => ⟨u i, v i⟩).
  Proof.
    intros Hu Hv; induction b; [simpl; unfold surely; simpl; rewrite dot_zero; ring|].
    pose proof (batch_distribution b) as E.
    rewrite S_INR, Rmult_plus_distr_r, Rmult_1_l, <- (expect_constant D (INR b * _)), <- (expect_plus D).
    apply (expect_ext D); intros i _. unfold bind, surely; simpl.
    rewrite (expect_ext E _ (fun B => ⟨total B u, total B v⟩ + ⟨u i, v i⟩ + ⟨total B u, v i⟩ + ⟨total B v, u i⟩))
      by (intros; bilinear; ring).
    rewrite !(expect_plus E), (expect_constant E), IHb, !total_centred by assumption; ring.
  Qed.

  Lemma average_less {X : Space} (B : list nat) (u : nat -> X) c : (0 < length B)%nat ->
    average B u ⊖ c = / INR (length B) · total B (fun i => u i ⊖ c).
  Proof.
    intros H%lt_0_INR. replace (total B (fun i => u i ⊖ c)) with (total B u ⊖ INR (length B) · c).
    - unfold average; same_vector; field; lra.
    - clear H; induction B; cbn [total length]; rewrite <- ?IHB, ?S_INR; same_vector; simpl; ring.
  Qed.

  Fixpoint over_batches {X : Space} b (u : list nat -> X) : X :=
    match b with O => u nil | S b => centre P (fun i => over_batches b (fun B => u (i :: B))) end.
  Lemma dot_over_batches b (X : Space) u (v : X) : ⟨over_batches b u, v⟩ = minibatch b (pick P) (fun B => ⟨u B, v⟩).
  Proof.
    revert u; induction b; intros u; [reflexivity|]. simpl; rewrite dot_centre. apply (expect_ext D); intros; apply IHb.
  Qed.

  Variables (b : nat) (size : R) (Hb : (0 < b)%nat) (Hsize : INR b = size).
  Let E := batch_distribution b.

  Lemma batch_unbiased (X : Space) (u : nat -> X) : centred (minibatch b (pick P)) (fun B => average B u ⊖ centre P u).
  Proof.
    intros v. rewrite (expect_ext E _ (fun B => / INR b * ⟨total B (fun i => u i ⊖ centre P u), v⟩)).
    - rewrite (expect_times E), total_centred by apply pick_centred; ring.
    - intros B HB; rewrite average_less, HB by lia; apply dot_scale.
  Qed.

  Lemma batch_covariance (X : Space) (u v : nat -> X) :
    size * minibatch b (pick P) (fun B => ⟨average B u ⊖ centre P u, average B v ⊖ centre P v⟩)
    = pick P (fun i => ⟨u i ⊖ centre P u, v i ⊖ centre P v⟩).
  Proof.
    rewrite (expect_ext E _ (fun B =>
      / INR b * / INR b * ⟨total B (fun i => u i ⊖ centre P u), total B (fun i => v i ⊖ centre P v)⟩)).
    - rewrite (expect_times E), total_covariance, <- Hsize by apply pick_centred. field; apply not_0_INR; lia.
    - intros B HB; rewrite !average_less, HB, dot_scale, dot_scale_r by lia; ring.
  Qed.

  Definition in_batches : Sampler P := Build_Sampler P (list nat) (fun B => length B = b) (minibatch b (pick P))
    (fun X B u => average B u) (fun X => over_batches b) (dot_over_batches b) size
    (repeat O b) (repeat_length _ _) E batch_unbiased batch_covariance.
End Batching.
