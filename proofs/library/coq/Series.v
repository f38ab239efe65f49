(* Infinite sums. *)

Notation partial f a := (joined Rplus 0 f a).
Lemma converges_to a f l : Un_cv (partial f a) l -> test (summable a f) > 0 /\ series_sum a f = l.
Proof. intro H. split; [apply test_positive; now exists l | now apply series_sum_is]. Qed.
Lemma summable_limit a f : test (summable a f) > 0 -> Un_cv (partial f a) (series_sum a f).
Proof. intros [l H]%(proj1 (test_positive _)). now rewrite (series_sum_is _ _ _ H). Qed.
Lemma at_offset (P : R -> Prop) (N a : Z) (n : nat) :
  (forall k : Z, N <= k -> P k) -> N <= a + INR n -> P (a + INR n).
Proof. rewrite INR_IZR_INZ, <- plus_IZR. auto. Qed.
Lemma from_start (P : R -> Prop) (a : Z) : (forall k : Z, a <= k -> P k) -> forall n, P (a + INR n).
Proof. intros H n. apply (at_offset P a); auto. pose (pos_INR n). lra. Qed.
Lemma beyond x : exists m, forall n, (n >= m)%nat -> x <= INR n.
Proof.
  exists (Z.to_nat (up x)). intros n L. rewrite INR_IZR_INZ. destruct (archimed x).
  pose proof (IZR_le (up x) (Z.of_nat n) ltac:(lia)). lra.
Qed.
Lemma partial_sum f a n : partial f a n = sum a (a + INR n - 1) f.
Proof. unfold sum. now rewrite (how_many_nat _ _ n) by ring. Qed.
Lemma at_partial (P : R -> R -> Prop) f (N a : Z) n : (forall k : Z, N <= k -> P k (sum a k f)) ->
  N <= a + INR n - 1 -> P (a + INR n - 1) (partial f a n).
Proof. rewrite partial_sum, INR_IZR_INZ, <- plus_IZR, <- minus_IZR. auto. Qed.
Lemma constant_limit c : Un_cv (fun _ => c) c.
Proof. intros eps E. exists O. intros. now rewrite R_dist_eq. Qed.
Lemma partial_split f a m n : partial f a (n + m) = partial f a m + partial f (a + INR m) n.
Proof. induction n; simpl; [ring|]. rewrite IHn, plus_INR, Rplus_assoc. do 3 f_equal. ring. Qed.
Lemma limit_split f a m l : Un_cv (partial f (a + INR m)) l <->
  Un_cv (partial f a) (partial f a m + l).
Proof.
  split; intro H.
  - apply (CV_shift _ m). eapply Un_cv_ext, CV_plus, H; [|apply constant_limit].
    intro. now rewrite partial_split.
  - replace l with (partial f a m + l - partial f a m) by ring.
    refine (Un_cv_ext _ _ _ _ (CV_minus _ _ _ _ (CV_shift' _ m _ H) (constant_limit _))).
    intro. cbv beta. rewrite partial_split. ring.
Qed.
Lemma summable_anywhere f (a b : Z) : summable a f -> summable b f.
Proof.
  intros [l L]. destruct (Rle_dec a b).
  - destruct (whole_nat (b - a)) as [m E]; [unfold Rminus; auto with whole | lra |].
    exists (l - partial f a m). replace (IZR b) with (a + INR m) by lra. apply limit_split.
    now rewrite Rplus_minus.
  - destruct (whole_nat (a - b)) as [m E]; [unfold Rminus; auto with whole | lra |].
    replace (IZR a) with (b + INR m) in L by lra. eexists. apply limit_split, L.
Qed.
Lemma bounded_limit f a B : (forall n, 0 <= f (a + INR n)) -> (forall n, partial f a n <= B) ->
  exists l, Un_cv (partial f a) l /\ l <= B.
Proof.
  intros P U. destruct (growing_cv (partial f a)) as [l L].
  - intro n. simpl. specialize (P n). lra.
  - exists B. now intros x [n ->].
  - exists l. split; auto. apply (Rle_cv_lim U L (constant_limit B)).
Qed.

Lemma series_limit : STATEMENT.
Proof.
  intros f a N L C d q One Q D H. apply converges_to. intros eps E.
  destruct (bound_decays C d q N eps) as (M & ? & B); try lra.
  destruct (beyond (M + 1 - a)) as [m K]. exists m. intros n I%K.
  eapply Rle_lt_trans, (B (a + INR n - 1)); [|lra].
  apply (at_partial (fun k s => Rabs (s - L) <= C * k ^ d * q ^ k) f N); [apply H | lra].
Qed.
Lemma series_bounded : STATEMENT.
Proof.
  intros f a B P U. reduce_eta. pose proof (from_start (fun k => f k >= 0) a P) as F.
  assert (V : forall n, partial f a (S n) <= B).
  { intro n. apply (at_partial (fun _ s => s <= B) f a); auto. rewrite S_INR. pose (pos_INR n). lra.
    }
  destruct (bounded_limit f a B) as (l & [? ->]%converges_to & ?); auto using Rge_le.
  intro n. specialize (V n). specialize (F n). simpl in *. lra.
Qed.
Lemma series_monotone : STATEMENT.
Proof.
  intros f g a H F%summable_limit G%summable_limit. refine (Rle_cv_lim _ F G). intro n.
  induction n; simpl; [lra|]. pose proof (from_start (fun k => f k <= g k) a H n). lra.
Qed.
Lemma series_linear : STATEMENT.
Proof.
  intros f g h a u v H F%summable_limit G%summable_limit. apply converges_to.
  eapply Un_cv_ext, CV_plus; [|apply CV_mult; eauto using constant_limit..]. intro n. cbv beta.
  induction n; simpl; [ring|]. rewrite (from_start (fun k => h k = u * f k + v * g k) a H n). lra.
Qed.
Lemma series_comparison : STATEMENT.
Proof.
  intros f g a N H G%summable_limit. reduce_eta. apply test_positive, (summable_anywhere _ N).
  assert (B : forall n, - g (N + INR n) <= f (N + INR n) <= g (N + INR n)).
  { intro n. generalize (from_start (fun k => Rabs (f k) <= g k) N H n). split_Rabs; lra. }
  assert (U : Un_growing (partial g N)) by (intro n; simpl; specialize (B n); lra).
  assert (E : forall n, partial (fun k => f k + g k) N n = partial f N n + partial g N n /\
    partial f N n <= partial g N n) by (induction n; simpl; [|specialize (B n)]; lra).
  destruct (bounded_limit (fun k => f k + g k) N (2 * series_sum N g)) as (l & L & _).
  - intro n. specialize (B n). lra.
  - intro n. pose proof (growing_ineq _ _ U G n). specialize (E n). lra.
  - eexists. eapply Un_cv_ext, CV_minus, G; [|apply L]. intro n. specialize (E n). cbv beta. lra.
Qed.
Lemma series_split : STATEMENT.
Proof.
  intros f a b L H. reduce_eta.
  assert (B : test (summable b f) > 0).
  { apply test_positive. destruct H as [H|H]; apply (proj1 (test_positive _)) in H;
      eapply summable_anywhere, H. }
  destruct (whole_nat (b - a)) as [m E]; [unfold Rminus; auto with whole | lra |].
  pose proof (summable_limit _ _ B) as C. replace (IZR b) with (a + INR m) in * by lra.
  apply limit_split, converges_to in C. now rewrite partial_sum in C.
Qed.
Lemma series_shift : STATEMENT.
Proof.
  intros f g a b H F%summable_limit. apply converges_to. eapply Un_cv_ext, F. intro n.
  induction n; simpl; auto. rewrite IHn, (from_start (fun k => g k = f (k - a + b)) a H n).
  do 2 f_equal. ring.
Qed.
Lemma series_term_test : STATEMENT.
Proof.
  intros f a N c C H. reduce_eta. apply test_zero. intros [l L]%(summable_anywhere _ _ N).
  destruct (L (c / 2)) as [n K]; [lra|]. pose proof (K n (le_n _)).
  specialize (K _ (le_S _ _ (le_n _))).
  pose proof (from_start (fun k => Rabs (f k) >= c) N H n). unfold R_dist in *. simpl in *.
  split_Rabs; lra.
Qed.
Lemma series_unbounded : STATEMENT.
Proof.
  intros f a N c C One P H. reduce_eta. apply test_zero. intros [l L].
  destruct (L 1 Rlt_0_1) as [m K], (ln_unbounded c (Rabs l + 1 + C) N P) as (M & ? & U).
  destruct (beyond (M + 1 - a)) as [n B]. specialize (B (n + m)%nat ltac:(lia)).
  specialize (K (n + m)%nat ltac:(lia)). specialize (U (a + INR (n + m) - 1) ltac:(lra)).
  assert (Rabs (partial f a (n + m)) >= c * ln (a + INR (n + m) - 1) - C).
  { apply (at_partial (fun k s => Rabs s >= c * ln k - C) f N); [apply H | lra]. }
  unfold R_dist in K. split_Rabs; lra.
Qed.

Lemma exponential_series : STATEMENT.
Proof.
  intro x. apply converges_to, (CV_shift _ 1). eapply Un_cv_ext, E1_cvg. intro n. unfold E1.
  rewrite Nat.add_1_r. induction n; cbn [sum_f_R0]; rewrite ?IHn; cbn [joined];
    rewrite !Rplus_0_l, !power_nat, !factorial_fact; unfold Rdiv; ring.
Qed.
