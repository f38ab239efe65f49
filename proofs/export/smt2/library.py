"""The functions that SMT-LIB lacks, each defined exactly, and facts that help a solver."""

import re
from collections.abc import Mapping
from itertools import combinations

_MAX_COMPARED = 12

# An entry may use those above it.
LIBRARY = {
    "ec.abs": "(define-fun ec.abs ((x Real)) Real (ite (< x 0.0) (- x) x))",
    "ec.min": "(define-fun ec.min ((x Real) (y Real)) Real (ite (< x y) x y))",
    "ec.max": "(define-fun ec.max ((x Real) (y Real)) Real (ite (< x y) y x))",
    "ec.floor": "(define-fun ec.floor ((x Real)) Real (to_real (to_int x)))",
    "ec.ceil": "(define-fun ec.ceil ((x Real)) Real (- (to_real (to_int (- x)))))",
    "ec.exp": """\
; Only the exponential function has these two properties.
(declare-fun ec.exp (Real) Real)
(assert (forall ((x Real)) (>= (ec.exp x) (+ 1.0 x))))
(assert (forall ((x Real) (y Real)) (= (ec.exp (+ x y)) (* (ec.exp x) (ec.exp y)))))""",
    "ec.pi": """\
; Only pi lies between the partial sums of the series 4 - 4/3 + 4/5 - ...
(declare-const ec.pi Real)
(assert (< 3.14159265358979 ec.pi 3.1415926535898))
(define-fun-rec ec.leibniz ((n Int)) Real
  (ite (<= n 0) 0.0 (+ (ec.leibniz (- n 1))
    (/ 4.0 (- (* 4.0 (to_real n)) 3.0)) (/ (- 4.0) (- (* 4.0 (to_real n)) 1.0)))))
(assert (forall ((n Int)) (=> (> n 0)
  (< (ec.leibniz n) ec.pi (+ (ec.leibniz n) (/ 1.0 (to_real n)))))))""",
    "ec.log": """\
(declare-fun ec.log (Real) Real)
(assert (forall ((x Real)) (=> (> x 0.0) (= (ec.exp (ec.log x)) x))))""",
    "ec.power": """\
(define-fun ec.power ((x Real) (y Real)) Real
  (ite (= x 0.0) (ite (= y 0.0) 1.0 0.0)
    (* (ite (and (< x 0.0) (not (is_int (/ y 2.0)))) (- 1.0) 1.0)
       (ec.exp (* y (ec.log (ec.abs x)))))))""",
    "ec.whole-power": """\
(define-fun-rec ec.natural-power ((x Real) (k Int)) Real
  (ite (<= k 0) 1.0 (* x (ec.natural-power x (- k 1)))))
(define-fun ec.whole-power ((x Real) (k Int)) Real
  (ite (< k 0) (/ 1.0 (ec.natural-power x (- k))) (ec.natural-power x k)))""",
    "ec.factorial": """\
(define-fun-rec ec.factorial ((n Int)) Real
  (ite (<= n 0) 1.0 (* (to_real n) (ec.factorial (- n 1)))))""",
    "ec.harmonic": """\
(define-fun-rec ec.harmonic ((n Int)) Real
  (ite (<= n 0) 0.0 (+ (/ 1.0 (to_real n)) (ec.harmonic (- n 1)))))""",
    "ec.binomial": """\
(define-fun ec.binomial ((n Int) (k Int)) Real
  (ite (<= 0 k n) (/ (ec.factorial n) (* (ec.factorial k) (ec.factorial (- n k)))) 0.0))""",
}

# Without the quantified axioms `unsat` is still right, and a solver can offer a model. That model
# may be no counterexample.
WITHOUT_AXIOMS = {name: f"(declare-fun {name} (Real) Real)" for name in ("ec.exp", "ec.log")}
WITHOUT_AXIOMS["ec.pi"] = "\n".join(LIBRARY["ec.pi"].splitlines()[1:3])


def find_used_entries(source: str, library: Mapping[str, str]) -> list[str]:
    """Return the entries that the source uses, directly or not, in order."""
    names = []
    for name in reversed(list(library)):
        if re.search(rf"{re.escape(name)}(?![\w-])", source):
            names.append(name)
            source += library[name]
    return names[::-1]


def make_exponential_facts(exponents: list[str]) -> list[str]:
    """Return bounds on exp at each of `exponents`, and its order between them."""
    facts = []
    for x in exponents:
        y = f"(ec.exp {x})"
        facts.append(f"(and (> {y} 0.0) (>= {y} (+ 1.0 {x})) (<= (* {y} (- 1.0 {x})) 1.0))")
    if "1.0" in exponents:
        facts.append("(< 2.718281828459 (ec.exp 1.0) 2.71828182846)")
    for x, y in combinations(exponents[:_MAX_COMPARED], 2):
        facts.append(f"(= (< {x} {y}) (< (ec.exp {x}) (ec.exp {y})))")
    return facts


def make_power_facts(power: str, base: str, exponent: str) -> list[str]:
    """Return the sign of a power with an integer exponent, and Bernoulli's inequality."""
    positive = f"(> {base} 0.0)"
    return [
        f"(=> {positive} (and (> {power} 0.0) (>= {power} (+ 1.0 (* {exponent} (- {base} 1.0))))))",
        f"(=> {positive} (= (> {power} 1.0) (> (* {exponent} (- {base} 1.0)) 0.0)))",
    ]
