(* What one generation can do against any estimator that is accurate to within `error`. *)

Definition state := (history * bits)%type.
Definition is_admissible (M : model) (x : bits) : Prop := size x = string_length M /\ feasible M x.
Definition is_accurate (error value e : R) : Prop := Rabs (e - value) < error \/ e = value.
Definition is_accurate_estimator error (estimate : estimator) : Prop :=
  forall past i value, distribution (estimate past i value) (is_accurate error value).

Section Selection.
  Variable M : model.
  Hypothesis WellFormed : well_formed M.
  Definition is_mask (x : bits) := possible (mutation M) (length x).
  Definition mutate (x : bits) := random_mask (mutation M) (length x).
  Definition draw_masks (x : bits) := independent (to_nat (offspring M)) (mutate x).
  Lemma offspring_count : INR (to_nat (offspring M)) = offspring M.
  Proof. destruct WellFormed as (W & L & _). apply INR_to_nat; auto. lra. Qed.
  Lemma distribution_mutate x : is_admissible M x -> distribution (mutate x) (is_mask x).
  Proof.
    intros [L _]. apply distribution_mask. destruct WellFormed as (_ & _ & _ & _ & V).
    rewrite <- L in V. exact V.
  Qed.
  Lemma distribution_masks x : is_admissible M x ->
    distribution (draw_masks x) (fun l => length l = to_nat (offspring M) /\ Forall (is_mask x) l).
  Proof. intro A. now apply distribution_independent, distribution_mutate. Qed.
  Lemma admissible_flip x mask : is_admissible M x -> is_mask x mask -> feasible M (flip x mask) ->
    is_admissible M (flip x mask).
  Proof. intros [L _] [K _] F. split; auto. unfold size. now rewrite flip_length. Qed.

  Lemma distribution_select x e rated : distribution (select M x e rated) (fun z =>
    z = x /\ (forall c, In c rated -> acceptance_probability M (snd c - e) <> 1) \/
    exists c, In c rated /\ z = fst c /\ acceptance_probability M (snd c - e) <> 0 /\
      forall b, In b rated -> snd b <= snd c).
  Proof.
    unfold select. destruct rated as [|first others] eqn:E; [apply distribution_pure; now left|].
    assert (exists c, In c rated /\ forall b, In b rated -> snd b <= snd c) as (c & I & B).
    { subst rated. revert first. induction others as [|a l IH]; intro c.
      - exists c. split; [now left | intros b [<-|[]]; lra].
      - destruct (IH a) as (d & I & B), (Rle_dec (snd c) (snd d)); [exists d | exists c];
          (split; [simpl; auto | intros b [<-|K%B]; lra]). }
    rewrite <- E. clear E. set (best := filter _ rated).
    assert (Best : forall c, In c best <-> In c rated /\ forall b, In b rated -> snd b <= snd c).
    { intro. unfold best. rewrite filter_In, forallb_forall. now setoid_rewrite decide_true. }
    eapply distribution_draw; [apply distribution_uniform; intro N; apply (@in_nil _ c);
      rewrite <- N; now apply Best|].
    clear c I B. intros c [I B]%Best. destruct WellFormed as (_ & _ & T & N & _).
    eapply distribution_draw; [apply distribution_coin; unfold acceptance_probability; case_tests;
      lra|].
    intros [] P; apply distribution_pure; [right; eauto | left]. split; auto. intros b L%B.
    revert P. unfold acceptance_probability. case_tests; lra.
  Qed.

  Variables (error : R) (estimate : estimator).
  Hypotheses (Error : 0 <= error) (Accurate : is_accurate_estimator error estimate).
  Definition is_accepted (x y : bits) : Prop := feasible M y /\
    let gain := fitness M y - fitness M x in let t := tolerance M in
    neutral M = 1 /\ gain >= 2 * error - t \/ error > 0 /\ gain >= t + 2 * error \/
      gain > t + 2 * error.
  Definition is_rejected (x y : bits) : Prop := ~ feasible M y \/
    let gain := fitness M y - fitness M x in let t := tolerance M in
    neutral M = 0 /\ gain <= t - 2 * error \/ error > 0 /\ gain <= - t - 2 * error \/
      gain < - t - 2 * error.
  Definition can_beat (z y : bits) : Prop := fitness M z >= fitness M y - 2 * error.
  (* The next parent, after these masks. *)
  Definition is_outcome (x : bits) (masks : list bits) (z : bits) : Prop :=
    z = x /\ (forall m, In m masks -> ~ is_accepted x (flip x m)) \/
    exists winner, In winner masks /\ z = flip x winner /\ feasible M z /\ ~ is_rejected x z /\
      forall m, In m masks -> feasible M (flip x m) -> can_beat z (flip x m).

  Lemma accurate_bounds value e : is_accurate error value e ->
    error = 0 /\ e = value \/ value - error < e < value + error.
  Proof. intros [H%Rabs_def2|]; lra. Qed.
  Lemma distribution_estimate_each past l :
    forall i, distribution (estimate_each M estimate past i l)
    (fun rated => map fst rated = l /\ forall c, In c rated ->
      is_accurate error (fitness M (fst c)) (snd c)).
  Proof.
    induction l; intro i; [now apply distribution_pure|].
    eapply distribution_draw; [apply Accurate|]. intros e A.
    eapply distribution_draw; [apply IHl|]. intros rated [<- F].
    apply distribution_pure. split; auto. intros c [<-|]; auto.
  Qed.
  Lemma generation_outcomes s : exists compete,
    generation M estimate s = draw (draw_masks (snd s)) compete /\
    forall masks, distribution (compete masks) (fun t => is_outcome (snd s) masks (snd t)).
  Proof.
    eexists. split; [reflexivity|]. intro masks. cbv beta zeta. set (x := snd s).
    eapply distribution_draw; [apply Accurate|]. intros e A%accurate_bounds.
    eapply distribution_draw; [apply distribution_estimate_each|]. intros rated [E F].
    eapply distribution_draw; [apply distribution_select|]. intros z Z. apply distribution_pure.
    destruct WellFormed as (_ & _ & T & _).
    assert (Rated : forall m, In m masks -> feasible M (flip x m) -> exists c, fst c = flip x m /\
      In c rated).
    { intros. apply in_map_iff. rewrite E, filter_In, decide_true. auto using in_map. }
    destruct Z as [[-> N]|(c & I & -> & N & B)]; [left | right]; cbn [snd].
    - split; auto. intros m I [G C]. destruct (Rated m I G) as (c & K & J). rewrite <- K in C.
      apply (N c J). apply F, accurate_bounds in J. unfold acceptance_probability. cbv zeta in C.
      case_tests; lra.
    - pose proof (accurate_bounds _ _ (F c I)) as C. apply (in_map fst) in I.
      rewrite E, filter_In, decide_true, in_map_iff in I. destruct I as [(w & W & I) G].
      exists w. repeat split; auto.
      + intros [|K]; auto. apply N. unfold acceptance_probability. cbv zeta in K. case_tests; lra.
      + intros m J K. destruct (Rated m J K) as (b & <- & L). specialize (B b L).
        apply F, accurate_bounds in L. unfold can_beat. lra.
  Qed.

  Section Step.
    Variable s : state.
    Let x := snd s.
    Hypothesis Admissible : is_admissible M x.
    Lemma generation_preserves (P : bits -> Prop) : P x ->
      (forall m, is_mask x m -> feasible M (flip x m) -> P (flip x m) \/
        is_rejected x (flip x m)) ->
      distribution (generation M estimate s) (fun t => is_admissible M (snd t) /\ P (snd t)).
    Proof.
      intros Stay Move. destruct (generation_outcomes s) as (compete & -> & D).
      apply (distribution_draw (distribution_masks x Admissible)). intros masks [_ F].
      rewrite Forall_forall in F. apply (distribution_weaken (D masks)).
      intros t [[-> _]|(w & I%F & -> & G & N & _)]; auto.
      split; [now apply admissible_flip | now destruct (Move w)].
    Qed.

    (* `progress` is a function of the next parent. *)
    Variable progress : bits -> R.
    Hypothesis Stay : progress x = 0.
    Let mean := generation M estimate s (fun t => progress (snd t)).
    Lemma progress_at_least (g : list bits -> R) :
      (forall masks z, length masks = to_nat (offspring M) ->
        (forall m, In m masks -> is_mask x m) ->
         is_outcome x masks z -> g masks <= progress z) -> draw_masks x g <= mean.
    Proof.
      intro H. unfold mean. destruct (generation_outcomes s) as (compete & -> & D).
      apply (distribution_masks x Admissible). intros masks [L F]. rewrite Forall_forall in F.
      apply (mean_ge_const (D masks)). auto.
    Qed.
    Lemma single_mask (masks : list bits) :
      offspring M = 1 -> length masks = to_nat (offspring M) ->
      exists m, masks = [m].
    Proof. intros ->. rewrite (to_nat_INR 1 : to_nat 1 = _). destruct masks as [|m [|]]; try easy.
      eauto. Qed.

    Theorem monotone_step (is_move : bits -> Prop) weight loss : 0 <= loss ->
      (forall m, is_mask x m -> feasible M (flip x m) ->
         - loss <= progress (flip x m) \/ is_rejected x (flip x m)) ->
      (forall m, is_mask x m -> is_move m -> is_accepted x (flip x m) /\
        weight <= progress (flip x m)) ->
      offspring M = 1 \/
      (forall m w, is_mask x m -> is_move m -> is_mask x w -> feasible M (flip x w) ->
         can_beat (flip x w) (flip x m) -> weight <= progress (flip x w)) ->
      (1 - power (1 - probability (mutate x) is_move) (offspring M)) * weight - loss <= mean.
    Proof.
      intros Loss Monotone Move Rival. pose proof (distribution_mutate x Admissible) as D.
      eapply Rle_trans, (progress_at_least
        (fun l => weight - loss + - weight * product l (fun m => test (~ is_move m)))).
      { rewrite (mean_affine (distribution_masks x Admissible)). unfold draw_masks.
        rewrite (independent_product D), <- power_nat, offspring_count.
        rewrite (mean_ext D _ (fun m => 1 + -1 * test (is_move m))), (mean_affine D).
        - replace (1 + -1 * _) with (1 - probability (mutate x) is_move) by (unfold probability;
            ring). lra.
        - intros. case_tests; try tauto; lra. }
      intros masks z L F O. rewrite product_test. case_tests.
      - destruct O as [[-> _]|(w & I%F & -> & G & N & _)]; [lra|].
        destruct (Monotone w); auto; [lra | easy].
      - apply Exists_Forall_neg in n; [|intros; apply classic].
        apply Exists_exists in n as (m & I & K%NNPP). destruct (Move m) as [A W]; auto.
        destruct O as [[_ N]|(w & J & -> & G & _ & B)]; [now destruct (N m)|].
        enough (weight <= progress (flip x w)) by lra. destruct Rival as [E|Rival].
        + destruct (single_mask masks E L) as [v ->]. now destruct I as [->|[]], J as [<-|[]].
        + apply (Rival m); auto. apply B; auto. apply A.
    Qed.

    (* With one offspring, or with g <= 0, the winner's progress is at least the sum of g. *)
    Theorem pointwise_step (g : bits -> R) :
      (forall m, is_mask x m -> (g m <= progress (flip x m) \/ is_rejected x (flip x m)) /\
         (g m <= 0 \/ offspring M = 1 /\ is_accepted x (flip x m))) ->
      offspring M * mutate x g <= mean.
    Proof.
      intro H. rewrite <- offspring_count,
        <- (independent_total (distribution_mutate x Admissible)).
      apply progress_at_least. intros masks z L F O. destruct (Req_dec (offspring M) 1) as [E|E].
      - destruct (single_mask masks E L) as [m ->]. simpl.
        destruct (H m) as [A B]; [apply F; now left|].
        destruct O as [[-> N]|(w & [<-|[]] & -> & _ & N & _)].
        + destruct B as [|[_ B]]; [lra | destruct (N m); simpl; auto].
        + destruct A; [lra | easy].
      - assert (G : forall m, In m masks -> 0 <= -1 * g m) by (intros m [_ [|[]]]%F%H; lra).
        destruct O as [[-> _]|(w & I & -> & _ & N & _)].
        + apply total_nonnegative in G. rewrite total_scale in G. lra.
        + pose proof (total_member _ _ w G I) as B. rewrite total_scale in B.
          destruct (H w) as [[|] _]; auto; [lra | easy].
    Qed.
  End Step.

  Lemma distribution_generation s : is_admissible M (snd s) ->
    distribution (generation M estimate s) (fun t => is_admissible M (snd t)).
  Proof.
    intro A. eapply distribution_weaken; [apply (generation_preserves s A (fun _ => True)); auto|].
    now intros t [].
  Qed.
  Lemma distribution_parents n : forall s, is_admissible M (snd s) ->
    distribution (parents M estimate n s) (fun l => l <> []).
  Proof.
    induction n; intros s A; [now apply distribution_pure|].
    apply (distribution_draw (distribution_generation s A)). intros t T.
    apply (distribution_draw (IHn t T)). intros. now apply distribution_pure.
  Qed.
  Definition get_tail := tail (generation M estimate) (fun s => goal M (snd s)).
  Lemma parents_tail n : forall s, is_admissible M (snd s) ->
    probability (parents M estimate n s) (Forall (fun x => ~ goal M x)) = get_tail n s.
  Proof.
    assert (E : forall x l, test (Forall (fun x => ~ goal M x) (x :: l)) =
      if decide (goal M x) then 0 else test (Forall (fun x => ~ goal M x) l)).
    { intros. destruct (decide_spec (goal M x)); [apply test_false | apply test_iff];
        rewrite Forall_cons_iff; tauto. }
    unfold probability, get_tail. induction n; intros s A; cbn [parents tail]; unfold draw, pure.
    - now rewrite E, test_true.
    - pose proof (distribution_generation s A) as D. destruct decide eqn:G.
      + etransitivity; [|apply (mean_const D)]. apply (mean_ext D).
        intros t P%(distribution_parents n).
        etransitivity; [|apply (mean_const P)]. apply (mean_ext P). intros. now rewrite E, G.
      + apply (mean_ext D). intros t T. rewrite <- IHn by auto.
        apply (mean_ext (distribution_parents n t T)). intros. now rewrite E, G.
  Qed.
  Lemma tail_probability_eq x N : is_admissible M x -> 0 <= N ->
    tail_probability M estimate x N = get_tail (to_nat N) ([], x).
  Proof. intros. unfold tail_probability.
    destruct (decide_spec (N < 0)); [lra | now apply parents_tail]. Qed.
  Lemma expected_time_eq x B : is_admissible M x -> expected_time_at_most M estimate x B <->
    forall n, truncated_mean (generation M estimate) (fun s => goal M (snd s)) n ([], x) <= B.
  Proof.
    intro A. split; intros H n; refine (Rle_trans _ _ _ (Req_le _ _ _) (H n)); apply total_ext;
      intros;
      now rewrite tail_probability_eq, to_nat_INR by auto using pos_INR.
  Qed.
  Lemma parents_final (condition : bits -> Prop) n : forall s, is_admissible M (snd s) ->
    probability (parents M estimate n s) (fun l => condition (last l [])) =
    final (generation M estimate) (fun s => condition (snd s)) n s.
  Proof.
    induction n; intros s A; [reflexivity|]. apply (mean_ext (distribution_generation s A)).
    intros t T. rewrite <- IHn by auto. apply (mean_ext (distribution_parents n t T)).
    now intros [|].
  Qed.
End Selection.

(* A run that goes on from a history is a run from the start against another estimator. *)
Lemma tail_from_history M (estimate : estimator) h n : forall past x,
  get_tail M estimate n (past ++ h, x) = get_tail M (fun past => estimate (past ++ h)) n (past, x).
Proof.
  assert (E : forall past l i, estimate_each M (fun past => estimate (past ++ h)) past i l =
    estimate_each M estimate (past ++ h) i l).
  { induction l; intro; simpl; now rewrite ?IHl. }
  unfold get_tail. induction n; intros; auto. cbn [tail snd]. destruct decide; auto.
  unfold generation at 1 3. unfold draw, pure. cbn [fst snd]. f_equal. extensionality masks.
  rewrite E. cbn [app]. f_equal. extensionality e. f_equal. extensionality rated. f_equal.
  extensionality z. apply (IHn (_ :: past)).
Qed.
Lemma exact_is_accurate error : is_accurate_estimator error exact_estimate.
Proof. intros past i value. apply distribution_pure. now right. Qed.
Lemma adversary_is_accurate error adversary : errs_below error adversary ->
  is_accurate_estimator error (adversarial_estimate adversary).
Proof.
  intros B past i value. apply distribution_pure. destruct (B past i); [left | right; lra].
  now replace (value + adversary past i - value) with (adversary past i) by ring.
Qed.
