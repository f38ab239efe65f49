(* From the obligations of an argument to the drift of its potential. *)

Section Assumptions.
  Context {C : context}.
  Definition is_true (o : obligation) : Prop :=
    forall v, Forall (holds (environment v)) (fst o) -> holds (environment v) (snd o).
  Definition is_assumed (start : bits) (x : assumption) : Prop :=
    match x with OnParameters e => holds ps e | OnStart e => holds (point start) e end.
  Lemma not_impossible : ~ is_true impossible.
  Proof. intro H. now destruct (H (fun _ => O) (Forall_nil _)) as [_ []]. Qed.
  Lemma make_parent_environment x : exists v, encodes v parent x.
  Proof. destruct (make_environment x x x 0) as (v & E & _). eauto. Qed.
  Lemma read_assumption_spec v x e : encodes v parent x ->
    holds (environment v) (read_assumption syntax e) <-> is_assumed x e.
  Proof. intro E. destruct e; [apply holds_parameter | apply (holds_at v E)]. Qed.

  Context {assumed : list assumption} {start : bits} (Assumed : Forall (is_assumed start) assumed).
  Lemma use_on_start {show} : is_true (on_start syntax assumed show) ->
    forall v, encodes v parent start -> holds (environment v) show.
  Proof.
    intros H v E. apply H, Forall_map. revert Assumed. apply Forall_impl. intro.
    now apply read_assumption_spec.
  Qed.
  Lemma use_on_any_parent {l show} : is_true (on_any_parent syntax assumed l show) ->
    forall v, Forall (holds (environment v)) l -> holds (environment v) show.
  Proof.
    intros H v L. apply H, Forall_app. split; auto. apply Forall_map, Forall_forall.
    intros [e|e] [I ?]%filter_In; [|easy]. apply holds_parameter.
    exact (proj1 (Forall_forall _ _) Assumed _ I).
  Qed.

  Record is_checked_model (samples : option expr) : Prop := {
    WellFormed : well_formed M;
    Error : 0 <= error;
    ErrorDefined : def ps (error_term syntax);
    Sizes : has_sizes (is_prefix syntax) (map (val ps) (sizes syntax)) state_encoding;
    SizesDefined : forall j, (j < length (sizes syntax))%nat ->
      def ps (nth j (sizes syntax) (Num 0 1));
    StatesDefined : forall x, is_admissible M x ->
      def (point x) (goal_term syntax) /\ def (point x) (fitness_term syntax);
    Samples : forall n, samples = Some n -> whole (val ps n) /\ 1 <= val ps n /\
      forall x, is_admissible M x -> -1 <= fitness M x <= 1 }.
  Lemma well_formedness_sound samples :
    Forall is_true (list_well_formedness syntax samples assumed) -> is_checked_model samples.
  Proof.
    intros [P S%Forall_inv]%Forall_cons_iff. pose (v := fun _ : nat => O).
    pose proof (use_on_any_parent P v (Forall_nil _)) as H. unfold parameter_conditions in H.
    rewrite 6 holds_And, holds_all_of in H.
    destruct H as (B & (_ & W & L)%integer_elim & T & N & E & U & Q).
    assert (K : forall j, (j < length (sizes syntax))%nat -> let e :=
      nth j (sizes syntax) (Num 0 1) in
      def ps e /\ whole (val ps e) /\ 0 <= val ps e).
    { intros j J e. rewrite <- (def_parameter v), <- (val_parameter v).
      apply integer_elim, B, in_seq. lia. }
    assert (Z : has_sizes (is_prefix syntax) (map (val ps) (sizes syntax)) state_encoding).
    { apply Fits, Forall_map, Forall_forall. intros e (j & J & <-)%(In_nth _ _ (Num 0 1)).
      now apply K. }
    assert (G : forall x, is_admissible M x -> def (point x) (goal_term syntax) /\
      def (point x) (fitness_term syntax) /\ (samples <> None -> -1 <= fitness M x <= 1)).
    { intros x [A F]. destruct (make_parent_environment x) as [u X].
      pose proof (use_on_any_parent S u (ranges_hold Z (fun j J => proj1 (K j J)) u _ x X A)) as H.
      apply (feasible_at u X) in F. clear - A F X H. unfold state_conditions in H.
      rewrite 2 holds_And, !holds_Or, !holds_Not, <- def_iff in H.
      pose proof (holds_fails _ _ F). destruct H as (_ & [|G] & [|H]); try easy.
      rewrite <- !(def_at u X), (same_fitness _ _ _ _ Represents x A). fold (point x). split; auto.
      destruct samples; unpack; read_values; (split; [auto | intro; lra || easy]). }
    unpack. split; auto; try (intros; now apply K); unfold error.
    - unfold well_formed. destruct Represents as [_ _ _ _ -> -> -> ->].
      destruct (rate_term syntax); unpack; rewrite <- ?(val_length v); read_values; repeat split;
        auto; lra.
    - read_values. lra.
    - now apply (def_parameter v).
    - intros x A%G. tauto.
    - intros n ->. apply integer_elim in Q as (_ & ? & ?). read_values. do 2 (split; auto). intros.
      now apply G.
  Qed.

  Context {samples : option expr} (Checked : is_checked_model samples) (a : argument).
  Let Z := Sizes _ Checked.
  Let D := SizesDefined _ Checked.
  Definition get_potential x := val (point x) (potential a).
  Definition get_distance x := val (point x) (distance_term syntax a).
  Definition is_active x := is_admissible M x /\ ~ goal M x /\ holds (point x) (invariant a).
  Lemma goal_fails x : is_admissible M x -> ~ goal M x -> fails (point x) (goal_term syntax).
  Proof. intros [[G%(same_goal _ _ _ _ Represents)|]%def_iff _]%(StatesDefined _ Checked); tauto.
    Qed.
  Lemma distance_goal x : goal M x -> get_distance x = 0.
  Proof. intro G. apply (same_goal _ _ _ _ Represents) in G. apply when_true, G. Qed.
  Lemma distance_active x : is_active x -> get_distance x = get_potential x.
  Proof. intros (A & G & _). now apply when_false, goal_fails. Qed.
  Lemma active_holds v x : encodes v parent x -> is_active x ->
    Forall (holds (environment v)) (active syntax a).
  Proof.
    intros E (A & G & I). apply Forall_app. split; [now apply (feasibility_holds Z D v _ x)|].
    apply Forall_cons, Forall_cons; auto; [apply holds_Not, (fails_at v E); now apply goal_fails |
      now apply (holds_at v E)].
  Qed.

  Definition has_drift x (d : R) : Prop :=
    match rule_of a with
    | Upper | Restart _ _ _ => 1 <= d
    | Lower | Survival _ => d <= 1
    | Decay decay => val ps decay * get_potential x <= d
    end.
  Definition direction := if is_upper (rule_of a) then 1 else -1.
  Lemma drift_sound v x e d :
    encodes v parent x -> holds (environment v) (drift_condition syntax a e) ->
    direction * val (environment v) e <= direction * d -> has_drift x d.
  Proof.
    unfold drift_condition, has_drift, direction, get_potential.
    destruct (rule_of a); cbn [is_upper]; intros; unpack; read_values; lra.
  Qed.
  Lemma val_decrease v Y x y : encodes v parent x -> encodes v Y y ->
    val (environment v) (decrease syntax a Y) = get_potential x - get_distance y.
  Proof. intros. unfold decrease. now read_values. Qed.

  Variables (estimate : estimator) (st : state) (guard : expr).
  Let x := snd st.
  Hypotheses (Accurate : is_accurate_estimator error estimate) (Active : is_active x) (Guard :
    holds (point x) guard).
  Let progress y := get_potential x - get_distance y.
  Let A : is_admissible M x := proj1 Active.
  Let L : is_sized x := proj1 A.
  Let W := WellFormed _ Checked.
  Lemma use_step {l show} :
    is_true (on_any_parent syntax assumed (active syntax a ++ at_state syntax parent guard :: l)
    show) ->
    forall v, encodes v parent x -> Forall (holds (environment v)) l -> holds (environment v) show.
  Proof.
    intros H v E F. apply (use_on_any_parent H), Forall_app. split; [now apply (active_holds v x)|].
    constructor; auto. now apply (holds_at v E).
  Qed.
  Lemma no_progress : progress x = 0.
  Proof. unfold progress. rewrite distance_active; auto. ring. Qed.

  Lemma pointwise_sound moves :
    Forall is_true (list_step_obligations syntax assumed a (guard, Pointwise moves)) ->
    has_drift x (generation M estimate st (fun t => progress (snd t))).
  Proof.
    intros [P Q%Forall_inv]%Forall_cons_iff. cbn [fst] in *.
    pose proof (fun v E => use_step Q v E (Forall_nil _)) as Drift. clear Q.
    setoid_rewrite holds_And in Drift. setoid_rewrite holds_And at 1 in Drift.
    setoid_rewrite holds_all_of in Drift.
    pose (g := fun mask =>
      total moves (fun m => val (point x) (weight m) * get_move_value x m mask)).
    destruct (make_parent_environment x) as [v E]. destruct (Drift v E) as (K & _ & H).
    apply (drift_sound v x _ _ E H). pose proof (distribution_mutate M W x A) as U.
    rewrite <- (mean_scale (distribution_generation M W _ _ (Error _ Checked) Accurate st A)).
    eapply Rle_trans,
      (pointwise_step M W _ _ (Error _ Checked) Accurate st A (fun y => direction * progress y))
      with (g := fun mask => direction * g mask).
    - fold x. unfold g. rewrite (mean_scale U), (mean_total U), (same_offspring _ _ _ _ Represents).
      evaluate.
      erewrite val_add_all; [unfold offspring_number; rewrite val_parameter; right;
        rewrite <- !Rmult_assoc, (Rmult_comm direction); reflexivity|].
      intros m I. cbv beta. evaluate.
      now rewrite (mean_scale U), (val_at v E), (val_move_mean Z D v x E L m (K m I)).
    - fold x. rewrite no_progress. ring.
    - clear v E K H. fold x. intros mask Mask.
      destruct (make_environment x mask x 0) as (v & E & Y & _ & F & _).
      pose proof (use_step P v E (flip_conditions_hold Z D v x E L mask Mask _ Y F)) as H.
      apply (apply_flips_encodes Z v x E L mask Mask _ Y) in F as Y'.
      destruct (selection_sound v x E L _ _ Y' (sized_flip x mask L Mask)) as [Accepted Rejected].
      assert (G : val (environment v) (add_all moves (evaluate_move syntax)) = g mask).
      { apply val_add_all. intros m I. apply (val_evaluate_move v x E); auto. now apply Drift. }
      rewrite holds_And, !holds_Or, holds_And in H. unfold is_single, offspring_number in H.
      rewrite !holds_Compare, G, (val_decrease v _ x _ E Y'), val_parameter,
        <- (same_offspring _ _ _ _ Represents) in H.
      unfold direction, progress. destruct H as [H1 H2].
      split; [destruct H1 as [(_ & _ & H)|] | destruct H2 as [(_ & _ & H)|[(_ & _ & ?) ?]]]; auto;
        left;
        destruct is_upper; evaluate; lra.
  Qed.

  Lemma monotone_sound m loss :
    Forall is_true (list_step_obligations syntax assumed a (guard, Monotone m loss)) ->
    has_drift x (generation M estimate st (fun t => progress (snd t))).
  Proof.
    unfold list_step_obligations. cbn [fst snd].
    destruct andb eqn:B; [apply andb_prop in B as [Up Exact] |
      now intros []%Forall_inv%not_impossible].
    rewrite !Forall_app, !Forall_cons_iff. intros ((Mono & Move & _) & Rival & Q & _).
    pose proof (fun v E => proj1 (holds_And _ _ _ _) (use_step Q v E (Forall_nil _))) as Drift.
    clear Q.
    pose (is_move :=
      fun mask => Forall (fun i => get_flips x mask i = count_values x m i) (pool_indices syntax)).
    assert (Moved : forall mask z, is_mask M x mask -> is_move mask -> exists v,
      encodes v parent x /\ encodes v (rival syntax) z /\
      encodes v (apply_flips syntax (get_count syntax m)) (flip x mask) /\
      Forall (holds (environment v)) (list_flip_conditions syntax (get_count syntax m))).
    { intros mask z Mask I. destruct (make_environment x mask z 0) as (v & E & Y & R & _). exists v.
      assert (F : denotes_flips v (get_count syntax m) (get_flips x mask)).
      { intros i J. rewrite (proj1 (Forall_forall _ _) I i) by (apply in_seq; lia).
        apply (denotes_counts v x E); auto. now apply Drift. }
      auto 6 using (apply_flips_encodes Z v x E L mask Mask),
        (flip_conditions_hold Z D v x E L mask Mask). }
    assert (Gain : forall mask, is_mask M x mask -> is_move mask ->
      is_accepted M error x (flip x mask) /\ val (point x) (weight m) <= progress (flip x mask)).
    { intros mask Mask I. destruct (Moved mask x Mask I) as (v & E & _ & Y & F).
      apply (use_step Move v E), holds_And in F as [F (_ & _ & H)%holds_Compare].
      split; [now apply (selection_sound v x E L _ _ Y (sized_flip x mask L Mask))|].
      rewrite (val_decrease v _ x _ E Y), (val_at v E) in H. now apply Rge_le. }
    destruct (make_parent_environment x) as [v E].
    destruct (Drift v E) as [K [(_ & _ & Loss)%holds_Compare H]%holds_And].
    rewrite (val_at v E) in Loss.
    apply (drift_sound v x _ _ E H). unfold direction. rewrite Up, !Rmult_1_l.
    eapply Rle_trans;
      [|apply (monotone_step M W _ _ (Error _ Checked) Accurate st A progress no_progress is_move
      (val (point x) (weight m)) _ (Rge_le _ _ Loss)); auto; clear v E K H Loss]; fold x.
    - clear - E K Exact L Z D. evaluate.
      rewrite (val_move_mean Z D v x E L m K), (same_offspring _ _ _ _ Represents).
      read_values. replace (get_move_value x m) with (fun mask => test (is_move mask));
        [now right|].
      extensionality mask. unfold get_move_value. rewrite Exact. symmetry. apply product_test.
    - intros mask Mask F. destruct (make_environment x mask x 0) as (v & E & Y & _).
      pose proof (mutant_conditions_hold Z D v x E L mask Mask _ Y
        (admissible_flip M x mask A Mask F)) as H.
      apply (use_step Mono v E), holds_Or in H as [(_ & _ & H)%holds_Compare|H]; [left | right].
      + rewrite (val_decrease v _ x _ E Y) in H. evaluate. rewrite (val_at v E) in H.
        now apply Rge_le.
      + now apply (selection_sound v x E L _ _ Y (sized_flip x mask L Mask)).
    - destruct is_literal_one eqn:One; [left | right].
      { rewrite (same_offspring _ _ _ _ Represents).
        now destruct (offspring_term syntax) as [[|[]|] []| | | | | |]. }
      intros mask w Mask I Other F Beats.
      destruct (Moved mask (flip x w) Mask I) as (v & E & R & Y & Known).
      pose proof (admissible_flip M x w A Other F) as A1.
      pose proof (admissible_flip M x mask A Mask (proj1 (proj1 (Gain mask Mask I)))) as A2.
      apply Rge_le. unfold progress. rewrite <- (val_decrease v _ x _ E R), <- (val_at v E).
      eapply (holds_Compare _ false AtLeast), (use_step (Forall_inv Rival) v E).
      rewrite 2 Forall_app.
      split; auto. split; [now apply (mutant_conditions_hold Z D v x E L w)|]. constructor; auto.
      apply holds_Compare. unfold can_beat in Beats.
      rewrite (same_fitness _ _ _ _ Represents _ (proj1 A1)),
        (same_fitness _ _ _ _ Represents _ (proj1 A2)) in Beats.
      cbn [def guard1 guard2]. unfold error_bound.
      rewrite (def_at v R), (def_at v Y), def_parameter.
      apply (StatesDefined _ Checked) in A1, A2. pose proof (ErrorDefined _ Checked).
      repeat apply conj; try easy. evaluate. now rewrite (val_at v R), (val_at v Y), val_parameter.
  Qed.
End Assumptions.
