(* From a certificate that checks to the runtime theorem as it is stated. *)

Inductive plain_derivation :=
| Direct (p : proof)
| PlainCases (conditions : list (list expr)) (cover : plain_derivation) (branch :
  nat -> plain_derivation).
Inductive derivation :=
| Arguments (l : list (argument * list plain_derivation))
| Cases (conditions : list (list assumption)) (cover : plain_derivation) (branch :
  nat -> derivation).
Definition pick {A} (first : A) (others : list A) (i : nat) : A := nth i (first :: others) first.

Fixpoint check_pairs {A B} (check : A -> B -> bool) (l : list A) (m : list B) : bool :=
  match l, m with [] , [] => true | a :: l, b :: m => check a b &&& check_pairs check l m | _, _ =>
    false end.
Lemma check_pairs_sound {A B} check (P : A -> Prop) : (forall a (b : B), check a b = true -> P a) ->
  forall l m, check_pairs check l m = true -> Forall P l.
Proof. intro H. induction l; intros [|b m] E; try easy. simpl in E. booleans. eauto. Qed.
Definition check_branches {A} (check : nat -> list A -> bool) (conditions : list (list A)) : bool :=
  forallb (fun i => check i (nth i conditions [])) (seq 0 (length conditions)).
Definition cover_term {A} (read : A -> expr) (conditions : list (list A)) :=
  any_of conditions (fun l => all_of l read).
Lemma branches_sound {F : sequences} {A} s read check (conditions : list (list A)) :
  holds s (cover_term read conditions) -> check_branches check conditions = true ->
  exists i l, check i l = true /\ forall x, In x l -> holds s (read x).
Proof.
  intros (l & (i & I & <-)%(In_nth _ _ []) & H)%holds_any_of B. rewrite holds_all_of in H.
  exists i, (nth i conditions []). split; auto. apply (proj1 (forallb_forall _ _) B), in_seq. lia.
Qed.

Fixpoint check_claim (lemmas : list claim) (c : claim) (d : plain_derivation) {struct d} : bool :=
  match d with
  | Direct p => proves lemmas c p
  | PlainCases conditions cover branch =>
      check_claim lemmas (Claim (kinds c) (assumptions c) (cover_term (fun e => e) conditions))
        cover &&&
      check_branches (fun i l =>
        check_claim lemmas (Claim (kinds c) (assumptions c ++ l) (conclusion c)) (branch i))
          conditions
  end.
Theorem check_claim_sound lemmas c d : Forall valid lemmas -> check_claim lemmas c d = true ->
  valid c.
Proof.
  intro Valid. revert c. induction d as [p|conditions cover IH branch Branch]; intros c H;
    cbn [check_claim] in H.
  - exact (proves_sound _ _ _ Valid H).
  - intros F s Typed A. apply andb_prop in H as [H%IH B].
    destruct (branches_sound _ _ _ _ (H F s Typed A) B) as (i & l & K%Branch & L).
    apply (K F s Typed), Forall_app. split; auto. now apply Forall_forall.
Qed.

Section Check.
  Variables (kinds : list bool) (declared : model_syntax).
  Variables (plain_lemmas : list claim) (lemmas : list theorem) (samples : option expr).
  Definition check_obligation (o : obligation) :=
    check_claim plain_lemmas (Claim (repeat true (width declared) ++ kinds) (fst o) (snd o)).
  Definition check_argument assumed (b : bound) (d : argument * list plain_derivation) : bool :=
    check_pairs check_obligation (list_obligations declared samples lemmas assumed (fst d) b)
      (snd d).
  Fixpoint check_theorem (t : theorem) (d : derivation) {struct d} : bool :=
    match d with
    | Arguments l => match l with [] => false | _ =>
      check_pairs (check_argument (premises t)) (bounds t) l end
    | Cases conditions cover branch =>
        check_obligation
          (on_start declared (premises t) (cover_term (read_assumption declared) conditions)) cover
          &&&
        check_branches (fun i l =>
          check_theorem (MakeTheorem (premises t ++ l) (bounds t)) (branch i)) conditions
    end.
End Check.

Definition is_valid_theorem kinds declared samples (t : theorem) : Prop :=
  forall C : context, syntax = declared -> typed kinds ps -> is_established samples t.

Lemma check_obligation_sound {C : context} kinds plain_lemmas :
  typed kinds ps -> Forall valid plain_lemmas ->
  forall o d, check_obligation kinds syntax plain_lemmas o d = true -> is_true o.
Proof.
  intros Typed Valid o d H v. apply (check_claim_sound _ _ _ Valid H), Forall2_app; auto.
  generalize O.
  induction (width syntax) as [|n IH]; constructor; [auto using whole_INR | apply IH].
Qed.
Theorem check_theorem_sound kinds declared plain_lemmas lemmas samples t d :
  Forall valid plain_lemmas -> Forall (is_valid_theorem kinds declared None) lemmas ->
  check_theorem kinds declared plain_lemmas lemmas samples t d = true ->
    is_valid_theorem kinds declared samples t.
Proof.
  intros Valid Lemmas H C <- Typed.
  pose proof (check_obligation_sound kinds _ Typed Valid) as Sound.
  assert (Known : Forall (is_established None) lemmas) by (revert Lemmas; apply Forall_impl; auto).
  revert t H. induction d as [l|conditions cover branch Branch];
    intros t H estimate start A Assumed E;
    cbn [check_theorem] in H.
  - assert (K : Forall (fun b => well_formed M /\ satisfies estimate start b) (bounds t)).
    { destruct l; [easy|]. revert H. apply check_pairs_sound.
      intros b [a proofs] H%(check_pairs_sound _ _ Sound).
      unfold list_obligations in H. rewrite 3 Forall_app in H.
      destruct H as (Checked%(well_formedness_sound Assumed) & I & D & K). split; [apply Checked|].
      eapply (argument_sound Assumed A Checked); eauto. }
    apply Forall_and_inv in K as [W S]. split; auto. destruct W; auto. now destruct l.
  - apply andb_prop in H as [H%Sound B]. destruct (make_parent_environment start) as [v X].
    destruct (branches_sound _ _ _ _ (use_on_start Assumed H v X) B) as (i & l & K & L).
    apply (Branch _ _ K); auto. apply Forall_app. split; auto. apply Forall_forall. intros e I.
    now apply (read_assumption_spec v _ _ X), L.
Qed.

(* The state variables of a statement, as `counts`. *)
Definition is_encoding (prefix : bool) (sizes : list R) (counts : bits -> list R) : Prop :=
  exists encoding, is_encoded (length sizes) encoding counts /\
    (Forall (fun n => whole n /\ 0 <= n) sizes -> has_sizes prefix sizes encoding).
Lemma prefix_is_encoding n : is_encoding true [n] (fun x => [leading_ones x]).
Proof.
  exists Prefix. split; [|easy]. intro x. cbn [length seq map encode]. f_equal.
  induction x as [|[] x IH]; auto. cbn [leading_ones prefix_length]. rewrite S_INR. lra.
Qed.
Fixpoint block_counts (sizes : list R) (x : bits) : list R :=
  match sizes with [] => [] | n :: rest => ones (take n x) :: block_counts rest (drop n x) end.
Lemma blocks_are_encoding sizes : is_encoding false sizes (block_counts sizes).
Proof.
  assert (Count : forall P n x, INR (count (repeat O n ++ map S P) x 0) = ones (firstn n x) /\
    forall j, count (repeat O n ++ map S P) x (S j) = count P (skipn n x) j).
  { intro P. induction n.
    - induction P as [|p P IH]; intros [|b x]; try easy. destruct (IH x) as [Z L]. simpl in *.
      rewrite andb_false_r. auto.
    - intros [|b x]; [now destruct P|]. destruct (IHn x) as [Z L].
      cbn [repeat app count firstn skipn Nat.eqb].
      rewrite plus_INR, Z, ones_cons, andb_false_r. now destruct b. }
  assert (Pool : forall P n, pool (repeat O n ++ map S P) 0 = n /\
    forall j, pool (repeat O n ++ map S P) (S j) = pool P j).
  { intro P. induction n as [|n []]; [induction P as [|p P []]|]; simpl; auto. }
  enough (exists P, is_encoded (length sizes) (Blocks P) (block_counts sizes) /\
    (Forall (fun n => whole n /\ 0 <= n) sizes -> has_sizes false sizes (Blocks P))) as [P H]
      by now exists (Blocks P).
  induction sizes as [|n sizes (P & E & F)]; [exists []; now repeat split|].
  exists (repeat O (to_nat n) ++ map S P). split.
  - intro x. cbn [block_counts length seq map encode]. destruct (Count P (to_nat n) x) as [-> L].
    rewrite E, <- seq_shift, map_map. f_equal. apply map_ext. intro. now rewrite L.
  - intros [[W L] (_ & B & N)%F]%Forall_cons_iff. destruct (Pool P (to_nat n)) as [Z S].
    repeat split.
    + apply Forall_app. split; [apply Forall_forall; intros j ->%repeat_spec; simpl; lia|].
      apply Forall_map. revert B. apply Forall_impl. simpl. lia.
    + intros [|j] J; [rewrite Z; now apply INR_to_nat | rewrite S; apply N; simpl in J; lia].
Qed.

(* A valid theorem, in the form that the tactics below unfold. *)
Definition conclusion_of (s parameters : list R) model (counts : bits -> list R) estimate start (b :
  bound) : Prop :=
  def s (limit b) /\
  match bounded b with
  | ExpectedTime => compare_expected_time (comparison_of b) model estimate start (val s (limit b))
  | TailProbability N =>
      def s N /\ related (comparison_of b) (tail_probability model estimate start (val s N))
        (val s (limit b))
  | StateProbability c N => def parameters N /\ forall condition : bits -> Prop,
      (forall x, size x = string_length model -> holds (counts x ++ parameters) c -> condition x) ->
      related (comparison_of b) (state_probability model estimate start condition
        (val parameters N)) (val s (limit b))
  end.
Theorem apply_theorem {kinds declared samples t} : is_valid_theorem kinds declared samples t ->
  forall parameters model counts estimate start, typed kinds parameters ->
  is_encoding (is_prefix declared) (map (val parameters) (sizes declared)) counts ->
  represents declared parameters model counts -> size start = string_length model ->
    feasible model start ->
  match samples with
  | None => is_accurate_estimator (val parameters (error_term declared)) estimate
  | Some n => estimate = sampled_estimate (val parameters n)
  end ->
  Forall (fun x => match x with OnParameters e => holds parameters e | OnStart e =>
    holds (counts start ++ parameters) e end)
    (premises t) ->
  well_formed model /\
    Forall (conclusion_of (counts start ++ parameters) parameters model counts estimate start)
    (bounds t).
Proof.
  intros Valid parameters model counts estimate start Typed (encoding & E & F) R L G Estimator
    Assumed.
  rewrite map_length in E.
  exact (Valid (Build_context declared parameters model counts encoding R E F) eq_refl Typed
    estimate start (conj L G) Assumed Estimator).
Qed.

(* These tactics take the goals of `apply_theorem` to the words of the statement. *)
Ltac unfold_syntax :=
  cbv [sizes is_prefix fitness_term goal_term feasible_term rate_term offspring_term tolerance_term
    neutral_term error_term premises bounds conclusion_of bounded comparison_of limit
    compare_expected_time app map].
Ltac weaken_condition H :=
  repeat first
    [ rewrite holds_And in H | rewrite holds_Or in H | rewrite holds_Not in H |
      rewrite holds_Compare in H
    | rewrite fails_And in H | rewrite fails_Or in H | rewrite fails_Not in H |
      rewrite fails_Compare in H ];
  revert H; unfold_meaning; tauto.
Ltac prove_typed := repeat apply Forall2_cons; try apply Forall2_nil;
  (discriminate || (intro; apply whole_IZR)).
Ltac prove_represents algorithm prove_fitness :=
  split; unfold_syntax;
    cbv [algorithm string_length fitness goal feasible mutation offspring tolerance neutral total];
  [ unfold_meaning; ring | prove_fitness | intro; link | intro; link | reflexivity .. ].
Ltac prove_estimator :=
  first [reflexivity | apply exact_is_accurate | apply adversary_is_accurate; assumption].
Ltac prove_premise H := apply Forall_cons; [apply (restated _ _ H), iff_sym; cbv zeta; link|].
Ltac prove_bound prove_condition :=
  let B := fresh in unfold_syntax; intro B;
  lazymatch type of B with
  | _ /\ _ /\ (forall condition : bits -> Prop, _) =>
      let P := fresh in destruct B as (? & ? & P);
      lazymatch goal with |- context [state_probability _ _ _ ?condition] =>
        lapply (P condition); [clear P | clear P; cbv zeta; prove_condition]
      end
  | _ => idtac
  end;
  repeat match goal with H : def _ _ |- _ => revert H | H : def _ _ /\ _ |- _ => revert H end;
  unfold_meaning; intros; carry.
