"""Each symbol once: its name, LaTeX, meaning and domain.

One name is one quantity, so symbound reads any ``Symbol("m")`` as the ``m`` below.
A name that is not declared here is a positive real.
"""

from dataclasses import dataclass
from typing import Any

import sympy as sp

__all__ = [
    "B", "M", "Q", "T", "W", "alpha", "beta", "delta", "epsilon", "gamma",
    "k", "kappa", "lam", "m", "p", "rho", "sigma",
]  # fmt: skip


@dataclass(frozen=True)
class Domain:
    """An interval of the reals or of the integers."""

    low: int = 0
    high: int | None = None
    includes_low: bool = False
    includes_high: bool = False
    integer: bool = False

    def conditions(self, value: sp.Expr) -> list[sp.Basic]:
        """What ``value`` must satisfy to lie in the domain, left undecided."""
        above = sp.Ge if self.includes_low else sp.Gt
        below = sp.Le if self.includes_high else sp.Lt
        conditions = [above(value, self.low, evaluate=False)]
        if self.high is not None:
            conditions.append(below(value, self.high, evaluate=False))
        if self.integer:
            conditions.append(is_integer(value))
        return conditions

    def contains(self, value: sp.Rational) -> bool:
        """The conditions for a number, decided in integers, which is far quicker."""
        above = value.p - self.low * value.q
        below = 1 if self.high is None else self.high * value.q - value.p
        inside = above + self.includes_low > 0 and below + self.includes_high > 0
        return inside and (value.q == 1 or not self.integer)


def is_integer(value: sp.Expr) -> sp.Basic:
    """The condition that ``value`` is an integer, left undecided."""
    return sp.Contains(value, sp.S.Integers, evaluate=False)


POSITIVE = Domain()
NONNEGATIVE = Domain(includes_low=True)
COUNT = Domain(low=1, includes_low=True, integer=True)
COUNT_OR_ZERO = Domain(includes_low=True, integer=True)
OPEN_UNIT = Domain(high=1)
CLOSED_UNIT = Domain(high=1, includes_low=True, includes_high=True)


@dataclass(frozen=True)
class _Declaration:
    value: Any
    latex: str
    meaning: str
    domain: Domain
    at_most: str | None = None  # another symbol's name


_DECLARED: dict[str, _Declaration] = {}


def _parameter(
    name: str, latex: str, meaning: str, domain: Domain = POSITIVE, at_most: str | None = None
) -> sp.Symbol:
    sign = "nonnegative" if domain.low == 0 and domain.includes_low else "positive"
    assumptions = {sign: True} | ({"integer": True} if domain.integer else {})
    # Made outside SymPy's cache, so that a user's equal symbol is not this very object.
    value = sp.Symbol.__xnew__(sp.Symbol, name, **assumptions)
    _DECLARED[name] = _Declaration(value, latex, meaning, domain, at_most)
    return value


def _stability(name: str, meaning: str) -> Any:
    value = sp.Function(name, nonnegative=True)
    _DECLARED[name] = _Declaration(value, "\\" + name, meaning, NONNEGATIVE)
    return value


m = _parameter("m", "m", "the number of training points", COUNT)
M = _parameter("M", "M", "the largest value of the loss")
B = _parameter("B", "B", "the Lipschitz constant of the loss in the prediction")
W = _parameter("W", "W", "the width of the range of the predictions")
delta = _parameter("delta", r"\delta", "the probability that the bound fails", OPEN_UNIT)
epsilon = _parameter("epsilon", r"\varepsilon", "a deviation")
T = _parameter("T", "T", "the number of ensemble members, seed parts or steps", COUNT)
p = _parameter("p", "p", "the size of a subsample", COUNT, at_most="m")
k = _parameter("k", "k", "a count, such as the number of neighbours", COUNT)
rho = _parameter("rho", r"\rho", "the most that one part of the seed moves the loss", NONNEGATIVE)
lam = _parameter("lam", r"\lambda", "the weight of the regulariser")
sigma = _parameter("sigma", r"\sigma", "the Lipschitz constant of the training loss")
kappa = _parameter("kappa", r"\kappa", "the root of the largest value of the kernel")
Q = _parameter("Q", "Q", "the number of algorithms in a union bound", COUNT)

beta = _stability("beta", "the stability of the loss, by sample size")
gamma = _stability("gamma", "the stability of a base learner, by sample size")
alpha = _stability("alpha", "the replace-one stability of the predictions, by sample size")

# Names that only a few theorems use; they are declared here for their domains.
_parameter("failure", r"\delta_{0}", "the probability that a guarantee fails", CLOSED_UNIT)
_parameter("errors", r"\mathit{errors}", "the mistakes on a hold-out set", COUNT_OR_ZERO, "m")
_parameter("margin", "h", "the margin of the ramp loss")
_parameter("draws", "n", "the number of draws for one bag", COUNT)
_parameter("overlap", r"n_{\max}", "the most subsets that share one point", COUNT)
_parameter("step", r"\eta", "the largest step size")
_parameter("step_sum", "S_{1}", "the sum of the step sizes")
_parameter("step_squares", "S_{2}", "the sum of the squared step sizes")
_parameter("smoothness", "H", "the Lipschitz constant of the gradient")
_parameter("max_weight", r"b_{\max}", "the largest absolute weight of an ensemble member")

STABILITIES = {"alpha": alpha, "beta": beta, "gamma": gamma}

# A notation that takes one of these letters must say what its quantity is called instead.
MAIN_NAMES = frozenset(__all__)
_PLAIN_CONSTANTS = ("C", "C1", "L", "P", "Y", "c", "m_full", "mu", "t", "width")
_RISKS = ("R_gen", "R_emp", "R_loo", "R_oob", "R_test")
_ONLY_PRINTED = (*_RISKS, "loss", "D", "G", "I", "K", "d", "f", "i", "r", "x", "z")
# What a notation may rename.
CATALOGUE_NAMES = frozenset({*_DECLARED, *_PLAIN_CONSTANTS, *_ONLY_PRINTED})


def symbol(name: str) -> sp.Symbol:
    """The one symbol with this name. The names in ``STABILITIES`` are functions instead."""
    declared = declaration(name)
    return declared.value if declared else sp.Symbol(name, positive=True)


def declaration(name: str) -> _Declaration | None:
    """What is declared about a name, if anything."""
    return _DECLARED.get(name)


def domain_of(name: str) -> Domain:
    """The values that a name may take."""
    declared = declaration(name)
    return declared.domain if declared else POSITIVE


def least_integer(name: str) -> int:
    """The least integer that a name may take."""
    domain = domain_of(name)
    return domain.low + (not domain.includes_low)
