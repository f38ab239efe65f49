(* The proof rules: the obligations of an argument imply its bound. *)

Definition compare_expected_time (op : relation) model estimate start (B : R) : Prop :=
  match op with
  | AtMost => expected_time_at_most model estimate start B
  | AtLeast => expected_time_at_least model estimate start B
  | Less => ~ expected_time_at_least model estimate start B
  | Greater => ~ expected_time_at_most model estimate start B
  | _ => False
  end.
Lemma at_most_weaken model estimate start B C :
  expected_time_at_most model estimate start B -> B <= C ->
    expected_time_at_most model estimate start C.
Proof. intros H L K. specialize (H K). lra. Qed.

Section Bounds.
  Context {C : context}.
  Definition is_estimator (samples : option expr) (estimate : estimator) : Prop :=
    match samples with
    | None => is_accurate_estimator error estimate
    | Some n => estimate = sampled_estimate (val ps n)
    end.
  Definition satisfies estimate start (b : bound) : Prop :=
    let s := point start in let B := val s (limit b) in
    def s (limit b) /\
    match bounded b with
    | ExpectedTime => compare_expected_time (comparison_of b) M estimate start B
    | TailProbability N => def s N /\
      related (comparison_of b) (tail_probability M estimate start (val s N)) B
    | StateProbability c N => def ps N /\ forall condition : bits -> Prop,
        (forall x, is_sized x -> holds (point x) c -> condition x) ->
        related (comparison_of b) (state_probability M estimate start condition (val ps N)) B
    end.
  Definition is_established samples (t : theorem) : Prop :=
    forall estimate start, is_admissible M start -> Forall (is_assumed start) (premises t) ->
    is_estimator samples estimate -> well_formed M /\ Forall (satisfies estimate start) (bounds t).

  Context {assumed start} (Assumed : Forall (is_assumed start) assumed) (Start :
    is_admissible M start).
  Context {samples} (Checked : is_checked_model samples) (a : argument) (lemmas : list theorem).
  Hypothesis Lemmas : Forall (is_established None) lemmas.
  Hypothesis Invariant : Forall is_true (list_invariant_obligations syntax assumed a).
  Hypothesis Evidence : Forall is_true (list_evidence_obligations syntax lemmas assumed a).
  Let Z := Sizes _ Checked.
  Let D := SizesDefined _ Checked.
  Let W := WellFormed _ Checked.
  Let P := Error _ Checked.
  Let V := get_potential a.
  Let distance (s : state) := get_distance a (snd s).
  Let is_goal (s : state) := goal M (snd s).
  Let inside (s : state) := is_admissible M (snd s) /\ holds (point (snd s)) (inside_term syntax a).

  Lemma inside_active s : inside s -> ~ is_goal s -> is_active a (snd s).
  Proof. intros [A [G%(same_goal _ _ _ _ Represents)|I]%holds_Or] N; [easy | now split]. Qed.
  Lemma start_inside : inside ([], start).
  Proof.
    split; auto. destruct (make_parent_environment start) as [v E].
    apply (holds_at v E), (use_on_start Assumed (Forall_inv Invariant) v E).
  Qed.
  Lemma potential_sound x : is_active a x ->
    match rule_of a with
    | Upper | Lower => 0 <= V x
    | Restart ratio period _ => 0 <= V x <= val ps ratio * (val ps period + 1)
    | Decay _ => 1 <= V x
    | Survival peak => 0 <= V x <= val ps peak
    end.
  Proof.
    intro A. destruct (make_parent_environment x) as [v E].
    pose proof (Forall_inv (Forall_inv_tail (Forall_inv_tail Invariant))) as H.
    generalize (use_on_any_parent Assumed H v (active_holds Checked a v x E A)). clear - E.
    unfold potential_condition, V, get_potential.
    destruct (rule_of a); intro; unpack; read_values; lra.
  Qed.
  (* From an obligation "an offspring satisfies e, or is rejected" to the support of a generation.
  *)
  Lemma mutant_sound v x mask e : encodes v parent x -> encodes v (child syntax) (flip x mask) ->
    is_admissible M x -> is_mask M x mask -> feasible M (flip x mask) -> forall l,
    is_true (on_any_parent syntax assumed (l ++ list_mutant_conditions syntax (child syntax))
      (e \/ rejected syntax (child syntax))) ->
    Forall (holds (environment v)) l -> holds (environment v) e \/
      is_rejected M error x (flip x mask).
  Proof.
    intros E Y A Mask F l H L. pose proof (admissible_flip M x mask A Mask F) as B.
    pose proof (mutant_conditions_hold Z D v x E (proj1 A) mask Mask _ Y B) as K.
    destruct (proj1 (holds_Or _ _ _ _)
      (use_on_any_parent Assumed H v (proj2 (Forall_app _ _ _) (conj L K)))); auto.
    right. now apply (selection_sound v x E (proj1 A) _ _ Y (proj1 B)).
  Qed.

  Section Accurate.
    Variable estimate : estimator.
    Hypothesis Accurate : is_accurate_estimator error estimate.
    Let step := generation M estimate.
    Lemma inside_closed s : inside s -> ~ is_goal s -> distribution (step s) inside.
    Proof.
      intros I N. apply (generation_preserves M W _ _ P Accurate s (proj1 I)
        (fun x => holds (point x) (inside_term syntax a)) (proj2 I)).
      intros mask Mask F. destruct (make_environment (snd s) mask mask 0) as (v & E & Y & _).
      rewrite <- (holds_at v Y).
      apply (mutant_sound v _ _ _ E Y (proj1 I) Mask F _ (Forall_inv (Forall_inv_tail Invariant))).
      apply (active_holds Checked a v _ E). now apply inside_active.
    Qed.
    Lemma drift_of_steps steps s : evidence_of a = BySteps steps -> inside s -> ~ is_goal s ->
      distance s = V (snd s) /\ has_drift a (snd s) (V (snd s) - step s distance).
    Proof.
      intros Q I N. pose proof (inside_active s I N) as A.
      split; [now apply (distance_active Checked)|].
      unfold list_evidence_obligations in Evidence. rewrite Q in Evidence.
      apply Forall_cons_iff in Evidence as [Cover Steps].
      destruct (make_parent_environment (snd s)) as [v E].
      destruct (holds_any_of _ _ _
        (use_on_any_parent Assumed Cover v (active_holds Checked a v _ E A)))
        as ([guard m] & J & G%(holds_at v E)).
      rewrite Forall_flat_map, Forall_forall in Steps. apply Steps in J.
      replace (_ - _) with (step s (fun t => V (snd s) - distance t)).
      - destruct m; [eapply (monotone_sound Assumed Checked) |
          eapply (pointwise_sound Assumed Checked)]; eauto.
      - pose proof (inside_closed s I N) as S.
        rewrite (mean_ext S _ (fun t => V (snd s) + -1 * distance t)), (mean_affine S); intros;
          ring.
    Qed.
    Lemma evidence_cases : (exists steps, evidence_of a = BySteps steps) \/
      match rule_of a with Upper | Restart _ _ _ => True | _ => False end /\
      forall s, is_active a (snd s) -> forall n, truncated_mean step is_goal n s <= V (snd s).
    Proof.
      unfold list_evidence_obligations in Evidence.
      destruct (evidence_of a) as [i|]; [right | eauto].
      destruct (nth_error lemmas i) as [t|] eqn:T;
        [destruct (find bounds_mean_above (bounds t)) as [b|] eqn:B|].
      2, 3: destruct (rule_of a); now apply Forall_inv, not_impossible in Evidence.
      assert (H : is_true (on_any_parent syntax assumed (active syntax a)
        (all_of (premises t) (read_assumption syntax) /\
        at_state syntax parent (limit b) <= at_state syntax parent (potential a)))).
      { destruct (rule_of a); apply Forall_inv in Evidence; auto; now apply not_impossible in
          Evidence. }
      split; [destruct (rule_of a); auto; now apply Forall_inv, not_impossible in Evidence|].
      intros [h x] A n. cbn [snd] in *. destruct (make_parent_environment x) as [v E].
      destruct (proj1 (holds_And _ _ _ _)
        (use_on_any_parent Assumed H v (active_holds Checked a v x E A)))
        as [Premises (_ & _ & L)%holds_Compare].
      rewrite !(val_at v E) in L. rewrite holds_all_of in Premises.
      pose (later := fun past => estimate (past ++ h)).
      assert (Later : is_accurate_estimator error later) by (intro; apply Accurate).
      apply nth_error_In, (proj1 (Forall_forall _ _) Lemmas) in T.
      destruct (T later x (proj1 A)) as [_ S]; auto.
      { apply Forall_forall. intros e I. now apply (read_assumption_spec v x e E), Premises. }
      apply find_some in B as [I%(proj1 (Forall_forall _ _) S) Up]. destruct I as [_ I].
      unfold bounds_mean_above in Up.
      assert (K : expected_time_at_most M later x (val (point x) (limit b))).
      { destruct (bounded b), (comparison_of b); try easy. apply NNPP. intro N. apply I. intros c U.
        apply Rnot_lt_le. intro. apply N, (at_most_weaken _ _ _ _ _ U). lra. }
      rewrite (expected_time_eq M W _ _ P Later x _ (proj1 A)) in K.
      eapply Rle_trans, L. eapply Rle_trans, (K n). right. apply total_ext. intros.
      apply (tail_from_history M estimate h _ []).
    Qed.
    Lemma mean_bounded : match rule_of a with Upper | Restart _ _ _ => True | _ => False end ->
      forall n s, inside s -> truncated_mean step is_goal n s <= distance s.
    Proof.
      intro Rule. destruct evidence_cases as [[steps Q]|[_ B]].
      - apply (additive_drift_upper _ _ _ inside_closed distance (fun s => distance_goal a _)).
        intros s I N.
        destruct (drift_of_steps steps s Q I N) as [-> H].
        pose proof (potential_sound _ (inside_active s I N)).
        unfold has_drift in H. destruct (rule_of a); try easy.
      - intros n s I. unfold distance. destruct (classic (is_goal s)) as [G|N%(inside_active s I)].
        + rewrite truncated_mean_goal, distance_goal; auto. lra.
        + rewrite (distance_active Checked) by auto. now apply B.
    Qed.
    Lemma drift_bounded s : match rule_of a with Upper | Restart _ _ _ => False | _ => True end ->
      inside s -> ~ is_goal s -> distance s = V (snd s) /\
        has_drift a (snd s) (V (snd s) - step s distance).
    Proof. destruct evidence_cases as [[steps Q]|[? _]];
      [eauto using drift_of_steps | now destruct (rule_of a)]. Qed.

    Lemma upper_sound :
      rule_of a = Upper -> expected_time_at_most M estimate start (get_distance a start).
    Proof.
      intro Q. apply (expected_time_eq M W _ _ P Accurate _ _ Start). intro n.
      apply mean_bounded with (s := ([], start)); [now rewrite Q | apply start_inside].
    Qed.
    Lemma lower_sound :
      rule_of a = Lower -> expected_time_at_least M estimate start (get_distance a start).
    Proof.
      intros Q B H. rewrite (expected_time_eq M W _ _ P Accurate _ _ Start) in H.
      apply (additive_drift_lower _ _ _ inside_closed distance (fun s => distance_goal a _)
        (total (all_strings (length start)) (fun x => Rabs (V x)))) with (s :=
          ([], start)); auto using start_inside.
      - intros s I N. destruct (drift_bounded s) as [-> K]; auto; [now rewrite Q|].
        unfold has_drift in K.
        rewrite Q in K. split; auto. eapply Rle_trans; [apply Rle_abs|].
        apply (total_member _ (fun x => Rabs (V x))); auto using Rabs_pos.
        apply all_strings_spec, INR_eq.
        exact (eq_trans (proj1 (proj1 I)) (eq_sym (proj1 Start))).
      - apply total_nonnegative. auto using Rabs_pos.
    Qed.
    Lemma tail_sound v e : encodes v parent start ->
      holds (environment v) (side_condition syntax a e) ->
      match rule_of a with Upper | Lower => False | _ => True end ->
      let N := val (environment v) e in def (environment v) e /\ 0 <= N /\
      direction a * get_tail M estimate (to_nat N) ([], start) <= direction a * val (environment v)
        (value_term syntax a e).
    Proof.
      intros E H Rule N. pose proof potential_sound as Range. pose proof drift_bounded as Drift.
      pose proof mean_bounded as Mean. pose proof start_inside as I0.
      pose proof inside_closed as Closed.
      pose proof inside_active as Active.
      pose proof (fun s : state => distance_goal a (snd s)) as Zero.
      pose proof (distance_active Checked a) as Same. clear Invariant Evidence.
      unfold side_condition, value_term, direction, has_drift in *.
      destruct (rule_of a) as [| |ratio period repeats|decay|peak]; try easy; cbn [is_upper].
      - rewrite 3 holds_And in H.
        destruct H as (R & (_ & W1 & L1)%integer_elim & (_ & W2 & L2)%integer_elim & L).
        unpack. read_values. fold N in H1, H4. split; auto. assert (0 <= N) by nra. split; auto.
        destruct (whole_nat _ W1 L1) as [p Q], (whole_nat _ W2 L2) as [r R]. rewrite Q, R in *.
        rewrite power_nat, !Rmult_1_l.
        apply (restart_bound _ _ _ Closed _ p); auto; [lra | |].
        + intros s I G. eapply Rle_trans; [now apply Mean|]. unfold distance. rewrite Same by auto.
          now apply Range, Active.
        + apply Nat.lt_succ_r, INR_lt. rewrite S_INR, mult_INR, INR_to_nat_floor by auto.
          pose proof (floor_bounds N). lra.
      - unpack. read_values. subst N. split; auto. split; [lra|].
        rewrite <- INR_to_nat_floor, power_nat, !Rmult_1_l by lra.
        apply (multiplicative_drift _ _ _ Closed distance Zero (val ps decay)) with (s :=
          ([], start)); auto.
        intros s I G. destruct (Drift s) as [-> ?]; auto.
      - unpack. read_values. subst N. set (N := val (environment v) e) in *. split; auto.
        split; [lra|].
        assert (B : distance ([], start) <= INR (to_nat N) + val ps peak * get_tail M estimate
          (to_nat N) ([], start)).
        { apply (survival_bound _ _ _ Closed distance Zero); auto. intros s I G.
          destruct (Drift s) as [-> ?]; auto. split; auto. now apply Range, Active. }
        rewrite INR_to_nat_floor in B by lra. pose proof (floor_bounds N).
        apply Rmult_le_compat_neg_l, (Rmult_le_reg_r (val ps peak)); try lra.
        unfold Rdiv. rewrite Rmult_assoc, Rinv_l by lra. unfold distance, get_distance in B.
        cbn [snd] in B. lra.
    Qed.

    Lemma safety_sound c N (condition : bits -> Prop) :
      Forall is_true (list_safety_obligations syntax assumed a c N) -> def ps N -> 0 <= val ps N ->
      (forall x, is_sized x -> holds (point x) c -> condition x) ->
      1 - get_tail M estimate (to_nat (val ps N)) ([], start) <= state_probability M estimate start
        condition (val ps N).
    Proof.
      unfold list_safety_obligations. cbv zeta. rewrite !Forall_app, !Forall_cons_iff.
      intros ((Begin & Move & _) & Stay & End & _) Defined Positive Implies.
      pose (is_safe :=
        fun n x => holds (((if is_aging a then INR n else 0) :: counts x) ++ ps) (safe a)).
      assert (Safe : forall v X x e n, encodes v X x -> denotes (environment v) e (INR n) ->
        holds (environment v) (at_age syntax a X e) <-> is_safe n x).
      { intros v X x e n E A. apply holds_substitute. constructor; [|now apply encodes_counts].
        destruct (is_aging a); auto using denotes_number. }
      unfold state_probability. rewrite (parents_final M W _ _ P Accurate) by auto.
      apply (final_bound _ _ (fun s => is_admissible M (snd s)) _ (fun n s =>
        is_safe n (snd s)) (to_nat (val ps N)));
        auto; [apply (distribution_generation M W _ _ P Accurate) | |].
      - intros s A G. destruct (make_parent_environment (snd s)) as [v E].
        apply (Safe v _ _ _ O E (denotes_number _ 0)), (use_on_any_parent Assumed Begin),
          Forall_app.
        split; [now apply (feasibility_holds Z D v _ _ E)|]. constructor; auto.
        apply (holds_at v E). now apply Represents.
      - intros n s L%le_INR A S. rewrite INR_to_nat_floor in L by auto.
        pose proof (floor_bounds (val ps N)).
        set (known := list_feasibility syntax parent ++ at_age _ _ _ _ :: _) in *.
        assert (K : forall mask, exists v, encodes v parent (snd s) /\
          encodes v (child syntax) (flip (snd s) mask) /\
          denotes (environment v) (age syntax + #1) (INR (Datatypes.S n)) /\
            Forall (holds (environment v)) known).
        { intro mask. destruct (make_environment (snd s) mask mask n) as (v & E & Y & _ & _ & Age).
          exists v.
          rewrite S_INR. do 3 (split; auto using denotes_plus, denotes_number). apply Forall_app.
          split; [now apply (feasibility_holds Z D v _ _ E)|].
          constructor; [now apply (Safe v _ _ _ n E Age)|].
          destruct (is_aging a); constructor; auto.
          apply (between_intro _ _ _ n (val ps N) Age); [|lra].
          split; [now apply def_parameter | apply val_parameter]. }
        destruct (K []) as (v & E & _ & Age & Known). split.
        { apply Implies; [apply A|]. now apply (holds_at v E), (use_on_any_parent Assumed End). }
        apply (generation_preserves M W _ _ P Accurate s A (is_safe (Datatypes.S n))).
        + destruct (is_aging a) eqn:Aging; [|exact S].
          now apply (Safe v _ _ _ _ E Age), (use_on_any_parent Assumed (Forall_inv Stay)).
        + clear v E Age Known. intros mask Mask F. destruct (K mask) as (v & E & Y & Age & Known).
          rewrite <- (Safe v _ _ _ _ Y Age). now apply (mutant_sound v _ _ _ E Y A Mask F _ Move).
    Qed.
  End Accurate.

  Variable estimate : estimator.
  Hypothesis Estimator : is_estimator samples estimate.
  Lemma approximate_estimator : exists ideal, is_accurate_estimator error ideal /\
    forall v e, let N := val (environment v) e in 0 <= N -> exists slack,
      (forall value, val (environment v) (add_sampling_error syntax samples a e value) =
         val (environment v) value + direction a * slack) /\
      forall event, let p := probability (parents M ideal (to_nat N) ([], start)) event in
        p - slack <= probability (parents M estimate (to_nat N) ([], start)) event <= p + slack.
  Proof.
    pose proof (Samples _ Checked) as S. generalize W P. clear - S Estimator Start.
    intros Well Positive.
    destruct samples as [n|]; simpl in Estimator.
    - destruct (S n eq_refl) as (Whole & L & Range). exists (corrected_estimate (val ps n) error).
      split; [apply corrected_is_accurate|]. intros v e N H. eexists. split.
      2: { intro. rewrite Estimator. eapply close_probability, coupling; auto. }
      intro. unfold add_sampling_error, direction, failure_probability, error, N.
      rewrite (same_offspring _ _ _ _ Represents). destruct is_upper; read_values; rewrite power_Z;
        cbn [powerRZ]; change (Pos.to_nat 2) with 2%nat; cbn [pow]; rewrite Rmult_1_r; ring.
    - exists estimate. split; auto. exists 0. simpl. split; intros; lra.
  Qed.
  Lemma use_conclusion extra N op B : is_true (conclude syntax samples assumed a extra N op B) ->
    exists v, encodes v parent start /\ has_direction (is_upper (rule_of a)) op = true /\
    holds (environment v) (side_condition syntax a N) /\ holds (environment v) extra /\
      def (environment v) B /\
    related op (val (environment v) (add_sampling_error syntax samples a N (value_term syntax a N)))
      (val (environment v) B).
  Proof.
    unfold conclude. destruct has_direction; [|now intros []%not_impossible]. intro H.
    destruct (make_parent_environment start) as [v E]. exists v.
    pose proof (use_on_start Assumed H v E) as K.
    rewrite 2 holds_And, holds_Compare in K. tauto.
  Qed.

  Theorem argument_sound b : Forall is_true (list_conclusions syntax samples assumed a b) ->
    satisfies estimate start b.
  Proof.
    destruct b as [[|N|c N] op B]; unfold list_conclusions, satisfies;
      cbn [bounded comparison_of limit]; intro H.
    - assert (samples = None /\ (rule_of a = Upper \/ rule_of a = Lower) /\
        is_true (conclude syntax samples assumed a (#0 = #0) #0 op (at_state syntax parent B)))
        as (Q & Rule & (v & E & Direction & _ & _ & Defined & L)%use_conclusion).
      { clear - H. destruct (rule_of a), samples; apply Forall_inv in H; auto;
          now apply not_impossible in H. }
      split; [now apply (def_at v E)|]. pose proof Estimator as Accurate. rewrite Q in Accurate, L.
      unfold add_sampling_error, value_term in L.
      destruct Rule as [R|R]; rewrite R in *; rewrite !(val_at v E) in L;
        fold (get_distance a start) in L.
      + pose proof (upper_sound _ Accurate R) as U. destruct op; try discriminate; simpl in *.
        * intro K. apply K in U. lra.
        * now apply (at_most_weaken _ _ _ _ _ U).
      + pose proof (lower_sound _ Accurate R) as U. destruct op; try discriminate; simpl in *;
          [intros K%U | intros c K%U]; lra.
    - assert (match rule_of a with Upper | Lower => False | _ => True end /\
        is_true (conclude syntax samples assumed a (#0 = #0) (at_state syntax parent N) op
          (at_state syntax parent B)))
        as (Rule & (v & E & Direction & Side & _ & Defined & L)%use_conclusion).
      { clear - H. destruct (rule_of a); apply Forall_inv in H; auto; now apply not_impossible in H.
        }
      destruct approximate_estimator as (ideal & Accurate & Close).
      destruct (tail_sound _ Accurate v _ E Side Rule) as (Last & Positive & T).
      destruct (Close v _ Positive) as (slack & Slack & K). rewrite Slack in L.
      specialize (K (Forall (fun x => ~ goal M x))). cbv zeta in K.
      rewrite (parents_tail M W _ _ P Accurate) in K by auto. rewrite !(val_at v E) in *.
      rewrite <- !(def_at v E).
      do 2 (split; auto). unfold tail_probability.
      destruct (decide_spec (val (point start) N < 0)); [lra|].
      unfold direction in *. destruct is_upper, op; try discriminate; cbn [related] in *; lra.
    - assert (match rule_of a with Upper | Lower => False | _ => True end /\
        is_upper (rule_of a) = true /\
        Forall is_true (list_safety_obligations syntax assumed a c N ++
          [conclude syntax samples assumed a (at_least_integer 0 (parameter syntax N))
            (parameter syntax N)
             (mirror op) (#1 - at_state syntax parent B)]))
        as (Rule & Up &
          [Safe (v & E & Direction & Side & _ & (_ & [Defined _] & _) &
          L)%Forall_inv%use_conclusion]%Forall_app).
      { clear - H. destruct (rule_of a); auto; now apply Forall_inv, not_impossible in H. }
      destruct approximate_estimator as (ideal & Accurate & Close).
      destruct (tail_sound _ Accurate v _ E Side Rule) as (Last%def_parameter & Positive & T).
      destruct (Close v _ Positive) as (slack & Slack & K). rewrite Slack in L.
      rewrite val_parameter in *.
      split; [now apply (def_at v E)|]. split; auto. intros condition Implies.
      pose proof (safety_sound _ Accurate c N condition Safe Last Positive Implies) as S.
      specialize (K (fun l => condition (last l []))). unfold state_probability, direction in *.
      rewrite Up in *.
      cbv zeta in K. cbn [val apply1 apply2] in L. rewrite (val_at v E) in L.
      destruct op; try discriminate; cbn [related mirror] in *; lra.
  Qed.
End Bounds.
