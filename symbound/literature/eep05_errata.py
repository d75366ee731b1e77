"""Where the printed EEP05 is false, unproved or open to a false reading."""

import sympy as sp

from symbound.theory.source import Erratum

UNIFORM_IS_NOT_POINTWISE = Erratum(
    "uniform-is-not-pointwise",
    printed="uniform stability is an upper bound on pointwise stability (page 59).",
    correction=(
        "Definition 5 removes a point and Definition 3 replaces one, so the bound is `2*beta`."
    ),
    counterexample=(
        "with `m = 2` and 10 equally likely points, let each training point move the loss from 1/2 "
        "down by 1/4 at itself and up by 1/4 elsewhere. The uniform constant is 1/4; the pointwise "
        "one is 9/20."
    ),
    _change="",
)


BASE_STABLE_IN_LOSS = Erratum(
    "base-stable-in-loss",
    printed="Theorems 16 and 17 take the base's stability in the loss that they bound (page 70).",
    correction=(
        "As read, they are false. Their proofs need the stability of its predictions, which is "
        "evidently what Proposition 4.4 means by the l1 loss."
    ),
    counterexample=(
        "with label 0 and the absolute loss, a base predicts -1 at its own points and +1 "
        "elsewhere, so its loss never changes. For a continuous distribution and `p = m/2`, the "
        "training gap tends to 1 as `T` grows. At `m = 100` and `delta = 0.1`, eq. 24 gives 0.448."
    ),
    _change="the base learner must be stable in its predictions, not in the loss",
)


def loss_bound_for_range(printed: sp.Expr) -> Erratum:
    return Erratum(
        "loss-bound-for-range",
        printed=(
            "`B*M` in the last term of eq. 25 and 26, from `rho <= B*M/T` (page 70). The proof "
            "takes `M`, the bound on the loss, to bound the predictions too."
        ),
        correction=(
            "One member moves the average by up to `W/T`, where `W` is the width of the range of "
            "the predictions. The printed bounds are proved only for `W <= M`."
        ),
        counterexample=(
            "take label 1, the absolute loss capped at 1, a continuous distribution, and 10000 for "
            "each of `m`, `p` and `T`. With probability `1/10^9` a member predicts `T` at its own "
            "points; all other predictions are 0. So `gamma = 1/10^5`, and the gap is 1 whenever "
            "exactly one member does so. That has probability above `delta = 5/10^6`, at which "
            "eq. 26 gives less than 0.087."
        ),
        printed_expr=printed,
        _change="the last term has the predictions' range in place of the loss's",
    )


MAJORITY_VOTE = Erratum(
    "majority-vote",
    printed=(
        "the result of Theorem 16 holds for classification, with `B = 2` and `M = 1` (page 70)."
    ),
    correction=(
        "The remark does not name the ensemble's loss. It is true of the ramp and Gibbs losses of "
        "the average vote, but false if read for the 0-1 loss of the majority, which is not "
        "Lipschitz in that average."
    ),
    counterexample=(
        "with fair labels and `p = 1`, let the base predict the opposite of its one label, or toss "
        "a coin if it has none. For large `T`, a tied sample has leave-one-out error 0 and risk "
        "1/2. At `m = 10000` it has probability 0.00798, and the bound for `delta = 0.007` is "
        "0.448."
    ),
    _change="",
)

BAGGED_NEIGHBOURS = Erratum(
    "bagged-neighbours",
    printed="`2*k/m` bounds the stability in the classification loss (page 68).",
    correction=(
        "What follows from Proposition 4.2 is the stability of the average vote. For the 0-1 loss "
        "of the majority there is no proof, and no counterexample is known."
    ),
    _change="the stability is that of the average vote, not of the 0-1 loss",
)

MISSING_BRACKETS = Erratum(
    "missing-brackets",
    printed="the factor (`m`/`m`-1) in eq. 25 (page 70).",
    correction="It means `m/(m - 1)`.",
    _change="",
)
