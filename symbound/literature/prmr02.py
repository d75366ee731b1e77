"""Poggio, Rifkin, Mukherjee and Rakhlin 2002. Every stability in it is replace-one."""

from functools import partial

from sympy import exp, floor

from symbound.literature.citing import OCR_ONLY
from symbound.literature.methods import (
    BalancedSubsets,
    DisjointBlocks,
    FixedSubsets,
    Regularised,
    WeightedBlocks,
)
from symbound.literature.patterns import uniform_replace
from symbound.symbols import (
    B,
    M,
    T,
    alpha,
    beta,
    epsilon,
    is_integer,
    kappa,
    lam,
    m,
    p,
    sigma,
    symbol,
)
from symbound.theory.facts.claims import Inequality, Tail
from symbound.theory.facts.fact import Base
from symbound.theory.facts.properties import BoundedLoss, Lipschitz, RandomBags
from symbound.theory.prose import Phrase
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Erratum, Source
from symbound.theory.tags import SAME

PRMR02 = Source(
    "PRMR02",
    ("Poggio, Tomaso", "Rifkin, Ryan", "Mukherjee, Sayan", "Rakhlin, Alex"),
    "Bagging Regularizes",
    2002, "MIT Artificial Intelligence Laboratory",
    series="AI Memo", number="2002-003", kind="techreport",
)  # fmt: skip

entry = partial(Theorem, source=PRMR02, consulted=OCR_ONLY)
failure, overlap, max_weight = map(symbol, ("failure", "overlap", "max_weight"))

# A fault may be the transcription's, so each erratum starts by saying so.
_BY_OCR = "(by an OCR transcription alone; print was not seen)"

# --- Section 2: stability ---

def2_1 = entry(
    "PRMR02:def2.1",
    title="Beta-stability",
    location="Definition 2.1",
    premises=[],
    conclusion=uniform_replace(beta(m)),
)

def2_2 = entry(
    "PRMR02:def2.2",
    title="Beta-stability at one sample",
    location="Definition 2.2",
    premises=[],
    conclusion=Inequality(
        beta(m),
        Phrase(
            "sup over i, u, z of |loss(f[D], z) - loss(f[D^(i,u)], z)|",
            r"\sup_{i, u, z} \lvert \ell(f_{D}, z) - \ell(f_{D^{i,u}}, z) \rvert",
        ),
    ),
    notes="The sample `D` is fixed. The memo leaves the index and the new point implicit.",
)

def2_3 = entry(
    "PRMR02:def2.3",
    title="(Beta, delta)-stability",
    location="Definition 2.3",
    premises=[],
    conclusion=uniform_replace(beta(m), failure=failure),
    notes="The memo's delta is `failure` here, to keep it apart from the confidence level.",
)

thm2_1 = entry(
    "PRMR02:thm2.1",
    title="Tail of the training gap under beta-stability",
    location="Theorem 2.1",
    premises=[uniform_replace(beta(m)), BoundedLoss(M)],
    conclusion=Tail(
        2 * exp(-2 * m * epsilon**2 / (2 * m * beta(m) + M) ** 2),
        threshold=epsilon + beta(m),
        error="emp",
        two_sided=True,
    ),
    errata=[
        Erratum(
            "two-sides-one-tail",
            printed=(
                f"{_BY_OCR} the size of the gap exceeds `epsilon + 2*M*beta` with probability at "
                "most `exp(-2*m*epsilon^2/(4*m*beta + M)^2)`."
            ),
            correction=(
                "Two sides need a factor 2. The offset is `beta`, and `4*m*beta` belongs to "
                "remove-one stability."
            ),
            counterexample=(
                "a constant learner whose loss is a fair bit has a gap of size 1/2 at `m = 1`. For "
                "`epsilon = 0.49` that bound is 0.619, on an event of probability 1."
            ),
            printed_expr=exp(-2 * m * epsilon**2 / (4 * m * beta(m) + M) ** 2),
            _change="the two sides cost a factor 2, and the constants are for replacing a point",
        )
    ],
)

thm2_2 = entry(
    "PRMR02:thm2.2",
    title="Tail of the training gap under (beta, delta)-stability",
    location="Theorem 2.2",
    premises=[uniform_replace(beta(m), failure=failure), BoundedLoss(M)],
    conclusion=Tail(
        2 * exp(-m * epsilon**2 / (8 * (2 * m * beta(m) + M) ** 2))
        + 4 * m**2 * M * failure / (2 * m * beta(m) + M),
        threshold=epsilon + beta(m) + M * failure,
        error="emp",
        two_sided=True,
    ),
    notes="A sample counts as stable only if it is so for every index, new point and test point.",
)

def2_4 = entry(
    "PRMR02:def2.4",
    title="Alpha-stability",
    location="Definition 2.4, eq. 3",
    premises=[],
    conclusion=uniform_replace(alpha(m), of="prediction"),
)

_tikhonov = Regularised(lam, sigma, kappa, objective="mean")

thm2_3 = entry(
    "PRMR02:thm2.3",
    title="Alpha-stability of Tikhonov regularisation",
    location="Theorem 2.3, eq. 4",
    premises=[_tikhonov],
    conclusion=uniform_replace(sigma * kappa**2 / (lam * m), of="prediction"),
    errata=[
        Erratum(
            "half-of-replacement",
            printed=f"{_BY_OCR} `sigma*kappa^2/(2*lam*m)`.",
            correction="That is for removing a point. Replacing one moves the fit twice as far.",
            counterexample=(
                "with a constant kernel, `lam = 1` and the absolute loss, labels (1, 1, 1, -1) "
                "give the fit 1/4 and labels (1, 1, 1, 1) give 1/2. That bound is 1/8."
            ),
            printed_expr=sigma * kappa**2 / (2 * lam * m),
            _change="the constant is doubled, since a point is replaced and not removed",
        ),
        Erratum(
            "convexity-omitted",
            printed=f"{_BY_OCR} any `sigma`-admissible loss.",
            correction="The loss must be convex.",
            counterexample=(
                "with the absolute loss capped at 1, `m = 5` and `lam = 1`, one label can move the "
                "fit from 3/10 to -3/10, which is three times the corrected bound."
            ),
            _change="the training loss must be convex",
        ),
    ],
    auxiliary=True,
)

# --- Section 3: bagging ---

_stable_base = Base(uniform_replace(alpha(m), of="prediction", seed="mean_absolute"))

any_subsets = entry(
    "PRMR02:any-subsets",
    known_as="Section 3",
    title="Alpha-stability of an average over any subsets",
    location="section 3",
    premises=[FixedSubsets(p, T, overlap), _stable_base],
    conditions=[overlap <= T],
    conclusion=uniform_replace(alpha(p) * overlap / T, of="prediction", seed=SAME),
    notes="The memo states the worst case, `alpha(p)`, in which one point lies in every subset.",
    adapted="it counts the subsets that share a point, where the memo takes the worst case",
)

thm3_1 = entry(
    "PRMR02:thm3.1",
    title="Alpha-stability of an average over disjoint blocks",
    location="Theorem 3.1",
    premises=[DisjointBlocks(p), _stable_base],
    conditions=[p <= m],
    conclusion=uniform_replace(alpha(p) / floor(m / p), of="prediction", seed=SAME),
    notes=(
        "The memo claims that some scheme has the stability `p*alpha(p)/m`, which PRMR02:balanced "
        "proves. Disjoint blocks have it if `p` divides `m`, as the memo has in mind."
    ),
    adapted="the size of a block need not divide that of the sample",
)

weighted = entry(
    "PRMR02:weighted",
    known_as="Weighted Theorem 3.1",
    title="Beta-stability of a weighted average over disjoint blocks",
    location="section 3, after Theorem 3.1",
    premises=[WeightedBlocks(p, max_weight), Lipschitz(B, of=("loss", "prediction")), _stable_base],
    conditions=[p <= m],
    conclusion=uniform_replace(B * max_weight * alpha(p) / floor(m / p), of=SAME, seed=SAME),
    notes="The loss must be Lipschitz and bounded on the range of the weighted average.",
    errata=[
        Erratum(
            "fitted-weights",
            printed=f"{_BY_OCR} the weights may be found by optimisation on the training set.",
            correction="They must be fixed in advance.",
            counterexample=(
                "every member predicts 1, and a common weight between 0 and 1 minimises the "
                "absolute training loss. Labels (1, 1, 0) give 1 and labels (1, 0, 0) give 0, yet "
                "`alpha(p) = 0`."
            ),
            _change="the weights must be fixed in advance",
        )
    ],
    adapted=thm3_1.adapted,
)

balanced = entry(
    "PRMR02:balanced",
    known_as="Section 3, variant 1",
    title="Alpha-stability of an average over balanced subsets",
    location="section 3, variant 1",
    premises=[BalancedSubsets(p, T), _stable_base],
    conditions=[p <= m, is_integer(T * p / m)],
    conclusion=uniform_replace(alpha(p) * p / m, of="prediction", seed=SAME),
)

random_subsets = entry(
    "PRMR02:random-subsets",
    known_as="Section 3, variant 2",
    title="Mean alpha-stability of an average over random subsets",
    location="section 3, variant 2",
    premises=[RandomBags(p, scheme="subsample"), _stable_base],
    conditions=[p <= m],
    conclusion=uniform_replace(alpha(p) * p / m, of="prediction", seed="mean_absolute"),
    notes=(
        "The memo notes how many subsets hold a point on average, which gives this, and leaves the "
        "bound for one draw of the subsets open. See symbound:random-subsets and symbound:overlap."
    ),
    adapted="the memo gives only the mean number of subsets that hold a point",
)

# --- Section 4: remarks ---

CONDITION_NUMBER = Phrase("cond(K + lam*m*I)", r"\mathrm{cond}(K + \lambda m I)")

remark2 = entry(
    "PRMR02:remark2",
    title="Condition number of regularised least squares",
    location="Remark 2",
    premises=[_tikhonov],
    conclusion=Inequality(
        1 + kappa**2 / lam,
        CONDITION_NUMBER,
        legend="`K` is the kernel matrix of the sample, and `I` the identity",
    ),
    errata=[
        Erratum(
            "condition-number",
            printed=f"{_BY_OCR} `kappa^2/lam`.",
            correction="The eigenvalues lie between `lam*m` and `lam*m + m*kappa^2`, which adds 1.",
            counterexample="the all-ones kernel matrix with `lam = 1` has condition number 2.",
            printed_expr=kappa**2 / lam,
            _change="the bound gains the term 1",
        )
    ],
)

THEOREMS = (
    def2_1, def2_2, def2_3, thm2_1, thm2_2, def2_4, thm2_3,
    any_subsets, thm3_1, weighted, balanced, random_subsets, remark2,
)  # fmt: skip
