(** Problems on the real line, with components that differ, for the theorems to be applied to. *)
Definition Line : Space.
Proof.
  refine {| vector := R; zero := 0; add := Rplus; scale := Rmult; dot := Rmult |}; intros; try nra.
  generalize (H 1); lra.
Defined.

Definition tilt (n i : nat) := INR i - (INR n - 1) / 2.
Definition parabola (x : Line) := x * x / 2.
Definition saddle (x y : Line) := x * x / 4 + x * y / 2 - y * y / 4.

(** The penalty is x on the half line x >= 0, whose proximal map is a soft threshold. *)
Definition half_line (x : Line) := 0 <= x.
Definition threshold eta (v : Line) : Line := Rmax 0 (v - eta).

Ltac on_the_line :=
  cbv [smooth convex strongly_convex PL above_tangent convex_on minimises probabilities weighted mean vmean sum vsum
       squared subtract Line vector zero add scale dot tilt parabola saddle half_line INR pow] in *.

Lemma threshold_is_prox : proximal_map half_line (fun x => x) threshold.
Proof.
  intros eta v H; unfold threshold, Rmax. destruct (Rle_dec 0 (v - eta)); on_the_line; (split; [lra|]); intros y Hy.
  - generalize (Rle_0_sqr (y - v + eta)); unfold Rsqr; lra.
  - nra.
Qed.

(** Each hypothesis is a quadratic inequality, and these are the squares that it can need. *)
Ltac with_squares := repeat match goal with x : R |- _ => revert x end;
  let note e := pose proof (Rle_0_sqr e) in
  first [ intros x y u v; note (x - u); note (y - v); note (x - u + y - v); note (x - u - y + v)
        | intros x y z; note (x - y); note (y - z); note (x - z); note (x + y); note (x + z)
        | intros x y; note x; note y; note (x - y); note (x + y)
        | intros x; note x
        | idtac ];
  unfold Rsqr in *.

Ltac meets_hypothesis := first
  [ exact threshold_is_prox
  | lia
  | autounfold with problem; on_the_line; repeat (intro || split); try apply Rabs_le; try split;
    first [lra | with_squares; lra | nra] ].

Definition same_row : Pairing (weighted 2 (fun _ => 1 / 2)) (uniform 2).
Proof.
  refine {| outcomes := 2; odds := fun _ => 1 / 2; row_x := fun i => i; row_y := fun i => i |};
    [lia | split; intros; simpl; lra | reflexivity | intros; unfold weighted, uniform, mean; simpl; field].
Defined.
