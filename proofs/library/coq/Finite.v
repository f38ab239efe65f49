(* Maxima, and the probability mass function of a Poisson binomial distribution. *)

Lemma how_many_Z (a b : Z) : a <= b + 1 -> exists n, how_many a b = n /\ b - a + 1 = INR n.
Proof.
  intro. destruct (whole_nat (b - a + 1)) as [n E]; [unfold Rminus; auto with whole | lra |].
  eauto using how_many_nat.
Qed.
Lemma maximum_attained f (a b : Z) : a <= b ->
  (forall k : Z, a <= k <= b -> f (IZR k) <= maximum a b f) /\
  forall P : R -> Prop, (forall k : Z, a <= k <= b -> P (f (IZR k))) -> P (maximum a b f).
Proof.
  intro L. unfold maximum. destruct (how_many_Z a b) as (n & -> & E); [lra|]. split.
  - apply (every_index a b n (fun k => f k <= _) (whole_IZR a) E). clear E.
    induction n; intros i I; [lia|]. cbn [joined]. inversion I; [apply Rmax_r|].
    eapply Rle_trans, Rmax_l. auto.
  - intros P H. assert (A : P (f a)) by (apply H; lra).
    rewrite <- (every_index a b n (fun k => P (f k)) (whole_IZR a) E) in H. clear E.
    induction n; cbn [joined]; auto. apply Rmax_case; auto.
Qed.
Lemma maximum_upper_bound : STATEMENT.
Proof. intros f a b j H. apply (maximum_attained f a b); lra. Qed.
Lemma maximum_least : STATEMENT.
Proof. intros f a b B L H. now apply (proj2 (maximum_attained f a b L) (fun x => x <= B)). Qed.
Lemma maximum_least_strict : STATEMENT.
Proof. intros f a b B L H. now apply (proj2 (maximum_attained f a b L) (fun x => x < B)). Qed.

Lemma successes_base : STATEMENT.
Proof.
  intros p k. unfold successes. rewrite (how_many_nat 1 0 0) by (simpl; lra). simpl.
  unfold when, test. destruct excluded_middle, Req_EM_T; lra.
Qed.
Lemma successes_step : STATEMENT.
Proof.
  intros p k n L. destruct (how_many_Z 1 (n - 1)) as (m & M & E); rewrite minus_IZR in *; [lra|].
  unfold successes. rewrite M, (how_many_nat 1 n (S m)) by (rewrite S_INR; lra).
  cbn [success_mass]. now replace (1 + INR m) with (IZR n) by lra.
Qed.
