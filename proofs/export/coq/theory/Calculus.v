(* Substitution and derivatives. *)

Definition raise_to p k := if natural k then raise p k else pexp (scale k (plog p)).
Definition normal k p :=
  match k with
  | KExp => pexp p | KLog => plog p | KFloor => round false p | KCeil => round true p
  | _ => of_atom (Fn k p)
  end.
Lemma good_raise_to r p u k : good r p u -> lawful u k -> good r (raise_to p k) (power u (Q2R k)).
Proof.
  intros G L. unfold raise_to. destruct (natural k) eqn:N; [derive|].
  destruct L; [|congruence]. rewrite power_pos by auto. derive.
Qed.
Lemma good_normal r k p u : good r p u -> (k = KLog -> 0 < u) -> good r (normal k p) (function k u).
Proof. intros G L. destruct k; try (now apply good_Fn); simpl; auto with good. Qed.

Section Replace.
  Variables (t : atom) (new : poly).
  Fixpoint replaceA x k :=
    if same_atom x t then raise_to new k else
    match x with
    | Var _ _ => raise_to (of_atom x) k
    | Fn KExp p => pexp (scale k (replace p))
    | Fn f p => raise_to (normal f (replace p)) k
    | Series p e a b l => raise_to (of_atom (Series p e (replace a) (replace b) (replaceL l))) k
    end
  with replaceM m : mono * list poly :=
    match m with
    | One => (One, [])
    | Times x k m =>
        let (kept, l) := replaceM m in
        if inA t x then (kept, replaceA x k :: l) else (Times x k kept, l)
    end
  with replace p :=
    match p with
    | Zero => Zero
    | Plus c m p =>
        let (kept, l) := replaceM m in add (fold_left mul l (Plus c kept Zero)) (replace p)
    end
  with replaceL l := match l with Done => Done | More p l => More (replace p) (replaceL l) end.

  (* After the replacement, a polynomial has at r the value that it had at s. *)
  Lemma good_replace r s : agree t s r -> good r new (evA s t) ->
    forall p u, good s p u -> good r (replace p) u.
  Proof.
    intros A N. pose proof good_raise_to as R. pose proof good_normal as F.
    enough (
      (forall x, okA s x -> forall k, lawful (evA s x) k ->
        good r (replaceA x k) (power (evA s x) (Q2R k))) /\
      (forall m, okM s m -> exists u v, goodM r (fst (replaceM m)) u /\ u * v = evM s m /\
        forall p w, good r p w -> good r (fold_left mul (snd (replaceM m)) p) (w * v)) /\
      (forall p, ok s p -> good r (replace p) (ev s p)) /\
      (forall l, okL s l -> okL r (replaceL l) /\ evL r (replaceL l) = evL s l)) as H
      by (intros p u [P <-]; now apply H).
    apply term_ind; cbn [replaceA replaceM replace replaceL].
    1-3: intros; destruct same_atom eqn:E; [apply same_atom_eq in E; rewrite E in *; derive|].
    - apply R; auto. simpl. rewrite (A _ E). now apply (good_of_atom r (Var _ _)).
    - destruct H0 as [P L]. specialize (H P). destruct k; try (apply R; auto; now apply F).
      simpl. rewrite power_exp. derive.
    - destruct H2 as (L & U & P), (H L) as [? B], (H0 U) as [? C], (H1 P) as [? D]. apply R; auto.
      eapply good_eq; [now apply good_of_atom|]. simpl. now rewrite B, C, D.
    - exists 1, 1. simpl. split; [derive|]. split; [|intros; calc]; ring.
    - intros x IX k m IM (X & K & M). destruct (IM M) as (u & v & U & E & V), (replaceM m).
      cbn [evM]. rewrite <- E. destruct (inA t x) eqn:I; cbn [fst snd fold_left] in *.
      + exists u, (power (evA s x) (Q2R k) * v). split; auto. split; [|intros; calc]; ring.
      + destruct (proj1 (independent t s r A) x I) as [B C]. rewrite B, C in *.
        eexists _, v. split; [derive|]. split; [ring | auto].
    - easy.
    - intros c m IM p IP [M P]. destruct (IM M) as (u & v & U & E & V), (replaceM m).
      cbn [fst snd ev] in *. calc. rewrite <- E. ring.
    - easy.
    - intros p IP l IL [P L]. destruct (IP P) as [? B], (IL L) as [? C]. simpl. now rewrite B, C.
  Qed.
End Replace.

Definition move (r : point) t v : point := fun x => if same_atom x t then v else r x.
Lemma agree_move r t v : agree t r (move r t v).
Proof. intros x E. unfold move. now rewrite E. Qed.
Lemma agree_moves r t u v : agree t (move r t u) (move r t v).
Proof. intros x E. unfold move. now rewrite E. Qed.
Lemma moved r i n v : (i = true -> whole v) -> evA (move r (Var i n) v) (Var i n) = v.
Proof.
  intro W. unfold move, same_atom. simpl. rewrite Nat.compare_refl.
  destruct i; simpl; auto using floor_whole.
Qed.
Lemma good_move r t v p u : inP t p = false -> good (move r t v) p u <-> good r p u.
Proof.
  intro I. unfold good. destruct (independent t _ _ (agree_move r t v)) as (_ & _ & H & _).
  now destruct (H p I) as [-> ->].
Qed.

Section Derivative.
  Variable n : nat.
  Let t := Var false n.
  Definition lowered k := qadd k (Qmake (-1) 1).
  (* slopeA x is the derivative of x, or of its argument if x is an exp. *)
  Fixpoint slopeA x :=
    match x with
    | Fn KLog p => mul (slope p) (inverse p)
    | Fn _ p => slope p
    | _ => int 1
    end
  with slopeM m before :=
    match m with
    | One => Zero
    | Times x k m =>
        let rest := slopeM m (merge before (Times x k One)) in
        if inA t x then
          let l := match x with Fn KExp _ => k | _ => lowered k end in
          add (mul (scale k (settle (merge before (times x l m)))) (slopeA x)) rest
        else rest
    end
  with slope p :=
    match p with Zero => Zero | Plus c m p => add (scale c (slopeM m One)) (slope p) end.
  Fixpoint smoothA x :=
    match x with Fn (KExp | KLog | KHold) p => smooth p | _ => same_atom x t end
  with smoothM m :=
    match m with
    | One => true
    | Times x k m =>
        (negb (inA t x) ||| (smoothA x &&& implb (natural k) (natural (lowered k)))) &&& smoothM m
    end
  with smooth p := match p with Zero => true | Plus _ m p => smoothM m &&& smooth p end.

  Variables (r : point) (v : R).
  Let s := move r t v.
  Let has_slope (f : point -> R) d := derivable_pt_lim (fun w => f (move r t w)) v d.

  Lemma slope_of_factor x k d :
    okA s x -> lawful (evA s x) k -> implb (natural k) (natural (lowered k)) = true ->
    has_slope (fun r => evA r x) (match x with Fn KExp _ => evA s x | _ => 1 end * d) ->
    let l := match x with Fn KExp _ => k | _ => lowered k end in
    lawful (evA s x) l /\
    has_slope (fun r => power (evA r x) (Q2R k)) (Q2R k * power (evA s x) (Q2R l) * d).
  Proof.
    intros X K N D.
    assert (lawful (evA s x) (lowered k)) by (destruct K as [|K]; [left | right; rewrite K in N];
      auto).
    assert (L : Q2R (lowered k) = Q2R k - 1) by (unfold lowered; now rewrite qadd_R, Q2R_Z).
    split; [now destruct x as [|[]|]|].
    refine (eq_ind _ _ (derivable_pt_lim_comp _ _ _ _ _ D (power_slope _ _ K)) _ _).
    destruct x as [|[]|]; rewrite ?L; try ring. simpl.
    rewrite !power_exp, <- (Rmult_assoc (_ * _)), (Rmult_assoc (Q2R k)), <- exp_plus. do 3 f_equal.
    ring.
  Qed.

  Lemma good_slope p : smooth p = true -> ok s p ->
    exists d, good s (slope p) d /\ has_slope (fun r => ev r p) d.
  Proof.
    revert p. apply (poly_i
      (fun x => smoothA x = true -> okA s x -> exists d, good s (slopeA x) d /\
        has_slope (fun r => evA r x) (match x with Fn KExp _ => evA s x | _ => 1 end * d))
      (fun m => smoothM m = true -> okM s m -> exists d, has_slope (fun r => evM r m) d /\
        forall b u, goodM s b u -> good s (slopeM m b) (u * d))
      (fun p => smooth p = true -> ok s p ->
        exists d, good s (slope p) d /\ has_slope (fun r => ev r p) d)
      (fun _ => True)); try easy.
    - intros i j [= -> ->]%same_atom_eq _. exists 1. split; [apply good_int|]. rewrite Rmult_1_l.
      apply (derivable_pt_lim_ext id);
        [intro; symmetry; now apply moved | apply derivable_pt_lim_id].
    - intros k p IH S [P L].
      destruct k; try discriminate; try specialize (L eq_refl); destruct (IH S P) as (d & G & D);
        cbn [slopeA]; eexists; (split; [derive|]).
      + apply (derivable_pt_lim_comp _ exp _ _ _ D), derivable_pt_lim_exp.
      + rewrite Rmult_1_l, Rmult_comm. apply (derivable_pt_lim_comp _ ln _ _ _ D).
        now apply derivable_pt_lim_ln.
      + now rewrite Rmult_1_l.
    - exists 0. split; [apply (derivable_pt_lim_const 1)|]. intros. now rewrite Rmult_0_r.
    - intros x IX k m IM S (X & K & M). cbn [smoothM slopeM] in *. apply andb_prop in S as [S T].
      destruct (IM T M) as (e & E & F). destruct (inA t x) eqn:I; cbn [negb] in S.
      + apply andb_prop in S as [S N]. destruct (IX S X) as (d & G & D).
        destruct (slope_of_factor x k d X K N D) as [L P]. eexists.
        split; [apply (derivable_pt_lim_mult _ _ _ _ _ P E)|]. intros. calc. fold s. ring.
      + exists (power (evA s x) (Q2R k) * e). split; [|intros; calc; ring].
        eapply derivable_pt_lim_ext; [|apply derivable_pt_lim_scal, E]. intro w. simpl.
        now destruct (proj1 (independent t _ _ (agree_moves r t w v)) x I) as [-> _].
    - exists 0. split; [easy | apply (derivable_pt_lim_const 0)].
    - intros c m IM p IP [S T]%andb_prop [M P].
      destruct (IM S M) as (d & D & G), (IP T P) as (e & F & E). exists (Q2R c * d + e).
      split; [cbn [slope]; calc; ring|].
      apply (derivable_pt_lim_plus _ _ _ _ _ (derivable_pt_lim_scal _ (Q2R c) _ _ D) E).
  Qed.
End Derivative.
