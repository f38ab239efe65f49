(* The probability of a move. Each position of a string has a label, which names its pool. *)

Definition is_valid_operator operator (n : nat) : Prop :=
  match operator with Standard_bit rate => 0 <= rate <= 1 | One_bit => 1 <= INR n end.
Definition possible operator n (mask : bits) : Prop :=
  length mask = n /\ (operator = One_bit -> ones mask = 1).

Fixpoint count (labels : list nat) (mask : bits) (j : nat) : nat :=
  match labels, mask with
  | l :: labels, b :: mask => Nat.b2n (b && (j =? l)%nat) + count labels mask j
  | _, _ => 0
  end.
Fixpoint pool (labels : list nat) (j : nat) : nat :=
  match labels with [] => 0 | l :: labels => Nat.b2n (j =? l)%nat + pool labels j end.
Definition unit_vector (l j : nat) : nat := Nat.b2n (j =? l)%nat.
Lemma count_le_pool labels j : forall mask, (count labels mask j <= pool labels j)%nat.
Proof. induction labels; intros [|[] m]; simpl; try specialize (IHlabels m); lia. Qed.

Lemma total_strings n f : total (all_strings (S n)) f =
  total (all_strings n) (fun m => f (true :: m)) + total (all_strings n) (fun m => f (false :: m)).
Proof. simpl. now rewrite total_app, !total_map. Qed.
Lemma all_strings_spec n : forall x, In x (all_strings n) <-> length x = n.
Proof.
  induction n; intro x; simpl; [destruct x; simpl; intuition easy|].
  rewrite in_app_iff, !in_map_iff. split.
  - intros [(y & <- & <-%IHn)|(y & <- & <-%IHn)]; auto.
  - destruct x as [|[] y]; [easy|left|right]; exists y; rewrite IHn; auto.
Qed.
Lemma ones_cons b x : ones (b :: x) = (if b then 1 else 0) + ones x.
Proof. reflexivity. Qed.
Lemma ones_nonnegative x : 0 <= ones x.
Proof. apply total_nonnegative. intros []; lra. Qed.
Lemma count_no_ones labels : forall mask, ones mask = 0 -> count labels mask = fun _ => O.
Proof.
  induction labels; intros [|b m]; auto. rewrite ones_cons. pose proof (ones_nonnegative m).
  destruct b; intro; [lra|]. apply (IHlabels m). lra.
Qed.
Lemma count_one_bit labels : forall mask, length mask = length labels -> ones mask = 1 ->
  exists l, In l labels /\ count labels mask = unit_vector l.
Proof.
  induction labels as [|l labels IH]; intros [|b m] L E; try easy; [cbv in E; lra|].
  rewrite ones_cons in E. destruct b.
  - exists l. split; [now left|]. extensionality j. simpl. rewrite count_no_ones by lra.
    apply Nat.add_0_r.
  - destruct (IH m) as (k & K & C); auto; [lra|]. exists k. split; [now right | apply C].
Qed.

Lemma standard_bit_step rate n f : random_mask (Standard_bit rate) (S n) f =
  rate * random_mask (Standard_bit rate) n (fun m => f (true :: m)) +
  (1 - rate) * random_mask (Standard_bit rate) n (fun m => f (false :: m)).
Proof.
  unfold random_mask. rewrite total_strings, <- !total_scale.
  f_equal; apply total_ext; intros; simpl; ring.
Qed.
Lemma total_no_ones n c : total (all_strings n) (fun m => test (ones m = 0) * c) = c.
Proof.
  induction n; [simpl; rewrite test_true; auto; ring|]. rewrite total_strings, <- total_plus.
  etransitivity; [|apply IHn]. apply total_ext. intros m _. rewrite !ones_cons.
  pose proof (ones_nonnegative m). case_tests; lra.
Qed.
Lemma one_bit_mean labels f : random_mask One_bit (length labels) (fun m => f (count labels m)) =
  total labels (fun l => f (unit_vector l)) / INR (length labels).
Proof.
  transitivity (/ INR (length labels) *
    total (all_strings (length labels)) (fun m => test (ones m = 1) * f (count labels m))).
  { rewrite <- total_scale. apply total_ext. intros m L%all_strings_spec. simpl. unfold size.
    rewrite L. unfold Rdiv. ring. }
  rewrite Rmult_comm. unfold Rdiv. f_equal. induction labels as [|l labels IH].
  - simpl. rewrite test_false; [ring | cbv; lra].
  - cbn [length total].
    rewrite total_strings, <- IH, <- (total_no_ones (length labels) (f (unit_vector l))).
    f_equal; apply total_ext; intros m _; rewrite ones_cons; [|now rewrite Rplus_0_l].
    case_tests; try lra. do 2 f_equal. extensionality j. simpl.
    rewrite count_no_ones by lra. apply Nat.add_0_r.
Qed.

Lemma distribution_mask operator n : is_valid_operator operator n ->
  distribution (random_mask operator n) (possible operator n).
Proof.
  intro V. assert (Scale : forall c f,
    random_mask operator n (fun a => c * f a) = c * random_mask operator n f).
  { intros. unfold random_mask. rewrite <- total_scale. apply total_ext. intros. ring. }
  split; auto; clear Scale; intros.
  - unfold random_mask. rewrite <- total_plus. apply total_ext. intros. ring.
  - destruct operator; simpl in V.
    + induction n; [cbv; ring | rewrite standard_bit_step, IHn; ring].
    + pose proof (one_bit_mean (seq 0 n) (fun _ => c)) as E. cbv beta in E.
      rewrite total_const, seq_length in E. rewrite E. field. lra.
  - apply total_le. intros m L%all_strings_spec. destruct operator; simpl in *.
    + apply Rmult_le_compat_l; [|now apply H]. clear - V.
      induction m as [|[]]; simpl; try apply Rmult_le_pos; lra.
    + case_tests; [|lra]. apply Rmult_le_compat_l; [|now apply H]. unfold size. rewrite L.
      left. apply Rdiv_lt_0_compat; lra.
Qed.

Fixpoint choose (n k : nat) {struct n} : R :=
  match k, n with O, _ => 1 | S _, O => 0 | S j, S m => choose m j + choose m k end.
Lemma choose_0 n : choose n 0 = 1.
Proof. now destruct n. Qed.
Lemma choose_1 n : choose n 1 = INR n.
Proof. induction n; auto. rewrite S_INR. simpl. rewrite choose_0. lra. Qed.
Lemma choose_2 n : choose n 2 = INR n * (INR n - 1) / 2.
Proof. induction n; [simpl; lra|]. rewrite S_INR. cbn [choose]. rewrite choose_1. lra. Qed.
Lemma choose_above n : forall k, (n < k)%nat -> choose n k = 0.
Proof. induction n; intros [|k] L; try lia; simpl; auto. rewrite !IHn by lia. ring. Qed.
Lemma choose_all n : choose n n = 1.
Proof. induction n; auto. simpl. rewrite IHn, choose_above by lia. ring. Qed.
Lemma binomial_choose n k : binomial (INR n) (INR k) = choose n k.
Proof.
  assert (F : forall m, factorial (INR m) = INR (fact m)).
  { intro m. unfold factorial, prod, how_many. replace (INR m - 1 + 1) with (INR m) by ring.
    rewrite Int_part_INR, Nat2Z.id. induction m; auto. cbn [joined].
    rewrite IHm, fact_simpl, mult_INR, S_INR. ring. }
  unfold binomial. pose proof (pos_INR k). destruct Rle_dec; [|lra]. destruct Rle_dec as [L|L].
  2: { rewrite choose_above; auto. apply INR_lt. lra. }
  apply INR_le in L. rewrite <- minus_INR, !F by auto. fold (C n k). clear - L.
  assert (Zero : forall m, C m 0 = 1).
  { intro. unfold C. rewrite Nat.sub_0_r. simpl. field. apply INR_fact_neq_0. }
  revert k L. induction n; intros [|k] L; try lia; rewrite ?Zero; auto.
  destruct (Nat.eq_dec k n) as [->|].
  - now rewrite choose_all, pascal_step1, Nat.sub_diag.
  - simpl. rewrite <- pascal, !IHn; auto; lia.
Qed.

(* The factor of a move for one pool, in which `flips` bits flip. *)
Definition move_factor (is_exact : bool) (flips k : nat) : R :=
  if is_exact then test (flips = k) else choose flips k.
Fixpoint binomial_mean (p : R) (n : nat) (g : nat -> R) : R :=
  match n with
  | O => g O
  | S m => p * binomial_mean p m (fun a => g (S a)) + (1 - p) * binomial_mean p m g
  end.
Lemma binomial_mean_linear p n c : forall f g h, (forall a, f a = g a + c * h a) ->
  binomial_mean p n f = binomial_mean p n g + c * binomial_mean p n h.
Proof.
  induction n; intros f g h E; simpl; auto.
  rewrite (IHn f g h E), (IHn _ (fun a => g (S a)) (fun a => h (S a)) (fun a => E (S a))). ring.
Qed.
Lemma binomial_mean_const p n c : binomial_mean p n (fun _ => c) = c.
Proof. induction n; simpl; rewrite ?IHn; ring. Qed.
Lemma binomial_mean_factor p (is_exact : bool) n : forall k,
  binomial_mean p n (fun a => move_factor is_exact a k) =
  choose n k * p ^ k * (if is_exact then (1 - p) ^ (n - k) else 1).
Proof.
  set (c := if is_exact then 0 else 1).
  induction n; intro k; [destruct is_exact, k; simpl; case_tests; try easy; ring|].
  cbn [binomial_mean]. rewrite (binomial_mean_linear p n c _
    (match k with O => fun _ => 0 | S j => fun a => move_factor is_exact a j end)
    (fun a => move_factor is_exact a k)).
  - destruct k as [|k]; rewrite ?binomial_mean_const, !IHn; subst c.
    + rewrite !choose_0, !Nat.sub_0_r. destruct is_exact; simpl; ring.
    + cbn [choose Nat.sub pow]. destruct is_exact; [|ring]. destruct (le_lt_dec n k).
      * rewrite (choose_above n (S k)) by lia. ring.
      * replace (n - k)%nat with (S (n - S k)) by lia. simpl. ring.
  - intro a. subst c. destruct is_exact, k; simpl; rewrite ?choose_0; case_tests; try lia; ring.
Qed.

(* The numbers of flips in different pools are independent binomial variables. *)
Lemma standard_bit_product p js : NoDup js -> forall labels (g : nat -> nat -> R),
  random_mask (Standard_bit p) (length labels) (fun m =>
    product js (fun j => g j (count labels m j))) =
  product js (fun j => binomial_mean p (pool labels j) (g j)).
Proof.
  intro N. induction labels as [|l labels IH]; intro g; [unfold random_mask; simpl; ring|].
  cbn [length]. rewrite standard_bit_step. cbn [count andb Nat.b2n Nat.add pool].
  rewrite (IH g), (IH (fun j a => g j (Nat.b2n (j =? l)%nat + a)%nat)). clear IH.
  induction N as [|j js New _ IH]; simpl; [ring|].
  destruct (Nat.eqb_spec j l) as [->|]; simpl; [|rewrite <- IH; change (fun a => g j a) with (g j);
    ring].
  assert (E : forall f h : nat -> R, (forall j, (j =? l)%nat = false -> f j = h j) ->
    product js f = product js h).
  { intros f h E. apply product_ext. intros. apply E, Nat.eqb_neq. congruence. }
  rewrite <- IH, (E _ (fun j => binomial_mean p (pool labels j) (g j))); [ring | now intros j ->].
Qed.

Lemma total_unit_vector js l : NoDup js ->
  total js (fun j => INR (unit_vector l j)) = test (In l js).
Proof.
  induction 1 as [|j js New _ IH]; simpl; [now rewrite test_false|]. rewrite IH.
  unfold unit_vector. destruct (Nat.eqb_spec j l); subst; simpl; case_tests; try tauto; lra.
Qed.
Lemma product_nonzero {A} (l : list A) f a : product l f <> 0 -> In a l -> f a <> 0.
Proof. induction l; simpl; [easy|]. intros []%Rmult_neq_0_reg [<-|]; auto. Qed.
Lemma product_single js l f : NoDup js -> In l js -> (forall j, In j js -> j <> l -> f j = 1) ->
  @product nat js f = f l.
Proof.
  induction 1 as [|j js New _ IH]; simpl; [easy|]. intros [<-|I] F.
  - rewrite (product_ext _ _ (fun _ => 1)) by (intros; apply F; auto; congruence).
    clear. induction js; simpl; lra.
  - rewrite IH, (F j); auto; [ring | congruence].
Qed.
Lemma move_factor_nonzero is_exact a k : move_factor is_exact a k <> 0 -> (k <= a)%nat.
Proof.
  intro N. apply Nat.nlt_ge. intro. apply N.
  destruct is_exact; [apply test_false; lia | now apply choose_above].
Qed.

Section Move.
  Variables (labels js : list nat) (is_exact : bool) (counts : nat -> nat).
  Let K := total js (fun j => INR (counts j)).
  Let ways := product js (fun j => choose (pool labels j) (counts j)).
  Definition move_value (flips : nat -> nat) : R :=
    product js (fun j => move_factor is_exact (flips j) (counts j)).
  Definition move_mean operator : R :=
    match operator with
    | One_bit => if decide (K = 1) then ways / INR (length labels) else 0
    | Standard_bit p =>
        if is_exact then
          if decide (ways = 0) then 0
          else ways * power p K * power (1 - p) (total js (fun j => INR (pool labels j)) - K)
        else ways * power p K
    end.

  Lemma standard_bit_move p : NoDup js ->
    random_mask (Standard_bit p) (length labels) (fun m => move_value (count labels m)) =
    move_mean (Standard_bit p).
  Proof.
    intro N. unfold move_value.
    rewrite (standard_bit_product p js N labels (fun j a => move_factor is_exact a (counts j))).
    erewrite product_ext by (intros; apply binomial_mean_factor). simpl. set (P := product js _).
    assert (exists k d, K = INR k /\ P = ways * p ^ k * (if is_exact then (1 - p) ^ d else 1) /\
      (ways <> 0 -> total js (fun j => INR (pool labels j)) - K = INR d)) as (k & d & E & -> & F).
    { subst P K ways. clear N. induction js as [|j l (k & d & E & P & F)]; cbn [product total].
      - exists O, O. simpl. repeat split; destruct is_exact; intros; ring.
      - exists (counts j + k)%nat, (pool labels j - counts j + d)%nat.
        rewrite P, !plus_INR, !pow_add. repeat split; [lra | destruct is_exact; ring|].
        intros [A%(move_factor_nonzero false) B%F]%Rmult_neq_0_reg. rewrite minus_INR; auto. lra. }
    rewrite E in *. rewrite power_nat. destruct is_exact; [|ring].
    destruct (decide_spec (ways = 0)) as [->|]; [ring | now rewrite F, power_nat].
  Qed.
  Lemma one_bit_move : NoDup js -> 1 <= K ->
    random_mask One_bit (length labels) (fun m => move_value (count labels m)) = move_mean One_bit.
  Proof.
    intros N L. rewrite one_bit_mean. simpl. destruct (decide_spec (K = 1)) as [E|E].
    - assert (exists l, In l js /\ counts l <> O) as (l & I & Positive).
      { apply NNPP. intro Zero.
        enough (K <= total js (fun _ => 0)) by (rewrite total_const in *; lra).
        apply total_le. intros j J. destruct (counts j) eqn:C; [now right|]. destruct Zero.
        exists j. now rewrite C. }
      assert (U : forall j, In j js -> counts j = unit_vector l j).
      { intros j J. apply INR_eq. set (f := fun j => INR (counts j) + -1 * INR (unit_vector l j)).
        assert (F : forall j, In j js -> 0 <= f j).
        { intros i _. enough (INR (unit_vector l i) <= INR (counts i)) by (unfold f; lra).
          apply le_INR. unfold unit_vector. destruct (Nat.eqb_spec i l); subst; simpl; lia. }
        pose proof (total_member js f j F J) as B. specialize (F j J). unfold f in B, F.
        rewrite total_plus, total_scale, total_unit_vector, test_true in B by auto. fold K in B.
        lra. }
      f_equal. subst ways. rewrite (product_single js l), U; auto.
      2: { intros j J D%Nat.eqb_neq. rewrite U by auto. unfold unit_vector. rewrite D.
      apply choose_0. }
      unfold unit_vector at 2. rewrite Nat.eqb_refl, choose_1.
      induction labels as [|a rest IH]; auto. cbn [total pool]. rewrite plus_INR, IH. f_equal.
      destruct (Nat.eqb_spec l a) as [<-|D]; simpl.
      + assert (F : forall j, In j js -> move_factor is_exact (unit_vector l j) (counts j) = 1).
        { intros j J. rewrite U by auto.
          destruct is_exact; [now apply test_true | apply choose_all]. }
        unfold move_value. rewrite (product_single js l); auto.
      + apply NNPP. intro Z. apply (product_nonzero _ _ l), move_factor_nonzero in Z; auto.
        unfold unit_vector in Z. apply Nat.eqb_neq in D. rewrite D in Z. simpl in Z. lia.
    - rewrite (total_ext _ _ (fun _ => 0)), total_const; [lra|]. intros l _. apply NNPP. intro Z.
      pose proof (test_range (In l js)) as B. rewrite <- total_unit_vector in B by auto.
      enough (K <= total js (fun j => INR (unit_vector l j))) by lra. apply total_le. intros j J.
      apply le_INR, (move_factor_nonzero is_exact), (product_nonzero _ _ j Z J).
  Qed.
  Theorem move_probability operator : NoDup js -> 1 <= K ->
    random_mask operator (length labels) (fun m => move_value (count labels m)) = move_mean
      operator.
  Proof. destruct operator; auto using standard_bit_move, one_bit_move. Qed.
End Move.

(* The state variables count the ones of each block of a partition, or the leading ones. Pool 2j
   holds the zeros of block j, or the first zero, and pool 2j + 1 its ones, or the leading ones. *)
Inductive encoding := Blocks (partition : list nat) | Prefix.
Fixpoint prefix_length (x : bits) : nat := match x with true :: y => S (prefix_length y) | _ =>
  O end.
Definition encode encoding (x : bits) (j : nat) : nat :=
  match encoding with Blocks partition => count partition x j | Prefix => prefix_length x end.
Fixpoint block_labels (partition : list nat) (x : bits) : list nat :=
  match partition, x with j :: rest, b :: y => (2 * j + Nat.b2n b)%nat :: block_labels rest y | _,
    _ => [] end.
Fixpoint prefix_labels (x : bits) : list nat :=
  match x with [] => [] | true :: y => 1%nat :: prefix_labels y | false :: y =>
    O :: map (fun _ => 2%nat) y end.
Definition get_labels encoding x :=
  match encoding with Blocks partition => block_labels partition x | Prefix => prefix_labels x end.

Lemma flip_length x : forall mask, length mask = length x -> length (flip x mask) = length x.
Proof. induction x; intros [|b m]; simpl; auto. Qed.
Lemma block_labels_spec partition : forall x, length x = length partition ->
  length (block_labels partition x) = length x /\
  forall k, Forall (fun j => j < k)%nat partition ->
    Forall (fun l => l < 2 * k)%nat (block_labels partition x).
Proof.
  induction partition as [|j rest IH]; intros [|b x] L; try discriminate; [simpl; auto|].
  destruct (IH x) as [E F]; auto. cbn [block_labels length]. split; auto.
  inversion_clear 1. constructor; auto. destruct b; simpl; lia.
Qed.
Lemma block_pools partition j : forall x, length x = length partition ->
  (pool (block_labels partition x) (2 * j) + count partition x j = pool partition j /\
   pool (block_labels partition x) (2 * j + 1) = count partition x j)%nat.
Proof.
  induction partition as [|i rest IH]; intros [|b x] L; try easy. injection L as L%IH.
  cbn [block_labels pool count].
  destruct (Nat.eqb_spec j i), (Nat.eqb_spec (2 * j) (2 * i + Nat.b2n b)),
    (Nat.eqb_spec (2 * j + 1) (2 * i + Nat.b2n b)), b; cbn [andb Nat.b2n] in *; lia.
Qed.
Lemma block_flips partition j : forall x mask, length mask = length x ->
  (count partition (flip x mask) j + count (block_labels partition x) mask (2 * j + 1) =
   count partition x j + count (block_labels partition x) mask (2 * j))%nat.
Proof.
  induction partition as [|i rest IH]; intros [|b x] [|m mask] L; try easy. injection L as L%IH.
  cbn [block_labels flip count].
  destruct (Nat.eqb_spec j i), (Nat.eqb_spec (2 * j) (2 * i + Nat.b2n b)),
    (Nat.eqb_spec (2 * j + 1) (2 * i + Nat.b2n b)), b, m; cbn [andb xorb Nat.b2n] in *; lia.
Qed.
Lemma suffix_pools (x : bits) j : (j < 2)%nat -> pool (map (fun _ => 2%nat) x) j = O.
Proof. intro. induction x; auto. destruct j as [|[|]]; auto; lia. Qed.
Lemma prefix_pools x : length (prefix_labels x) = length x /\ (prefix_length x <= length x /\
  pool (prefix_labels x) 0 = Nat.min 1 (length x - prefix_length x) /\
  pool (prefix_labels x) 1 = prefix_length x)%nat.
Proof.
  induction x as [|[] x IH]; cbn [prefix_labels prefix_length length pool Nat.eqb Nat.b2n];
    rewrite ?map_length, ?suffix_pools; lia.
Qed.
Lemma prefix_flips x : forall mask, length mask = length x ->
  let a := count (prefix_labels x) mask 0 in let b := count (prefix_labels x) mask 1 in
  let y := prefix_length (flip x mask) in
  (1 <= b /\ y < prefix_length x \/ b = 0 /\ a = 0 /\ y = prefix_length x \/
   b = 0 /\ a = 1 /\ prefix_length x < y)%nat.
Proof.
  induction x as [|b x IH]; intros [|m mask] L; try easy; [simpl; lia|]. injection L as L%IH.
  pose proof (count_le_pool (map (fun _ => 2%nat) x) 0 mask) as A.
  pose proof (count_le_pool (map (fun _ => 2%nat) x) 1 mask) as B.
  rewrite suffix_pools in A, B by lia. destruct b, m; simpl in *; lia.
Qed.
