"""Arguments of the wrong kind, lists that refer to other bindings, and long tables."""

import csv
import re

import numpy as np
import pytest

import symbound as sb

TABLE = sb.table("1/m", m=[1, 2])
SUBBAGGED = sb.derive("subbagging(knn(k=3), T=10)")


@pytest.mark.parametrize("value", [np.array([1, 2]), [], "maybe", object(), 1j])
@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("rates", lambda x: sb.table("1/m", rates=x)),
        ("envelope", lambda x: sb.plot("1/m", m="1..9", envelope=x)),
        ("crossings", lambda x: sb.plot("1/m", m="1..9", crossings=x)),
        ("inline", lambda x: sb.latex("1/m", inline=x)),
        ("width", lambda x: TABLE.text(width=x)),
        ("width", lambda x: TABLE.latex(width=x)),
        ("table", sb.Table),
    ],
)
def test_a_value_of_the_wrong_kind_is_named(name, call, value):
    with pytest.raises(sb.InputError, match=name):
        call(value)


@pytest.mark.parametrize("width", [None, 0, -1, float("nan"), True])
def test_a_width_must_be_positive(width):
    with pytest.raises(sb.InputError, match="width"):
        TABLE.text(width=width)


def test_values_that_will_do():
    flags = [1, np.True_, 0, None, np.False_]
    assert [sb.latex("1/m", inline=x) == "1/m" for x in flags] == [True] * 2 + [False] * 3
    assert {TABLE.text(width=x) for x in (80.5, np.int64(80), float("inf"))} == {TABLE.text()}


def test_odd_subjects_and_points_are_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(sb.InputError, match="contains itself"):
        sb.table(loop)
    with pytest.raises(sb.LimitError, match="k must"):
        sb.plot(sb.occupancy(5), k=[1, 10**400])


def values(text):
    return [record["value"] for record in csv.DictReader(text.splitlines())]


def test_a_list_may_refer_to_a_bound_name(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    at = {"m": 102, "delta": 0.05, "p": "m/2,m/4"}
    expected = values(sb.table(SUBBAGGED, at | {"p": [51, 25]}).csv())
    assert values(sb.table(SUBBAGGED, at).csv()) == expected
    assert values(sb.table(SUBBAGGED.subs(m=102), delta=0.05, p="m/2,m/4").csv()) == expected
    assert list(sb.plot(SUBBAGGED, at).lines[0].get_xdata()) == [25, 51]
    assert tmp_path / "figure.pdf" in sb.report(SUBBAGGED, tmp_path, at)
    assert values((tmp_path / "values.csv").read_text()) == expected


def test_a_name_that_only_a_list_refers_to(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    at = {"m": "n,2*n", "n": 50}
    assert "Here n = 50." in sb.table("1/m", at).text()
    points = sb.plot("1/m", at).lines[0].get_xydata()
    np.testing.assert_allclose(points, [[50, 0.02], [100, 0.01]])
    assert tmp_path / "figure.pdf" in sb.report(sb.derive("knn(k=1)"), tmp_path, at, delta=0.1)
    with pytest.raises(sb.InputError, match="not bound"):
        sb.plot("1/m", m="n,2*n")


def test_letters_stay_distinct_in_a_long_table(monkeypatch):
    monkeypatch.setattr("symbound.render.displays._BATCH", 2)
    parts = [f"(a + b*m + {n}*c + sqrt(m + d) + log(m*a))" for n in range(2, 7)]
    formulas = {f"row{n}": sb.Formula(f"{x}^2/m + sqrt{x}") for n, x in enumerate(parts)}
    text = sb.table(formulas).text(width=200)
    meanings = dict(re.findall(r"(?:where|and) (\w+) = (.*)", text))
    assert len(meanings) == len(formulas)
    for label, shown in re.findall(r"(row\d) +(.*)", text):
        written_out = re.sub(
            r"\w+", lambda x: f"({meanings[x[0]]})" if x[0] in meanings else x[0], shown
        )
        assert sb.Formula(written_out).expr == formulas[label].expr


def test_each_of_many_footnotes_has_its_own_letters():
    rows = [sb.Formula(f"{n}/m", assumptions=[f"m > {n}"]) for n in range(2, 62)]
    assert len(set(re.findall(r"^\(([a-z]{1,2})\) assumes", sb.table(rows).text(), re.M))) == 60
