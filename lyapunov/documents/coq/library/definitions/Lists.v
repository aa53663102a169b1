From Lyapunov Require Export Spaces.

(** The mean of u over a list. *)
Fixpoint total {A} {X : Space} (items : list A) (u : A -> X) :=
  match items with nil => zero | a :: rest => u a ⊕ total rest u end.
Definition average {A} {X : Space} (items : list A) (u : A -> X) := / INR (length items) · total items u.
