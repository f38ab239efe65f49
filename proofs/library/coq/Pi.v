(* Bounds on pi, from the alternating series for pi / 4 = 2 atan (1/3) + atan (1/7). *)

Section Machin.
  Import QArith Qreals.
  Local Open Scope R_scope.
  Fixpoint rational_power (x : Q) n := match n with O => 1%Q
    | S m => (x * rational_power x m)%Q end.
  Definition machin_term n : Q :=
    let k := (2 * n + 1)%nat in
    rational_power (-1 # 1) n * ((2 # 1) * rational_power (1 # 3) k + rational_power (1 # 7) k) *
    (1 # Pos.of_succ_nat (2 * n)).
  Fixpoint machin_sum n :=
    match n with O => machin_term 0 | S m => qadd (machin_sum m) (machin_term n) end.
  Lemma machin_sum_is n : sum_f_R0 (tg_alt Machin.PI_2_3_7_tg) n = Q2R (machin_sum n).
  Proof.
    assert (P : forall x k, Q2R (rational_power x k) = pow (Q2R x) k).
    { induction k; cbn [rational_power pow]; [apply Q2R_Z | now rewrite Q2R_mult, IHk]. }
    assert (I : forall d, Q2R (1 # d) = / IZR (Zpos d)) by (intro; apply Rmult_1_l).
    assert (T : forall k, tg_alt Machin.PI_2_3_7_tg k = Q2R (machin_term k)).
    { intro. unfold machin_term, tg_alt, Machin.PI_2_3_7_tg, Ratan.Ratan_seq. cbv zeta.
      rewrite !Q2R_mult, Q2R_plus, Q2R_mult, !P, !I, !Q2R_Z, Nat.add_1_r, INR_IZR_INZ.
      cbn [Z.of_nat]. unfold Rdiv. ring. }
    induction n; cbn [sum_f_R0 machin_sum]; auto. now rewrite qadd_R, IHn, T.
  Qed.
  Lemma pi_between n a b c d : (a # b < (4 # 1) * machin_sum (S (2 * n)))%Q ->
    ((4 # 1) * machin_sum (2 * n) < c # d)%Q -> IZR a / IZR (Zpos b) < PI < IZR c / IZR (Zpos d).
  Proof.
    intros A%Qlt_Rlt B%Qlt_Rlt. rewrite Q2R_mult, Q2R_Z, <- machin_sum_is in A, B.
    pose proof (Machin.PI_2_3_7_ineq n). unfold Q2R in A, B. cbn [Qnum Qden] in A, B. lra.
  Qed.
End Machin.

Lemma pi_bounds : STATEMENT.
Proof. apply (pi_between 16); vm_compute; reflexivity. Qed.
