import math
import random

import mpmath
import pytest

import symbound as sb
from symbound import numerics
from symbound.analysis.solving.taylor_models import Models
from symbound.symbols import m

ROOT = sb.bagging_sum("1/sqrt(m)")
TWICE = sb.bagging_sum(ROOT)
SHARE = 1 - math.exp(-1)


@pytest.mark.parametrize(
    "formula",
    [
        ROOT,
        TWICE,
        sb.bagging_sum("log(m + 1)/m", draws="m/3"),
        sb.Formula("sqrt(floor(m/2)/(m - floor(m/2))) + ceil(3*m/4)/m"),
        sb.Formula("floor(sqrt(m))/m + floor(m/7)/m"),
    ],
    ids=lambda formula: str(formula.expr),
)
def test_a_model_encloses_every_part_of_its_range(formula):
    rng = random.Random(0)
    for low in 40_000, 10**6, 10**9:
        models, high = Models(formula.expr, m), low + low // rng.choice([5, 50, 5000])
        sizes = [low, high, *(rng.randint(low, high) for _ in range(2))]
        with numerics.precision(128):
            assert models.improve(low, high)
            for size in sizes:
                below, above = formula.enclose(m=size)
                for part in (low, high), (size, size), (low, size):
                    least, most = models.range(*part)
                    assert least <= above
                    assert below <= most
            least, most = models.range(low, low)
        assert most - least < most / 10


@pytest.mark.parametrize(("total", "levels"), [(ROOT, 1), (TWICE, 2)], ids=["once", "twice"])
@pytest.mark.parametrize("near", [80_000, 10**7])
def test_the_best_size_for_a_bagging_sum(total, levels, near):
    # The sum is c/sqrt(m) to within 1/m of itself, which moves the optimum by less than 1.
    cost = SHARE ** (levels / 2) / (2 * near**1.5)
    assert total.optimize("m", plus=f"{cost!r}*m").argument == pytest.approx(near, abs=1.5)


@pytest.mark.parametrize("levels", [2, 4])
def test_the_sample_size_for_nested_bagging(levels):
    total = TWICE if levels == 2 else sb.bagging_sum(sb.bagging_sum(TWICE))
    size = total.sample_size(4e-5)
    assert size == pytest.approx(SHARE**levels / 4e-5**2, abs=4)
    assert total.enclose(m=size)[1] <= 4e-5 < total.enclose(m=size - 1)[0]


def test_an_optimum_that_depends_on_parity():
    formula = sb.Formula("(m/(m - floor(m/2)))^(1/4)*(floor(m/2)/m)^(1/4)*(1 + 1e5/sqrt(m))")
    best = formula.optimize("m", plus="m/2e7", within=(2, None))

    def on_odd(x):
        return mpmath.root((x - 1) / (x + 1), 4) * (1 + 1e5 / mpmath.sqrt(x)) + x / 2e7

    assert best.argument % 2 == 1
    with mpmath.workdps(40):
        least = on_odd(mpmath.findroot(lambda x: mpmath.diff(on_odd, x), 1e8))
    assert best.value == pytest.approx(float(least), rel=1e-9)
