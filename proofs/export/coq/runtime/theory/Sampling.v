(* The coupling: a run with sampled estimates is close to one whose inaccurate estimates are
   replaced by the true fitness. *)

Section Coupling.
  Variables (M : model) (samples error : R).
  Hypotheses (WellFormed : well_formed M) (Whole : whole samples) (Positive : 1 <= samples).
  Hypothesis Error : 0 <= error.
  Hypothesis Range : forall x, is_admissible M x -> -1 <= fitness M x <= 1.
  Definition corrected_estimate : estimator := fun past i value =>
    if decide (-1 <= value <= 1) then
      draw (sampled_estimate samples past i value)
        (fun e => pure (if decide (is_accurate error value e) then e else value))
    else pure value.
  Definition failure_probability := 2 * exp (- samples * (error * error) / 2).

  Lemma distribution_sample past i value : -1 <= value <= 1 ->
    distribution (sampled_estimate samples past i value) (fun _ => True).
  Proof.
    intro. eapply distribution_draw; [eapply distribution_independent, distribution_coin; lra|].
    intros. now apply distribution_pure.
  Qed.
  Lemma corrected_is_accurate : is_accurate_estimator error corrected_estimate.
  Proof.
    intros past i value. unfold corrected_estimate.
    destruct (decide_spec (-1 <= value <= 1)) as [V|]; [|apply distribution_pure; now right].
    apply (distribution_draw (distribution_sample past i value V)). intros e _.
    apply distribution_pure.
    destruct (decide_spec (is_accurate error value e)); [auto | now right].
  Qed.
  Lemma close_estimate past i x : is_admissible M x ->
    close (sampled_estimate samples past i (fitness M x)) (corrected_estimate past i (fitness M x))
      (fun _ => True) failure_probability.
  Proof.
    intro V. apply Range in V. pose proof (distribution_sample past i _ V) as D.
    split; [auto | now apply (distribution_weaken (corrected_is_accurate _ _ _))|]. intros f F.
    eapply Rle_trans; [|apply Rplus_le_compat_r, (hoeffding samples past i (fitness M x)); auto].
    unfold corrected_estimate. rewrite (proj2 (decide_true _) V). unfold probability, draw, pure.
    rewrite <- (mean_plus D). apply D. intros e _. pose proof (F e I).
    pose proof (F (fitness M x) I).
    unfold is_accurate. case_tests; lra.
  Qed.
  Lemma close_estimate_each past l : Forall (is_admissible M) l -> forall i,
    close (estimate_each M (sampled_estimate samples) past i l)
      (estimate_each M corrected_estimate past i l)
      (fun rated => map fst rated = l) (INR (length l) * failure_probability).
  Proof.
    induction 1 as [|x l A _ IH]; intro i; eapply close_weaken.
    - now apply close_refl, distribution_pure.
    - simpl. lra.
    - eapply close_draw; [now apply close_estimate|]. intros e _.
      eapply close_draw; [apply IH|]. intros rated <-. now apply close_refl, distribution_pure.
    - cbn [length]. rewrite S_INR. lra.
  Qed.
  Lemma close_generation s : is_admissible M (snd s) ->
    close (generation M (sampled_estimate samples) s) (generation M corrected_estimate s)
      (fun t => is_admissible M (snd t)) ((offspring M + 1) * failure_probability).
  Proof.
    intro A. rewrite <- (Rplus_0_l (_ * _)).
    eapply close_draw; [apply close_refl, (distribution_masks M WellFormed _ A)|].
    intros masks [L F].
    cbv beta zeta. set (children := filter _ _).
    assert (C : Forall (is_admissible M) children /\ (length children <= length masks)%nat).
    { subst children. clear L. induction F as [|m l K _ [IH L]]; simpl; auto.
      destruct (decide_spec (feasible M (flip (snd s) m))); simpl;
        auto using admissible_flip with arith. }
    destruct C as [C B%le_INR]. rewrite L, offspring_count in B by auto. eapply close_weaken.
    - eapply close_draw; [now apply close_estimate|]. intros e _.
      eapply close_draw; [now apply close_estimate_each|]. intros rated E. apply close_refl.
      eapply distribution_draw; [now apply distribution_select|].
      intros z [[-> _]|(c & I & -> & _)]; apply distribution_pure; auto.
      rewrite Forall_forall, <- E in C. now apply C, (in_map fst _ c).
    - assert (0 < failure_probability) by (apply Rmult_lt_0_compat, exp_pos; lra). nra.
  Qed.
  Lemma close_parents n : forall s, is_admissible M (snd s) ->
    close (parents M (sampled_estimate samples) n s) (parents M corrected_estimate n s)
      (fun _ => True) (INR n * ((offspring M + 1) * failure_probability)).
  Proof.
    induction n; intros s A; eapply close_weaken.
    - now apply close_refl, distribution_pure.
    - simpl. lra.
    - eapply close_draw; [now apply close_generation|]. intros t T.
      eapply close_draw; [now apply IHn|]. intros. now apply close_refl, distribution_pure.
    - rewrite S_INR. lra.
  Qed.
  Theorem coupling x N : is_admissible M x -> 0 <= N ->
    close (parents M (sampled_estimate samples) (to_nat N) ([], x))
      (parents M corrected_estimate (to_nat N) ([], x))
      (fun _ => True) (N * ((offspring M + 1) * failure_probability)).
  Proof.
    intros A P. eapply close_weaken; [now apply close_parents|]. apply Rmult_le_compat_r.
    - destruct WellFormed as (_ & L & _). left. repeat apply Rmult_lt_0_compat; try apply exp_pos;
        lra.
    - rewrite INR_to_nat_floor by auto. apply floor_bounds.
  Qed.
End Coupling.
