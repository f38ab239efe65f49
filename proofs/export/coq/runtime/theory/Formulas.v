(* A model as expressions, and one generation as formulas. This follows checker/process.py. *)

Declare Scope term_scope.
Delimit Scope term_scope with term.
Bind Scope term_scope with expr.
Notation "# n" := (Num n 1) (at level 1, format "# n") : term_scope.
Infix "+" := (Bin false Add) : term_scope.
Infix "*" := (Bin false Mul) : term_scope.
Infix "/" := (Bin false Div) : term_scope.
Infix "^" := (Bin false Pow) : term_scope.
Notation "- a" := (Un Neg a) : term_scope.
Notation "a - b" := (Bin false Add a (Un Neg b)) : term_scope.
Infix "<" := (Bin false (Compare Less)) : term_scope.
Infix "<=" := (Bin false (Compare AtMost)) : term_scope.
Infix ">" := (Bin false (Compare Greater)) : term_scope.
Infix ">=" := (Bin false (Compare AtLeast)) : term_scope.
Infix "=" := (Bin false (Compare Equal)) : term_scope.
Infix "/\" := (Bin false And) : term_scope.
Infix "\/" := (Bin false Or) : term_scope.
Notation "~ a" := (Un Not a) : term_scope.

(* The fitness, the goal and feasibility name the state variables and then the parameters. The other
   terms name only the parameters. One-bit mutation has no rate. *)
Record model_syntax := Syntax {
  sizes : list expr; is_prefix : bool;
  fitness_term : expr; goal_term : expr; feasible_term : expr; rate_term : option expr;
  offspring_term : expr; tolerance_term : expr; neutral_term : expr; error_term : expr }.
Record move := Move { weight : expr; flip_counts : list expr; is_exact : bool }.

Definition add_all {A} (l : list A) (f : A -> expr) :=
  fold_right (fun a e => f a + e)%term (Num 0 1) l.
Definition multiply_all {A} (l : list A) (f : A -> expr) :=
  fold_right (fun a e => f a * e)%term (Num 1 1) l.
Definition all_of {A} (l : list A) (f : A -> expr) :=
  fold_right (fun a e => f a /\ e)%term (#0 = #0)%term l.
Definition any_of {A} (l : list A) (f : A -> expr) :=
  fold_right (fun a e => f a \/ e)%term (#0 < #0)%term l.
Definition at_least_integer (n : Z) (e : expr) : expr := e = Un Floor e /\ e >= #n.
Definition between (low e high : expr) : expr := low <= e /\ e <= high.

Section Formulas.
  Variable syntax : model_syntax.
  Let k := length (sizes syntax).
  Definition block_indices := seq 0 k.
  Definition pool_indices := seq 0 (2 * k).

  (* An obligation names the parent, an offspring, a rival, the flips by pool, an age, and then the
     parameters. *)
  Definition width := S (5 * k).
  Definition parent (j : nat) := Name j.
  Definition child (j : nat) := Name (k + j).
  Definition rival (j : nat) := Name (2 * k + j).
  Definition flips (i : nat) := Name (3 * k + i).
  Definition age := Name (5 * k).
  Definition substitute (values : list expr) := replace_names (fun d n =>
    lift d (if (n <? length values)%nat then nth n values (Num 0 1)
      else Name (width + (n - length values)))).
  Definition parameter := substitute [].
  Definition at_state (X : nat -> expr) := substitute (map X block_indices).

  Definition block_size j := parameter (nth j (sizes syntax) (Num 0 1)).
  Definition length_term := add_all block_indices block_size.
  Definition offspring_number := parameter (offspring_term syntax).
  Definition error_bound := parameter (error_term syntax).
  Definition get_count (m : move) i := at_state parent (nth i (flip_counts m) (Num 0 1)).
  Definition get_flip_total := add_all pool_indices.
  Open Scope term_scope.

  Definition parameter_conditions (samples : option expr) : expr :=
    all_of block_indices (fun j => at_least_integer 0 (block_size j)) /\
    at_least_integer 1 offspring_number /\ parameter (tolerance_term syntax) >= #0 /\
    between #0 (parameter (neutral_term syntax)) #1 /\ error_bound >= #0 /\
    match rate_term syntax with Some p => between #0 (parameter p) #1 | None =>
      length_term >= #1 end /\
    match samples with Some n => at_least_integer 1 (parameter n) | None => #0 = #0 end.
  Definition state_conditions (samples : option expr) : expr :=
    let feasible := at_state parent (feasible_term syntax) in
    let goal := at_state parent (goal_term syntax) in
    let f := at_state parent (fitness_term syntax) in
    (~ feasible \/ feasible) /\ (~ feasible \/ goal \/ ~ goal) /\
    (~ feasible \/ if samples then between (- #1) f #1 else f = f).

  Definition list_ranges X := map (fun j => between #0 (X j) (block_size j)) block_indices.
  Definition list_feasibility X := list_ranges X ++ [at_state X (feasible_term syntax)].
  Definition reachable (Y : nat -> expr) : expr :=
    match rate_term syntax, is_prefix syntax with
    | None, false => add_all block_indices (fun j => Un Abs (Y j - parent j)) = #1
    | _, _ => #0 = #0
    end.
  Definition list_mutant_conditions Y := list_feasibility Y ++ [reachable Y].

  Section Gain.
    Variable Y : nat -> expr.
    Let gain := at_state Y (fitness_term syntax) - at_state parent (fitness_term syntax).
    Let t := parameter (tolerance_term syntax).
    Let p := parameter (neutral_term syntax).
    Let d := error_bound.
    Definition accepted : expr := at_state Y (feasible_term syntax) /\
      (p = #1 /\ gain >= #2 * d - t \/ d > #0 /\ gain >= t + #2 * d \/ gain > t + #2 * d).
    Definition rejected : expr := ~ at_state Y (feasible_term syntax) \/
      p = #0 /\ gain <= t - #2 * d \/ d > #0 /\ gain <= - t - #2 * d \/ gain < - t - #2 * d.
  End Gain.

  Definition pool_size (i : nat) : expr :=
    let j := Nat.div2 i in let zeros := block_size j - parent j in
    if Nat.odd i then parent j else if is_prefix syntax then Bin false Min #1 zeros else zeros.
  Definition apply_flips (K : nat -> expr) (j : nat) : expr :=
    if is_prefix syntax then child j else parent j + K (2 * j)%nat - K (2 * j + 1)%nat.
  Definition list_flip_conditions (K : nat -> expr) : list expr :=
    let x := parent 0 in let y := child 0 in let a := K 0%nat in let b := K 1%nat in
    map (fun i => between #0 (K i) (pool_size i)) pool_indices ++
    (if rate_term syntax then []
     else [if is_prefix syntax then get_flip_total K <= #1 else get_flip_total K = #1]) ++
    if is_prefix syntax then list_ranges child ++
      [b >= #1 /\ y < x \/ b = #0 /\ a = #0 /\ y = x \/ b = #0 /\ a = #1 /\ y > x]
    else [].

  Definition count_subsets (N K : nat -> expr) := multiply_all pool_indices (fun i =>
    If (K i = #0) #1 (If (K i = #1) (N i) (If (K i = #2) (N i * (N i - #1) / #2)
      (If (K i = N i) #1 (Bin false Binomial (N i) (K i)))))).
  Definition evaluate_move (m : move) : expr :=
    let w := at_state parent (weight m) in
    if is_exact m then If (all_of pool_indices (fun i => flips i = get_count m i)) w #0
    else w * count_subsets flips (get_count m).
  Definition get_move_mean (m : move) : expr :=
    let n := get_flip_total (get_count m) in let ways := count_subsets pool_size (get_count m) in
    match option_map parameter (rate_term syntax) with
    | None => If (n = #1) (ways / length_term) #0
    | Some p =>
        if is_exact m
          then If (ways = #0) #0 (ways * p ^ n * (#1 - p) ^ (get_flip_total pool_size - n))
        else ways * p ^ n
    end.
  Definition move_conditions (m : move) : expr :=
    all_of pool_indices (fun i => at_least_integer 0 (get_count m i)) /\
      get_flip_total (get_count m) >= #1.
End Formulas.
