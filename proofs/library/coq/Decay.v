(* The error bounds of the limit lemmas tend to 0, and the logarithm is unbounded. *)

Lemma ln_unbounded c B N : 0 < c -> exists M, N <= M /\ forall x, M <= x -> B < c * ln x.
Proof.
  intro C. exists (Rmax N (exp (B / c) + 1)). split; [apply Rmax_l|]. intros x X.
  pose proof (Rmax_r N (exp (B / c) + 1)). replace B with (c * ln (exp (B / c))).
  - apply Rmult_lt_compat_l, ln_increasing; auto using exp_pos. lra.
  - rewrite ln_exp. field. lra.
Qed.
Lemma ln_monotone x y : 0 < x -> x <= y -> ln x <= ln y.
Proof. intros X [L| <-]; [left; now apply ln_increasing | lra]. Qed.
Lemma ln_below x : 0 < x -> ln x <= x.
Proof. intro X. pose proof (exp_ineq1_le (ln x)) as H. rewrite exp_ln in H; lra. Qed.
Lemma bound_decays C d q N eps : 1 <= N -> 0 < q <= 1 -> q < 1 \/ d < 0 -> 0 < eps ->
  exists M, N <= M /\ forall x, M <= x -> C * x ^ d * q ^ x < eps.
Proof.
  intros L Q D E.
  assert (exists c K, 0 < c /\ forall x, 1 <= x -> d * ln x + x * ln q <= K - c * ln x)
    as (c & K & P & H).
  { destruct (Rlt_dec q 1) as [U|U].
    - assert (ln q < 0) by (rewrite <- ln_1; now apply ln_increasing).
      set (m := Rabs d + 1). pose proof (Rle_abs d). pose proof (Rabs_pos d).
      set (r := - ln q / m). assert (0 < r) by (apply Rdiv_lt_0_compat; unfold m; lra).
      assert (ln q = - r * m) as -> by (unfold r, m; field; lra).
      exists 1, (- m * ln r). split; [lra|]. intros x X.
      assert (B : ln (r * x) <= r * x) by (apply ln_below; nra). rewrite ln_mult in B by lra.
      assert (0 <= ln x).
      { rewrite <- ln_1. destruct X as [X| <-]; [left; apply ln_increasing|]; lra. }
      unfold m. nra.
    - exists (- d), 0. replace q with 1 by lra. rewrite ln_1. split; intros; lra. }
  pose proof (Rabs_pos C). pose proof (Rle_abs C). set (delta := eps / (Rabs C + 1)).
  assert (0 < delta) by (apply Rdiv_lt_0_compat; lra).
  destruct (ln_unbounded c (K - ln delta) N P) as (M & ? & U). exists M. split; auto. intros x X.
  rewrite Rmult_assoc, !power_pos, <- exp_plus by lra. specialize (U x X). specialize (H x).
  assert (B : exp (d * ln x + x * ln q) < exp (ln delta)) by (apply exp_increasing; lra).
  rewrite exp_ln in B by auto. pose proof (exp_pos (d * ln x + x * ln q)).
  replace eps with (delta * (Rabs C + 1)) by (unfold delta; field; lra). nra.
Qed.
