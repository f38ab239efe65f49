(* From a certificate that checks to the theorem as it is stated. *)

Definition proves lemmas c := proves_goal lemmas (kinds c) (assumptions c) (conclusion c, []).
Theorem proves_sound lemmas c pf : Forall valid lemmas -> proves lemmas c pf = true -> valid c.
Proof. intros L P F s Typed A. now apply (proves_goal_sound _ _ _ _ _ s L P). Qed.

Fixpoint for_all (kinds : list bool) (P : list R -> Prop) : Prop :=
  match kinds with
  | [] => P []
  | true :: l => forall n : Z, for_all l (fun s => P (IZR n :: s))
  | false :: l => forall x : R, for_all l (fun s => P (x :: s))
  end.
Fixpoint for_some (kinds : list bool) (P : list R -> Prop) : Prop :=
  match kinds with
  | [] => P []
  | true :: l => exists n : Z, for_some l (fun s => P (IZR n :: s))
  | false :: l => exists x : R, for_some l (fun s => P (x :: s))
  end.
Fixpoint given {F : sequences} s l (P : Prop) :=
  match l with [] => P | e :: l => holds s e -> given s l P end.
Definition statement (F : sequences) c :=
  for_all (kinds c) (fun s => given s (assumptions c) (holds s (conclusion c))).

Lemma for_all_typed l : forall P, for_all l P <-> forall s, typed l s -> P s.
Proof.
  induction l as [|[] l IH]; intro P; simpl; split.
  2: intro H; apply H; constructor.
  3, 5: intros H x; apply IH; intros; apply H; constructor; auto with whole; easy.
  all: intros H s Typed; inversion Typed as [|? v ? u W U]; subst; auto.
  - destruct W as [z ->]; auto. now apply (proj1 (IH _) (H z)).
  - now apply (proj1 (IH _) (H v)).
Qed.
Lemma given_Forall (F : sequences) s l P : given s l P <-> (Forall (holds s) l -> P).
Proof. induction l as [|e l IH]; simpl; [now split; auto|]. rewrite IH, Forall_cons_iff. tauto. Qed.
Theorem valid_iff c : valid c <-> forall F, statement F c.
Proof.
  unfold statement, valid. split; intros H F.
  - apply for_all_typed. intros. now apply given_Forall, H.
  - intros s Typed. apply given_Forall. now apply (proj1 (for_all_typed _ _) (H F)).
Qed.
Fixpoint list_sequences (l : list (R -> R)) : sequences := fun n =>
  match l, n with [], _ => fun _ => 0 | f :: _, O => f | _ :: r, S m => list_sequences r m end.

(* The connectives and the quantifier, in terms of `holds` and `fails`. *)
Section Logic.
  Context {F : sequences}.
  Variable s : list R.
  Ltac by_values a b :=
    unfold holds, fails; simpl; unfold both, either, negation; rewrite ?test_nonzero, ?test_zero;
    destruct (Req_dec (val s a) 0), (Req_dec (val s b) 0); tauto.
  Lemma holds_And i a b : holds s (Bin i And a b) <-> holds s a /\ holds s b.
  Proof. by_values a b. Qed.
  Lemma fails_And i a b : fails s (Bin i And a b) <-> fails s a \/ fails s b.
  Proof. by_values a b. Qed.
  Lemma holds_Or i a b : holds s (Bin i Or a b) <-> holds s a \/ holds s b.
  Proof. by_values a b. Qed.
  Lemma fails_Or i a b : fails s (Bin i Or a b) <-> fails s a /\ fails s b.
  Proof. by_values a b. Qed.
  Lemma holds_Not a : holds s (Un Not a) <-> fails s a.
  Proof. by_values a a. Qed.
  Lemma fails_Not a : fails s (Un Not a) <-> holds s a.
  Proof. by_values a a. Qed.
  Lemma holds_Compare i op a b :
    holds s (Bin i (Compare op) a b) <-> def s a /\ def s b /\ related op (val s a) (val s b).
  Proof. by_values a b. Qed.
  Lemma fails_Compare i op a b :
    fails s (Bin i (Compare op) a b) <-> def s a /\ def s b /\ ~ related op (val s a) (val s b).
  Proof. by_values a b. Qed.
  Lemma holds_False : holds s (Num 0 1) <-> False.
  Proof. unfold holds. simpl. tauto. Qed.
  Lemma def_iff u e : def u e <-> holds u e \/ fails u e.
  Proof. unfold holds, fails. destruct (Req_dec (val u e) 0); tauto. Qed.

  Definition limits_defined op a b :=
    def s a /\ def s b /\ limit_guard op (val s a) /\ limit_guard op (val s b).
  Variables (real infinite : bool) (a b t : expr).
  Notation op := (All real infinite).
  Lemma every_and x y (P Q : R -> Prop) :
    every op x y (fun k => P k /\ Q k) <-> every op x y P /\ every op x y Q.
  Proof.
    destruct real, infinite; simpl; (split; [intro H; split; apply H | intros []; auto]).
  Qed.
  Lemma holds_All : holds s (Over true op a b t) <->
    limits_defined op a b /\ every op (val s a) (val s b) (fun k => holds (k :: s) t).
  Proof.
    unfold holds, limits_defined. cbn [def val aggregate regular].
    rewrite test_nonzero, every_and. tauto.
  Qed.
  Lemma fails_All : fails s (Over true op a b t) <-> limits_defined op a b /\
    every op (val s a) (val s b) (fun k => holds (k :: s) t \/ fails (k :: s) t) /\
    ~ every op (val s a) (val s b) (fun k => holds (k :: s) t).
  Proof.
    unfold fails at 1. unfold limits_defined. cbn [def val aggregate regular].
    enough (every op (val s a) (val s b) (fun k => def (k :: s) t) <->
      every op (val s a) (val s b) (fun k => holds (k :: s) t \/ fails (k :: s) t)) as <-.
    - unfold holds. rewrite test_zero, every_and. tauto.
    - split; apply every_implies; intro; apply def_iff.
  Qed.
End Logic.

(* A point gives each variable a closed expression, and each sequence a body. *)
Fixpoint is_point (kinds : list bool) pt e :=
  match kinds, pt with
  | [], [] => e
  | i :: kinds, x :: pt =>
      let is_typed := Bin false (Compare Equal) x (if i then Un Floor x else x) in
      Bin false And is_typed (is_point kinds pt e)
  | _, _ => Num 0 1
  end.
Definition proves_at lemmas kinds pt bodies conditions undefined pf :=
  let instance := instantiate (fun n => nth n pt (Num 0 1)) bodies in
  let goal := fold_right (fun e => Bin false And (instance e)) (Num 1 1) conditions in
  match undefined with [] => true | _ => forallb is_total bodies end &&&
  proves_goal lemmas [] [] (is_point kinds pt goal, map instance undefined) pf.

Definition no_sequences : sequences := fun _ _ => 0.
Fixpoint pinned (s : list R) pt :=
  match s, pt with
  | x :: s, e :: pt => (@def no_sequences [] e /\ x = @val no_sequences [] e) :: pinned s pt
  | _, _ => []
  end.
Fixpoint conjunction (l : list Prop) :=
  match l with [] => True | [P] => P | P :: l => P /\ conjunction l end.
Definition point_statement (F : sequences) kinds pt conditions undefined :=
  for_some kinds (fun s => conjunction (pinned s pt ++ map (holds s) conditions ++
    map (fun e => ~ (holds s e \/ fails s e)) undefined)).

Theorem somewhere lemmas kinds pt bodies conditions undefined pf : Forall valid lemmas ->
  proves_at lemmas kinds pt bodies conditions undefined pf = true ->
  exists F, point_statement F kinds pt conditions undefined.
Proof.
  intros L [Total P]%andb_prop. pose (F := no_sequences).
  destruct (@proves_goal_sound F _ _ _ _ _ [] L P (Forall2_nil _) (Forall_nil _)) as [V U].
  assert (K : forall g l pt, holds [] (is_point l pt g) ->
    typed l (map (val []) pt) /\ Forall (def []) pt /\ holds [] g).
  { intro g. induction l as [|i l IH]; intros [|e r]; try (now intros []%holds_False).
    - intro. split; [|split]; auto. constructor.
    - intros [(D & _ & E)%holds_Compare (? & ? & ?)%IH]%holds_And. split; [|auto].
      constructor; auto. intros ->. rewrite E. apply whole_floor. }
  apply K in V as (Typed & D & V). clear K P. set (s := map (val []) pt) in *.
  assert (N : forall n, val [] (nth n pt (Num 0 1)) = lookup s n /\ def [] (nth n pt (Num 0 1))).
  { clear - D. induction D; intros [|n]; simpl; auto. }
  pose proof (fun e => instantiate_is F [] s _ bodies e N) as I. exists (interpret F [] bodies).
  assert (G : forall l s, typed l s -> forall P : list R -> Prop, P s -> for_some l P).
  { clear. induction 1 as [|[] v l s W _ IH]; simpl; intros; auto; [destruct W as [n ->]; auto|];
      eexists; apply IH; eassumption. }
  assert (C : forall l, Forall (fun P : Prop => P) l -> conjunction l).
  { clear. induction 1 as [|? []]; simpl in *; auto. }
  apply (G _ _ Typed), C. rewrite !Forall_app, !Forall_map. repeat split.
  - clear - D. induction D; simpl; auto.
  - clear - V I. induction conditions as [|e l IH]; auto. apply holds_And in V as [[? ?] V].
    constructor; auto. destruct (I e) as (E & ?). unfold holds. rewrite <- E. tauto.
  - destruct undefined; auto. cbn [snd] in U. rewrite Forall_map in U. revert U. apply Forall_impl.
    intros x X. rewrite <- def_iff. contradict X. now apply I.
Qed.

(* The statement has the shape of the condition, but leaves out guards that are repeated or
   trivial. These tactics show that the two are equivalent. *)
Lemma restated (A B : Prop) : A -> (A <-> B) -> B.
Proof. tauto. Qed.
Lemma iff_and (A B C D : Prop) : (A <-> C) -> (B <-> D) -> (A /\ B <-> C /\ D).
Proof. tauto. Qed.
Lemma iff_or (A B C D : Prop) : (A <-> C) -> (B <-> D) -> (A \/ B <-> C \/ D).
Proof. tauto. Qed.
Lemma iff_implies (A B C D : Prop) : (A <-> C) -> (B <-> D) -> ((A -> B) <-> (C -> D)).
Proof. tauto. Qed.
Lemma iff_trivial (A B C : Prop) : A -> (B <-> C) -> (A /\ B <-> C).
Proof. tauto. Qed.
Lemma iff_forall X (P Q : X -> Prop) : (forall x, P x <-> Q x) ->
  ((forall x, P x) <-> forall x, Q x).
Proof. firstorder. Qed.
Lemma iff_exists X (P Q : X -> Prop) : (forall x, P x <-> Q x) ->
  ((exists x, P x) <-> exists x, Q x).
Proof. firstorder. Qed.

Ltac evidently :=
  lazymatch goal with
  | |- True => exact I
  | |- whole (IZR _) => apply whole_IZR
  | |- whole (_ + _) => apply whole_plus; evidently
  | |- whole (_ * _) => apply whole_mult; evidently
  | |- whole (- _) => apply whole_opp; evidently
  | |- power_defined _ (IZR (Zpos _)) =>
    apply power_defined_whole; [apply whole_IZR | now apply IZR_le]
  | |- power_defined _ _ => left; evidently
  | |- 0 <= _ => left; evidently
  | |- 0 < IZR _ => now apply IZR_lt
  | |- IZR _ <> IZR _ => apply IZR_neq; discriminate
  | |- 0 < exp _ => apply exp_pos
  | |- exp _ <> 0 => apply exp_neq_0
  | |- _ => clear; lra
  end.
Ltac specialize_premise J :=
  let premise := type of J in
  repeat match goal with H : ?A -> _ |- _ => constr_eq A premise; specialize (H J) end.
Ltac carry :=
  repeat match goal with H : _ /\ _ |- _ => destruct H end;
  repeat lazymatch goal with |- _ /\ _ => split end;
  lazymatch goal with
  | |- ?A -> _ => let J := fresh in intro J; specialize_premise J; carry
  | |- forall k : ?X, _ =>
      let j := fresh in let J := fresh in intros j J; let range := type of J in
      repeat match goal with H : forall k : X, _ |- _ =>
        specialize (H j); lazymatch type of H with ?A -> _ => constr_eq A range end;
        specialize (H J)
      end; carry
  | |- (?X /\ _) \/ _ =>
      first [
        match goal with H : (?Y /\ _) \/ _ |- _ =>
          constr_eq X Y; destruct H as [H|[H|H]]; [left | right; left | right; right]; solve [carry]
        end
      | right; right; carry]
  | |- ?G => first [match goal with H : ?P |- _ => constr_eq P G; exact H end | evidently]
  end.
Ltac unfold_meaning :=
  cbv [def val related apply1 apply2 guard1 guard2 lookup Rminus every aggregate regular
    limit_guard limits_defined has_integer_index element list_sequences].
Ltac link_guards := unfold_meaning; split; intro; carry.
Ltac through L := eapply iff_trans; [apply L|].
Ltac link :=
  lazymatch goal with
  | |- (?A -> ?B) <-> _ => apply iff_implies; [link_guards | link]
  | |- (forall x, @?P x) <-> _ => apply iff_forall; intro; link
  | |- (exists x, @?P x) <-> _ => apply iff_exists; intro; link
  | |- given _ [] ?P <-> ?Q => change (P <-> Q); link
  | |- @given ?F ?s (?e :: ?l) ?P <-> _ => apply (iff_implies (@holds F s e) (@given F s l P)); link
  | |- holds _ (Bin _ And _ _) <-> _ => through @holds_And; link
  | |- fails _ (Bin _ And _ _) <-> _ => through @fails_And; link
  | |- holds _ (Bin _ Or _ _) <-> _ => through @holds_Or; link
  | |- fails _ (Bin _ Or _ _) <-> _ => through @fails_Or; link
  | |- holds _ (Un Not _) <-> _ => through @holds_Not; link
  | |- fails _ (Un Not _) <-> _ => through @fails_Not; link
  | |- holds _ (Bin _ (Compare _) _ _) <-> _ => through @holds_Compare; link_guards
  | |- fails _ (Bin _ (Compare _) _ _) <-> _ => through @fails_Compare; link_guards
  | |- holds _ (Over _ _ _ _ _) <-> _ => through @holds_All; link_limits
  | |- fails _ (Over _ _ _ _ _) <-> _ => through @fails_All; link_limits
  | |- holds _ (Num _ _) <-> _ => apply holds_False
  | |- every _ _ _ _ <-> _ => cbv beta iota delta [every]; link
  | |- def _ _ /\ _ <-> _ => link_guards
  | |- _ /\ _ <-> _ => apply iff_and; link
  | |- _ \/ _ <-> _ => apply iff_or; link
  | |- ~ _ <-> _ => apply not_iff_compat; link
  | |- _ => link_guards
  end
with link_limits :=
  lazymatch goal with
  | |- _ <-> (forall _, _) => apply iff_trivial; [unfold_meaning; carry | link]
  | |- _ <-> (forall _, _) /\ ~ _ => apply iff_trivial; [unfold_meaning; carry | link]
  | |- _ => apply iff_and; [link_guards | link]
  end.
Ltac unfold_statement :=
  cbv [statement point_statement kinds assumptions conclusion for_all for_some conjunction pinned
    app map].
(* From `statement` or `point_statement` to the theorem, and from a library's theorem back. *)
Ltac restate H := apply (restated _ _ H); unfold_statement; link.
Ltac recall H := apply (restated _ _ H), iff_sym; unfold_statement; link.
Ltac replay := vm_cast_no_check (eq_refl true).

(* How a certificate writes its polynomials, in any order. *)
Definition factor x n d m := merge (Times x (Qmake n d) One) m.
Definition term n d m p := add (Plus (Qmake n d) m Zero) p.
