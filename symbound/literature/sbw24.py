"""Soloff, Barber and Willett 2024: bagging any bounded learner is stable.

Their fit without a point draws fresh bags of the same size, where EEP05's leaves a slot empty.
"""

from functools import partial
from typing import Any

from sympy import Expr, Rational, binomial, floor, log, pi

from symbound.expressions.building import sqrt
from symbound.literature.citing import JMLR, PRINT_SEEN
from symbound.literature.methods import Leverage
from symbound.literature.patterns import hypothesis
from symbound.printing.latex import to_latex
from symbound.printing.respelling import phrase_latex, phrase_text
from symbound.printing.text import to_text
from symbound.symbols import T, W, delta, epsilon, m, p, symbol
from symbound.theory.facts.claims import Inequality
from symbound.theory.facts.fact import Base
from symbound.theory.facts.properties import (
    InfinitelyManyMembers,
    Members,
    PredictionRange,
    RandomBags,
)
from symbound.theory.facts.stability import Stability
from symbound.theory.prose import Phrase
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Source

SBW24 = Source(
    "SBW24",
    ("Soloff, Jake A.", "Barber, Rina Foygel", "Willett, Rebecca"),
    "Bagging Provides Assumption-free Stability",
    2024, JMLR, volume="25", number="131", pages="1--35", kind="article",
)  # fmt: skip

entry = partial(Theorem, source=SBW24, consulted=PRINT_SEEN)
C = symbol("C")

any_bounded_base = (Leverage(C), Base(PredictionRange(W)))
_averaged_over_points = {"of": "prediction", "index": "mean", "refit": "fresh_bags"}
_LEVERAGE = (
    "`C^2` is `(P/(1 - P) + q/(1 - P)^2)/(4*m)`, where `P` is the probability that a bag holds a "
    "given point, and `-q` is the covariance of two such events. The bags must treat all points "
    "alike, with `0 < P < 1` and `q >= 0`. The paper has `W = 1`, and notes how to rescale."
)
_FITS = (
    "`f_D` is the fit on any fixed sample `D`, the other fit is on fresh bags that leave out point "
    "`i`, and `x` is any test point"
)


class ShareMoved(Expr):
    """The expected share of the points whose removal moves a prediction by over ``threshold``."""

    is_commutative = True

    @property
    def threshold(self) -> Expr:
        return self.args[0]

    def _sympystr(self, printer: Any) -> str:
        return phrase_text("mean_i P[|f[D](x) - f[D\\i](x)| > ") + f"{to_text(self.threshold)}]"

    def _latex(self, printer: Any) -> str:
        change = r"\lvert f_{D}(x) - f_{D^{\setminus i}}(x) \rvert"
        share = phrase_latex(rf"\tfrac{{1}}{{m}} {{\textstyle\sum_i}} \mathbb{{P}}[{change} > ")
        return f"{share}{to_latex(self.threshold, inline=True)}]"


thm8 = entry(
    "SBW24:thm8",
    title="Few points move an infinite ensemble",
    location="Theorem 8",
    premises=[InfinitelyManyMembers(), *any_bounded_base],
    conclusion=Inequality((W * C / epsilon) ** 2, ShareMoved(epsilon), legend=_FITS),
    notes=f"It holds for every sample and test point. {_LEVERAGE}",
)

thm9 = entry(
    "SBW24:thm9",
    title="Few points move a finite ensemble",
    location="Theorem 9",
    premises=[Members(T), *any_bounded_base],
    conclusion=Inequality(
        (W * C / epsilon) ** 2 + delta,
        ShareMoved(epsilon + W * sqrt(2 * log(4 / delta) / T)),
        legend=_FITS,
    ),
    notes=thm8.notes,
)

WORST_EPSILON = Phrase("epsilon_worst", r"\varepsilon_{\mathrm{worst}}")

_marked = floor(m * delta)
_drawn = floor(p * (1 + _marked) / m)
_hypergeometric = (
    binomial(_marked, _drawn) * binomial(m - 1 - _marked, p - _drawn) / binomial(m - 1, p)
)

thm10 = entry(
    "SBW24:thm10",
    title="No better guarantee holds for subbagging",
    location="Theorem 10",
    premises=[RandomBags(p, scheme="subsample"), InfinitelyManyMembers()],
    conditions=[p < m, delta < Rational(1, 2)],
    conclusion=Inequality(
        (1 - delta - 1 / m) * p / m * _hypergeometric,
        WORST_EPSILON,
        status="lower",
        legend=(
            "`epsilon_worst` is the supremum, over samples, test points and base learners with "
            "predictions between 0 and 1, of the distances by more than which the prediction moves "
            "for more than a share `delta` of the points, each left out of fresh bags"
        ),
    ),
    notes=(
        "For each smaller `epsilon`, there is a base learner with predictions between 0 and 1 "
        "whose ensemble moves by more than `epsilon` for more than a share `delta` of the points."
    ),
)

cor15 = entry(
    "SBW24:cor15",
    title="Hypothesis stability of a finite ensemble",
    location="Corollaries 15 and 16",
    premises=[Members(T), *any_bounded_base],
    conclusion=hypothesis(
        W * (C + sqrt(2 * pi / T)), seed="mean_absolute", **_averaged_over_points
    ),
    notes=_LEVERAGE,
)

thm18 = entry(
    "SBW24:thm18",
    known_as="Theorem 18",
    title="Mean-square stability of an infinite ensemble",
    location="Theorem 18, for the second moment",
    premises=thm8.premises,
    conclusion=Stability(
        W * C, notion="mean_square", perturbation="remove", **_averaged_over_points
    ),
    notes=f"The paper has the smaller of `C` and `P`. {_LEVERAGE}",
    adapted="it keeps one term of the printed minimum, and rescales the predictions",
)

THEOREMS = (thm8, thm9, thm10, cor15, thm18)
