From Lyapunov Require Export Spaces Runs.

(** The state after step 0, step 1, ..., step (k - 1). *)
Fixpoint run_each {A} (k : nat) (step : nat -> A -> Random A) (s : A) : Random A :=
  match k with O => surely s | S k => before <- run_each k step s ;; step k before end.
