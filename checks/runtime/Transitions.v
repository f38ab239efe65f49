(* One generation of Process.v in rational arithmetic, proved equal to it, so that Coq can compute
   the transition probabilities of a small instance. *)

Definition from_nat (n : nat) : Q := Qmake (Z.of_nat n) 1.
Lemma Q2R_nat n : Q2R (from_nat n) = INR n.
Proof. rewrite INR_IZR_INZ. apply Q2R_Z. Qed.
Lemma Q2R_quotient a b : Q2R (a / b) = Q2R a / Q2R b.
Proof.
  destruct (Qeq_dec b 0) as [E|]; [|now apply Q2R_div].
  rewrite (Qeq_eqR _ 0), (Qeq_eqR _ _ E), Q2R_Z; [unfold Rdiv; rewrite Rinv_0; ring | rewrite E;
    apply Qmult_0_r].
Qed.
Lemma decide_rational (P : Prop) a b : (P <-> Q2R a <= Q2R b) -> decide P = Qle_bool a b.
Proof. intro H. apply eq_true_iff_eq. rewrite decide_true, Qle_bool_iff, H.
  split; auto using Rle_Qle, Qle_Rle. Qed.
Ltac push_rationals :=
  repeat first [rewrite qadd_R | rewrite qmul_R | rewrite Q2R_minus | rewrite Q2R_plus |
    rewrite Q2R_opp
    | rewrite Q2R_quotient | rewrite Q2R_nat | rewrite Q2R_Z].

Definition rational_total {A} (l : list A) (g : A -> Q) : Q :=
  fold_right (fun a => qadd (g a)) 0%Q l.
Lemma total_rational {A} (l : list A) f g :
  (forall a, In a l -> f a = Q2R (g a)) -> total l f = Q2R (rational_total l g).
Proof. induction l; cbn [total rational_total fold_right]; intro H; push_rationals; f_equal;
  auto with datatypes. Qed.
Definition rational_coin (p : Q) (g : bool -> Q) : Q :=
  qadd (qmul p (g true)) (qmul (1 - p) (g false)).
Lemma coin_rational p q f g : p = Q2R q -> (forall b, f b = Q2R (g b)) ->
  coin p f = Q2R (rational_coin q g).
Proof. intros -> H. unfold coin, rational_coin. push_rationals. now rewrite !H. Qed.
Fixpoint rational_independent {A} n (d : (A -> Q) -> Q) (g : list A -> Q) : Q :=
  match n with O => g [] | S m => d (fun a => rational_independent m d (fun l => g (a :: l))) end.
Lemma independent_rational {A} (P : A -> Prop) (d : random A) e :
  (forall f g, (forall a, P a -> f a = Q2R (g a)) -> d f = Q2R (e g)) ->
  forall n f g, (forall l, Forall P l -> f l = Q2R (g l)) ->
    independent n d f = Q2R (rational_independent n e g).
Proof. intro D. induction n; intros f g H; [now apply H|]. apply D. intros. apply IHn. intros.
  apply H. auto. Qed.

(* `values` has the fitness of each feasible string. One-bit mutation has no rate. *)
Record instance := Instance {
  bit_count : nat; values : list (bits * Q); rate : option Q; offspring_count : nat;
  sample_count : option nat; tolerance_value : Q; neutral_value : Q }.
Definition is_same (x y : bits) : bool := if list_eq_dec bool_dec x y then true else false.

Section Instance.
  Variable I : instance.
  Definition find_value y := option_map snd (find (fun entry => is_same (fst entry) y) (values I)).
  Definition get_value y := match find_value y with Some q => q | None => 0%Q end.
  Definition rational_mask_probability (mask : bits) : Q :=
    match rate I with
    | Some p => fold_right (fun (b : bool) => qmul (if b then p else 1 - p)) 1%Q mask
    | None => ((if Qeq_bool (rational_total mask (fun b => if b then 1 else 0)) 1 then 1
      else 0) / from_nat (length mask))%Q
    end.
  Definition rational_estimate (value : Q) (g : Q -> Q) : Q :=
    match sample_count I with
    | None => g value
    | Some n => rational_independent n (rational_coin ((1 + value) / 2))
        (fun l => g (rational_total l (fun b => if b then 1 else -1) / from_nat n)%Q)
    end.
  Fixpoint rational_estimate_each (l : list bits) (g : list (bits * Q) -> Q) : Q :=
    match l with
    | [] => g []
    | y :: l => rational_estimate (get_value y) (fun e =>
      rational_estimate_each l (fun es => g ((y, e) :: es)))
    end.
  Definition rational_select x e (rated : list (bits * Q)) (g : bits -> Q) : Q :=
    let best := filter (fun a => forallb (fun b => Qle_bool (snd b) (snd a)) rated) rated in
    let accept gain := if Qle_bool gain (tolerance_value I)
      then if Qle_bool (- tolerance_value I) gain then neutral_value I else 0%Q else 1%Q in
    if rated then g x else
    (rational_total best (fun c => rational_coin (accept (snd c - e)) (fun b =>
      g (if b then fst c else x))) / from_nat (length best))%Q.
  Definition rational_generation x (g : bits -> Q) : Q :=
    rational_independent (offspring_count I)
      (fun g => rational_total (all_strings (length x)) (fun m =>
        qmul (rational_mask_probability m) (g m)))
      (fun masks => rational_estimate (get_value x) (fun e =>
        rational_estimate_each (filter (fun y => if find_value y then true
          else false) (map (flip x) masks))
          (fun rated => rational_select x e rated g))).
  Definition check_row (row : bits * list bits * Q) : bool :=
    let '(x, targets, q) := row in
    (length x =? bit_count I)%nat && (if find_value x then true else false) &&
    Qeq_bool (rational_generation x (fun y => if in_dec (list_eq_dec bool_dec) y targets then 1
      else 0)%Q) q.

  Variables (algorithm : model) (estimate : estimator).
  Hypothesis Values : Forall (fun y => match find_value y with
    | Some q => feasible algorithm y /\ fitness algorithm y = Q2R q | None =>
      ~ feasible algorithm y end)
    (all_strings (bit_count I)).
  Hypothesis Mutation : mutation algorithm = match rate I with Some p => Standard_bit (Q2R p) |
    None => One_bit end.
  Hypothesis Estimate : estimate = match sample_count I with Some n => sampled_estimate (INR n) |
    None => exact_estimate end.
  Hypothesis Offspring : offspring algorithm = INR (offspring_count I).
  Hypothesis Tolerance : tolerance algorithm = Q2R (tolerance_value I).
  Hypothesis Neutral : neutral algorithm = Q2R (neutral_value I).

  Lemma mask_rational mask :
    mask_probability (mutation algorithm) mask = Q2R (rational_mask_probability mask).
  Proof.
    rewrite Mutation. unfold rational_mask_probability, mask_probability. destruct (rate I).
    - induction mask as [|[] mask IH]; cbn [fold_right]; rewrite ?IH; now push_rationals.
    - set (n := rational_total _ _).
      replace (ones mask) with (Q2R n) by (symmetry; apply total_rational; intros [] _;
        now push_rationals).
      push_rationals. f_equal.
      destruct Qeq_bool eqn:E; push_rationals; [apply test_true | apply test_false];
        rewrite <- (Q2R_Z 1).
      + now apply Qeq_eqR, Qeq_bool_iff.
      + now intros H%eqR_Qeq%(Qeq_bool_neq _ _ E).
  Qed.
  Lemma estimate_rational past i q f g : (forall e, f (Q2R e) = Q2R (g e)) ->
    estimate past i (Q2R q) f = Q2R (rational_estimate q g).
  Proof.
    intro H. rewrite Estimate. unfold rational_estimate. destruct (sample_count I); [|apply H].
    unfold sampled_estimate. rewrite to_nat_INR. apply (independent_rational (fun _ => True)).
    - intros. apply coin_rational; auto. now push_rationals.
    - intros l _. rewrite <- H. unfold pure. push_rationals. do 2 f_equal. apply total_rational.
      intros [] _; now push_rationals.
  Qed.
  Definition embed (c : bits * Q) := (fst c, Q2R (snd c)).
  Lemma estimate_each_rational past l :
    Forall (fun y => fitness algorithm y = Q2R (get_value y)) l ->
    forall i f g, (forall rated, f (map embed rated) = Q2R (g rated)) ->
    estimate_each algorithm estimate past i l f = Q2R (rational_estimate_each l g).
  Proof.
    induction 1 as [|y l E _ IH]; intros i f g H; [apply (H [])|]. cbn [estimate_each]. rewrite E.
    apply estimate_rational. intro e. apply IH. intro rated. apply (H ((y, e) :: rated)).
  Qed.
  Lemma select_rational x e rated f g : (forall y, f y = Q2R (g y)) ->
    select algorithm x (Q2R e) (map embed rated) f = Q2R (rational_select x e rated g).
  Proof.
    intro H. unfold select, rational_select. set (best := filter _ rated).
    replace (filter _ (map embed rated)) with (map embed best).
    - destruct rated; [apply H|]. cbn [map]. unfold draw, uniform. rewrite total_map, map_length.
      push_rationals. f_equal.
      apply total_rational. intros c _. apply coin_rational; [|intro; apply H].
      unfold acceptance_probability. cbn [embed snd]. rewrite Tolerance, Neutral.
      rewrite <- (decide_rational (Q2R (snd c) - Q2R e <= Q2R (tolerance_value I)) (snd c - e))
        by now push_rationals.
      rewrite <- (decide_rational (- Q2R (tolerance_value I) <= Q2R (snd c) - Q2R e))
        by now push_rationals.
      case_tests; push_rationals; lra.
    - assert (All :
        forall a l, forallb (fun b => decide (snd b <= Q2R a)) (map embed l) = forallb (fun b =>
        Qle_bool (snd b) a) l).
      { induction l; simpl; f_equal; auto. now apply decide_rational. }
      subst best. generalize rated at 1 3. intro others. induction rated as [|c l IH]; auto.
      cbn [map filter]. cbn [embed snd]. rewrite All, <- IH. now destruct forallb.
  Qed.
  Theorem transitions_sound rows : forallb check_row rows = true ->
    Forall (fun '(x, targets, q) =>
      probability (generation algorithm estimate ([], x)) (fun next =>
        In (snd next) targets) = Q2R q) rows.
  Proof.
    assert (V : forall y, length y = bit_count I ->
      decide (feasible algorithm y) = (if find_value y then true else false) /\
      (feasible algorithm y -> fitness algorithm y = Q2R (get_value y))).
    { intros y L%all_strings_spec%(proj1 (Forall_forall _ _) Values). unfold get_value.
      destruct (find_value y), (decide_spec (feasible algorithm y)); tauto. }
    rewrite forallb_forall, Forall_forall.
    intros H [[x targets] q] [[L%Nat.eqb_eq F]%andb_prop E%Qeq_bool_iff]%H%andb_prop.
    rewrite <- (Qeq_eqR _ _ E). unfold probability, generation. cbn [fst snd].
    rewrite Offspring, to_nat_INR.
    apply (independent_rational (fun m => length m = length x)).
    - intros f g K. apply total_rational. intros m M%all_strings_spec%K.
      now rewrite qmul_R, mask_rational, M.
    - intros masks K. destruct (V x L) as [D X]. rewrite X by (apply decide_true; congruence).
      assert (C : forall y, In y (map (flip x) masks) -> length y = bit_count I).
      { apply Forall_forall, Forall_map. revert K. apply Forall_impl. intros.
        now rewrite flip_length. }
      apply estimate_rational. intro e.
      replace (filter (fun y => if find_value y then true else false) (map (flip x) masks))
        with (filter (fun y => decide (feasible algorithm y)) (map (flip x) masks))
        by (apply filter_ext_in; intros; now apply V, C).
      apply estimate_each_rational.
      + apply Forall_forall. intros y [? G]%filter_In. apply V; auto. now apply decide_true.
      + intro rated. apply select_rational. intro y. unfold pure. cbn [snd].
        destruct in_dec; push_rationals; [now apply test_true | now apply test_false].
  Qed.
End Instance.

Lemma to_nat_eq x n : x = INR n -> to_nat x = n.
Proof. intros ->. apply to_nat_INR. Qed.
Ltac evaluate_closed_terms :=
  repeat match goal with
  | |- context [test ?P] =>
      lazymatch P with context [test] => fail | _ => first [rewrite (test_true P) by lra |
        rewrite (test_false P) by lra] end
  | |- context [when ?c ?a ?b] => first [rewrite (when_true c a b) by lra |
    rewrite (when_false c a b) by lra]
  | |- context [Rmax ?a ?b] => first [rewrite (Rmax_left a b) by lra |
    rewrite (Rmax_right a b) by lra]
  end.
Ltac compute_all_but_reals :=
  cbv -[Rplus Rminus Rmult Rdiv Rinv Ropp Rle Rlt Rge Rgt Rmax IZR test when].
Ltac prove_values algorithm :=
  cbv [algorithm fitness feasible take drop];
  repeat match goal with |- context [to_nat ?x] =>
    let try_length n := rewrite (to_nat_eq x n) by (simpl; lra) in
    first [try_length 0%nat | try_length 1%nat | try_length 2%nat | try_length 3%nat
      | try_length 4%nat]
  end;
  lazymatch goal with |- Forall ?P ?l =>
    let strings := eval cbv in l in change (Forall P strings)
  end;
  repeat apply Forall_cons;
    [compute_all_but_reals; evaluate_closed_terms; lra .. | apply Forall_nil].
Ltac prove_transitions data algorithm :=
  apply (transitions_sound data);
  [ prove_values algorithm
  | compute_all_but_reals; (reflexivity || (apply f_equal; lra))
  | cbn [sample_count]; (reflexivity || (apply f_equal; simpl; lra))
  | compute_all_but_reals; lra ..
  | vm_compute; reflexivity ].
