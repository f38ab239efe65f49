(* What the formulas of a model say about bit strings. *)

#[export] Instance sequence_interpretation : sequences := no_sequences.

(* Split the hypotheses, or the goal, at the connectives of the obligation. *)
Ltac unpack :=
  repeat match goal with
  | H : holds _ (Bin _ And _ _) |- _ => apply holds_And in H as [? ?]
  | H : holds _ (Un Not _) |- _ => apply -> holds_Not in H
  | H : holds _ (Bin _ (Compare _) _ _) |- _ => apply holds_Compare in H as (? & ? & ?)
  | H : holds _ (Bin _ Or _ _) |- _ => apply holds_Or in H as [?|?]
  | H : holds _ (between _ _ _) |- _ => unfold between in H
  end.
Ltac evaluate := cbn [val apply1 apply2 related] in *.
Definition denotes {F : sequences} s e (v : R) : Prop := def s e /\ val s e = v.

Section Terms.
  Context {F : sequences} (s : list R).
  Lemma holds_fails e : holds s e -> fails s e -> False.
  Proof. now intros [_ ?] [_ ?]. Qed.
  Lemma denotes_number n : denotes s (Num n 1) (IZR n).
  Proof. easy. Qed.
  Lemma denotes_plus a b u v : denotes s a u -> denotes s b v -> denotes s (a + b) (u + v).
  Proof. now intros [? <-] [? <-]. Qed.
  Lemma denotes_minus a b u v : denotes s a u -> denotes s b v -> denotes s (a - b) (u - v).
  Proof. now intros [? <-] [? <-]. Qed.
  Lemma denotes_eq a u v : denotes s a u -> u = v -> denotes s a v.
  Proof. now intros ? <-. Qed.
  Lemma compare_intro op a b u v : denotes s a u -> denotes s b v -> related op u v ->
    holds s (Bin false (Compare op) a b).
  Proof. intros [? <-] [? <-] ?. now apply holds_Compare. Qed.
  Lemma between_intro a b u v : denotes s a (INR u) -> denotes s b v -> INR u <= v ->
    holds s (between #0 a b).
  Proof. intros. apply holds_And. split; eapply compare_intro; eauto using denotes_number.
    apply pos_INR. Qed.
  Lemma trivially_true : holds s (#0 = #0).
  Proof. now apply holds_Compare. Qed.
  Lemma integer_elim n e : holds s (at_least_integer n e) -> def s e /\ whole (val s e) /\
    IZR n <= val s e.
  Proof.
    intros [(D & _ & E)%holds_Compare (_ & _ & L)%holds_Compare]%holds_And. evaluate.
    repeat split; auto; [rewrite E; apply whole_floor | lra].
  Qed.
  Lemma val_If_equal a b u v : val s (If (a = b) u v) = if decide (val s a = val s b) then val s u
    else val s v.
  Proof. evaluate. case_tests; try easy; [apply when_true | apply when_false]; lra. Qed.

  Context {A : Type} (f : A -> expr).
  Lemma val_add_all l g : (forall i, In i l -> val s (f i) = g i) ->
    val s (add_all l f) = total l g.
  Proof. induction l; simpl; intros; f_equal; auto. Qed.
  Lemma val_multiply_all l g : (forall i, In i l -> val s (f i) = g i) ->
    val s (multiply_all l f) = product l g.
  Proof. induction l; simpl; intros; f_equal; auto. Qed.
  Lemma denotes_add_all l g : (forall i, In i l -> denotes s (f i) (g i)) ->
    denotes s (add_all l f) (total l g).
  Proof. induction l; simpl; intros; auto using denotes_plus, denotes_number. Qed.
  Lemma holds_all_of l : holds s (all_of l f) <-> forall i, In i l -> holds s (f i).
  Proof.
    rewrite <- Forall_forall. induction l; simpl; [split; auto using trivially_true|].
    now rewrite holds_And, IHl, Forall_cons_iff.
  Qed.
  Lemma holds_any_of l : holds s (any_of l f) -> exists i, In i l /\ holds s (f i).
  Proof.
    induction l; simpl; [intro; unpack; evaluate; lra|]. intros [|(i & ? & ?)%IHl]%holds_Or; eauto.
  Qed.
  Lemma val_all_of l : val s (all_of l f) = test (Forall (fun i => val s (f i) <> 0) l).
  Proof.
    induction l; simpl; apply test_iff; [easy|]. now rewrite IHl, test_nonzero, Forall_cons_iff.
  Qed.
End Terms.

Lemma lookup_map {A} (f : A -> R) l n d : (n < length l)%nat -> lookup (map f l) n = f (nth n l d).
Proof. revert n. induction l; intros [|n] L; simpl in *; auto with arith; lia. Qed.
Lemma total_pairs k f :
  total (seq 0 (2 * k)) f = total (seq 0 k) (fun j => f (2 * j)%nat + f (2 * j + 1)%nat).
Proof.
  induction k; auto. replace (2 * S k)%nat with (S (S (2 * k))) by lia.
  rewrite !seq_S, !total_app, IHk. cbn [total Nat.add]. rewrite Nat.add_1_r. lra.
Qed.
Lemma total_pools k labels : Forall (fun j => j < k)%nat labels ->
  total (seq 0 k) (fun j => INR (pool labels j)) = INR (length labels).
Proof.
  induction 1 as [|l labels L _ IH]; cbn [pool length]; [rewrite total_const; apply Rmult_0_r|].
  erewrite total_ext by (intros; apply plus_INR).
  rewrite total_plus, IH, (total_unit_vector _ l), test_true, S_INR; auto using seq_NoDup; [lra|].
  apply in_seq. lia.
Qed.

(* M is the model that `syntax` declares at the parameters ps,
  and `counts` gives its state variables. *)
Record represents (syntax : model_syntax) (ps : list R) (M : model) (counts : bits -> list R) :
  Prop := {
  same_length : string_length M = total (sizes syntax) (val ps);
  same_fitness : forall x, size x = string_length M ->
    fitness M x = val (counts x ++ ps) (fitness_term syntax);
  same_goal : forall x, holds (counts x ++ ps) (goal_term syntax) <-> goal M x;
  same_feasible : forall x, holds (counts x ++ ps) (feasible_term syntax) <-> feasible M x;
  same_mutation : mutation M = match rate_term syntax with Some p => Standard_bit (val ps p) |
    None => One_bit end;
  same_offspring : offspring M = val ps (offspring_term syntax);
  same_tolerance : tolerance M = val ps (tolerance_term syntax);
  same_neutral : neutral M = val ps (neutral_term syntax) }.
Definition has_sizes (prefix : bool) (sizes : list R) (encoding : encoding) : Prop :=
  match encoding with
  | Prefix => prefix = true /\ length sizes = 1%nat
  | Blocks partition => prefix = false /\ Forall (fun j => j < length sizes)%nat partition /\
      forall j, (j < length sizes)%nat -> INR (pool partition j) = lookup sizes j
  end.
Definition is_encoded (k : nat) encoding (counts : bits -> list R) : Prop :=
  forall x, counts x = map (fun j => INR (encode encoding x j)) (seq 0 k).

(* One instance of a model. *)
Class context := {
  syntax : model_syntax; ps : list R; M : model; counts : bits -> list R; state_encoding : encoding;
  Represents : represents syntax ps M counts;
  Encoded : is_encoded (length (sizes syntax)) state_encoding counts;
  Fits : Forall (fun n => whole n /\ 0 <= n) (map (val ps) (sizes syntax)) ->
    has_sizes (is_prefix syntax) (map (val ps) (sizes syntax)) state_encoding }.

Section Environment.
  Context {C : context}.
  Notation k := (length (sizes syntax)).
  Definition point (x : bits) := counts x ++ ps.
  Definition environment (v : nat -> nat) := map (fun i => INR (v i)) (seq 0 (width syntax)) ++ ps.
  Definition error := val ps (error_term syntax).
  Definition get_flips x mask := count (get_labels state_encoding x) mask.
  Definition encodes v (X : nat -> expr) x :=
    forall j, (j < k)%nat -> denotes (environment v) (X j) (INR (encode state_encoding x j)).
  Definition denotes_flips v (K : nat -> expr) (n : nat -> nat) :=
    forall i, (i < 2 * k)%nat -> denotes (environment v) (K i) (INR (n i)).

  Lemma make_environment x mask z n : exists v,
    encodes v parent x /\ encodes v (child syntax) (flip x mask) /\ encodes v (rival syntax) z /\
    denotes_flips v (flips syntax) (get_flips x mask) /\
      denotes (environment v) (age syntax) (INR n).
  Proof.
    set (e := encode state_encoding).
    set (v := (fun i => if i <? k then e x i else if i <? 2 * k then e (flip x mask) (i - k)
      else if i <? 3 * k then e z (i - 2 * k) else if i <? 5 * k then get_flips x mask (i - 3 * k)
        else n)%nat).
    assert (L : forall i m, (i <= 5 * k)%nat -> v i = m ->
      denotes (environment v) (Name i) (INR m)).
    { intros i m I <-. split; [easy|]. cbn [val]. unfold environment, width.
      rewrite lookup_app, map_length, seq_length, (proj2 (Nat.ltb_lt _ _)), (lookup_map _ _ _ O),
        seq_nth;
        rewrite ?seq_length; auto; lia. }
    exists v. (split; [|split; [|split; [|split]]]); try (intros j J);
      apply L; try lia; unfold v;
      repeat match goal with |- context [(?a <? ?b)%nat] => destruct (Nat.ltb_spec a b);
        try lia end;
      fold e; f_equal; lia.
  Qed.

  Variable v : nat -> nat.
  Notation s := (environment v).
  Lemma substitute_spec l u e : Forall2 (denotes s) l u ->
    val s (substitute syntax l e) = val (u ++ ps) e /\
      (def s (substitute syntax l e) <-> def (u ++ ps) e).
  Proof.
    intro D. enough (refines True _ _ s (u ++ ps) (substitute syntax l e) e) by (unfold refines in
      *; tauto).
    apply replace_names_is. intros ks n. set (x := if (n <? length l)%nat then _ else _).
    enough (denotes s x (lookup (u ++ ps) n)) as [? E].
    { destruct (lift_is _ ks s x) as (V & ?). unfold refines. rewrite V. simpl. tauto. }
    subst x. revert n.
    induction D as [|a b l u A _ IH]; [intro n | intros [|n]; [exact A | apply IH]].
    split; [easy|]. cbn [length Nat.ltb Nat.leb val app]. rewrite Nat.sub_0_r.
    rewrite <- (lookup_skip (map (fun i => INR (v i)) (seq 0 (width syntax))) ps n).
    now rewrite map_length, seq_length.
  Qed.
  Lemma holds_substitute l u e : Forall2 (denotes s) l u -> holds s (substitute syntax l e) <->
    holds (u ++ ps) e.
  Proof. intro D. unfold holds. now destruct (substitute_spec l u e D) as [-> ->]. Qed.
  Lemma val_parameter e : val s (parameter syntax e) = val ps e.
  Proof. now apply (substitute_spec [] []). Qed.
  Lemma def_parameter e : def s (parameter syntax e) <-> def ps e.
  Proof. now apply (substitute_spec [] []). Qed.
  Lemma holds_parameter e : holds s (parameter syntax e) <-> holds ps e.
  Proof. now apply (holds_substitute [] []). Qed.

  Context {X : nat -> expr} {x : bits} (E : encodes v X x).
  Lemma encodes_counts : Forall2 (denotes s) (map X (block_indices syntax)) (counts x).
  Proof.
    rewrite Encoded. unfold block_indices.
    assert (B : Forall (fun j => j < k)%nat (seq 0 k)) by (apply Forall_forall;
      now intros j []%in_seq).
    induction B; simpl; auto.
  Qed.
  Lemma val_at e : val s (at_state syntax X e) = val (point x) e.
  Proof. apply substitute_spec, encodes_counts. Qed.
  Lemma def_at e : def s (at_state syntax X e) <-> def (point x) e.
  Proof. apply substitute_spec, encodes_counts. Qed.
  Lemma holds_at e : holds s (at_state syntax X e) <-> holds (point x) e.
  Proof. apply holds_substitute, encodes_counts. Qed.
  Lemma fails_at e : fails s (at_state syntax X e) <-> fails (point x) e.
  Proof. unfold fails. now rewrite val_at, def_at. Qed.
  Lemma feasible_at : holds s (at_state syntax X (feasible_term syntax)) <-> feasible M x.
  Proof. rewrite holds_at. apply Represents. Qed.
End Environment.
Ltac read_values :=
  evaluate; unfold offspring_number, error_bound in *;
  repeat match goal with
  | H : context [val _ (parameter _ _)] |- _ => rewrite !val_parameter in H
  | |- context [val _ (parameter _ _)] => rewrite !val_parameter
  | E : encodes _ ?X _, H : context [val _ (at_state _ ?X _)] |- _ => rewrite !(val_at _ E) in H
  | E : encodes _ ?X _ |- context [val _ (at_state _ ?X _)] => rewrite !(val_at _ E)
  end.

Section Sizes.
  Context {C : context}.
  Notation k := (length (sizes syntax)).
  Definition size_at j := lookup (map (val ps) (sizes syntax)) j.
  Definition is_sized x := size x = string_length M.
  Lemma val_block_size v j : (j < k)%nat -> val (environment v) (block_size syntax j) = size_at j.
  Proof. intro. unfold block_size. rewrite val_parameter. symmetry. now apply lookup_map. Qed.
  Lemma total_sizes : string_length M = total (seq 0 k) size_at.
  Proof.
    rewrite (same_length _ _ _ _ Represents). unfold size_at.
    induction (sizes syntax) as [|e l IH]; auto.
    simpl. now rewrite <- seq_shift, total_map, IH.
  Qed.
  Lemma val_length v : val (environment v) (length_term syntax) = string_length M.
  Proof. rewrite total_sizes. apply val_add_all. intros j J%in_seq. now apply val_block_size. Qed.

  Hypothesis Sizes : has_sizes (is_prefix syntax) (map (val ps) (sizes syntax)) state_encoding.
  Hypothesis SizesDefined : forall j, (j < k)%nat -> def ps (nth j (sizes syntax) (Num 0 1)).
  Lemma denotes_size v j : (j < k)%nat -> denotes (environment v) (block_size syntax j) (size_at j).
  Proof. split; [now apply def_parameter, SizesDefined | now apply val_block_size]. Qed.
  Lemma encoding_cases x : is_sized x ->
    (exists P, state_encoding = Blocks P /\ is_prefix syntax = false /\ length x = length P /\
       Forall (fun l => l < 2 * k)%nat (block_labels P x) /\ forall j, (j < k)%nat ->
         size_at j = INR (pool P j)) \/
    state_encoding = Prefix /\ is_prefix syntax = true /\ k = 1%nat /\ size_at 0 = INR (length x).
  Proof.
    unfold is_sized, size. rewrite total_sizes. intro L. unfold has_sizes in Sizes.
    rewrite map_length in Sizes.
    destruct state_encoding as [P|]; [left; destruct Sizes as (B & K & N) | right;
      destruct Sizes as [B K]].
    - assert (length x = length P).
      { apply INR_eq. rewrite L, <- (total_pools k) by auto. apply total_ext. intros j J%in_seq.
        now rewrite N. }
      exists P. repeat split; auto; [now apply block_labels_spec | intros; now rewrite N].
    - rewrite K in L. simpl in L. repeat split; auto. lra.
  Qed.
  Lemma labels_length x : is_sized x -> length (get_labels state_encoding x) = length x.
  Proof.
    intros [(P & -> & _ & L & _)|[-> _]]%encoding_cases;
      [now apply block_labels_spec | apply prefix_pools].
  Qed.
  Lemma sized_flip x mask : is_sized x -> is_mask M x mask -> is_sized (flip x mask).
  Proof. intros L [K _]. unfold is_sized, size. now rewrite flip_length. Qed.

  Variable v : nat -> nat.
  Notation s := (environment v).
  Lemma ranges_hold X x : encodes v X x -> is_sized x -> Forall (holds s) (list_ranges syntax X).
  Proof.
    intros E L. apply Forall_map, Forall_forall. intros j [_ J]%in_seq.
    apply (between_intro _ _ _ _ _ (E j J) (denotes_size v j J)).
    destruct (encoding_cases x L) as [(P & -> & _ & _ & _ & ->)|(-> & _ & K & N)]; auto.
    - apply le_INR, count_le_pool.
    - replace j with O by lia. rewrite N. apply le_INR, prefix_pools.
  Qed.
  Lemma feasibility_holds X x : encodes v X x -> is_admissible M x ->
    Forall (holds s) (list_feasibility syntax X).
  Proof.
    intros E [L F]. apply Forall_app. split; [now apply (ranges_hold X x)|].
    constructor; auto. now apply (feasible_at v E).
  Qed.

  Variable x : bits.
  Hypotheses (Parent : encodes v parent x) (Sized : is_sized x).
  Lemma selection_sound Y y : encodes v Y y -> is_sized y ->
    (holds s (accepted syntax Y) -> is_accepted M error x y) /\
    (holds s (rejected syntax Y) -> is_rejected M error x y).
  Proof.
    intros E L. unfold is_accepted, is_rejected, accepted, rejected, error.
    destruct Represents as [_ F _ _ _ _ -> ->]. rewrite !F, <- (feasible_at v E) by auto. clear F.
    fold (point x) (point y). cbv zeta. split.
    - intros [F H]%holds_And. split; auto. unpack; read_values; lra.
    - intros [F%holds_Not|H]%holds_Or; [left; intro; eapply holds_fails; eauto|].
      right. unpack; read_values; lra.
  Qed.
  Lemma denotes_pools : denotes_flips v (pool_size syntax) (pool (get_labels state_encoding x)).
  Proof.
    intros i I. unfold pool_size. pose proof (Nat.div2_odd i) as D. set (j := Nat.div2 i) in *.
    assert (J : (j < k)%nat) by lia. pose proof (Parent j J) as X.
    pose proof (denotes_minus _ _ _ _ _ (denotes_size v j J) X) as Z. clearbody j.
    destruct (encoding_cases x Sized) as [(P & Q & -> & L & _ & N)|(Q & -> & K & N)]; rewrite Q in
      *;
      cbn [encode get_labels] in *; destruct (Nat.odd i); cbn [Nat.b2n] in D;
        rewrite ?Nat.add_0_r in D; subst i.
    - now destruct (block_pools P j x L) as [_ ->].
    - apply (denotes_eq _ _ _ _ Z). rewrite N, <- (proj1 (block_pools P j x L)), plus_INR by auto.
      ring.
    - replace (2 * j + 1)%nat with 1%nat by lia. now destruct (prefix_pools x) as (_ & _ & _ & ->).
    - assert (j = O) as -> by lia. destruct (prefix_pools x) as (_ & B & A & _), Z as [Z V].
      split; [exact (conj Logic.I (conj Z Logic.I))|].
      change (Rmin 1 (val s (block_size syntax 0 - parent 0)) = INR (pool (prefix_labels x) 0)).
      rewrite V, A, N, <- minus_INR by auto. destruct (length x - prefix_length x)%nat as [|n].
      + apply Rmin_right. simpl. lra.
      + apply Rmin_left, (le_INR 1). lia.
  Qed.

  Section Mask.
    Variable mask : bits.
    Hypothesis Mask : is_mask M x mask.
    Lemma one_bit_flips : rate_term syntax = None ->
      exists l, In l (get_labels state_encoding x) /\ get_flips x mask = unit_vector l.
    Proof.
      intro O. destruct Mask as [L U]. apply count_one_bit; [now rewrite labels_length|].
      apply U. now rewrite (same_mutation _ _ _ _ Represents), O.
    Qed.
    Lemma mutant_conditions_hold Y : encodes v Y (flip x mask) -> is_admissible M (flip x mask) ->
      Forall (holds s) (list_mutant_conditions syntax Y).
    Proof.
      intros E A. apply Forall_app. split; [eapply feasibility_holds; eauto|]. constructor; auto.
      unfold reachable. destruct (rate_term syntax) eqn:O; [apply trivially_true|].
      destruct (encoding_cases x Sized) as [(P & Q & -> & L & B & _)|(_ & -> & _)];
        [|apply trivially_true].
      destruct (one_bit_flips O) as (l & I & U). unfold get_flips in U. rewrite Q in *.
      eapply compare_intro; [|apply denotes_number|].
      - apply (denotes_add_all _ _ _ (fun j =>
          INR (unit_vector l (2 * j)) + INR (unit_vector l (2 * j + 1)))).
        intros j [_ J]%in_seq. destruct (denotes_minus _ _ _ _ _ (E j J) (Parent j J)) as [D V].
        split; [now split|].
        change (Rabs (val s (Y j - parent j)) = INR (unit_vector l (2 * j)) + INR
          (unit_vector l (2 * j + 1))).
        rewrite V, Q. pose proof (block_flips P j x mask (proj1 Mask)) as F.
        cbn [get_labels encode] in *.
        rewrite U in F. apply (f_equal INR) in F. rewrite !plus_INR in F. revert F.
        unfold unit_vector.
        destruct (Nat.eqb_spec (2 * j) l), (Nat.eqb_spec (2 * j + 1) l); try lia; cbn [Nat.b2n INR];
          unfold Rabs; destruct Rcase_abs; lra.
      - cbn [related]. unfold block_indices.
        rewrite <- (total_pairs k (fun i => INR (unit_vector l i))).
        rewrite total_unit_vector by apply seq_NoDup. apply test_true, in_seq.
        rewrite Forall_forall in B. apply B in I. lia.
    Qed.

    Variable K : nat -> expr.
    Hypotheses (Child : encodes v (child syntax) (flip x mask)) (Flips :
      denotes_flips v K (get_flips x mask)).
    Lemma apply_flips_encodes : encodes v (apply_flips syntax K) (flip x mask).
    Proof.
      unfold apply_flips. destruct (encoding_cases x Sized) as [(P & Q & -> & _)|(_ & -> & _)];
        auto.
      intros j J. eapply denotes_eq.
      - apply denotes_minus; [apply denotes_plus; [now apply Parent|]|]; apply Flips; lia.
      - pose proof (f_equal INR (block_flips P j x mask (proj1 Mask))) as F. rewrite !plus_INR in F.
        unfold get_flips. rewrite Q. cbn [encode get_labels]. lra.
    Qed.
    Lemma flip_conditions_hold : Forall (holds s) (list_flip_conditions syntax K).
    Proof.
      unfold list_flip_conditions. rewrite !Forall_app. repeat split.
      - apply Forall_map, Forall_forall. intros i [_ I]%in_seq.
        apply (between_intro _ _ _ _ _ (Flips i I) (denotes_pools i I)), le_INR, count_le_pool.
      - destruct (rate_term syntax) eqn:O; constructor; auto.
        destruct (one_bit_flips O) as (l & I & U).
        assert (D : denotes s (get_flip_total syntax K) (test (In l (seq 0 (2 * k))))).
        { rewrite <- total_unit_vector, <- U by apply seq_NoDup. apply denotes_add_all.
          intros i [_ ?]%in_seq. auto. }
        destruct (encoding_cases x Sized) as [(P & Q & -> & _ & B & _)|(_ & -> & _)];
          apply (compare_intro _ _ _ _ _ _ D (denotes_number _ _)); [|apply test_range].
        rewrite Q in I. rewrite Forall_forall in B. apply B in I. apply test_true, in_seq. lia.
      - destruct (encoding_cases x Sized) as [(P & _ & -> & _)|(Q & -> & N & _)]; auto.
        apply Forall_app.
        split; [apply (ranges_hold _ _ Child); now apply sized_flip|]. constructor; auto.
        assert (Zero : (0 < k)%nat) by lia. pose proof (Parent O Zero) as X.
        pose proof (Child O Zero) as Y.
        pose proof (Flips O ltac:(lia)) as A. pose proof (Flips 1%nat ltac:(lia)) as B.
        unfold get_flips in A, B. rewrite Q in *. cbn [encode get_labels] in *.
        rewrite !holds_Or, !holds_And.
        destruct (prefix_flips x mask (proj1 Mask))
          as [[G%le_INR L%lt_INR]|[(G & H & L)|(G & H & L%lt_INR)]];
          [left | right; left; rewrite L in Y | right; right]; try rewrite G in B; try rewrite H in
            A;
          repeat match goal with |- _ /\ _ => split end;
          (eapply compare_intro; [eassumption | apply denotes_number || eassumption|]); simpl in *;
            lra.
    Qed.
  End Mask.

  Lemma val_count_subsets N K n c : denotes_flips v N n -> denotes_flips v K c ->
    val s (count_subsets syntax N K) = product (pool_indices syntax) (fun i => choose (n i) (c i)).
  Proof.
    intros A B. apply val_multiply_all. intros i [_ I]%in_seq. rewrite !val_If_equal. evaluate.
    rewrite (proj2 (A i I)), (proj2 (B i I)), binomial_choose. case_tests; auto.
    - now rewrite (INR_eq (c i) 0), choose_0.
    - now rewrite (INR_eq (c i) 1), choose_1.
    - rewrite (INR_eq (c i) 2), choose_2 by (simpl; lra). lra.
    - now rewrite (INR_eq (c i) (n i)), choose_all.
  Qed.
  Lemma val_flip_total K c : denotes_flips v K c ->
    val s (get_flip_total syntax K) = total (pool_indices syntax) (fun i => INR (c i)).
  Proof. intro D. apply val_add_all. intros i [_ I]%in_seq. now apply D. Qed.

  Definition count_values (m : move) i := to_nat (val (point x) (nth i (flip_counts m) (Num 0 1))).
  Definition get_move_value (m : move) (mask : bits) : R :=
    move_value (pool_indices syntax) (is_exact m) (count_values m) (get_flips x mask).
  Lemma denotes_counts m : holds s (move_conditions syntax m) ->
    denotes_flips v (get_count syntax m) (count_values m).
  Proof.
    intros [H _]%holds_And i I. rewrite holds_all_of in H.
    destruct (integer_elim _ _ _ (H i ltac:(apply in_seq; lia))) as (D & W & L). split; auto.
    unfold count_values. rewrite <- (val_at v Parent). symmetry. now apply INR_to_nat.
  Qed.
  Lemma val_move_mean m : holds s (move_conditions syntax m) ->
    val s (get_move_mean syntax m) = mutate M x (get_move_value m).
  Proof.
    intro H. pose proof (denotes_counts m H) as D.
    apply holds_And in H as [_ (_ & _ & L)%holds_Compare].
    rewrite (val_flip_total _ _ D) in L. unfold mutate, get_move_value, get_flips.
    rewrite <- labels_length, move_probability by (auto; try apply seq_NoDup; now apply Rge_le).
    rewrite (same_mutation _ _ _ _ Represents). unfold get_move_mean, move_mean.
    destruct (rate_term syntax); cbn [option_map]; [destruct (is_exact m)|]; rewrite ?val_If_equal;
      evaluate;
      rewrite (val_count_subsets _ _ _ _ denotes_pools D), (val_flip_total _ _ D),
        ?(val_flip_total _ _ denotes_pools), ?val_parameter, ?val_length, ?labels_length, <- ?Sized;
          auto.
  Qed.
  Lemma val_evaluate_move m mask : holds s (move_conditions syntax m) ->
    denotes_flips v (flips syntax) (get_flips x mask) ->
    val s (evaluate_move syntax m) = val (point x) (weight m) * get_move_value m mask.
  Proof.
    intros D%denotes_counts F. unfold evaluate_move, get_move_value, move_value, move_factor.
    destruct (is_exact m); evaluate; rewrite (val_at v Parent);
      [|now rewrite (val_count_subsets _ _ _ _ F D)].
    rewrite val_all_of, <- product_test,
      (product_ext _ _ (fun i => test (get_flips x mask i = count_values m i))), product_test.
    - case_tests; [rewrite when_true | rewrite when_false]; lra.
    - intros i [_ I]%in_seq. apply test_iff. evaluate.
      rewrite test_nonzero, (proj2 (F i I)), (proj2 (D i I)).
      split; [apply INR_eq | congruence].
  Qed.
End Sizes.
