(* The library's lemmas on the Poisson distribution. *)

Lemma poisson_linear : STATEMENT.
Proof.
  intros f1 f2 f3 f4 c u0 u1 u2 u3 u4 H0 H1 H2 H3 H4 H5.
  apply (proj1 (test_positive _)) in H2, H3, H4, H5.
  eassert (L : _) by (apply (expectation_linear (poisson_law c H0) u0 u1 u2 u3 u4 f1 f2 f3 f4);
    [easy..| on_naturals H1]).
  guards.
Qed.

Lemma poisson_mean : STATEMENT.
Proof.
  intros c H0.
  conclude (poisson_first c H0).
Qed.

Lemma poisson_second_moment : STATEMENT.
Proof.
  intros c H0.
  conclude (poisson_square c H0).
Qed.

Lemma poisson_generating_function : STATEMENT.
Proof.
  intros c z H0 H1.
  conclude (poisson_power c z).
Qed.

Lemma poisson_mass : STATEMENT.
Proof.
  intros j c H0 H1.
  conclude (limit_point (poisson_mass_at c) 0 j).
Qed.

Lemma poisson_summable : STATEMENT.
Proof.
  intros f c z u0 u1 u2 H0 H1 H2.
  apply test_positive, (growth_summable (poisson_law c H0) f u0 u1 u2 z);
    [apply (poisson_square c H0) | now apply (poisson_power c) | on_naturals H2].
Qed.

Lemma poisson_markov : STATEMENT.
Proof.
  intros c t H0 H1.
  conclude (markov (poisson_law c H0) _ (poisson_first c H0) t).
Qed.

Lemma poisson_chebyshev : STATEMENT.
Proof.
  intros c d H0 H1.
  conclude (chebyshev (poisson_law c H0) _ _ (poisson_first c H0) d (poisson_square c H0)).
Qed.

Lemma poisson_cantelli_upper : STATEMENT.
Proof.
  intros c d t H0 H1 T0.
  conclude (cantelli_upper (poisson_law c H0) _ _ (poisson_first c H0) d t
    (poisson_square c H0)).
Qed.

Lemma poisson_cantelli_lower : STATEMENT.
Proof.
  intros c d t H0 H1 T0.
  conclude (cantelli_lower (poisson_law c H0) _ _ (poisson_first c H0) d t
    (poisson_square c H0)).
Qed.

Lemma poisson_chernoff_upper : STATEMENT.
Proof.
  intros c t d m H0 H1 H2 H3.
  conclude (chernoff_upper (poisson_law c H0) _ (poisson_first c H0) (poisson_exponential c) t d m).
Qed.

Lemma poisson_chernoff_upper_strong : STATEMENT.
Proof.
  intros c t d m H0 H1 H2 H3.
  conclude (chernoff_upper_strong (poisson_law c H0) _ (poisson_exponential c) t d m).
Qed.

Lemma poisson_chernoff_lower : STATEMENT.
Proof.
  intros c t d m H0 H1 H2 H3.
  conclude (chernoff_lower (poisson_law c H0) _ (poisson_exponential c) t d m).
Qed.

Lemma poisson_chernoff_lower_strong : STATEMENT.
Proof.
  intros c t d m H0 H1 H2 H3.
  conclude (chernoff_lower_strong (poisson_law c H0) _ (poisson_exponential c) t d m).
Qed.

Lemma poisson_subsets : STATEMENT.
Proof.
  intros j c H0 H1.
  conclude (poisson_tail c H0 j).
Qed.
