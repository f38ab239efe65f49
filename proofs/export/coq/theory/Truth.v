(* Conditions, in three-valued logic, and what a proof has to show. *)

Definition truth_at T l e := truth T (value T) (map Some l) e.
Definition is_true T l e := match truth_at T l e with Ok b => b | _ => false end.
Definition is_false T l e := match truth_at T l e with Ok b => negb b | _ => false end.
Definition is_not_true T l e := match truth_at T l e with Ok true | Stuck => false | _ => true end.
Definition is_undefined T l e := match truth_at T l e with Undefined => true | _ => false end.
Lemma named_all r l s : Forall2 (good r) l s -> named r (map Some l) s.
Proof. induction 1; now constructor. Qed.

Section Truth.
  Variables (r : point) (T : table) (l : list poly) (s : list R) (e : expr).
  Hypotheses (Sat : sat r T) (Good : Forall2 (good r) l s).
  Lemma truth_is : spec (truth_at T l e) (def s e) (reflects (val s e <> 0)).
  Proof. eapply spec_truth; eauto using spec_value, named_all. Qed.
  Ltac by_truth := generalize truth_is; destruct truth_at as [[]| |]; simpl; intuition easy.
  Lemma is_true_is : is_true T l e = true -> holds s e.
  Proof. unfold is_true, holds. by_truth. Qed.
  Lemma is_false_is : is_false T l e = true -> def s e /\ ~ val s e <> 0.
  Proof. unfold is_false. by_truth. Qed.
  Lemma is_not_true_is : is_not_true T l e = true -> ~ holds s e.
  Proof. unfold is_not_true, holds. by_truth. Qed.
  Lemma is_undefined_is : is_undefined T l e = true -> ~ def s e.
  Proof. unfold is_undefined. by_truth. Qed.
End Truth.

(* A goal: one condition holds, and the others are undefined. *)
Definition achieves s (goal : expr * list expr) :=
  holds s (fst goal) /\ Forall (fun e => ~ def s e) (snd goal).
Definition is_achieved T l (goal : expr * list expr) :=
  is_true T l (fst goal) &&& forallb (is_undefined T l) (snd goal).
Lemma is_achieved_is r T l s goal :
  sat r T -> Forall2 (good r) l s -> is_achieved T l goal = true -> achieves s goal.
Proof.
  intros S G [A B]%andb_prop. rewrite forallb_forall in B.
  split; [|apply Forall_forall]; eauto using is_true_is, is_undefined_is.
Qed.
