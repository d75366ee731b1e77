"""The nested out-of-bag bound on the rate of mistakes of an ensemble of classifiers.

Reveal the bags one at a time: the rows that the first j members omit and the next one holds are a
fresh test of those j. A bet loses a share of its wealth on each such row, by the pattern of their
votes. docs/certificate-proofs.md has the proof, in which a bet's ``costs`` are c, its ``stakes`` g,
its ``income`` f and its ``rate`` alpha.
"""

import math
from collections.abc import Iterator

import numpy as np
from flint import arb
from scipy.optimize import linprog

from symbound.estimators.inputs import Array
from symbound.estimators.refitting import one_thread
from symbound.estimators.safe_rounding import least_rejected
from symbound.estimators.vote_counts import fresh_rows, vote_patterns
from symbound.numerics.arithmetic.balls import float_above, precision, rational
from symbound.progress import track

MAX_DEPTH = 16
# A relative error that no sum here can reach: it has at most 153 terms, none negative, and each
# is rounded fewer than 20 times.
_ROUNDING = 2.0**-40
_GRID = 100  # steps in each count of votes, among which the linear programme looks
_SCALES = (12, 18, 27, 40, 60)


class Bets:
    """The bets that suit these bags. They are made before any row is seen.

    The ensemble may be said to err wherever its label leads by less than ``near_tie`` a member.
    """

    def __init__(self, omitted: Array, two_classes: bool, near_tie: float = 0) -> None:
        rows, self.members = omitted.shape
        share = omitted.mean()
        deepest = math.ceil(math.log(8 / rows) / math.log(share))  # where 8 rows are left
        self.depth = max(1, min(deepest, MAX_DEPTH, self.members))
        self.stakes = _stakes(self.depth, rows * share, two_classes)
        self._two_classes = two_classes
        self._binomials = np.array(
            [[math.comb(n, j) for n in range(self.members + 1)] for j in range(self.depth + 1)],
            dtype=float,
        )
        with one_thread():  # the products are small, and threads would only wait for each other
            self._fresh = [tuple(map(float, each)) for each in fresh_rows(omitted, self.depth)]
            self.rates = self._rates(near_tie)

    def costs(self, right: Array, wrong: Array) -> list[float]:
        """For each bet, what it loses to these votes, as ``vote_patterns`` takes them."""
        patterns = vote_patterns(right, wrong, self.members, self.depth).items()
        with precision(128):
            return [
                float_above(-sum(rational(n) * arb(-stakes[key]).log1p() for key, n in patterns))
                for stakes in self.stakes
            ]

    def risk(self, costs: list[float], price: float) -> float:
        """The least risk that these costs reject, at a ``price`` of ``log(1/delta)`` or more."""
        bets = list(zip(self.rates.tolist(), costs, strict=True))

        def rejects(risk: arb) -> bool:
            wealth = sum(((rate * risk - cost).exp() for rate, cost in bets), arb()) / len(bets)
            return wealth.log() > price

        return least_rejected(rejects)

    def income(self, right: Array, rival: Array) -> Array:
        """For each bet, a lower bound on what it earns from a point with these counts of votes."""
        choose, total = self._binomials, np.zeros((len(self.stakes), len(right)))
        rest = self.members - right - rival
        for j, (rows, spread) in enumerate(self._fresh, start=1):
            a, drawn = np.triu_indices(j + 1)
            b = drawn - a
            chances = choose[:, right][a] * choose[:, rival][b] * choose[:, rest][j - drawn]
            chances /= choose[j, -1]
            stakes = self.stakes[:, j, a, np.maximum(b, a < j)]
            mean = stakes @ chances * (1 - _ROUNDING)
            deviation = np.sqrt(stakes**2 @ chances * (1 + _ROUNDING) - mean**2)
            total += np.maximum(rows * mean - spread * deviation * (1 + _ROUNDING), 0)
        return total

    def _rates(self, near_tie: float) -> Array:
        """For each bet, a lower bound on its mean income from a point where the ensemble errs."""
        right, rival = np.hstack(list(self._urns(min(self.members, _GRID))))
        slopes = [_slopes(self._moments(right, rival), f) for f in self.income(right, rival)]
        slopes = np.nan_to_num(np.array(slopes), posinf=0).clip(0)
        # Any slopes give a true rate, which is worked out afresh, over every urn.
        rates = np.full(len(slopes), np.inf)
        for right, rival in track(self._urns(self.members), "Checking bets", self.members + 1):
            income, moments = self.income(right, rival), self._moments(right, rival)
            rounding = _ROUNDING * (income + slopes @ abs(moments))
            rates = np.minimum(rates, (income - slopes @ moments - rounding).min(axis=1))
        return (rates - 2 * near_tie * slopes.sum(axis=1)).clip(0)

    def _urns(self, steps: int) -> Iterator[Array]:
        """The counts of right and of rival votes, on a grid, one count of right votes at a time."""
        grid = np.arange(steps + 1) * self.members // steps
        for place, right in enumerate(grid):
            rival = grid[-1 if self._two_classes else place :] - right
            yield np.array([np.full_like(rival, right), rival])

    def _moments(self, right: Array, rival: Array) -> Array:
        """Two functions of the drawn votes whose means are not negative where the ensemble errs."""
        lead, members = rival - right, self.members
        return np.array([lead / members, (members * lead + right + rival - lead**2) / members**2])


def _slopes(moments: Array, income: Array) -> Array:
    """The multiples of the moments that leave the most of the income, as the solver finds them."""
    terms = np.column_stack([np.ones(len(income)), *moments])
    found = linprog([-1, 0, 0], terms, income / (income.max() or 1))
    return np.zeros(2) if found.x is None else found.x[1:] * income.max()


def _stakes(depth: int, rows: float, two_classes: bool) -> Array:
    """By [bet, j, a, b], the share of its wealth that a bet loses. It never falls as b grows.

    ``rows`` is the mean number that a member omits. The constants affect tightness only.
    """
    j, a, b = np.indices((depth + 1,) * 3)
    if two_classes:
        shape = ((8 * (b - a) + 3 * j - 4) / 16).clip(0, np.where(a == 0, 0.5, 1))
    else:
        shape = ((4 * (b - a) + j - 2) / 10).clip(0, 1) * (j > 1)
    costs = [scale * shape / math.sqrt(rows) for scale in _SCALES] + [2.0 * (a < j)]
    # A stake that rounded to 1 would have no finite cost.
    return np.maximum.accumulate(-np.expm1(-np.minimum(costs, 30)), axis=-1)
