From Lyapunov Require Export Spaces Runs Lists.

(** A mini-batch: b independent draws, with replacement. *)
Fixpoint minibatch (b : nat) (draw : Random nat) : Random (list nat) :=
  match b with O => surely nil | S b => i <- draw ;; rest <- minibatch b draw ;; surely (i :: rest) end.
