"""Rigorous facts about where d lies, for all the sizes and draws in two ranges.

d is a sum of independent Bernoulli variables, because its generating function has only real roots.
So Bernstein's inequality and the Berry-Esseen theorem hold for it, with its own variance. It is
also stochastically increasing in the size and in the draws.
"""

from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import accumulate
from math import isqrt

from flint import acb, acb_mat, arb, ctx

from symbound.bootstrap.law.exact import counts
from symbound.bootstrap.law.moments import central_moment_balls, mean_ball
from symbound.numerics import precision
from symbound.numerics.arithmetic.balls import exact_floor

Range = tuple[int, int]  # both ends are included

SMALL = 150  # up to this many distinct points, the whole law is cheap
_MAX_COUNTED = 3000
_MAX_FOURIER_WORK = 6 * 10**6  # complex products at 128 bits


def bernstein_reach(variance: arb, nats: int) -> int:
    """A distance t at which Bernstein's bound on one tail is at most ``exp(-nats)``."""
    third = arb(nats) / 3
    return exact_floor((third + (third * third + 2 * nats * variance).sqrt()).upper()) + 1


class Spread:
    """The laws of d over a range of sizes and a range of draws."""

    def __init__(self, sizes: Range, draws: Range) -> None:
        self.least, self.greatest = zip(sizes, draws, strict=True)
        self.is_single = self.least == self.greatest
        self.top = min(self.greatest)
        self.mean = mean_ball(*self.least)
        if self.is_single:
            self.variance = central_moment_balls(2, *self.least)[2]
        else:
            self.mean = self.mean.union(mean_ball(*self.greatest))
            self.variance = arb(0).union(self.mean.upper().min(arb(self.top) / 4))
        self.centre = min(max(exact_floor(self.mean.mid()), 1), self.top)

    def moments(self, order: int) -> list[arb]:
        """The central moments up to ``order``, which over a range can only be 2."""
        if self.is_single:
            return central_moment_balls(order, *self.least)
        return [arb(1), arb(0), self.variance]

    def window(self, nats: int) -> tuple[Range, arb]:
        """A range that holds the mean, and a bound of about exp(-nats) on the mass outside it."""
        reach = bernstein_reach(self.variance.upper(), nats)
        low = max(exact_floor(self.mean.lower()) - reach, 1)
        high = min(exact_floor(self.mean.upper()) + 1 + reach, self.top)
        return (low, high), ((low > 1) + (high < self.top)) * arb(-nats).exp()

    def below(self, k: int) -> arb:
        """P[d < k], for k up to ``top``."""
        if self._cumulative:
            first, second = (each[min(k, len(each)) - 1] for each in self._cumulative)
            return first.union(second)
        low, high = 1 - self._tail(k - self.mean), self._tail(self.mean - (k - 1))
        if self.is_single and self.variance > 1:
            deviation = self.variance.sqrt()
            normal = ((self.mean - k + 0.5) / (deviation * arb(2).sqrt())).erfc() / 2
            # Berry and Esseen's constant is below 1; the third moments add to at most the variance.
            low, high = low.max(normal - 1 / deviation), high.min(normal + 1 / deviation)
        return low.lower().union(high.upper())

    def _tail(self, distance: arb) -> arb:
        t = distance.lower()
        return (-t * t / (2 * (self.variance.upper() + t / 3))).exp() if t > 0 else arb(1)

    @cached_property
    def _cumulative(self) -> list[list[arb]]:
        """The distribution functions of the two extreme laws, if they are cheap."""
        rows = []
        for m, n in (self.least, self.greatest):
            law = self.top <= SMALL and law_on(m, n, (1, min(m, n)), ctx.prec // 2, ctx.prec)
            if not law:
                return []
            rows.append([arb(0), *(x + arb(0, law[1].upper()) for x in accumulate(law[0]))])
        return rows


@lru_cache(maxsize=512)
def law_on(m: int, n: int, window: Range, nats: int, bits: int) -> tuple[list[arb], arb] | None:
    """P[d = k] on a window, and a bound of about exp(-nats) on the sum of their errors.

    None if that would take too long.
    """
    if max(m, n) > min(max(2 * SMALL, 3 * nats), _MAX_COUNTED):
        with precision(3 * nats // 2 + 2 * max(m, n).bit_length() + 32):
            return _by_fourier(m, n, window, nats + n.bit_length())
    with precision(bits):
        total = arb(m) ** n
        return [count / total for count in counts(m, n)[window[0] : window[1] + 1]], arb(0)


def _by_fourier(m: int, n: int, window: Range, nats: int) -> tuple[list[arb], arb] | None:
    """Draw each point a Poisson(n/m) number of times, and condition on n draws in all.

    The points drawn at all are binomial, and given k of them the draws have the characteristic
    function phi**k. The trapezoid rule inverts it, but also counts totals that differ from n by a
    multiple of its period; over all k, their mass is a Poisson tail.
    """
    (low, high), rate = window, arb(n) / m
    period, odds = bernstein_reach(arb(n), nats) | 1, rate.expm1()
    neighbours = sum(rate ** (2 * i + 1) / (arb.fac_ui(i) * arb.fac_ui(i + 1)) for i in (1, 2, 3))

    def is_negligible_from(node: int) -> bool:
        # Two bounds on |phi|**2 that fall as the angle grows to pi.
        cosine = (arb(2 * node) / period).cos_pi()
        first = 1 - 2 * (1 - cosine) * neighbours / odds**2
        second = (((rate * cosine).exp() + 1) / odds) ** 2
        return bool(low * first.min(second).upper().log() < -2 * nats)

    most = min(period // 2 + 1, _MAX_FOURIER_WORK)
    nodes = bisect_left(range(most), True, key=is_negligible_from)
    if nodes * (high - low + 200) * (ctx.prec / 128) ** 1.5 > _MAX_FOURIER_WORK:
        return None
    angles = [acb(2 * node) / period for node in range(nodes)]
    phi = [(rate * angle.exp_pi_i()).expm1() / odds for angle in angles]
    weights = [2 * (-n * angle).exp_pi_i() for angle in angles]
    weights[0] = acb(1)  # each other node also stands for its conjugate
    # With k = low + step*row + column, all the sums over nodes are one matrix product.
    step = isqrt(high - low) + 1
    rows = [
        [w * x**k for w, x in zip(weights, phi, strict=True)] for k in range(low, high + 1, step)
    ]
    sums = (acb_mat(rows) * acb_mat([[x**k for k in range(step)] for x in phi])).entries()

    poisson = (n * arb(n).log() - n - arb(n + 1).lgamma()).exp()
    ways = arb(m + 1).lgamma() - arb(low + 1).lgamma() - arb(m - low + 1).lgamma()
    factor, law = (ways + low * odds.log() - n).exp() / (period * poisson), []
    for k, total in zip(range(low, high + 1), sums, strict=False):
        law.append(factor * total.real)
        factor *= odds * (m - k) / (k + 1)
    return law, 3 * arb(-nats).exp() / poisson
