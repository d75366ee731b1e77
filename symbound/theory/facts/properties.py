"""Facts, other than stabilities, that theorems ask of an algorithm or a loss."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from symbound.theory.facts.fact import Fact, tag
from symbound.theory.prose import Phrase, inline
from symbound.theory.tags import Of, Tag


@dataclass(frozen=True)
class BoundedLoss(Fact):
    largest: sp.Expr
    wording = "a loss between 0 and {largest} for every fit and refit"


@dataclass(frozen=True)
class Lipschitz(Fact):
    """The prediction is a 1-Lipschitz function of itself, which lets one theorem cover both."""

    constant: sp.Expr
    of: Any = tag(Of, Of.LOSS)
    wording = (
        "a loss that is {constant}-Lipschitz in the prediction, on the predictions' convex hull"
    )

    def describe(self) -> str:
        if self.of is Of.PREDICTION:
            return f"{inline(self.constant)} as the Lipschitz constant of the prediction itself"
        return super().describe()


@dataclass(frozen=True)
class ConvexLoss(Fact):
    wording = (
        "a loss that is convex in the prediction, and nonnegative, on the predictions' convex hull"
    )


@dataclass(frozen=True)
class Ramp(Fact):
    margin: sp.Expr
    wording = (
        "the ramp loss, for labels of size at most 1, which falls linearly from 1 to 0 as label "
        "times prediction goes from 0 to {margin}"
    )


@dataclass(frozen=True)
class Symmetric(Fact):
    wording = "symmetry in the order of the training points (in law, empty slots included)"


@dataclass(frozen=True)
class PredictionRange(Fact):
    width: sp.Expr
    wording = "predictions within one interval of width {width} for all samples"


@dataclass(frozen=True)
class Classifier(Fact):
    wording = "labels and predictions that are -1 or +1"


@dataclass(frozen=True)
class Vote(Fact):
    wording = "predictions that average votes of -1 or +1"


@dataclass(frozen=True)
class SeedInfluence(Fact):
    parts: sp.Expr
    value: sp.Expr
    wording = (
        "a seed of {parts} independent parts, each moving the loss of any fit or refit by at most "
        "{value}"
    )
    bounded = Phrase("rho", r"\rho")


@dataclass(frozen=True)
class SecondRemoval(Fact):
    """A second removal under the same seed, of stability ``value``, implies this.

    The stability of the algorithm when it is run afresh on m - 1 points does not.
    """

    value: sp.Expr
    wording = (
        "stability {value} of a sample that already has an empty slot (replacing a point of it "
        "moves the seed-averaged loss by at most twice that)"
    )
    bounded = Phrase("beta(m - 1)", r"\beta_{m-1}")


class Scheme(Tag):
    """How one random bag is drawn."""

    BOOTSTRAP = "bootstrap"  # m draws with replacement; duplicates count once
    DRAWS = "draws"  # any number of draws with replacement; duplicates count once
    COPIES = "copies"  # any number of draws with replacement; duplicates are kept
    SUBSAMPLE = "subsample"
    BERNOULLI = "bernoulli"
    POISSON = "poisson"


@dataclass(frozen=True)
class RandomBags(Fact):
    """The ensemble averages its base learner over independent random bags."""

    size: sp.Expr
    scheme: Any = tag(Scheme)

    def describe(self) -> str:
        bags = {
            Scheme.BOOTSTRAP: "bagging: {} draws with replacement, duplicates counted once",
            Scheme.DRAWS: "bags of size {}, drawn with replacement, duplicates counted once",
            Scheme.COPIES: "bags of size {}, drawn with replacement, duplicates kept",
            Scheme.SUBSAMPLE: "subbagging: {} points drawn without replacement",
            Scheme.BERNOULLI: "bags of expected size {}, with i.i.d. inclusion of the points",
            Scheme.POISSON: "bags of expected size {}, with i.i.d. Poisson counts of the points",
        }
        return bags[self.scheme].format(inline(self.size))


@dataclass(frozen=True)
class Members(Fact):
    count: sp.Expr
    wording = "an average of {count} members with independent bags and seeds"


@dataclass(frozen=True)
class InfinitelyManyMembers(Fact):
    wording = "the exact average over all bags and seeds"


@dataclass(frozen=True)
class Absent:
    """Why an algorithm or a loss has no fact like ``fact``. Refusals pass the reason on."""

    fact: Fact
    reason: str
    remedy: str = ""
