(* Independent trials: the Poisson binomial distribution, and the binomial one as a special case. *)

Definition independent p n := weighted (fun i => success_mass p n (INR i)) n.
Definition are_probabilities (p : R -> R) n := forall i, (i < n)%nat -> 0 <= p (1 + INR i) <= 1.
Lemma success_mass_outside p n : forall k, k < 0 \/ INR n < k -> success_mass p n k = 0.
Proof.
  induction n; intros k K; [apply test_false; simpl in K; lra|]. rewrite S_INR in K.
  cbn [success_mass]. rewrite !IHn; lra.
Qed.
Lemma independent_start p f : independent p 0 f = f 0.
Proof. unfold independent, weighted. simpl. rewrite test_true; lra. Qed.
Lemma independent_step p n f (q := p (1 + INR n)) :
  independent p (S n) f = (1 - q) * independent p n f + q * independent p n (fun k => f (k + 1)).
Proof.
  unfold independent. rewrite <- weighted_linear.
  apply (weighted_step (fun _ => q)); intros; cbn [success_mass]; fold q; rewrite ?S_INR;
    try replace (INR _ + 1 - 1) with (INR i) by ring; try replace (INR _ + 1 - 1) with (INR n)
      by ring.
  - rewrite (success_mass_outside p n (_ - 1)); simpl; lra.
  - ring.
  - rewrite (success_mass_outside p n (_ + 1)); lra.
Qed.
Lemma independent_law p n : are_probabilities p n -> expectation (up_to n) always (independent p n).
Proof.
  intro P. apply weighted_expectation.
  - intro i. generalize (INR i). induction n; intro k; cbn [success_mass].
    + unfold test. destruct excluded_middle; lra.
    + pose proof (P n (le_n _)). assert (Q : are_probabilities p n) by (red; auto).
      pose proof (IHn Q k). pose proof (IHn Q (k - 1)). nra.
  - clear P. fold (independent p n). induction n; [apply independent_start|].
    rewrite independent_step, IHn. ring.
Qed.
Lemma probabilities_prefix p n N : are_probabilities p N -> (n <= N)%nat -> are_probabilities p n.
Proof. intros P L i I. apply P. lia. Qed.
Lemma independent_moments p n (M := joined Rplus 0 p 1 n) : are_probabilities p n ->
  independent p n (fun k => k) = M /\
  independent p n (fun k => k ^ 2) = M ^ 2 + joined Rplus 0 (fun i => p i * (1 - p i)) 1 n.
Proof.
  subst M. induction n; intro P; [rewrite !independent_start; simpl; rewrite square; lra|].
  apply (probabilities_prefix p n) in P; auto. destruct (IHn P) as [A B].
  pose proof (finite_combination (independent_law p n P) (fun k => k) (fun k => k ^ 2)) as C.
  rewrite !independent_step, (C 1 1 0 (fun k => k + 1)), (C 1 2 1 (fun k => (k + 1) ^ 2)), A, B;
    intros; cbn [joined]; rewrite ?square; lra.
Qed.
Lemma independent_generating p n z : z > 0 ->
  independent p n (fun k => z ^ k) = joined Rmult 1 (fun i => 1 - p i + p i * z) 1 n.
Proof.
  intro Z. induction n; [now rewrite independent_start, power_0|]. cbn [joined].
  rewrite independent_step, <- IHn. unfold independent.
  rewrite (weighted_ext _ _ (fun k => z ^ (k + 1)) (fun k => z * z ^ k + 0 * z ^ k)).
  { rewrite (weighted_linear _ _ z 0 (fun k => z ^ k) (fun k => z ^ k)). ring. }
  intro. rewrite !power_pos, Rmult_plus_distr_r, exp_plus, Rmult_1_l, exp_ln by auto. ring.
Qed.
Lemma independent_increment p n f g : (forall k, f (k + 1) = f k + g k) ->
  independent p (S n) f <= independent p n f + p (1 + INR n) * independent p n g.
Proof.
  intro H. rewrite independent_step. unfold independent.
  rewrite (weighted_ext _ _ (fun k => f (k + 1)) (fun k => 1 * f k + 1 * g k)), weighted_linear;
    [lra|].
  intro. rewrite H. ring.
Qed.
Lemma independent_trials p n : are_probabilities p n ->
  trials (independent p n) (INR n) (joined Rplus 0 p 1 n).
Proof.
  intro P. split; [now apply real_support, independent_law | split; [easy
    | now apply independent_moments] |].
  intros. apply (trials_generating (independent p) p n);
    eauto using independent_law, probabilities_prefix, independent_start, independent_increment.
Qed.
Lemma independent_subsets p n j B : are_probabilities p n ->
  (forall n, 1 <= B n 0%nat) -> (forall j, 0 <= B 0%nat (S j)) ->
  (forall m j, (m < n)%nat -> B m (S j) + p (1 + INR m) * B m j <= B (S m) (S j)) ->
  independent p n (fun k => indicator (k >= INR j)) <= B n j.
Proof.
  intros P **. apply (subsets_bound j _ (independent_law p n P) I).
  apply (trials_subsets (independent p) p n);
    eauto using independent_law, probabilities_prefix, independent_start, independent_increment.
Qed.
Lemma independent_increasing p q n N f : are_probabilities p n -> are_probabilities q N ->
  (forall i, (i < n)%nat -> p (1 + INR i) <= q (1 + INR i)) -> (n <= N)%nat ->
  (forall i, (i < N)%nat -> f (INR i) <= f (INR i + 1)) -> independent p n f <= independent q N f.
Proof.
  intros P Q U L.
  assert (Shift : forall m g, are_probabilities q m ->
    (forall i, (i < S m)%nat -> g (INR i) <= g (INR i + 1)) ->
    independent q m g <= independent q m (fun k => g (k + 1))).
  { intros m g R G. apply (ex_monotone (independent_law q m R) (own _ _) (own _ _)).
    intros. apply G. lia. }
  induction L as [|N L IH]; intro F.
  - revert f F. induction n; intros f F; [rewrite !independent_start; lra|].
    rewrite !independent_step. pose proof (P n (le_n _)). pose proof (U n (le_n _)).
    apply (probabilities_prefix _ n) in P, Q; auto. pose proof (Shift n f Q F).
    assert (independent p n f <= independent q n f) by auto.
    enough (independent p n (fun k => f (k + 1)) <= independent q n (fun k => f (k + 1))) by nra.
    apply IHn; auto. intros i I. rewrite <- S_INR. apply F. lia.
  - rewrite independent_step. pose proof (Q N (le_n _)).
    apply (probabilities_prefix _ N) in Q; auto.
    pose proof (Shift N f Q F). assert (independent p n f <= independent q N f) by auto. nra.
Qed.

(* The sums that a claim's E stands for. *)
Definition poisson_binomial_E p n (f : R -> R) := sum 0 n (fun k => successes k n p * f k).
Definition binomial_E n p (f : R -> R) :=
  sum 0 n (fun k => binomial n k * p ^ k * (1 - p) ^ (n - k) * f k).
Lemma how_many_INR n : how_many 1 (INR n) = n.
Proof. apply how_many_nat. ring. Qed.
Lemma poisson_binomial_E_is p n : poisson_binomial_E p (INR n) = independent p n.
Proof.
  apply FunctionalExtensionality.functional_extensionality. intro f. apply sum_weighted.
  intros. unfold successes. now rewrite how_many_INR.
Qed.
Lemma success_mass_constant p n : forall i,
  success_mass (fun _ => p) n (INR i) = choose (INR n) i * pow p i * pow (1 - p) (n - i).
Proof.
  induction n; intros [|i]; cbn [success_mass].
  - simpl. rewrite test_true; lra.
  - rewrite choose_absorb, test_false by now apply not_0_INR. simpl. lra.
  - rewrite IHn, success_mass_outside, !Nat.sub_0_r by (simpl; lra). simpl. ring.
  - replace (INR (S i) - 1) with (INR i) by (rewrite S_INR; ring).
    rewrite !IHn, (S_INR n), choose_pascal. cbn [Nat.sub].
    destruct (choose_natural n (S i)) as [[_ ->]|[L _]]; [cbn [pow]; ring|].
    replace (n - i)%nat with (S (n - S i)) by lia. cbn [pow]. ring.
Qed.
Lemma binomial_mass_is p n i : (i <= n)%nat ->
  binomial (INR n) (INR i) * p ^ INR i * (1 - p) ^ (INR n - INR i) = success_mass (fun _ => p) n
    (INR i).
Proof. intro. now rewrite success_mass_constant, binomial_choose, <- minus_INR, !power_nat. Qed.
Lemma binomial_E_is p n : binomial_E (INR n) p = independent (fun _ => p) n.
Proof.
  apply FunctionalExtensionality.functional_extensionality. intro f.
  apply sum_weighted, binomial_mass_is.
Qed.
Lemma probabilities_Z (p : R -> R) n :
  (forall i : Z, 1 <= i <= INR n -> 0 <= p i <= 1) -> are_probabilities p n.
Proof. refine (proj2 (every_index 1 (INR n) n (fun k => 0 <= p k <= 1) (whole_IZR 1) _)). ring. Qed.
Lemma probabilities_constant p n : 0 <= p <= 1 -> are_probabilities (fun _ => p) n.
Proof. now intros ? ? ?. Qed.

Section PoissonBinomial.
  Variables (p : R -> R) (n : Z).
  Hypotheses (N : n >= 0) (P : forall i : Z, 1 <= i <= n -> 0 <= p i <= 1).
  Ltac to_natural m :=
    destruct (natural_Z n N) as [m Eq]; generalize P; rewrite Eq, poisson_binomial_E_is;
    intros Q%probabilities_Z; unfold sum, prod; rewrite ?how_many_INR.
  Lemma poisson_binomial_trials : trials (poisson_binomial_E p n) n (sum 1 n p).
  Proof. to_natural m. now apply independent_trials. Qed.
  Lemma poisson_binomial_square : True /\
    poisson_binomial_E p n (fun k => k ^ 2) = sum 1 n p ^ 2 + sum 1 n (fun i => p i * (1 - p i)).
  Proof. to_natural m. split; [easy | now apply independent_moments]. Qed.
  Lemma poisson_binomial_power z : z > 0 ->
    poisson_binomial_E p n (fun k => z ^ k) = prod 1 n (fun i => 1 - p i + p i * z).
  Proof. to_natural m. apply independent_generating. Qed.
  Lemma poisson_binomial_extremes :
    poisson_binomial_E p n (fun k => indicator (k = 0)) = prod 1 n (fun i => 1 - p i) /\
    poisson_binomial_E p n (fun k => indicator (k = n)) = prod 1 n p.
  Proof.
    to_natural m. unfold independent. rewrite (weighted_mass _ m 0), weighted_mass by lia. clear.
    induction m as [|m [A B]]; [simpl; now rewrite test_true|]. cbn [success_mass joined].
    replace (INR (S m) - 1) with (INR m) by (rewrite S_INR; ring).
    rewrite A, B, !success_mass_outside; rewrite ?S_INR; simpl; lra.
  Qed.
  Lemma poisson_binomial_tail (j : Z) : j >= 0 ->
    poisson_binomial_E p n (fun k => indicator (k >= j)) <= sum 1 n p ^ j / factorial j.
  Proof.
    intros [i ->]%natural_Z. to_natural m. rewrite power_nat, factorial_fact.
    apply (independent_subsets p m i (fun n j => pow (joined Rplus 0 p 1 n) j / INR (fact j)) Q);
      try (intros; simpl; lra).
    intros l k L. pose proof (Q l L) as U. cbn [joined]. set (q := p _) in *.
    assert (T : 0 <= joined Rplus 0 p 1 l).
    { clear - Q L. induction l; simpl; [lra|]. pose proof (Q l ltac:(lia)).
      pose proof (IHl ltac:(lia)). lra. }
    set (x := joined _ _ _ _ _) in *.
    assert (B : pow x (S k) + INR (S k) * q * pow x k <= pow (x + q) (S k)).
    { clear - T U. induction k; [simpl; lra|]. rewrite (S_INR (S k)). cbn [pow] in *.
      assert (0 <= INR (S k) * q * q * pow x k) by (repeat apply Rmult_le_pos;
        auto using pos_INR, pow_le; lra).
      nra. }
    eapply Rle_trans, Rmult_le_compat_r, B; [|left; apply Rinv_0_lt_compat, INR_fact_lt_0].
    right. rewrite fact_simpl, mult_INR. field. split; [apply INR_fact_neq_0 | now apply not_0_INR].
  Qed.
End PoissonBinomial.
Lemma poisson_binomial_order (p q f : R -> R) (n N : Z) (s : R) : n >= 0 -> n <= N ->
  (forall i : Z, 1 <= i <= n -> 0 <= p i <= q i) -> (forall i : Z, 1 <= i <= N -> 0 <= q i <= 1) ->
  (forall k : Z, 0 <= k <= N - 1 -> s * f k <= s * f (k + 1)) ->
  s * poisson_binomial_E p n f <= s * poisson_binomial_E q N f.
Proof.
  intros A B. destruct (natural_Z n A) as [m Em], (natural_Z N ltac:(lra)) as [M EM].
  rewrite Em, EM in *. intros P Q%probabilities_Z F. apply INR_le in B.
  rewrite <- (every_index 1 (INR m) m (fun k => 0 <= p k <= q k)) in P by (auto with whole; ring).
  rewrite <- (every_index 0 (INR M - 1) M (fun k => s * f k <= s * f (k + 1))) in F
    by (auto with whole; ring).
  assert (Scale : forall r l, s * independent r l f = independent r l (fun k => s * f k + 0 * f k)).
  { intros. unfold independent. rewrite weighted_linear. ring. }
  rewrite !poisson_binomial_E_is, !Scale. apply independent_increasing; auto; intros i I.
  - pose proof (P i I). pose proof (Q i ltac:(lia)). lra.
  - now apply P.
  - apply F in I. rewrite Rplus_0_l in I. lra.
Qed.

Section Binomial.
  Variables (n : Z) (p : R).
  Hypotheses (N : n >= 0) (P : 0 <= p <= 1).
  Ltac to_natural m :=
    destruct (natural_Z n N) as [m Eq]; rewrite Eq, binomial_E_is;
    pose proof (probabilities_constant p m P) as Q.
  Lemma binomial_trials : trials (binomial_E n p) n (n * p).
  Proof. to_natural m. rewrite <- total_constant. now apply independent_trials. Qed.
  Lemma binomial_square : True /\ binomial_E n p (fun k => k ^ 2) = (n * p) ^ 2 + n * p * (1 - p).
  Proof.
    to_natural m. rewrite (proj2 (independent_moments _ m Q)), !total_constant.
    split; [easy | ring].
  Qed.
  Lemma binomial_power z : z > 0 -> binomial_E n p (fun k => z ^ k) = (1 - p + p * z) ^ n.
  Proof.
    intro. to_natural m. rewrite independent_generating, power_nat by auto. clear.
    induction m; simpl; auto. rewrite IHm. ring.
  Qed.
  Lemma binomial_point (j : Z) : 0 <= j <= n ->
    binomial_E n p (fun k => indicator (k = j)) = binomial n j * p ^ j * (1 - p) ^ (n - j).
  Proof.
    intro J. destruct (natural_Z j ltac:(lra)) as [i Ej]. revert J. rewrite Ej. to_natural m.
    intros [_ J%INR_le]. unfold independent. now rewrite weighted_mass, binomial_mass_is.
  Qed.
  Lemma binomial_tail (j : Z) : j >= 0 ->
    binomial_E n p (fun k => indicator (k >= j)) <= binomial n j * p ^ j.
  Proof.
    intros [i ->]%natural_Z. to_natural m. rewrite power_nat, binomial_choose.
    apply (independent_subsets _ m i (fun n j => choose (INR n) j * pow p j) Q); intros;
      [|rewrite choose_absorb | apply constant_subsets]; simpl; lra.
  Qed.
  Lemma binomial_inverse : p > 0 ->
    binomial_E n p (fun k => 1 / (k + 1)) = (1 - (1 - p) ^ (n + 1)) / ((n + 1) * p).
  Proof.
    intro Positive. to_natural m. rewrite <- S_INR, power_nat.
    destruct (ex_one _ _ _ (independent_law _ (S m) (probabilities_constant p _ P))) as [_ One].
    unfold independent, weighted in *. rewrite decomp_sum, success_mass_constant in One by lia.
    cbn [Nat.pred] in One. set (rest := sum_f_R0 _ m) in One.
    replace (1 - pow _ _) with rest by (cbn [choose pow Nat.sub] in *; lra).
    unfold rest, Rdiv at 2. rewrite Rmult_comm, scal_sum. apply sum_eq. intros i _.
    rewrite !success_mass_constant, choose_absorb, S_INR. cbn [pow Nat.sub].
    replace (INR m + 1 - 1) with (INR m) by ring. pose (pos_INR i). pose (pos_INR m). field. lra.
  Qed.
End Binomial.
Lemma binomial_order (f : R -> R) (n N : Z) p q s : 0 <= n <= N -> 0 <= p -> p <= q <= 1 ->
  (forall k : Z, 0 <= k <= N - 1 -> s * f k <= s * f (k + 1)) ->
  s * binomial_E n p f <= s * binomial_E N q f.
Proof.
  intros A P Q F. pose proof (poisson_binomial_order (fun _ => p) (fun _ => q) f n N s) as H.
  destruct (natural_Z n ltac:(lra)) as [m Em], (natural_Z N ltac:(lra)) as [M EM].
  rewrite Em, EM, !binomial_E_is, !poisson_binomial_E_is in *. apply H; auto; intros; lra.
Qed.
