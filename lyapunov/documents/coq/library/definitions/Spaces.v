Require Export ZArith Reals List.
Open Scope R_scope.

(** A real inner-product space, of any dimension. The laws of a vector space follow from the last line. *)
Record Space := {
  vector :> Type;
  zero : vector;
  add : vector -> vector -> vector;
  scale : R -> vector -> vector;
  dot : vector -> vector -> R;
  dot_sym : forall u v, dot u v = dot v u;
  dot_zero : forall v, dot zero v = 0;
  dot_add : forall u v w, dot (add u v) w = dot u w + dot v w;
  dot_scale : forall c u v, dot (scale c u) v = c * dot u v;
  dot_nonneg : forall u, 0 <= dot u u;
  dot_separates : forall u v, (forall w, dot u w = dot v w) -> u = v }.
Arguments zero {_}. Arguments add {_}. Arguments scale {_}. Arguments dot {_}.

Definition subtract {X : Space} (u v : X) := add u (scale (-1) v).
Definition squared {X : Space} (u : X) := dot u u.
Infix "⊕" := add (at level 50, left associativity).
Infix "⊖" := subtract (at level 50, left associativity).
Infix "·" := scale (at level 40, left associativity).
Notation "⟨ u , v ⟩" := (dot u v).
Notation "‖ u ‖²" := (squared u).
