From Lyapunov Require Export Spaces Runs.

(** A coin that shows heads (true) with probability p. *)
Definition coin p : Random bool := fun h => p * h true + (1 - p) * h false.
