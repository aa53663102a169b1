From Lyapunov Require Export Pairings Weighting.

(** ** One block's view of a sample that holds a row for each block *)
Definition paired {for_x for_y} (pairing : Pairing for_x for_y) : Population :=
  by_importance (some_outcomes _ _ pairing) (odds_add_up _ _ pairing).

Section Marginals.
  Context {P : Population} (M : Sampler P) (Q : Population) (row : nat -> nat).
  Hypothesis law : forall h, pick P (fun i => h (row i)) = pick Q h.

  Lemma same_centre (X : Space) (u : nat -> X) : centre Q u = centre P (fun i => u (row i)).
  Proof. apply dot_separates; intros w. rewrite !dot_centre. symmetry; exact (law (fun i => ⟨u i, w⟩)). Qed.

  Definition marginal : Sampler Q.
  Proof.
    refine (Build_Sampler Q (sample M) (valid M) (draw M) (fun X a u => estimate M a (fun i => u (row i)))
      (@mean_over P M) (dot_mean_over P M) (size M) (some_sample M) (some_valid P M) (draw_distribution M) _ _).
    - intros X u; rewrite same_centre; apply unbiased.
    - intros X u v; rewrite <- law, !same_centre; apply covariance.
  Defined.
End Marginals.
