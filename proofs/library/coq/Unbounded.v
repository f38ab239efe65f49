(* Distributions with an infinite support: the Poisson and the geometric one. *)

Section Mass.
  Variables (m : R -> R) (a : Z).
  Definition converges f := summable a (fun k => m k * f k).
  Definition limit_E f := series_sum a (fun k => m k * f k).
  Lemma has_limit f l : Un_cv (partial (fun k => m k * f k) a) l -> converges f /\ limit_E f = l.
  Proof. intro H. split; [now exists l | now apply series_sum_is]. Qed.
  Lemma limit_of f : converges f -> Un_cv (partial (fun k => m k * f k) a) (limit_E f).
  Proof. intro. now apply summable_limit, test_positive. Qed.
  Hypothesis Low : a >= 0.
  Lemma limit_expectation : (forall i, a <= INR i -> 0 <= m (INR i)) ->
    converges (fun _ => 1) /\ limit_E (fun _ => 1) = 1 ->
    expectation (fun i => a <= INR i) converges limit_E.
  Proof.
    intros P One. destruct (natural_Z a Low) as [b B].
    assert (At : forall (Q : R -> Prop) n, (forall i, a <= INR i -> Q (INR i)) -> Q (a + INR n)).
    { intros Q n H. rewrite B, <- plus_INR in *. apply H, le_INR. lia. }
    split; auto.
    - intros u v f g F%limit_of G%limit_of. apply has_limit.
      refine (Un_cv_ext _ _ _ _ (CV_plus _ _ _ _ (CV_mult _ _ _ _ (constant_limit u) F)
        (CV_mult _ _ _ _ (constant_limit v) G))).
      intro n. induction n; simpl in *; lra.
    - intros f F%limit_of H. refine (Rle_cv_lim _ (constant_limit 0) F). intro n.
      induction n; simpl; [lra|]. apply Rplus_le_le_0_compat; auto.
      apply (At (fun k => 0 <= m k * f k)). auto using Rmult_le_pos.
    - intros f g G H. apply test_positive, (series_comparison _ (fun k => m k * g k) a a);
        [|now apply test_positive].
      intros k K. destruct (natural_Z k ltac:(lra)) as [i I]. rewrite I in *.
      rewrite Rabs_mult, (Rabs_pos_eq (m _)); auto using Rmult_le_compat_l.
  Qed.
  Lemma limit_point (j : Z) : a <= j ->
    converges (fun k => indicator (k = j)) /\ limit_E (fun k => indicator (k = j)) = m j.
  Proof.
    intro J. destruct (whole_nat (j - a)) as [i I]; [unfold Rminus; auto with whole | lra |].
    replace (IZR j) with (a + INR i) by lra. apply has_limit. intros eps E. exists (S i).
    intros n L.
    enough (partial (fun k => m k * indicator (k = a + INR i)) a n = if le_dec n i then 0 else m (a
      + INR i))
      as -> by (destruct le_dec; [lia | now rewrite R_dist_eq]).
    clear. induction n; [easy|]. cbn [joined]. rewrite IHn. repeat destruct le_dec; by_indicator;
      try (apply Rplus_eq_reg_l, INR_eq in H; subst); try lia; try ring.
    destruct H. do 2 f_equal. lia.
  Qed.
End Mass.
Lemma growth_summable {support ok E} (D : expectation support ok E) f u0 u1 u2 z :
  ok (fun k => k ^ 2) -> ok (fun k => z ^ k) ->
  (forall i, support i -> Rabs (f (INR i)) <= u0 + u1 * INR i ^ 2 + u2 * z ^ INR i) -> ok f.
Proof.
  intros A B H. eapply (ex_dominated _ _ _ D).
  - apply (has_affine D u0 u1 u2 (conj A eq_refl) (conj B eq_refl)).
  - intros i I%H. cbv beta. lra.
Qed.

Section Poisson.
  Variable c : R.
  Hypothesis C : c >= 0.
  Definition poisson_mass_at k := exp (- c) * c ^ k / factorial k.
  Notation has f v := (converges poisson_mass_at 0 f /\ limit_E poisson_mass_at 0 f = v).
  Lemma poisson_powers f z : (forall i, f (INR i) = pow z i) -> has f (exp (c * (z - 1))).
  Proof.
    intro F. apply has_limit. destruct (exponential_series (c * z)) as [S%summable_limit V].
    rewrite V in S. replace (c * (z - 1)) with (- c + c * z) by ring. rewrite exp_plus.
    refine (Un_cv_ext _ _ _ _ (CV_mult _ _ _ _ (constant_limit _) S)). intro n.
    induction n; simpl; [ring|]. rewrite <- IHn, Rplus_0_l, F. unfold poisson_mass_at.
    rewrite !power_nat, Rpow_mult_distr. lra.
  Qed.
  Lemma poisson_law : expectation (fun i => 0 <= INR i) (converges poisson_mass_at 0) (limit_E
    poisson_mass_at 0).
  Proof.
    apply limit_expectation; [lra | |].
    - intros i _. unfold poisson_mass_at. rewrite power_nat, factorial_fact.
      repeat apply Rmult_le_pos; [left; apply exp_pos | apply pow_le; lra |].
      left. apply Rinv_0_lt_compat, INR_fact_lt_0.
    - destruct (poisson_powers (fun _ => 1) 1) as [O ->]; [intro; now rewrite pow1|].
      now rewrite Rminus_diag_eq, Rmult_0_r, exp_0.
  Qed.
  (* Stein's identity: E(X f(X - 1)) = c E(f(X)). *)
  Lemma poisson_shift f g v w : has f v -> w = c * v -> (forall k, g k = k * f (k - 1)) -> has g w.
  Proof.
    intros [F%limit_of <-] -> G. apply has_limit, (CV_shift _ 1).
    refine (Un_cv_ext _ _ _ _ (CV_mult _ _ _ _ (constant_limit c) F)). intro n. rewrite Nat.add_1_r.
    induction n; [simpl; rewrite G; ring|]. cbn [joined] in *.
    rewrite <- IHn, !Rplus_0_l, (G (INR _)).
    unfold poisson_mass_at. rewrite !power_nat, !factorial_fact, fact_simpl, mult_INR, S_INR.
    replace (INR n + 1 - 1) with (INR n) by ring. cbn [pow]. field. pose (pos_INR n).
    split; [apply INR_fact_neq_0 | lra].
  Qed.
  Lemma poisson_first : has (fun k => k) c.
  Proof. apply (poisson_shift _ _ _ _ (ex_one _ _ _ poisson_law)); intros; ring. Qed.
  Lemma poisson_square : has (fun k => k ^ 2) (c ^ 2 + c).
  Proof.
    apply (poisson_shift _ _ _ _ (has_affine poisson_law 1 1 0 poisson_first poisson_first));
      intros; rewrite square; ring.
  Qed.
  Lemma poisson_power z : z > 0 -> has (fun k => z ^ k) (exp (c * (z - 1))).
  Proof. intro. apply poisson_powers, power_nat. Qed.
  Lemma poisson_exponential l : converges poisson_mass_at 0 (fun k => exp (l * k)) /\
    limit_E poisson_mass_at 0 (fun k => exp (l * k)) <= exp (c * (exp l - 1)).
  Proof.
    destruct (poisson_powers (fun k => exp (l * k)) (exp l)); [|split; [easy | lra]].
    intro. now rewrite <- power_nat, power_exp, Rmult_comm.
  Qed.
  Lemma poisson_tail (j : Z) : j >= 0 ->
    converges poisson_mass_at 0 (fun k => indicator (k >= j)) /\
    limit_E poisson_mass_at 0 (fun k => indicator (k >= j)) <= c ^ j / factorial j.
  Proof.
    intros [i ->]%natural_Z. rewrite power_nat, factorial_fact.
    enough (has (fun k => choose k i) (pow c i / INR (fact i))) as [O V]
      by (apply (subsets_bound i _ poisson_law O); lra).
    induction i; [replace (_ / _) with 1 by (simpl; lra); apply poisson_law|]. pose (pos_INR i).
    apply (poisson_shift _ _ _ _ (has_affine poisson_law 0 (/ (INR i + 1)) 0 IHi IHi)).
    - rewrite fact_simpl, mult_INR, S_INR. simpl. field. split; [apply INR_fact_neq_0 | lra].
    - intro. rewrite choose_absorb. field. lra.
  Qed.
End Poisson.

Section Geometric.
  Variable p : R.
  Hypothesis P : 0 < p <= 1.
  Definition geometric_mass_at k := p * (1 - p) ^ (k - 1).
  Notation has f v := (converges geometric_mass_at 1 f /\ limit_E geometric_mass_at 1 f = v).
  Lemma geometric_mass_is n : geometric_mass_at (1 + INR n) = p * pow (1 - p) n.
  Proof. unfold geometric_mass_at. rewrite <- power_nat. do 2 f_equal. ring. Qed.
  Lemma geometric_powers f z : z > 0 -> z * (1 - p) < 1 -> (forall i, f (INR i) = pow z i) ->
    has f (p * z / (1 - (1 - p) * z)).
  Proof.
    intros Z L F. apply has_limit, (CV_shift _ 1).
    assert (A : Rabs ((1 - p) * z) < 1) by (rewrite Rabs_pos_eq; nra).
    refine (Un_cv_ext _ _ _ _ (CV_mult _ _ _ _ (constant_limit (p * z)) (GP_infinite _ A))).
    intro n. rewrite Nat.add_1_r.
    assert (T : forall i, geometric_mass_at (1 + INR i) * f (1 + INR i) = p * z * (1 * pow ((1 - p)
      * z) i)).
    { intro. rewrite geometric_mass_is, Rplus_comm, <- S_INR, F, Rpow_mult_distr. simpl. ring. }
    induction n; cbn [sum_f_R0 joined] in *; rewrite <- ?IHn, T; ring.
  Qed.
  Lemma geometric_law :
    expectation (fun i => 1 <= INR i) (converges geometric_mass_at 1) (limit_E geometric_mass_at 1).
  Proof.
    apply limit_expectation; [lra | |].
    - intros [|i] I; [simpl in I; lra|]. rewrite S_INR, Rplus_comm, geometric_mass_is.
      apply Rmult_le_pos, pow_le; lra.
    - destruct (geometric_powers (fun _ => 1) 1) as [O ->]; try lra; [intro; now rewrite pow1|].
      split; auto. field. lra.
  Qed.
  Lemma geometric_power z : z > 0 -> z * (1 - p) < 1 ->
    has (fun k => z ^ k) (p * z / (1 - (1 - p) * z)).
  Proof. intros. apply geometric_powers; auto using power_nat. Qed.
  (* After a first failure, the distribution starts again. *)
  Lemma geometric_renewal f v : has (fun k => f (k + 1)) v -> has f (p * f 1 + (1 - p) * v).
  Proof.
    intros [F%limit_of <-]. apply has_limit, (CV_shift _ 1).
    refine (Un_cv_ext _ _ _ _ (CV_plus _ _ _ _ (constant_limit _) (CV_mult _ _ _ _ (constant_limit
      _) F))).
    intro n. rewrite Nat.add_1_r.
    induction n; cbn [joined] in *; rewrite <- ?IHn, !geometric_mass_is.
    - simpl. rewrite Rplus_0_r. ring.
    - rewrite S_INR, Rplus_assoc. simpl. ring.
  Qed.
  Lemma geometric_quadratic f : (forall i, 0 <= f (INR i) <= INR i * INR i) ->
    converges geometric_mass_at 1 f.
  Proof.
    intro H. pose proof (geometric_power (1 + p) ltac:(lra) ltac:(nra)) as G.
    eapply (ex_dominated _ _ _ geometric_law);
      [apply (has_affine geometric_law 0 (2 / (p * p)) 0 G G)|].
    intros i _. cbv beta. rewrite power_nat, Rabs_pos_eq by apply H.
    assert (B : 1 + INR i * p + INR i * (INR i - 1) * p * p / 2 <= pow (1 + p) i).
    { clear - P. induction i; [simpl; lra|]. rewrite S_INR. cbn [pow].
      assert (0 <= INR i * (INR i - 1)) by (destruct i; [simpl; lra | rewrite S_INR;
        pose (pos_INR i); nra]).
      assert (0 <= INR i * (INR i - 1) * pow p 3) by (apply Rmult_le_pos, pow_le; lra). nra. }
    assert (0 <= INR i * p * (2 - p)) by (pose (pos_INR i); repeat apply Rmult_le_pos; lra).
    eapply Rle_trans; [apply H|]. apply (Rmult_le_reg_r (p * p)); [nra|].
    replace ((_ + _) * (p * p)) with (2 * pow (1 + p) i) by (field; lra). lra.
  Qed.
  Lemma geometric_first : has (fun k => k) (1 / p).
  Proof.
    assert (O : converges geometric_mass_at 1 (fun k => k)).
    { apply geometric_quadratic. intros [|i]; [simpl; lra|]. rewrite S_INR. pose (pos_INR i). nra. }
    pose proof (conj O (eq_refl (limit_E geometric_mass_at 1 (fun k => k)))) as H. split; auto.
    edestruct (geometric_renewal (fun k => k)) as [_ V].
    - apply (has_combination geometric_law 1 1 0 _ _ H H eq_refl). intros. ring.
    - apply (Rmult_eq_reg_l p); [|lra]. replace (p * (1 / p)) with 1 by (field; lra). lra.
  Qed.
  Lemma geometric_square : has (fun k => k ^ 2) ((1 / p) ^ 2 + (1 - p) / p ^ 2).
  Proof.
    assert (O : converges geometric_mass_at 1 (fun k => k ^ 2)).
    { apply geometric_quadratic. intro. rewrite square. nra. }
    pose proof (conj O (eq_refl (limit_E geometric_mass_at 1 (fun k => k ^ 2)))) as H. split; auto.
    edestruct (geometric_renewal (fun k => k ^ 2)) as [_ V].
    - apply (has_combination geometric_law 1 2 1 _ _ geometric_first H eq_refl). intros.
      rewrite !square. ring.
    - set (x := limit_E _ _ _) in *. rewrite !square in *. apply (Rmult_eq_reg_l p); [|lra].
      replace (p * x) with (1 + (1 - p) * 2 * (1 / p)) by lra. field. lra.
  Qed.
  Lemma geometric_survival (j : Z) : j >= 1 ->
    has (fun k => indicator (k >= j)) ((1 - p) ^ (j - 1)).
  Proof.
    intro J. destruct (whole_nat (j - 1)) as [i I]; [unfold Rminus; auto with whole | lra |].
    rewrite I, power_nat. replace (IZR j) with (INR i + 1) by lra. clear J I. induction i.
    - pose proof (ex_one _ _ _ geometric_law) as H.
      apply (has_combination geometric_law 1 0 0 _ _ H H); intros; by_indicator; simpl in *; lra.
    - rewrite S_INR. pose (pos_INR i).
      edestruct (geometric_renewal (fun k => indicator (k >= INR i + 1 + 1))) as [O ->].
      + apply (has_combination geometric_law 0 1 0 _ _ IHi IHi eq_refl). intros. by_indicator; lra.
      + split; auto. by_indicator; simpl; lra.
  Qed.
End Geometric.
