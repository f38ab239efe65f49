(* Hoeffding's inequality for the mean of independent values 1 and -1. *)

Lemma exp_le x y : x <= y -> exp x <= exp y.
Proof. intros [H| ->]; [left; now apply exp_increasing | lra]. Qed.
Lemma nonincreasing f g h : 0 <= h ->
  (forall t, derivable_pt_lim f t (g t)) -> (forall t, 0 <= t -> g t <= 0) -> f h <= f 0.
Proof.
  intros [H| <-] D N; [|lra]. destruct (MVT_cor2 f g _ _ H (fun t _ => D t)) as (c & E & I).
  assert (g c <= 0) by (apply N; lra). nra.
Qed.
Lemma slope_eq f t a b : derivable_pt_lim f t a -> a = b -> derivable_pt_lim f t b.
Proof. now intros ? <-. Qed.
Ltac differentiate :=
  lazymatch goal with
  | |- derivable_pt_lim (fun _ => ?c) _ _ => apply (derivable_pt_lim_const c)
  | |- derivable_pt_lim (fun t => t) _ _ => apply derivable_pt_lim_id
  | |- derivable_pt_lim exp _ _ => apply derivable_pt_lim_exp
  | |- derivable_pt_lim (fun t => @?f t + @?g t) _ _ => apply (derivable_pt_lim_plus f g);
    differentiate
  | |- derivable_pt_lim (fun t => @?f t * @?g t) _ _ => apply (derivable_pt_lim_mult f g);
    differentiate
  | |- derivable_pt_lim (fun t => @?f t / @?g t) _ _ =>
      apply (derivable_pt_lim_div f g); [differentiate | differentiate |]
  | |- derivable_pt_lim (fun t => exp (@?f t)) _ _ => apply (derivable_pt_lim_comp f exp);
    differentiate
  end.

Lemma hoeffding_lemma p h : 0 <= p <= 1 -> 0 <= h ->
  p * exp (h * (2 - 2 * p)) + (1 - p) * exp (h * (- 2 * p)) <= exp (h * h / 2).
Proof.
  intros P H. set (a := fun t => p * exp (t * 2) + (1 - p)).
  assert (A : forall t, 0 < a t) by (intro t; unfold a; pose proof (exp_pos (t * 2)); nra).
  assert (L : forall t, 0 <= t -> 2 * p * exp (t * 2) <= (2 * p + t) * a t).
  { intros t T.
    assert (K : 2 * p * exp (t * 2) / a t + -1 * t <= 2 * p * exp (0 * 2) / a 0 + -1 * 0).
    - apply (nonincreasing (fun t => 2 * p * exp (t * 2) / a t + -1 * t)
        (fun t => - Rsqr ((p * exp (t * 2) - (1 - p)) / a t))); auto.
      + intro u. specialize (A u). unfold a in *. eapply slope_eq; [differentiate; lra|].
        unfold Rsqr. field. lra.
      + intros. apply Rge_le, Ropp_0_le_ge_contravar, Rle_0_sqr.
    - unfold a in K at 2. rewrite Rmult_0_l, exp_0 in K.
      replace (p * 1 + (1 - p)) with 1 in K by ring.
      specialize (A t). apply (Rmult_le_reg_r (/ a t)); [now apply Rinv_0_lt_compat|].
      rewrite (Rmult_assoc _ (a t)), Rinv_r; lra. }
  set (b := fun t => exp (t * (- 2 * p) + t * t * - / 2)).
  assert (K : a h * b h <= a 0 * b 0).
  { apply (nonincreasing (fun t => a t * b t)
      (fun t => (2 * p * exp (t * 2) - (2 * p + t) * a t) * b t)); auto.
    - intro. unfold a, b. eapply slope_eq; [differentiate | cbv beta; field].
    - intros t T%L. assert (0 < b t) by apply exp_pos. nra. }
  apply (Rmult_le_compat_r (exp (h * h / 2))) in K; [|left; apply exp_pos].
  unfold a, b in K. rewrite !Rmult_0_l, Rplus_0_l, exp_0, Rmult_assoc, <- exp_plus in K.
  replace (h * (- 2 * p) + h * h * - / 2 + h * h / 2) with (h * (- 2 * p)) in K by field.
  replace (h * (2 - 2 * p)) with (h * 2 + h * (- 2 * p)) by ring. rewrite exp_plus. lra.
Qed.

Definition sign_value (b : bool) : R := if b then 1 else -1.
Lemma chernoff_bound p n d s : 0 <= p <= 1 -> 0 <= d -> s = 1 \/ s = -1 ->
  probability (independent n (coin p))
    (fun l => INR n * d <= s * (total l sign_value - INR n * (2 * p - 1)))
  <= exp (- INR n * (d * d) / 2).
Proof.
  intros P H Sign. pose proof (distribution_coin p P) as C.
  set (f := fun b => exp (d * (s * (sign_value b - (2 * p - 1)))) * exp (- (d * d))).
  apply Rle_trans with (independent n (coin p) (fun l => product l f)).
  - apply (distribution_independent C). intros l [<- _].
    assert (product l f = exp
      (d * (s * (total l sign_value - INR (length l) * (2 * p - 1)) - INR (length l) * d))) as ->.
    { induction l; cbn [product total length]; [rewrite <- exp_0 at 1; f_equal; simpl; ring|].
      rewrite IHl, S_INR. unfold f. rewrite <- !exp_plus. f_equal. ring. }
    case_tests; [|left; apply exp_pos]. rewrite <- exp_0 at 1. apply exp_le, Rmult_le_pos; lra.
  - rewrite (independent_product C).
    replace (exp (- INR n * (d * d) / 2)) with ((exp (d * d / 2) * exp (- (d * d))) ^ n)
      by (rewrite <- power_nat, <- exp_plus, power_exp; f_equal; field).
    apply pow_incr. split.
    { apply (mean_ge_const C). intros. left. apply Rmult_lt_0_compat; apply exp_pos. }
    unfold coin, f. rewrite <- !(Rmult_assoc _ (exp _)), <- Rmult_plus_distr_r.
    apply Rmult_le_compat_r; [left; apply exp_pos|]. unfold sign_value. destruct Sign as [-> | ->].
    + eapply Rle_trans, (hoeffding_lemma p); auto. right. do 3 f_equal; ring.
    + eapply Rle_trans, (hoeffding_lemma (1 - p)); try lra. right. rewrite Rplus_comm.
      f_equal; (apply f_equal2; [|f_equal]); ring.
Qed.

Theorem hoeffding samples past i value d : whole samples -> 1 <= samples -> -1 <= value <= 1 ->
  0 <= d ->
  probability (sampled_estimate samples past i value) (fun e => d <= Rabs (e - value))
  <= 2 * exp (- samples * (d * d) / 2).
Proof.
  intros W N V H. destruct (whole_nat samples W) as [n ->]; [lra|].
  assert (P : 0 <= (1 + value) / 2 <= 1) by lra.
  pose proof (distribution_independent (distribution_coin _ P) n) as D.
  rewrite double. eapply Rle_trans, Rplus_le_compat;
    [| apply (chernoff_bound _ n d 1 P) | apply (chernoff_bound _ n d (-1) P)]; auto.
  unfold probability, sampled_estimate, draw, pure. rewrite to_nat_INR, <- (mean_plus D).
  apply D. intros l _. fold sign_value. set (m := total l sign_value / INR n).
  replace (total l sign_value) with (m * INR n) by (unfold m; field; lra).
  case_tests; try lra. exfalso. unfold Rabs in *. destruct Rcase_abs; nra.
Qed.
