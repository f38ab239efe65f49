(* Draws without replacement: the hypergeometric distribution. *)

Section Draws.
  Variables N K : nat.
  Hypothesis Marked : (K <= N)%nat.
  Definition draw_mass n i := choose (INR K) i * choose (INR (N - K)) (n - i) / choose (INR N) n.
  Definition draws n := weighted (draw_mass n) n.
  Let share := INR K / INR N.
  Lemma draws_start f : draws 0 f = f 0.
  Proof. unfold draws, weighted, draw_mass. simpl. field. Qed.
  Lemma choose_population n : (n <= N)%nat -> 1 <= choose (INR N) n.
  Proof. destruct (choose_natural N n) as [[]|[]]; (lia || easy). Qed.
  Lemma draws_step n f : (n < N)%nat ->
    draws (S n) f = draws n (fun k => f k + (INR K - k) / (INR N - INR n) * (f (k + 1) - f k)).
  Proof.
    intro L. pose proof (lt_INR _ _ L). pose proof (choose_population n ltac:(lia)).
    pose (pos_INR n).
    unfold draws. rewrite (weighted_step (fun k => (INR K - k) / (INR N - INR n)) (draw_mass n));
      [apply weighted_ext; intro; ring|..]; unfold draw_mass.
    - rewrite !Nat.sub_0_r. cbn [choose]. rewrite minus_INR by auto. field. lra.
    - intros i I. cbn [Nat.sub]. replace (n - i)%nat with (S (n - S i)) by lia. cbn [choose].
      rewrite !minus_INR, S_INR by auto. apply lt_INR in I. pose (pos_INR i). field. lra.
    - rewrite !Nat.sub_diag. cbn [choose]. field. lra.
  Qed.
  Lemma draws_law n : (n <= N)%nat -> expectation (up_to n) always (draws n).
  Proof.
    intro L. apply weighted_expectation.
    - intro i. pose proof (choose_population n L). unfold draw_mass.
      repeat apply Rmult_le_pos; auto using choose_nonnegative. left. apply Rinv_0_lt_compat. lra.
    - fold (draws n). induction n; [apply draws_start|]. rewrite draws_step by auto.
      etransitivity; [|apply IHn; lia]. apply weighted_ext. intro. ring.
  Qed.
  Lemma draws_mean n : (n <= N)%nat -> draws n (fun k => k) = INR n * INR K / INR N.
  Proof.
    induction n; intro L; [rewrite draws_start; simpl; lra|].
    pose proof (lt_INR n N L). pose proof (pos_INR n). set (r := INR N - INR n).
    rewrite draws_step, (finite_combination (draws_law n ltac:(lia)) (fun k => k) (fun k => k)
      (INR K / r) (1 - 1 / r) 0), IHn, S_INR; try lia; intros; unfold r; field; lra.
  Qed.
  Lemma draws_square n (M := INR n * INR K / INR N) : (n <= N)%nat -> INR N >= 2 ->
    draws n (fun k => k ^ 2) = M ^ 2 + M * (INR N - INR K) / INR N * (INR N - INR n) / (INR N - 1).
  Proof.
    subst M. intros L Two. induction n; [rewrite draws_start, !square; simpl; field; lra|].
    pose proof (lt_INR n N L). set (r := INR N - INR n).
    rewrite draws_step, (finite_combination (draws_law n ltac:(lia)) (fun k => k) (fun k => k ^ 2)
      (INR K / r) ((2 * INR K - 1) / r) (1 - 2 / r)), IHn, draws_mean, S_INR; try lia; intros;
      rewrite !square; unfold r; field; lra.
  Qed.
  Lemma share_bounds n : (n < N)%nat -> 0 <= share <= 1.
  Proof.
    intro L. pose proof (lt_INR 0 N ltac:(lia) : 0 < _). pose proof (le_INR _ _ Marked).
    pose (pos_INR K). assert (share * INR N = INR K) by (unfold share; field; lra). nra.
  Qed.
  (* An increasing function of the count is negatively correlated with the next draw. *)
  Lemma draws_increment n f g : (n < N)%nat -> (forall k, f (k + 1) = f k + g k) ->
    increasing_on_naturals g -> draws (S n) f <= draws n f + share * draws n g.
  Proof.
    intros L F G. pose proof (lt_INR _ _ L). pose proof (pos_INR n). pose proof (share_bounds n L).
    set (M := INR n * share). pose proof (floor_bounds M). pose proof (draws_law n ltac:(lia)) as D.
    destruct (whole_nat (floor M) (whole_floor M)) as [m Em].
    { enough (-1 + 1 <= floor M) by lra. apply whole_gap; auto with whole. unfold M in *. nra. }
    assert (Order : forall i j, (i <= j)%nat -> g (INR i) <= g (INR j)).
    { induction 1 as [|j]; [lra|]. rewrite S_INR. specialize (G j). lra. }
    set (r := / (INR N - INR n)). assert (0 < r) by (apply Rinv_0_lt_compat; lra).
    set (c := g (INR m) * r). rewrite draws_step by auto.
    enough (E : 0 <= c * M + - c * draws n (fun k => k) + 1 * draws n f + share * draws n g +
      -1 * draws n (fun k => f k + (INR K - k) / (INR N - INR n) * (f (k + 1) - f k))).
    { rewrite draws_mean in E by lia. unfold M, share in *. lra. }
    apply Rge_le, (expectation_linear D); auto. intros i _. rewrite F.
    assert (0 <= (INR i - M) * (g (INR i) - g (INR m))).
    { destruct (le_lt_dec i m) as [I|I]; [|red in I]; pose proof (le_INR _ _ I) as J;
        rewrite ?S_INR in J; [pose proof (Order i m I) | pose proof (Order m i ltac:(lia))]; nra. }
    replace (_ + _) with (r * ((INR i - M) * (g (INR i) - g (INR m)))); [nra|].
    unfold c, r, M, share. field. lra.
  Qed.
  Lemma draws_trials n : (n <= N)%nat -> trials (draws n) (INR n) (INR n * INR K / INR N).
  Proof.
    intro L. split; [now apply real_support, draws_law | auto using draws_mean |]. intros.
    replace (INR n * INR K / INR N) with (INR n * share) by (unfold share; lra).
    rewrite <- total_constant. apply (trials_generating draws (fun _ => share) N);
      eauto using draws_law, draws_start, share_bounds, draws_increment.
  Qed.
  Lemma draws_subsets n j : (n <= N)%nat ->
    draws n (fun k => indicator (k >= INR j)) <= choose (INR n) j * pow share j.
  Proof.
    intro L. apply (subsets_bound j _ (draws_law n L) I).
    apply (trials_subsets draws (fun _ => share) N draws_law draws_start share_bounds
      draws_increment
      (fun n j => choose (INR n) j * pow share j)); auto; intros;
      [|rewrite choose_absorb | apply constant_subsets]; simpl; lra.
  Qed.
End Draws.

Definition hypergeometric_E N K n (f : R -> R) :=
  sum 0 n (fun k => binomial K k * binomial (N - K) (n - k) / binomial N n * f k).
Lemma draw_mass_is N K n i : (K <= N)%nat -> (i <= n)%nat ->
  binomial (INR K) (INR i) * binomial (INR N - INR K) (INR n - INR i) / binomial (INR N) (INR n) =
  draw_mass N K n i.
Proof. intros. now rewrite <- !minus_INR, !binomial_choose. Qed.
Section Hypergeometric.
  Variables N K n : Z.
  Hypotheses (Marked : 0 <= K <= N) (Drawn : 0 <= n <= N).
  Lemma as_draws : exists a b c, IZR N = INR a /\ IZR K = INR b /\ IZR n = INR c /\
    (b <= a)%nat /\ (c <= a)%nat /\ hypergeometric_E N K n = draws a b c.
  Proof.
    destruct (natural_Z N ltac:(lra)) as [a A], (natural_Z K ltac:(lra)) as [b B],
      (natural_Z n ltac:(lra)) as [c C].
    assert (b <= a /\ c <= a)%nat as [] by (split; apply INR_le; lra).
    exists a, b, c. repeat split; auto. rewrite A, B, C.
    apply FunctionalExtensionality.functional_extensionality. intro f. apply sum_weighted.
    intros. now apply draw_mass_is.
  Qed.
  Ltac to_natural := destruct as_draws as (a & b & c & A & B & C & ? & ? & ->); rewrite A, B, C.
  Lemma hypergeometric_trials : trials (hypergeometric_E N K n) n (n * K / N).
  Proof. to_natural. now apply draws_trials. Qed.
  Lemma hypergeometric_square : N >= 2 -> True /\ hypergeometric_E N K n (fun k => k ^ 2) =
    (n * K / N) ^ 2 + n * K / N * (N - K) / N * (N - n) / (N - 1).
  Proof. to_natural. split; [easy | now apply draws_square]. Qed.
  Lemma hypergeometric_point (j : Z) : 0 <= j <= n ->
    hypergeometric_E N K n (fun k => indicator (k = j)) =
    binomial K j * binomial (N - K) (n - j) / binomial N n.
  Proof.
    intro J. destruct (natural_Z j ltac:(lra)) as [i Ej]. revert J. rewrite Ej. to_natural.
    intros [_ J%INR_le]. unfold draws. now rewrite weighted_mass, draw_mass_is.
  Qed.
  Lemma hypergeometric_tail (j : Z) : j >= 0 ->
    hypergeometric_E N K n (fun k => indicator (k >= j)) <= binomial n j * (K / N) ^ j.
  Proof.
    intros [i ->]%natural_Z. to_natural. rewrite power_nat, binomial_choose.
    now apply draws_subsets.
  Qed.
End Hypergeometric.
