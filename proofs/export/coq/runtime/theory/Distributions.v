(* Finite sums and products, and the laws of a mean. *)

Lemma decide_spec P : reflect P (decide P).
Proof. unfold decide. now destruct excluded_middle; constructor. Qed.
Lemma decide_true P : decide P = true <-> P.
Proof. now destruct (decide_spec P). Qed.
Ltac case_tests :=
  unfold test; repeat match goal with
  | |- context [decide ?P] => destruct (decide_spec P)
  | |- context [excluded_middle ?P] => destruct (excluded_middle P)
  end.
Lemma test_range P : 0 <= test P <= 1.
Proof. case_tests; lra. Qed.
Lemma test_and P Q : test (P /\ Q) = test P * test Q.
Proof. case_tests; try tauto; lra. Qed.
Lemma to_nat_INR n : to_nat (INR n) = n.
Proof. unfold to_nat. now rewrite Int_part_INR, Nat2Z.id. Qed.
Lemma INR_to_nat x : whole x -> 0 <= x -> INR (to_nat x) = x.
Proof. intros W P. destruct (whole_nat x W P) as [n ->]. now rewrite to_nat_INR. Qed.
Lemma INR_to_nat_floor x : 0 <= x -> INR (to_nat x) = floor x.
Proof.
  intro P. unfold to_nat. rewrite INR_IZR_INZ, Z2Nat.id; auto. pose proof (floor_bounds x).
  unfold floor in *. assert (-1 < Int_part x)%Z by (apply lt_IZR; lra). lia.
Qed.

Section Sums.
  Context {A : Type}.
  Implicit Types (l : list A) (f g : A -> R).
  Lemma total_app l m f : total (l ++ m) f = total l f + total m f.
  Proof. induction l; simpl; lra. Qed.
  Lemma total_map {B} (h : B -> A) (l : list B) f : total (map h l) f = total l (fun b => f (h b)).
  Proof. induction l; simpl; lra. Qed.
  Lemma total_le l f g : (forall a, In a l -> f a <= g a) -> total l f <= total l g.
  Proof. induction l; simpl; intros; [lra | apply Rplus_le_compat; auto]. Qed.
  Lemma total_ext l f g : (forall a, In a l -> f a = g a) -> total l f = total l g.
  Proof. induction l; simpl; intros; f_equal; auto. Qed.
  Lemma total_plus l f g : total l (fun a => f a + g a) = total l f + total l g.
  Proof. induction l; simpl; lra. Qed.
  Lemma total_scale l c f : total l (fun a => c * f a) = c * total l f.
  Proof. induction l; simpl; lra. Qed.
  Lemma total_const l c : total l (fun _ => c) = INR (length l) * c.
  Proof. induction l; cbn [total length]; rewrite ?S_INR; simpl; lra. Qed.
  Lemma total_nonnegative l f : (forall a, In a l -> 0 <= f a) -> 0 <= total l f.
  Proof. intros H%total_le. rewrite total_const in H. lra. Qed.
  Lemma total_member l f a : (forall b, In b l -> 0 <= f b) -> In a l -> f a <= total l f.
  Proof.
    intros H (u & v & ->)%in_split. rewrite total_app. simpl.
    assert (0 <= total u f /\ 0 <= total v f); [|lra].
    split; apply total_nonnegative; intros; apply H, in_or_app; simpl; auto.
  Qed.
  Fixpoint product l f : R := match l with [] => 1 | a :: rest => f a * product rest f end.
  Lemma product_ext l f g : (forall a, In a l -> f a = g a) -> product l f = product l g.
  Proof. induction l; simpl; intros; f_equal; auto. Qed.
  Lemma product_test l (P : A -> Prop) :
    product l (fun a => test (P a)) = test (Forall P l).
  Proof.
    induction l; simpl; [now rewrite test_true|].
    rewrite IHl, <- test_and. apply test_iff. now rewrite Forall_cons_iff.
  Qed.
End Sums.

(* d is a probability distribution, and its outcome is in `support`. *)
Record distribution {A} (d : random A) (support : A -> Prop) : Prop := {
  mean_plus : forall f g, d (fun a => f a + g a) = d f + d g;
  mean_scale : forall c f, d (fun a => c * f a) = c * d f;
  mean_const : forall c, d (fun _ => c) = c;
  mean_le : forall f g, (forall a, support a -> f a <= g a) -> d f <= d g }.
Arguments mean_plus {A d support}. Arguments mean_scale {A d support}.
Arguments mean_const {A d support}. Arguments mean_le {A d support}.

Section Means.
  Context {A : Type} {d : random A} {support : A -> Prop} (D : distribution d support).
  Lemma mean_ext f g : (forall a, support a -> f a = g a) -> d f = d g.
  Proof. intro H. apply Rle_antisym; apply D; intros a S; rewrite H; auto; lra. Qed.
  Lemma mean_affine b c f : d (fun a => b + c * f a) = b + c * d f.
  Proof. now rewrite (mean_plus D), (mean_const D), (mean_scale D). Qed.
  Lemma mean_le_affine b c f g : (forall a, support a -> f a <= b + c * g a) -> d f <= b + c * d g.
  Proof. rewrite <- mean_affine. apply D. Qed.
  Lemma mean_ge_affine b c f g : (forall a, support a -> b + c * g a <= f a) -> b + c * d g <= d f.
  Proof. rewrite <- mean_affine. apply D. Qed.
  Lemma mean_le_const c f : (forall a, support a -> f a <= c) -> d f <= c.
  Proof. intros H%(mean_le D). now rewrite (mean_const D) in H. Qed.
  Lemma mean_ge_const c f : (forall a, support a -> c <= f a) -> c <= d f.
  Proof. intros H%(mean_le D). now rewrite (mean_const D) in H. Qed.
  Lemma mean_range f : (forall a, support a -> 0 <= f a <= 1) -> 0 <= d f <= 1.
  Proof. intro H. split; [apply mean_ge_const | apply mean_le_const]; apply H. Qed.
  Lemma mean_total {B} (l : list B) f :
    d (fun a => total l (fun b => f b a)) = total l (fun b => d (f b)).
  Proof. induction l; simpl; [apply D | now rewrite (mean_plus D), IHl]. Qed.
  Lemma distribution_weaken (Q : A -> Prop) : (forall a, support a -> Q a) -> distribution d Q.
  Proof. split; try apply D. intros. apply D. auto. Qed.
  Lemma distribution_draw {B} (k : A -> random B) Q :
    (forall a, support a -> distribution (k a) Q) -> distribution (draw d k) Q.
  Proof.
    intro K. unfold draw. split; intros.
    - rewrite <- (mean_plus D). apply mean_ext. intros. now apply K.
    - rewrite <- (mean_scale D). apply mean_ext. intros. now apply K.
    - etransitivity; [|apply (mean_const D)]. apply mean_ext. intros. now apply K.
    - apply D. intros. now apply K.
  Qed.
End Means.

Lemma distribution_pure {A} (a : A) (Q : A -> Prop) : Q a -> distribution (pure a) Q.
Proof. unfold pure. split; auto. Qed.
Lemma distribution_coin p : 0 <= p <= 1 ->
  distribution (coin p) (fun b => if b then p <> 0 else p <> 1).
Proof.
  unfold coin. split; intros; try ring. pose proof (H0 true). pose proof (H0 false).
  apply Rplus_le_compat; [destruct (Req_dec p 0) as [->|] | destruct (Req_dec p 1) as [->|]];
    try lra; apply Rmult_le_compat_l; auto; lra.
Qed.
Lemma distribution_uniform {A} (l : list A) : l <> [] -> distribution (uniform l) (fun a => In a l).
Proof.
  intro N. assert (0 < INR (length l)) by (apply lt_0_INR; destruct l; [easy | simpl; lia]).
  unfold uniform. split; intros; rewrite ?total_plus, ?total_scale, ?total_const; try (field; lra).
  apply Rmult_le_compat_r; [left; now apply Rinv_0_lt_compat | now apply total_le].
Qed.

Section Independent.
  Context {A : Type} {d : random A} {support : A -> Prop} (D : distribution d support).
  Lemma distribution_independent n :
    distribution (independent n d) (fun l => length l = n /\ Forall support l).
  Proof.
    induction n; [now apply distribution_pure|]. apply (distribution_draw D). intros a S.
    apply (distribution_draw IHn). intros l [<- F]. apply distribution_pure. auto.
  Qed.
  Lemma independent_total n f : independent n d (fun l => total l f) = INR n * d f.
  Proof.
    induction n; [cbv; ring|]. rewrite S_INR. cbn [independent]. unfold draw, pure. cbn [total].
    rewrite (mean_ext D _ (fun a => f a + INR n * d f)).
    - rewrite (mean_plus D), (mean_const D). ring.
    - intros. pose proof (distribution_independent n) as I.
      now rewrite (mean_plus I), (mean_const I), IHn.
  Qed.
  Lemma independent_product n f : independent n d (fun l => product l f) = d f ^ n.
  Proof.
    induction n; auto. cbn [independent pow]. unfold draw, pure. cbn [product].
    rewrite Rmult_comm, <- (mean_scale D). apply (mean_ext D). intros.
    rewrite (mean_scale (distribution_independent n)), IHn. ring.
  Qed.
End Independent.

(* The total variation distance of two distributions on `support` is at most `limit`. *)
Record close {A} (d e : random A) (support : A -> Prop) (limit : R) : Prop := {
  close_left : distribution d support;
  close_right : distribution e support;
  close_le : forall f, (forall a, support a -> 0 <= f a <= 1) -> d f <= limit + e f }.
Lemma close_refl {A} (d : random A) Q : distribution d Q -> close d d Q 0.
Proof. split; auto. intros. lra. Qed.
Lemma close_weaken {A} (d e : random A) Q a b : close d e Q a -> a <= b -> close d e Q b.
Proof. intros [? ? L] ?. split; auto. intros f F%L. lra. Qed.
Lemma close_draw {A B} (d e : random A) (k l : A -> random B) P Q a b :
  close d e P a -> (forall x, P x -> close (k x) (l x) Q b) ->
    close (draw d k) (draw e l) Q (a + b).
Proof.
  intros [D E L] K. split; try (eapply distribution_draw; [eassumption | apply K]).
  intros f F. unfold draw. eapply Rle_trans; [apply (mean_le_affine D b 1 _ (fun x => l x f))|].
  - intros. rewrite Rmult_1_l. now apply K.
  - enough (d (fun x => l x f) <= a + e (fun x => l x f)) by lra.
    apply L. intros x [_ X _]%K. now apply (mean_range X).
Qed.
Lemma close_probability {A} (d e : random A) Q a event :
  close d e Q a -> probability e event - a <= probability d event <= probability e event + a.
Proof.
  intros [D E L]. pose proof (L _ (fun x _ => test_range (event x))).
  specialize (L (fun x => 1 + -1 * test (event x))).
  rewrite (mean_affine D), (mean_affine E) in L. unfold probability.
  lapply L; [lra|]. intros. case_tests; lra.
Qed.
