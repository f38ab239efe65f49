(* The words of the claim language. To know what the theorem says, read these and the theorem.
   Every function is total in Coq, so the theorem itself states where each is defined. *)

Definition whole (x : R) : Prop := exists z : Z, x = IZR z.
Definition floor (x : R) : R := IZR (Int_part x).
Definition ceil (x : R) : R := - floor (- x).

Definition power (x y : R) : R :=
  if Rlt_dec 0 x then Rpower x y else if Req_EM_T y (floor y) then powerRZ x (Int_part y) else 0.
Definition power_defined (x y : R) : Prop := 0 < x \/ (x = 0 /\ 0 <= y) \/ (x < 0 /\ whole y).

(* f a, f (a + 1), ..., f (a + n - 1), joined by op. *)
Fixpoint joined (op : R -> R -> R) (empty : R) (f : R -> R) (a : R) (n : nat) : R :=
  match n with O => empty | S m => op (joined op empty f a m) (f (a + INR m)) end.
Definition how_many (a b : R) : nat := Z.to_nat (Int_part (b - a + 1)).
Definition sum (a b : R) (f : R -> R) : R := joined Rplus 0 f a (how_many a b).
Definition prod (a b : R) (f : R -> R) : R := joined Rmult 1 f a (how_many a b).
Definition harmonic (n : R) : R := sum 1 n (fun k => 1 / k).
Definition factorial (n : R) : R := prod 1 n (fun k => k).
Definition binomial (n k : R) : R :=
  if Rle_dec 0 k then if Rle_dec k n then factorial n / (factorial k * factorial (n - k)) else 0
  else 0.

(* Inside a term, a condition is a number: 1 if it is true, and 0 if it is false. *)
Definition excluded_middle (P : Prop) : {P} + {~ P} :=
  match ClassicalDedekindReals.sig_not_dec P with
  | left H => left (Classical_Prop.NNPP P H) | right H => right H
  end.
Definition test (P : Prop) : R := if excluded_middle P then 1 else 0.
Definition both (c d : R) : R := test (c <> 0 /\ d <> 0).
Definition either (c d : R) : R := test (c <> 0 \/ d <> 0).
Definition negation (c : R) : R := test (c = 0).
Definition when (c a b : R) : R := if Req_EM_T c 0 then b else a.

Definition maximum (a b : R) (f : R -> R) : R := joined Rmax (f a) f a (how_many a b).

(* The probability of k successes in n independent trials, of probabilities p 1, ..., p n. *)
Fixpoint success_mass (p : R -> R) (n : nat) (k : R) : R :=
  match n with
  | O => test (k = 0)
  | S m => (1 - p (1 + INR m)) * success_mass p m k + p (1 + INR m) * success_mass p m (k - 1)
  end.
Definition successes (k n : R) (p : R -> R) : R := success_mass p (how_many 1 n) k.

(* The number that satisfies P, if exactly one does. *)
Definition the (P : R -> Prop) : R :=
  match excluded_middle (bound P /\ exists x, P x) with
  | left H => proj1_sig (completeness P (proj1 H) (proj2 H)) | right _ => 0
  end.
Definition summable (a : R) (f : R -> R) : Prop := exists l, Un_cv (joined Rplus 0 f a) l.
Definition series_sum (a : R) (f : R -> R) : R := the (Un_cv (joined Rplus 0 f a)).

Definition lies_between (a b x : R) : Prop := Rmin a b <= x <= Rmax a b.
Definition continuous_between (a b : R) (f : R -> R) : Prop :=
  exists g, forall x, lies_between a b x -> continuity_pt g x /\ g x = f x.
Definition is_antiderivative (a b : R) (f g : R -> R) : Prop :=
  forall x, lies_between a b x -> derivable_pt_lim g x (f x).
Definition integral (a b : R) (f : R -> R) : R :=
  the (fun v => exists g, is_antiderivative a b f g /\ v = g b - g a).
Definition tends_to (g : R -> R) (l : R) : Prop :=
  forall eps, 0 < eps -> exists N, forall x, N <= x -> Rabs (g x - l) < eps.
Definition improper_integrable (a : R) (f : R -> R) : Prop :=
  (forall b, a <= b -> continuous_between a b f) /\ exists l, tends_to (fun b => integral a b f) l.
Definition improper_integral (a : R) (f : R -> R) : R := the (tends_to (fun b => integral a b f)).

(* In the theorem, x ^ y is power x y, and an integer stands for the real number that it is. *)
Module Reading.
  Infix "^" := power : R_scope.
  Coercion IZR : Z >-> R.
End Reading.
