(* The sum of 1 / k^2, by Daners's proof (Mathematics Magazine 85, 2012). *)

Lemma second_moment_0 : moment 2 0 = PI / 2 * (PI * PI / 12).
Proof.
  destruct (moments_mean_value 3 2 0 0 0 0 0 0 0 _ _ (fun x => derivable_pt_lim_pow x 3))
    as (x & _ & E). simpl in E. lra.
Qed.
Lemma second_moment_step n (m := INR n + 2) :
  2 * wallis (S (S n)) + m * m * moment 2 (S (S n)) = m * (INR n + 1) * moment 2 n.
Proof.
  destruct (moments_mean_value 2 0 (S (S n)) (m * m) 2 (S (S n)) (- (m * (INR n + 1))) 2 n
    (fun x => 2 * x * pow (cos x) (S (S n)) + m * x * x * sin x * pow (cos x) (S n))
    (fun x => (2 + m * m * x * x) * pow (cos x) (S (S n)) - m * (INR n + 1) * x * x * pow (cos x)
      n))
    as (x & _ & E).
  - intro x. by_derivative. unfold m. rewrite !S_INR. cbn [pow Nat.pred]. ring [(sin_squared x)].
  - rewrite cos_PI2, sin_0 in E. cbn [pow] in E. unfold wallis. lra.
Qed.
Lemma second_moment_small n : moment 2 n <= 9 * (wallis n - wallis (S (S n))).
Proof.
  destruct (moments_sign 9 0 n (-9) 0 (S (S n)) (-1) 2 n) as (x & X & [C _] & E). cbn [pow] in E.
  pose proof PI_4. destruct (sin_bound x 0) as [S _]; try lra.
  unfold sin_approx, sin_term in S. simpl in S. assert (x * x <= 4) by nra.
  assert (x <= 3 * sin x) by nra. pose proof (sin_squared x). pose proof (pow_lt _ n C).
  assert (0 <= pow (cos x) n * (9 - 9 * cos x * cos x - x * x)) by (apply Rmult_le_pos; nra).
  unfold wallis. nra.
Qed.
Lemma basel_remainder n : joined Rplus 0 (fun k => 1 / k ^ 2) 1 n =
  PI ^ 2 / 6 - 2 * (moment 2 (2 * n) / wallis (2 * n)).
Proof.
  assert (Square : forall x, x ^ 2 = x * x) by (intro; rewrite power_Z; simpl; ring).
  induction n.
  - simpl. rewrite second_moment_0, wallis_0, Square. field. apply PI_neq0.
  - cbn [joined]. rewrite IHn, !Square. replace (2 * S n)%nat with (S (S (2 * n))) by lia.
    pose proof (wallis_step (2 * n)) as W. pose proof (second_moment_step (2 * n)) as M.
    cbv zeta in M. rewrite mult_INR in W, M. change (INR 2) with 2 in *.
    pose proof (pos_INR n). pose proof (moment_positive 0 (S (S (2 * n))) : 0 < wallis _).
    set (w := wallis (S _)) in *. set (b := moment 2 (S _)) in *. set (x := INR n) in *.
    replace (wallis _) with ((2 * x + 2) * w / (2 * x + 1)) by (rewrite W; field; lra).
    replace (moment _ _) with
      ((2 * w + (2 * x + 2) * (2 * x + 2) * b) / ((2 * x + 2) * (2 * x + 1)))
      by (rewrite M; field; lra).
    field. lra.
Qed.

Lemma basel : STATEMENT.
Proof.
  apply converges_to. intros eps E. destruct (beyond (9 / eps)) as [m K]. exists m. intros n N%K.
  unfold R_dist. rewrite basel_remainder. pose proof (second_moment_small (2 * n)) as B.
  pose proof (wallis_step (2 * n)) as W. rewrite mult_INR in W. change (INR 2) with 2 in W.
  pose proof (moment_positive 0 (2 * n) : 0 < wallis _) as P. pose proof (pos_INR n).
  pose proof (Rdiv_lt_0_compat _ _ (moment_positive 2 (2 * n)) P). set (r := _ / wallis _) in *.
  replace (moment _ _) with (r * wallis (2 * n)) in B by (unfold r; field; lra).
  assert (r * (2 * INR n + 2) <= 9) by (apply (Rmult_le_reg_r _ _ _ P); nra).
  assert (9 / eps * eps = 9) by (field; lra). assert (2 * r < eps) by nra. split_Rabs; lra.
Qed.
