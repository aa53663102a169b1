From Lyapunov Require Export Tables Sampling.

(** ** A mean over a table moves by 1/n of the change in the entry that is stored *)
Lemma sum_store {A} (h : nat -> A -> R) table i v n : sum n (fun j => h j (store table i v j))
  = sum n (fun j => h j (table j)) + if (i <? n)%nat then h i v - h i (table i) else 0.
Proof.
  induction n; [simpl; ring|]. cbn [sum]; rewrite IHn; unfold store.
  destruct (Nat.eqb_spec n i), (Nat.ltb_spec i n), (Nat.ltb_spec i (S n)); try lia; subst; ring.
Qed.

Section Storing.
  Context {n : nat} {rows : R} (Hrows : INR n = rows) {X : Space}.

  Lemma mean_store (h : nat -> X -> R) table i v : (i < n)%nat ->
    mean n (fun j => h j (store table i v j)) = mean n (fun j => h j (table j)) + 1 / rows * (h i v - h i (table i)).
  Proof.
    intros H; unfold mean; rewrite sum_store, <- Hrows. destruct (Nat.ltb_spec i n); [field; apply not_0_INR|]; lia.
  Qed.
  Lemma vmean_store table i (v : X) : (i < n)%nat ->
    vmean n (store table i v) = vmean n table ⊕ 1 / rows · (v ⊖ table i).
  Proof.
    intros H; apply dot_separates; intros w.
    rewrite dot_add, dot_scale, dot_subtract, !dot_vmean. now apply (mean_store (fun _ u => ⟨u, w⟩)).
  Qed.
  Lemma vmean_shifted (u : nat -> X) c : (0 < n)%nat -> vmean n (fun i => u i ⊖ c) = vmean n u ⊖ c.
  Proof.
    intros D%uniform_distribution; apply dot_separates; intros w. rewrite dot_subtract, !dot_vmean.
    rewrite <- (expect_constant D ⟨c, w⟩) at 1. rewrite <- (expect_minus D).
    apply (expect_ext D); intros; apply dot_subtract.
  Qed.

  (** Each entry is the one replaced with probability 1/n. *)
  Lemma spread_store (Hn : (0 < n)%nat) (table new target : nat -> X) :
    let spread table := mean n (fun i => ‖table i ⊖ target i‖²) in
    mean n (fun a => spread (store table a (new a))
                     - (spread table + 1 / rows * (‖new a ⊖ target a‖² - spread table))) = 0.
  Proof.
    intros spread. pose proof (uniform_distribution Hn) as D.
    rewrite <- (Rmult_0_r (1 / rows)), <- (less_its_mean D (fun i => ‖table i ⊖ target i‖²)), <- (expect_times D).
    apply (expect_ext D); intros a Ha.
    unfold spread, uniform; rewrite (mean_store (fun i u => ‖u ⊖ target i‖²)); auto; ring.
  Qed.
End Storing.
