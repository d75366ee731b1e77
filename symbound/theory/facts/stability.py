"""A stability is never a bare number: it says what changes, under what, and how it is averaged."""

from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from symbound.errors import InputError
from symbound.theory.assumption import Assumption
from symbound.theory.facts.fact import Fact, tag, tag_words
from symbound.theory.prose import Phrase, inline
from symbound.theory.tags import (
    SAME,
    Index,
    Notion,
    Of,
    Perturbation,
    Predictor,
    Refit,
    Seed,
    Wildcard,
)

_SEED_WORDS = {
    Seed.DETERMINISTIC: "deterministic",
    Seed.MEAN_ABSOLUTE: "mean over the seed of the absolute change",
    Seed.MEAN: "change of the mean over the seed",
}


@dataclass(frozen=True)
class Stability(Fact):
    """Perturbing one of m training points changes the prediction or the loss by at most ``value``.

    ``loss`` is the loss under study unless it is given. ``failure`` is the probability of a sample
    at which a uniform stability may fail.
    """

    value: sp.Expr
    notion: Any = tag(Notion)
    of: Any = tag(Of)
    perturbation: Any = tag(Perturbation)
    loss: Any = tag(None, SAME)
    seed: Any = tag(Seed, Seed.DETERMINISTIC)
    index: Any = tag(Index, Index.WORST)
    refit: Any = tag(Refit, None)
    failure: sp.Expr = field(default=sp.S.Zero, kw_only=True)

    finer_tags = frozenset({"seed", "index", "refit", "failure"})

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.of is Of.PREDICTION:
            self._set("loss", None)
        elif self.loss is None:
            self._set("loss", SAME)
        elif isinstance(self.loss, str):
            raise InputError(f"loss must be a loss such as zero_one(), not the text {self.loss!r}")
        if self.perturbation is Perturbation.REPLACE:
            self._set("refit", None)
        elif self.refit is None:
            self._set("refit", Refit.RETRAINED if self.is_deterministic else Refit.SAME_SEED)
        if self.refit is Refit.RETRAINED and self.seed in (Seed.MEAN_ABSOLUTE, Seed.MEAN):
            raise InputError("a randomised algorithm needs refit='same_seed' or 'fresh_bags'")

    @property
    def is_deterministic(self) -> bool:
        return self.seed is Seed.DETERMINISTIC

    @property
    def needs(self) -> tuple[Assumption, ...]:
        at_most_one = Assumption(sp.Le(self.failure, 1, evaluate=False))
        return super().needs if self.failure == 0 else (*super().needs, at_most_one)

    @property
    def offered_tags(self) -> dict[str, Any]:
        # The seed-averaged loss of a deterministic algorithm is its one model's loss.
        predictor = Predictor.TRAINED if self.is_deterministic else Predictor.SEED_MEAN
        return {**self.tags, "predictor": predictor}

    def describe(self) -> str:
        return self._headline(f" {inline(self.value)}") + self._details()

    def describe_kind(self) -> str:
        return self._headline("") + self._details()

    def describe_briefly(self) -> str:
        return self._headline("")

    def _headline(self, value: str) -> str:
        kind = [_words(self.notion), _words(self.perturbation, "{}-one"), "stability"]
        subject = _words(self.of, " of the {}")
        if self.of is Of.LOSS and getattr(self.loss, "name", None) == "zero_one":
            subject = " of the 0-1 loss"
        return f"{' '.join(filter(None, kind))}{value}{subject}"

    def _details(self) -> str:
        details = [_SEED_WORDS[self.seed]] if self.seed in _SEED_WORDS else []
        if self.index is Index.MEAN:
            details.append("on average over the points")
        if self.refit in (Refit.FRESH_BAGS, Refit.SAME_WEIGHTS):
            details.append(self.refit.meaning)
        if self.failure != 0:
            details.append(f"except with probability {inline(self.failure)}")
        aside = f" ({'; '.join(details)})" if details else ""
        return aside + ", otherwise of the same kind" * self._inherits

    @property
    def _inherits(self) -> bool:
        """Whether it is a conclusion whose kind depends on what the theorem is given."""
        return any(self.tags[n] is SAME for n in ("notion", "of", "perturbation", "seed", "index"))

    @property
    def statement(self) -> sp.Basic:
        if self._inherits:  # no one formula says what is bounded
            bounded = Phrase("stability of the same kind", r"\text{stability of the same kind}")
            if self.notion is not SAME and self.perturbation is not SAME:
                kind = f"{tag_words(self.notion)} {self.perturbation}-one stability"
                bounded = Phrase(kind, rf"\text{{{kind}}}")
        else:
            bounded = Phrase(self._change(latex=False), self._change(latex=True))
        return sp.Le(bounded, self.value, evaluate=False)

    def _change(self, latex: bool) -> str:
        """The quantity that the value bounds."""
        words = {key: pair[latex] for key, pair in _NOTATION.items()}
        point = "_i" if self.notion is Notion.POINTWISE else ""
        before, after = (
            words[self.of].format(sample=sample, point=point)
            for sample in ("D", words[self.perturbation])
        )
        if self.seed is Seed.MEAN:
            before, after = words["seed"] + before, words["seed"] + after
        change = words["size"].format(f"{before} - {after}")
        if self.notion is Notion.MEAN_SQUARE:
            change += "^2"
        if self.seed is Seed.MEAN_ABSOLUTE:
            change = words["seed"] + change
        if self.index is Index.MEAN:
            change = words["index"] + change
        return words[self.notion].format(change)


_NOTATION = {
    Of.PREDICTION: ("f[{sample}](x{point})", "f_{{{sample}}}(x{point})"),
    Of.LOSS: ("loss(f[{sample}], z{point})", r"\ell(f_{{{sample}}}, z{point})"),
    Perturbation.REMOVE: ("D\\i", r"D^{\setminus i}"),
    Perturbation.REPLACE: ("D^i", "D^{i}"),
    Notion.UNIFORM: ("sup {}", r"\sup {}"),
    Notion.HYPOTHESIS: ("E {}", r"\mathbb{{E}}\, {}"),
    Notion.POINTWISE: ("E {}", r"\mathbb{{E}}\, {}"),
    Notion.MEAN_SQUARE: ("sup sqrt({})", r"\sup \sqrt{{{}}}"),
    "size": ("|{}|", r"\lvert {} \rvert"),
    "seed": ("E_r ", r"\mathbb{E}_r "),
    "index": ("mean_i ", r"\tfrac{1}{m} {\textstyle\sum_i} "),
}


def _words(value: Any, template: str = "{}") -> str:
    if isinstance(value, Wildcard):
        return ""
    choices = value if isinstance(value, tuple) else (value,)
    return tag_words(tuple(template.format(choice) for choice in choices))
