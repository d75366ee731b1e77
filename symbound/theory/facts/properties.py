"""Facts, other than stabilities, that theorems ask of an algorithm or a loss."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from symbound.theory.facts.fact import Fact, tag
from symbound.theory.prose import Phrase, inline
from symbound.theory.tags import Of, Tag


@dataclass(frozen=True)
class BoundedLoss(Fact):
    """The loss lies in [0, largest], also for a fit with a point removed."""

    largest: sp.Expr
    wording = "a loss between 0 and {largest}"


@dataclass(frozen=True)
class Lipschitz(Fact):
    """The loss is Lipschitz in the prediction, on the convex hull of the predictions.

    The prediction is a 1-Lipschitz function of itself, which lets one theorem cover both.
    """

    constant: sp.Expr
    of: Any = tag(Of, Of.LOSS)
    wording = "a loss that is {constant}-Lipschitz in the prediction"

    def describe(self) -> str:
        if self.of is Of.PREDICTION:
            return f"{inline(self.constant)} as the Lipschitz constant of the prediction itself"
        return super().describe()


@dataclass(frozen=True)
class Ramp(Fact):
    margin: sp.Expr
    wording = "the ramp loss, which falls from 1 to 0 between 0 and {margin}"


@dataclass(frozen=True)
class Symmetric(Fact):
    """Permuting the training slots, empty ones included, leaves the law of the fit unchanged."""

    wording = "symmetry in the order of the training points"


@dataclass(frozen=True)
class PredictionRange(Fact):
    """All predictions, whatever the sample and its size, lie in one interval of this width."""

    width: sp.Expr
    wording = "predictions within an interval of width {width}"


@dataclass(frozen=True)
class Classifier(Fact):
    wording = "labels and predictions that are -1 or +1"


@dataclass(frozen=True)
class Vote(Fact):
    wording = "predictions that average votes of -1 or +1"


@dataclass(frozen=True)
class SeedInfluence(Fact):
    """The seed has independent parts. The bound holds for every sample, also with an empty slot."""

    parts: sp.Expr
    value: sp.Expr
    wording = "a seed of {parts} independent parts, each moving the loss by at most {value}"
    bounded = Phrase("rho", r"\rho")


@dataclass(frozen=True)
class SecondRemoval(Fact):
    """With one slot empty, replacing a point moves the seed-averaged loss by at most ``2*value``.

    A second removal under the same seed, of stability ``value``, implies this.
    The stability of the algorithm when it is run afresh on m - 1 points does not.
    """

    value: sp.Expr
    wording = "stability {value} of a sample that already has an empty slot, under the same seed"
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
            Scheme.BERNOULLI: "bags of expected size {}, each point included independently",
            Scheme.POISSON: "bags of expected size {}, with Poisson counts of each point",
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
