(* The value of an expression at every point that fits a table of signs. *)

Inductive result (A : Type) := Ok (a : A) | Undefined | Stuck.
Arguments Ok {A}. Arguments Undefined {A}. Arguments Stuck {A}.
Definition bind {A B} (x : result A) (f : A -> result B) :=
  match x with Ok a => f a | Undefined => Undefined | Stuck => Stuck end.
Notation "'do' x := a ; b" := (bind a (fun x => b)) (at level 200, x pattern, b at level 200).

(* D says that the term is defined, and P what its value is. *)
Definition spec {A} (x : result A) (D : Prop) (P : A -> Prop) :=
  match x with Ok a => D /\ P a | Undefined => ~ D | Stuck => True end.
Lemma spec_bind {A B} (x : result A) (f : A -> result B) (D E : Prop) P Q :
  spec x D P -> (E -> D) -> (forall a, D -> P a -> spec (f a) E Q) -> spec (bind x f) E Q.
Proof. destruct x; simpl; intuition. Qed.
Lemma spec_weaken {A} (x : result A) (D E : Prop) (P Q : A -> Prop) :
  spec x D P -> (D <-> E) -> (forall a, D -> P a -> Q a) -> spec x E Q.
Proof. destruct x; simpl; intuition. Qed.
Tactic Notation "next" uconstr(H) "as" simple_intropattern(p) simple_intropattern(G) :=
  eapply spec_bind; [eapply H; eauto with good | simpl; tauto | intros p ?; cbv beta; intros G].

Definition decide T p s :=
  let known := sign T p in
  if some (meet known s) && some (meet known (others s)) then Stuck else Ok (within known s).
Definition joining (product : bool) := if product then mul else add.
Definition empty (product : bool) := int (if product then 1 else 0).
Definition to_int s := match s with Lt => (-1)%Z | Eq => 0%Z | Gt => 1%Z end.
Definition signed s := scale (Qmake (to_int s) 1).
Definition sign_times s t := match s with Lt => CompOpp t | Eq => Eq | Gt => t end.
Definition signs_of op :=
  match op with
  | Less => NEGATIVE | AtMost => NONPOSITIVE | Greater => POSITIVE | AtLeast => NONNEGATIVE
  | Equal => ZERO | Unequal => NONZERO
  end.
Definition indicator (b : bool) := int (if b then 1 else 0).
Definition reflects (P : Prop) (b : bool) := if b then P else ~ P.
Lemma good_indicator r P b : reflects P b -> good r (indicator b) (test P).
Proof. destruct b; intro; [rewrite test_true | rewrite test_false]; auto; apply good_int. Qed.
Definition half := Qmake 1 2.
Lemma half_R : Q2R half = / 2.
Proof. apply Rmult_1_l. Qed.
Lemma good_joining r x p q u v : good r p u -> good r q v -> good r (joining x p q) (join x u v).
Proof. destruct x; simpl; auto with good. Qed.
Lemma good_empty r x : good r (empty x) (neutral x).
Proof. destruct x; apply good_int. Qed.
#[local] Hint Resolve good_joining good_empty : good.

Fixpoint longest p :=
  match p with
  | Zero => 0%Z
  | Plus c _ p => Z.max (Z.log2_up (Z.max (Z.abs (Qnum c)) (Zpos (Qden c)))) (longest p)
  end.
(* A high power of a sum, or one with too many digits, is not multiplied out. *)
Definition natural_power p k :=
  if (332192 <? Qnum k * longest p)%Z ||
     match p with Plus _ _ (Plus _ _ _) => (16 <? Qnum k)%Z | _ => false end
  then single (times (Fn KHold p) k One) else raise p k.
Lemma good_natural_power r p k u :
  natural k = true -> good r p u -> good r (natural_power p k) (power u (Q2R k)).
Proof.
  intros N G. unfold natural_power. destruct orb; [|derive]. destruct G as [P <-].
  assert (okA r (Fn KHold p)) by easy. assert (lawful (evA r (Fn KHold p)) k) by now right.
  calc. apply Rmult_1_r.
Qed.

(* The number of terms, if they are few enough to write out. *)
Definition few p :=
  match number p with
  | Some c => if natural c &&& (Qnum c <=? 5000)%Z then Some (Z.to_nat (Qnum c)) else None
  | None => None
  end.
Lemma few_is r p u n : few p = Some n -> good r p u -> u = INR n.
Proof.
  unfold few. intros F G. destruct number as [c|] eqn:N; [|discriminate].
  destruct (natural c) eqn:K, Z.leb; try discriminate. injection F as <-.
  now rewrite (number_is _ _ _ _ N G), natural_R.
Qed.
Fixpoint numbers (product : bool) f n :=
  match n with
  | O => empty product
  | S m => joining product (numbers product f m) (const (f (Pos.of_succ_nat m)))
  end.
Lemma good_numbers r x f g p u n : few p = Some n -> good r p u ->
  (forall k, Q2R (f k) = g (IZR (Zpos k))) -> good r (numbers x f n) (series x 1 u g).
Proof.
  intros F G E. unfold series. rewrite (how_many_nat 1 u n) by (rewrite (few_is _ _ _ _ F G); ring).
  clear F. induction n; cbn [numbers joined]; [derive|]. calc.
  now rewrite E, Rplus_comm, <- S_INR, INR_IZR_INZ.
Qed.
Definition log_factorial p :=
  match few p with
  | Some n => plog (numbers true (fun k => Qmake (Zpos k) 1) n)
  | None => of_atom (Series (Finite false) (Un Log (Name 0)) (int 1) p Done)
  end.
Definition harmonic_of p :=
  match few p with
  | Some n => numbers false (Qmake 1) n
  | None =>
      of_atom (Series (Finite false) (Bin false Div (Name 1) (Name 0)) (int 1) p (More (int 1)
        Done))
  end.
Lemma good_log_factorial r p u : good r p u -> good r (log_factorial p) (sum 1 u ln).
Proof.
  intro G. unfold log_factorial. destruct few eqn:F.
  - rewrite <- (ln_exp (sum _ _ _)). apply good_log; [|apply exp_pos]. rewrite <- factorial_exp.
    apply (good_numbers r true _ (fun k => k) _ _ _ F G). intro. apply Q2R_Z.
  - destruct G as [P <-]. eapply good_eq; [now apply good_of_atom|]. cbn [evA].
    now rewrite (proj2 (good_int r 1)).
Qed.
Lemma good_harmonic r p u : good r p u -> good r (harmonic_of p) (harmonic u).
Proof.
  intro G. unfold harmonic_of. destruct few eqn:F.
  - now apply (good_numbers r false _ (fun k => 1 / k) _ _ _ F G).
  - destruct G as [P <-]. eapply good_eq; [now apply good_of_atom|]. cbn [evA evL].
    now rewrite (proj2 (good_int r 1)).
Qed.
#[local] Hint Resolve good_natural_power good_log_factorial good_harmonic : good.

(* The operations that ask the table for a sign. *)
Section Operations.
  Variable T : table.
  Definition polar_of p :=
    do positive := decide T p POSITIVE; if positive then Ok (Gt, plog p) else
    do null := decide T p ZERO; Ok (if null then (Eq, Zero) else (Lt, plog (neg p))).
  Definition divided top (bottom : comparison * poly) :=
    let (s, z) := bottom in if is_Eq s then Undefined else Ok (mul top (signed s (pexp (neg z)))).
  Definition greatest p q :=
    if has T (sub p q) NONPOSITIVE then Ok q else
    do ahead := decide T (sub p q) NONNEGATIVE; Ok (if ahead then p else q).
  Definition whole_of p :=
    do yes := if is_whole p then Ok true else decide T (sub p (round false p)) ZERO;
    if yes then Ok (round false p) else Undefined.
  Definition natural_of p :=
    do n := whole_of p; do yes := decide T n NONNEGATIVE; if yes then Ok n else Undefined.
  Definition raised (b : comparison * poly) y :=
    match b with
    | (Gt, z) => Ok (pexp (mul y z))
    | (Lt, z) =>
        do w := whole_of y;
        Ok (mul (pexp (mul w z))
          (add (sub (int 1) (scale 2%Q w)) (scale 4%Q (round false (scale half w)))))
    | (Eq, _) =>
        do positive := decide T y POSITIVE; if positive then Ok Zero else
        do null := decide T y ZERO; if null then Ok (int 1) else Undefined
    end.
  Definition binomial_of n k :=
    do low := decide T k NONNEGATIVE; if negb low then Ok Zero else
    do high := decide T (sub n k) NONNEGATIVE; if negb high then Ok Zero else
    Ok (pexp (sub (sub (log_factorial n) (log_factorial k)) (log_factorial (sub n k)))).

  Variable r : point.
  Hypothesis S : sat r T.
  Definition is v p := good r p v.
  Definition is_polar v (x : comparison * poly) :=
    exists z, good r (snd x) z /\ v = IZR (to_int (fst x)) * exp z.
  Lemma spec_decide p s u : good r p u ->
    spec (decide T p s) True (fun b => fits (if b then s else others s) u).
  Proof.
    intro G. apply (fits_sign r T) in G; auto. unfold decide, within.
    destruct (some (meet _ (others s))) eqn:O, (some (meet _ s)) eqn:I; cbn [spec andb negb]; auto;
      (split; [easy|]); eapply fits_within; try apply G; unfold within; rewrite ?O; auto.
    replace (others (others s)) with s by now destruct s as [[] [] []]. now rewrite I.
  Qed.
  Tactic Notation "ask" ident(H) := next spec_decide as [|] H; simpl in H; cbn [negb].
  Lemma spec_nonzero p u : good r p u -> spec (decide T p NONZERO) True (reflects (u <> 0)).
  Proof.
    intro G. eapply spec_weaken; [apply spec_decide, G | easy |]. intros [] _; simpl; auto.
  Qed.
  Lemma spec_polar_of p u : good r p u -> spec (polar_of p) True (is_polar u).
  Proof.
    intro G. unfold polar_of.
    ask P; [|ask Z]; (split; [easy|]); unfold is_polar; cbn [fst snd to_int].
    - exists (ln u). split; [derive|]. rewrite exp_ln by auto. ring.
    - exists 0. split; [derive | lra].
    - assert (0 < - u) by lra. exists (ln (- u)). split; [derive|]. rewrite exp_ln by auto. ring.
  Qed.
  Lemma polar_sign v x : is_polar v x ->
    match fst x with Lt => v < 0 | Eq => v = 0 | Gt => 0 < v end.
  Proof. intros (z & _ & ->). pose (exp_pos z). destruct (fst x); simpl; lra. Qed.
  Lemma spec_divided p x u v : good r p u -> is_polar v x ->
    spec (divided p x) (v <> 0) (is (u / v)).
  Proof.
    intros G P. pose proof (polar_sign _ _ P) as N. destruct x as [s q], P as (z & Z & E).
    destruct s; simpl in *; try tauto; (split; [lra|]); unfold is, signed; calc;
      rewrite E, exp_Ropp; simpl; field; apply exp_neq_0.
  Qed.
  Lemma spec_greatest p q u v : good r p u -> good r q v ->
    spec (greatest p q) True (is (Rmax u v)).
  Proof.
    intros P Q. unfold greatest. destruct has eqn:H.
    - eapply has_is in H; [|eauto|derive]. simpl in *. now rewrite Rmax_right by lra.
    - ask L; [now rewrite Rmax_left by lra | now rewrite Rmax_right by lra].
  Qed.
  Lemma spec_whole_of p u : good r p u -> spec (whole_of p) (whole u) (is u).
  Proof.
    intro G. unfold whole_of. pose proof (good_floor _ _ _ G) as F. destruct is_whole eqn:W.
    - apply (is_whole_is r p u) in W; auto. now rewrite floor_whole in F.
    - ask Z; [apply Rminus_diag_uniq in Z; rewrite Z; split; [apply whole_floor | auto]|].
      intros E%floor_whole. lra.
  Qed.
  Lemma spec_natural_of p u : good r p u -> spec (natural_of p) (whole u /\ 0 <= u) (is u).
  Proof.
    intro G. unfold natural_of. next spec_whole_of as n N. red in N. ask P; [easy | intros []; lra].
  Qed.
  Lemma spec_raised x q u v : is_polar u x -> good r q v ->
    spec (raised x q) (power_defined u v) (is (power u v)).
  Proof.
    intros P G. pose proof (polar_sign _ _ P) as N. destruct x as [s p], P as (z & Z & E).
    unfold power_defined, is. destruct s; cbn [fst snd to_int raised] in *.
    - rewrite N. ask A; [|ask B]; simpl.
      + rewrite power_of_0 by auto. split; [right; left; lra | derive].
      + rewrite B, power_0. split; [right; left; lra | derive].
      + intros [|[[]|[]]]; lra.
    - eapply spec_bind; [now apply spec_whole_of, G | intros [|[[]|[]]]; auto; lra |].
      intros w W V. red in V. split; auto. calc.
      now rewrite E, power_of_negative, half_R, (Rmult_comm (/ 2)).
    - split; auto. calc. now rewrite E, Rmult_1_l, power_exp.
  Qed.
  Lemma spec_binomial p q n k : good r p n -> good r q k ->
    spec (binomial_of p q) True (is (binomial n k)).
  Proof.
    intros P Q. unfold binomial_of, binomial, is.
    ask A; [ask B|]; (split; [easy|]); repeat destruct Rle_dec; try easy; try (exfalso; lra).
    calc. rewrite !factorial_exp. unfold Rminus at 1 2. rewrite !exp_plus, !exp_Ropp.
    field. split; apply exp_neq_0.
  Qed.
End Operations.
