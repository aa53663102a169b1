From Lyapunov Require Export Spaces Runs Means Vectors Expectations.

(** ** Sampling

    A population says how one component is picked, and [centre] is the mean of a vector for each component. *)
Record Population := {
  member : nat -> Prop;
  pick : Random nat;
  centre : forall X : Space, (nat -> X) -> X;
  first_member : member O;
  pick_distribution : distribution member pick;
  dot_centre : forall (X : Space) u (v : X), ⟨centre X u, v⟩ = pick (fun i => ⟨u i, v⟩) }.
Arguments centre _ {X}.

Definition uniformly {n} (Hn : (0 < n)%nat) : Population := {|
  member i := (i < n)%nat; pick := uniform n; centre X := vmean n;
  first_member := Hn; pick_distribution := uniform_distribution Hn; dot_centre X := dot_vmean n |}.

Definition centred {A} {X : Space} (r : Random A) (u : A -> X) := forall v, r (fun a => ⟨u a, v⟩) = 0.

Lemma pick_centred P {X : Space} (u : nat -> X) : centred (pick P) (fun i => u i ⊖ centre P u).
Proof.
  intros v. pose proof (pick_distribution P) as D.
  rewrite (expect_ext D _ _ (fun i _ => dot_subtract _ _ _)), (expect_minus D), (expect_constant D), dot_centre; ring.
Qed.

(** A sample is one component or a mini-batch. Its estimate of a mean is unbiased, with the covariance of one
    component divided by its size. *)
Record Sampler (P : Population) := {
  sample : Type;
  valid : sample -> Prop;
  draw : Random sample;
  estimate : forall X : Space, sample -> (nat -> X) -> X;
  mean_over : forall X : Space, (sample -> X) -> X;
  dot_mean_over : forall (X : Space) u (v : X), ⟨mean_over X u, v⟩ = draw (fun a => ⟨u a, v⟩);
  size : R;
  some_sample : sample;
  some_valid : valid some_sample;
  draw_distribution : distribution valid draw;
  unbiased : forall (X : Space) (u : nat -> X), centred draw (fun a => estimate X a u ⊖ centre P u);
  covariance : forall (X : Space) (u v : nat -> X),
    size * draw (fun a => ⟨estimate X a u ⊖ centre P u, estimate X a v ⊖ centre P v⟩)
    = pick P (fun i => ⟨u i ⊖ centre P u, v i ⊖ centre P v⟩) }.
Arguments sample {P}. Arguments valid {P}. Arguments draw {P}. Arguments estimate {P} _ {X}. Arguments size {P}.
Arguments some_sample {P}. Arguments draw_distribution {P}. Arguments unbiased {P} _ {X}.
Arguments mean_over {P} _ {X}.

Definition singly P : Sampler P := {|
  sample := nat; valid := member P; draw := pick P; estimate X i u := u i; size := 1;
  mean_over := @centre P; dot_mean_over := dot_centre P;
  some_sample := O; some_valid := first_member P; draw_distribution := pick_distribution P;
  unbiased := @pick_centred P; covariance X u v := Rmult_1_l _ |}.

Section Variances.
  Context {P : Population} (M : Sampler P) {X : Space}.
  Implicit Types u v : nat -> X.
  Let D := draw_distribution M.
  Let C := pick_distribution P.

  Definition stray u a := estimate M a u ⊖ centre P u.
  Definition variance u := pick P (fun i => ‖u i ⊖ centre P u‖²).
  Definition variance_between u v := pick P (fun i => ‖u i ⊖ centre P u ⊖ (v i ⊖ centre P v)‖²).

  Lemma less_its_vector_mean (u : sample M -> X) : centred (draw M) (fun a => u a ⊖ mean_over M u).
  Proof.
    intros v. rewrite (expect_ext D _ _ (fun a _ => dot_subtract _ _ _)), (expect_minus D), (expect_constant D).
    rewrite dot_mean_over; ring.
  Qed.
  Lemma centred_further {a b : sample M -> X} {c} :
    centred (draw M) (fun s => a s ⊖ c) -> centred (draw M) b -> centred (draw M) (fun s => a s ⊖ (c ⊕ b s)).
  Proof.
    intros Ha Hb w. rewrite (expect_ext D _ (fun s => ⟨a s ⊖ c, w⟩ - ⟨b s, w⟩)) by (intros; expand; ring).
    rewrite (expect_minus D), Ha, Hb; ring.
  Qed.

  Lemma expect_difference {A within r} (E : @distribution A within r) (a b : A -> X) : r (fun s => ‖a s ⊖ b s‖²)
    = r (fun s => ⟨a s, a s⟩) + r (fun s => ⟨b s, b s⟩) - 2 * r (fun s => ⟨a s, b s⟩).
  Proof.
    rewrite <- (expect_plus E), <- (expect_times E), <- (expect_minus E). apply (expect_ext E); intros; bilinear; ring.
  Qed.

  (** In these two, what is left of the variance after the sample's own noise has mean zero. *)
  Lemma sample_variance u : draw M (fun a => variance u - size M * ‖stray u a‖²) = 0.
  Proof.
    rewrite (expect_minus D), (expect_constant D), (expect_times D). apply Rminus_diag_eq; symmetry; apply covariance.
  Qed.
  Lemma sample_variance_between u v : draw M (fun a => variance_between u v - size M * ‖stray u a ⊖ stray v a‖²) = 0.
  Proof.
    rewrite (expect_minus D), (expect_constant D), (expect_times D). unfold variance_between, stray.
    rewrite (expect_difference D), (expect_difference C), <- !(covariance P M); ring.
  Qed.

  (** The second moment of a difference, about any point w, is the square of its mean plus its variance. *)
  Lemma second_moment u v w :
    pick P (fun i => ‖u i ⊖ v i ⊖ w‖²) = ‖centre P u ⊖ centre P v ⊖ w‖² + variance_between u v.
  Proof.
    set (m := centre P u ⊖ centre P v ⊖ w). set (e i := u i ⊖ centre P u ⊖ (v i ⊖ centre P v)).
    transitivity (pick P (fun i => ‖m‖² + ‖e i‖² + 2 * (⟨u i ⊖ centre P u, m⟩ - ⟨v i ⊖ centre P v, m⟩))).
    - apply (expect_ext C); intros i _. rewrite <- dot_subtract; fold (e i).
      replace (u i ⊖ v i ⊖ w) with (m ⊕ e i) by (unfold m, e; same_vector; ring). clearbody m e; bilinear; ring.
    - rewrite !(expect_plus C), (expect_times C), (expect_minus C), !pick_centred, (expect_constant C).
      unfold variance_between, e; ring.
  Qed.

  Lemma variance_between_le u v : variance_between u v <= pick P (fun i => ‖u i ⊖ v i‖²).
  Proof.
    rewrite (expect_ext C _ (fun i => ‖u i ⊖ v i ⊖ zero‖²)) by (intros; f_equal; same_vector; ring).
    rewrite second_moment. generalize (squared_nonneg (centre P u ⊖ centre P v ⊖ zero)); lra.
  Qed.

  (** A rule about a sample follows from the same rule about the variance. *)
  Lemma by_variance (h e : sample M -> R) : draw M e = 0 -> (forall a, e a <= h a) -> 0 <= draw M h.
  Proof. intros <- H; apply (expect_monotone D); auto. Qed.
End Variances.

(** ** The draws of one step

    w 0, w 1, ... are the samples. "Known before draw t" is only scope: the term sees w through [first t]. *)
Definition holds (exactly : bool) x := if exactly then x = 0 else 0 <= x.

Section Draws.
  Context {P : Population} (M : Sampler P).
  Let D := draw_distribution M.
  Definition Draws := nat -> sample M.
  Definition all_valid (w : Draws) := forall k, valid M (w k).
  Definition push a (w : Draws) : Draws := fun k => match k with O => a | S k => w k end.
  Definition redrawn t a (w : Draws) : Draws := fun k => if (k =? t)%nat then a else w k.
  Fixpoint first t (w : Draws) : Draws :=
    match t with O => fun _ => some_sample M | S t => push (w O) (first t (fun k => w (S k))) end.
  Fixpoint draws d : Random Draws :=
    match d with O => surely (fun _ => some_sample M) | S d => a <- draw M ;; w <- draws d ;; surely (push a w) end.

  Lemma push_valid a w : valid M a -> all_valid w -> all_valid (push a w).
  Proof. intros Ha Hw [|k]; simpl; auto. Qed.
  Lemma draws_distribution d : distribution all_valid (draws d).
  Proof.
    induction d; [apply surely_distribution; intro; apply some_valid|].
    apply (bind_distribution D); intros a Ha. apply (bind_distribution IHd); intros w Hw.
    now apply surely_distribution, push_valid.
  Qed.

  Lemma holds_in_mean {A within r} (E : @distribution A within r) e h :
    (forall s, within s -> holds e (h s)) -> holds e (r h).
  Proof.
    destruct e; simpl; intros H; [rewrite (expect_ext E _ _ H); apply (expect_constant E) | now apply (expect_above E)].
  Qed.

  Lemma always d e {h} : (forall w, all_valid w -> holds e (h w)) -> holds e (draws d h).
  Proof. apply holds_in_mean, draws_distribution. Qed.

  Lemma on_average t later e {h : Draws -> sample M -> R} : (forall w, holds e (draw M (h w))) ->
    holds e (draws (t + S later) (fun w => h (first t w) (w t))).
  Proof.
    revert h; induction t; intros h H; cbn; unfold bind, surely; cbn.
    - rewrite (expect_ext D _ _ (fun a _ => expect_constant (draws_distribution later) _)); apply H.
    - apply (holds_in_mean D); intros a _. apply (IHt (fun w => h (push a w))); intros; apply H.
  Qed.

  Lemma unused_draws d later h : draws (d + later) (fun w => h (first d w)) = draws d h.
  Proof.
    revert h; induction d; intros h; [exact (expect_constant (draws_distribution later) (h (fun _ => some_sample M)))|].
    apply (expect_ext D); intros a _. apply (IHd (fun w => h (push a w))).
  Qed.

  Lemma in_expectation d later h bound : 0 <= draws (d + later) (fun w => bound - h (first d w)) -> draws d h <= bound.
  Proof.
    pose proof (draws_distribution (d + later)) as E. rewrite (expect_minus E), (expect_constant E), unused_draws; lra.
  Qed.
End Draws.
