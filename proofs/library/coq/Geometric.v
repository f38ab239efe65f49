(* The library's lemmas on the geometric distribution. *)

Lemma geometric_linear : STATEMENT.
Proof.
  intros f1 f2 f3 f4 p u0 u1 u2 u3 u4 H0 H1 H2 H3 H4 H5.
  apply (proj1 (test_positive _)) in H2, H3, H4, H5.
  eassert (L : _) by (apply (expectation_linear (geometric_law p H0) u0 u1 u2 u3 u4 f1 f2 f3 f4);
    [easy..| on_naturals H1]).
  guards.
Qed.

Lemma geometric_mean : STATEMENT.
Proof.
  intros p H0.
  conclude (geometric_first p H0).
Qed.

Lemma geometric_second_moment : STATEMENT.
Proof.
  intros p H0.
  conclude (geometric_square p H0).
Qed.

Lemma geometric_generating_function : STATEMENT.
Proof.
  intros p z H0 H1 H2.
  conclude (geometric_power p H0 z).
Qed.

Lemma geometric_mass : STATEMENT.
Proof.
  intros j p H0 H1.
  conclude (limit_point (geometric_mass_at p) 1 j).
Qed.

Lemma geometric_summable : STATEMENT.
Proof.
  intros f p z u0 u1 u2 H0 H1 H2 H3.
  apply test_positive, (growth_summable (geometric_law p H0) f u0 u1 u2 z);
    [apply (geometric_square p H0) | now apply (geometric_power p H0) | on_naturals H3].
Qed.

Lemma geometric_markov : STATEMENT.
Proof.
  intros p t H0 H1.
  conclude (markov (geometric_law p H0) _ (geometric_first p H0) t).
Qed.

Lemma geometric_chebyshev : STATEMENT.
Proof.
  intros p d H0 H1.
  conclude (chebyshev (geometric_law p H0) _ _ (geometric_first p H0) d (geometric_square p H0)).
Qed.

Lemma geometric_cantelli_upper : STATEMENT.
Proof.
  intros p d t H0 H1 T0.
  conclude (cantelli_upper (geometric_law p H0) _ _ (geometric_first p H0) d t
    (geometric_square p H0)).
Qed.

Lemma geometric_cantelli_lower : STATEMENT.
Proof.
  intros p d t H0 H1 T0.
  conclude (cantelli_lower (geometric_law p H0) _ _ (geometric_first p H0) d t
    (geometric_square p H0)).
Qed.

Lemma geometric_tail : STATEMENT.
Proof.
  intros j p H0 H1.
  conclude (geometric_survival p H0 j).
Qed.
