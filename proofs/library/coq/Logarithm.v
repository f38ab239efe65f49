(* Taylor sums of the logarithm. The derivative of each remainder is a geometric tail. *)

Lemma increases_from_0 f d x : 0 <= x ->
  (forall t, 0 <= t <= x -> derivable_pt_lim f t (d t) /\ 0 <= d t) -> f 0 <= f x.
Proof.
  intros [X | <-] H; [| lra]. destruct (MVT_cor2 f d 0 x X) as (t & E & T); [apply H |].
  destruct (H t); [lra | nra].
Qed.
(* A function that is 0 at 0, with a derivative between 0 and t^m/c. *)
Lemma remainder_bounds f d m c x : 0 <= x -> 0 < c -> f 0 = 0 ->
  (forall t, 0 <= t <= x -> derivable_pt_lim f t (d t) /\ 0 <= d t <= pow x m / c) ->
  0 <= f x <= pow x m * x / c.
Proof.
  intros X C Z H. split.
  - rewrite <- Z. apply (increases_from_0 f d x X). intros t T. split; apply H, T.
  - enough (pow x m / c * 0 - f 0 <= pow x m / c * x - f x) by lra.
    set (b := pow x m / c) in *.
    apply (increases_from_0 (fun t => b * t - f t) (fun t => b - d t) x X). intros t T.
    destruct (H t T) as [D B]. split; [| lra].
    eapply derivative_equals; [apply (derivable_pt_lim_minus (fun t => b * t) f), D; differentiate |].
    cbv beta. ring.
Qed.
Lemma tail_bounds m t x c e : 0 <= t <= x -> 0 < c <= e -> 0 <= pow t m / e <= pow x m / c.
Proof.
  intros T C. pose proof (pow_le t m (proj1 T)). pose proof (pow_incr t x m T).
  assert (0 < / e) by (apply Rinv_0_lt_compat; lra).
  assert (/ e <= / c) by (apply Rinv_le_contravar; lra). unfold Rdiv. nra.
Qed.
Lemma add_power_term f d m t : derivable_pt_lim f t d ->
  derivable_pt_lim (fun x => f x + pow x (S m) / INR (S m)) t (d + pow t m).
Proof.
  intro D. apply (derivable_pt_lim_plus f (fun x => pow x (S m) / INR (S m))); [exact D |].
  assert (0 < INR (S m)) by (apply lt_0_INR; lia). set (c := INR (S m)) in *.
  unfold Rdiv. by_derivative. fold c. cbn [Nat.pred]. field. lra.
Qed.

Fixpoint log_terms n x := match n with O => 0 | S m => log_terms m x + pow x (S m) / INR (S m) end.
Lemma log_terms_slope n t : t < 1 -> derivable_pt_lim (log_terms n) t ((1 - pow t n) / (1 - t)).
Proof.
  intro T. induction n; eapply derivative_equals.
  - apply (derivable_pt_lim_const 0).
  - simpl. field. lra.
  - apply (add_power_term (log_terms n)), IHn.
  - simpl. field. lra.
Qed.
Lemma log_taylor_sum : STATEMENT.
Proof.
  intros n x N X0 X1. destruct (whole_nat n) as [m E]; [apply whole_IZR | lra |]. rewrite E.
  unfold sum. rewrite (how_many_nat _ _ m) by ring. rewrite <- S_INR, power_nat.
  assert (joined Rplus 0 (fun k => x ^ k / k) 1 m = log_terms m x) as ->.
  { clear. induction m; cbn [joined log_terms]; auto.
    now rewrite IHm, (Rplus_comm 1), <- S_INR, power_nat. }
  assert (Z : log_terms m 0 = 0) by (clear; induction m; cbn [log_terms pow]; lra).
  destruct (remainder_bounds (fun t => 0 - ln (1 - t) - log_terms m t) (fun t => pow t m / (1 - t))
    m (1 - x) x) as [A B]; try lra.
  - rewrite Z, !Rminus_0_r, ln_1. lra.
  - intros t T. split; [| apply tail_bounds; lra]. eapply derivative_equals.
    + apply (derivable_pt_lim_minus (fun t => 0 - ln (1 - t)) (log_terms m)), log_terms_slope;
        [differentiate | lra].
    + cbv beta. field. lra.
  - pose proof (pos_INR (S m)). cbn [pow]. unfold power_defined. repeat split; lra.
Qed.

Fixpoint odd_terms n x :=
  match n with O => 0 | S m => odd_terms m x + pow x (S (2 * m)) / INR (S (2 * m)) end.
Lemma odd_terms_slope n t : t * t < 1 ->
  derivable_pt_lim (odd_terms n) t ((1 - pow t (2 * n)) / (1 - t * t)).
Proof.
  intro T. induction n; eapply derivative_equals.
  - apply (derivable_pt_lim_const 0).
  - simpl. field. lra.
  - apply (add_power_term (odd_terms n)), IHn.
  - replace (2 * S n)%nat with (S (S (2 * n))) by lia. cbn [pow]. field. lra.
Qed.
Lemma odd_number m : 2 * INR m + 1 = INR (S (2 * m)).
Proof. rewrite S_INR, mult_INR. simpl. ring. Qed.
Lemma artanh_taylor_sum : STATEMENT.
Proof.
  intros n x N X0 X1. destruct (whole_nat n) as [m E]; [apply whole_IZR | lra |]. rewrite E.
  unfold sum. rewrite (how_many_nat _ _ m) by ring. rewrite odd_number, power_nat.
  assert (joined Rplus 0 (fun k => x ^ (2 * k + 1) / (2 * k + 1)) 0 m = odd_terms m x) as ->.
  { clear. induction m; cbn [joined odd_terms]; auto.
    now rewrite IHm, Rplus_0_l, odd_number, power_nat. }
  assert (Z : odd_terms m 0 = 0) by (clear; induction m; cbn [odd_terms pow]; lra).
  assert (0 < 1 - x * x) by nra.
  destruct (remainder_bounds (fun t => / 2 * (ln (1 + t) - ln (1 - t)) - odd_terms m t)
    (fun t => pow t (2 * m) / (1 - t * t)) (2 * m) (1 - x * x) x) as [A B]; try lra.
  - rewrite Z, Rplus_0_r, !Rminus_0_r. lra.
  - intros t T. split; [| apply tail_bounds; nra]. eapply derivative_equals.
    + apply (derivable_pt_lim_minus (fun t => / 2 * (ln (1 + t) - ln (1 - t))) (odd_terms m)),
        odd_terms_slope; [differentiate | nra].
    + cbv beta. field. repeat split; nra.
  - pose proof (pos_INR (S (2 * m))). cbn [pow]. unfold power_defined. repeat split; lra.
Qed.
