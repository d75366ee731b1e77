"""Facts that name a method, such as nearest neighbours or gradient descent.

An algorithm supplies such a fact, and a theorem that has it as a premise concludes a stability or
a bound. ``wording`` is the clause that explanations and propositions print, so it states every
hypothesis. A fact that only one paper needs may as well be declared in that paper's module.
"""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from symbound.theory.facts.fact import Fact, tag, tag_words
from symbound.theory.prose import inline, listed
from symbound.theory.tags import Shape, Tag


@dataclass(frozen=True)
class NearestNeighbours(Fact):
    neighbours: sp.Expr
    wording = (
        "a vote of the {neighbours} nearest neighbours, who alone settle a tied vote; ties in "
        "distance are broken by one i.i.d. key for each point, which is kept in every refit"
    )


class Objective(Tag):
    """Whether the regulariser is added to the mean of the losses or to their sum."""

    MEAN = "mean"
    SUM = "sum"


@dataclass(frozen=True)
class Regularised(Fact):
    weight: sp.Expr
    lipschitz: sp.Expr
    kernel: sp.Expr
    objective: Any = tag(Objective)

    def describe(self) -> str:
        return (
            f"the exact minimiser, with no free offset, of the {tag_words(self.objective)} of the "
            f"training losses plus {inline(self.weight)} times the squared norm, in the space of a "
            f"kernel whose diagonal is at most {inline(self.kernel**2)}, where each training loss "
            f"is convex, and {inline(self.lipschitz)}-Lipschitz on the range of the predictions"
        )


@dataclass(frozen=True)
class GibbsPosterior(Fact):
    weight: sp.Expr
    wording = (
        "the distribution over hypotheses that minimises the mean loss plus {weight} times its "
        "relative entropy to a fixed prior; the errors are averaged over that distribution, "
        "but the bound on the loss must hold for every single hypothesis"
    )


class Landscape(Tag):
    CONVEX = "convex"
    STRONGLY_CONVEX = "strongly_convex"
    NONCONVEX = "nonconvex"
    NONSMOOTH = "nonsmooth"


_SHAPES = {
    Landscape.CONVEX: "convex",
    Landscape.STRONGLY_CONVEX: "strongly convex",
    Landscape.NONCONVEX: "possibly nonconvex",
    Landscape.NONSMOOTH: "convex (but possibly nonsmooth)",
}


@dataclass(frozen=True)
class GradientDescent(Fact):
    lipschitz: sp.Expr
    steps: sp.Expr
    objective: Any = tag(Landscape)

    def describe(self) -> str:
        shapes = [words for each, words in _SHAPES.items() if self.admits("objective", each)]
        return (
            f"{inline(self.steps)} steps of stochastic gradient descent, from a fixed start, each "
            "on one point drawn uniformly with replacement, on the very loss that is bounded, "
            f"which in the parameters is {listed(shapes, 'or')} and "
            f"{inline(self.lipschitz)}-Lipschitz"
        )

    @property
    def loss_shape(self) -> tuple[Shape, ...]:
        return {
            Landscape.CONVEX: (Shape.CONVEX, Shape.SMOOTH),
            Landscape.STRONGLY_CONVEX: (Shape.STRONGLY_CONVEX, Shape.SMOOTH),
            Landscape.NONCONVEX: (Shape.SMOOTH,),
            Landscape.NONSMOOTH: (Shape.CONVEX,),
        }[self.objective]


@dataclass(frozen=True)
class StepSizes(Fact):
    largest: sp.Expr
    total: sp.Expr
    squares: sp.Expr
    harmonic: sp.Expr
    wording = (
        "positive step sizes, fixed in advance, of at most {largest}, and each at most {harmonic} "
        "over the number of its step, whose sum is at most {total} and whose squares sum to at "
        "most {squares}"
    )


@dataclass(frozen=True)
class Smooth(Fact):
    constant: sp.Expr
    wording = "a loss whose gradient in the parameters is {constant}-Lipschitz"


@dataclass(frozen=True)
class StronglyConvex(Fact):
    constant: sp.Expr
    wording = (
        "a {constant}-strongly convex loss, with each step projected on a fixed closed convex set "
        "that holds the start, and on which the loss has its constants"
    )


@dataclass(frozen=True)
class Private(Fact):
    level: sp.Expr
    failure: sp.Expr
    wording = "({level}, {failure})-differential privacy under the replacement of one point"


@dataclass(frozen=True)
class DisjointBlocks(Fact):
    size: sp.Expr
    wording = "an average over as many disjoint blocks of {size} points as fit, fixed in advance"


@dataclass(frozen=True)
class WeightedBlocks(Fact):
    size: sp.Expr
    largest_weight: sp.Expr
    wording = (
        "an average over as many disjoint blocks of {size} points as fit, fixed in advance, each "
        "fit times a weight of size at most {largest_weight} that is not fitted to the sample"
    )


@dataclass(frozen=True)
class BalancedSubsets(Fact):
    size: sp.Expr
    count: sp.Expr
    wording = (
        "an average over {count} subsets of {size} points, fixed in advance, that cover each point "
        "equally"
    )


@dataclass(frozen=True)
class FixedSubsets(Fact):
    size: sp.Expr
    count: sp.Expr
    overlap: sp.Expr
    wording = (
        "an average over {count} subsets of {size} points, fixed in advance, "
        "with no point in more than {overlap} of them"
    )


@dataclass(frozen=True)
class Leverage(Fact):
    """The constant C of SBW24."""

    value: sp.Expr
    wording = (
        "random bags on which one point has leverage {value} (a bag holds each point with one "
        "probability, strictly between 0 and 1, and any two such events have one covariance, at "
        "most 0; four times the sample size times the squared leverage is the odds of that event, "
        "less that covariance over the squared probability that a bag lacks the point)"
    )


@dataclass(frozen=True)
class ReducedLeverage(Fact):
    """The same constant for bags that are conditioned on leaving one point out."""

    value: sp.Expr
    wording = "leverage {value} among the bags that leave one point out"


@dataclass(frozen=True)
class Inclusion(Fact):
    """The chance that a bag holds one point, given that it omits another."""

    value: sp.Expr
    wording = (
        "finitely many random bags of inclusion probability {value} (a bag holds each point with "
        "at most that probability; given that it omits one, it holds each other with exactly that "
        "probability, and any several with at most the product)"
    )


@dataclass(frozen=True)
class Family(Fact):
    count: sp.Expr
    wording = "a family of {count} such algorithms, fixed in advance"


@dataclass(frozen=True)
class HoldOut(Fact):
    wording = "a predictor that was fixed before the `m` test points were drawn"


@dataclass(frozen=True)
class Mistakes(Fact):
    count: sp.Expr
    wording = "{count} mistakes on the test points, the loss being the 0-1 loss"
