"""The tags that say what a stability or a bound is about."""

from collections.abc import Collection
from enum import Enum, StrEnum
from typing import Any, Self

from symbound.errors import InputError, nearest, suggestion


class Tag(StrEnum):
    """A choice that compares equal to its own text."""

    @classmethod
    def read(cls, value: Any, keyword: str) -> Self:
        word = str(value).strip().casefold().replace("-", "_").replace(" ", "_")
        if word not in list(cls):
            hint = suggestion(word, cls)
            hint += f" The choices are {', '.join(cls)}." if nearest(word, cls) else ""
            raise InputError(f"{keyword} cannot be {value!r}. {hint}")
        return cls(word)

    @classmethod
    def read_if_given(cls, value: Any, keyword: str) -> Self | None:
        return None if value is None else cls.read(value, keyword)

    def implies(self, other: "Tag") -> bool:
        """Whether a fact with this tag also holds with the other."""
        return self is other or (self.name, other.name) in _IMPLIED.get(type(self), ())

    def __repr__(self) -> str:
        return repr(self.value)


class Wildcard(Enum):
    """What a theorem may write in place of a tag."""

    ANY = "any"  # in a premise
    SAME = "same"  # as in the first premise that has this tag


ANY, SAME = Wildcard.ANY, Wildcard.SAME


class Notion(Tag):
    """How the change is averaged over samples and test points."""

    UNIFORM = "uniform"
    HYPOTHESIS = "hypothesis"
    POINTWISE = "pointwise"
    MEAN_SQUARE = "mean_square"


class Of(Tag):
    PREDICTION = "prediction"
    LOSS = "loss"


class Perturbation(Tag):
    REMOVE = "remove"
    REPLACE = "replace"


class Seed(Tag):
    """Where the mean over the seed is taken: outside the absolute value, or inside it."""

    DETERMINISTIC = "deterministic"
    MEAN_ABSOLUTE = "mean_absolute"
    MEAN = "mean"


class Index(Tag):
    """Whether a stability holds for each perturbed point, or on average over them."""

    WORST = "worst"
    MEAN = "mean"


class Refit(Tag):
    """What the fit without a point is. Each gives a different leave-one-out error."""

    RETRAINED = "retrained"
    SAME_SEED = "same_seed"
    FRESH_BAGS = "fresh_bags"
    SAME_WEIGHTS = "same_weights"

    @property
    def meaning(self) -> str:
        return {
            Refit.RETRAINED: "retrained on the other points",
            Refit.SAME_SEED: "refitted with the same seed and an empty slot",
            Refit.FRESH_BAGS: "refitted on fresh bags of the same size",
            Refit.SAME_WEIGHTS: "refitted with the other losses keeping their weights",
        }[self]


class Error(Tag):
    """The observed error that the risk is compared with."""

    EMP = "emp"
    LOO = "loo"
    HOLDOUT = "holdout"
    OOB = "oob"

    @property
    def meaning(self) -> str:
        kinds = {
            "emp": "training",
            "loo": "leave-one-out",
            "holdout": "hold-out",
            "oob": "out-of-bag",
        }
        return f"{kinds[self]} error"


class Guarantee(Tag):
    PROBABILITY = "probability"
    EXPECTATION = "expectation"


class Predictor(Tag):
    """Whether a bound is on one trained model, or on the loss averaged over the seed."""

    TRAINED = "trained"
    SEED_MEAN = "seed_mean"


class Shape(Tag):
    """What gradient descent may ask of the loss that it descends."""

    CONVEX = "convex"
    STRONGLY_CONVEX = "strongly_convex"
    SMOOTH = "smooth"


class Status(Tag):
    """How a formula relates to the quantity that it stands for."""

    EXACT = "exact"
    UPPER = "upper"
    LOWER = "lower"
    APPROXIMATE = "approximate"
    UNKNOWN = "unknown"  # as the ratio of two upper bounds is, to the ratio of what they bound

    @classmethod
    def doubt_among(cls, statuses: Collection["Status"]) -> "Status | None":
        """What a result inherits from a part that is neither exact nor a bound."""
        return next((each for each in (cls.APPROXIMATE, cls.UNKNOWN) if each in statuses), None)

    @property
    def caveat(self) -> str:
        """What to print beside a formula that is neither exact nor a bound."""
        return {"approximate": "approximate", "unknown": "not a bound"}.get(self, "")

    @property
    def rounding(self) -> Any:
        """The direction in which a number may be rounded and stay true."""
        return {"upper": "up", "lower": "down"}.get(self, "nearest")


class Format(Tag):
    TEXT = "text"
    LATEX = "latex"


_IMPLIED: dict[type, set[tuple[str, str]]] = {
    Seed: {
        ("DETERMINISTIC", "MEAN_ABSOLUTE"),
        ("DETERMINISTIC", "MEAN"),
        ("MEAN_ABSOLUTE", "MEAN"),
    },
    Index: {("WORST", "MEAN")},
    Refit: {("RETRAINED", "SAME_SEED")},  # only a deterministic algorithm is ever "retrained"
}
