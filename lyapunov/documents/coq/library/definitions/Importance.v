From Lyapunov Require Export Spaces Runs Means.

(** A draw of i < n with probability q i. *)
Definition probabilities n q := (forall i, (i < n)%nat -> 0 <= q i) /\ sum n q = 1.
Definition weighted n q : Random nat := fun h => sum n (fun i => q i * h i).
