From Lyapunov Require Export Spaces.

(** A convex function h on a convex domain; outside the domain it stands for +∞. Its proximal map takes a step size
    eta and a point v to the minimiser of eta * h + ‖. - v‖² / 2. For h = 0 that is the projection on the domain. *)
Definition convex_on {X : Space} (domain : X -> Prop) (h : X -> R) :=
  forall x y t, domain x -> domain y -> 0 <= t <= 1 ->
  domain ((1 - t) · x ⊕ t · y) /\ h ((1 - t) · x ⊕ t · y) <= (1 - t) * h x + t * h y.
Definition minimises {X : Space} (domain : X -> Prop) (h : X -> R) x :=
  domain x /\ forall y, domain y -> h x <= h y.
Definition proximal_map {X : Space} (domain : X -> Prop) (h : X -> R) (prox : R -> X -> X) :=
  forall eta v, 0 < eta -> minimises domain (fun x => eta * h x + ‖x ⊖ v‖² / 2) (prox eta v).
