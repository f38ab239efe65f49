(* The table of known signs. *)

Record signs := Signs { below : bool; zero : bool; above : bool }.
Notation NEGATIVE := (Signs true false false).
Notation ZERO := (Signs false true false).
Notation POSITIVE := (Signs false false true).
Notation NONPOSITIVE := (Signs true true false).
Notation NONZERO := (Signs true false true).
Notation NONNEGATIVE := (Signs false true true).
Notation ANY := (Signs true true true).
Definition fits s x : Prop :=
  match s with
  | NEGATIVE => x < 0 | ZERO => x = 0 | POSITIVE => 0 < x | NONPOSITIVE => x <= 0
  | NONZERO => x <> 0 | NONNEGATIVE => 0 <= x | ANY => True | _ => False
  end.

Definition meet s t := Signs (below s && below t) (zero s && zero t) (above s && above t).
Definition others s := Signs (negb (below s)) (negb (zero s)) (negb (above s)).
Definition mirror s := Signs (above s) (zero s) (below s).
Definition square s := Signs false (zero s) (below s || above s).
Definition some s := below s || zero s || above s.
Definition within s t := negb (some (meet s (others t))).
Definition of_product s t :=
  Signs (below s && above t || above s && below t) (zero s && some t || some s && zero t)
    (below s && below t || above s && above t).
Definition of_sum s t :=
  let (n, p) := (below s || below t, above s || above t) in Signs n (zero s && zero t || n && p) p.
Definition of_number (c : Q) :=
  match Qnum c with Z0 => ZERO | Zpos _ => POSITIVE | Zneg _ => NEGATIVE end.

Lemma fits_cases s x : fits s x <->
  below s = true /\ x < 0 \/ zero s = true /\ x = 0 \/ above s = true /\ 0 < x.
Proof.
  split;
    [|intros [[E H]|[[E H]|[E H]]]; destruct s as [[] [] []]; try discriminate E; simpl; auto; lra].
  destruct s as [[] [] []]; simpl; unfold Rle; destruct (Rtotal_order x 0) as [|[|]];
    intuition auto.
Qed.
(* Splits into the signs that the hypotheses allow, and picks the sign of the goal. *)
Ltac by_signs :=
  intros; repeat match goal with H : fits _ _ |- _ =>
    apply fits_cases in H as [[? ?]|[[? ?]|[? ?]]] end;
  repeat match goal with s : signs |- _ => destruct s end; simpl in * |-; subst.
Ltac flags :=
  unfold of_product, some; cbn; repeat (rewrite ?orb_true_r, ?andb_true_r; cbn); reflexivity.
Ltac pick tac := apply fits_cases;
  first [left; split; [flags | tac] | right; left; split; [flags | tac]
    | right; right; split; [flags | tac]].

Lemma fits_meet s t x : fits s x -> fits t x -> fits (meet s t) x.
Proof. by_signs; try (pick ltac:(now auto)); exfalso; lra. Qed.
Lemma fits_either s x : fits s x \/ fits (others s) x.
Proof.
  rewrite !fits_cases. destruct s as [a b c], (Rtotal_order x 0) as [|[|]];
    [destruct a | destruct b | destruct c]; simpl; auto 6.
Qed.
Lemma fits_within s t x : within s t = true -> fits s x -> fits t x.
Proof.
  intros W%negb_true_iff S. destruct (fits_either t x) as [|T]; auto.
  pose proof (fits_meet _ _ _ S T) as M. now destruct (meet s (others t)) as [[] [] []].
Qed.
Lemma fits_mirror s x : fits s x -> fits (mirror s) (- x).
Proof. by_signs; pick lra. Qed.
Lemma fits_product s t x y : fits s x -> fits t y -> fits (of_product s t) (x * y).
Proof.
  by_signs; rewrite ?Rmult_0_l, ?Rmult_0_r; try (pick ltac:(reflexivity)).
  - assert (0 < - x * - y) by (apply Rmult_lt_0_compat; lra). pick lra.
  - assert (0 < x * - y) by (apply Rmult_lt_0_compat; lra). pick lra.
  - assert (0 < - x * y) by (apply Rmult_lt_0_compat; lra). pick lra.
  - pick ltac:(now apply Rmult_lt_0_compat).
Qed.
Lemma fits_square s x : fits s x -> fits (square s) (x * x).
Proof. by_signs; pick ltac:(apply Rmult_0_l || (apply Rsqr_pos_lt; lra)). Qed.
Lemma fits_sum s t x y : fits s x -> fits t y -> fits (of_sum s t) (x + y).
Proof.
  by_signs; try (unfold of_sum; cbn; rewrite !orb_true_r; exact I); pick lra.
Qed.
Lemma fits_number c : fits (of_number c) (Q2R c).
Proof.
  destruct c as [[|n|n] d]; simpl; [apply Rmult_0_l | apply Q2R_pos|].
  change (Qmake (Zneg n) d) with (Qopp (Qmake (Zpos n) d)). rewrite Q2R_opp.
  apply Ropp_lt_gt_0_contravar, Q2R_pos.
Qed.
Lemma fits_increasing s (f : R -> R) x y :
  (x < y -> f x < f y) -> (y < x -> f y < f x) -> fits s (x - y) -> fits s (f x - f y).
Proof.
  intros A B. rewrite !fits_cases. intros [[]|[[? ->%Rminus_diag_uniq]|[]]];
    [left | right; left | right; right]; split; auto; lra.
Qed.
Definition of_power s n := match n with xO _ => square s | _ => s end.
Lemma fits_power n : forall s x, fits s x -> fits (of_power s n) (x ^ Pos.to_nat n).
Proof.
  induction n as [n IH|n IH|]; intros s x F; [| |now rewrite pow_1];
    pose proof (IH _ _ (fits_square _ _ F)) as G; rewrite <- pow_sqr in G.
  - rewrite Pos2Nat.inj_xI. eapply fits_within; [|apply (fits_product _ _ _ _ F G)].
    now destruct n, s as [[] [] []].
  - rewrite Pos2Nat.inj_xO. eapply fits_within; [|apply G]. now destruct n, s as [[] [] []].
Qed.

(* A fact (key, c, s) says that key - c has a sign in s. *)
Record table := Table { facts : list (poly * Q * signs); defined : list atom }.
Definition all_defined r x :=
  match x with
  | Series op t a b l => forall k, in_range op (ev r a) (ev r b) k -> def (k :: evL r l) t
  | _ => True
  end.
Definition sat r T :=
  Forall (fun '(key, c, s) => fits s (ev r key - Q2R c)) (facts T) /\
  Forall (all_defined r) (defined T).

Fixpoint recorded (l : list (poly * Q * signs)) key c :=
  match l with
  | [] => ANY
  | (other, bound, s) :: l =>
      if same other key then
        meet (recorded l key c)
          match (bound ?= c)%Q with
          | Eq => s
          | Gt => if below s then ANY else POSITIVE
          | Lt => if above s then ANY else NEGATIVE
          end
      else recorded l key c
  end.
Lemma fits_recorded r T key c : sat r T -> fits (recorded (facts T) key c) (ev r key - Q2R c).
Proof.
  intros [F _]. induction F as [|[[other b] s] l H F IH]; [easy|]. cbn [recorded].
  destruct same eqn:E; auto. apply same_eq in E as ->. apply fits_meet; auto.
  destruct (Qcompare_spec b c) as [<-%Qeq_eqR|L%Qlt_Rlt|L%Qlt_Rlt]; auto.
  - destruct (above s) eqn:A; [easy|].
    apply fits_cases in H as [[]|[[]|[]]]; simpl; lra || congruence.
  - destruct (below s) eqn:A; [easy|].
    apply fits_cases in H as [[]|[[]|[]]]; simpl; congruence || lra.
Qed.

Fixpoint constant_term p :=
  match p with Zero => 0%Q | Plus c One _ => c | Plus _ _ p => constant_term p end.
(* (key, c, mirrored): p has the sign of key - c, or of c - key if mirrored. *)
Definition threshold p :=
  let varying := sub p (const (constant_term p)) in
  let (n, d) := content varying in
  let mirrored := match varying with Plus c _ _ => below (of_number c) | _ => false end in
  let k := (if mirrored then Qopp else fun k => k) (Qmake (Zpos d) n) in
  (scale k varying, Qopp (qmul k (constant_term p)), mirrored).
Definition turned (mirrored : bool) s := if mirrored then mirror s else s.
Lemma threshold_is r p u : good r p u -> let '(key, c, m) := threshold p in ok r key /\
  forall s, (fits s u -> fits (turned m s) (ev r key - Q2R c)) /\
            (fits s (ev r key - Q2R c) -> fits (turned m s) u).
Proof.
  intro G. unfold threshold. set (v := sub _ _). destruct (content v) as [n d].
  generalize (match v with Plus c _ _ => below (of_number c) | _ => false end). intro m.
  set (k := _ (Qmake (Zpos d) n)). cbv beta iota zeta.
  eassert (good r (scale k v) _) as [O ->] by (unfold v; derive). split; auto. intro s.
  pose proof (Q2R_pos d n) as P. rewrite Q2R_opp, qmul_R.
  assert (S : forall s c x y, 0 < c -> fits s x -> y = c * x -> fits s y).
  { intros t c x y C F ->. eapply fits_within; [|apply (fits_product POSITIVE _ _ _ C F)].
    now destruct t as [[] [] []]. }
  pose proof (Rinv_0_lt_compat _ P) as I. unfold k.
  destruct m; rewrite ?Q2R_opp; split; intro F; [apply fits_mirror in F..| |];
    [eapply (S _ _ _ _ P F) | eapply (S _ _ _ _ I F) | eapply (S _ _ _ _ P F)
      | eapply (S _ _ _ _ I F)];
    field; now apply Rgt_not_eq.
Qed.

Section Sign.
  Variables (T : table) (inner : poly -> signs).
  Definition atom_sign x :=
    match recorded (facts T) (of_atom x) 0%Q, x with
    | (POSITIVE | NEGATIVE) as known, _ => known
    | known, Fn KLog p => meet known (inner (sub p (int 1)))
    | known, Fn KHold p => meet known (inner p)
    | known, _ => known
    end.
  Definition power_sign x k :=
    match x, k with
    | Fn (KExp | KPi) _, _ => POSITIVE
    | _, Qmake (Zpos n) 1 => of_power (atom_sign x) n
    | _, _ => POSITIVE
    end.
  Fixpoint mono_sign m :=
    match m with One => POSITIVE | Times x k m => of_product (power_sign x k) (mono_sign m) end.
  Fixpoint evident p :=
    match p with
    | Zero => ZERO
    | Plus c m p =>
        match evident p with ANY => ANY | s => of_sum (of_product (of_number c) (mono_sign m)) s end
    end.
  Definition sign_with p :=
    if number p then evident p else
    let '(key, c, m) := threshold p in meet (turned m (recorded (facts T) key c)) (evident p).

  Variable r : point.
  Hypotheses (S : sat r T) (IH : forall p u, good r p u -> fits (inner p) u).
  Lemma fits_atom x : okA r x -> fits (atom_sign x) (evA r x).
  Proof.
    intro X. pose proof (fits_recorded r T (of_atom x) 0%Q S) as K.
    rewrite (proj2 (good_of_atom r x X)), Q2R_Z, Rminus_0_r in K. unfold atom_sign.
    set (known := recorded _ _ _) in *.
    assert (fits match x with
      | Fn KLog p => meet known (inner (sub p (int 1))) | Fn KHold p => meet known (inner p)
      | _ => known
      end (evA r x)); [|now destruct known as [[] [] []]].
    destruct x as [|[]|]; auto; destruct X as [P L]; apply fits_meet; auto; [|now apply IH].
    simpl. rewrite <- (Rminus_0_r (ln _)), <- ln_1.
    apply fits_increasing; [apply ln_increasing; auto using Rlt_0_1.. | apply IH; derive].
  Qed.
  Lemma fits_mono m : okM r m -> fits (mono_sign m) (evM r m).
  Proof.
    induction m as [|x k m IM]; [intro; apply Rlt_0_1|]. intros (X & K & M).
    apply fits_product; auto.
    assert (fits match k with
      | Qmake (Zpos n) 1 => of_power (atom_sign x) n
      | _ => POSITIVE
      end (power (evA r x) (Q2R k))).
    { destruct k as [[|n|n] []];
        try (destruct K as [K|K]; [simpl; rewrite power_pos by auto; apply exp_pos | discriminate]).
      - rewrite Q2R_Z, power_0. apply Rlt_0_1.
      - rewrite Q2R_Z, power_Z. now apply fits_power, fits_atom. }
    pose proof PI_RGT_0. destruct x as [|[]|]; auto; simpl; rewrite power_pos; auto using exp_pos.
  Qed.
  Lemma fits_sign_with p u : good r p u -> fits (sign_with p) u.
  Proof.
    intro G. assert (E : fits (evident p) u).
    { destruct G as [P <-]. induction p as [|c m p IP]; [easy|]. destruct P as [M P].
      pose proof (fits_sum _ _ _ _ (fits_product _ _ _ _ (fits_number c) (fits_mono m M)) (IP P)).
      cbn [evident ev]. now destruct (evident p) as [[] [] []]. }
    unfold sign_with. destruct number; auto. apply threshold_is in G.
    destruct threshold as [[key c] m]. apply fits_meet; auto. now apply G, fits_recorded.
  Qed.
End Sign.

Fixpoint sign_within T fuel p :=
  match fuel with O => ANY | S f => sign_with T (sign_within T f) p end.
Definition sign T := sign_within T depth.
Definition has T p s := within (sign T p) s.
Lemma fits_sign r T p u : sat r T -> good r p u -> fits (sign T p) u.
Proof.
  intro S. unfold sign. revert p u. generalize depth. intro f.
  induction f; [easy | now apply fits_sign_with].
Qed.
Lemma has_is r T p s u : sat r T -> has T p s = true -> good r p u -> fits s u.
Proof. intros S H G. eapply fits_within, fits_sign; eauto. Qed.
#[local] Opaque sign.

(* Whether the table shows that a term of the certificate is defined. *)
Definition usable T p := forallb (fun q => has T q POSITIVE) (domain p).
Lemma usable_is r T p : sat r T -> usable T p = true -> ok r p.
Proof.
  intros S U. apply domain_enough, Forall_forall. intros q I Q.
  now apply (has_is r T q POSITIVE _ S (proj1 (forallb_forall _ _) U q I)).
Qed.

Definition record key c s T :=
  if within (recorded (facts T) key c) s then T else Table ((key, c, s) :: facts T) (defined T).
Definition round_up key c s T :=
  if below s then T else
  record key (Qmake (if zero s then Qceiling c else Qfloor c + 1) 1) NONNEGATIVE T.
Definition round_down key c s T :=
  if above s then T else
  record key (Qmake (if zero s then Qfloor c else Qceiling c - 1) 1) NONPOSITIVE T.
Definition bound s T p :=
  if number p then T else
  let '(key, c, m) := threshold p in
  let T := record key c (turned m s) T in
  if is_whole key then let s := recorded (facts T) key c in round_down key c s (round_up key c s T)
  else T.
Definition learn p s T := bound s (fold_left (bound POSITIVE) (domain p) T) p.

Lemma sat_record r key c s T : sat r T -> fits s (ev r key - Q2R c) -> sat r (record key c s T).
Proof. intros [A B] F. unfold record. destruct within; split; simpl; auto. Qed.
Lemma rounded_up s x y : whole x -> below s = false -> fits s (x - y) ->
  (if zero s then ceil y else floor y + 1) <= x.
Proof.
  intros W B F. pose proof (floor_bounds y). pose proof (floor_bounds (- y)). unfold ceil.
  destruct s as [[] [] a]; try discriminate B; simpl.
  - enough (- floor (- y) + - (1) + 1 <= x) by lra.
    apply whole_gap; auto with whole. destruct a; simpl in F; lra.
  - apply whole_gap; auto with whole. destruct a; simpl in F; lra.
Qed.
Lemma sat_bound r s T p u : sat r T -> good r p u -> fits s u -> sat r (bound s T p).
Proof.
  intros S G F. unfold bound. destruct number; auto. apply threshold_is in G.
  destruct threshold as [[key c] m], G as [K G]. apply G in F. apply (sat_record _ _ _ _ _ S) in F.
  cbv zeta. destruct is_whole eqn:W; auto. pose proof (fits_recorded _ _ key c F) as R.
  eapply is_whole_is in W; [|derive]. set (t := recorded _ _ _) in *.
  assert (C : IZR (Qceiling c) = ceil (Q2R c)).
  { unfold ceil, Qceiling. now rewrite <- Q2R_opp, floor_Q, opp_IZR. }
  assert (sat r (round_up key c t (record key c (turned m s) T))).
  { unfold round_up. destruct (below t) eqn:B; auto. apply sat_record; auto. rewrite Q2R_Z.
    pose proof (rounded_up _ _ _ W B R).
    destruct (zero t); rewrite ?plus_IZR, <- ?floor_Q; simpl; lra. }
  unfold round_down. destruct (above t) eqn:B; auto. apply sat_record; auto. rewrite Q2R_Z.
  apply fits_mirror in R. unfold Rminus in R. rewrite Ropp_plus_distr in R.
  apply rounded_up in R; auto with whole. unfold ceil in *. rewrite Ropp_involutive in R.
  simpl in R.
  destruct (zero t); rewrite ?minus_IZR, <- ?floor_Q; simpl; lra.
Qed.
Lemma sat_learn r s T p u : sat r T -> good r p u -> fits s u -> sat r (learn p s T).
Proof.
  intros S G F. eapply sat_bound; eauto. destruct G as [P _]. apply domain_needed in P.
  revert T S. induction P as [|q l [Q H] P IH]; auto. intros. apply IH.
  now eapply sat_bound; [|derive|].
Qed.
#[local] Opaque learn.
