(* Proofs, and the rules with a sub-proof. A proof shows that no point that fits the table is
   admissible and fails the goal. *)

Inductive proof :=
| Skip
| Then (first second : proof)
| Use (a : axiom)
| Holds
| Out (assumption : nat)
| Split (p : poly) (s : relation) (yes no : proof)
| Have (p : poly) (s : relation) (otherwise : proof)
| Mono (t : nat) (f a b : poly) (strict : bool) (inner otherwise : proof)
| Induct (t : nat) (f a b : poly) (kept : relation) (inner otherwise : proof)
| Integrate (t : nat) (integral f : poly) (s : relation) (inner otherwise : proof)
| EveryTerm (k : nat) (series : poly) (otherwise : proof).

Definition closed x := match x with Closed => true | _ => false end.
Lemma closed_is r x : closed x = true -> sound r x -> False.
Proof. now destruct x. Qed.
Definition absent t := forallb (fun p => negb (inP t p)).
Definition fresh t T :=
  forallb (fun '(key, _, _) => negb (inP t key)) (facts T) &&&
  forallb (fun x => negb (inA t x)) (defined T).
Definition assume_between T a t b :=
  learn (sub b (of_atom t)) NONNEGATIVE (learn (sub (of_atom t) a) NONNEGATIVE T).

Lemma absent_is r t v l s : absent t l = true -> Forall2 (good r) l s ->
  Forall2 (good (move r t v)) l s.
Proof.
  intros A G. induction G; constructor; apply andb_prop in A as [A%negb_true_iff B]; auto.
  now apply good_move.
Qed.
Lemma fresh_is r t v T : fresh t T = true -> sat r T -> sat (move r t v) T.
Proof.
  destruct (independent t _ _ (agree_move r t v)) as (_ & _ & P & L).
  unfold fresh, sat. intros [A B]%andb_prop. rewrite forallb_forall in A, B. rewrite !Forall_forall.
  intros [F D]. split.
  - intros [[key c] s] I.
    destruct (P key) as [<- _]; [apply negb_true_iff, (A _ I) | apply (F _ I)].
  - intros [| |x e a b l] I; try easy. specialize (B _ I). specialize (D _ I).
    cbn [inA all_defined] in *. booleans.
    now rewrite <- (proj1 (P a H0)), <- (proj1 (P b H2)), <- (proj1 (L l H1)).
Qed.
Lemma good_moved r i n v : (i = true -> whole v) -> good (move r (Var i n) v) (of_atom (Var i n)) v.
Proof. intro W. eapply good_eq; [now apply good_of_atom | now apply moved]. Qed.

(* A new variable t runs from a to b, whose values are u and w. *)
Section Range.
  Variables (r : point) (T W : table) (integer : bool) (n : nat) (f a b : poly) (u w : R).
  Let t := Var integer n.
  Let at_ v := move r t v.
  Hypotheses (Sat : sat r T) (A : good r a u) (B : good r b w).
  Hypotheses (Fresh : fresh t T = true) (Absent : absent t [a; b] = true).

  Lemma ends v : good (at_ v) a u /\ good (at_ v) b w.
  Proof.
    assert (G : Forall2 (good (at_ v)) [a; b] [u; w]) by (apply absent_is; auto).
    inversion_clear G as [|? ? ? ? ? H]. now inversion_clear H.
  Qed.
  Lemma sat_between v : (integer = true -> whole v) -> u <= v <= w ->
    sat (at_ v) (assume_between T a t b).
  Proof.
    intros I V. destruct (ends v).
    pose proof (good_moved r integer n v I : good (at_ v) (of_atom t) v).
    unfold assume_between. learnt; [learnt; [now apply fresh_is|]|]; simpl; lra.
  Qed.

  Hypothesis Inner : forall v, sat (at_ v) (assume_between T a t b) -> sat (at_ v) W.
  Hypothesis Usable : usable W f = true.
  Lemma inside v : (integer = true -> whole v) -> u <= v <= w -> sat (at_ v) W /\ ok (at_ v) f.
  Proof. intros I V. pose proof (Inner v (sat_between v I V)). eauto using usable_is. Qed.
  Lemma good_at s p v : agree t (at_ v) s -> good s p v ->
    (integer = true -> whole v) -> u <= v <= w ->
    good s (replace t p f) (ev (at_ v) f).
  Proof.
    intros G P I V. apply (good_replace t p s (at_ v) G); [unfold at_, t; now rewrite moved|].
    now apply good_ok, inside.
  Qed.
  Lemma back v : agree t (at_ v) r.
  Proof. intros x E. symmetry. now apply (agree_move r t v). Qed.

  Definition rises (strict : bool) := if strict then POSITIVE else NONNEGATIVE.
  Definition mono_fails strict :=
    learn (slope n f) (others (rises strict))
      (learn (sub b (of_atom t)) POSITIVE (learn (sub (of_atom t) a) POSITIVE W)).
  Lemma mono_sound strict : integer = false -> fits (rises strict) (w - u) -> smooth n f = true ->
    (forall v, ~ sat (at_ v) (mono_fails strict)) ->
    sat r (learn (sub (replace t b f) (replace t a f)) (rises strict) T).
  Proof.
    intros Real Order Smooth Never. assert (I : forall v, integer = true -> whole v) by congruence.
    assert (U : u <= w) by (destruct strict; simpl in Order; lra).
    pose proof (good_at r a u (back u) A (I u) (conj (Rle_refl u) U)).
    pose proof (good_at r b w (back w) B (I w) (conj U (Rle_refl w))). learnt; auto.
    destruct U as [U|U]; [|rewrite U in *; now rewrite Rminus_diag_eq in *].
    assert (D : forall v, u <= v <= w -> ok (at_ v) (slope n f) /\
      derivable_pt_lim (fun v => ev (at_ v) f) v (ev (at_ v) (slope n f))).
    { intros v V. destruct (inside v (I v) V) as [_ O]. unfold at_, t in *. rewrite Real in *.
      now destruct (good_slope n r v f Smooth O) as (d & [? <-] & ?). }
    destruct (MVT_cor2 _ _ u w U (fun v V => proj2 (D v V))) as (v & -> & V).
    assert (V' : u <= v <= w) by lra. destruct (D v V') as [O _], (ends v), (inside v (I v) V').
    pose proof (good_moved r integer n v (I v) : good (at_ v) (of_atom t) v).
    destruct (fits_either (rises strict) (ev (at_ v) (slope n f))) as [F|F].
    - eapply fits_within; [|apply (fits_product _ _ _ _ F Order)]. now destruct strict.
    - destruct (Never v). unfold mono_fails. learnt; auto. learnt; [learnt; auto|]; simpl; lra.
  Qed.

  Definition induction_fails s :=
    learn (replace t (add (of_atom t) (int 1)) f) (others s)
      (learn f s (learn (sub b (of_atom t)) POSITIVE W)).
  Lemma induction_sound s : whole u -> whole w -> 0 <= w - u -> has T (replace t a f) s = true ->
    (forall v, ~ sat (at_ v) (induction_fails s)) -> sat r (learn (replace t b f) s T).
  Proof.
    intros Wu Ww Order Base Never. assert (U : u <= w) by lra.
    pose proof (good_at r a u (back u) A (fun _ => Wu) (conj (Rle_refl u) U)).
    pose proof (good_at r b w (back w) B (fun _ => Ww) (conj U (Rle_refl w))). learnt; auto.
    enough (K : forall k, u + INR k <= w -> fits s (ev (at_ (u + INR k)) f)).
    { destruct (whole_nat (w - u)) as [k E]; [unfold Rminus; auto with whole | auto |].
      replace w with (u + INR k) by lra. apply K. lra. }
    induction k as [|k IH]; [intros _; rewrite Rplus_0_r; eapply has_is; eauto|].
    rewrite S_INR, <- Rplus_assoc. pose proof (pos_INR k).
    assert (I : whole (u + INR k)) by auto using whole_INR with whole.
    assert (V : u <= u + INR k) by lra. set (v := u + INR k) in *. intro L.
    destruct (fits_either s (ev (at_ (v + 1)) f)) as [|F]; auto. destruct (Never v), (ends v).
    pose proof (good_moved r integer n v (fun _ => I) : good (at_ v) (of_atom t) v).
    destruct (inside v); [auto | lra |]. unfold induction_fails.
    eapply sat_learn;
      [|apply (good_at _ _ (v + 1)); [apply agree_moves | derive | auto with whole | lra] | auto].
    learnt; [learnt; [auto | simpl] | apply IH]; lra.
  Qed.

  (* g is the integrand as a polynomial, and h the integrand as a function. *)
  Definition integration_fails g s :=
    learn (sub g (slope n f)) (others s)
      (learn (sub b (of_atom t)) POSITIVE (learn (sub (of_atom t) a) POSITIVE W)).
  Definition integral_signs s :=
    if has T (sub b a) POSITIVE then s else Signs (below s) true (above s).
  Lemma integration_sound g h s : integer = false -> u <= w ->
    smooth n f = true -> smooth n g = true -> (forall v, u <= v <= w -> good (at_ v) g (h v)) ->
    (forall v d, good (at_ v) (sub g (slope n f)) d -> fits (others s) d ->
      ~ sat (at_ v) (integration_fails g s)) ->
    continuous_between u w h /\ forall p, good r p (integral u w h) ->
      sat r (learn (add (sub p (replace t b f)) (replace t a f)) (integral_signs s) T).
  Proof.
    intros Real U Sf Sg G Never. assert (I : forall v, integer = true -> whole v) by congruence.
    assert (D : forall p v, smooth n p = true -> ok (at_ v) p -> ok (at_ v) (slope n p) /\
      derivable_pt_lim (fun v => ev (at_ v) p) v (ev (at_ v) (slope n p))).
    { intros p v S O. unfold at_, t in *. rewrite Real in *.
      now destruct (good_slope n r v p S O) as (d & [? <-] & ?). }
    assert (C : continuous_between u w h).
    { exists (fun v => ev (at_ v) g). intros v V.
      apply (proj1 (between_ordered _ _ _ U)), G in V as [O E].
      split; auto. apply derivable_continuous_pt. eexists. now apply D. }
    split; auto. intros p P. destruct (antiderivative_exists _ _ _ C) as [k K].
    rewrite (integral_is _ _ _ _ K) in P.
    pose proof (good_at r a u (back u) A (I u) (conj (Rle_refl u) U)).
    pose proof (good_at r b w (back w) B (I w) (conj U (Rle_refl w))). learnt; auto.
    unfold integral_signs. destruct (Rle_lt_or_eq_dec _ _ U) as [L|E].
    - destruct (mean_value u w (fun v => h v - ev (at_ v) (slope n f))
        (fun v => k v - ev (at_ v) f) L) as (v & V & E).
      { intros v V. apply (derivable_pt_lim_minus k); auto.
        apply (proj1 (between_ordered _ _ _ U)) in V. apply (D f v Sf), (inside v (I v) V). }
      replace (_ + _) with ((h v - ev (at_ v) (slope n f)) * (w - u)) by lra.
      assert (V' : u <= v <= w) by lra. destruct (ends v), (inside v (I v) V') as [? O].
      destruct (D f v Sf O) as [? _]. pose proof (G v V').
      pose proof (good_moved r integer n v (I v) : good (at_ v) (of_atom t) v).
      destruct (fits_either s (h v - ev (at_ v) (slope n f))) as [F|F].
      + eapply fits_within; [|apply (fits_product _ POSITIVE _ _ F); simpl; lra].
        now destruct has, s as [[] [] []].
      + refine (False_ind _ (Never v _ _ F _)); [derive|]. unfold integration_fails. learnt; auto.
        learnt; [learnt; auto|]; simpl; lra.
    - destruct has eqn:Q; [eapply has_is in Q; [|apply Sat|derive]; simpl in Q; lra|].
      apply fits_cases. right. left. rewrite E. split; [easy | ring].
  Qed.
End Range.

(* What is known of an arbitrary index k of a binder. *)
Definition assume_in_range T op a k b :=
  let T := learn (sub (of_atom k) match op with Successes => int 1 | _ => a end) NONNEGATIVE T in
  if is_infinite op then T else learn (sub b (of_atom k)) NONNEGATIVE T.
Lemma sat_in_range r T op a b u w n v (k := Var (has_integer_index op) n) :
  sat r T -> good r a u -> good r b w -> fresh k T = true -> absent k [a; b] = true ->
  in_range op u w v -> sat (move r k v) (assume_in_range T op a k b).
Proof.
  intros S A B F Absent (I & L & U). destruct (ends r _ n a b u w A B Absent v) as [A' B'].
  pose proof (good_moved r _ n v I) as K. fold k in A', B', K. apply (fresh_is r k v) in F; auto.
  clearbody k. unfold assume_in_range. set (W := learn _ _ T).
  assert (G : sat (move r k v) W) by (destruct op; (unfold W; learnt; [auto | simpl; lra])).
  destruct is_infinite; auto. specialize (U eq_refl). learnt; [exact G | simpl; lra].
Qed.

Definition define x T := Table (facts T) (x :: defined T).
Lemma sat_define r x T : sat r T -> all_defined r x -> sat r (define x T).
Proof. intros [F D] X. split; [apply F | now constructor]. Qed.

Section Run.
  Variables (lemmas : list claim) (assumed : list expr) (variables : list poly).
  Fixpoint run goal names T pf :=
    let new t a b := fresh t T &&& absent t [a; b] &&& absent t variables &&& absent t names in
    match pf with
    | Skip => Open T
    | Then first second =>
        match run goal names T first with Open T => run goal names T second | x => x end
    | Use a => use lemmas T a
    | Holds => require is_achieved T names goal; Closed
    | Out i => require is_not_true T variables (nth i assumed (Num 1 1)); Closed
    | Split p s yes no =>
        require usable T p; require closed (run goal names (learn p (signs_of s) T) yes);
        run goal names (learn p (others (signs_of s)) T) no
    | Have p s otherwise =>
        require usable T p;
        require closed (run goal names (learn p (others (signs_of s)) T) otherwise);
        Open (learn p (signs_of s) T)
    | Mono n f a b strict inner otherwise =>
        let t := Var false n in
        require usable T a; require usable T b; require new t a b;
        require has T (sub b a) (rises strict); require smooth n f;
        match run goal names (assume_between T a t b) inner with
        | Open W =>
            require usable W f;
            require closed (run goal names (mono_fails W false n f a b strict) otherwise);
            Open (learn (sub (replace t b f) (replace t a f)) (rises strict) T)
        | _ => Rejected
        end
    | Induct n f a b kept inner otherwise =>
        let t := Var true n in
        require usable T a; require usable T b; require new t a b;
        require is_whole a; require is_whole b; require has T (sub b a) NONNEGATIVE;
        require has T (replace t a f) (signs_of kept);
        match run goal names (assume_between T a t b) inner with
        | Open W =>
            require usable W f;
            require closed
              (run goal names (induction_fails W true n f b (signs_of kept)) otherwise);
            Open (learn (replace t b f) (signs_of kept) T)
        | _ => Rejected
        end
    | Integrate n p f s inner otherwise =>
        let t := Var false n in
        match as_atom p with
        | Some (Series (Integral false) e a b l as x) =>
            require usable T p; require new t a b; require absent t (unpacked l);
            require has T (sub b a) NONNEGATIVE; require smooth n f;
            match run goal names (assume_between T a t b) inner with
            | Open W =>
                require usable W f;
                match value W (map Some (of_atom t :: unpacked l)) e with
                | Ok g =>
                    require smooth n g;
                    require closed
                      (run (Bin false (Compare s) (Name 0) (Num 0 1), []) [sub g (slope n f)]
                        (integration_fails W false n f a b g (signs_of s)) otherwise);
                    let T := learn (add (sub p (replace t b f)) (replace t a f))
                      (integral_signs T a b (signs_of s)) T in
                    Open (define x (learn (of_atom (Series (Integrable false) e a b l)) POSITIVE T))
                | _ => Rejected
                end
            | _ => Rejected
            end
        | _ => Rejected
        end
    | EveryTerm n p otherwise =>
        match as_atom p with
        | Some (Series op e a b l as x) =>
            let k := Var (has_integer_index op) n in
            let goal := match op with All _ _ => e | _ => Bin false (Compare Equal) e e end in
            require usable T p; require new k a b; require absent k (unpacked l);
            require closed
              (run (goal, []) (of_atom k :: unpacked l) (assume_in_range T op a k b) otherwise);
            Open match op with All _ _ => learn p POSITIVE T | _ => define x T end
        | _ => Rejected
        end
    end.

  Variable s : list R.
  Hypotheses (Lemmas : Forall valid lemmas) (Admissible : Forall (holds s) assumed).
  Lemma run_sound pf : forall goal names values T r,
    ~ achieves values goal -> Forall2 (good r) variables s -> Forall2 (good r) names values ->
    sat r T -> sound r (run goal names T pf).
  Proof.
    induction pf as [|p1 I1 p2 I2|a| |i|p z p1 I1 p2 I2|p z p1 I1|n f a b strict p1 I1 p2 I2
      |n f a b z p1 I1 p2 I2|n p f z p1 I1 p2 I2|n p p1 I1];
      intros goal names values T r Fails V N Sat; cbn [run];
      try (now apply use_sound); granted;
      repeat match goal with U : usable T _ = true |- _ =>
        apply (usable_is r T _ Sat), good_ok in U end.
    - easy.
    - specialize (I1 _ _ _ _ _ Fails V N Sat). destruct (run goal names T p1); eauto.
    - eapply Fails, is_achieved_is; eauto.
    - apply (is_not_true_is _ _ _ _ _ Sat V H).
      destruct (nth_in_or_default i assumed (Num 1 1)) as [I| ->];
        [now apply (proj1 (Forall_forall _ _) Admissible) | split; [easy | apply R1_neq_R0]].
    - destruct (fits_either (signs_of z) (ev r p)); [destruct (closed_is r _ H0)|];
        eauto using sat_learn.
    - destruct (fits_either (signs_of z) (ev r p)); [simpl | destruct (closed_is r _ H0)];
        eauto using sat_learn.
    - destruct (run _ _ _ p1) as [W| |] eqn:E; try easy. granted. booleans.
      eapply (mono_sound r T W false n f a b); eauto.
      + intros v S. change (sound (move r (Var false n) v) (Open W)). rewrite <- E.
        eauto using absent_is.
      + eapply has_is; eauto with good.
      + intros v S. eapply closed_is, I2, S; eauto using absent_is.
    - destruct (run _ _ _ p1) as [W| |] eqn:E; try easy. granted. booleans.
      eapply (induction_sound r T W true n f a b); eauto using is_whole_is.
      + intros v S. change (sound (move r (Var true n) v) (Open W)). rewrite <- E.
        eauto using absent_is.
      + eapply (has_is r T _ NONNEGATIVE); eauto with good.
      + intros v S. eapply closed_is, I2, S; eauto using absent_is.
    - destruct as_atom as [[| |[| | | | |[]| |] e a b l]|] eqn:E; try easy. granted. booleans.
      apply (usable_is r T _ Sat), good_ok in H.
      destruct (as_atom_is _ _ _ _ E H) as [(A%good_ok & B%good_ok & L) X].
      destruct (run _ _ _ p1) as [W| |] eqn:Inner; try easy. granted.
      destruct value as [g| |] eqn:G; try easy. granted. cbv zeta.
      assert (U : ev r a <= ev r b) by (eapply has_is in H2; [|eauto|derive]; simpl in H2; lra).
      assert (In : forall v, sat (move r (Var false n) v) (assume_between T a (Var false n) b) ->
        sat (move r (Var false n) v) W).
      { intros v S. change (sound (move r (Var false n) v) (Open W)). rewrite <- Inner.
        eauto using absent_is. }
      assert (K : forall v, ev r a <= v <= ev r b ->
        def (v :: evL r l) e /\ good (move r (Var false n) v) g (val (v :: evL r l) e)).
      { intros v Range. change (spec (Ok g) (def (v :: evL r l) e)
          (is (move r (Var false n) v) (val (v :: evL r l) e))).
        rewrite <- G. apply spec_value; [eapply In, sat_between; eauto; easy|]. apply named_all.
        constructor; [now apply good_moved | now apply absent_is, good_unpacked]. }
      edestruct (integration_sound r T W false n f a b) with (g := g) (s := signs_of z)
        (h := fun v => val (v :: evL r l) e) as [C S]; eauto; [apply K | |].
      { intros v d D F S. eapply closed_is, (I2 _ _ [d]), S; eauto using absent_is.
        intros [[_ Q] _]. apply Q, test_false. destruct z; simpl in *; lra. }
      apply sat_define; [|intros k (_ & ? & ?); apply K; auto].
      eapply sat_learn;
        [apply S; now rewrite <- X in H | apply good_of_atom | now apply test_positive].
      repeat split; auto; [apply A | apply B].
    - destruct as_atom as [[| |op e a b l]|] eqn:E; try easy. cbv zeta. granted. booleans.
      apply (usable_is r T _ Sat), good_ok in H.
      destruct (as_atom_is _ _ _ _ E H) as [(A & B & L) X].
      set (condition := match op with All _ _ => e | _ => _ end) in *.
      assert (K : forall k, in_range op (ev r a) (ev r b) k -> holds (k :: evL r l) condition).
      { intros k K. apply NNPP. intro Not.
        apply (closed_is (move r (Var (has_integer_index op) n) k) _ H2), (I1 _ _ (k :: evL r l)).
        - now intros [].
        - now apply absent_is.
        - constructor; [apply good_moved, K | now apply absent_is, good_unpacked].
        - eapply sat_in_range; eauto with good. }
      destruct op; try (apply sat_define; auto; intros k Range; now apply K).
      eapply sat_learn; eauto. rewrite <- X. apply test_positive, every_range; [easy|].
      intros k Range. now apply test_nonzero, K.
  Qed.
End Run.

Fixpoint variables_from n (kinds : list bool) :=
  match kinds with [] => [] | i :: l => of_atom (Var i n) :: variables_from (S n) l end.
Definition proves_goal lemmas kinds assumed goal pf :=
  let names := variables_from 0 kinds in
  closed (run lemmas assumed names goal names (Table [] []) pf).

Theorem proves_goal_sound lemmas kinds assumed goal pf s :
  Forall valid lemmas -> proves_goal lemmas kinds assumed goal pf = true ->
  typed kinds s -> Forall (holds s) assumed -> achieves s goal.
Proof.
  intros L P Typed Admissible. apply NNPP. intro Fails.
  set (r := fun x => match x with Var _ n => lookup s n | _ => 0 end).
  assert (G : forall l u, typed l u -> forall n, (forall j, lookup s (n + j) = lookup u j) ->
    Forall2 (good r) (variables_from n l) u).
  { induction 1 as [|i v l u I _ IH]; intros n E; constructor.
    - eapply good_eq; [now apply good_of_atom|]. specialize (E O). rewrite Nat.add_0_r in E.
      simpl. rewrite E. destruct i; auto using floor_whole.
    - apply IH. intro j. rewrite Nat.add_succ_comm. apply E. }
  specialize (G _ _ Typed O (fun _ => eq_refl)).
  apply (closed_is r _ P), (run_sound _ _ _ s L Admissible pf _ _ s); auto. split; constructor.
Qed.
