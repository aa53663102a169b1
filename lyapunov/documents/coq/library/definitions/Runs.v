From Lyapunov Require Export Spaces.

(** A random value is given by its expectations: it maps each function h to the mean of h(value).
    "a <- r ;; rest" draws a from r, independently of all earlier draws, and goes on with the rest. *)
Definition Random (A : Type) := (A -> R) -> R.
Definition expect {A} (r : Random A) (h : A -> R) := r h.
Definition surely {A} (a : A) : Random A := fun h => h a.
Definition bind {A B} (r : Random A) (rest : A -> Random B) : Random B := fun h => r (fun a => rest a h).
Notation "a <- r ;; rest" := (bind r (fun a => rest)) (at level 100, r at next level, right associativity).

(** The state after k steps from s. *)
Fixpoint run {A} (k : nat) (step : A -> Random A) (s : A) : Random A :=
  match k with O => surely s | S k => next <- step s ;; run k step next end.
