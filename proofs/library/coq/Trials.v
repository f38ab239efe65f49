(* The number of successes in n trials, where earlier successes do not favour a later one. *)

Notation always := (fun _ : R -> R => True).
Notation up_to n := (fun i : nat => (i <= n)%nat).
Definition weighted (m : nat -> R) n (f : R -> R) := sum_f_R0 (fun i => m i * f (INR i)) n.
Lemma sum_weighted (g : R -> R) m n f : (forall i, (i <= n)%nat -> g (INR i) = m i) ->
  sum 0 (INR n) (fun k => g k * f k) = weighted m n f.
Proof.
  intro H. unfold sum, weighted. rewrite (how_many_nat _ _ (S n)) by (rewrite S_INR; ring).
  induction n; cbn [sum_f_R0]; rewrite <- ?IHn by auto; cbn [joined]; rewrite !Rplus_0_l, <- H;
    auto.
Qed.
Lemma weighted_linear m n u v f g :
  weighted m n (fun k => u * f k + v * g k) = u * weighted m n f + v * weighted m n g.
Proof. unfold weighted. induction n; cbn [sum_f_R0]; rewrite ?IHn; ring. Qed.
Lemma weighted_expectation m n : (forall i, 0 <= m i) -> weighted m n (fun _ => 1) = 1 ->
  expectation (up_to n) always (weighted m n).
Proof.
  intros P One. split; auto using weighted_linear. intros f _ H. clear One. unfold weighted.
  induction n; cbn [sum_f_R0]; [|apply Rplus_le_le_0_compat]; auto using Rmult_le_pos.
Qed.
Lemma weighted_ext m n f g : (forall k, f k = g k) -> weighted m n f = weighted m n g.
Proof. intro H. apply sum_eq. intros. now rewrite H. Qed.
(* One more trial, which succeeds with probability q k after k successes. *)
Lemma weighted_step (q : R -> R) m m' n f : m' O = m O * (1 - q 0) ->
  (forall i, (i < n)%nat -> m' (S i) = m (S i) * (1 - q (INR i + 1)) + m i * q (INR i)) ->
  m' (S n) = m n * q (INR n) ->
  weighted m' (S n) f = weighted m n (fun k => (1 - q k) * f k + q k * f (k + 1)).
Proof.
  intros First Middle Last. unfold weighted. rewrite tech5, Last. clear Last.
  induction n; [simpl; rewrite First, Rplus_0_l; ring|].
  rewrite !tech5, <- IHn, Middle, !S_INR by auto. ring.
Qed.
Lemma weighted_mass m n j : (j <= n)%nat -> weighted m n (fun k => indicator (k = INR j)) = m j.
Proof.
  assert (H : forall n, weighted m n (fun k => indicator (k = INR j)) = if le_dec j n then m j else
    0).
  { unfold weighted. intro l. induction l; cbn [sum_f_R0]; rewrite ?IHl;
      repeat destruct le_dec; by_indicator; try (apply INR_eq in H; subst); try lia; try ring;
      destruct H; f_equal; lia. }
  rewrite H. now destruct le_dec.
Qed.
Lemma own (E : (R -> R) -> R) f : True /\ E f = E f.
Proof. easy. Qed.
Lemma finite_combination {support E} (D : expectation support always E) f g a b c h :
  (forall i, support i -> h (INR i) = a + b * f (INR i) + c * g (INR i)) ->
    E h = a + b * E f + c * E g.
Proof. now apply (has_combination D a b c h _ (own E f) (own E g)). Qed.

Lemma hoeffding_lemma l p : 0 <= p <= 1 -> 1 - p + p * exp l <= exp (l * p + l * l / 8).
Proof.
  intro P. assert (W : forall x, 0 < 1 - p + p * exp x).
  { intro x. pose proof (exp_pos x). destruct (Req_dec p 0); [subst; lra | nra]. }
  assert (Slope : forall f g x, (forall y, derivable_pt_lim f y (g y)) ->
    exists y, 0 <= y * x /\ f x - f 0 = g y * x /\ (y = 0 -> x = 0)).
  { intros f g x G. destruct (Rtotal_order x 0) as [L|[->|L]]; [|exists 0; lra|];
      destruct (MVT_cor2 f g _ _ L (fun y _ => G y)) as (y & ? & ?); exists y; nra. }
  set (s := fun x => p * exp x / (1 - p + p * exp x)).
  destruct (Slope (fun x => x * p + x * x / 8 - ln (1 - p + p * exp x))
    (fun x => p + x / 4 - s x) l) as (x & X & E & Z).
  { intro y. pose proof (W y). by_derivative. unfold s, Rsqr. field. lra. }
  destruct (Slope (fun x => p + x / 4 - s x) (fun x => (s x - / 2) * (s x - / 2)) x) as (y & _ & F &
    _).
  { intro y. pose proof (W y). unfold s. by_derivative. unfold Rsqr. field. lra. }
  assert (s 0 = p) by (unfold s; rewrite exp_0; field; lra).
  rewrite exp_0 in E. replace (1 - p + p * 1) with 1 in E by ring. rewrite ln_1 in E.
  rewrite <- (exp_ln _ (W l)). apply exp_monotone.
  pose proof (Rmult_le_pos _ _ (Rle_0_sqr (s y - / 2)) X) as K. unfold Rsqr in K.
  replace (p + x / 4 - s x) with ((s y - / 2) * (s y - / 2) * x) in E by lra. lra.
Qed.

Definition increasing_on_naturals (g : R -> R) := forall i, g (INR i) <= g (INR i + 1).
Section Trials.
  Variables (E : nat -> (R -> R) -> R) (p : R -> R) (N : nat).
  Hypothesis Law : forall n, (n <= N)%nat -> expectation (up_to n) always (E n).
  Hypothesis Start : forall f, E 0%nat f = f 0.
  Hypothesis Probability : forall n, (n < N)%nat -> 0 <= p (1 + INR n) <= 1.
  Hypothesis Step : forall n f g, (n < N)%nat -> (forall k, f (k + 1) = f k + g k) ->
    increasing_on_naturals g -> E (S n) f <= E n f + p (1 + INR n) * E n g.
  Notation total n := (joined Rplus 0 p 1 n).

  Lemma trials_generating l a b : (forall q, 0 <= q <= 1 -> 1 - q + q * exp l <= exp (a * q + b)) ->
    forall n, (n <= N)%nat -> E n (fun k => exp (l * k)) <= exp (a * total n + b * INR n).
  Proof.
    intro H. induction n; intro L; [rewrite Start; apply exp_monotone; simpl; lra|].
    assert (Next : forall k, exp (l * (k + 1)) = exp (l * k) * exp l).
    { intro. rewrite <- exp_plus. f_equal. ring. }
    eapply Rle_trans; [apply (Step n _ (fun k => (exp l - 1) * exp (l * k)) L)|].
    - intro. rewrite Next. ring.
    - intro i. rewrite Next. pose proof (exp_pos (l * INR i)).
      pose proof (Rle_0_sqr (exp l - 1)). unfold Rsqr in *. nra.
    - rewrite (finite_combination (Law n ltac:(lia)) (fun k => exp (l * k)) (fun _ => 0) 0 (exp l -
        1) 0
        (fun k => _ * _)) by (intros; ring).
      specialize (IHn ltac:(lia)). pose proof (Probability n L) as P. pose proof (H _ P).
      replace (a * total (S n) + _) with (a * total n + b * INR n + (a * p (1 + INR n) + b))
        by (rewrite S_INR; simpl; ring).
      rewrite exp_plus. eapply Rle_trans, Rmult_le_compat_l, H, P; [|left; apply exp_pos].
      assert (0 <= 1 - p (1 + INR n) + p (1 + INR n) * exp l) by (pose proof (exp_pos l); nra). nra.
  Qed.
  Lemma trials_subsets (B : nat -> nat -> R) : (forall n, 1 <= B n 0%nat) ->
    (forall j, 0 <= B 0%nat (S j)) ->
    (forall n j, (n < N)%nat -> B n (S j) + p (1 + INR n) * B n j <= B (S n) (S j)) ->
    forall n j, (n <= N)%nat -> E n (fun k => choose k j) <= B n j.
  Proof.
    intros One Zero Next. induction n; intros [|j] L;
      try (eapply Rle_trans, One; right; apply (Law _ L)).
    - rewrite Start, choose_absorb. specialize (Zero j). lra.
    - eapply Rle_trans; [apply (Step n _ (fun k => choose k j) L)|].
      + intro. apply choose_pascal.
      + intro i. destruct j; [simpl; lra|]. rewrite choose_pascal. pose (choose_nonnegative i j).
        lra.
      + pose proof (IHn j ltac:(lia)). pose proof (IHn (S j) ltac:(lia)).
        pose proof (Probability n L). specialize (Next n j L). nra.
  Qed.
End Trials.
Lemma total_constant p n : joined Rplus 0 (fun _ => p) 1 n = INR n * p.
Proof. induction n; [simpl; ring|]. rewrite S_INR. cbn [joined]. lra. Qed.
Lemma constant_subsets p n j :
  choose (INR n) (S j) * pow p (S j) + p * (choose (INR n) j * pow p j) <=
  choose (INR (S n)) (S j) * pow p (S j).
Proof. rewrite S_INR, choose_pascal. cbn [pow]. lra. Qed.

(* What the tail bounds need to know of a number of successes with mean M. *)
Record trials (E : (R -> R) -> R) (n M : R) : Prop := {
  trials_law : expectation (fun i => INR i <= n) always E;
  trials_mean : True /\ E (fun k => k) = M;
  trials_bound : forall l a b, (forall q, 0 <= q <= 1 -> 1 - q + q * exp l <= exp (a * q + b)) ->
    E (fun k => exp (l * k)) <= exp (a * M + b * n)
}.
Lemma real_support n E : expectation (up_to n) always E ->
  expectation (fun i => INR i <= INR n) always E.
Proof. intros [A B C _]. split; auto using le_INR. Qed.
Section Tails.
  Context {E : (R -> R) -> R} {n M : R}.
  Hypothesis T : trials E n M.
  Lemma trials_poisson l : True /\ E (fun k => exp (l * k)) <= exp (M * (exp l - 1)).
  Proof.
    split; auto. eapply Rle_trans, exp_monotone; [apply (trials_bound _ _ _ T l (exp l - 1) 0)
      | lra].
    intros. eapply Rle_trans, exp_ineq1_le. lra.
  Qed.
  Lemma generating_bound z : z > 0 -> E (fun k => z ^ k) <= exp (M * (z - 1)).
  Proof.
    intro Z. destruct (trials_poisson (ln z)) as [_ U]. rewrite exp_ln in U by auto.
    eapply Rle_trans, U. apply (ex_monotone (trials_law _ _ _ T) (own _ _) (own _ _)).
    intros. rewrite power_pos, Rmult_comm; lra.
  Qed.
  Lemma hoeffding (P : R -> Prop) d : n >= 1 -> (forall k, P k -> d * (M + d) <= d * k) ->
    E (fun k => indicator (P k)) <= exp (- 2 * (d * d) / n).
  Proof.
    intros N H. set (l := 4 * d / n).
    eapply (exponential_bound (trials_law _ _ _ T) P l (M + d)).
    - split; [easy | apply (trials_bound _ _ _ T), hoeffding_lemma].
    - right. unfold l. field. lra.
    - intros k K%H. pose proof (Rinv_0_lt_compat n ltac:(lra)). unfold l, Rdiv. nra.
  Qed.
  Lemma hoeffding_upper t d : n >= 1 -> d >= 0 -> t >= M + d ->
    E (fun k => indicator (k >= t)) <= exp (- (2) * d ^ 2 / n).
  Proof. intros. rewrite square. apply hoeffding; auto. intros. nra. Qed.
  Lemma hoeffding_lower t d : n >= 1 -> d >= 0 -> t <= M - d ->
    E (fun k => indicator (k <= t)) <= exp (- (2) * d ^ 2 / n).
  Proof.
    intros. rewrite square. replace (d * d) with (- d * - d) by ring. apply hoeffding; auto.
    intros. nra.
  Qed.
End Tails.
