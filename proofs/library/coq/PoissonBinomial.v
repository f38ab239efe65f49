(* The library's lemmas on the Poisson binomial distribution. *)

Lemma poisson_binomial_linear : STATEMENT.
Proof.
  intros p f1 f2 f3 f4 n u0 u1 u2 u3 u4 H0 H1 H2.
  pose proof (poisson_binomial_trials p n H0 H1) as T.
  eassert (L : _) by (apply (expectation_linear (trials_law _ _ _ T) u0 u1 u2 u3 u4 f1 f2 f3 f4);
    [easy..| on_naturals H2]).
  guards.
Qed.

Lemma poisson_binomial_mean : STATEMENT.
Proof.
  intros p n H0 H1. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (trials_mean _ _ _ T).
Qed.

Lemma poisson_binomial_second_moment : STATEMENT.
Proof.
  intros p n H0 H1.
  conclude (poisson_binomial_square p n H0 H1).
Qed.

Lemma poisson_binomial_generating_function : STATEMENT.
Proof.
  intros p n z H0 H1 H2.
  conclude (poisson_binomial_power p n H0 H1 z).
Qed.

Lemma poisson_binomial_generating_bound : STATEMENT.
Proof.
  intros p n z H0 H1 H2. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (generating_bound T z).
Qed.

Lemma poisson_binomial_none : STATEMENT.
Proof.
  intros p n H0 H1.
  conclude (poisson_binomial_extremes p n H0 H1).
Qed.

Lemma poisson_binomial_all : STATEMENT.
Proof.
  intros p n H0 H1.
  conclude (poisson_binomial_extremes p n H0 H1).
Qed.

Lemma poisson_binomial_markov : STATEMENT.
Proof.
  intros p n t H0 H1 H2. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (markov (trials_law _ _ _ T) _ (trials_mean _ _ _ T) t).
Qed.

Lemma poisson_binomial_chebyshev : STATEMENT.
Proof.
  intros p n d H0 H1 H2. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (chebyshev (trials_law _ _ _ T) _ _ (trials_mean _ _ _ T) d (poisson_binomial_square p n
    H0 H1)).
Qed.

Lemma poisson_binomial_cantelli_upper : STATEMENT.
Proof.
  intros p n d t H0 H1 H2 T0. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (cantelli_upper (trials_law _ _ _ T) _ _ (trials_mean _ _ _ T) d t
    (poisson_binomial_square p n
    H0 H1)).
Qed.

Lemma poisson_binomial_cantelli_lower : STATEMENT.
Proof.
  intros p n d t H0 H1 H2 T0. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (cantelli_lower (trials_law _ _ _ T) _ _ (trials_mean _ _ _ T) d t
    (poisson_binomial_square p n
    H0 H1)).
Qed.

Lemma poisson_binomial_chernoff_upper : STATEMENT.
Proof.
  intros p n t d m H0 H1 H2 H3 H4. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (chernoff_upper (trials_law _ _ _ T) _ (trials_mean _ _ _ T) (trials_poisson T) t d m).
Qed.

Lemma poisson_binomial_chernoff_upper_strong : STATEMENT.
Proof.
  intros p n t d m H0 H1 H2 H3 H4. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (chernoff_upper_strong (trials_law _ _ _ T) _ (trials_poisson T) t d m).
Qed.

Lemma poisson_binomial_chernoff_lower : STATEMENT.
Proof.
  intros p n t d m H0 H1 H2 H3 H4. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (chernoff_lower (trials_law _ _ _ T) _ (trials_poisson T) t d m).
Qed.

Lemma poisson_binomial_chernoff_lower_strong : STATEMENT.
Proof.
  intros p n t d m H0 H1 H2 H3 H4. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (chernoff_lower_strong (trials_law _ _ _ T) _ (trials_poisson T) t d m).
Qed.

Lemma poisson_binomial_subsets : STATEMENT.
Proof.
  intros p n j H0 H1 H2.
  conclude (poisson_binomial_tail p n H0 H1 j).
Qed.

Lemma poisson_binomial_hoeffding_upper : STATEMENT.
Proof.
  intros p n t d H0 H1 H2 H3 H4. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (hoeffding_upper T t d).
Qed.

Lemma poisson_binomial_hoeffding_lower : STATEMENT.
Proof.
  intros p n t d H0 H1 H2 H3 H4. pose proof (poisson_binomial_trials p n H0 H1) as T.
  conclude (hoeffding_lower T t d).
Qed.

Lemma poisson_binomial_increasing : STATEMENT.
Proof.
  intros p p2 f n n2 H0 H1 H2 H3 H4 H5.
  eassert (L : _) by (apply (poisson_binomial_order p p2 f n n2 1); auto;
    intros k K; [specialize (H1 k K); specialize (H4 k K) | specialize (H5 k K)]; lra).
  unfold poisson_binomial_E in L. reduce_eta. guards.
Qed.

Lemma poisson_binomial_decreasing : STATEMENT.
Proof.
  intros p p2 f n n2 H0 H1 H2 H3 H4 H5.
  eassert (L : _) by (apply (poisson_binomial_order p p2 f n n2 (-1)); auto;
    intros k K; [specialize (H1 k K); specialize (H4 k K) | specialize (H5 k K)]; lra).
  unfold poisson_binomial_E in L. reduce_eta. guards.
Qed.
