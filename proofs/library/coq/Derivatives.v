(* A tactic that computes derivatives. *)

Lemma derivative_equals f x d e : derivable_pt_lim f x d -> d = e -> derivable_pt_lim f x e.
Proof. now intros ? <-. Qed.
(* Solves `derivable_pt_lim (fun x => ...) x ?d`. *)
Ltac differentiate :=
  lazymatch goal with
  | |- derivable_pt_lim (fun _ => ?c) _ _ => apply (derivable_pt_lim_const c)
  | |- derivable_pt_lim (fun x => x) _ _ => apply derivable_pt_lim_id
  | |- derivable_pt_lim (fun x => sin x) _ _ => apply derivable_pt_lim_sin
  | |- derivable_pt_lim (fun x => cos x) _ _ => apply derivable_pt_lim_cos
  | |- derivable_pt_lim (fun x => @?f x + @?g x) _ _ =>
      eapply (derivable_pt_lim_plus f g); differentiate
  | |- derivable_pt_lim (fun x => @?f x - @?g x) _ _ =>
      eapply (derivable_pt_lim_minus f g); differentiate
  | |- derivable_pt_lim (fun x => @?f x * @?g x) _ _ =>
      eapply (derivable_pt_lim_mult f g); differentiate
  | |- derivable_pt_lim (fun x => @?f x / @?g x) _ _ =>
      eapply (derivable_pt_lim_div f g); [differentiate | differentiate | auto using Rgt_not_eq;
        nra]
  | |- derivable_pt_lim (fun x => pow (@?f x) ?n) _ _ =>
      eapply (derivable_pt_lim_comp f (fun y => pow y n)), derivable_pt_lim_pow; differentiate
  | |- derivable_pt_lim (fun x => exp x) _ _ => apply derivable_pt_lim_exp
  | |- derivable_pt_lim (fun x => ln (@?f x)) _ _ =>
      eapply (derivable_pt_lim_comp f ln), derivable_pt_lim_ln; [differentiate | auto; lra]
  | |- _ => eauto
  end.
Ltac by_derivative := eapply derivative_equals; [differentiate | cbv beta].
