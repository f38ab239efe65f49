(* The rules without a sub-proof. A step gives a table that the point still fits, and an end shows
   that no point does. *)

Inductive outcome := Open (T : table) | Closed | Rejected.
Definition sound r x := match x with Open T => sat r T | Closed => False | Rejected => True end.
Notation "'require' c ; x" := (if c then x else Rejected) (at level 200, x at level 200).
Lemma sound_require r (c : bool) x : (c = true -> sound r x) -> sound r (require c; x).
Proof. destruct c; simpl; auto. Qed.
Ltac granted := repeat (apply sound_require; intro).
Ltac learnt := eapply sat_learn; [|derive|].

Inductive axiom :=
| ExpBound (u : poly) (order : nat)
| SameOrder (u v : poly)
| Rounding (rounded : poly)
| WholePower (b k : poly)
| Substitution (p old new : poly)
| LastTerm (series : poly)
| Contradiction (rows : list (list poly))
| Instance (quantifier index : poly)
| AgainstLemma (index : nat) (parameters values : list poly) (bodies : list expr).

Definition terms_of a :=
  match a with
  | ExpBound p _ | Rounding p | LastTerm p => [p]
  | SameOrder p q | WholePower p q | Instance p q => [p; q]
  | Substitution p q s => [p; q; s]
  | Contradiction rows => concat rows
  | AgainstLemma _ parameters l _ => parameters ++ l
  end.

Definition exp_bound T u order :=
  require Nat.odd order; Open (learn (sub (pexp u) (taylor u order (int 1))) NONNEGATIVE T).
Definition same_order T u v :=
  let (small, large) := (sub u v, sub (pexp u) (pexp v)) in
  let s := meet (sign T small) (sign T large) in Open (learn large s (learn small s T)).
Definition rounding T p :=
  let below_one d := Open (learn (sub (int 1) d) POSITIVE (learn d NONNEGATIVE T)) in
  match as_atom p with
  | Some (Fn KFloor u) => below_one (sub u p)
  | Some (Fn KCeil u) => below_one (sub p u)
  | _ => Rejected
  end.
Definition power_is_whole T b k :=
  require is_whole b; require is_whole k; require has T b POSITIVE; require has T k NONNEGATIVE;
  let p := pexp (mul k (plog b)) in Open (learn (sub p (round false p)) ZERO T).
Definition evidently_equal x new :=
  match x with Fn KLog s => is_zero (sub (pexp new) s) | Fn KHold s => same new s | _ => false end.
Definition substitution T p old new :=
  match as_atom old with
  | Some x =>
      require evidently_equal x new ||| has T (sub old new) ZERO;
      Open (learn (sub p (replace x new p)) ZERO T)
  | None => Rejected
  end.
Definition last_term T p :=
  match as_atom p with
  | Some (Series (Finite product) t a b l) =>
      match decide T (sub b a) NONNEGATIVE with
      | Ok false => Open (learn (sub p (empty product)) ZERO T)
      | Ok true =>
          require is_whole (sub b a);
          match value T (map Some (b :: unpacked l)) t with
          | Ok last =>
              let rest := of_atom (Series (Finite product) t a (sub b (int 1)) l) in
              Open (learn (sub p (joining product rest last)) ZERO T)
          | _ => Rejected
          end
      | _ => Rejected
      end
  | _ => Rejected
  end.

Fixpoint without p l :=
  match l with
  | [] => None
  | q :: l => if same p q then Some l else option_map (cons q) (without p l)
  end.
(* A factor that is repeated makes a square. *)
Fixpoint row_sign T fuel l :=
  match l, fuel with
  | [], _ => POSITIVE
  | _, O => ANY
  | p :: l, S f =>
      match without p l with
      | Some m => of_product (square (sign T p)) (row_sign T f m)
      | None => of_product (sign T p) (row_sign T f l)
      end
  end.
Definition row_product l := match l with [] => int 1 | p :: l => fold_left mul l p end.
Definition contradiction T rows :=
  require within (fold_right (fun l => of_sum (row_sign T (length l) l)) ZERO rows) POSITIVE;
  require is_zero (fold_right (fun l => add (row_product l)) Zero rows); Closed.

Fixpoint well_typed kinds l :=
  match kinds, l with
  | [], [] => true
  | integer :: kinds, p :: l => implb integer (is_whole p) &&& well_typed kinds l
  | _, _ => false
  end.
(* The bodies of the lemma's sequences have the parameters as their first names. *)
Definition against_lemma T c parameters l bodies :=
  let instance := instantiate (fun n => Name (length parameters + n)) bodies in
  require well_typed (kinds c) l;
  require forallb (fun e => is_true T (parameters ++ l) (instance e)) (assumptions c);
  require (if forallb is_total bodies then is_not_true else is_false) T (parameters ++ l)
    (instance (conclusion c));
  Closed.
Definition instance T p k :=
  match as_atom p with
  | Some (Series (All real infinite) t a b l) =>
      require has T p POSITIVE; require real ||| is_whole k; require has T (sub k a) NONNEGATIVE;
      require infinite ||| has T (sub b k) NONNEGATIVE;
      require is_not_true T (k :: unpacked l) t; Closed
  | _ => Rejected
  end.

Definition use lemmas T a :=
  require forallb (usable T) (terms_of a);
  match a with
  | ExpBound u n => exp_bound T u n
  | SameOrder u v => same_order T u v
  | Rounding p => rounding T p
  | WholePower b k => power_is_whole T b k
  | Substitution p old new => substitution T p old new
  | LastTerm p => last_term T p
  | Contradiction rows => contradiction T rows
  | Instance p k => instance T p k
  | AgainstLemma i parameters l bodies =>
      match nth_error (rev lemmas) i with
      | Some c => against_lemma T c parameters l bodies
      | None => Rejected
      end
  end.

Lemma good_unpacked r l : okL r l -> Forall2 (good r) (unpacked l) (evL r l).
Proof. induction l; simpl; constructor; intuition. Qed.

Section Soundness.
  Variables (r : point) (T : table).
  Hypothesis Sat : sat r T.
  Lemma exp_bound_sound p u n : good r p u -> sound r (exp_bound T p n).
  Proof.
    intro G. unfold exp_bound. granted. pose proof good_taylor. learnt; auto.
    apply Nat.odd_spec in H as [m ->]. rewrite Nat.add_1_r. pose proof (taylor_below m u).
    unfold fits. lra.
  Qed.
  Lemma same_order_sound p q u v : good r p u -> good r q v -> sound r (same_order T p q).
  Proof.
    intros P Q. unfold same_order.
    eassert (A : fits (sign T (sub p q)) _) by (apply (fits_sign r); [auto | derive]).
    eassert (B : fits (sign T (sub (pexp p) (pexp q))) _) by (apply (fits_sign r); [auto | derive]).
    learnt; [learnt; auto|]; apply fits_meet; auto.
    - rewrite <- (ln_exp u), <- (ln_exp v).
      apply fits_increasing; auto using ln_increasing, exp_pos.
    - apply fits_increasing; auto using exp_increasing.
  Qed.
  Lemma rounding_sound p u : good r p u -> sound r (rounding T p).
  Proof.
    intro G. unfold rounding. destruct as_atom as [[|[] q|]|] eqn:E; try easy;
      destruct (as_atom_is _ _ _ _ E G) as [[Q _] <-]; (learnt; [learnt; auto|]); simpl;
        unfold ceil;
      pose proof (floor_bounds (ev r q)); pose proof (floor_bounds (- ev r q)); lra.
  Qed.
  Lemma power_is_whole_sound p q b k : good r p b -> good r q k -> sound r (power_is_whole T p q).
  Proof.
    intros P Q. unfold power_is_whole. granted. assert (0 < b) by now apply (has_is r T p POSITIVE).
    learnt; auto. simpl. rewrite <- power_pos, floor_whole; auto using Rminus_diag_eq.
    apply whole_power; eauto using is_whole_is. now apply (has_is r T q NONNEGATIVE).
  Qed.
  Lemma substitution_sound p old new u v w :
    good r p u -> good r old v -> good r new w -> sound r (substitution T p old new).
  Proof.
    intros P O N. unfold substitution. destruct as_atom as [x|] eqn:E; [|easy]. granted.
    destruct (as_atom_is _ _ _ _ E O) as [X <-]. assert (evA r x = w) as <-.
    { destruct evidently_equal eqn:V;
      [|apply Rminus_diag_uniq, (has_is r T _ ZERO _ Sat H); derive].
      destruct x as [|[] s|]; try discriminate; destruct X as [X _]; simpl in *.
      - eapply (is_zero_is r) in V; [|derive]. apply Rminus_diag_uniq in V as <-. apply ln_exp.
      - apply same_eq in V as <-. apply N. }
    pose proof (good_replace x new r r (fun _ _ => eq_refl) N p u P).
    learnt; auto. now apply Rminus_diag_eq.
  Qed.
  Lemma last_term_sound p u : good r p u -> sound r (last_term T p).
  Proof.
    intro G. unfold last_term. destruct as_atom as [[| |[x| | | | | | |] t a b l]|] eqn:E;
      try easy.
    destruct (as_atom_is _ _ _ _ E G) as [(A & B & L) <-].
    eassert (D : good r (sub b a) _) by derive.
    pose proof (spec_decide T r Sat _ NONNEGATIVE _ D) as F.
    destruct decide as [[]| |]; try easy; destruct F as [_ F].
    - granted. assert (N : Forall2 (good r) (b :: unpacked l) (ev r b :: evL r l)).
      { constructor; [easy | now apply good_unpacked]. }
      pose proof (spec_value r T _ _ t Sat (named_all _ _ _ N)) as V. destruct value; try easy.
      destruct V as [_ V]. red in V. eassert (good r (sub b (int 1)) _) as [O C] by derive.
      assert (okA r (Series (Finite x) t a (sub b (int 1)) l)) by easy.
      learnt; auto. apply Rminus_diag_eq. cbn [evA]. rewrite C.
      rewrite !aggregate_Finite. apply series_last; eauto using is_whole_is.
    - learnt; auto. apply Rminus_diag_eq. cbn [evA]. rewrite aggregate_Finite.
      now apply series_empty.
  Qed.

  Definition row_value l := fold_right (fun p => Rmult (ev r p)) 1 l.
  Lemma without_is p l : forall m, without p l = Some m -> Forall (ok r) l ->
    Forall (ok r) m /\ row_value l = ev r p * row_value m.
  Proof.
    induction l as [|q l IH]; intros m E O; [easy|]. inversion_clear O. simpl in E.
    destruct same eqn:S; [apply same_eq in S; now inversion E; subst|].
    destruct (without p l) as [n|]; inversion E. destruct (IH n) as [? V]; auto.
    split; auto. simpl. rewrite V. ring.
  Qed.
  Lemma fits_row f : forall l, Forall (ok r) l -> fits (row_sign T f l) (row_value l).
  Proof.
    induction f as [|f IH]; intros l [|p m P L]; try apply Rlt_0_1; [easy|]. cbn [row_sign].
    pose proof (fits_sign r T p _ Sat (good_ok r p P)).
    change (row_value _) with (ev r p * row_value m).
    destruct without eqn:E; [|auto using fits_product].
    destruct (without_is _ _ _ E L) as [? ->]. rewrite <- Rmult_assoc.
    auto using fits_product, fits_square.
  Qed.
  Lemma good_row l : Forall (ok r) l -> good r (row_product l) (row_value l).
  Proof.
    intros [|p m P%good_ok L]; [apply good_int|]. simpl. revert P. generalize (ev r p). revert p.
    induction L; intros; simpl; calc; ring.
  Qed.
  Lemma contradiction_sound rows : Forall (ok r) (concat rows) -> sound r (contradiction T rows).
  Proof.
    intro O. unfold contradiction. granted.
    assert (exists u, fits (fold_right (fun l => of_sum (row_sign T (length l) l)) ZERO rows) u /\
      good r (fold_right (fun l => add (row_product l)) Zero rows) u) as (u & F & G).
    { clear H H0. induction rows as [|l rows IH]; [now exists 0|].
      apply Forall_app in O as [L (u & F & G)%IH]. exists (row_value l + u). cbn [fold_right].
      auto using fits_sum, fits_row, good_add, good_row. }
    apply (fits_within _ _ _ H) in F. rewrite (is_zero_is _ _ _ H0 G) in F.
    now apply (Rlt_irrefl 0).
  Qed.
  Lemma against_lemma_sound c parameters l bodies : valid c -> Forall (ok r) (parameters ++ l) ->
    sound r (against_lemma T c parameters l bodies).
  Proof.
    assert (Good : forall l, Forall (ok r) l -> Forall2 (good r) l (map (ev r) l)).
    { induction 1; now constructor. }
    intros V O. unfold against_lemma. cbv zeta. granted. pose proof (Good _ O) as G.
    apply Forall_app in O as [_ L%Good]. set (s := map _ (parameters ++ l)) in *.
    set (values := fun n => Name _) in *.
    assert (N : forall n, val s (values n) = lookup (map (ev r) l) n /\ def s (values n)).
    { intro n. unfold s. simpl. now rewrite map_app, <- (map_length (ev r)), lookup_skip. }
    pose proof (fun e => instantiate_is _ s _ values bodies e N) as I.
    destruct (V (interpret _ s bodies) (map (ev r) l)) as [D C].
    - clear - H L. revert H. generalize (kinds c). induction L; intros [|k ks] W; try discriminate;
        constructor; simpl in W; booleans; [intros ->; eauto using is_whole_is | now apply IHL].
    - apply Forall_forall. rewrite forallb_forall in H0. intros e E%H0.
      destruct (is_true_is _ _ _ _ _ Sat G E), (I e) as (W & ?). unfold holds. rewrite <- W. tauto.
    - destruct (I (conclusion c)) as (W & _ & K). rewrite <- W in C. destruct (forallb is_total _).
      + apply (is_not_true_is _ _ _ _ _ Sat G H1). split; auto.
      + now apply (is_false_is _ _ _ _ _ Sat G H1).
  Qed.
  Lemma instance_sound p q u k : good r p u -> good r q k -> sound r (instance T p q).
  Proof.
    intros P K. unfold instance.
    destruct as_atom as [[| |[| | | | | | |real infinite] t a b l]|] eqn:E; try easy. granted.
    destruct (as_atom_is _ _ _ _ E P) as [(A & B & L) <-].
    apply (is_not_true_is r T _ (k :: evL r l)) in H3; auto using good_unpacked.
    apply H3, test_nonzero. pose proof (has_is r T _ _ _ Sat H P) as Q.
    cbn [evA aggregate] in Q. apply (proj1 (test_positive _)) in Q.
    rewrite every_range in Q by easy. apply Q. repeat split.
    - destruct real; [easy | eauto using is_whole_is].
    - eapply has_is in H1; [|eauto|derive]. simpl in H1. lra.
    - simpl. intros ->. eapply has_is in H2; [|eauto|derive]. simpl in H2. lra.
  Qed.

  Lemma use_sound lemmas a : Forall valid lemmas -> sound r (use lemmas T a).
  Proof.
    intro V. unfold use. apply sound_require. rewrite forallb_forall. intro U.
    assert (O : forall p, In p (terms_of a) -> ok r p) by eauto using usable_is. clear U.
    destruct a; [eapply exp_bound_sound | eapply same_order_sound | eapply rounding_sound
      | eapply power_is_whole_sound | eapply substitution_sound | eapply last_term_sound |
      | eapply instance_sound |];
      try (apply good_ok, O; simpl; tauto); apply Forall_forall in O.
    - now apply contradiction_sound.
    - destruct nth_error eqn:E; [|easy]. apply against_lemma_sound; auto.
      now apply (proj1 (Forall_forall _ _) V), in_rev, (nth_error_In _ index).
  Qed.
End Soundness.
