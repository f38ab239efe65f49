(* The normal form of exp, log and rounding, the domain of a polynomial, and the zero test. *)

Lemma good_Fn r k p u : k <> KLog -> good r p u -> good r (of_atom (Fn k p)) (function k u).
Proof. intros K [P <-]. now apply (good_of_atom r (Fn k p)). Qed.

Definition exp_atom m :=
  let x := Fn KExp (single m) in
  match base x with Some s => match as_atom s with Some y => y | None => x end | None => x end.
Fixpoint exp_mono p :=
  match p with Zero => One | Plus c m p => merge (Times (exp_atom m) c One) (exp_mono p) end.
Definition pexp p := settle (exp_mono p).

Lemma exp_atom_is r m : okM r m -> okA r (exp_atom m) /\ evA r (exp_atom m) = exp (evM r m).
Proof.
  intro M. unfold exp_atom. set (x := Fn KExp (single m)).
  assert (X : okA r x /\ evA r x = exp (evM r m)).
  { split; [easy|]. simpl. rewrite Q2R_Z. f_equal. ring. }
  cbv zeta. destruct (base x) eqn:B; auto. destruct as_atom eqn:A; auto. destruct X as [X <-].
  eapply as_atom_is, base_is; eauto.
Qed.
Lemma good_exp r p u : good r p u -> good r (pexp p) (exp u).
Proof.
  intros [P <-]. apply good_settle. induction p as [|c m p IH]; cbn [exp_mono ev].
  - rewrite exp_0. derive.
  - destruct P as [M P], (exp_atom_is r m M) as [X E].
    assert (lawful (evA r (exp_atom m)) c) by (left; rewrite E; apply exp_pos).
    calc. rewrite E, power_exp, exp_plus. ring.
Qed.

Definition log_atom p := if same p (int 1) then Zero else of_atom (Fn KLog p).
Definition small_primes : list positive :=
  let prime n := forallb (fun d => negb (n mod d =? 0)%nat) (seq 2 (Nat.min n 32 - 2)) in
  map Pos.of_nat (filter prime (seq 2 998)).
Fixpoint divide_out fuel d n (rest : positive -> poly) :=
  match fuel, Z.div_eucl (Zpos n) (Zpos d) with
  | S f, (Zpos q, Z0) => add (log_atom (int (Zpos d))) (divide_out f d q rest)
  | _, _ => rest n
  end.
Fixpoint log_whole primes n :=
  match primes with
  | d :: l => if (n =? 1)%positive then Zero else divide_out (Pos.size_nat n) d n (log_whole l)
  | [] => log_atom (int (Zpos n))
  end.
(* The logarithm of the factors that are known to be positive, and the other factors. *)
Fixpoint shed m :=
  match m with
  | One => (Zero, One)
  | Times x k m =>
      let (s, kept) := shed m in
      match x, natural k with
      | Fn KExp p, _ => (add (scale k p) s, kept)
      | _, true => (s, Times x k kept)
      | _, false => (add (scale k (log_atom (of_atom x))) s, kept)
      end
  end.
Definition log_primitive p :=
  match p with
  | Plus c m Zero => let (s, kept) := shed m in add s (log_atom (Plus c kept Zero))
  | _ => log_atom p
  end.
Definition plog p :=
  let (n, d) := content p in
  add (sub (log_whole small_primes n) (log_whole small_primes d))
    (log_primitive (scale (Qmake (Zpos d) n) p)).
Definition inverse p := pexp (neg (plog p)).

Lemma good_log_atom r p u : good r p u -> 0 < u -> good r (log_atom p) (ln u).
Proof.
  intros [P <-] U. unfold log_atom. destruct same eqn:E; [|now apply (good_of_atom r (Fn KLog p))].
  apply same_eq in E as ->. now rewrite (proj2 (good_int r 1)), ln_1.
Qed.
Lemma IZR_pos n : 0 < IZR (Zpos n).
Proof. now apply IZR_lt. Qed.
Lemma good_log_whole r l : forall n, good r (log_whole l n) (ln (IZR (Zpos n))).
Proof.
  pose proof (fun n => good_log_atom r _ _ (good_int r _) (IZR_pos n)) as L.
  induction l as [|d l IH]; intro n; cbn [log_whole]; auto.
  destruct (Pos.eqb_spec n 1) as [->|_]; [now rewrite ln_1|].
  generalize (Pos.size_nat n). intro f. revert n. induction f; intro n; cbn [divide_out]; auto.
  assert (E : Zpos d <> Z0) by easy. apply (Z.div_eucl_eq (Zpos n)) in E.
  destruct Z.div_eucl as [[] []]; auto. rewrite E, Z.add_0_r, mult_IZR, ln_mult by apply IZR_pos.
  derive.
Qed.
Lemma good_shed r m : okM r m ->
  exists u v, good r (fst (shed m)) u /\ goodM r (snd (shed m)) v /\ evM r m = exp u * v.
Proof.
  induction m as [|x k m IH]; [exists 0, 1; rewrite exp_0, Rmult_1_l; easy|].
  intros (X & K & M). destruct (IH M) as (u & v & U & V & E). cbn [shed evM]. rewrite E.
  destruct (shed m) as [s kept]. cbn [fst snd] in U, V.
  set (goal := fun z => exists a b, good r (fst z) a /\ goodM r (snd z) b /\
    power (evA r x) (Q2R k) * (exp u * v) = exp a * b).
  assert (O : goal (if natural k then (s, Times x k kept)
    else (add (scale k (log_atom (of_atom x))) s, kept))).
  { pose proof good_log_atom. destruct (natural k) eqn:N; [|destruct K; [|congruence]];
      (do 2 eexists; cbn [fst snd]; split; [derive | split; [derive|]]);
      rewrite ?exp_plus, ?(power_pos (evA r x)) by assumption; ring. }
  destruct x as [|[] p|]; auto. destruct X as [P _].
  do 2 eexists. cbn [fst snd]. split; [derive | split; [derive|]].
  simpl. rewrite power_exp, exp_plus. ring.
Qed.
Lemma good_log_primitive r p u : good r p u -> 0 < u -> good r (log_primitive p) (ln u).
Proof.
  pose proof good_log_atom as L. intros G U. destruct p as [|c m []]; cbn [log_primitive]; auto.
  destruct G as [[M _] <-], (good_shed r m M) as (a & b & A & B & E), (shed m) as [s kept].
  cbn [fst snd ev] in *. pose proof (exp_pos a) as P.
  replace (Q2R c * evM r m + 0) with (exp a * (Q2R c * b + 0)) in * by (rewrite E; ring).
  assert (0 < Q2R c * b + 0) by (apply (Rmult_lt_reg_l _ _ _ P); now rewrite Rmult_0_r).
  rewrite ln_mult, ln_exp by auto. derive.
Qed.
Lemma good_log r p u : good r p u -> 0 < u -> good r (plog p) (ln u).
Proof.
  intros G U. unfold plog. destruct (content p) as [n d].
  pose proof good_log_whole. pose proof good_log_primitive. pose proof (Q2R_pos d n) as S.
  pose proof (Rmult_lt_0_compat _ _ S U). generalize small_primes. intro. calc.
  rewrite ln_mult by auto. unfold Q2R. cbn [Qnum Qden].
  rewrite ln_mult, ln_Rinv; auto using Rinv_0_lt_compat, IZR_pos. ring.
Qed.
#[local] Hint Resolve good_exp good_log : good.
#[local] Opaque plog pexp.
Lemma good_inverse r p u : good r p u -> 0 < u -> good r (inverse p) (/ u).
Proof. intros. unfold inverse. calc. now rewrite exp_Ropp, exp_ln. Qed.
#[local] Hint Resolve good_inverse : good.

Fixpoint whole_mono m :=
  match m with
  | One => true
  | Times (Var true _ | Fn (KFloor | KCeil) _) k m => natural k &&& whole_mono m
  | _ => false
  end.
Definition whole_term (c : Q) m := (Qden c =? 1)%positive &&& whole_mono m.
Fixpoint is_whole p := match p with Zero => true | Plus c m p => whole_term c m &&& is_whole p end.
Fixpoint whole_part p :=
  match p with
  | Zero => Zero
  | Plus c m p => if whole_term c m then Plus c m (whole_part p) else whole_part p
  end.
Definition round (up : bool) p :=
  let rest := sub p (whole_part p) in
  add (whole_part p)
    match number rest with
    | Some c => int (if up then Qceiling c else Qfloor c)
    | None => of_atom (Fn (if up then KCeil else KFloor) rest)
    end.

Lemma whole_term_is r c m : whole_term c m = true -> whole (Q2R c * evM r m).
Proof.
  unfold whole_term. destruct c as [c []]; try discriminate. cbn [Qden Pos.eqb]. intro W.
  rewrite Q2R_Z. apply whole_mult; [apply whole_IZR|].
  induction m as [|x k m IH]; [apply whole_IZR|].
  destruct x as [[]|[]|]; try discriminate; simpl in *; booleans; apply whole_mult; auto;
    rewrite natural_R by auto; apply whole_power; auto using whole_INR, pos_INR;
    unfold ceil; auto with whole.
Qed.
Lemma is_whole_is r p u : is_whole p = true -> good r p u -> whole u.
Proof.
  intros W [_ <-]. induction p; simpl in *; booleans; auto using whole_term_is with whole.
Qed.
Lemma good_round r up p u : good r p u -> good r (round up p) (if up then ceil u else floor u).
Proof.
  intro G. assert (exists w, whole w /\ good r (whole_part p) w) as (w & W & V).
  { destruct G as [P _]. induction p as [|c m p IH]; [exists 0; split; [apply whole_IZR | easy]|].
    destruct P as [M P], (IH P) as (w & W & V). simpl. destruct whole_term eqn:E; eauto.
    eexists. split; [|derive]. auto using whole_term_is with whole. }
  pose proof (good_sub _ _ _ _ _ G V) as R. unfold round. cbv zeta.
  apply good_eq with (w + if up then ceil (u - w) else floor (u - w)).
  - apply good_add; auto. destruct number eqn:N.
    + rewrite (number_is _ _ _ _ N R). unfold ceil, Qceiling.
      destruct up; rewrite <- ?Q2R_opp, floor_Q, <- ?opp_IZR; derive.
    + destruct up; [now apply (good_Fn r KCeil) | now apply (good_Fn r KFloor)].
  - unfold ceil, Rminus.
    rewrite Ropp_plus_distr, Ropp_involutive, !(Rplus_comm (- u)), (Rplus_comm u).
    rewrite !floor_shift by auto with whole. destruct up; ring.
Qed.
Lemma good_floor r p u : good r p u -> good r (round false p) (floor u).
Proof. apply (good_round r false). Qed.
Lemma good_ceil r p u : good r p u -> good r (round true p) (ceil u).
Proof. apply (good_round r true). Qed.
#[local] Hint Resolve good_floor good_ceil : good.

(* What must be positive for a polynomial to mean anything, innermost first. *)
Fixpoint domainA x :=
  match x with
  | Var _ _ => []
  | Fn k p => domain p ++ match k with KLog => [p] | _ => [] end
  | Series _ _ a b l => domain a ++ domain b ++ domainL l
  end
with domainM m :=
  match m with
  | One => []
  | Times x k m =>
      domainA x ++ match x, natural k with Fn KExp _, _ | _, true => [] | _, _ => [of_atom x] end ++
      domainM m
  end
with domain p := match p with Zero => [] | Plus _ m p => domainM m ++ domain p end
with domainL l := match l with Done => [] | More p l => domain p ++ domainL l end.

Lemma domain_enough r (P := Forall (fun q => ok r q -> 0 < ev r q)) :
  (forall x, P (domainA x) -> okA r x) /\ (forall m, P (domainM m) -> okM r m) /\
  (forall p, P (domain p) -> ok r p) /\ (forall l, P (domainL l) -> okL r l).
Proof.
  apply term_ind; unfold P; simpl; intros;
    repeat match goal with H : Forall _ (_ ++ _) |- _ => apply Forall_app in H as [? ?] end;
    repeat split; auto.
  - intros ->. apply (Forall_inv H1); auto.
  - destruct (good_of_atom r x (H H1)) as [O E]. unfold lawful. destruct (natural k); auto. left.
    destruct x as [|[]|]; try apply exp_pos; rewrite <- E; now apply (Forall_inv H2).
Qed.
Lemma domain_needed r (P := Forall (fun q => ok r q /\ 0 < ev r q)) :
  (forall x, okA r x -> P (domainA x)) /\ (forall m, okM r m -> P (domainM m)) /\
  (forall p, ok r p -> P (domain p)) /\ (forall l, okL r l -> P (domainL l)).
Proof.
  apply term_ind; unfold P; simpl; intros;
    repeat match goal with H : _ /\ _ |- _ => destruct H end;
    repeat (apply Forall_app; split); auto.
  - destruct k; auto.
  - destruct (good_of_atom r x H1) as [O E]. destruct H2 as [H2| ->]; [rewrite <- E in H2|];
      destruct x as [|[]|], (natural k); auto.
Qed.

Fixpoint sizeA x : N :=
  match x with
  | Var _ _ => 1 | Fn _ p => N.succ (size p) | Series _ _ a b l => size a + size b + sizeL l + 1
  end%N
with sizeM m : N := match m with One => 0 | Times x _ m => sizeA x + sizeM m end%N
with size p : N := match p with Zero => 0 | Plus _ m p => sizeM m + size p end%N
with sizeL l : N := match l with Done => 0 | More p l => size p + sizeL l end%N.

(* Among the bases with a negative exponent, the largest, and the power that clears it. *)
Definition deeper (a b : option (poly * Z)) :=
  match a, b with
  | Some (p, k), Some (q, l) =>
      match (size p ?= size q)%N ;; cmp p q ;; (k ?= l)%Z with Lt => b | _ => a end
  | None, _ => b
  | _, None => a
  end.
Fixpoint denominatorM m :=
  match m with
  | One => None
  | Times (Fn KExp p as x) (Qmake (Zneg _) _ as k) m =>
      deeper (if base x then Some (p, Z.opp (Qfloor k)) else None) (denominatorM m)
  | Times _ _ m => denominatorM m
  end.
Fixpoint denominator p :=
  match p with Zero => None | Plus _ m p => deeper (denominatorM m) (denominator p) end.
Fixpoint vanishes fuel p :=
  match p, fuel, denominator p with
  | Zero, _, _ => true
  | _, S f, Some (q, k) => vanishes f (mul p (single (Times (Fn KExp q) (Qmake k 1) One)))
  | _, _, _ => false
  end.
Definition is_zero := vanishes depth.

Lemma denominator_ok r p : ok r p -> match denominator p with Some (q, _) => ok r q | _ => True end.
Proof.
  set (P := fun o : option (poly * Z) => match o with Some (q, _) => ok r q | _ => True end).
  assert (D : forall a b, P a -> P b -> P (deeper a b)).
  { intros [[]|] [[]|]; auto. unfold deeper. now destruct (_ ;; _ ;; _). }
  change (ok r p -> P (denominator p)). induction p as [|c m p IH]; [easy|]. intros [M O].
  apply D; auto. clear IH O. induction m as [|x k m IH]; [easy|]. destruct M as (X & _ & M).
  destruct x as [|[]|]; try now apply IH. destruct k as [[]]; try now apply IH.
  apply D; auto. destruct base; [apply X | easy].
Qed.
Lemma is_zero_is r p u : is_zero p = true -> good r p u -> u = 0.
Proof.
  unfold is_zero. generalize depth. intro f. revert p u.
  induction f as [|f IH]; intros p u Z G; pose proof (denominator_ok r p (proj1 G)) as D;
    (destruct p as [|c m p]; [now destruct G as [_ <-]|]); [discriminate|].
  cbn [vanishes] in Z. destruct denominator as [[q k]|]; [|discriminate].
  assert (okA r (Fn KExp q)) by easy.
  assert (lawful (evA r (Fn KExp q)) (Qmake k 1)) by (left; apply exp_pos).
  eapply IH in Z; [|derive]. simpl in Z. rewrite power_exp, Rmult_1_r in Z.
  destruct (Rmult_integral _ _ Z) as [|E]; [easy | now apply exp_neq_0 in E].
Qed.

Fixpoint taylor u n acc :=
  match n with
  | O => acc
  | S m => taylor u m (add (scale (Qmake 1 (Pos.of_succ_nat m)) (mul acc u)) (int 1))
  end.
Lemma good_taylor r p u n : good r p u -> forall q v, good r q v ->
  good r (taylor p n q) (E1 u n + (v - 1) * u ^ n / INR (fact n)).
Proof.
  intro G. unfold E1.
  induction n as [|n IH]; intros q v Q; cbn [taylor sum_f_R0]; calc; [simpl; field|].
  unfold Q2R. cbn [Qnum Qden pow]. change (Zpos (Pos.of_succ_nat n)) with (Z.of_nat (S n)).
  rewrite <- INR_IZR_INZ, fact_simpl, mult_INR. field.
  split; [apply INR_fact_neq_0 | now apply not_0_INR].
Qed.
