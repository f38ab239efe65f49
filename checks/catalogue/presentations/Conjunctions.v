(* Diochnos (2021), eq. (1). A string stands for the monotone conjunction of the variables that it
   marks. Under the distribution of assignments, each variable is true with probability p. *)

Fixpoint is_satisfied (conjunction assignment : bits) : bool :=
  match conjunction, assignment with
  | marked :: c, value :: a => implb marked value && is_satisfied c a
  | _, _ => true
  end.
Definition output (conjunction assignment : bits) : R :=
  if is_satisfied conjunction assignment then 1 else -1.
Definition assignment_probability (p : R) (assignment : bits) : R :=
  fold_right (fun (value : bool) q => (if value then p else 1 - p) * q) 1 assignment.
Definition Perf (p : R) (target hypothesis : bits) : R :=
  total (all_strings (length target))
    (fun a => assignment_probability p a * (output hypothesis a * output target a)).

(* How many variables of the hypothesis are in the target, and how many are not. *)
Definition good_variables (target hypothesis : bits) : R :=
  ones (map (fun both => fst both && snd both) (combine target hypothesis)).
Definition bad_variables (target hypothesis : bits) : R :=
  ones (map (fun both => negb (fst both) && snd both) (combine target hypothesis)).
