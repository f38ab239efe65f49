(* From an expression to its polynomial. A name without a value is an index still to be run. *)

Definition names := list (option poly).
Definition named r : names -> list R -> Prop :=
  Forall2 (fun o v => match o with Some p => good r p v | None => True end).
Fixpoint packed l := match l with [] => Done | p :: l => More p (packed l) end.
Fixpoint unpacked l := match l with Done => [] | More p l => p :: unpacked l end.
Fixpoint mentions low high e :=
  match e with
  | Num _ _ | Infinity => false
  | Name n => (low <=? n)%nat && (n <? high)%nat
  | Un _ a => mentions low high a
  | Bin _ _ a b => mentions low high a ||| mentions low high b
  | Over _ _ a b t => mentions low high a ||| mentions low high b ||| mentions (S low) (S high) t
  | If c a b => mentions low high c ||| mentions low high a ||| mentions low high b
  end.
(* These never become a parameter of a binder's atom. *)
Definition undefined_term := Bin false Div (Num 1 1) (Num 0 1).
Definition is_structural e :=
  match e with
  | Bin true _ _ _ | Bin _ (And | Or | Compare _) _ _ | Un Not _ | Over true (All _ _) _ _ _
  | Infinity => true
  | _ => false
  end.
Fixpoint unroll (combine : poly -> poly -> result poly) start (term : poly -> result poly) low n :=
  match n with
  | O => Ok start
  | S m =>
      do rest := unroll combine start term low m; do last := term (add low (int (Z.of_nat m)));
      combine rest last
  end.
Lemma spec_unroll r combine op start z f low a D g n : good r low a -> good r start z ->
  (forall p q u v, good r p u -> good r q v -> spec (combine p q) True (is r (op u v))) ->
  (forall p k, good r p k -> spec (f p) (D k) (is r (g k))) ->
  spec (unroll combine start f low n) (forall i, (i < n)%nat -> D (a + INR i))
    (is r (joined op z g a n)).
Proof.
  intros L Z C F. unfold is in *. induction n as [|n IH]; cbn [unroll joined]; [easy|].
  eapply spec_bind; [apply IH | auto |]. intros p A P.
  eapply spec_bind; [apply F; derive | |]; rewrite <- INR_IZR_INZ; [auto|].
  intros q B Q. eapply spec_weaken; [apply (C _ _ _ _ P Q) | | auto].
  split; auto. intros _ i I. inversion I; auto.
Qed.

(* Three-valued `or` if decisive is true, and else `and`. *)
Definition connect (decisive : bool) (x : result bool) (later : unit -> result bool) :=
  let decides y := match y with Ok b => eqb b decisive | _ => false end in
  if decides x then x else
  let y := later tt in
  if decides y then y else match y with Stuck => Stuck | _ => do _ := x; y end.
Lemma spec_connect (decisive : bool) x y A B u v :
  spec x A (reflects (u <> 0)) -> spec y B (reflects (v <> 0)) ->
  spec (connect decisive x (fun _ => y)) (guard2 (if decisive then Or else And) A B u v)
    (reflects (if decisive then u <> 0 \/ v <> 0 else u <> 0 /\ v <> 0)).
Proof.
  destruct (Req_dec u 0), (Req_dec v 0), decisive, x as [[]| |], y as [[]| |]; simpl; tauto.
Qed.

Section Step.
  Variables (T : table) (value : names -> expr -> result poly).
  (* The sign of the value, and the logarithm of its size, taken factor by factor. *)
  Fixpoint polar nm e :=
    let plain _ := do p := value nm e; polar_of T p in
    match e with
    | Bin _ Mul a b => do (s, y) := polar nm a; do (t, z) :=
      polar nm b; Ok (sign_times s t, add y z)
    | Bin _ Div a b =>
        do (s, y) := polar nm a; do (t, z) := polar nm b;
        if is_Eq t then Undefined else Ok (sign_times s t, sub y z)
    | Bin _ Pow a (Num Z0 1) => do _ := polar nm a; Ok (Gt, Zero)
    | Bin _ Pow a (Num (Zpos n) 1) =>
        do (s, y) := polar nm a;
        Ok (match n with xO _ => sign_times s s | _ => s end, scale (Qmake (Zpos n) 1) y)
    | _ => plain tt
    end.
  Definition logarithm nm e :=
    do (s, z) := polar nm e; match s with Gt => Ok z | _ => Undefined end.
  Definition power_of nm b y :=
    match number y with
    | Some k =>
        if natural k then do p := value nm b; Ok (natural_power p k)
        else do x := polar nm b; raised T x y
    | None => do x := polar nm b; raised T x y
    end.
  Definition on_both nm a b (f : poly -> poly -> result poly) :=
    match value nm a with
    | Stuck => do _ := value nm b; Stuck
    | x => do p := x; do q := value nm b; f p q
    end.
  (* The term with names from `next` on for its parts without one of the d indices, and those. *)
  Fixpoint template nm d (next : nat) e : option (expr * list poly) :=
    if is_Eq (cmpE e undefined_term) then Some (e, []) else
    if is_structural e ||| mentions 0 d e then
      match e with
      | Num _ _ => None
      | Infinity => Some (e, [])
      | Name n => if (n <? d)%nat then Some (e, []) else None
      | Un op a => match template nm d next a with Some (a, l) => Some (Un op a, l) | _ => None end
      | Bin i op a b =>
          match template nm d next a with None => None | Some (a, l) =>
          match template nm d (next + length l)%nat b with None => None | Some (b, m) =>
          Some (Bin i op a b, l ++ m) end end
      | Over x p a b t =>
          match template nm d next a with None => None | Some (a, l) =>
          match template nm d (next + length l)%nat b with None => None | Some (b, m) =>
          match template (None :: nm) (S d) (S (next + length l + length m)) t with
          | None => None
          | Some (t, n) => Some (Over x p a b t, l ++ m ++ n)
          end end end
      | If a b t =>
          match template nm d next a with None => None | Some (a, l) =>
          match template nm d (next + length l)%nat b with None => None | Some (b, m) =>
          match template nm d (next + length l + length m)%nat t with
          | None => None
          | Some (t, n) => Some (If a b t, l ++ m ++ n)
          end end end
      end
    else match value nm e with Ok p => Some (Name next, [p]) | _ => None end.
  Definition truth nm e := do p := value nm e; decide T p NONZERO.
  Definition limit_of op p := if has_integer_index op then whole_of T p else Ok p.
  Definition binder_atom nm term op low high :=
    match template (None :: nm) 1 1 term with
    | Some (label, l) => Ok (Series op label low high (packed l))
    | None => Stuck
    end.
  Definition binder_poly nm term op low high :=
    do x := binder_atom nm term op low high; Ok (of_atom x).
  Definition defined_binder nm term op low high :=
    do x := binder_atom nm term op low high;
    if existsb (same_atom x) (defined T) then Ok (of_atom x) else Stuck.
  Definition ask_binder nm term op low high :=
    do p := binder_poly nm term op low high; decide T p POSITIVE.
  (* The atom `witness` says that the sum converges, or that the integral exists. *)
  Definition regular_binder nm term op witness low high :=
    do p := defined_binder nm term op low high; do yes := ask_binder nm term witness low high;
    if yes then Ok p else Undefined.
  Definition quantifier nm term op low high :=
    do yes := ask_binder nm term op low high; if yes then Ok (indicator true) else
    do total := ask_binder nm (Bin false Or term (Un Not term)) op low high;
    if total then Ok (indicator false) else Undefined.
  Definition conjoin p q :=
    do b := decide T p NONZERO; do c := decide T q NONZERO; Ok (indicator (b && c)).
  Definition nonempty_binder nm term op low high :=
    let at_index k := value (Some k :: nm) term in
    match op, few (add (sub high low) (int 1)) with
    | Finite x, Some n => unroll (fun p q => Ok (joining x p q)) (empty x) at_index low n
    | Maximum, Some n => do first := at_index low; unroll (greatest T) first at_index low n
    | All false false, Some n => unroll conjoin (int 1) at_index low n
    | (Finite _ | Maximum), None => defined_binder nm term op low high
    | All _ _, _ => quantifier nm term op low high
    | Integral false, _ => regular_binder nm term op (Integrable false) low high
    | _, _ => Stuck
    end.
  Definition empty_binder nm term op low high :=
    match op with
    | Finite x => Ok (empty x)
    | Maximum => Undefined
    | All _ false => Ok (indicator true)
    | Integral false => do p := regular_binder nm term op (Integrable false) high low; Ok (neg p)
    | _ => Stuck
    end.
  Definition exact_binder nm term op low high :=
    match op with
    | Successes => defined_binder nm term op low high
    | Infinite => regular_binder nm term op Summable low high
    | Integral true => regular_binder nm term op (Integrable true) low high
    | All _ true => quantifier nm term op low high
    | _ =>
        do ordered := decide T (sub high low) NONNEGATIVE;
        (if ordered then nonempty_binder else empty_binder) nm term op low high
    end.
  Definition unary_of op p :=
    match op with
    | Neg => Ok (neg p) | Exp => Ok (pexp p) | Hold => Ok (normal KHold p)
    | Floor => Ok (round false p) | Ceil => Ok (round true p) | Abs => greatest T p (neg p)
    | Factorial => do n := natural_of T p; Ok (pexp (log_factorial n))
    | Harmonic => do n := natural_of T p; Ok (harmonic_of n)
    | Pi => Ok (normal KPi p) | Element n => Ok (normal (KElement n) p)
    | Not => do b := decide T p NONZERO; Ok (indicator (negb b))
    | _ => Stuck
    end.
  Definition step nm e :=
    match e with
    | Num n d => Ok (const (Qmake n d))
    | Name n => match nth n nm None with Some p => Ok p | None => Stuck end
    | Un Log a => logarithm nm a
    | Un Sqrt a => power_of nm a (const half)
    | Un op a => do p := value nm a; unary_of op p
    | Bin _ Add a b => on_both nm a b (fun p q => Ok (add p q))
    | Bin _ Mul a b => on_both nm a b (fun p q => Ok (mul p q))
    | Bin _ Max a b => on_both nm a b (greatest T)
    | Bin _ Min a b => on_both nm a b (fun p q => do m := greatest T (neg p) (neg q); Ok (neg m))
    | Bin _ Div a b => do p := value nm a; do x := polar nm b; divided p x
    | Bin _ Pow a b => do y := value nm b; power_of nm a y
    | Bin _ LogBase a b =>
        do p := logarithm nm a; do q := logarithm nm b; do x := polar_of T q; divided p x
    | Bin _ Binomial a b =>
        do p := value nm a; do n := natural_of T p; do q := value nm b; do k := whole_of T q;
        binomial_of T n k
    | Bin _ And a b => do c := connect false (truth nm a) (fun _ => truth nm b); Ok (indicator c)
    | Bin _ Or a b => do c := connect true (truth nm a) (fun _ => truth nm b); Ok (indicator c)
    | Bin _ (Compare op) a b =>
        on_both nm a b (fun p q => do c := decide T (sub p q) (signs_of op); Ok (indicator c))
    | Over x op a b t =>
        do p := value nm a; do low := limit_of op p; do q := value nm b; do high := limit_of op q;
        if x then exact_binder nm t op low high else
        match op with All _ _ => Stuck | _ => binder_poly nm t op low high end
    | If c a b => do yes := truth nm c; value nm (if yes then a else b)
    | Infinity => Ok Zero
    end.

  Variable r : point.
  Hypothesis Sat : sat r T.
  Hypothesis IH : forall nm s e, named r nm s -> spec (value nm e) (def s e) (is r (val s e)).
  Lemma sign_times_R s t : IZR (to_int (sign_times s t)) = IZR (to_int s) * IZR (to_int t).
  Proof. rewrite <- mult_IZR. now destruct s, t. Qed.
  Lemma unit_power s n :
    IZR (to_int match n with xO _ => sign_times s s | _ => s end) = IZR (to_int s) ^ Pos.to_nat n.
  Proof.
    revert s. induction n as [n I|n I|]; intro s; rewrite ?Pos2Nat.inj_xI, ?Pos2Nat.inj_xO, ?pow_1;
      cbn [pow]; rewrite ?pow_sqr, <- ?sign_times_R, <- ?I, <- ?sign_times_R; auto;
        now destruct n, s.
  Qed.
  Lemma spec_polar nm s e : named r nm s -> spec (polar nm e) (def s e) (is_polar r (val s e)).
  Proof.
    intro N. assert (P : forall e, spec (do p :=
      value nm e; polar_of T p) (def s e) (is_polar r (val s e))).
    { intro f. next IH as p G. eapply spec_weaken; [now apply spec_polar_of, G | tauto | auto]. }
    induction e as [| | |i op a IA b IB| | |]; try apply P.
    destruct op; try apply P; cbn [polar].
    - next IA as [c y] (u & U & A). next IB as [d z] (v & V & B). split; [easy|]. exists (u + v).
      cbn [fst snd val apply2] in *. split; [derive|]. rewrite A, B, sign_times_R, exp_plus. ring.
    - next IA as [c y] (u & U & A). next IB as [d z] Q. pose proof (polar_sign _ _ _ Q) as Z.
      destruct Q as (v & V & B). cbn [fst snd val apply2] in *.
      destruct d; simpl; [tauto|..]; (split; [repeat split; auto; lra|]); exists (u - v);
        cbn [fst snd]; (split; [derive|]); unfold Rminus;
          rewrite A, B, sign_times_R, exp_plus, exp_Ropp;
        simpl; field; apply exp_neq_0.
    - destruct b as [[|n|] []| | | | | |]; try apply P; next IA as [c y] (u & U & A);
        (split; [repeat split; auto; apply power_defined_whole;
          [apply whole_IZR | now apply IZR_le]|]);
        eexists; cbn [fst snd val apply2] in *; (split; [derive|]).
      + rewrite power_0, exp_0. simpl. ring.
      + now rewrite A, power_Z, powerRZ_mult, <- (power_Z (exp u)), power_exp, unit_power, Q2R_Z.
  Qed.
  Lemma spec_logarithm nm s e : named r nm s ->
    spec (logarithm nm e) (def s e /\ 0 < val s e) (is r (ln (val s e))).
  Proof.
    intro N. unfold logarithm. next spec_polar as [c z] P. pose proof (polar_sign _ _ _ P) as Z.
    destruct P as (u & U & E), c; simpl in *; [intros []; lra..|]. split; auto.
    now rewrite E, Rmult_1_l, ln_exp.
  Qed.
  Lemma spec_power_of nm s b y v : named r nm s -> good r y v ->
    spec (power_of nm b y) (def s b /\ power_defined (val s b) v) (is r (power (val s b) v)).
  Proof.
    intros N G. assert (spec (do x := polar nm b; raised T x y)
      (def s b /\ power_defined (val s b) v) (is r (power (val s b) v))).
    { next spec_polar as x X. eapply spec_weaken; [eapply spec_raised; eauto | tauto | auto]. }
    unfold power_of. destruct number as [k|] eqn:E; auto. destruct natural eqn:K; auto.
    rewrite (number_is _ _ _ _ E G). next IH as p P. unfold is in *. split; [split; auto | derive].
    rewrite natural_R by auto. apply power_defined_whole; auto using whole_INR, pos_INR.
  Qed.
  Lemma spec_both nm s a b f P : named r nm s ->
    (forall p q, good r p (val s a) -> good r q (val s b) -> spec (f p q) True P) ->
    spec (on_both nm a b f) (def s a /\ def s b /\ True) P.
  Proof.
    intros N F. unfold on_both. pose proof (IH nm s a N) as A. pose proof (IH nm s b N) as B.
    destruct (value nm a), (value nm b); simpl in *; try tauto.
    eapply spec_weaken; [apply F; [apply A | apply B] | tauto | auto].
  Qed.

  Definition placed u i l :=
    forall j, (j < length l)%nat -> lookup u (i + j) = lookup (map (ev r) l) j.
  Lemma placed_app u i l m : placed u i (l ++ m) -> placed u i l /\ placed u (i + length l) m.
  Proof.
    unfold placed. rewrite app_length, map_app. intro H.
    split; intros j J; rewrite <- ?Nat.add_assoc, H, lookup_app, map_length by lia.
    - now rewrite (proj2 (Nat.ltb_lt _ _) J).
    - rewrite (proj2 (Nat.ltb_ge _ _)) by lia. f_equal. lia.
  Qed.
  Lemma template_is e : forall nm d next label l s u,
    template nm d next e = Some (label, l) -> named r nm s ->
    (forall n, (n < d)%nat -> lookup s n = lookup u n) -> placed u next l ->
    Forall (ok r) l /\ val s e = val u label /\ (def u label <-> def s e).
  Proof.
    assert (Part : forall e nm next label l s u,
      match value nm e with Ok p => Some (Name next, [p]) | _ => None end = Some (label, l) ->
      named r nm s -> placed u next l ->
      Forall (ok r) l /\ val s e = val u label /\ (def u label <-> def s e)).
    { intros f nm next label l s u E N P. pose proof (IH nm s f N) as V.
      destruct (value nm f); inversion E; subst. destruct V as (D & O & <-).
      specialize (P _ Nat.lt_0_1).
      rewrite Nat.add_0_r in P. repeat split; auto. }
    assert (Constant : forall e, is_Eq (cmpE e undefined_term) = true -> e = undefined_term).
    { intro f. destruct cmpE eqn:C; try easy. intro. now apply cmpE_Eq. }
    induction e as [z y|n|op a IA|i op a IA b IB|x p a IA b IB t IT|a IA b IB t IT|];
      intros nm d next label l s u E N A P; cbn [template] in E;
      (destruct (is_Eq _) eqn:C in E; [apply Constant in C; rewrite C in *; now inversion E|]);
      clear C Constant;
      (destruct (is_structural _ ||| mentions _ _ _); [|now eapply Part; eauto]);
      clear Part; try discriminate.
    1: destruct (Nat.ltb_spec n d); inversion E; repeat split; simpl; auto.
    5: now inversion E.
    all: destruct (template nm d next a) as [[a' la]|] eqn:EA; [|discriminate].
    2-4: destruct (template nm d _ b) as [[b' lb]|] eqn:EB; [|discriminate].
    3, 4: destruct (template _ _ _ t) as [[t' lt]|] eqn:ET; [|discriminate].
    all: injection E as <- <-; rewrite ?Forall_app; cbn [val def].
    2-4: apply placed_app in P as [P Q].
    3, 4: apply placed_app in Q as [Q R].
    all: destruct (IA _ _ _ _ _ _ _ EA N A P) as (? & -> & DA).
    1: tauto.
    all: destruct (IB _ _ _ _ _ _ _ EB N A Q) as (? & -> & DB).
    - repeat split; auto; apply guard2_implies; tauto.
    - assert (K : forall k, Forall (ok r) lt /\ val (k :: s) t = val (k :: u) t' /\
        (def (k :: u) t' <-> def (k :: s) t)).
      { intro k. apply (IT _ _ _ _ _ _ _ ET); [now constructor | | exact R].
        intros [|n] L; auto. now apply A, Nat.succ_lt_mono. }
      rewrite (functional_extensionality (fun k => val (k :: s) t) _ (fun k => proj1 (proj2 (K
        k)))).
      split; [now destruct (K 0)|]. split; [easy|]. rewrite DA, DB. destruct x; [|easy].
      enough (every p (val u a') (val u b') (fun k => def (k :: u) t') <->
        every p (val u a') (val u b') (fun k => def (k :: s) t)) as -> by easy.
      split; apply every_implies, K.
    - destruct (IT _ _ _ _ _ _ _ ET N A R) as (? & -> & DT). now rewrite DA, DB, DT.
  Qed.
  Tactic Notation "last" uconstr(H) :=
    eapply spec_weaken; [eapply H; eauto with good | simpl; try tauto | auto].

  Lemma spec_truth nm s e : named r nm s -> spec (truth nm e) (def s e) (reflects (val s e <> 0)).
  Proof. intro N. unfold truth. next IH as p P. last spec_nonzero. Qed.
  Lemma spec_limit_of op p u : good r p u -> spec (limit_of op p) (limit_guard op u) (is r u).
  Proof.
    unfold limit_of, limit_guard. destruct has_integer_index; [now apply spec_whole_of | easy].
  Qed.

  Section Binder.
    Variables (nm : names) (s : list R).
    Hypothesis N : named r nm s.
    Notation values t := (fun k => val (k :: s) t).
    Notation terms_defined t op a b := (every op a b (fun k => def (k :: s) t)).
    Notation meets t op a b x :=
      (spec x (terms_defined t op a b /\ regular op a b (values t))
        (is r (aggregate op a b (values t)))).

    Lemma spec_binder_atom t op low high a b : good r low a -> good r high b ->
      spec (binder_atom nm t op low high) True (fun x =>
        good r (of_atom x) (aggregate op a b (body op s t)) /\
        (all_defined r x -> forall k, in_range op a b k -> def (k :: s) t)).
    Proof.
      intros [L <-] [H <-]. unfold binder_atom. destruct template as [[label l]|] eqn:E; [|easy].
      assert (V : evL r (packed l) = map (ev r) l) by (clear; induction l; simpl; congruence).
      assert (K : forall k, Forall (ok r) l /\ val (k :: s) t = val (k :: evL r (packed l)) label /\
        (def (k :: evL r (packed l)) label <-> def (k :: s) t)).
      { intro k. apply (template_is _ _ _ _ _ _ _ _ E); [now constructor | | now rewrite V].
        intros [|n] I; [easy | lia]. }
      assert (okL r (packed l)) by (destruct (K 0) as [F _]; clear - F; now induction F).
      split; [easy|]. split; [|intros D k I; now apply K, D].
      eapply good_eq; [now apply good_of_atom|]. cbn [evA]. f_equal.
      apply functional_extensionality. intro k. destruct (K k) as (_ & W & D).
      destruct op; simpl; auto. apply test_iff. unfold holds. now rewrite W, D.
    Qed.
    Lemma spec_binder_poly t op low high a b : good r low a -> good r high b ->
      spec (binder_poly nm t op low high) True (is r (aggregate op a b (body op s t))).
    Proof. intros L H. unfold binder_poly. now next spec_binder_atom as x [G _]. Qed.
    Lemma spec_defined_binder t op low high a b : good r low a -> good r high b ->
      (op = Integral false -> a <= b) ->
      spec (defined_binder nm t op low high) (terms_defined t op a b)
        (is r (aggregate op a b (body op s t))).
    Proof.
      intros L H O. unfold defined_binder. next spec_binder_atom as x [G D].
      destruct existsb eqn:E; [|easy]. apply existsb_exists in E as (y & I & <-%same_atom_eq).
      split; auto. apply every_range, D, (proj1 (Forall_forall _ _) (proj2 Sat) _ I); auto.
    Qed.
    Lemma spec_ask_binder t op low high a b P : good r low a -> good r high b ->
      aggregate op a b (body op s t) = test P ->
      spec (ask_binder nm t op low high) True (reflects P).
    Proof.
      intros L H E. unfold ask_binder. next spec_binder_poly as p G. rewrite E in G.
      eapply spec_weaken; [now apply (spec_decide T r), G | easy |].
      intros [] _ F; simpl in *; rewrite <- (test_positive P); lra.
    Qed.
    Lemma spec_regular_binder t op witness low high a b : good r low a -> good r high b ->
      (op = Integral false -> a <= b) -> body op s t = values t ->
      aggregate witness a b (body witness s t) = test (regular op a b (values t)) ->
      meets t op a b (regular_binder nm t op witness low high).
    Proof.
      intros L H O B W. unfold regular_binder. next spec_defined_binder as p G.
      rewrite B in G. next spec_ask_binder as [|] Y; simpl in *; tauto.
    Qed.
    Lemma spec_quantifier t real infinite low high a b : good r low a -> good r high b ->
      meets t (All real infinite) a b (quantifier nm t (All real infinite) low high).
    Proof.
      intros L H. set (op := All real infinite). unfold quantifier.
      assert (R : forall P, every op a b P <-> forall k, in_range op a b k -> P k).
      { intro. now apply every_range. }
      assert (Q : forall e, spec (ask_binder nm e op low high) True
        (reflects (forall k, in_range op a b k -> holds (k :: s) e))).
      { intro e. eapply spec_ask_binder; eauto. apply test_iff. rewrite R.
        split; intros K k I; apply (test_nonzero (holds _ e)); auto. now apply K. }
      assert (E : forall k, holds (k :: s) (Bin false Or t (Un Not t)) <-> def (k :: s) t).
      { intro k. unfold holds. simpl. unfold either. set (n := negation _).
        pose proof (test_nonzero (val (k :: s) t <> 0 \/ n <> 0)).
        pose proof (test_nonzero _ : n <> 0 <-> _).
        destruct (Req_dec (val (k :: s) t) 0); tauto. }
      next (Q t) as [|] A; [|next Q as [|] B]; cbn [spec reflects] in *; rewrite R.
      - split; [split; [apply A | easy]|]. apply good_indicator, R, A.
      - split; [split; [intros; now apply E, B | easy]|]. apply good_indicator. intro V.
        rewrite R in V. apply A. intros k I. split; [now apply E, B | now apply V].
      - intros [D _]. apply B. intros. now apply E, D.
    Qed.
    Lemma spec_nonempty_binder t op low high a b : good r low a -> good r high b ->
      limit_guard op a -> 0 <= b - a -> meets t op a b (nonempty_binder nm t op low high).
    Proof.
      intros L H W O. assert (a <= b) by lra. unfold nonempty_binder.
      assert (V : forall p k, good r p k ->
        spec (value (Some p :: nm) t) (def (k :: s) t) (is r (val (k :: s) t))).
      { intros. apply IH. now constructor. }
      pose proof (fun combine op start z n Z C =>
        spec_unroll r combine op start z _ low a _ _ n L Z C V) as U.
      destruct op as [x| | | | |[]| |[] []]; try exact I; try (now apply spec_quantifier);
        try (now apply spec_regular_binder);
        (destruct few eqn:E; [eapply few_is in E; [|derive]|]); try (now apply spec_quantifier);
        try (now last spec_defined_binder); pose proof (fun D => every_index a b n D W E) as K;
        cbn [every regular].
      - rewrite aggregate_Finite. unfold series. rewrite (how_many_nat _ _ _ E).
        eapply spec_weaken;
          [apply (U _ (join x)) | now rewrite (K (fun k => def (k :: s) t)) | eauto].
        + apply good_empty.
        + intros. split; [easy | now apply good_joining].
      - eapply spec_bind; [apply V, L | destruct W as [z ->]; intros [D _]; apply D; lra |].
        intros p _ P. cbn [aggregate]. unfold maximum. rewrite (how_many_nat _ _ _ E).
        eapply spec_weaken; [apply (U _ Rmax), (spec_greatest T r Sat); apply P | | eauto].
        now rewrite (K (fun k => def (k :: s) t)).
      - eapply spec_weaken; [apply (U _ both) | now rewrite (K (fun k => def (k :: s) t)) |].
        + apply good_int.
        + intros p q u v P Q. unfold conjoin. next (spec_nonzero T r Sat p) as c C.
          next (spec_nonzero T r Sat q) as d D. split; [easy|]. apply good_indicator.
          destruct c, d; simpl in *; tauto.
        + intros p _ P. eapply good_eq; [apply P|]. rewrite joined_both.
          apply test_iff, (K (fun k => val (k :: s) t <> 0)).
    Qed.
    Lemma spec_empty_binder t op low high a b : good r low a -> good r high b -> b - a < 0 ->
      meets t op a b (empty_binder nm t op low high).
    Proof.
      intros L H O. destruct op as [x| | | | |[]| |real []]; try exact I.
      - rewrite aggregate_Finite, series_empty by auto.
        split; [split; [intros k ?; lra | easy] | apply good_empty].
      - intros [_ G]. simpl in G. lra.
      - eapply spec_bind; [apply (spec_regular_binder t _ _ high low b a); auto; intros; lra | |].
        + intros [D C]. split; [intros x X; now apply D, between_swap | now apply continuous_swap].
        + intros p [D C] P. unfold is in *. simpl in *. rewrite (integral_swap _ _ _ C).
          split; [|now apply good_neg]. auto using continuous_swap, between_swap.
      - assert (forall P, every (All real false) a b P) by (destruct real; intros P k ?; lra).
        split; [easy | apply good_indicator, H0].
    Qed.
    Lemma spec_exact_binder t op low high a b : good r low a -> good r high b ->
      limit_guard op a -> meets t op a b (exact_binder nm t op low high).
    Proof.
      intros L H W.
      assert (meets t op a b (do ordered := decide T (sub high low) NONNEGATIVE;
        (if ordered then nonempty_binder else empty_binder) nm t op low high)).
      { next spec_decide as [|] O; [now apply spec_nonempty_binder | now apply spec_empty_binder]. }
      destruct op as [| | | | |[]| |? []]; auto; try (now apply spec_regular_binder).
      - now last spec_defined_binder.
      - now apply spec_quantifier.
    Qed.
  End Binder.

  Lemma spec_unary op p u : good r p u -> spec (unary_of op p) (guard1 op u) (is r (apply1 op u)).
  Proof.
    intro G. destruct op; cbn [unary_of guard1 apply1]; try exact I;
      try (split; [easy | unfold is; derive]).
    - replace (Rabs u) with (Rmax u (- u)); [apply spec_greatest; auto with good|].
      unfold Rmax, Rabs. destruct Rle_dec, Rcase_abs; lra.
    - split; [easy | now apply (good_Fn r KHold)].
    - next spec_natural_of as n N. rewrite factorial_exp. unfold is in *. split; auto with good.
    - next spec_natural_of as n N. split; auto. now apply good_harmonic.
    - split; [easy | now apply (good_Fn r KPi _ u)].
    - next spec_nonzero as b B. split; [easy|]. apply good_indicator.
      destruct b, (Req_dec u 0); simpl in *; tauto.
    - split; [easy | now apply (good_Fn r (KElement _))].
  Qed.
  Lemma spec_step nm s e : named r nm s -> spec (step nm e) (def s e) (is r (val s e)).
  Proof.
    intro N. destruct e as [n d|n|op a|i op a b|x op a b t|c a b|].
    - split; [easy|]. destruct d; apply good_const || apply good_int.
    - simpl. revert n. induction N as [|o]; intros [|n]; simpl; auto. now destruct o.
    - assert (spec (do p := value nm a; unary_of op p) (def s (Un op a)) (is r (val s (Un op a)))).
      { next IH as p P. last spec_unary. }
      destruct op; auto; [now apply spec_logarithm|].
      assert (E : power_defined (val s a) (Q2R half) <-> 0 <= val s a).
      { rewrite half_R. split; [|intros [|<-]; [now left | right; left; lra]].
        intros [|[[]|[_ W]]]; try lra. apply (whole_gap 0) in W; auto with whole; lra. }
      last spec_power_of. intros p [_ D%E]. now rewrite half_R, power_half.
    - destruct op; cbn [step].
      + apply spec_both; auto. intros. split; [easy | now apply good_add].
      + apply spec_both; auto. intros. split; [easy | now apply good_mul].
      + next IH as p P. next spec_polar as x X. last spec_divided.
      + next IH as y Y. last spec_power_of.
      + next spec_logarithm as p P. next spec_logarithm as q Q. next spec_polar_of as x X.
        last spec_divided. assert (val s b = 1 -> ln (val s b) = 0) by (intros ->; apply ln_1).
        pose proof (ln_neq_0 (val s b)). tauto.
      + apply spec_both; auto. intros. now apply spec_greatest.
      + apply spec_both; auto. intros. next spec_greatest as m M. split; [easy|].
        unfold is in *. calc. now rewrite Ropp_Rmax, !Ropp_involutive.
      + next IH as p P. next spec_natural_of as n M. next IH as q Q. next spec_whole_of as k K.
        last spec_binomial.
      + eapply spec_bind; [apply (spec_connect false); now apply spec_truth, N | auto |].
        intros c D C. split; [easy | now apply good_indicator].
      + eapply spec_bind; [apply (spec_connect true); now apply spec_truth, N | auto |].
        intros c D C. split; [easy | now apply good_indicator].
      + apply spec_both; auto. intros. next spec_decide as c C. split; [easy|].
        cbn [val apply2]. apply good_indicator. destruct c, op; simpl in *; lra.
    - cbn [step def]. next IH as u U. next spec_limit_of as low L.
      next IH as v V. next spec_limit_of as high K. destruct x; [last spec_exact_binder|].
      destruct op; try exact I; last spec_binder_poly.
    - cbn [step]. next spec_truth as [|] C; simpl in C; [|apply NNPP in C]; cbn [val];
        [rewrite when_true by auto | rewrite when_false by auto]; last IH.
    - easy.
  Qed.
End Step.

Fixpoint value_within T fuel nm e :=
  match fuel with O => Stuck | S f => step T (value_within T f) nm e end.
Definition value T := value_within T depth.
Lemma spec_value r T nm s e : sat r T -> named r nm s ->
  spec (value T nm e) (def s e) (is r (val s e)).
Proof.
  intro S. unfold value. revert nm s e. generalize depth. intro f.
  induction f; [easy | now apply spec_step].
Qed.
#[local] Opaque value.
