import csv
import io
from decimal import Decimal

import mpmath
import numpy as np
import pytest
import sympy as sp

import symbound as sb
from symbound.errors import UndecidedError
from symbound.parsing.reading import parse
from symbound.symbols import T, m

THM2, THM6, THM17 = map(sb.theorem, ["EEP05:thm2", "EEP05:thm6-loo", "EEP05:thm17-emp"])
SUBBAGGED = {"gamma": "1/m", "B": 1, "M": 1, "W": 1, "delta": 0.05, "T": 10**4}


def records(table):
    return list(csv.DictReader(io.StringIO(table.csv())))


def column(table, name):
    return [record[name] for record in records(table)]


def formats(table):
    return table.latex(), table.markdown(), table.text(), table.csv()


def test_values_are_the_true_ones_rounded_up():
    table = sb.table(THM2, beta="1/m", M=1, delta=0.05, m="10..1e9", digits=4)
    assert column(table, "m") == [str(10**n) for n in range(1, 10)]
    for record in records(table):
        true, shown = mpmath.sqrt(mpmath.mpf(70) / int(record["m"])), Decimal(record["value"])
        assert shown - Decimal(1).scaleb(shown.adjusted() - 3) < Decimal(str(true)) <= shown


@pytest.mark.parametrize(
    ("value", "status", "shown"),
    [
        ("0.12341", "upper", "0.124"),
        ("0.12399", "lower", "0.123"),
        ("0.12341", "exact", "0.123"),
        ("0.1", "upper", "0.100"),
        ("3.2e-8", "upper", "3.20e-8"),
    ],
)
def test_rounding_follows_the_status(value, status, shown):
    table = sb.table(sb.Formula("x", status), x=value)
    assert column(table, "value") == [shown]
    assert shown in table.text()
    assert shown in table.markdown()
    assert shown.replace("e-8", r"{\times}10^{-8}") in table.latex()


def test_the_best_is_chosen_before_rounding_and_among_comparable_bounds():
    rows = {
        "larger": THM2.subs(beta="1.000001/m"),
        "smaller": THM2.subs(beta="1/m"),
        "approximate": THM2.subs(beta=sb.Formula("0.5/m", "approximate")),
        "other error": sb.theorem("EEP05:thm4").subs(beta=0),
        "other confidence": THM2.subs(beta="1/m", delta=0.5),
    }
    table = sb.table(rows, M=1, delta=0.05, m=1000)
    assert column(table, "value")[:2] == ["0.265", "0.265"]
    assert column(table, "marks") == ["", "best", "approximate", "", ""]
    assert table.latex().count(r"\mathbf{0.265}") == table.markdown().count("**0.265**") == 1
    assert table.text().count("0.265*") == 1
    for text in formats(table):
        assert all(x in text for x in ("best", "approximate", "training error", "leave-one-out"))


def test_vacuous_from_exactly_the_largest_loss():
    table = sb.table(THM2, beta="1/m", M=1, delta=0.05, m=[70, 71], digits=1)
    assert column(table, "value") == ["1", "1"]
    assert column(table, "marks") == ["vacuous", ""]
    assert all("vacuous" in text for text in formats(table))


def test_a_failing_assumption_gives_no_value():
    table = sb.table(THM17, SUBBAGGED, p=100, m=[10, 1000])
    assert column(table, "marks") == ["n/a", ""]
    assert column(table, "value")[0] == ""
    assert "m >= 100" in column(table, "notes")[0]
    assert all("n/a" in text for text in formats(table))


def test_open_assumptions_travel_with_the_table():
    rows = {"a": sb.Formula("1/m", "upper", ("m >= n",)), "b": "2/m"}
    for table in (sb.table(rows), sb.table(rows, m=[5])):
        assert all("assumes" in text for text in formats(table))
        assert column(table, "notes") == ["assumes m >= n", ""]
    assert "assum" not in sb.table(rows, m=[5], n=2).text()


@pytest.mark.parametrize(
    ("bindings", "error", "words"),
    [
        ({"delta": 2, "m": [10]}, sb.AssumptionError, "delta"),
        ({"delta": [0.5, 2], "m": 10}, sb.AssumptionError, "delta"),
        ({"delta": 0.5, "m": "10, 2.5"}, sb.AssumptionError, "m to be an integer"),
        ({"m": [10]}, sb.EvaluationError, "delta is not bound"),
        ({"detla": 0.5, "m": [10]}, sb.InputError, "Did you mean delta"),
        ({"m": []}, sb.InputError, "empty"),
        ({"m": "10,000"}, sb.InputError, "m: "),
        ({"m": "1..n"}, sb.InputError, "must be numbers"),
        ({"m": range(1, 10**12)}, sb.LimitError, "points"),
        ({"digits": 0}, sb.InputError, "digits"),
    ],
)
def test_bad_input_is_named(bindings, error, words):
    with pytest.raises(error, match=words):
        sb.table(THM2, beta="1/m", M=1, **bindings)


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ("1e3,1e6", "1000 1000000"),
        (np.array([3, 4]), "3 4"),
        (range(1, 4), "1 2 3"),
        ((5, 50), "5 50"),
        ("10..100", "10 20 50 100"),
        ("3..6", "3 4 5 6"),
        ("30..40000", "30 100 1000 10000 40000"),
    ],
)
def test_spellings_of_a_grid(given, values):
    assert column(sb.table("1/m", m=given), "m") == values.split()


def test_several_grids_and_bindings_that_refer_to_them():
    table = sb.table("T/m", T="2*n", n=[1, 3], m=[10, 20])
    found = [(x["n"], x["m"], float(x["value"])) for x in records(table)]
    assert found == [("1", "10", 0.2), ("1", "20", 0.1), ("3", "10", 0.6), ("3", "20", 0.3)]


def test_rows_keep_their_own_values_and_are_named_by_them():
    table = sb.table([THM2.subs(beta="1/m"), THM2.subs(beta="2/m")], M=1, delta=0.5, m=[100])
    assert column(table, "bound") == [f"EEP05:thm2 (beta(m) = {n}/m)" for n in (1, 2)]
    assert column(table, "value") == ["0.265", "0.361"]  # the roots of 0.07 and 0.13


def test_formulas_in_csv_read_back(bagged):
    shown = {record["bound"]: parse(record["formula"]) for record in records(sb.table(bagged))}
    assert len(shown) == len(bagged)
    at = {"c": 0.3, "B": 0.7, "M": 1.3, "W": 1.7, "delta": 0.05, "m": 23}
    for bound in bagged:  # gathered roots read back in another form, so values are compared
        read = sb.Formula(shown[bound.label])
        value = read.evaluate({name: at[name] for name in read.free_names})
        assert value == pytest.approx(bound.evaluate(at), rel=1e-13)


def test_rates(monkeypatch):
    rows = [THM2.subs(beta="1/m"), THM6.subs(beta="m^-0.75"), "log(m)/m"]
    table = sb.table(rows, M=1, delta=0.05, m=100, rates=True)
    assert column(table, "rate") == ["1/sqrt(m)", "1/m^(1/4)", "log(m)/m"]

    def undecided(self):
        raise UndecidedError("no")

    monkeypatch.setattr(sb.Formula, "rate", undecided)
    assert all("undecided" in text for text in formats(sb.table("1/m", rates=True)))


def test_the_occupancy_law():
    table = sb.table(sb.occupancy(5), k=range(6))
    assert [Decimal(x) * 3125 for x in column(table, "P[d = k]")] == [0, 5, 300, 1500, 1200, 120]
    peak = max(map(float, column(sb.table(sb.occupancy(10**9)), "P[d = k]")))
    assert peak == pytest.approx((2 * np.pi * 0.0972089e9) ** -0.5, rel=0.05)
    tail = Decimal(*column(sb.table(sb.occupancy(2000), k=1), "P[d = k]"))
    assert abs(tail * Decimal(2000) ** 1999 - 1) < 0.005


def test_labels_stay_text(awkward_labels):
    table = sb.table(dict.fromkeys(awkward_labels, "-1/m"), m=[2])
    expected = [x.replace("\n", " ").replace("=1", "'=1") for x in awkward_labels]
    assert column(table, "name") == expected
    assert set(column(table, "value")) == {"-0.500"}
    rows = [line for line in table.markdown().splitlines() if line.startswith("|")]
    assert [row.replace(r"\|", "").count("|") for row in rows] == [3] * (len(expected) + 2)
    assert r"A \& B\_1, 95\%" in table.latex()


def test_plain_text_keeps_to_its_width(bagged, constants):
    for table in (sb.table(bagged), sb.table(bagged, constants, m="10..1e9")):
        assert max(map(len, table.text(width=80).splitlines())) <= 80


def test_saving_goes_by_suffix(tmp_path):
    table = sb.table({"δ": "1/m"}, m=[2])
    for name, text in zip(["a.tex", "a.md", "a.txt", "a.CSV"], formats(table), strict=True):
        assert table.save(tmp_path / name).read_text(encoding="utf-8") == text
    with pytest.raises(sb.InputError, match=r"\.tex"):
        table.save(tmp_path / "a.xlsx")


def test_latex_fits_a_standard_article(typeset, bagged, constants, awkward_labels):
    wide = " + ".join(f"log(m + {n})^{n}" for n in range(2, 14))
    tables = [
        sb.table(bagged, rates=True, caption=awkward_labels[0]),
        sb.table(bagged, constants, m="10..1e9", caption="W" * 70),
        sb.table(dict.fromkeys(awkward_labels, THM17), SUBBAGGED, p=[5, 50], m="10..1e5"),
        sb.table(list(sb.catalogue)),
        sb.table([f"sqrt({wide})", f"BaggingSum({wide.replace('m', 'j')}, j, m)"]),
        sb.table(sb.occupancy(200), k=range(1, 150), caption="Long"),
    ]
    # Or else a float that is still waiting would share a page with a table of full height.
    typeset(*(table.latex() + r"\clearpage" for table in tables))


def test_latex_fits_one_of_two_columns(typeset, bagged, constants):
    tables = [sb.table(bagged), sb.table(bagged, constants, m="10..1e9")]
    typeset(*(x.latex(width=234) for x in tables), preamble=r"\setlength{\textwidth}{234pt}")


def test_a_list_of_formulas_may_bring_in_names():
    table = sb.table("beta(m)", beta=["1/m", "c/m"], c=3, m=10)
    assert column(table, "value") == ["0.100", "0.300"]


def test_a_note_gives_no_binding_that_some_row_contradicts():
    base = sb.stable("c", notion="uniform", of="prediction", perturbation="replace")
    balanced = sb.derive(sb.balanced_bagging(base, p=30, T="m"))["PRMR02:thm2.1"]
    drawn = sb.derive(sb.subbagging(base, p=30, T="m/30"))["symbound:random-subsets"]
    assert "T" in drawn.unbind("T").free_names - balanced.unbind("T").free_names
    assert "T = floor(m/30)" in str(sb.table(drawn))
    both = str(sb.table([balanced, drawn]))
    assert "p = 30" in both
    assert "T = " not in both


def test_a_note_gives_no_binding_that_a_ruled_out_row_contradicts():
    rows = {"small": THM17.subs(p=5), "large": THM17.subs(p=500)}
    table = sb.table(rows, SUBBAGGED, m=100)
    assert column(table, "marks")[1] == "n/a"
    assert "p = 5" not in str(table)


@pytest.mark.parametrize(
    ("name", "own", "given"), [("m", 10**6, 10**4), ("delta", 0.5, 0.05), ("M", 1, 2)]
)
@pytest.mark.parametrize("in_grid", [False, True])
def test_a_row_with_a_setting_of_its_own_says_so_and_has_no_rival(name, own, given, in_grid):
    at = {"beta": "1/m", "m": 10**4, "delta": 0.05, "M": 1, name: [given] if in_grid else given}
    table = sb.table({"own": THM6.subs({name: own}), "other": THM2}, at)
    assert column(table, "marks") == ["", ""]
    assert parse(column(table, "notes")[0].removeprefix(f"assumes {name} = ")) == parse(str(own))
    assert f"{name} = " not in str(table).partition("Here")[2].partition("Upper")[0]
    agreeing = sb.table({"own": THM6.subs({name: given}), "other": THM2}, at)
    assert column(agreeing, "marks") == ["best", ""]


def test_bounds_in_different_losses_are_no_rivals():
    found = sb.derive("bagging(knn(k=1))", sb.ramp(), sources="EEP05")["EEP05:thm9"]
    rows = [found.subs(margin=1), found.subs(margin=0.5)]
    assert column(sb.table(rows, m=10**6, delta=0.05), "marks") == ["", ""]


def test_no_vacuous_bound_is_best():
    assert column(sb.table([THM2, THM6], beta=1, M=1, delta=0.05, m=10), "marks") == ["vacuous"] * 2


def test_sympy_labels_are_mathematics_and_strings_are_not(typeset):
    label = sp.Eq(T, sp.sqrt(m))
    table = sb.table({label: "1/m", "T = sqrt(m)": "2/m", sp.Eq(T, 0.5 * m): [THM2]})
    for shown in (table.latex(), table.markdown()):
        assert shown.count(r"$T = \sqrt{m}$") == shown.count("T = sqrt(m)") == 1
        assert "$T = m/2$: Theorem 2, eq. 1" in shown
    assert column(table, "bound") == ["T = sqrt(m)", "T = sqrt(m)", "T = m/2: EEP05:thm2"]
    typeset(table.latex())


def test_a_rate_repeats_no_assumption():
    for theorem in map(sb.theorem, ["PRMR02:any-subsets", "PRMR02:balanced"]):
        assert "for the rate" not in str(sb.table(theorem, rates=True))


def test_notes_break_between_equations():
    table = sb.table(THM17, SUBBAGGED | {"gamma": "1/(m + 1)"}, p=10, m=[100])
    for width in range(30, 100):
        assert all(x in table.text(width=width) for x in ("gamma(m) = 1/(m + 1)", "1 - delta"))
        assert all(f"{name} = " in table.text(width=width) for name in SUBBAGGED.keys() - {"gamma"})
        assert table.text(width=width).isascii()


def test_a_wide_term_keeps_its_shape():
    rows = {"Theorem 17, eq. 25": sb.theorem("EEP05:thm17-loo-bagging")}
    row = next(line for line in sb.table(rows).latex().splitlines() if "eq. 25" in line)
    assert (
        r"B W \sqrt{\frac{2}{T}}"
        in sb.table(rows).latex().partition(row)[2].partition("where")[0] + row
    )


def test_a_sample_size_is_written_in_full():
    size = THM2.sample_size("epsilon", beta="1/m", M=1, delta=0.05)  # 70/epsilon^2, rounded up
    table = sb.table({"n": size}, epsilon=[0.09, 0.13, 3e-12])
    for needed in (8642, 4143, 70 * 10**24 // 9 + 1):
        assert all(str(needed) in shown for shown in formats(table))


def test_solved_values_stay_on_their_safe_side():
    def solved(formula, name):
        found = sb.Formula(parse(formula)).solve_for(name, "epsilon")
        return column(sb.table({name: found}, epsilon=[0.09]), "value")

    assert solved("sqrt(70/T)", "T") == ["8642"]
    assert solved("T/700", "T") == ["63"]
    assert solved("T/123456", "T") == ["11111"]
    assert solved("1/c", "c") == ["11.2"]  # 11.11...
    assert solved("7*c", "c") == ["0.0128"]  # 0.012857...


def test_typed_decimals_stay_decimals():
    table = sb.table(THM2, beta="1/m", M=2.5, m=100, delta=[0.2, 0.25, 0.5, "1/3"])
    for shown in formats(table)[:3]:
        assert all(x in shown for x in ("0.2", "0.25", "0.5", "1/3", "M = 2.5"))


def test_letters_unlike_their_names_are_defined():
    note = "$h$ is the margin of the ramp loss"
    for bindings in ({}, {"m": [10], "margin": 2}, {"m": 10, "margin": [1, 2]}):
        table = sb.table({"a": "1/(margin*m)"}, bindings)
        assert note in " ".join(table.latex().split())
        assert note in table.markdown()
    assert note in sb.Formula(parse("1/(margin*m)")).explain("latex")
    assert "notation" not in sb.table("lam/m").latex() + THM2.explain("latex")


def test_a_table_keeps_to_one_error():
    assert column(sb.table([THM2, THM17], error="loo"), "bound") == ["EEP05:thm2"]
    assert column(sb.table([THM2, THM17], error="emp"), "bound") == ["EEP05:thm17-emp"]
    with pytest.raises(sb.DerivationError, match="no bound here"):
        sb.table(THM2, error="emp")


def test_a_count_too_long_to_write_is_not_rounded():
    assert column(sb.table("ceil(exp(m))", m=[10, 10**5]), "value") == ["22027", ""]
