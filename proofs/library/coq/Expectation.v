(* Expectations on the natural numbers in `support`, and the tail bounds that follow from moments.
   `ok f` says that the expectation E f exists. *)

Record expectation (support : nat -> Prop) (ok : (R -> R) -> Prop) (E : (R -> R) -> R) : Prop := {
  ex_one : ok (fun _ => 1) /\ E (fun _ => 1) = 1;
  ex_linear : forall u v f g, ok f -> ok g ->
    ok (fun k => u * f k + v * g k) /\ E (fun k => u * f k + v * g k) = u * E f + v * E g;
  ex_positive : forall f, ok f -> (forall i, support i -> 0 <= f (INR i)) -> 0 <= E f;
  ex_dominated : forall f g, ok g -> (forall i, support i -> Rabs (f (INR i)) <= g (INR i)) -> ok f
}.
Lemma square x : x ^ 2 = x * x.
Proof. rewrite power_Z. simpl. ring. Qed.
Lemma exp_monotone x y : x <= y -> exp x <= exp y.
Proof. intros [L| ->]; [left; now apply exp_increasing | lra]. Qed.
Notation indicator P := (when (test P) 1 0).
Lemma indicator_cases (P : Prop) : P /\ indicator P = 1 \/ ~ P /\ indicator P = 0.
Proof. unfold when, test. destruct excluded_middle, Req_EM_T; auto; exfalso; lra. Qed.
Ltac by_indicator :=
  repeat match goal with |- context [indicator ?P] =>
    destruct (indicator_cases P) as [[? ->]|[? ->]] end.

Lemma ln_rational_bound d : 0 <= d -> d * d / (2 + 2 * d / 3) <= (1 + d) * ln (1 + d) - d.
Proof.
  intros [D| <-]; [|rewrite Rplus_0_r, ln_1; lra].
  destruct (MVT_cor2 (fun x => ln (1 + x) - x * (6 + 5 * x) / ((6 + 2 * x) * (1 + x)))
    (fun x => pow x 3 / pow ((3 + x) * (1 + x)) 2) 0 d D) as (x & E & X).
  - intros x X. by_derivative. unfold Rsqr. field. lra.
  - rewrite Rplus_0_r, ln_1 in E.
    assert (0 < pow x 3 / pow ((3 + x) * (1 + x)) 2) by (apply Rdiv_lt_0_compat; apply pow_lt; nra).
    replace (d * d / _) with ((1 + d) * (d * (6 + 5 * d) / ((6 + 2 * d) * (1 + d))) - d)
      by (field; lra).
    apply Rplus_le_compat_r, Rmult_le_compat_l; nra.
Qed.
Lemma exp_quadratic_bound d : 0 <= d -> exp (- d) <= 1 - d + d * d / 2.
Proof.
  intro D. pose proof (taylor_below 1 d) as T. unfold E1 in T. simpl in T.
  apply (Rmult_le_reg_r _ _ _ (exp_pos d)). rewrite <- exp_plus, Rplus_opp_l, exp_0.
  eapply Rle_trans, Rmult_le_compat_l, T; [|nra].
  pose proof (pow_le d 3 D). pose proof (pow_le d 4 D). pose proof (pow_le d 5 D). lra.
Qed.

Section Expectation.
  Context {support : nat -> Prop} {ok : (R -> R) -> Prop} {E : (R -> R) -> R}.
  Hypothesis D : expectation support ok E.
  Notation has f v := (ok f /\ E f = v).
  Lemma has_affine {f g u v} a b c :
    has f u -> has g v -> has (fun k => a * 1 + 1 * (b * f k + c * g k)) (a + b * u + c * v).
  Proof.
    intros [F <-] [G <-].
    destruct (ex_one _ _ _ D) as [O I], (ex_linear _ _ _ D b c f g F G) as [H V].
    destruct (ex_linear _ _ _ D a 1 _ _ O H) as [? ->]. split; auto. rewrite I, V. ring.
  Qed.
  Lemma ex_monotone {f g u v} : has f u -> has g v ->
    (forall i, support i -> f (INR i) <= g (INR i)) -> u <= v.
  Proof.
    intros F G H. destruct (has_affine 0 (-1) 1 F G) as [O V].
    apply (ex_positive _ _ _ D) in O; [lra|]. intros i I%H. lra.
  Qed.
  Lemma has_combination {f g u v} a b c h w : has f u -> has g v -> w = a + b * u + c * v ->
    (forall i, support i -> h (INR i) = a + b * f (INR i) + c * g (INR i)) -> has h w.
  Proof.
    intros F G -> H. pose proof (has_affine a b c F G) as A. set (e := fun k => a * 1 + _) in A.
    assert (O : ok (fun k => h k - e k)).
    { eapply (ex_dominated _ _ _ D); [apply (has_affine 0 0 0 F G)|].
      intros i ->%H. unfold e. split_Rabs; lra. }
    assert (K : ok h).
    { replace h with (fun k => 1 * (h k - e k) + 1 * e k); [now apply (ex_linear _ _ _ D)|].
      apply FunctionalExtensionality.functional_extensionality. intro. ring. }
    split; auto. apply Rle_antisym; [apply (ex_monotone (conj K eq_refl) A)
      | apply (ex_monotone A (conj K eq_refl))]; intros i ->%H; unfold e; lra.
  Qed.
  Lemma indicator_ok P : ok (fun k => indicator (P k)).
  Proof.
    apply (ex_dominated _ _ _ D _ _ (proj1 (ex_one _ _ _ D))). intros.
    by_indicator; split_Rabs; lra.
  Qed.
  Lemma expectation_linear u0 u1 u2 u3 u4 f1 f2 f3 f4 : ok f1 -> ok f2 -> ok f3 -> ok f4 ->
    (forall i, support i ->
      u0 + u1 * f1 (INR i) + u2 * f2 (INR i) + u3 * f3 (INR i) + u4 * f4 (INR i) >= 0) ->
    u0 + u1 * E f1 + u2 * E f2 + u3 * E f3 + u4 * E f4 >= 0.
  Proof.
    intros F1 F2 F3 F4 H.
    enough (0 + - u1 * E f1 + - u2 * E f2 <= u0 + u3 * E f3 + u4 * E f4) by lra.
    apply (ex_monotone (has_affine 0 (- u1) (- u2) (conj F1 eq_refl) (conj F2 eq_refl))
      (has_affine u0 u3 u4 (conj F3 eq_refl) (conj F4 eq_refl))).
    intros i I%H. cbv beta. lra.
  Qed.
  (* Markov's inequality for a function f that is at least c on the event P. *)
  Lemma event_bound (P : R -> Prop) f c B : ok f -> 0 < c -> E f <= c * B ->
    (forall i, support i -> 0 <= f (INR i) /\ (P (INR i) -> c <= f (INR i))) ->
    ok (fun k => indicator (P k)) /\ E (fun k => indicator (P k)) <= B.
  Proof.
    intros F C U H. pose proof (indicator_ok P) as I. split; auto.
    enough (0 + c * E (fun k => indicator (P k)) + 0 * E f <= E f) by nra.
    apply (ex_monotone (has_affine 0 c 0 (conj I eq_refl) (conj F eq_refl)) (conj F eq_refl)).
    intros i [? K]%H. cbv beta.
    by_indicator; [specialize (K H1)|]; lra.
  Qed.
  Lemma exponential_bound (P : R -> Prop) l t A B :
    ok (fun k => exp (l * k)) /\ E (fun k => exp (l * k)) <= exp A -> A - l * t <= B ->
    (forall k, P k -> l * t <= l * k) ->
    ok (fun k => indicator (P k)) /\ E (fun k => indicator (P k)) <= exp B.
  Proof.
    intros [F U] L H. apply (event_bound P _ (exp (l * t)) _ F (exp_pos _)).
    - rewrite <- exp_plus. eapply Rle_trans, exp_monotone; [apply U | lra].
    - split; [left; apply exp_pos | auto using exp_monotone].
  Qed.

  Variables (M V : R).
  Hypothesis Mean : has (fun k => k) M.
  Lemma mean_nonnegative : 0 <= M.
  Proof. rewrite <- (proj2 Mean). apply (ex_positive _ _ _ D); auto using pos_INR. apply Mean. Qed.
  Lemma markov t : t > 0 -> ok (fun k => indicator (k >= t)) /\
    E (fun k => indicator (k >= t)) <= M / t.
  Proof.
    intro T. apply (event_bound _ _ t _ (proj1 Mean) T); [rewrite (proj2 Mean); right; field; lra|].
    split; [apply pos_INR | lra].
  Qed.
  Lemma chebyshev d : has (fun k => k ^ 2) (M ^ 2 + V) -> d > 0 ->
    ok (fun k => indicator (Rabs (k - M) >= d)) /\
    E (fun k => indicator (Rabs (k - M) >= d)) <= V / d ^ 2.
  Proof.
    intros Second P. destruct (has_combination (M * M) (- 2 * M) 1 (fun k => (k - M) * (k - M)) V
      Mean Second) as [O W]; try (intros; rewrite square; ring).
    apply (event_bound _ _ (d * d) _ O); [nra | rewrite W, square; right; field; lra |].
    intros i _. split; [apply Rle_0_sqr | split_Rabs; nra].
  Qed.
  Lemma cantelli s (P : R -> Prop) d : has (fun k => k ^ 2) (M ^ 2 + V) -> s = 1 \/ s = -1 ->
    d > 0 -> (forall k, P k -> d <= s * (k - M)) -> V + d ^ 2 <> 0 /\
    ok (fun k => indicator (P k)) /\ E (fun k => indicator (P k)) <= V / (V + d ^ 2).
  Proof.
    intros Second S Positive H.
    assert (K : forall u, has (fun k => (s * (k - M) + u) * (s * (k - M) + u)) (V + u * u)).
    { intro u. apply (has_combination ((u - s * M) * (u - s * M)) (2 * s * (u - s * M)) 1 _ _
        Mean Second); intros; rewrite square; destruct S as [-> | ->]; ring. }
    assert (0 <= V + 0 * 0).
    { destruct (K 0) as [O <-]. apply (ex_positive _ _ _ D _ O). intros. apply Rle_0_sqr. }
    assert (0 <= V / d) by (pose proof (Rinv_0_lt_compat d Positive); unfold Rdiv; nra).
    rewrite square. split; [nra|]. destruct (K (V / d)) as [O W].
    apply (event_bound _ _ ((d + V / d) * (d + V / d)) _ O); [nra | |].
    - rewrite W. right. field. split; nra.
    - intros i _. split; [apply Rle_0_sqr|]. intros I%H. apply Rmult_le_compat; lra.
  Qed.
  Lemma cantelli_upper d t : has (fun k => k ^ 2) (M ^ 2 + V) -> d > 0 -> t >= M + d ->
    V + d ^ 2 <> 0 /\ ok (fun k => indicator (k >= t)) /\
    E (fun k => indicator (k >= t)) <= V / (V + d ^ 2).
  Proof. intros. apply (cantelli 1); auto. intros. lra. Qed.
  Lemma cantelli_lower d t : has (fun k => k ^ 2) (M ^ 2 + V) -> d > 0 -> t <= M - d ->
    V + d ^ 2 <> 0 /\ ok (fun k => indicator (k <= t)) /\
    E (fun k => indicator (k <= t)) <= V / (V + d ^ 2).
  Proof. intros. apply (cantelli (-1)); auto. intros. lra. Qed.

  Hypothesis Generating : forall l,
    ok (fun k => exp (l * k)) /\ E (fun k => exp (l * k)) <= exp (M * (exp l - 1)).
  Lemma chernoff_upper_strong t d m : d >= 0 -> m >= M -> t >= (1 + d) * m ->
    ok (fun k => indicator (k >= t)) /\
    E (fun k => indicator (k >= t)) <= exp (m * (d - (1 + d) * ln (1 + d))).
  Proof.
    intros. assert (0 <= ln (1 + d)) by (rewrite <- ln_1; apply ln_monotone; lra).
    eapply (exponential_bound _ (ln (1 + d)) t); [apply Generating | rewrite exp_ln | intros]; nra.
  Qed.
  Lemma chernoff_upper t d m : d >= 0 -> m >= M -> t >= (1 + d) * m ->
    ok (fun k => indicator (k >= t)) /\
    E (fun k => indicator (k >= t)) <= exp (- d ^ 2 * m / (2 + 2 * d / 3)).
  Proof.
    intros. destruct (chernoff_upper_strong t d m) as [O U]; auto. split; auto.
    eapply Rle_trans, exp_monotone; [apply U|]. pose proof mean_nonnegative.
    pose proof (ln_rational_bound d ltac:(lra)). rewrite square. unfold Rdiv in *. nra.
  Qed.
  Lemma chernoff_lower_strong t d m : 0 <= d < 1 -> 0 <= m <= M -> t <= (1 - d) * m ->
    ok (fun k => indicator (k <= t)) /\
    E (fun k => indicator (k <= t)) <= exp (- m * (d + (1 - d) * ln (1 - d))).
  Proof.
    intros. assert (ln (1 - d) <= 0) by (rewrite <- ln_1; apply ln_monotone; lra).
    eapply (exponential_bound _ (ln (1 - d)) t); [apply Generating | rewrite exp_ln | intros]; nra.
  Qed.
  Lemma chernoff_lower t d m : d >= 0 -> 0 <= m <= M -> t <= (1 - d) * m ->
    ok (fun k => indicator (k <= t)) /\ E (fun k => indicator (k <= t)) <= exp (- d ^ 2 * m / 2).
  Proof.
    intros. eapply (exponential_bound _ (- d) t); [apply Generating | | intros; nra].
    pose proof (exp_quadratic_bound d ltac:(lra)).
    pose proof (exp_monotone (- d) 0 ltac:(lra)) as U.
    rewrite exp_0 in U. rewrite square. assert (M * (exp (- d) - 1) <= m * (exp (- d) - 1)) by nra.
    nra.
  Qed.
End Expectation.

(* The binomial coefficient as a polynomial in x. *)
Fixpoint choose x j := match j with O => 1 | S i => choose x i * (x - INR i) / (INR i + 1) end.
Lemma choose_pascal x j : choose (x + 1) (S j) = choose x (S j) + choose x j.
Proof.
  induction j; [simpl; field|]. pose (pos_INR j).
  change (choose (x + 1) (S (S j))) with (choose (x + 1) (S j) * (x + 1 - INR (S j)) / (INR (S j) +
    1)).
  rewrite IHj. cbn [choose]. rewrite S_INR. field. lra.
Qed.
Lemma choose_absorb x j : choose x (S j) = x * choose (x - 1) j / (INR j + 1).
Proof.
  pose (pos_INR j). replace x with (x - 1 + 1) at 1 by ring. rewrite choose_pascal. simpl. field.
  lra.
Qed.
Lemma choose_natural n : forall j, (n < j)%nat /\ choose (INR n) j = 0 \/ (j <= n)%nat /\
  1 <= choose (INR n) j.
Proof.
  induction n; (intros [|j]; [right; simpl; split; [lia | lra]|]).
  - left. rewrite choose_absorb. simpl. split; [lia | lra].
  - rewrite S_INR, choose_pascal. destruct (IHn j) as [[]|[]], (IHn (S j)) as [[]|[]];
      try lia; [left | right | right]; split; (lia || lra).
Qed.
Lemma choose_nonnegative n j : 0 <= choose (INR n) j.
Proof. destruct (choose_natural n j) as [[]|[]]; lra. Qed.
Lemma binomial_choose n j : binomial (INR n) (INR j) = choose (INR n) j.
Proof.
  unfold binomial. pose (pos_INR j). destruct Rle_dec; [|lra]. destruct Rle_dec as [L%INR_le|N].
  - rewrite <- minus_INR, !factorial_fact by auto. clear - L. induction j.
    + rewrite Nat.sub_0_r. simpl. field. apply INR_fact_neq_0.
    + cbn [choose]. rewrite <- IHj, <- minus_INR by lia.
      replace (n - j)%nat with (S (n - S j)) by lia.
      rewrite !fact_simpl, !mult_INR, <- S_INR. field.
      repeat split; try apply INR_fact_neq_0; now apply not_0_INR.
  - destruct (choose_natural n j) as [[]|[L%le_INR _]]; lra.
Qed.
Lemma subsets_bound {support ok E} j B : expectation support ok E ->
  ok (fun k => choose k j) -> E (fun k => choose k j) <= B ->
  ok (fun k => indicator (k >= INR j)) /\ E (fun k => indicator (k >= INR j)) <= B.
Proof.
  intros D O U. apply (event_bound D _ _ 1 _ O); try lra. intros i _.
  destruct (choose_natural i j) as [[L%lt_INR ?]|[]]; split; lra.
Qed.

(* The tactics that prove the guards of a statement, and remove its test of the parameters. *)
Lemma natural_Z (n : Z) : n >= 0 -> exists m, IZR n = INR m.
Proof. intro. apply whole_nat; [apply whole_IZR | lra]. Qed.
Lemma both_true c d : c <> 0 -> d <> 0 -> both c d <> 0.
Proof. intros. now apply test_nonzero. Qed.
Lemma factorial_nonzero x : factorial x <> 0.
Proof. rewrite factorial_exp. apply exp_neq_0. Qed.
Lemma binomial_nonzero n k : 0 <= k <= n -> binomial n k <> 0.
Proof.
  intro. unfold binomial. repeat destruct Rle_dec; try lra. rewrite !factorial_exp.
  apply Rgt_not_eq, Rdiv_lt_0_compat, Rmult_lt_0_compat; apply exp_pos.
Qed.
Ltac true_condition :=
  repeat apply both_true; apply (proj2 (test_nonzero _));
  lazymatch goal with
  | |- forall k : Z, _ =>
      let k := fresh in let K := fresh in intros k K;
      repeat match goal with H : forall _ : Z, _ |- _ => specialize (H k);
        try specialize (H ltac:(lra)) end;
      true_condition
  | |- _ => lra
  end.
Ltac guards :=
  lazymatch goal with
  | |- _ /\ _ => split; guards
  | |- ?c = 0 -> _ => let H := fresh in intro H; exfalso; revert H; change (c <> 0); true_condition
  | |- _ <> 0 -> _ => intros _; guards
  | |- forall k : Z, _ => intros ? ?; guards
  | |- power_defined _ _ =>
      first [left; lra | apply power_defined_whole; [unfold Rminus; auto with whole | lra]]
  | |- factorial _ <> 0 => apply factorial_nonzero
  | |- binomial _ _ <> 0 => apply binomial_nonzero; lra
  | |- _ ^ 2 <> 0 => rewrite square; nra
  | |- test _ > 0 => apply test_positive; assumption
  | |- _ =>
      repeat match goal with |- context [when ?c ?a (1 / 0)] =>
        rewrite (when_true c a (1 / 0)) by true_condition end;
      first [assumption | lra | nra]
  end.
(* Adds the conclusion of L, whose premises follow from the context, and proves the statement. *)
Ltac conclude L :=
  lazymatch type of L with
  | ?P -> _ =>
      let H := fresh in
      assert (H : P) by first [assumption | exact I | lra | apply test_positive; assumption];
      conclude (L H)
  | _ /\ _ => decompose [and] L; guards
  | _ => pose proof L; guards
  end.
(* Proves a fact about each natural number in the support from H, which is about integers. *)
Ltac on_naturals H :=
  let i := fresh in intros i ?; pose proof (pos_INR i); rewrite INR_IZR_INZ in *; apply H; lra.
