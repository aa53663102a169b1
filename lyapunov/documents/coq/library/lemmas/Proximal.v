From Lyapunov Require Export Penalties Curvature.

(** ** Convex penalties *)
Section Proximal.
  Context {X : Space} {domain : X -> Prop} {h : X -> R} (Hh : convex_on domain h).

  (** Where a function f that lies below a parabola, plus h, is least, minus the gradient of f is a subgradient of h. *)
  Lemma optimality {f : X -> R} {x slope} curvature c : 0 <= c ->
    (forall y, f y - f x - ⟨slope, y ⊖ x⟩ <= curvature * ‖y ⊖ x‖²) ->
    minimises domain (fun y => c * h y + f y) x -> forall y, domain y -> 0 <= c * (h y - h x) + ⟨slope, y ⊖ x⟩.
  Proof.
    intros Hc upper [Hx least] y Hy. apply (slope_nonneg _ (curvature * ‖y ⊖ x‖²)); intros t Ht.
    destruct (Hh x y t Hx Hy) as [inside chord]; [lra|]. specialize (least _ inside).
    generalize (upper ((1 - t) · x ⊕ t · y)) (Rmult_le_compat_l _ _ _ Hc chord).
    replace ((1 - t) · x ⊕ t · y ⊖ x) with (t · (y ⊖ x)) by (same_vector; ring).
    generalize (y ⊖ x); intros d; expand; lra.
  Qed.

  Lemma optimum_subgradient {L f grad x} : smooth L f grad -> minimises domain (fun y => f y + h y) x ->
    forall y, domain y -> 0 <= h y - h x + ⟨grad x, y ⊖ x⟩.
  Proof.
    intros upper%smooth_upper [Hx least] y Hy. rewrite <- (Rmult_1_l (h y - h x)).
    apply (optimality (f := f) (L / 2)); auto; [lra | apply upper|]. split; auto.
    intros z Hz; generalize (least z Hz); lra.
  Qed.

  Context {prox : R -> X -> X} (Hprox : proximal_map domain h prox).
  Lemma prox_feasible eta v : 0 < eta -> domain (prox eta v).
  Proof. intros H; apply (Hprox eta v H). Qed.

  Lemma prox_subgradient eta v : 0 < eta -> forall y, domain y ->
    ⟨1 / eta · (v ⊖ prox eta v), y ⊖ prox eta v⟩ <= h y - h (prox eta v).
  Proof.
    intros Heta y Hy. pose proof (Hprox eta v Heta) as least. set (p := prox eta v) in *.
    assert (H : 0 <= eta * (h y - h p) + ⟨p ⊖ v, y ⊖ p⟩).
    { apply (optimality (f := fun x => ‖x ⊖ v‖² / 2) (1 / 2)); auto; [lra|]. intros z; bilinear; lra. }
    apply (Rmult_le_reg_l _ _ _ Heta). rewrite dot_scale, <- Rmult_assoc.
    replace (eta * (1 / eta)) with 1 by (field; lra). revert H; expand; lra.
  Qed.
End Proximal.
