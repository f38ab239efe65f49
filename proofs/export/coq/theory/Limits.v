(* The facts about conditions, limits and integrals that the rules and the library rest on. *)

Lemma test_true (P : Prop) : P -> test P = 1.
Proof. unfold test. now destruct excluded_middle. Qed.
Lemma test_false (P : Prop) : ~ P -> test P = 0.
Proof. unfold test. now destruct excluded_middle. Qed.
Lemma test_nonzero P : test P <> 0 <-> P.
Proof. unfold test. destruct excluded_middle; split; (tauto || lra). Qed.
Lemma test_positive P : test P > 0 <-> P.
Proof. unfold test. destruct excluded_middle; split; (tauto || lra). Qed.
Lemma test_zero P : test P = 0 <-> ~ P.
Proof. unfold test. destruct excluded_middle; split; (tauto || lra). Qed.
Lemma test_iff P Q : (P <-> Q) -> test P = test Q.
Proof. unfold test. destruct (excluded_middle P), (excluded_middle Q); tauto. Qed.
Lemma when_true c a b : c <> 0 -> when c a b = a.
Proof. unfold when. now destruct Req_EM_T. Qed.
Lemma when_false c a b : c = 0 -> when c a b = b.
Proof. unfold when. now destruct Req_EM_T. Qed.

Lemma the_is (P : R -> Prop) x : P x -> (forall y, P y -> y = x) -> the P = x.
Proof.
  intros X U. assert (B : is_upper_bound P x) by (intros y ->%U; lra).
  unfold the. destruct excluded_middle as [H|[]]; [|split; now exists x].
  destruct completeness as (m & L & M). apply Rle_antisym; simpl; auto.
Qed.
Lemma series_sum_is a f l : Un_cv (joined Rplus 0 f a) l -> series_sum a f = l.
Proof. intro L. apply the_is; eauto using UL_sequence. Qed.
Lemma improper_integral_is a f l :
  tends_to (fun b => integral a b f) l -> improper_integral a f = l.
Proof.
  intro L. apply the_is; auto. intros m M. apply cond_eq. intros eps E.
  destruct (L (eps / 2)) as [x X], (M (eps / 2)) as [y Y]; try lra.
  specialize (X _ (Rmax_l x y)). specialize (Y _ (Rmax_r x y)).
  apply Rabs_def2 in X, Y. apply Rabs_def1; lra.
Qed.

Lemma between_ordered a b x : a <= b -> lies_between a b x <-> a <= x <= b.
Proof. intro. unfold lies_between. now rewrite Rmin_left, Rmax_right. Qed.
Lemma between_swap a b x : lies_between a b x -> lies_between b a x.
Proof. unfold lies_between. now rewrite Rmin_comm, Rmax_comm. Qed.
Lemma mean_value a b f g : a < b -> is_antiderivative a b f g ->
  exists x, a < x < b /\ g b - g a = f x * (b - a).
Proof.
  intros L G. destruct (MVT_cor2 g f a b L) as (x & E & X); eauto.
  intros x X. apply G, between_ordered; lra.
Qed.
Lemma integral_is a b f g : is_antiderivative a b f g -> integral a b f = g b - g a.
Proof.
  intro G. apply the_is; eauto. intros v (h & H & ->).
  assert (D : is_antiderivative a b (fun x => f x - f x) (fun x => g x - h x)).
  { intros x X. apply (derivable_pt_lim_minus g h); auto. }
  destruct (Rtotal_order a b) as [L|[->|L]]; [|lra|].
  - destruct (mean_value _ _ _ _ L D) as (x & _ & E). lra.
  - destruct (mean_value _ _ _ _ L (fun x X => D x (between_swap _ _ _ X))) as (x & _ & E). lra.
Qed.
Lemma antiderivative_exists a b f : continuous_between a b f -> exists g, is_antiderivative a b f g.
Proof.
  intros [h H]. destruct (@RiemannInt_P30 h _ _ (Rminmax a b)) as (g & G & _); [apply H|].
  exists g. intros x X. destruct (G x X) as [D E], (H x X) as [_ <-].
  now apply (derive_pt_eq_1 _ _ _ D).
Qed.
Lemma continuous_swap a b f : continuous_between a b f -> continuous_between b a f.
Proof. intros [g G]. exists g. auto using between_swap. Qed.
Lemma integral_swap a b f : continuous_between a b f -> integral b a f = - integral a b f.
Proof.
  intros [g G]%antiderivative_exists.
  rewrite (integral_is a b f g G), (integral_is b a f g); [ring|].
  intros x X. now apply G, between_swap.
Qed.

Lemma every_index a b n (D : R -> Prop) : whole a -> b - a + 1 = INR n ->
  (forall i, (i < n)%nat -> D (a + INR i)) <-> (forall k : Z, a <= IZR k <= b -> D (IZR k)).
Proof.
  intros [z ->] E. rewrite INR_IZR_INZ in E.
  replace b with (IZR (z + Z.of_nat n - 1)) by (rewrite minus_IZR, plus_IZR; lra).
  split; intros H k K.
  - destruct K as [L%le_IZR U%le_IZR]. replace k with (z + Z.of_nat (Z.to_nat (k - z)))%Z by lia.
    rewrite plus_IZR, <- INR_IZR_INZ. apply H. lia.
  - rewrite INR_IZR_INZ, <- plus_IZR. apply H. split; apply IZR_le; lia.
Qed.
Lemma joined_both f a n :
  joined both 1 f a n = test (forall i, (i < n)%nat -> f (a + INR i) <> 0).
Proof.
  induction n as [|n IH]; cbn [joined]; [now rewrite test_true|]. rewrite IH. apply test_iff.
  rewrite test_nonzero. split; [intros [A B] i I; inversion I|]; auto.
Qed.

(* A library lemma's statement has `fun k => f k` for each sequence f. *)
Ltac reduce_eta :=
  repeat match goal with f : R -> R |- _ => progress change (fun k : R => f k) with f in * end.

Lemma factorial_fact n : factorial (INR n) = INR (fact n).
Proof.
  unfold factorial, prod. rewrite (how_many_nat _ _ n) by ring. induction n; auto.
  cbn [joined]. rewrite IHn, fact_simpl, mult_INR, S_INR. ring.
Qed.
