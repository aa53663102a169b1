From Lyapunov Require Export Spaces Runs Importance.

(** One draw that gives each block of a game its own row. The row for x has the law [for_x], and the row for y has
    the law [for_y]. The two may be independent, or depend on each other in any way. *)
Record Pairing (for_x for_y : Random nat) := {
  outcomes : nat; some_outcomes : (0 < outcomes)%nat; odds : nat -> R; odds_add_up : probabilities outcomes odds;
  row_x : nat -> nat; law_x : forall h, weighted outcomes odds (fun i => h (row_x i)) = for_x h;
  row_y : nat -> nat; law_y : forall h, weighted outcomes odds (fun i => h (row_y i)) = for_y h }.
Arguments outcomes {_ _}. Arguments odds {_ _}. Arguments row_x {_ _}. Arguments row_y {_ _}.
Definition two_rows {for_x for_y} (pairing : Pairing for_x for_y) := weighted (outcomes pairing) (odds pairing).
