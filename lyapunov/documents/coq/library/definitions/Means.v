From Lyapunov Require Export Spaces Runs.

(** Sums and means over i = 0, ..., n - 1, of numbers and of vectors, and a uniform draw of such an i. *)
Fixpoint sum n (h : nat -> R) := match n with O => 0 | S i => sum i h + h i end.
Fixpoint vsum {X : Space} n (u : nat -> X) := match n with O => zero | S i => vsum i u ⊕ u i end.
Definition mean n h := / INR n * sum n h.
Definition vmean {X : Space} n (u : nat -> X) := / INR n · vsum n u.
Definition uniform n : Random nat := mean n.
