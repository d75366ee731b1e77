"""The Clopper-Pearson limit, enclosed in time that does not grow with the number of trials.

With a = errors + 1, b = n - errors and x the log-odds of r, P[Binomial(n, r) <= errors] is the
integral from x to infinity of the log-concave density r**a * (1-r)**b / Beta(a, b). So Newton's
method converges on its logarithm, and a change of sign then proves the root.
"""

import math

from flint import acb, arb, ctx

from symbound.numerics.arithmetic.balls import NAN, ONE, precision

_MAX_STEPS = 200


def binomial_limit(errors: arb, n: arb, delta: arb) -> arb:
    """The largest r with P[Binomial(n, r) <= errors] >= delta."""
    if not (errors.is_integer() and n.is_integer() and errors >= 0 and n >= 0 and 0 < delta < 1):
        return NAN
    if errors >= n:
        return ONE
    k, trials, bits = int(errors.unique_fmpz()), int(n.unique_fmpz()), ctx.prec
    with precision(bits + trials.bit_length() + 32):
        if delta.mid() > 0.5:
            odds = -_log_odds(trials - k, k + 1, (1 - delta).log(), bits)
        else:
            odds = _log_odds(k + 1, trials - k, delta.log(), bits)
        return 1 / (1 + (-odds).exp()) if odds.is_finite() else NAN


def _log_odds(a: int, b: int, log_delta: arb, bits: int) -> arb:
    """Where the upper tail has the given logarithm, which is that of 1/2 or less."""
    spread = (arb(a + b) / (a * b)).sqrt()
    x = ((arb(a) / b).log() + spread * (-2 * log_delta).sqrt()).mid()
    for _ in range(_MAX_STEPS):
        log_tail, ratio = _tail(a, b, x, bits)
        step = (log_tail - log_delta) * ratio
        if not step.is_finite():
            return NAN
        x = (x + step).mid()
        # Newton's next step would be about the square of this one.
        reach = 8 * (step.rad() + (step**2 / spread).abs_upper()) + spread * arb(2) ** -bits
        if reach < 32 * (step.rad() + spread * arb(2) ** -bits):
            low, high = (x - reach).mid(), (x + reach).mid()
            if _tail(a, b, low, bits)[0] > log_delta > _tail(a, b, high, bits)[0]:
                return low.union(high)
    return NAN


def _tail(a: int, b: int, x: arb, bits: int) -> tuple[arb, arb]:
    """The logarithm of the upper tail at x, and the tail's ratio to the density there."""
    r, s = 1 / (1 + (-x).exp()), 1 / (1 + x.exp())
    log_beta = arb(a).lgamma() + arb(b).lgamma() - arb(a + b).lgamma()
    is_broad = (a + b) * r * s > 200 * bits
    ratio = _by_quadrature(a, b, r, s, bits) if is_broad else _by_terms(a, b, r, s, bits)
    return a * r.log() + b * s.log() - log_beta + ratio.log(), ratio


def _by_terms(a: int, b: int, r: arb, s: arb, bits: int) -> arb:
    """Add the binomial probabilities downwards. Their ratios fall, which bounds the rest."""
    total, term, odds, negligible = ONE, ONE, s / r, arb(2) ** -bits
    for i in range(1, a):
        ratio = odds * (a - i) / (b + i)
        term *= ratio
        if term < negligible and ratio < 1:
            total += arb(0).union(term / (1 - ratio))
            break
        total += term
    return total / (b * r)


def _by_quadrature(a: int, b: int, r: arb, s: arb, bits: int) -> arb:
    """Integrate the density at x + u over that at x, which is exp(a*u) / (s + r*exp(u))**(a+b)."""
    n = a + b
    slope, variance, nats = n * r - a, n * r * s, bits * math.log(2) + 10
    length = (2 * nats / (slope + (slope**2 + 2 * variance * nats).sqrt())).mid()

    def integrand(t: acb, only_a_bound: bool) -> acb:
        u = t * length
        if not only_a_bound:
            return (a * u - n * (s + r * u.exp()).log()).exp()
        # The form above cancels on a wide ball. For |u| <= 1/4, Schwarz's lemma puts the second
        # derivative of its exponent within a fraction 8*|u| of -variance.
        size = abs(u).upper()
        if not size <= 0.25:
            return acb(NAN)
        factor = acb(arb(1, 8 * size), arb(0, 8 * size))
        return (-slope * u - variance * u**2 * factor / 2).exp()

    tolerance = arb(2) ** -bits
    near = acb.integral(integrand, 0, 1, rel_tol=tolerance, abs_tol=tolerance / 64).real * length
    # Further out, a log-concave function lies under the exponential that touches it.
    decay = n * r / (r + s * (-length).exp()) - a
    far = integrand(acb(1), only_a_bound=False).real / decay
    return near + arb(0).union(far) if decay > 0 and length > 0 else NAN
