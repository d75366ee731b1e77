import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import symbound as sb
from symbound.numerics import evaluate
from symbound.parsing.reading import parse
from symbound.symbols import T, m

HARMONIC = r"\sum_{t=1}^T \frac{1}{t}"


def harmonic(last):
    return sum(Fraction(1, t) for t in range(1, last + 1))


@pytest.mark.parametrize("last", [3, 100, 5000])
def test_a_sum_lies_between_neighbouring_floats(last):
    low, high = (evaluate(parse(HARMONIC), {T: last}, way) for way in ("down", "up"))
    assert Fraction(low) < harmonic(last) < Fraction(high)
    assert high == math.nextafter(low, math.inf)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r"\sum_{t=1}^{m} t/45", 1),
        (r"\lfloor \sum_{t=1}^{m} t/15 \rfloor", 3),
        (r"\sum_{t=1}^{m/3} t", 6),
        (r"\sum_{t=10}^{m} t", 0),
        (r"\sum_{i=1}^{m} \sum_{j=1}^{i} j", math.comb(11, 3)),
        ("Sum(abs(t), (t, -2, m))", 3 + 45),
    ],
)
def test_an_exact_sum_is_not_rounded(text, value):
    assert [evaluate(parse(text), {m: 9}, way) for way in ("down", "up")] == [value, value]


@pytest.mark.parametrize("text", [r"\sum_{t=0}^m 1/t", r"\sum_{t=1}^{m/2} t", r"\sum_{t=20}^m t"])
def test_a_sum_with_a_pole_or_improper_limits_has_no_value(text):
    with pytest.raises(sb.EvaluationError, match="no finite real value"):
        sb.Formula(text).evaluate(m=9)


def test_the_number_of_terms_is_limited():
    assert sb.Formula(HARMONIC).evaluate(T=10**5) == pytest.approx(mpmath.harmonic(10**5), 1e-15)
    with pytest.raises(sb.LimitError, match="100,000 terms"):
        sb.Formula(HARMONIC).evaluate(T=10**5 + 1)
    with pytest.raises(sb.LimitError, match="316 terms"):
        sb.Formula(r"\sum_{i=1}^m \sum_{j=1}^m 1/(i+j)").evaluate(m=317)


def test_a_stability_in_a_sum_is_taken_at_each_index():
    total = sb.Formula(r"\sum_{j=1}^p \alpha_j").subs(alpha="1/m")
    assert total.evaluate(p=4) == pytest.approx(25 / 12, rel=1e-15)


def test_arrays_rates_and_sample_sizes():
    formula = sb.Formula(f"({HARMONIC})/m")
    values = formula.lambdify("T", "m")(np.array([1, 7, 50]), 4)
    assert values == pytest.approx([float(harmonic(last) / 4) for last in (1, 7, 50)], rel=1e-12)
    assert formula.sample_size(0.01, T=100) == math.ceil(100 * harmonic(100))
    with pytest.raises(sb.UndecidedError, match="Sum"):
        formula.subs(T="m").rate()
    with pytest.raises(sb.LimitError, match="terms"):
        formula.subs(T="m").sample_size(1e-9)
