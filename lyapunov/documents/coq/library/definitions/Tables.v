From Lyapunov Require Export Spaces.

(** A table with its entry i replaced. *)
Definition store {A} (table : nat -> A) i entry := fun j => if Nat.eqb j i then entry else table j.
