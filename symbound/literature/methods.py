"""Facts that name a method, such as nearest neighbours or gradient descent.

An algorithm supplies such a fact, and a theorem that has it as a premise concludes a stability or
a bound. ``wording`` is the clause that explanations print. A fact that only one paper needs may
as well be declared in that paper's module.
"""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from symbound.theory.facts.fact import Fact, tag
from symbound.theory.tags import Shape, Tag


@dataclass(frozen=True)
class NearestNeighbours(Fact):
    neighbours: sp.Expr
    wording = (
        "a vote of the {neighbours} nearest neighbours, who alone settle a tied vote; ties in "
        "distance are broken by one random key for each point, which is kept in every refit"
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
    wording = (
        "the exact minimiser, with no free offset, of the {objective} of convex "
        "{lipschitz}-Lipschitz losses plus {weight} times the squared norm, for a kernel whose "
        "diagonal is at most {kernel} squared"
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
    NONSMOOTH = "nonsmooth"  # and convex


@dataclass(frozen=True)
class GradientDescent(Fact):
    """The loss that is descended is the loss that is bounded, and indices are drawn uniformly."""

    lipschitz: sp.Expr
    steps: sp.Expr
    objective: Any = tag(Landscape)
    wording = (
        "{steps} steps of stochastic gradient descent, from a fixed start, drawing with "
        "replacement, on a {objective} loss, the very one that is bounded, which is "
        "{lipschitz}-Lipschitz in the parameters"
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
        "step sizes of at most {largest}, and at most {harmonic} over `t` at step `t`, "
        "whose sum is at most {total} and whose squares sum to at most {squares}"
    )


@dataclass(frozen=True)
class Smooth(Fact):
    constant: sp.Expr
    wording = "a loss whose gradient in the parameters is {constant}-Lipschitz"


@dataclass(frozen=True)
class StronglyConvex(Fact):
    constant: sp.Expr
    wording = "a {constant}-strongly convex loss, with each step projected on a convex set"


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
        "an average over disjoint blocks of {size} points, with weights of size at most "
        "{largest_weight} that are not fitted to the sample"
    )


@dataclass(frozen=True)
class BalancedSubsets(Fact):
    size: sp.Expr
    count: sp.Expr
    wording = "an average over {count} fixed subsets of {size} points that cover each point equally"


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
    """The constant C of SBW24: ``C**2 = (P/(1 - P) + q/(1 - P)**2)/(4*m)``.

    P is the probability that a bag holds a given point, and -q the covariance of two such events.
    """

    value: sp.Expr
    wording = "random bags on which one point has leverage {value}"


@dataclass(frozen=True)
class ReducedLeverage(Fact):
    """The same constant for bags that are conditioned on leaving one point out."""

    value: sp.Expr
    wording = "leverage {value} among the bags that leave one point out"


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
    wording = "{count} mistakes in the 0-1 loss on the test points"
