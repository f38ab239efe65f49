(* The library's lemmas on the hypergeometric distribution. *)

Lemma hypergeometric_linear : STATEMENT.
Proof.
  intros f1 f2 f3 f4 N K n u0 u1 u2 u3 u4 H0 H1 H2.
  pose proof (hypergeometric_trials N K n H0 H1) as T.
  eassert (L : _) by (apply (expectation_linear (trials_law _ _ _ T) u0 u1 u2 u3 u4 f1 f2 f3 f4);
    [easy..| on_naturals H2]).
  guards.
Qed.

Lemma hypergeometric_mean : STATEMENT.
Proof.
  intros N K n H0 H1 H2. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (trials_mean _ _ _ T).
Qed.

Lemma hypergeometric_second_moment : STATEMENT.
Proof.
  intros N K n H0 H1 H2.
  conclude (hypergeometric_square N K n H0 H1 H2).
Qed.

Lemma hypergeometric_generating_bound : STATEMENT.
Proof.
  intros N K n z H0 H1 H2 H3. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (generating_bound T z).
Qed.

Lemma hypergeometric_mass : STATEMENT.
Proof.
  intros N K n j H0 H1 H2.
  conclude (hypergeometric_point N K n H0 H1 j).
Qed.

Lemma hypergeometric_markov : STATEMENT.
Proof.
  intros N K n t H0 H1 H2 H3. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (markov (trials_law _ _ _ T) _ (trials_mean _ _ _ T) t).
Qed.

Lemma hypergeometric_chebyshev : STATEMENT.
Proof.
  intros N K n d H0 H1 H2 H3. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (chebyshev (trials_law _ _ _ T) _ _ (trials_mean _ _ _ T) d (hypergeometric_square N K n
    H0 H1 H2)).
Qed.

Lemma hypergeometric_cantelli_upper : STATEMENT.
Proof.
  intros N K n d t H0 H1 H2 H3 T0. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (cantelli_upper (trials_law _ _ _ T) _ _ (trials_mean _ _ _ T) d t
    (hypergeometric_square N K n
    H0 H1 H2)).
Qed.

Lemma hypergeometric_cantelli_lower : STATEMENT.
Proof.
  intros N K n d t H0 H1 H2 H3 T0. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (cantelli_lower (trials_law _ _ _ T) _ _ (trials_mean _ _ _ T) d t
    (hypergeometric_square N K n
    H0 H1 H2)).
Qed.

Lemma hypergeometric_chernoff_upper : STATEMENT.
Proof.
  intros N K n t d m H0 H1 H2 H3 H4 H5. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (chernoff_upper (trials_law _ _ _ T) _ (trials_mean _ _ _ T) (trials_poisson T) t d m).
Qed.

Lemma hypergeometric_chernoff_upper_strong : STATEMENT.
Proof.
  intros N K n t d m H0 H1 H2 H3 H4 H5. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (chernoff_upper_strong (trials_law _ _ _ T) _ (trials_poisson T) t d m).
Qed.

Lemma hypergeometric_chernoff_lower : STATEMENT.
Proof.
  intros N K n t d m H0 H1 H2 H3 H4 H5. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (chernoff_lower (trials_law _ _ _ T) _ (trials_poisson T) t d m).
Qed.

Lemma hypergeometric_chernoff_lower_strong : STATEMENT.
Proof.
  intros N K n t d m H0 H1 H2 H3 H4 H5. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (chernoff_lower_strong (trials_law _ _ _ T) _ (trials_poisson T) t d m).
Qed.

Lemma hypergeometric_subsets : STATEMENT.
Proof.
  intros N K n j H0 H1 H2 H3.
  conclude (hypergeometric_tail N K n H0 H1 j).
Qed.

Lemma hypergeometric_hoeffding_upper : STATEMENT.
Proof.
  intros N K n t d H0 H1 H2 H3 H4. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (hoeffding_upper T t d).
Qed.

Lemma hypergeometric_hoeffding_lower : STATEMENT.
Proof.
  intros N K n t d H0 H1 H2 H3 H4. pose proof (hypergeometric_trials N K n H0 H1) as T.
  conclude (hoeffding_lower T t d).
Qed.
