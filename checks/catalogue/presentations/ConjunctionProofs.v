(* Eq. (6), and the target as a partition of the variables into two blocks. *)

Definition get_partition (target : bits) := map (fun b : bool => if b then 0 else 1)%nat target.
Lemma variable_counts target : forall h,
  good_variables target h = INR (count (get_partition target) h 0) /\
  bad_variables target h = INR (count (get_partition target) h 1).
Proof.
  unfold good_variables, bad_variables, get_partition.
  induction target as [|c target IH]; intros [|b h]; try easy.
  cbn [map combine count fst snd]. rewrite !ones_cons, !plus_INR. destruct (IH h) as [-> ->].
  now destruct c, b.
Qed.
Lemma block_sizes target : INR (pool (get_partition target) 0) = ones target /\
  INR (pool (get_partition target) 1) = size target - ones target.
Proof.
  unfold size, get_partition. induction target as [|c target []]; [cbv; lra|].
  cbn [map pool length]. rewrite ones_cons, !plus_INR, S_INR. destruct c; simpl; lra.
Qed.
Lemma target_is_encoding target n s : size target = n -> ones target = s ->
  is_encoding false [s; n - s] (fun h => [good_variables target h; bad_variables target h]).
Proof.
  intros <- <-. exists (Blocks (get_partition target)). split.
  - intro h. now destruct (variable_counts target h) as [-> ->].
  - repeat split; [apply Forall_map, Forall_forall; intros []; simpl; lia|].
    intros [|[|j]] J; try apply block_sizes. simpl in J. lia.
Qed.

Lemma joint_outputs p target : forall h (f : bool -> bool -> R), length h = length target ->
  let P := get_partition target in
  random_mask (Standard_bit p) (length target) (fun a =>
    f (is_satisfied h a) (is_satisfied target a)) =
  f false false + (f true false - f false false) * p ^ count P h 0 * p ^ count P h 1 +
  (f false true - f false false) * p ^ pool P 0 +
  (f true true - f true false - f false true + f false false) * p ^ pool P 0 * p ^ count P h 1.
Proof.
  unfold get_partition. induction target as [|c target IH]; intros [|b h] f L; try discriminate;
    [cbv; ring|].
  injection L as L. cbn [length]. rewrite standard_bit_step. cbn [is_satisfied].
  rewrite (IH h (fun u v => f (implb b true && u) (implb c true && v)) L),
    (IH h (fun u v => f (implb b false && u) (implb c false && v)) L).
  destruct b, c; simpl; ring.
Qed.
Theorem equation_6 p target h n s : size target = n -> ones target = s -> size h = s + (n - s) ->
  let m := good_variables target h in let r := bad_variables target h in let u := s - m in
  Perf p target h = 1 - 2 * power p (m + r) - 2 * power p (m + u) + 4 * power p (m + r + u).
Proof.
  intros N S L m r u. replace (m + u) with s by (unfold u; ring).
  replace (m + r + u) with (s + r) by (unfold u; ring).
  subst m r. destruct (variable_counts target h) as [-> ->].
  rewrite <- S, <- (proj1 (block_sizes target)), <- !plus_INR, !power_nat, !pow_add.
  etransitivity;
    [apply (joint_outputs p target h (fun u v => (if u then 1 else -1) * (if v then 1 else -1)))|].
  - apply INR_eq. unfold size in *. lra.
  - cbv zeta. ring.
Qed.
