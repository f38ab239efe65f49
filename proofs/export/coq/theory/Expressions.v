(* Expressions, as a claim writes them: their value, where they are defined, and substitution. *)

(* The virtual machine evaluates both arguments of andb and orb, but not of these. *)
Notation "a &&& b" := (if a then b else false) (at level 40, left associativity).
Notation "a ||| b" := (if a then true else b) (at level 50, left associativity).
Ltac booleans :=
  repeat match goal with
  | H : _ &&& _ = true |- _ => apply andb_prop in H as [? ?]
  | H : _ ||| _ = false |- _ => apply orb_false_elim in H as [? ?]
  | H : negb _ = true |- _ => apply negb_true_iff in H
  end.

Inductive relation := Less | AtMost | Greater | AtLeast | Equal | Unequal.
Inductive unary :=
| Neg | Exp | Log | Sqrt | Floor | Ceil | Abs | Hold | Factorial | Harmonic | Pi | Not
| Element (sequence : nat).
Inductive binary :=
| Add | Mul | Div | Pow | LogBase | Max | Min | Binomial | And | Or | Compare (op : relation).
Inductive binder :=
| Finite (product : bool) | Infinite | Summable | Maximum | Successes
| Integral (infinite : bool) | Integrable (infinite : bool) | All (real infinite : bool).

(* Name n is the n-th entry of a list, and a binder puts its index in front of that list.
   `partial` marks the a + b in a + b + c. In a binder that is not `exact`, a term may be
   undefined. Infinity is the unused upper limit of a binder with an infinite range. *)
Inductive expr :=
| Num (n : Z) (d : positive)
| Name (n : nat)
| Un (op : unary) (a : expr)
| Bin (partial : bool) (op : binary) (a b : expr)
| Over (exact : bool) (op : binder) (low high term : expr)
| If (condition a b : expr)
| Infinity.

Class sequences := element : nat -> R -> R.

Definition related op x y :=
  match op with
  | Less => x < y | AtMost => x <= y | Greater => x > y | AtLeast => x >= y
  | Equal => x = y | Unequal => x <> y
  end.
Definition apply1 {F : sequences} op x :=
  match op with
  | Neg => - x | Exp => exp x | Log => ln x | Sqrt => sqrt x | Floor => floor x | Ceil => ceil x
  | Abs => Rabs x | Hold => x | Factorial => factorial x | Harmonic => harmonic x
  | Pi => PI | Not => negation x | Element n => element n x
  end.
Definition apply2 op x y :=
  match op with
  | Add => x + y | Mul => x * y | Div => x / y | Pow => power x y | LogBase => ln x / ln y
  | Max => Rmax x y | Min => Rmin x y | Binomial => binomial x y
  | And => both x y | Or => either x y | Compare op => test (related op x y)
  end.
Definition guard1 op x :=
  match op with
  | Log => 0 < x | Sqrt => 0 <= x | Factorial | Harmonic => whole x /\ 0 <= x | _ => True
  end.
(* A and B say that x and y are defined. *)
Definition guard2 op (A B : Prop) x y :=
  match op with
  | And => (x = 0 /\ A) \/ (y = 0 /\ B) \/ (A /\ B)
  | Or => (x <> 0 /\ A) \/ (y <> 0 /\ B) \/ (A /\ B)
  | _ => A /\ B /\
      match op with
      | Div => y <> 0 | Pow => power_defined x y | LogBase => 0 < x /\ 0 < y /\ y <> 1
      | Binomial => (whole x /\ 0 <= x) /\ whole y | _ => True
      end
  end.

Definition has_integer_index op :=
  match op with Integral _ | Integrable _ | All true _ => false | _ => true end.
Definition is_infinite op :=
  match op with
  | Infinite | Summable => true | Integral i | Integrable i | All _ i => i | _ => false
  end.
Definition every op a b (P : R -> Prop) : Prop :=
  match op with
  | Finite _ | Maximum | All false false => forall k : Z, a <= IZR k <= b -> P (IZR k)
  | Successes => forall k : Z, 1 <= IZR k <= b -> P (IZR k)
  | Infinite | Summable | All false true => forall k : Z, a <= IZR k -> P (IZR k)
  | Integral false => forall x, lies_between a b x -> P x
  | Integrable false | All true false => forall x, a <= x <= b -> P x
  | _ => forall x, a <= x -> P x
  end.
Definition aggregate op a b (f : R -> R) : R :=
  match op with
  | Finite p => (if p then prod else sum) a b f
  | Infinite => series_sum a f
  | Summable => test (summable a f)
  | Maximum => maximum a b f
  | Successes => successes a b f
  | Integral i => if i then improper_integral a f else integral a b f
  | Integrable i => test (if i then improper_integrable a f else continuous_between a b f)
  | All _ _ => test (every op a b (fun k => f k <> 0))
  end.
Definition regular op a b (f : R -> R) : Prop :=
  match op with
  | Infinite => summable a f
  | Maximum => a <= b
  | Integral i => if i then improper_integrable a f else continuous_between a b f
  | _ => True
  end.
Definition limit_guard op x := if has_integer_index op then whole x else True.

Fixpoint lookup (s : list R) (n : nat) : R :=
  match s, n with [], _ => 0 | x :: _, O => x | _ :: r, S m => lookup r m end.
Fixpoint val {F : sequences} s e : R :=
  match e with
  | Num n d => match d with xH => IZR n | _ => IZR n / IZR (Zpos d) end
  | Name n => lookup s n
  | Un op a => apply1 op (val s a)
  | Bin _ op a b => apply2 op (val s a) (val s b)
  | Over _ op a b t => aggregate op (val s a) (val s b) (fun k => val (k :: s) t)
  | If c a b => when (val s c) (val s a) (val s b)
  | Infinity => 0
  end.
Fixpoint def {F : sequences} s e : Prop :=
  match e with
  | Num _ _ | Name _ | Infinity => True
  | Un op a => def s a /\ guard1 op (val s a)
  | Bin _ op a b => guard2 op (def s a) (def s b) (val s a) (val s b)
  | Over exact op a b t =>
      def s a /\ def s b /\ limit_guard op (val s a) /\ limit_guard op (val s b) /\
      if exact then every op (val s a) (val s b) (fun k => def (k :: s) t) /\
        regular op (val s a) (val s b) (fun k => val (k :: s) t)
      else True
  | If c a b => def s c /\ (val s c <> 0 -> def s a) /\ (val s c = 0 -> def s b)
  end.
(* A condition that neither holds nor fails is undefined. *)
Definition holds {F : sequences} s e := def s e /\ val s e <> 0.
Definition fails {F : sequences} s e := def s e /\ val s e = 0.

Lemma lookup_app s r n :
  lookup (s ++ r) n = if (n <? length s)%nat then lookup s n else lookup r (n - length s).
Proof. revert n. induction s; intros [|n]; simpl; auto. apply IHs. Qed.
Lemma lookup_skip s r n : lookup (s ++ r) (length s + n) = lookup r n.
Proof. now induction s. Qed.
Lemma aggregate_Finite p a b f : aggregate (Finite p) a b f = series p a b f.
Proof. now destruct p. Qed.
Lemma every_implies op a b (P Q : R -> Prop) :
  (forall k, P k -> Q k) -> every op a b P -> every op a b Q.
Proof. destruct op as [| | | | |[]|[]|[] []]; simpl; auto. Qed.
Lemma guard2_implies op (A B C D : Prop) x y :
  (A -> C) -> (B -> D) -> guard2 op A B x y -> guard2 op C D x y.
Proof. destruct op; simpl; tauto. Qed.

(* The range of the index. The integral from a to b < a has none; it is read from b to a. *)
Definition in_range op a b k :=
  (has_integer_index op = true -> whole k) /\
  match op with Successes => 1 | _ => a end <= k /\ (is_infinite op = false -> k <= b).
Lemma every_range op a b P : (op = Integral false -> a <= b) ->
  every op a b P <-> forall k, in_range op a b k -> P k.
Proof.
  intro O. unfold in_range.
  destruct op as [| | | | |[]|[]|[] []]; simpl; (split; [intros H k (W & L & U) | intros H k K]);
    try (destruct (W eq_refl) as [z ->]); apply H; rewrite ?between_ordered in * by auto;
    repeat split; auto with whole; (tauto || discriminate).
Qed.

Fixpoint is_total e :=
  match e with
  | Num _ _ | Name _ => true
  | Un (Neg | Exp | Abs | Floor | Ceil | Pi) a | Bin _ Div a (Num (Zpos _) _) => is_total a
  | Bin _ (Add | Mul | Max | Min | Compare _) a b => is_total a &&& is_total b
  | If c a b => is_total c &&& is_total a &&& is_total b
  | _ => false
  end.
Lemma is_total_is {F : sequences} s e : is_total e = true -> def s e.
Proof.
  induction e as [| |[]|i [] a A b B| | |]; try discriminate; simpl; intro; booleans; auto 6.
  destruct b as [[|n|] d| | | | | |]; try discriminate. repeat split; auto.
  pose proof (Q2R_pos n d) as P. destruct d; apply Rgt_not_eq; auto. now apply IZR_lt.
Qed.

(* Replaces each free name and each element of a sequence. d indices are in front of the names. *)
Section Rewrite.
  Variables (name : nat -> nat -> expr) (access : nat -> nat -> expr -> expr -> expr).
  Fixpoint rewrite_expr d e :=
    match e with
    | Name n => if (n <? d)%nat then e else name d (n - d)
    | Un op a =>
        let b := rewrite_expr d a in match op with Element n => access d n a b | _ => Un op b end
    | Bin i op a b => Bin i op (rewrite_expr d a) (rewrite_expr d b)
    | Over x op a b t => Over x op (rewrite_expr d a) (rewrite_expr d b) (rewrite_expr (S d) t)
    | If c a b => If (rewrite_expr d c) (rewrite_expr d a) (rewrite_expr d b)
    | _ => e
    end.

  (* e at s has the value of f at u, and is defined at most where f is; exactly there if X. *)
  Definition refines (X : Prop) (F G : sequences) s u e f :=
    @val F s e = @val G u f /\ (@def F s e -> @def G u f) /\ (X -> @def G u f -> @def F s e).
  Lemma rewrite_refines (X : Prop) F G s u :
    (forall ks n, refines X F G (ks ++ s) u (name (length ks) n) (Name n)) ->
    (forall ks n a b, refines X F G (ks ++ s) (ks ++ u) b a ->
      refines X F G (ks ++ s) (ks ++ u) (access (length ks) n a b) (Un (Element n) a)) ->
    forall e ks, refines X F G (ks ++ s) (ks ++ u) (rewrite_expr (length ks) e) e.
  Proof.
    intros N E. induction e as [|n|op a A|i op a A b B|x op a A b B t T|c C a A b B|]; intro ks;
      cbn [rewrite_expr]; try easy; try specialize (A ks); try specialize (B ks).
    - specialize (N ks (n - length ks)%nat). unfold refines in *. cbn [val def] in *.
      rewrite (lookup_app ks u). destruct Nat.ltb eqn:L; auto. simpl. now rewrite lookup_app, L.
    - destruct op; auto; destruct A as (V & A); unfold refines; simpl; rewrite ?V; tauto.
    - destruct A as (V & ? & ?), B as (W & ? & ?). unfold refines. cbn [val def]. rewrite V, W.
      split; [easy|]. split; [|intro]; apply guard2_implies; auto.
    - destruct A as (V & A), B as (W & B). unfold refines. cbn [val def]. rewrite V, W.
      rewrite (functional_extensionality
        (fun k => @val F (k :: ks ++ s) (rewrite_expr (S (length ks)) t))
        (fun k => @val G (k :: ks ++ u) t) (fun k => proj1 (T (k :: ks)))).
      split; [easy|]. split; [|intro]; intros (? & ? & ? & ? & D); repeat split; try tauto;
        destruct x; auto; (split; [|apply D]); refine (every_implies _ _ _ _ _ _ (proj1 D));
        intro k; now apply (T (k :: ks)).
    - destruct A as (V & A), B as (W & B), (C ks) as (U & ?). unfold refines. cbn [val def].
      rewrite U, V, W. tauto.
  Qed.
End Rewrite.

Definition replace_names name := rewrite_expr name (fun _ n _ => Un (Element n)) 0.
Lemma replace_names_is (X : Prop) F s u name e :
  (forall ks n, refines X F F (ks ++ s) u (name (length ks) n) (Name n)) ->
  refines X F F s u (replace_names name e) e.
Proof.
  intro N. refine (rewrite_refines _ _ X F F s u N _ e []). intros ks n a b (V & D).
  unfold refines. simpl. rewrite V. tauto.
Qed.
Definition lift k := replace_names (fun d n => Name (d + (k + n))).
Lemma lift_is F ks s e : refines True F F (ks ++ s) s (lift (length ks) e) e.
Proof. apply replace_names_is. intros js n. split; [|easy]. simpl. now rewrite !lookup_skip. Qed.

(* A body has its index as name 0, and then the names outside the k indices around the call. *)
Definition call k body index :=
  replace_names (fun d n => match n with O => lift d index | S m => Name (d + (k + m)) end) body.
Lemma call_is F ks s body index :
  refines (def (ks ++ s) index) F F (ks ++ s) (val (ks ++ s) index :: s)
    (call (length ks) body index) body.
Proof.
  apply replace_names_is. intros js [|n]; unfold refines.
  - destruct (lift_is F js (ks ++ s) index) as (? & ? & ?). simpl. tauto.
  - simpl. now rewrite !lookup_skip.
Qed.

(* Name n becomes `values n`, and sequence n becomes the n-th body. *)
Definition instantiate (values : nat -> expr) bodies :=
  rewrite_expr (fun d n => lift d (values n))
    (fun d n original index =>
      let e := call d (nth n bodies (Num 0 1)) index in
      if is_total original then e else If (Bin false (Compare Equal) index index) e e) 0.
Definition interpret (F : sequences) s bodies : sequences :=
  fun n k => val (k :: s) (nth n bodies (Num 0 1)).
Lemma instantiate_is (F : sequences) s u values bodies e :
  (forall n, val s (values n) = lookup u n /\ def s (values n)) ->
  refines (forallb is_total bodies = true) F (interpret F s bodies) s u
    (instantiate values bodies e) e.
Proof.
  intro V. refine (rewrite_refines _ _ _ F _ s u _ _ e []).
  - intros ks n. destruct (lift_is F ks s (values n)) as (E & D), (V n). unfold refines.
    rewrite E. simpl. tauto.
  - intros ks n a b (E & D). cbv zeta. set (body := nth n bodies _).
    destruct (call_is F ks s body b) as (C & _ & K).
    assert (forallb is_total bodies = true -> def (val (ks ++ s) b :: s) body).
    { intro T. apply is_total_is. unfold body.
      destruct (nth_in_or_default n bodies (Num 0 1)) as [I| ->]; auto.
      now apply (proj1 (forallb_forall _ _) T). }
    pose proof (@is_total_is (interpret F s bodies) (ks ++ u) a).
    unfold refines. destruct (is_total a); cbn [val def guard1 guard2 apply1]; rewrite <- E, C;
      (split; [|tauto]); [easy|]. unfold when. now destruct Req_EM_T.
Qed.

(* `kinds` says of each variable whether it is an integer. *)
Record claim := Claim { kinds : list bool; assumptions : list expr; conclusion : expr }.
Definition typed := Forall2 (fun (integer : bool) v => integer = true -> whole v).
Definition valid c := forall (F : sequences) s,
  typed (kinds c) s -> Forall (holds s) (assumptions c) -> holds s (conclusion c).
