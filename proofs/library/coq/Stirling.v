(* Stirling's formula with Robbins's bounds (American Mathematical Monthly 62, 1955). *)

Definition log_fact n := ln (INR (fact n)).
Lemma log_fact_step n : log_fact (S n) = ln (INR n + 1) + log_fact n.
Proof.
  unfold log_fact. rewrite fact_simpl, mult_INR, S_INR, ln_mult; auto using INR_fact_lt_0.
  pose (pos_INR n). lra.
Qed.
Lemma log_wallis_step n :
  ln (wallis (S (S n))) = ln (wallis n) + ln (INR n + 1) - ln (INR n + 2).
Proof.
  pose proof (f_equal ln (wallis_step n)) as W. pose (pos_INR n).
  rewrite !ln_mult in W; try apply moment_positive; lra.
Qed.
Lemma log_wallis_product n : ln (wallis n) + ln (wallis (S n)) = ln (PI / 2) - ln (INR n + 1).
Proof.
  induction n; [simpl; rewrite wallis_0, wallis_1, Rplus_0_l, ln_1; ring|].
  rewrite log_wallis_step, S_INR. replace (INR n + 1 + 1) with (INR n + 2); lra.
Qed.
Lemma log_wallis_even n :
  ln (wallis (2 * n)) = ln (PI / 2) + log_fact (2 * n) - 2 * log_fact n - 2 * INR n * ln 2.
Proof.
  induction n; [unfold log_fact; simpl; rewrite wallis_0, ln_1; ring|].
  replace (2 * S n)%nat with (S (S (2 * n))) by lia. pose (pos_INR n).
  rewrite log_wallis_step, IHn, !log_fact_step, !S_INR, mult_INR. change (INR 2) with 2.
  replace (2 * INR n + 1 + 1) with (2 * (INR n + 1)) by ring.
  replace (2 * INR n + 2) with (2 * (INR n + 1)) by ring. rewrite ln_mult by lra. ring.
Qed.

(* The logarithm of n! over Stirling's approximation. *)
Definition stirling_error n :=
  log_fact n - (INR n + / 2) * ln (INR n) + INR n - ln (2 * PI) / 2.
Lemma stirling_doubling n : (1 <= n)%nat ->
  0 <= 2 * stirling_error n - stirling_error (2 * n) <= / INR n.
Proof.
  intro N. pose proof (le_INR _ _ N : 1 <= INR n). pose proof PI_RGT_0.
  assert (D : forall k, ln (wallis (S k)) <= ln (wallis k)).
  { intro. apply ln_monotone, wallis_decreases. apply moment_positive. }
  pose proof (D (2 * n - 1)%nat) as A. pose proof (log_wallis_product (2 * n - 1)) as B.
  rewrite <- S_INR in B. replace (S (2 * n - 1)) with (2 * n)%nat in * by lia.
  pose proof (D (2 * n)%nat). pose proof (log_wallis_product (2 * n)) as C.
  pose proof (log_wallis_even n) as E. unfold stirling_error. rewrite mult_INR in *.
  change (INR 2) with 2 in *. assert (0 < / INR n) by (apply Rinv_0_lt_compat; lra).
  replace (2 * INR n + 1) with (2 * INR n * (1 + / INR n / 2)) in C by (field; lra).
  pose proof (exp_ineq1_le (ln (1 + / INR n / 2))) as L. rewrite exp_ln in L by lra.
  unfold Rdiv in *. rewrite !ln_mult, ?ln_Rinv in * by lra. lra.
Qed.

Lemma log_ratio_bounds y : 0 < y < 1 ->
  2 * y + 2 / 3 * y * y * y < ln (1 + y) - ln (1 - y) < 2 * y + 2 / 3 * y * y * y / (1 - y * y).
Proof.
  intro Y. split.
  - destruct (MVT_cor2 (fun x => ln (1 + x) - ln (1 - x) - 2 * x - 2 / 3 * x * x * x)
      (fun x => 2 * pow x 4 / (1 - x * x)) 0 y) as (x & E & X); [lra | |].
    + intros x X. by_derivative. field. repeat split; nra.
    + rewrite Rplus_0_r, !Rminus_0_r in E. pose proof (pow_lt x 4 (proj1 X)).
      assert (0 < 2 * pow x 4 / (1 - x * x) * y); [|lra].
      apply Rmult_lt_0_compat; [apply Rdiv_lt_0_compat|]; nra.
  - destruct (MVT_cor2 (fun x => 2 * x + 2 / 3 * x * x * x / (1 - x * x) - ln (1 + x) + ln (1 - x))
      (fun x => 4 / 3 * pow x 4 / pow (1 - x * x) 2) 0 y) as (x & E & X); [lra | |].
    + intros x X. by_derivative. unfold Rsqr. field. repeat split; nra.
    + rewrite Rplus_0_r, !Rminus_0_r in E. pose proof (pow_lt x 4 (proj1 X)).
      assert (0 < 4 / 3 * pow x 4 / pow (1 - x * x) 2 * y); [|lra].
      apply Rmult_lt_0_compat; [apply Rdiv_lt_0_compat, pow_lt|]; nra.
Qed.
Definition above n := stirling_error n - 1 / (12 * INR n).
Definition below n := stirling_error n - 1 / (12 * INR n + 1).
Lemma stirling_step n : (1 <= n)%nat -> above n < above (S n) /\ below (S n) < below n.
Proof.
  intro N. pose proof (le_INR _ _ N : 1 <= INR n). unfold above, below, stirling_error.
  rewrite log_fact_step, S_INR. set (x := INR n) in *. set (y := / (2 * x + 1)).
  assert (0 < y) by (apply Rinv_0_lt_compat; lra).
  assert (y * (2 * x + 1) = 1) by (apply Rinv_l; lra).
  destruct (log_ratio_bounds y) as [L U]; [nra|].
  replace (ln (1 + y) - ln (1 - y)) with (ln (x + 1) - ln x) in L, U.
  2: replace (1 + y) with ((x + 1) * (2 * y)) by lra; replace (1 - y) with (x * (2 * y)) by lra;
    rewrite !ln_mult; lra.
  apply (Rmult_lt_compat_l (x + / 2)) in L, U; try lra.
  replace ((x + / 2) * (2 * y + _)) with (1 + 1 / (12 * x) - 1 / (12 * (x + 1))) in U
    by (unfold y; field; repeat split; nra).
  set (gap := (24 * x - 23) / (3 * (2 * x + 1) * (2 * x + 1) * (12 * x + 1) * (12 * x + 13))).
  assert (0 < gap) by (apply Rdiv_lt_0_compat; repeat apply Rmult_lt_0_compat; lra).
  replace ((x + / 2) * (2 * y + _)) with (1 + gap + 1 / (12 * x + 1) - 1 / (12 * (x + 1) + 1)) in L
    by (unfold gap, y; field; lra).
  lra.
Qed.
Lemma stirling_monotone n m : (1 <= n <= m)%nat -> above n <= above m /\ below m <= below n.
Proof. intros [N M]. induction M; [lra|]. pose proof (stirling_step m ltac:(lia)). lra. Qed.
Lemma stirling_bounds n : (1 <= n)%nat -> above n < 0 < below n.
Proof.
  intro N. pose proof (stirling_step n N). enough (above (S n) <= 0 <= below (S n)) by lra.
  enough (E : forall eps, 0 < eps -> above (S n) <= 0 + eps /\ 0 <= below (S n) + eps).
  { split; apply le_epsilon, E. }
  intros eps E. destruct (beyond (/ eps)) as [k K]. set (m := (k + S n)%nat).
  specialize (K m ltac:(lia)). pose proof (le_INR 1 m ltac:(lia) : 1 <= INR m).
  apply Rinv_le_contravar in K; [rewrite Rinv_inv in K | now apply Rinv_0_lt_compat].
  pose proof (stirling_monotone (S n) m ltac:(lia)). pose proof (stirling_doubling m ltac:(lia)).
  pose proof (stirling_monotone m (2 * m) ltac:(lia)).
  assert (G : forall j, (m <= j)%nat -> 0 <= 1 / (12 * INR j) <= eps / 12 /\
    0 <= 1 / (12 * INR j + 1) <= eps / 12).
  { intros j J%le_INR. assert (forall x, 12 * INR m <= x -> 0 <= 1 / x <= eps / 12) as B.
    - intros x X. pose proof (Rinv_0_lt_compat x). apply Rinv_le_contravar in X as Y; [|lra].
      rewrite Rinv_mult in Y. lra.
    - split; apply B; lra. }
  pose proof (G m ltac:(lia)). pose proof (G (2 * m)%nat ltac:(lia)).
  pose proof (stirling_monotone m m ltac:(lia)).
  assert (1 / (12 * INR (2 * m) + 1) <= 1 / (12 * INR m + 1)).
  { pose proof (le_INR m (2 * m) ltac:(lia)). apply Rmult_le_compat_l, Rinv_le_contravar; lra. }
  unfold above, below in *. lra.
Qed.
Lemma stirling_form (n : Z) : n >= 1 -> exists m, (1 <= m)%nat /\ IZR n = INR m /\
  0 < sqrt (2 * PI * n) * (n / exp 1) ^ n /\
  factorial n = sqrt (2 * PI * n) * (n / exp 1) ^ n * exp (stirling_error m).
Proof.
  intro N. destruct (whole_nat n) as [m E]; [apply whole_IZR | lra |]. exists m. rewrite E in *.
  pose proof PI_RGT_0. pose proof (Rinv_0_lt_compat _ (exp_pos 1)).
  rewrite <- power_half, !power_pos, <- !exp_plus, factorial_fact by (unfold Rdiv; nra).
  repeat split; [apply INR_le; simpl; lra | apply exp_pos |].
  rewrite <- (exp_ln _ (INR_fact_lt_0 m)). f_equal. unfold stirling_error, log_fact, Rdiv.
  rewrite !ln_mult, ln_Rinv, ln_exp; auto using exp_pos; lra.
Qed.
Ltac stirling_guards :=
  pose proof PI_RGT_0; pose proof (exp_pos 1); repeat split;
  try (left; apply Rdiv_lt_0_compat; lra); try lra; try (apply Rmult_le_pos; lra).

Lemma stirling_lower : STATEMENT.
Proof.
  intros n N. destruct (stirling_form n N) as (m & [_ B]%stirling_bounds & E & P & ->).
  stirling_guards. apply Rmult_lt_compat_l, exp_increasing; auto. unfold below in B. rewrite E. lra.
Qed.
Lemma stirling_upper : STATEMENT.
Proof.
  intros n N. destruct (stirling_form n N) as (m & [B _]%stirling_bounds & E & P & ->).
  stirling_guards. apply Rmult_lt_compat_l, exp_increasing; auto. unfold above in B. rewrite E. lra.
Qed.
