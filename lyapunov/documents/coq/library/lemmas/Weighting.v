From Lyapunov Require Export Importance Sampling.

(** ** Importance sampling *)
Section Weighting.
  Context {n : nat} {q : nat -> R} (Hn : (0 < n)%nat) (Hq : probabilities n q).

  Lemma weighted_distribution : distribution (fun i => (i < n)%nat) (weighted n q).
  Proof.
    destruct Hq as [nonneg one]; unfold weighted; split.
    - intros c d a b h E; apply sum_linear; intros; rewrite E; ring.
    - intros a b E; apply sum_monotone; intros; apply Rmult_le_compat_l; auto.
    - intros c. rewrite (sum_linear n c 0 q q), one; intros; ring.
  Qed.
  Lemma dot_weighted (X : Space) (u : nat -> X) v : ⟨vsum n (fun i => q i · u i), v⟩ = weighted n q (fun i => ⟨u i, v⟩).
  Proof. rewrite dot_vsum; apply Rle_antisym; apply sum_monotone; intros; rewrite dot_scale; lra. Qed.

  Definition by_importance : Population := {|
    member i := (i < n)%nat; pick := weighted n q; centre X u := vsum n (fun i => q i · u i);
    first_member := Hn; pick_distribution := weighted_distribution; dot_centre := dot_weighted |}.
End Weighting.
