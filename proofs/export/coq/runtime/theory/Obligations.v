(* The obligations of an argument, in the order of checker/obligations.py. *)

(* `OnStart` names the state variables and then the parameters. *)
Inductive assumption := OnParameters (e : expr) | OnStart (e : expr).
Inductive quantity := ExpectedTime | TailProbability (N : expr) | StateProbability (condition N :
  expr).
Record bound := Bound { bounded : quantity; comparison_of : relation; limit : expr }.
Record theorem := MakeTheorem { premises : list assumption; bounds : list bound }.

Inductive rule := Upper | Lower | Restart (ratio period repeats : expr) | Decay (decay : expr) |
  Survival (peak : expr).
Inductive method := Monotone (m : move) (loss : expr) | Pointwise (moves : list move).
Inductive evidence := ByLemma (index : nat) | BySteps (steps : list (expr * method)).
(* `safe` names the age, the state variables and then the parameters. *)
Record argument := Argument {
  rule_of : rule; potential : expr; invariant : expr; evidence_of : evidence; safe :
    expr; is_aging : bool }.

Definition obligation := (list expr * expr)%type.
Definition impossible : obligation := ([], Num 0 1).
Definition is_upper (r : rule) := match r with Lower | Survival _ => false | _ => true end.
Definition has_direction (upper : bool) (op : relation) :=
  match op with Less | AtMost => upper | Greater | AtLeast => negb upper | _ => false end.
Definition mirror (op : relation) :=
  match op with Less => Greater | AtMost => AtLeast | Greater => Less | AtLeast => AtMost | _ =>
    op end.
Definition bounds_mean_above (b : bound) :=
  match bounded b with ExpectedTime => has_direction true (comparison_of b) | _ => false end.

Section Obligations.
  Variables (syntax : model_syntax) (samples : option expr) (lemmas : list theorem).
  Variables (assumed : list assumption) (a : argument).
  Notation parameter := (parameter syntax).
  Notation at_state := (at_state syntax).
  Notation at_parent := (at_state parent).
  Notation child := (child syntax).
  Notation rival := (rival syntax).
  Open Scope term_scope.

  Definition read_assumption (x : assumption) :=
    match x with OnParameters e => parameter e | OnStart e => at_parent e end.
  Definition on_start (show : expr) : obligation := (map read_assumption assumed, show).
  Definition on_any_parent (l : list expr) (show : expr) : obligation :=
    (map read_assumption (filter (fun x : assumption => if x then true else false) assumed) ++ l,
      show).
  Definition list_well_formedness :=
    [on_any_parent [] (parameter_conditions syntax samples);
     on_any_parent (list_ranges syntax parent) (state_conditions syntax samples)].

  Definition active := list_feasibility syntax parent ++ [~ at_parent (goal_term syntax);
    at_parent (invariant a)].
  Definition inside_term := goal_term syntax \/ invariant a.
  Definition distance_term := If (goal_term syntax) #0 (potential a).
  Let V := at_parent (potential a).
  Definition potential_condition : expr :=
    match rule_of a with
    | Upper | Lower => V >= #0
    | Restart ratio period _ => between #0 V (parameter ratio * (parameter period + #1))
    | Decay _ => V >= #1
    | Survival peak => between #0 V (parameter peak)
    end.
  Definition drift_condition (D : expr) : expr :=
    match rule_of a with
    | Upper | Restart _ _ _ => D >= #1
    | Lower | Survival _ => D <= #1
    | Decay decay => D >= parameter decay * V
    end.
  Definition side_condition (N : expr) : expr :=
    match rule_of a with
    | Upper | Lower => #0 = #0
    | Restart ratio period repeats =>
        parameter ratio >= #0 /\ at_least_integer 0 (parameter period) /\
        at_least_integer 0 (parameter repeats) /\ parameter repeats * parameter period <= N
    | Decay decay => between #0 (parameter decay) #1 /\ N >= #0
    | Survival peak => parameter peak > #0 /\ N >= #0
    end.
  Definition value_term (N : expr) : expr :=
    let V := at_parent distance_term in
    match rule_of a with
    | Upper | Lower => V
    | Restart ratio _ repeats => parameter ratio ^ parameter repeats
    | Decay decay => (#1 - parameter decay) ^ Un Floor N * V
    | Survival peak => (V - N) / parameter peak
    end.

  Definition decrease (Y : nat -> expr) : expr := V - at_state Y distance_term.
  Definition is_single : expr := offspring_number syntax = #1.
  Definition is_literal_one (e : expr) := match e with Num 1 1 => true | _ => false end.
  Definition list_step_obligations (step : expr * method) : list obligation :=
    let make l := on_any_parent (active ++ at_parent (fst step) :: l) in
    let upper := is_upper (rule_of a) in
    match snd step with
    | Pointwise moves =>
        let Y := apply_flips syntax (flips syntax) in
        let g := add_all moves (evaluate_move syntax) in
        let compare := Bin false (Compare (if upper then AtLeast else AtMost)) in
        [make (list_flip_conditions syntax (flips syntax))
           ((compare (decrease Y) g \/ rejected syntax Y) /\
             (compare #0 g \/ is_single /\ accepted syntax Y));
         make [] (all_of moves (move_conditions syntax) /\ (if upper then is_single else #0 = #0) /\
           drift_condition (offspring_number syntax *
             add_all moves (fun m => at_parent (weight m) * get_move_mean syntax m)))]
    | Monotone m loss =>
        let Y := apply_flips syntax (get_count syntax m) in
        let known := list_flip_conditions syntax (get_count syntax m) in
        let gain := at_parent (weight m) in let loss := at_parent loss in
        let can_win := at_state rival (fitness_term syntax) >=
          at_state Y (fitness_term syntax) - #2 * error_bound syntax in
        if (upper && is_exact m)%bool then
          [make (list_mutant_conditions syntax child) (decrease child >= - loss \/
            rejected syntax child);
           make known (accepted syntax Y /\ decrease Y >= gain)] ++
          (if is_literal_one (offspring_term syntax) then []
           else [make (known ++ list_mutant_conditions syntax rival ++ [can_win])
             (decrease rival >= gain)]) ++
          [make [] (move_conditions syntax m /\ loss >= #0 /\
             drift_condition ((#1 - (#1 - get_move_mean syntax m) ^ offspring_number syntax) * gain
               - loss))]
        else [impossible]
    end.
  Definition list_evidence_obligations : list obligation :=
    match evidence_of a with
    | BySteps steps =>
        on_any_parent active (any_of steps (fun step => at_parent (fst step))) ::
        flat_map list_step_obligations steps
    | ByLemma index =>
        match rule_of a, nth_error lemmas index with
        | (Upper | Restart _ _ _), Some lemma =>
            match find bounds_mean_above (bounds lemma) with
            | Some b => [on_any_parent active (all_of (premises lemma) read_assumption /\
              at_parent (limit b) <= V)]
            | None => [impossible]
            end
        | _, _ => [impossible]
        end
    end.

  Definition at_age (X : nat -> expr) (n : expr) :=
    substitute syntax ((if is_aging a then n else #0) :: map X (block_indices syntax)) (safe a).
  Definition list_safety_obligations (condition N : expr) : list obligation :=
    let age := age syntax in let feasible := list_feasibility syntax parent in
    let known := feasible ++ at_age parent age :: if is_aging a then [between #0 age (parameter N)]
      else [] in
    [on_any_parent (feasible ++ [at_parent (goal_term syntax)]) (at_age parent #0);
     on_any_parent (known ++ list_mutant_conditions syntax child) (at_age child (age + #1) \/
       rejected syntax child)] ++
    (if is_aging a then [on_any_parent known (at_age parent (age + #1))] else []) ++
    [on_any_parent known (at_parent condition)].

  Definition add_sampling_error (N value : expr) : expr :=
    match samples with
    | None => value
    | Some n =>
        let failure :=
          (offspring_number syntax + #1) * N * #2 * Un Exp (- parameter n * error_bound syntax ^ #2
          / #2) in
        if is_upper (rule_of a) then value + failure else value - failure
    end.
  Definition conclude (extra N : expr) (op : relation) (limit : expr) : obligation :=
    if has_direction (is_upper (rule_of a)) op
    then on_start (side_condition N /\ extra /\
      Bin false (Compare op) (add_sampling_error N (value_term N)) limit)
    else impossible.
  Definition list_conclusions (b : bound) : list obligation :=
    let limit := at_parent (limit b) in
    match bounded b, rule_of a with
    | ExpectedTime, (Upper | Lower) =>
      [if samples then impossible else conclude (#0 = #0) #0 (comparison_of b) limit]
    | TailProbability N, (Restart _ _ _ | Decay _ | Survival _) =>
        [conclude (#0 = #0) (at_parent N) (comparison_of b) limit]
    | StateProbability condition N, (Restart _ _ _ | Decay _) =>
        list_safety_obligations condition N ++
        [conclude (at_least_integer 0 (parameter N)) (parameter N) (mirror (comparison_of b))
          (#1 - limit)]
    | _, _ => [impossible]
    end.

  Definition list_invariant_obligations : list obligation :=
    [on_start (at_parent inside_term);
     on_any_parent (active ++ list_mutant_conditions syntax child) (at_state child inside_term \/
       rejected syntax child);
     on_any_parent active potential_condition].
  Definition list_obligations (b : bound) : list obligation :=
    list_well_formedness ++ list_invariant_obligations ++ list_evidence_obligations ++
      list_conclusions b.
End Obligations.
