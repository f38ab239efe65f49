(* Wallis's integrals, of the powers of cos from 0 to pi / 2. *)

Definition moment i n := integral 0 (PI / 2) (fun x => pow x i * pow (cos x) n).
Definition wallis := moment 0.
Lemma moment_antiderivative i n : exists g, moment i n = g (PI / 2) - g 0 /\
  forall x, 0 <= x <= PI / 2 -> derivable_pt_lim g x (pow x i * pow (cos x) n).
Proof.
  set (f := fun x => pow x i * pow (cos x) n). pose proof PI2_RGT_0.
  destruct (antiderivative_exists 0 (PI / 2) f) as [g G].
  - exists f. intros x _. split; auto. apply derivable_continuous_pt. eexists.
    unfold derivable_pt_abs, f. differentiate.
  - exists g. split; [now apply integral_is|]. intros x X. apply G, between_ordered; lra.
Qed.
(* A combination of three moments exceeds the increment of h by a value of the difference. *)
Lemma moments_mean_value u i l v j m w k n h d : (forall x, derivable_pt_lim h x (d x)) ->
  exists x, 0 < x < PI / 2 /\
    u * moment i l + v * moment j m + w * moment k n - (h (PI / 2) - h 0) = PI / 2 *
    (u * (pow x i * pow (cos x) l) + v * (pow x j * pow (cos x) m) + w * (pow x k * pow (cos x) n)
      - d x).
Proof.
  intro H. destruct (moment_antiderivative i l) as (p & -> & P),
    (moment_antiderivative j m) as (q & -> & Q), (moment_antiderivative k n) as (r & -> & S).
  edestruct (MVT_cor2 (fun x => u * p x + v * q x + w * r x - h x)
    (fun x => u * (pow x i * pow (cos x) l) + v * (pow x j * pow (cos x) m) +
      w * (pow x k * pow (cos x) n) - d x) _ _ PI2_RGT_0) as (x & E & X).
  - intros x X. by_derivative. ring.
  - exists x. split; auto. lra.
Qed.
Lemma moments_sign u i l v j m w k n : exists x, 0 < x < PI / 2 /\ 0 < cos x <= 1 /\
  u * moment i l + v * moment j m + w * moment k n = PI / 2 *
  (u * (pow x i * pow (cos x) l) + v * (pow x j * pow (cos x) m) + w * (pow x k * pow (cos x) n)).
Proof.
  destruct (moments_mean_value u i l v j m w k n _ _ (derivable_pt_lim_const 0)) as (x & X & E).
  exists x. unfold fct_cte in E. repeat split; try apply COS_bound; try apply cos_gt_0; lra.
Qed.
Lemma sin_squared x : sin x * sin x = 1 - cos x * cos x.
Proof. apply sin2. Qed.

Lemma moment_positive i n : 0 < moment i n.
Proof.
  destruct (moments_sign 1 i n 0 0 0 0 0 0) as (x & [X ?] & [C _] & E).
  pose proof (Rmult_lt_0_compat _ _ (pow_lt _ i X) (pow_lt _ n C)). nra.
Qed.
Lemma wallis_decreases n : wallis (S n) <= wallis n.
Proof.
  destruct (moments_sign 1 0 n (-1) 0 (S n) 0 0 0) as (x & X & C & E). cbn [pow] in E.
  pose proof (pow_lt _ n (proj1 C)). assert (0 <= pow (cos x) n * (1 - cos x)) by nra.
  unfold wallis. nra.
Qed.
Lemma wallis_0 : wallis 0 = PI / 2.
Proof.
  destruct (moments_sign 1 0 0 0 0 0 0 0 0) as (x & _ & _ & E). simpl in E. unfold wallis. lra.
Qed.
Lemma wallis_1 : wallis 1 = 1.
Proof.
  destruct (moments_mean_value 1 0 1 0 0 0 0 0 0 _ _ derivable_pt_lim_sin) as (x & _ & E).
  rewrite sin_PI2, sin_0 in E. simpl in E. unfold wallis. lra.
Qed.
Lemma wallis_step n : (INR n + 2) * wallis (S (S n)) = (INR n + 1) * wallis n.
Proof.
  destruct (moments_mean_value (INR n + 2) 0 (S (S n)) (- (INR n + 1)) 0 n 0 0 0
    (fun x => sin x * pow (cos x) (S n))
    (fun x => (INR n + 2) * pow (cos x) (S (S n)) - (INR n + 1) * pow (cos x) n)) as (x & _ & E).
  - intro x. by_derivative. rewrite S_INR. cbn [pow Nat.pred]. ring [(sin_squared x)].
  - rewrite cos_PI2, sin_0 in E. cbn [pow] in E. unfold wallis. lra.
Qed.
