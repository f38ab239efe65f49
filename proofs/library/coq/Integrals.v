(* Integrals of continuous functions. *)

Lemma continuous_within a b c d f :
  a <= c -> c <= d -> d <= b -> continuous_between a b f -> continuous_between c d f.
Proof.
  intros A C D [g G]. exists g. intros x X. apply G.
  rewrite between_ordered in * by lra. lra.
Qed.
Lemma integrable_antiderivative a b f :
  test (continuous_between a b f) > 0 -> exists g, is_antiderivative a b f g.
Proof. intros C%(proj1 (test_positive _)). now apply antiderivative_exists. Qed.

Lemma integral_monotone : STATEMENT.
Proof.
  intros f g a b L H [u U]%integrable_antiderivative [v V]%integrable_antiderivative.
  rewrite (integral_is _ _ _ _ U), (integral_is _ _ _ _ V). destruct L as [L| ->]; [|lra].
  destruct (mean_value a b (fun x => g x - f x) (fun x => v x - u x) L) as (x & X & E).
  - intros x X. apply (derivable_pt_lim_minus v u); auto.
  - specialize (H x). nra.
Qed.
Lemma integral_linear : STATEMENT.
Proof.
  intros f g h a b u v L H F G.
  assert (E : forall x, lies_between a b x -> h x = u * f x + v * g x).
  { intros x X. now apply H, between_ordered. }
  split.
  - apply (proj1 (test_positive _)) in F as [p P], G as [q Q]. apply test_positive.
    exists (fun x => u * p x + v * q x). intros x X. rewrite (E x X).
    destruct (P x X) as [? <-], (Q x X) as [? <-]. split; auto.
    apply (continuity_pt_plus (mult_real_fct u p) (mult_real_fct v q));
      now apply continuity_pt_scal.
  - apply integrable_antiderivative in F as [p P], G as [q Q].
    rewrite (integral_is _ _ _ _ P), (integral_is _ _ _ _ Q),
      (integral_is _ _ _ (fun x => u * p x + v * q x)); [ring|].
    intros x X. rewrite (E x X).
    apply (derivable_pt_lim_plus (mult_real_fct u p) (mult_real_fct v q));
      apply derivable_pt_lim_scal; auto.
Qed.
Lemma integral_split : STATEMENT.
Proof.
  intros f a b c L F. destruct (integrable_antiderivative _ _ _ F) as [g G].
  apply (proj1 (test_positive _)) in F.
  split; [|split]; try (apply test_positive, (continuous_within a b); auto; lra).
  rewrite !(integral_is _ _ _ g); [ring|..]; intros x X; apply G;
    rewrite between_ordered in * by lra; lra.
Qed.
Lemma integral_limit : STATEMENT.
Proof.
  intros f a N L C d q A One Q D H.
  assert (T : tends_to (fun b => integral a b f) L).
  { intros eps E. destruct (bound_decays C d q N eps) as (M & ? & B); try lra.
    exists M. intros x X. eapply Rle_lt_trans, B, X. apply H. lra. }
  split; [apply test_positive | now apply improper_integral_is]. split; eauto.
  intros b B. apply (continuous_within a (Rmax N b)); auto using Rmax_r, Rle_refl.
  apply test_positive, H, Rmax_l.
Qed.
Lemma integral_unbounded : STATEMENT.
Proof.
  intros f a N c C One P H. apply test_zero. intros (_ & l & L).
  destruct (L 1 Rlt_0_1) as [m K], (ln_unbounded c (Rabs l + 1 + C) N P) as (M & ? & U).
  specialize (K _ (Rmax_l m M)). specialize (U _ (Rmax_r m M)).
  destruct (H (Rmax m M)) as [_ B]; [pose (Rmax_r m M); lra|].
  reduce_eta. split_Rabs; lra.
Qed.
