From Lyapunov Require Export Spaces Runs Lists.

(** The m new states that m steps from s visit, in order. *)
Fixpoint trajectory {A} (m : nat) (step : A -> Random A) (s : A) : Random (list A) :=
  match m with O => surely nil | S m => next <- step s ;; rest <- trajectory m step next ;; surely (next :: rest) end.
