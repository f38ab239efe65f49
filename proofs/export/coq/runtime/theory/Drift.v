(* The drift theorems, for any Markov chain with finite steps. *)

Section Chain.
  Context {State : Type} (step : State -> random State) (is_goal : State -> Prop).
  (* Pr(T > n), and the sum of these below n. *)
  Fixpoint tail (n : nat) (s : State) : R :=
    if decide (is_goal s) then 0 else match n with O => 1 | S m => step s (tail m) end.
  Definition truncated_mean (n : nat) (s : State) : R := total (seq 0 n) (fun k => tail k s).

  Variable inside : State -> Prop.
  Hypothesis Closed : forall s, inside s -> ~ is_goal s -> distribution (step s) inside.
  Ltac case_goal s := cbn [tail]; destruct (decide_spec (is_goal s)) as [Goal|Active].

  Lemma tail_range n : forall s, inside s -> 0 <= tail n s <= 1.
  Proof. induction n; intros s I; case_goal s; try lra. now apply (mean_range (Closed s I Active)).
    Qed.
  Lemma tail_goal n s : is_goal s -> tail n s = 0.
  Proof. destruct n; case_goal s; tauto. Qed.
  Lemma tail_add c n : (forall s, inside s -> tail n s <= c) ->
    forall m s, inside s -> tail (m + n) s <= c * tail m s.
  Proof.
    intro H. induction m; intros s I; cbn [Nat.add]; case_goal s; try lra.
    - rewrite tail_goal; auto. lra.
    - rewrite Rmult_1_r. auto.
    - pose proof (Closed s I Active) as D. rewrite <- (mean_scale D). now apply D.
  Qed.
  Lemma tail_decreasing m n s : inside s -> (m <= n)%nat -> tail n s <= tail m s.
  Proof.
    intros I L. replace n with (m + (n - m))%nat by lia. rewrite <- Rmult_1_l.
    apply tail_add; auto. apply tail_range.
  Qed.
  Lemma truncated_mean_goal n s : is_goal s -> truncated_mean n s = 0.
  Proof.
    intro. unfold truncated_mean. rewrite (total_ext _ _ (fun _ => 0)), total_const; [ring|].
    auto using tail_goal.
  Qed.
  Lemma truncated_mean_step n s : inside s -> ~ is_goal s ->
    truncated_mean (S n) s = 1 + step s (truncated_mean n).
  Proof.
    intros I A. unfold truncated_mean. rewrite (mean_total (Closed s I A)). cbn [seq total].
    rewrite <- seq_shift, total_map. now case_goal s.
  Qed.
  Theorem markov_inequality n s : inside s -> (INR n + 1) * tail n s <= truncated_mean (S n) s.
  Proof.
    intro I. rewrite <- S_INR, <- (seq_length (S n) 0), <- total_const at 1. apply total_le.
    intros k K%in_seq. apply tail_decreasing; auto. lia.
  Qed.
  Theorem restart_bound ratio period repeats n s : 0 <= ratio ->
    (forall s, inside s -> ~ is_goal s -> truncated_mean (S period) s <= ratio * (INR period + 1))
      ->
    (repeats * period <= n)%nat -> inside s -> tail n s <= ratio ^ repeats.
  Proof.
    intros P B L I. eapply Rle_trans; [now apply tail_decreasing, L|]. clear L. revert s I.
    induction repeats; intros s I; [now apply tail_range|].
    eapply Rle_trans; [now apply (tail_add _ _ IHrepeats)|]. cbn [pow]. rewrite Rmult_comm.
    apply Rmult_le_compat_r; [now apply pow_le|].
    destruct (classic (is_goal s)) as [G|A]; [now rewrite tail_goal|].
    pose proof (markov_inequality period s I). specialize (B s I A). pose proof (pos_INR period).
    nra.
  Qed.

  Variable V : State -> R.
  Hypothesis Zero : forall s, is_goal s -> V s = 0.
  Theorem additive_drift_upper :
    (forall s, inside s -> ~ is_goal s -> 0 <= V s /\ 1 <= V s - step s V) ->
    forall n s, inside s -> truncated_mean n s <= V s.
  Proof.
    intro H. induction n; intros s I; (destruct (classic (is_goal s)) as [G|A];
      [rewrite truncated_mean_goal, Zero; auto; lra | destruct (H s I A)]); auto.
    rewrite truncated_mean_step by auto. pose proof (mean_le (Closed s I A) _ _ IHn). lra.
  Qed.
  Theorem multiplicative_drift decay : decay <= 1 ->
    (forall s, inside s -> ~ is_goal s -> 1 <= V s /\ decay * V s <= V s - step s V) ->
    forall n s, inside s -> tail n s <= (1 - decay) ^ n * V s.
  Proof.
    intros L H. induction n; intros s I; (case_goal s; [rewrite Zero; auto; lra|]);
      destruct (H s I Active); simpl; [lra|].
    pose proof (Closed s I Active) as D. apply (mean_le D) in IHn. rewrite (mean_scale D) in IHn.
    assert (0 <= (1 - decay) ^ n) by (apply pow_le; lra). nra.
  Qed.

  Variable peak : R.
  Hypothesis Slow : forall s, inside s -> ~ is_goal s -> V s <= peak /\ V s - step s V <= 1.
  Lemma truncated_drift n : forall s, inside s -> V s <= truncated_mean n s + peak * tail n s.
  Proof.
    induction n; intros s I; (case_goal s;
      [rewrite truncated_mean_goal, Zero; auto; lra | destruct (Slow s I Active)]).
    - unfold truncated_mean. simpl. lra.
    - pose proof (Closed s I Active) as D. apply (mean_le D) in IHn.
      rewrite (mean_plus D), (mean_scale D) in IHn. rewrite truncated_mean_step by auto. lra.
  Qed.
  Theorem survival_bound n s : inside s -> V s <= INR n + peak * tail n s.
  Proof.
    intro I. pose proof (truncated_drift n s I). enough (truncated_mean n s <= INR n * 1) by lra.
    rewrite <- (seq_length n 0) at 2. rewrite <- total_const. apply total_le. intros.
    now apply tail_range.
  Qed.
  Theorem additive_drift_lower C s : 0 <= peak -> inside s ->
    (forall n, truncated_mean n s <= C) -> V s <= C.
  Proof.
    intros P I B. apply Rnot_lt_le. intro L.
    assert (exists n, INR n > peak * C / (V s - C)) as [n N].
    { set (r := _ / _). exists (Z.to_nat (up r)). eapply Rlt_le_trans; [apply archimed|].
      rewrite INR_IZR_INZ. apply IZR_le. lia. }
    apply (Rmult_gt_compat_r (V s - C)) in N; [|lra]. unfold Rdiv in N.
    rewrite Rmult_assoc, Rinv_l in N by lra.
    pose proof (truncated_drift n s I). pose proof (markov_inequality n s I).
    pose proof (B n). pose proof (B (S n)). pose proof (pos_INR n).
    assert ((INR n + 1) * (V s - C) <= (INR n + 1) * (peak * tail n s)) by (apply Rmult_le_compat_l;
      lra).
    assert (peak * ((INR n + 1) * tail n s) <= peak * C) by (apply Rmult_le_compat_l; lra). lra.
  Qed.
End Chain.

Section FinalState.
  Context {State : Type} (step : State -> random State) (is_goal inside condition : State -> Prop).
  Fixpoint final (n : nat) (s : State) : R :=
    match n with O => test (condition s) | S m => step s (final m) end.
  Variables (safe : nat -> State -> Prop) (N : nat).
  Hypothesis Closed : forall s, inside s -> distribution (step s) inside.
  Hypothesis Start : forall s, inside s -> is_goal s -> safe 0 s.
  Hypothesis Safe : forall age s, (age <= N)%nat -> inside s -> safe age s ->
    condition s /\ distribution (step s) (fun t => inside t /\ safe (S age) t).
  Lemma final_safe n : forall age s, (age + n <= N)%nat -> inside s -> safe age s -> 1 <= final n s.
  Proof.
    induction n; intros age s L I F; destruct (Safe age s) as [C D]; auto; try lia; simpl.
    - rewrite test_true; auto. lra.
    - apply (mean_ge_const D). intros t []. apply (IHn (S age)); auto. lia.
  Qed.
  Theorem final_bound n : forall s, (n <= N)%nat -> inside s ->
    1 - tail step is_goal n s <= final n s.
  Proof.
    induction n; intros s L I; cbn [tail]; destruct (decide_spec (is_goal s));
      try (rewrite Rminus_0_r; apply (final_safe _ 0); now auto); simpl.
    - pose proof (test_range (condition s)). lra.
    - eapply Rle_trans, (mean_ge_affine (Closed s I) 1 (-1) _ (tail step is_goal n)); [lra|].
      intros t T. eapply Rle_trans, IHn; auto; [lra | lia].
  Qed.
End FinalState.
