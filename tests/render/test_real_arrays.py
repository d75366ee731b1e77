"""An array of reals for an integer parameter is rounded, alike in lambdify, plot and table."""

import csv
from fractions import Fraction

import numpy as np
import pytest

import symbound as sb

BOUND = sb.theorem("EEP05:thm2").subs(beta="1/m", M=1, delta=0.05)
SIZES = np.logspace(1, 6, 200)
WHOLE = np.array([round(size) for size in SIZES.tolist()])


@pytest.mark.parametrize(("formula", "name"), [(BOUND, "m"), (BOUND.subs(m="n"), "n")])
@pytest.mark.parametrize("sizes", [SIZES, list(SIZES), list(map(Fraction, SIZES))])
def test_the_three_ways_to_draw_a_curve_agree(formula, name, sizes):
    assert formula.lambdify(name)(sizes) == pytest.approx(np.sqrt(70 / WHOLE))
    (line,) = sb.plot(formula, {name: sizes}).lines
    assert list(line.get_xdata()) == sorted(set(WHOLE))
    assert line.get_ydata() == pytest.approx(np.sqrt(70 / np.unique(WHOLE)))
    rows = list(csv.DictReader(sb.table(formula, {name: sizes[:30]}, digits=9).csv().splitlines()))
    assert [int(row[name]) for row in rows] == sorted(set(WHOLE[:30]))
    assert [float(row["value"]) for row in rows] == pytest.approx(
        np.sqrt(70 / np.unique(WHOLE[:30]))
    )


def test_the_callers_array_and_real_parameters_are_left_alone():
    sizes, levels = np.array([10.4, 20.6]), np.array([0.25, 0.5])
    values = BOUND.lambdify("m", "delta")(sizes, levels)
    assert values == pytest.approx(np.sqrt(3.5 / np.array([10, 21]) / levels))
    assert sizes.tolist() == [10.4, 20.6]


def test_conditions_are_checked_at_the_rounded_values():
    curve = sb.Formula("1/m", assumptions="m > 3").lambdify("m")
    assert curve([3.6]) == [0.25]
    with pytest.raises(sb.AssumptionError, match="m = 3"):
        curve([3.4])


def test_a_bagged_curve_with_a_condition_on_every_bag():
    curve = sb.bagging_sum("(5000 - m)/m").lambdify("m")
    assert curve(SIZES[:20]) == pytest.approx(curve(WHOLE[:20]))


@pytest.mark.parametrize(
    "ask",
    [
        lambda: BOUND.lambdify("m")(2.5),
        lambda: BOUND.lambdify("m")(np.float64(2.5)),
        lambda: BOUND.evaluate(m=2.5),
        lambda: sb.table(BOUND, m=2.5),
        lambda: sb.table(BOUND, m="2.5,10"),
    ],
)
def test_a_single_or_a_typed_value_must_be_an_integer(ask):
    with pytest.raises(sb.AssumptionError, match=r"integer, but m = 2\.5"):
        ask()


def test_shares_are_not_rounded_to_a_count():
    formula = sb.Formula("p/m").subs(m=10)
    for ask in (formula.lambdify("p"), lambda shares: sb.table(formula, p=shares)):
        with pytest.raises(sb.AssumptionError, match=r"p = 0\.6"):
            ask([0.6, 0.9])
