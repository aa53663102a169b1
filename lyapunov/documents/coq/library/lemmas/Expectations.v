From Lyapunov Require Export Spaces Runs Means Coins Vectors.

(** ** The laws of expectation

    [distribution within r] says that r is a probability distribution whose values satisfy [within]. *)
Record distribution {A} (within : A -> Prop) (r : Random A) : Prop := {
  expect_linear : forall c d a b h, (forall s, h s = c * a s + d * b s) -> r h = c * r a + d * r b;
  expect_monotone : forall a b, (forall s, within s -> a s <= b s) -> r a <= r b;
  expect_constant : forall c, r (fun _ => c) = c }.
Arguments expect_linear {A within r}. Arguments expect_monotone {A within r}. Arguments expect_constant {A within r}.

Section Laws.
  Context {A} {within : A -> Prop} {r : Random A} (D : distribution within r).
  Lemma expect_ext a b : (forall s, within s -> a s = b s) -> r a = r b.
  Proof. intros H; apply Rle_antisym; apply (expect_monotone D); intros s Hs; rewrite (H s Hs); apply Rle_refl. Qed.
  Lemma expect_plus a b : r (fun s => a s + b s) = r a + r b.
  Proof. rewrite (expect_linear D 1 1 a b); intros; ring. Qed.
  Lemma expect_minus a b : r (fun s => a s - b s) = r a - r b.
  Proof. rewrite (expect_linear D 1 (-1) a b); intros; ring. Qed.
  Lemma expect_times c a : r (fun s => c * a s) = c * r a.
  Proof. rewrite (expect_linear D c 0 a a); intros; ring. Qed.
  Lemma expect_above c h : (forall s, within s -> c <= h s) -> c <= r h.
  Proof. intros H; rewrite <- (expect_constant D c); now apply (expect_monotone D). Qed.
  Lemma expect_below c h : (forall s, within s -> h s <= c) -> r h <= c.
  Proof. intros H; rewrite <- (expect_constant D c); now apply (expect_monotone D). Qed.
  Lemma expect_affine c d a h : (forall s, within s -> h s <= c * a s + d) -> r h <= c * r a + d.
  Proof.
    intros H. rewrite <- expect_times, <- (expect_constant D d), <- expect_plus; now apply (expect_monotone D).
  Qed.
  Lemma expect_scaled c a h : (forall s, within s -> h s <= c * a s) -> r h <= c * r a.
  Proof. intros H. rewrite <- expect_times; now apply (expect_monotone D). Qed.
  Lemma less_its_mean h : r (fun s => r h - h s) = 0.
  Proof. rewrite expect_minus, (expect_constant D); now apply Rminus_diag_eq. Qed.
End Laws.

Lemma surely_distribution {A} (within : A -> Prop) a : within a -> distribution within (surely a).
Proof. unfold surely; split; auto. Qed.

Lemma bind_distribution {A B} {before : A -> Prop} {within : B -> Prop} {r rest} :
  distribution before r -> (forall a, before a -> distribution within (rest a)) -> distribution within (bind r rest).
Proof.
  intros D H; unfold bind; split.
  - intros c d a b h E. rewrite <- (expect_linear D c d _ _ _ (fun _ => eq_refl)).
    apply (expect_ext D); intros s Hs; now apply (expect_linear (H s Hs)).
  - intros a b E. apply (expect_monotone D); intros s Hs; now apply (expect_monotone (H s Hs)).
  - intros c. rewrite <- (expect_constant D c) at 1.
    apply (expect_ext D); intros s Hs; apply (expect_constant (H s Hs)).
Qed.

Lemma coin_distribution p : 0 <= p <= 1 -> distribution (fun _ => True) (coin p).
Proof.
  intros Hp; unfold coin; split.
  - intros c d a b h E; rewrite !E; ring.
  - intros a b E; generalize (E true I) (E false I); nra.
  - intros; ring.
Qed.

Lemma run_distribution {A} {within : A -> Prop} {step} : (forall s, within s -> distribution within (step s)) ->
  forall k s, within s -> distribution within (run k step s).
Proof.
  intros H; induction k; intros s Hs; [now apply surely_distribution | exact (bind_distribution (H s Hs) IHk)].
Qed.

Lemma sum_linear n c d a b h : (forall i, h i = c * a i + d * b i) -> sum n h = c * sum n a + d * sum n b.
Proof. intros H; induction n; simpl; [|rewrite IHn, H]; ring. Qed.
Lemma sum_monotone n a b : (forall i, (i < n)%nat -> a i <= b i) -> sum n a <= sum n b.
Proof. induction n; simpl; intros H; [apply Rle_refl | apply Rplus_le_compat; auto]. Qed.
Lemma sum_constant n c : sum n (fun _ => c) = INR n * c.
Proof. induction n; [simpl; ring | rewrite S_INR; simpl; rewrite IHn; ring]. Qed.
Lemma dot_vsum {X : Space} n (u : nat -> X) v : ⟨vsum n u, v⟩ = sum n (fun i => ⟨u i, v⟩).
Proof. induction n; simpl; [apply dot_zero | now rewrite dot_add, IHn]. Qed.
Lemma dot_vmean {X : Space} n (u : nat -> X) v : ⟨vmean n u, v⟩ = mean n (fun i => ⟨u i, v⟩).
Proof. unfold vmean; now rewrite dot_scale, dot_vsum. Qed.

Lemma uniform_distribution {n} : (0 < n)%nat -> distribution (fun i => (i < n)%nat) (uniform n).
Proof.
  intros Hn%lt_0_INR; unfold uniform, mean; split.
  - intros c d a b h E; rewrite (sum_linear n c d a b h E); ring.
  - intros a b E; apply Rmult_le_compat_l; [left; now apply Rinv_0_lt_compat | now apply sum_monotone].
  - intros c; rewrite sum_constant; field; lra.
Qed.
