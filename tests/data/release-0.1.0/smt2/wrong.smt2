; Written by evocert for the claim "wrong".
; sat: a counterexample exists. unsat: the claim holds, or no point is admissible.
(set-info :smt-lib-version 2.6)
(set-logic ALL)
(define-fun-rec ec.natural-power ((x Real) (k Int)) Real
  (ite (<= k 0) 1.0 (* x (ec.natural-power x (- k 1)))))
(define-fun ec.whole-power ((x Real) (k Int)) Real
  (ite (< k 0) (/ 1.0 (ec.natural-power x (- k))) (ec.natural-power x k)))
(declare-const v_n Int)
(define-fun t0 () Real (ec.whole-power 2.0 (to_int (to_real v_n))))
(define-fun t1 () Bool (ite (= 2.0 0.0) (>= (to_real v_n) 0.0) (or (> 2.0 0.0) true)))
(assert (=> (> 2.0 0.0) (and (> (ec.whole-power 2.0 (to_int (to_real v_n))) 0.0) (>= (ec.whole-power 2.0 (to_int (to_real v_n))) (+ 1.0 (* (to_real v_n) (- 2.0 1.0)))))))
(assert (=> (> 2.0 0.0) (= (> (ec.whole-power 2.0 (to_int (to_real v_n))) 1.0) (> (* (to_real v_n) (- 2.0 1.0)) 0.0))))
; assume "n >= 0"
(assert (>= (to_real v_n) 0.0))
; false or undefined: "2^n >= n^2"
(assert (not (and t1 (>= t0 (* (to_real v_n) (to_real v_n))))))
(check-sat)
