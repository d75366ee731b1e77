"""``--theorems FILE.py``."""

from pathlib import Path

import pytest

THEOREM = '''
import symbound as sb
{start}
mine = sb.Theorem(
    "Ours:loo",
    title="A weaker Theorem 2",
    premises=[
        sb.Stability("beta", notion="hypothesis", of="loss", perturbation="remove"),
        sb.Symmetric(),
        sb.BoundedLoss("M"),
    ],
    conclusion=sb.Gap("sqrt((M^2/{m} + 4*M*beta)/delta)", error="loo"),
)
facts = [sb.Stability("1/{m}", notion="uniform", of="prediction", perturbation="remove")]
mean = sb.Algorithm("sample_mean", facts=[*facts, sb.Symmetric(), sb.PredictionRange(1)])
unit = sb.absolute(width=1)


def shrunk(factor):
    """The mean, shrunk."""
    rate = f"({{factor}})/{m}"
    return sb.stable(rate, notion="uniform", of="prediction", perturbation="remove")
'''


@pytest.fixture
def own(shell):
    def write(start="", m="m", text=THEOREM):
        Path("own.py").write_text(text.format(start=start, m=m))
        return "--theorems own.py"

    return write


def test_a_theorem_serves_every_command(shell, own):
    option = own()
    # 3-NN has beta = 3/m, so the bound is sqrt(13/(m*delta)), which is 0.1 at m = 26000.
    asked = f"'knn(k=3)' --via Ours:loo delta=0.05 {option}"
    assert shell.json(f"solve {asked} --gap 0.1")["value"] == 26000
    assert "0.100" in shell.text(f"table {asked} m=26000,1e6")
    assert "0.100" in shell.text(f"compare knn {asked} k=1 m=26000,1e6")
    assert shell.json(f"eval Ours:loo beta=3/m M=1 m=26000 delta=0.05 {option}")["value"] == 0.1
    assert "A weaker Theorem 2" in shell.text(f"show Ours:loo {option}")
    assert "Ours:loo" in shell.text(f"list weaker {option}")
    assert shell.json(f"check Ours:loo {option}")["ok"]
    # Its least chain takes beta = 1/(sqrt(pi)*m) for 1-NN, and (1 + 4/sqrt(pi))/0.0005 is 6513.5.
    assert "from m = 6514" in shell.prose(f"derive 'knn(k=1)' delta=0.05 {option}")


def test_nothing_outlasts_the_command(shell, own):
    shell.text(f"derive knn {own('sb.Notation(m=chr(110)).use()', 'n')}")
    assert "no theorem" in shell.refusal("show Ours:loo")
    assert shell.json("eval EEP05:thm2 beta=0 M=1 delta=0.5")["expr"] == "1/sqrt(m)"


@pytest.mark.parametrize("base", ["mean", "sample_mean", "sample_mean()", "base=mean", "shrunk(1)"])
def test_an_algorithm_is_a_base_by_any_of_its_names(shell, own, base):
    line = f"eval 'bagging({base})' --loss unit --via EEP05:thm16-loo-bagging {own()}"
    assert shell.json(line)["expr"] == "sqrt(14/(m*delta))"  # (2*M^2 + 12*M*B*1)/(m*delta)


def test_a_name_of_the_users_does_not_capture_a_word(shell, own):
    line = "derive 'tikhonov(objective=mean)'"
    assert shell.json(f"{line} {own()}")["algorithm"] == shell.json(line)["algorithm"]


def test_the_algorithms_are_listed(shell, own):
    assert "shrunk(factor) The mean, shrunk." in shell.prose(f"list yours {own()}")


@pytest.mark.parametrize(
    ("start", "m"), [("sb.Notation(m='n').use()", "n"), ("letters = sb.Notation(m='n')", "m")]
)
def test_the_files_notation_is_the_commands(shell, own, start, m):
    line = f"eval 'shrunk(3)' --via Ours:loo B=1 M=1 {own(start, m)}"
    assert shell.json(line)["expr"] == "sqrt(13/(n*delta))"
    assert shell.json(f"{line} --notation m=N")["expr"] == "sqrt(13/(N*delta))"


def test_a_function_is_not_given_text_in_other_letters(shell, own):
    assert "other letters" in shell.refusal(f"derive 'shrunk(log(n))' --notation m=n {own()}")


def test_the_file_imports_what_is_beside_it(shell):
    Path("folder").mkdir()
    Path("folder/my_neighbours.py").write_text("K = 7")
    Path("folder/own.py").write_text("import my_neighbours as x, symbound\nnn = symbound.knn(x.K)")
    assert shell.json("derive nn --theorems folder/own.py")["algorithm"] == "knn(k=7)"


def test_what_the_file_prints_stays_out_of_json(shell, own):
    code, out, err = shell.run(f"eval 1 --json {own('print(777)')}")
    assert (code, out[0], err) == (0, "{", "777\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = 1\ny = 1/0", "own.py, line 2: ZeroDivisionError"),
        ("x = (", "own.py: SyntaxError"),
        ("raise SystemExit(0)", "own.py, line 1: SystemExit"),
        ("import symbound as sb\nsb.knn(k=0, j=1)", "own.py, line 2: knn has no argument j"),
        ("x = 1", "gives no name to a Theorem"),
        ("import symbound as sb\nknn = sb.knn(k=3)", "knn is one of symbound's names"),
        ("from symbound import *\na, b = Notation(m='n'), Notation(m='N')", "several notations"),
        (THEOREM.replace("Ours:loo", "EEP05:thm2"), "two theorems have the id EEP05:thm2"),
    ],
)
def test_a_faulty_file_is_refused(shell, own, text, cause):
    assert cause in shell.refusal(f"derive knn {own(text=text)}")


@pytest.mark.parametrize(("path", "cause"), [("none.py", "no such file"), (".", "is a directory")])
def test_a_file_that_cannot_be_read(shell, path, cause):
    assert cause in shell.refusal(f"derive knn --theorems {path}")
