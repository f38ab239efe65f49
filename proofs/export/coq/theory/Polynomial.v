(* Arithmetic on polynomials. `good r p v`: at the point r, p is defined and has the value v. *)

Definition good r p v := ok r p /\ ev r p = v.
Definition goodM r m v := okM r m /\ evM r m = v.
Create HintDb good discriminated.
#[local] Hint Constants Opaque : good.
Lemma good_eq r p v w : good r p v -> v = w -> good r p w.
Proof. now intros ? <-. Qed.
Lemma goodM_eq r p v w : goodM r p v -> v = w -> goodM r p w.
Proof. now intros ? <-. Qed.
Lemma good_ok r p : ok r p -> good r p (ev r p).
Proof. easy. Qed.
Lemma goodM_ok r m : okM r m -> goodM r m (evM r m).
Proof. easy. Qed.
#[local] Hint Immediate good_ok goodM_ok : good.
Ltac derive := solve [eauto 20 with good nocore].
(* Finds the value of a polynomial from its parts, and leaves an equation between reals. *)
Ltac calc := (eapply good_eq + eapply goodM_eq); [derive | rewrite ?Q2R_opp, ?Q2R_Z].

Definition plus c m p := if is_0 c then p else Plus c m p.
Definition times x k m := if is_0 k then m else Times x k m.
Definition const c := plus c One Zero.
Definition int z := const (Qmake z 1).
Definition single m := Plus 1%Q m Zero.
Definition of_atom x := single (Times x 1%Q One).
Definition number p := match p with Zero => Some 0%Q | Plus c One Zero => Some c | _ => None end.
Definition as_atom p :=
  match p with Plus (Qmake 1 1) (Times x (Qmake 1 1) One) Zero => Some x | _ => None end.

Lemma good_Zero r : good r Zero 0.
Proof. easy. Qed.
Lemma good_One r : goodM r One 1.
Proof. easy. Qed.
Lemma good_Plus r c m p u v : goodM r m u -> good r p v -> good r (Plus c m p) (Q2R c * u + v).
Proof. now intros [? <-] [? <-]. Qed.
Lemma good_Times r x k m u : okA r x -> lawful (evA r x) k -> goodM r m u ->
  goodM r (Times x k m) (power (evA r x) (Q2R k) * u).
Proof. now intros ? ? [? <-]. Qed.
#[local] Hint Resolve good_Zero good_One good_Plus good_Times : good.
Lemma good_plus r c m p u v : goodM r m u -> good r p v -> good r (plus c m p) (Q2R c * u + v).
Proof. intros. unfold plus. destruct is_0 eqn:E; calc; auto. rewrite (is_0_R c E). ring. Qed.
Lemma good_times r x k m u : okA r x -> lawful (evA r x) k -> goodM r m u ->
  goodM r (times x k m) (power (evA r x) (Q2R k) * u).
Proof.
  intros. unfold times. destruct is_0 eqn:E; calc; auto. rewrite (is_0_R k E), power_0. ring.
Qed.
#[local] Hint Resolve good_plus good_times : good.
Lemma good_const r c : good r (const c) (Q2R c).
Proof. unfold const. calc. ring. Qed.
Lemma good_int r z : good r (int z) (IZR z).
Proof. rewrite <- Q2R_Z. apply good_const. Qed.
Lemma good_single r m u : goodM r m u -> good r (single m) u.
Proof. intro. unfold single. calc. ring. Qed.
Lemma good_of_atom r x : okA r x -> good r (of_atom x) (evA r x).
Proof. intro. split; simpl; unfold lawful; auto. rewrite Q2R_Z, power_1. ring. Qed.
#[local] Hint Resolve good_const good_int good_single good_of_atom : good.
Lemma number_is r p v c : number p = Some c -> good r p v -> v = Q2R c.
Proof. intros N [_ <-]. destruct p as [|? [] []]; inversion N; simpl; rewrite ?Q2R_Z; ring. Qed.
Lemma as_atom_is r p v x : as_atom p = Some x -> good r p v -> okA r x /\ evA r x = v.
Proof.
  unfold as_atom.
  repeat match goal with |- match ?y with _ => _ end = _ -> _ => destruct y; try discriminate end.
  intros [= ->] [O <-]. split; [apply O|]. simpl. rewrite Q2R_Z, power_1. ring.
Qed.

Fixpoint add p : poly -> poly :=
  match p with
  | Zero => fun q => q
  | Plus c m p' => fix go q :=
      match q with
      | Zero => p
      | Plus d n q' =>
          match cmpM m n with
          | Eq => plus (qadd c d) m (add p' q')
          | Lt => Plus c m (add p' q)
          | Gt => Plus d n (go q')
          end
      end
  end.
Fixpoint merge m : mono -> mono :=
  match m with
  | One => fun n => n
  | Times x k m' => fix go n :=
      match n with
      | One => m
      | Times y l n' =>
          match cmpA x y with
          | Eq => times x (qadd k l) (merge m' n')
          | Lt => Times x k (merge m' n)
          | Gt => Times y l (go n')
          end
      end
  end.
Fixpoint scale k p := match p with Zero => Zero | Plus c m p => plus (qmul k c) m (scale k p) end.
Fixpoint neg p := match p with Zero => Zero | Plus c m p => Plus (Qopp c) m (neg p) end.
Definition sub p q := add p (neg q).

Lemma good_add r p : forall q u v, good r p u -> good r q v -> good r (add p q) (u + v).
Proof.
  intros q u v [P <-] [Q <-]. revert q Q. induction p as [|c m p IH]; intros q Q.
  { simpl. calc. ring. }
  destruct P as [M P]. specialize (IH P). induction q as [|d n q IQ]; [simpl; calc; ring|].
  pose proof (IH _ Q) as K. destruct Q as [N Q]. specialize (IQ Q). simpl in *.
  destruct (cmpM m n) eqn:E; calc; try ring. apply cmp_Eq in E as <-. rewrite qadd_R. ring.
Qed.
Lemma good_merge r m : forall n u v, goodM r m u -> goodM r n v -> goodM r (merge m n) (u * v).
Proof.
  intros n u v [M <-] [N <-]. revert n N. induction m as [|x k m IH]; intros n N.
  { simpl. calc. ring. }
  destruct M as (X & K & M). specialize (IH M). induction n as [|y l n IN]; [simpl; calc; ring|].
  pose proof (IH _ N) as G. destruct N as (Y & L & N). specialize (IN N). simpl in *.
  destruct (cmpA x y) eqn:E; [|calc; ring..].
  apply cmp_Eq in E as <-. destruct (power_add _ _ _ K L) as [? E]. calc. rewrite E. ring.
Qed.
Lemma good_scale r k p u : good r p u -> good r (scale k p) (Q2R k * u).
Proof.
  intros [P <-]. induction p; simpl; [|destruct P]; calc; rewrite ?qmul_R; ring.
Qed.
Lemma good_neg r p u : good r p u -> good r (neg p) (- u).
Proof. intros [P <-]. induction p; simpl; [|destruct P]; calc; ring. Qed.
#[local] Hint Resolve good_add good_merge good_scale good_neg : good.
Lemma good_sub r p q u v : good r p u -> good r q v -> good r (sub p q) (u - v).
Proof. intros. unfold sub. now calc. Qed.
#[local] Hint Resolve good_sub : good.

(* S, if the atom is exp(log(S)). *)
Definition base x :=
  match x with
  | Fn KExp p => match as_atom p with Some (Fn KLog s) => Some s | _ => None end
  | _ => None
  end.
Lemma base_is r x s : base x = Some s -> okA r x -> good r s (evA r x) /\ 0 < evA r x.
Proof.
  destruct x as [|[] p|]; try discriminate. simpl.
  destruct as_atom as [[|[] q|]|] eqn:E; try discriminate. intros [= ->] [P _].
  destruct (as_atom_is r p _ _ E (good_ok _ _ P)) as [[O L] <-]. simpl.
  rewrite exp_ln; auto with good.
Qed.

Section Multiply.
  (* Multiplies out the whole parts of exponents, which in turn needs multiplication. *)
  Variable settle : mono -> poly.
  Fixpoint row d n p :=
    match p with
    | Zero => Zero
    | Plus c m p => add (scale (qmul c d) (settle (merge m n))) (row d n p)
    end.
  Fixpoint mul_with p q :=
    match q with Zero => Zero | Plus d n q => add (row d n p) (mul_with p q) end.
  Fixpoint by_squaring p k :=
    match k with
    | xH => p
    | xO j => by_squaring (mul_with p p) j
    | xI j => mul_with (by_squaring (mul_with p p) j) p
    end.
  (* A power of a fraction in lowest terms needs no gcd. *)
  Definition pow_with p k :=
    match number p with Some c => const (Qpower_positive c k) | None => by_squaring p k end.
  Definition excess x k :=
    match base x, Qfloor k with
    | Some s, Zpos n => Some (pow_with s n)
    | Some (Plus (Qmake (Zpos a) b) One Zero), Zneg n =>
      Some (pow_with (const (Qmake (Zpos b) a)) n)
    | _, _ => None
    end.
  Fixpoint expand m : mono * list poly :=
    match m with
    | One => (One, [])
    | Times x k m =>
        let (kept, l) := expand m in
        match excess x k with
        | Some p => (times x (qadd k (Qmake (- Qfloor k) 1)) kept, p :: l)
        | None => (Times x k kept, l)
        end
    end.

  Variable r : point.
  Hypothesis settled : forall m u, goodM r m u -> good r (settle m) u.
  Lemma good_mul_with p q u v : good r p u -> good r q v -> good r (mul_with p q) (u * v).
  Proof.
    intros [P <-] [Q <-].
    assert (forall d n, okM r n -> good r (row d n p) (ev r p * (Q2R d * evM r n))).
    { intros d n N. induction p; simpl; [|destruct P]; calc; rewrite ?qmul_R; ring. }
    induction q; simpl; [|destruct Q]; calc; ring.
  Qed.
  Lemma good_pow_with k p u : good r p u -> good r (pow_with p k) (u ^ Pos.to_nat k).
  Proof.
    intro G. unfold pow_with. destruct number as [c|] eqn:N.
    - rewrite (number_is _ _ _ _ N G). calc. unfold Qpower_positive.
      induction k as [k IH|k IH|]; rewrite ?Pos2Nat.inj_xI, ?Pos2Nat.inj_xO, ?Pos2Nat.inj_1;
        cbn [pow pow_pos]; rewrite ?Q2R_mult, ?IH, ?pow_sqr, ?Rpow_mult_distr; ring.
    - clear N. revert p u G. pose proof good_mul_with.
      induction k; intros p u G; cbn [by_squaring]; calc;
        rewrite ?Pos2Nat.inj_xI, ?Pos2Nat.inj_xO, ?Pos2Nat.inj_1; cbn [pow]; rewrite ?pow_sqr; ring.
  Qed.
  Lemma good_excess x k p : excess x k = Some p -> okA r x ->
    0 < evA r x /\ good r p (power (evA r x) (IZR (Qfloor k))).
  Proof.
    unfold excess. intros E X. destruct (base x) as [s|] eqn:B; [|easy].
    destruct (base_is r x s B X) as [G P]. split; auto. rewrite power_Z.
    destruct (Qfloor k), s as [|[[|a|] b] [] []]; try discriminate E; injection E as <-;
      try now apply good_pow_with.
    cbn [powerRZ]. erewrite <- pow_inv, (number_is r _ (evA r x)) with (2 := G) by reflexivity.
    rewrite <- Q2R_flip. apply good_pow_with, good_const.
  Qed.
  Lemma good_expand m : okM r m -> exists u v, goodM r (fst (expand m)) u /\ u * v = evM r m /\
    forall p w, good r p w -> good r (fold_left mul_with (snd (expand m)) p) (w * v).
  Proof.
    pose proof good_mul_with as Mul. induction m as [|x k m IH]; simpl.
    { exists 1, 1. split; [derive|]. split; [ring|]. intros. calc. ring. }
    intros (X & K & M). destruct (IH M) as (u & v & U & <- & V), (expand m) as [kept l].
    destruct (excess x k) as [e|] eqn:E; cbn [fst snd fold_left] in *.
    - destruct (good_excess _ _ _ E X) as [P G]. eexists _, (power (evA r x) (IZR (Qfloor k)) * v).
      split; [apply good_times; [|left|]; eauto|]. split; [|intros; calc; ring].
      rewrite !power_pos, qadd_R, Q2R_Z, opp_IZR, Rmult_plus_distr_r, exp_plus by auto.
      rewrite <- Ropp_mult_distr_l, exp_Ropp. field. apply exp_neq_0.
    - eexists _, v. split; [derive|]. split; [ring | auto].
  Qed.
End Multiply.

(* Fuel bounds every recursion that is not structural. Soundness never depends on it. *)
Definition depth := Pos.to_nat 50000.
Fixpoint settle_within fuel m :=
  match fuel with
  | O => single m
  | S f =>
      let (kept, l) := expand (settle_within f) m in
      fold_left (mul_with (settle_within f)) l (single kept)
  end.
Definition settle := settle_within depth.
Definition mul := mul_with settle.
Definition raise p (k : Q) := match Qnum k with Zpos n => pow_with settle p n | _ => int 1 end.

Lemma good_settle r m u : goodM r m u -> good r (settle m) u.
Proof.
  unfold settle. revert m u. induction depth as [|f IH]; intros m u G; simpl; [derive|].
  destruct G as [M <-], (good_expand _ r IH m M) as (a & b & A & <- & B), expand. apply B.
  now apply good_single.
Qed.
Lemma good_mul r p q u v : good r p u -> good r q v -> good r (mul p q) (u * v).
Proof. apply good_mul_with, good_settle. Qed.
Lemma good_raise r p k u : natural k = true -> good r p u -> good r (raise p k) (power u (Q2R k)).
Proof.
  intros N G. rewrite (natural_R k N), power_nat. unfold raise.
  destruct (Qnum k); try apply good_int. apply good_pow_with; auto using good_settle.
Qed.
#[local] Hint Resolve good_settle good_mul good_raise : good.
#[local] Opaque settle depth.

(* The positive number that leaves coprime whole coefficients when divided out. *)
Fixpoint common p : Z * Z :=
  match p with
  | Zero => (0, 1)%Z
  | Plus c _ p => let (n, d) := common p in (Z.gcd (Qnum c) n, Z.lcm (Zpos (Qden c)) d)
  end.
Definition content p := let (n, d) := common p in (Z.to_pos n, Z.to_pos d).
