from .arithmetic.balls import precision as precision
from .arithmetic.compiled import compile_ball as compile_ball, to_ball as to_ball
from .arithmetic.series import NotSmooth as NotSmooth
from .arrays.array_function import compile_array as compile_array
from .lambdified import arguments_of as arguments_of, require_counts as require_counts
from .mean_value import enclose_between as enclose_between
from .proofs.decisions import decide as decide, decide_throughout as decide_throughout
from .proofs.monotone import monotonicity as monotonicity
from .proofs.prover import Prover as Prover, Unproved as Unproved
from .values import (
    enclose as enclose,
    evaluate as evaluate,
    evaluate_digits as evaluate_digits,
    round_decimal as round_decimal,
)
