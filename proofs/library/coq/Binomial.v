(* The library's lemmas on the binomial distribution. *)

Lemma binomial_linear : STATEMENT.
Proof.
  intros f1 f2 f3 f4 n p u0 u1 u2 u3 u4 H0 H1 H2. pose proof (binomial_trials n p H0 H1) as T.
  eassert (L : _) by (apply (expectation_linear (trials_law _ _ _ T) u0 u1 u2 u3 u4 f1 f2 f3 f4);
    [easy..| on_naturals H2]).
  guards.
Qed.

Lemma binomial_mean : STATEMENT.
Proof.
  intros n p H0 H1. pose proof (binomial_trials n p H0 H1) as T.
  conclude (trials_mean _ _ _ T).
Qed.

Lemma binomial_second_moment : STATEMENT.
Proof.
  intros n p H0 H1.
  conclude (binomial_square n p H0 H1).
Qed.

Lemma binomial_generating_function : STATEMENT.
Proof.
  intros n p z H0 H1 H2.
  conclude (binomial_power n p H0 H1 z).
Qed.

Lemma binomial_mass : STATEMENT.
Proof.
  intros n j p H0 H1 H2.
  conclude (binomial_point n p H0 H1 j).
Qed.

Lemma binomial_markov : STATEMENT.
Proof.
  intros n p t H0 H1 H2. pose proof (binomial_trials n p H0 H1) as T.
  conclude (markov (trials_law _ _ _ T) _ (trials_mean _ _ _ T) t).
Qed.

Lemma binomial_chebyshev : STATEMENT.
Proof.
  intros n p d H0 H1 H2. pose proof (binomial_trials n p H0 H1) as T.
  conclude (chebyshev (trials_law _ _ _ T) _ _ (trials_mean _ _ _ T) d (binomial_square n p H0 H1)).
Qed.

Lemma binomial_cantelli_upper : STATEMENT.
Proof.
  intros n p d t H0 H1 H2 T0. pose proof (binomial_trials n p H0 H1) as T.
  conclude (cantelli_upper (trials_law _ _ _ T) _ _ (trials_mean _ _ _ T) d t
    (binomial_square n p H0 H1)).
Qed.

Lemma binomial_cantelli_lower : STATEMENT.
Proof.
  intros n p d t H0 H1 H2 T0. pose proof (binomial_trials n p H0 H1) as T.
  conclude (cantelli_lower (trials_law _ _ _ T) _ _ (trials_mean _ _ _ T) d t
    (binomial_square n p H0 H1)).
Qed.

Lemma binomial_chernoff_upper : STATEMENT.
Proof.
  intros n p t d m H0 H1 H2 H3 H4. pose proof (binomial_trials n p H0 H1) as T.
  conclude (chernoff_upper (trials_law _ _ _ T) _ (trials_mean _ _ _ T) (trials_poisson T) t d m).
Qed.

Lemma binomial_chernoff_upper_strong : STATEMENT.
Proof.
  intros n p t d m H0 H1 H2 H3 H4. pose proof (binomial_trials n p H0 H1) as T.
  conclude (chernoff_upper_strong (trials_law _ _ _ T) _ (trials_poisson T) t d m).
Qed.

Lemma binomial_chernoff_lower : STATEMENT.
Proof.
  intros n p t d m H0 H1 H2 H3 H4. pose proof (binomial_trials n p H0 H1) as T.
  conclude (chernoff_lower (trials_law _ _ _ T) _ (trials_poisson T) t d m).
Qed.

Lemma binomial_chernoff_lower_strong : STATEMENT.
Proof.
  intros n p t d m H0 H1 H2 H3 H4. pose proof (binomial_trials n p H0 H1) as T.
  conclude (chernoff_lower_strong (trials_law _ _ _ T) _ (trials_poisson T) t d m).
Qed.

Lemma binomial_subsets : STATEMENT.
Proof.
  intros n j p H0 H1 H2.
  conclude (binomial_tail n p H0 H1 j).
Qed.

Lemma binomial_hoeffding_upper : STATEMENT.
Proof.
  intros n p t d H0 H1 H2 H3 H4. pose proof (binomial_trials n p H0 H1) as T.
  conclude (hoeffding_upper T t d).
Qed.

Lemma binomial_hoeffding_lower : STATEMENT.
Proof.
  intros n p t d H0 H1 H2 H3 H4. pose proof (binomial_trials n p H0 H1) as T.
  conclude (hoeffding_lower T t d).
Qed.

Lemma binomial_increasing : STATEMENT.
Proof.
  intros f n n2 p p2 H0 H1 H2 H3 H4.
  eassert (L : _) by (apply (binomial_order f n n2 p p2 1);
    [lra..| intros k K; specialize (H4 k K); lra]).
  unfold binomial_E in L. guards.
Qed.

Lemma binomial_decreasing : STATEMENT.
Proof.
  intros f n n2 p p2 H0 H1 H2 H3 H4.
  eassert (L : _) by (apply (binomial_order f n n2 p p2 (-1));
    [lra..| intros k K; specialize (H4 k K); lra]).
  unfold binomial_E in L. guards.
Qed.

Lemma binomial_reciprocal : STATEMENT.
Proof.
  intros n p H0 H1 H2.
  conclude (binomial_inverse n p H0 H1).
Qed.

Lemma binomial_theorem : STATEMENT.
Proof.
  intros n x y H0. destruct (natural_Z n H0) as [m E]. split; [guards | split; [guards|]].
  rewrite E, (sum_weighted (fun k => binomial (INR m) k * x ^ k) _ m _ (fun _ _ => eq_refl)).
  rewrite power_nat, Binomial.binomial. apply sum_eq. intros i I. unfold binomial.
  pose proof (pos_INR i). pose proof (le_INR _ _ I). repeat destruct Rle_dec; try lra.
  now rewrite <- minus_INR, !power_nat, !factorial_fact.
Qed.

Lemma restricted_sum (a b : Z) (g h : R -> R) m : 0 <= a ->
  (forall i, (i < m)%nat ->
    when (both (test (a <= INR i)) (test (INR i <= b))) (g (INR i)) 0 = h (INR i)) ->
  series false a (Rmin b (INR m - 1)) g = joined Rplus 0 h 0 m.
Proof.
  intro A. induction m; intro H.
  { apply series_empty. pose proof (Rmin_r b (INR 0 - 1)). simpl in *. lra. }
  cbn [joined]. rewrite Rplus_0_l, <- IHm, <- H, S_INR by auto. unfold both.
  rewrite (test_iff (_ /\ _) (a <= INR m <= b)) by now rewrite (test_nonzero (a <= _)),
    (test_nonzero (_ <= b)).
  replace (INR m + 1 - 1) with (INR m) by ring. destruct (Rle_lt_dec (INR m) b) as [B|B].
  - rewrite !Rmin_right by lra. destruct (Rle_lt_dec a (INR m)).
    + rewrite when_true by now apply test_nonzero. apply (series_last false); [|lra].
      unfold Rminus. auto using whole_INR with whole.
    + rewrite when_false, !series_empty; try apply test_false; lra.
  - apply whole_gap in B; auto using whole_INR with whole.
    rewrite when_false, !Rmin_left; try apply test_false; lra.
Qed.
Lemma binomial_weighted_sum : STATEMENT.
Proof.
  intros g f n a b p u H0 H1 A B H.
  enough (L : sum a b (fun k => g k) = u * binomial_E n p f) by (unfold binomial_E in L; guards).
  destruct (natural_Z n H0) as [m E]. unfold binomial_E, sum at 2.
  rewrite <- (Rmin_left b (INR (S m) - 1)), (how_many_nat 0 n (S m)) by (rewrite S_INR; lra).
  etransitivity; [apply (restricted_sum a b g
    (fun k => u * (binomial n k * p ^ k * (1 - p) ^ (n - k)) * f k) (S m) A)|].
  - intros i I. pose proof (pos_INR i). pose proof (le_INR i m ltac:(lia)).
    rewrite (INR_IZR_INZ i) in *. apply H. lra.
  - generalize (S m). intro l. induction l; cbn [joined]; rewrite ?IHl; ring.
Qed.

Lemma fair_symmetry n : forall f,
  independent (fun _ => / 2) n f = independent (fun _ => / 2) n (fun k => f (INR n - k)).
Proof.
  induction n; intro f; [rewrite !independent_start; f_equal; simpl; ring|].
  rewrite !independent_step, (IHn f), (IHn (fun k => f (k + 1))), S_INR, Rplus_comm.
  f_equal; (f_equal; [lra | apply weighted_ext; intro; f_equal; ring]).
Qed.
Lemma fair_half (n : Z) (P : R -> Prop) : n >= 0 -> (forall k, P k -> ~ P (n - k)) ->
  binomial_E n (/ 2) (fun k => indicator (P k)) <= 1 / 2.
Proof.
  intros [m ->]%natural_Z H. rewrite binomial_E_is.
  pose proof (independent_law _ m (probabilities_constant (/ 2) m ltac:(lra))) as D.
  pose proof (ex_monotone D (has_affine D 0 1 1 (own _ (fun k => indicator (P k)))
    (own _ (fun k => indicator (P (INR m - k))))) (ex_one _ _ _ D)) as L.
  rewrite <- (fair_symmetry m (fun k => indicator (P k))) in L. lapply L; [lra|].
  intros i _. specialize (H (INR i)). by_indicator; (tauto || lra).
Qed.
Lemma binomial_median_upper : STATEMENT.
Proof.
  intros n p t H0 H1 P T. pose proof (fair_half n (fun k => k >= t) H0 ltac:(intros; lra)) as F.
  assert (L : 1 * binomial_E n p (fun k => indicator (k >= t)) <=
    1 * binomial_E n (/ 2) (fun k => indicator (k >= t))).
  { apply binomial_order; intros; by_indicator; lra. }
  unfold binomial_E in *. guards.
Qed.
Lemma binomial_median_lower : STATEMENT.
Proof.
  intros n p t H0 H1 P T. pose proof (fair_half n (fun k => k <= t) H0 ltac:(intros; lra)) as F.
  assert (L : -1 * binomial_E n (/ 2) (fun k => indicator (k <= t)) <=
    -1 * binomial_E n p (fun k => indicator (k <= t))).
  { apply binomial_order; intros; by_indicator; lra. }
  unfold binomial_E in *. guards.
Qed.

Lemma binomial_as_trials : STATEMENT.
Proof.
  intros f n p H0 H1. enough (L : binomial_E n p f = poisson_binomial_E (fun _ => p) n f).
  - unfold binomial_E, poisson_binomial_E in L. guards.
  - destruct (natural_Z n H0) as [m ->]. now rewrite binomial_E_is, poisson_binomial_E_is.
Qed.

Lemma binomial_weighted_generating_function : STATEMENT.
Proof.
  intros n p z H0 H1 N Z.
  enough (L : binomial_E n p (fun k => k * z ^ k) = n * p * z * (1 - p + p * z) ^ (n - 1))
    by (unfold binomial_E in L; guards).
  destruct (natural_Z n H0) as [m E]. rewrite E, binomial_E_is. clear E N H0.
  assert (B : 0 < 1 - p + p * z) by (destruct (Req_dec p 0); [subst; lra | nra]).
  assert (Next : forall x k, 0 < x -> x ^ (k + 1) = x * x ^ k).
  { intros. rewrite !power_pos, Rmult_plus_distr_r, exp_plus, Rmult_1_l, exp_ln by auto. ring. }
  induction m; [rewrite independent_start; simpl; ring|].
  assert (G : independent (fun _ => p) m (fun k => z ^ k) = (1 - p + p * z) ^ (INR m - 1 + 1)).
  { rewrite independent_generating by auto. replace (INR m - 1 + 1) with (INR m) by ring.
    rewrite power_nat. clear. induction m; simpl; auto. rewrite IHm. ring. }
  rewrite independent_step, (finite_combination (independent_law _ m (probabilities_constant p m H1))
    (fun k => k * z ^ k) (fun k => z ^ k) 0 z z (fun k => (k + 1) * z ^ (k + 1))), IHm, G, S_INR.
  - replace (INR m + 1 - 1) with (INR m - 1 + 1) by ring. rewrite Next by auto. ring.
  - intros. rewrite Next by auto. ring.
Qed.
