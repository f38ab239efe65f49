(* The algorithm that a runtime theorem is about. Read this, the vocabulary and the theorem. *)

Definition decide (P : Prop) : bool := if excluded_middle P then true else false.
Definition to_nat (x : R) : nat := Z.to_nat (Int_part x).
Fixpoint total {A} (l : list A) (f : A -> R) : R :=
  match l with [] => 0 | a :: rest => f a + total rest f end.

(* A finite distribution is given by the mean of each function of its outcome. *)
Definition random (A : Type) := (A -> R) -> R.
Definition probability {A} (d : random A) (event : A -> Prop) := d (fun a => test (event a)).
Definition pure {A} (a : A) : random A := fun f => f a.
Definition coin (p : R) : random bool := fun f => p * f true + (1 - p) * f false.
Definition uniform {A} (l : list A) : random A := fun f => total l f / INR (length l).
Definition draw {A B} (d : random A) (k : A -> random B) : random B := fun f => d (fun a => k a f).
Local Notation "a <- d ; k" :=
  (draw d (fun a => k)) (at level 61, d at next level, right associativity).
Fixpoint independent {A} (n : nat) (d : random A) : random (list A) :=
  match n with O => pure [] | S m => a <- d; rest <- independent m d; pure (a :: rest) end.

Definition bits := list bool.
Definition size (x : bits) : R := INR (length x).
Definition ones (x : bits) : R := total x (fun b => if b then 1 else 0).
Fixpoint leading_ones (x : bits) : R := match x with true :: y => 1 + leading_ones y | _ => 0 end.
Definition take (n : R) (x : bits) : bits := firstn (to_nat n) x.
Definition drop (n : R) (x : bits) : bits := skipn (to_nat n) x.
Fixpoint all_strings (n : nat) : list bits :=
  match n with
  | O => [[]]
  | S m => map (cons true) (all_strings m) ++ map (cons false) (all_strings m)
  end.
Fixpoint flip (x mask : bits) : bits :=
  match x, mask with b :: y, m :: rest => xorb b m :: flip y rest | _, _ => [] end.

Inductive mutation_operator := Standard_bit (rate : R) | One_bit.
Definition mask_probability (operator : mutation_operator) (mask : bits) : R :=
  match operator with
  | Standard_bit rate => fold_right (fun (b : bool) p => (if b then rate else 1 - rate) * p) 1 mask
  | One_bit => test (ones mask = 1) / size mask
  end.
Definition random_mask (operator : mutation_operator) (n : nat) : random bits :=
  fun f => total (all_strings n) (fun mask => mask_probability operator mask * f mask).

(* A history has an entry for each generation, the latest first: its parent, and then its feasible
   offspring. An estimator gets the history, an index into its first entry, and that string's
   fitness. An adversary chooses the estimation error from the first two. *)
Definition history := list (list bits).
Definition estimator := history -> nat -> R -> random R.
Definition exact_estimate : estimator := fun _ _ value => pure value.
Definition adversarial_estimate (adversary : history -> nat -> R) : estimator :=
  fun past i value => pure (value + adversary past i).
Definition errs_below (error : R) (adversary : history -> nat -> R) : Prop :=
  forall past i, Rabs (adversary past i) < error \/ adversary past i = 0.
Definition sampled_estimate (samples : R) : estimator := fun _ _ value =>
  signs <- independent (to_nat samples) (coin ((1 + value) / 2));
  pure (total signs (fun b => if b then 1 else -1) / samples).

Record model := {
  string_length : R; fitness : bits -> R; goal : bits -> Prop; feasible : bits -> Prop;
  mutation : mutation_operator; offspring : R; tolerance : R; neutral : R }.
Definition well_formed (M : model) : Prop :=
  whole (offspring M) /\ 1 <= offspring M /\ 0 <= tolerance M /\ 0 <= neutral M <= 1 /\
  match mutation M with Standard_bit rate => 0 <= rate <= 1 | One_bit => 1 <= string_length M end.

Section Run.
  Variables (M : model) (estimate : estimator).

  Fixpoint estimate_each (past : history) (i : nat) (l : list bits) : random (list (bits * R)) :=
    match l with
    | [] => pure []
    | y :: rest =>
        e <- estimate past i (fitness M y); es <- estimate_each past (S i) rest; pure ((y, e) :: es)
    end.
  Definition acceptance_probability (gain : R) : R :=
    if decide (gain > tolerance M) then 1
    else if decide (gain >= - tolerance M) then neutral M else 0.
  Definition select (parent : bits) (parent_estimate : R) (rated : list (bits * R)) : random bits :=
    match rated with
    | [] => pure parent
    | _ =>
        best <- uniform (filter (fun a => forallb (fun b => decide (snd b <= snd a)) rated) rated);
        accepted <- coin (acceptance_probability (snd best - parent_estimate));
        pure (if accepted then fst best else parent)
    end.
  Definition generation (state : history * bits) : random (history * bits) :=
    let parent := snd state in
    masks <- independent (to_nat (offspring M)) (random_mask (mutation M) (length parent));
    let children := filter (fun y => decide (feasible M y)) (map (flip parent) masks) in
    let past := (parent :: children) :: fst state in
    parent_estimate <- estimate past 0%nat (fitness M parent);
    rated <- estimate_each past 1%nat children;
    survivor <- select parent parent_estimate rated;
    pure (past, survivor).
  (* The parents of generations 0 to n. The run goes on after it has reached the goal. *)
  Fixpoint parents (n : nat) (state : history * bits) : random (list bits) :=
    match n with
    | O => pure [snd state]
    | S m => next <- generation state; later <- parents m next; pure (snd state :: later)
    end.

  Variable start : bits.
  (* Pr(T > N), where T is the first generation whose parent meets the goal. *)
  Definition tail_probability (N : R) : R :=
    if decide (N < 0) then 1
    else probability (parents (to_nat N) ([], start)) (Forall (fun x => ~ goal M x)).
  (* Pr(condition, N) *)
  Definition state_probability (condition : bits -> Prop) (N : R) : R :=
    probability (parents (to_nat N) ([], start)) (fun l => condition (last l [])).
  (* E(T) is the sum of Pr(T > k) over k = 0, 1, ..., and may be infinite. *)
  Definition expected_time_at_most (B : R) : Prop :=
    forall K : nat, total (seq 0 K) (fun k => tail_probability (INR k)) <= B.
  Definition expected_time_at_least (B : R) : Prop := forall C, expected_time_at_most C -> B <= C.
End Run.
