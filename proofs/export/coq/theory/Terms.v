(* Polynomials, the normal form of expressions. *)

(* The term of a Series has its index as name 0, and then its parameters. *)
Inductive kind := KExp | KLog | KFloor | KCeil | KHold | KPi | KElement (sequence : nat).
Inductive atom :=
| Var (integer : bool) (n : nat)
| Fn (k : kind) (p : poly)
| Series (op : binder) (term : expr) (low high : poly) (parameters : polys)
with mono := One | Times (x : atom) (k : Q) (m : mono)
with poly := Zero | Plus (c : Q) (m : mono) (p : poly)
with polys := Done | More (p : poly) (l : polys).
Scheme atom_i := Induction for atom Sort Prop with mono_i := Induction for mono Sort Prop
  with poly_i := Induction for poly Sort Prop with polys_i := Induction for polys Sort Prop.
Combined Scheme term_ind from atom_i, mono_i, poly_i, polys_i.

Definition function k x :=
  match k with
  | KExp => exp x | KLog => ln x | KFloor => floor x | KCeil => ceil x | KHold => x
  | KPi => PI | KElement n => element n x
  end.
(* The atom of a quantifier counts an undefined condition as false. *)
Definition body op s t k :=
  match op with All _ _ => test (holds (k :: s) t) | _ => val (k :: s) t end.
Definition point := atom -> R.

Fixpoint evA (r : point) x : R :=
  match x with
  | Var i _ => if i then floor (r x) else r x
  | Fn k p => function k (ev r p)
  | Series p t a b l => aggregate p (ev r a) (ev r b) (body p (evL r l) t)
  end
with evM r m := match m with One => 1 | Times x k m => power (evA r x) (Q2R k) * evM r m end
with ev r p := match p with Zero => 0 | Plus c m p => Q2R c * evM r m + ev r p end
with evL r l := match l with Done => [] | More p l => ev r p :: evL r l end.

(* The domain of the polynomial is positive. *)
Fixpoint okA (r : point) x : Prop :=
  match x with
  | Var _ _ => True
  | Fn k p => ok r p /\ (k = KLog -> 0 < ev r p)
  | Series _ _ a b l => ok r a /\ ok r b /\ okL r l
  end
with okM r m :=
  match m with One => True | Times x k m => okA r x /\ lawful (evA r x) k /\ okM r m end
with ok r p := match p with Zero => True | Plus _ m p => okM r m /\ ok r p end
with okL r l := match l with Done => True | More p l => ok r p /\ okL r l end.

(* A total order. Soundness needs only that Eq means equal. *)
Notation "a ;; b" := (match a with Eq => b | Lt => Lt | Gt => Gt end)
  (at level 61, right associativity, only parsing).
Definition by_code {A} (code : A -> nat) a b := (code a ?= code b)%nat.
Definition code1 op : nat :=
  match op with
  | Neg => 0 | Exp => 1 | Log => 2 | Sqrt => 3 | Floor => 4 | Ceil => 5 | Abs => 6 | Hold => 7
  | Factorial => 8 | Harmonic => 9 | Pi => 10 | Not => 11 | Element n => 12 + n
  end.
Definition code2 op : nat :=
  match op with
  | Add => 0 | Mul => 1 | Div => 2 | Pow => 3 | LogBase => 4 | Max => 5 | Min => 6 | Binomial => 7
  | And => 8 | Or => 9 | Compare Less => 10 | Compare AtMost => 11 | Compare Greater => 12
  | Compare AtLeast => 13 | Compare Equal => 14 | Compare Unequal => 15
  end.
Definition codeK k : nat :=
  match k with
  | KExp => 0 | KLog => 1 | KFloor => 2 | KCeil => 3 | KHold => 4 | KPi => 5 | KElement n => 6 + n
  end.
Definition codeB op : nat :=
  match op with
  | Finite p => Nat.b2n p | Infinite => 2 | Summable => 3 | Maximum => 4 | Successes => 5
  | Integral i => 6 + Nat.b2n i | Integrable i => 8 + Nat.b2n i
  | All r i => 10 + 2 * Nat.b2n r + Nat.b2n i
  end.
Definition cmpQ (a b : Q) := (Qden a ?= Qden b)%positive ;; (Qnum a ?= Qnum b)%Z.
Definition rank e : nat :=
  match e with
  | Num _ _ => 0 | Name _ => 1 | Un _ _ => 2 | Bin _ _ _ _ => 3 | If _ _ _ => 4 | Infinity => 5
  | _ => 6
  end.
Definition strictly c := match c with Lt => Lt | _ => Gt end.
Fixpoint cmpE e f :=
  match e, f with
  | Num a b, Num c d => (a ?= c)%Z ;; (b ?= d)%positive
  | Name n, Name m => (n ?= m)%nat
  | Un f a, Un g b => by_code code1 f g ;; cmpE a b
  | Bin i f a b, Bin j g c d => Bool.compare i j ;; by_code code2 f g ;; cmpE a c ;; cmpE b d
  | Over i p a b t, Over j q c d u =>
      Bool.compare i j ;; by_code codeB p q ;; cmpE a c ;; cmpE b d ;; cmpE t u
  | If t a b, If u c d => cmpE t u ;; cmpE a c ;; cmpE b d
  | Infinity, Infinity => Eq
  | _, _ => strictly (by_code rank e f)
  end.
(* Monomials compare as vectors of exponents, so that a product mostly keeps their order. *)
Definition side k := strictly (cmpQ k 0%Q).
Fixpoint cmpA x y :=
  match x, y with
  | Var i n, Var j m => (n ?= m)%nat ;; Bool.compare i j
  | Fn k p, Fn l q => by_code codeK k l ;; cmp p q
  | Series p t a b l, Series q u c d k =>
      by_code codeB p q ;; cmpE t u ;; cmp a c ;; cmp b d ;; cmpL l k
  | Var _ _, _ | Fn _ _, Series _ _ _ _ _ => Lt
  | _, _ => Gt
  end
with cmpM m n :=
  match m, n with
  | One, One => Eq
  | Times _ k _, One => side k
  | One, Times _ l _ => CompOpp (side l)
  | Times x k m, Times y l n =>
      match cmpA x y with Eq => cmpQ k l ;; cmpM m n | Lt => side k | Gt => CompOpp (side l) end
  end
with cmp p q :=
  match p, q with
  | Zero, Zero => Eq | Zero, _ => Lt | _, Zero => Gt
  | Plus c m p, Plus d n q => cmpQ c d ;; cmpM m n ;; cmp p q
  end
with cmpL l k :=
  match l, k with
  | Done, Done => Eq | Done, _ => Lt | _, Done => Gt | More p l, More q k => cmp p q ;; cmpL l k
  end.

Lemma then_Eq a b : a ;; b = Eq -> a = Eq /\ b = Eq.
Proof. now destruct a. Qed.
Lemma bool_Eq i j : Bool.compare i j = Eq -> i = j.
Proof. now destruct i, j. Qed.
Lemma code1_Eq a b : by_code code1 a b = Eq -> a = b.
Proof. destruct a, b; try (reflexivity || discriminate). now intros [= ->]%Nat.compare_eq. Qed.
Lemma code2_Eq a b : by_code code2 a b = Eq -> a = b.
Proof.
  destruct a as [| | | | | | | | | |[]], b as [| | | | | | | | | |[]];
    (reflexivity || discriminate).
Qed.
Lemma codeK_Eq a b : by_code codeK a b = Eq -> a = b.
Proof. destruct a, b; try (reflexivity || discriminate). now intros [= ->]%Nat.compare_eq. Qed.
Lemma codeB_Eq a b : by_code codeB a b = Eq -> a = b.
Proof.
  destruct a as [[]| | | | |[]|[]|[] []], b as [[]| | | | |[]|[]|[] []];
    (reflexivity || discriminate).
Qed.
Ltac same_parts :=
  repeat match goal with H : _ ;; _ = Eq |- _ => apply then_Eq in H as [? ?] end; f_equal;
  auto using bool_Eq, code1_Eq, code2_Eq, codeK_Eq, codeB_Eq, Nat.compare_eq, Z.compare_eq,
    Pos.compare_eq.
Lemma cmpQ_Eq a b : cmpQ a b = Eq -> a = b.
Proof. destruct a, b. unfold cmpQ. simpl. intro. same_parts. Qed.
Lemma cmpE_Eq e : forall f, cmpE e f = Eq -> e = f.
Proof. induction e; intros [] H; try discriminate H; cbn [cmpE] in H; same_parts. Qed.
Lemma cmp_Eq :
  (forall x y, cmpA x y = Eq -> x = y) /\ (forall m n, cmpM m n = Eq -> m = n) /\
  (forall p q, cmp p q = Eq -> p = q) /\ (forall l k, cmpL l k = Eq -> l = k).
Proof.
  pose proof cmpQ_Eq as Q. pose proof cmpE_Eq as E.
  assert (S : forall k, side k <> Eq /\ CompOpp (side k) <> Eq).
  { intro. unfold side. now destruct cmpQ. }
  apply term_ind; intros;
    match goal with C : _ _ ?y = Eq |- _ => destruct y; try discriminate C; simpl in C end;
    try destruct (cmpA _ _) eqn:?;
    try match goal with C : context [side ?k] |- _ => now destruct (S k) end; same_parts.
Qed.

Definition is_Eq c := match c with Eq => true | _ => false end.
Definition same_atom x y := is_Eq (cmpA x y).
Definition same p q := is_Eq (cmp p q).
Lemma same_atom_eq x y : same_atom x y = true -> x = y.
Proof. unfold same_atom. destruct cmpA eqn:E; try easy. intro. now apply cmp_Eq. Qed.
Lemma same_eq p q : same p q = true -> p = q.
Proof. unfold same. destruct cmp eqn:E; try easy. intro. now apply cmp_Eq. Qed.

Fixpoint inA t x :=
  same_atom x t |||
  match x with
  | Var _ _ => false | Fn _ p => inP t p | Series _ _ a b l => inP t a ||| inP t b ||| inL t l
  end
with inM t m := match m with One => false | Times x _ m => inA t x ||| inM t m end
with inP t p := match p with Zero => false | Plus _ m p => inM t m ||| inP t p end
with inL t l := match l with Done => false | More p l => inP t p ||| inL t l end.

Definition agree t (r r' : point) := forall x, same_atom x t = false -> r x = r' x.
Lemma independent t r r' : agree t r r' ->
  (forall x, inA t x = false -> evA r x = evA r' x /\ okA r x = okA r' x) /\
  (forall m, inM t m = false -> evM r m = evM r' m /\ okM r m = okM r' m) /\
  (forall p, inP t p = false -> ev r p = ev r' p /\ ok r p = ok r' p) /\
  (forall l, inL t l = false -> evL r l = evL r' l /\ okL r l = okL r' l).
Proof.
  intro A. apply term_ind; simpl; intros; booleans; try (now rewrite A);
    repeat match goal with H : ?P -> _ /\ _, K : ?P |- _ =>
      let E := fresh in let O := fresh in destruct (H K) as [E O]; rewrite ?E, ?O; clear H E O
    end; auto.
Qed.
