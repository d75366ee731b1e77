"""A notation changes every letter that is read or printed, and no number."""

import asyncio
import json
import pickle
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
import sympy as sp

import symbound as sb
from symbound.algorithms.constructors import ALGORITHMS, LOSSES
from symbound.cli import run
from symbound.renaming import catalogue_name, users_name
from symbound.symbols import CATALOGUE_NAMES, MAIN_NAMES
from symbound.theory.description import names_of

TAGS = {"notion": "uniform", "of": "prediction", "perturbation": "remove"}
SOLOFF = {"m": "n", "p": "m", "T": "B", "B": r"\ell", "delta": "eta"}
NAMES = sorted(MAIN_NAMES)
# Each letter as it is declared, as it is written in plain text, and as LaTeX must show it.
FOREIGN = [
    ("n", "n", "n"), ("N", "N", "N"), ("j", "j", "j"), ("S", "S", "S"), ("U", "U", "U"),
    ("E", "E", "E"), ("P", "P", "P"), ("h", "h", "h"), ("η", "eta", r"\eta"),
    (r"\ell", "ell", r"\ell"), (r"\hat{L}", "Lhat", r"\hat{L}"), ("q_1", "q1", "q_{1}"),
    (r"\tau_{\mathrm{stab}}", "tau_stab", r"\tau_{\mathrm{stab}}"), ("L'", "Lprime", "{L'}"),
    (r"\mathcal{F}", "Fcal", r"\mathcal{F}"), ("size", "size", r"\mathit{size}"),
    (r"\vartheta", "theta", r"\vartheta"), ("nu", "nu", r"\nu"),
]  # fmt: skip
ALGORITHM_TEXTS = [
    "subbagging(stable(c/{m}^0.75, notion=uniform, of=prediction, perturbation=remove), T={m})",
    "bagging(stable(c/sqrt({m}), notion=hypothesis, of=prediction, perturbation=remove))",
    "subbagging(knn(), p={m}/2)",
    "tikhonov(lam=1/sqrt({m}), objective=mean)",
    "bernoulli_bagging(arbitrary(width=1), T=inf)",
    "disjoint_bagging(svm(objective=mean))",
    "private(failure=0)",
]
VALUES = {"m": 400, "p": 50, "T": 30, "k": 3, "delta": "1/20", "epsilon": "1/50", "lam": "1/3"}


def random_notation(seed):
    """Some names go to foreign letters, and some to each other's. Gives the plain spellings too."""
    random = Random(seed)
    renamed = random.sample(NAMES, random.randint(6, len(NAMES) - 1))
    renamed = sorted({*renamed, "m"})
    letters = random.sample([*((x, x, None) for x in renamed), *FOREIGN], len(renamed))
    chosen = dict(zip(renamed, letters, strict=True))
    plain = {name: name for name in NAMES} | {name: letter[1] for name, letter in chosen.items()}
    return sb.Notation({name: letter[0] for name, letter in chosen.items()}), plain


def numbers(found, letters):
    """All sorts of answers about a derivation, asked for in these letters."""
    answers = []
    for bound in found:
        answers.append(bound.evaluate(at_for([bound], letters)))
    size, level = letters["m"], letters["delta"]
    first = next(x for x in found if x.guarantee == "probability")
    bound = found.best(error=first.error, predictor=first.predictor, **at_for(found, letters))
    rest = {n: x for n, x in at_for([bound], letters).items() if n != size}
    answers += [bound.id, bound.rate(at=rest).order, bound.rate(size, rest).order]
    answers += bound.lambdify(size, at=rest)(**{size: [400, 900]}).tolist()
    answers.append(bound.union_bound().evaluate(rest | {size: 400, letters["Q"]: 7}))
    answers.append(bound.subs(rest).unbind(level).evaluate({size: 400, level: 0.2}))
    table = sb.table(bound, rest | {size: [400, 900]}).csv().splitlines()
    return [*answers, [line.split(",")[-4] for line in table[1:]]]


def at_for(bounds, letters):
    names = {name for bound in bounds for name in bound.unbound}
    return {letters.get(name, name): VALUES.get(name, 2) for name in names}


def printed(found, letters):
    """Plain and LaTeX outputs."""
    bound = next(iter(found))
    table = sb.table(found, at_for(found, letters) | {letters["m"]: [400, 900]})
    with pytest.raises(sb.AssumptionError) as refusal:
        bound.subs({letters["m"]: 2.5})
    with pytest.raises(sb.EvaluationError) as unbound:
        bound.evaluate()
    texts = [found, found.explain(), *found.rejected.values(), refusal.value, unbound.value]
    texts += [sb.table(found), table, table.csv(), *bound.assumptions, *bound.theorems]
    latex = [found.explain("latex"), sb.table(found).latex(), table.latex(), table.markdown()]
    latex += [found._repr_markdown_(), bound._repr_latex_()]
    return "\n".join(map(str, texts)), "\n".join(latex)


def holds(text, name):
    """Whether the letter stands in the text, other than as a keyword or in a name such as k-NN."""
    return re.search(rf"(?<![\w'\\])(?<!memo's )(?<!its )(?<![Ss]ub-){name}(?![\w=]|-[a-zN])", text)


def mathematics(latex):
    return " ".join(re.findall(r"\$[^$]*\$|\\\[.*?\\\]", latex, re.DOTALL))


@pytest.mark.parametrize("seed", range(21))
def test_a_random_notation_changes_the_letters_and_nothing_else(seed):
    notation, letters = random_notation(seed)
    same = {name: name for name in NAMES}
    text = ALGORITHM_TEXTS[seed % len(ALGORITHM_TEXTS)]
    before = sb.derive(text.format(**same))
    expected = numbers(before, same)
    with notation:
        found = sb.derive(text.format(**letters))
        assert [each.expr for each in found] == [each.expr for each in before]
        assert numbers(found, letters) == expected
        for bound in found:
            at = at_for([bound], letters)
            for shown in (str(bound).split("  [")[0], f"${bound.latex()}$"):
                assert sb.Formula(shown).evaluate(at) == pytest.approx(bound.evaluate(at), 1e-14)
        outputs = printed(found, letters)
        assert printed(before, letters) == outputs  # made under no notation
    plain, latex = outputs
    greek = {"lam": "lambda", "epsilon": "varepsilon"}
    for name in set(NAMES) - set(letters.values()):
        assert not holds(plain, name)
        letter = name if len(name) == 1 else r"\\" + greek.get(name, name)
        assert not re.search(
            rf"(?<![A-Za-z\\]){letter}(?![A-Za-z])",
            re.sub(r"\\mathrm\{\w\}", "", mathematics(latex)),
        )
    assert "`" not in plain + latex


def test_the_search_for_old_letters_can_fail():
    plain, latex = printed(sb.derive(ALGORITHM_TEXTS[0].format(m="m")), {x: x for x in NAMES})
    assert all(holds(plain, name) for name in ("m", "p", "T", "B", "delta", "gamma"))
    assert r"\delta" in mathematics(latex)


@pytest.mark.parametrize("seed", range(3))
def test_no_entry_of_the_catalogue_shows_a_letter_that_was_renamed_away(seed):
    notation, letters = random_notation(100 + seed)
    with notation:
        shown = "\n".join(each.explain() for each in sb.catalogue)
    shown = re.sub(r"\([Bb]eta, delta\)-stability", "", shown)
    assert [name for name in set(NAMES) - set(letters.values()) if holds(shown, name)] == []


@pytest.mark.parametrize(("declared", "plain", "latex"), FOREIGN)
def test_a_letter_is_printed_as_it_was_declared(declared, plain, latex):
    formula = sb.Formula("m")
    with sb.Notation(m=declared):
        assert (str(formula), formula.latex(), formula.free_names) == (plain, latex, {plain})
        assert formula.evaluate({declared: 3}) == formula.evaluate(**{plain: 3}) == 3


def test_the_letters_of_soloff_barber_and_willett():
    with sb.Notation(**SOLOFF):
        base = sb.stable("c/n", **TAGS)
        found = sb.derive(sb.subbagging(base, p="sqrt(n)", T="n"), M=1, W=1)
        value = found["EEP05:thm17-emp"].evaluate(n=10**4, eta=0.05, c=1, ell=1)
        assert str(sb.theorem("EEP05:prop4.4").formula) == "ell*m*gamma(m)/n  [if m <= n]"
    # Eq. 26, with p*gamma(p) = 1 and m = T = 10^4.
    exact = sp.Rational(2, 10**4) + (5 / sp.sqrt(2 * 10**4) + sp.sqrt(2) / 100) * sp.sqrt(
        sp.log(40)
    )
    assert value == pytest.approx(float(exact), rel=1e-14)


def test_questions_are_asked_and_answered_in_the_users_letters():
    with sb.Notation(m="n", lam="m", k="p", p="k"):
        best = sb.Formula("4/m").optimize("m", plus="m")
        crossing = sb.crossovers("1/n", "10/n^2")
        assert (best.name, best.closed_form, crossing.name, crossing[0]) == ("m", 2, "n", 11)
        assert sb.derive(sb.knn())["EEP05:thm2"].solve_for("p", 0.1, n=10**5, delta=0.05) == 16
        with pytest.raises(sb.InfeasibleError, match=r"no n keeps .* The target needs m >= 10"):
            sb.Formula("1/m + 1/n").sample_size(0.1, m=2)
        ax = sb.plot({"ours": "m/n"}, n=(1, 100), m=[1, 2])
    assert ax.get_xlabel() == "$n$"
    assert [each.get_text() for each in ax.get_legend().get_texts()] == ["$m = 1$", "$m = 2$"]
    assert (best.name, str(crossing)[:6]) == ("lam", "m from")


def test_a_table_prints_in_the_notation_that_is_then_in_force():
    def made():
        bounds = [sb.derive(sb.knn(k=k))["EEP05:thm2"] for k in (1, 5)]
        return sb.table(bounds, {sb.symbols.m: [3, 100], sb.symbols.delta: 0.05})

    outside = made()
    with sb.Notation(m="k", k="n", delta="eta"):
        inside = made()
        formats = [(x.text(), x.latex(), x.csv()) for x in (inside, outside)]
        assert formats[0] == formats[1]
        assert "knn needs k > 5, but k = 3" in outside.csv()
        assert "(n = 5)" in outside.text()
    assert (inside.text(), inside.latex()) == (outside.text(), outside.latex())


def test_a_vacated_letter_is_a_constant():
    with sb.Notation(alpha="a", beta="b", p="s", m="n"):
        bound = sb.theorem("EEP05:thm2").subs(b=r"\beta p m n^{-\alpha}", M=1)
        # The stability is 1/n, as in the README.
        assert bound.evaluate(alpha=1, beta=5, p=0.4, m=0.5, n=7000, delta=0.05) == 0.1
    assert bound.free_names == {"alpha_other", "beta_other", "p_other", "m_other", "m", "delta"}


def test_two_quantities_never_share_a_letter():
    earlier = sb.Formula("n/m + draws + ell")
    with sb.Notation(m="n", B=r"\ell"):
        assert earlier.free_names == {"n", "n_other", "draws", "ell_other"}
        assert earlier.evaluate(n=2, n_other=6, draws=1, ell_other=10) == 14
        assert r"\mathit{draws}" in earlier.latex()
        assert sb.Formula(earlier.expr).evaluate(n=2, n_other=6, draws=1, ell=10) == 14
        assert r"\ell" not in sb.latex(sb.theorem("EEP05:def5").statement)  # where it is the loss
    with sb.Notation(M="S", W="U"):
        shown = sb.derive(sb.bagging(sb.stable("1/sqrt(m)", **TAGS))).explain()
    assert re.search("where [A-Z] = ", shown)
    assert not re.search("where [SU] = |_other", shown)


def test_the_two_directions_are_inverses():
    names = [x + "_other" * n for x in ("m", "n", "p", "T", "B", "L", "c") for n in range(3)]
    with sb.Notation(m="n", p="m", T="B", B="L"):
        assert [catalogue_name(users_name(name)) for name in names] == names
        assert [users_name(catalogue_name(name)) for name in names] == names


@pytest.mark.parametrize(
    "assumptions", [{}, {"positive": True}, {"positive": True, "integer": True}]
)
def test_a_sympy_symbol_of_the_users_is_read_by_its_name(assumptions):
    n, m = sp.Symbol("n", **assumptions), sb.symbols.m
    with sb.Notation(m="n", p="m"):
        assert sb.theorem("EEP05:thm2").evaluate({n: 7000}, beta=1 / n, M=1, delta=0.05) == 0.1
        assert sb.Formula(1 / n).expr == sb.Formula(1 / m).expr == 1 / m
        assert sb.stable(1 / n, **TAGS) == sb.stable("1/n", **TAGS)
        assert sb.Formula(sp.Symbol("m")).expr == sb.symbols.p
        assert sb.latex(1 / n) == sb.latex(1 / m) == r"\frac{1}{n}"
        with pytest.raises(sb.AssumptionError, match="needs n >= 10"):
            sb.Formula("1/n", assumptions=[n >= 10]).evaluate(n=5)
        assert "0.25" in sb.table("c", c=[1 / n], n=4).csv()


def test_a_copy_of_a_catalogue_symbol_is_refused_where_its_letter_is_swapped():
    n, m = sp.symbols("n m", positive=True, integer=True)
    theorem = sb.theorem("EEP05:prop4.4")
    with sb.Notation(m="n", p="m"):
        uses = [sb.Formula, sb.latex, lambda x: sb.subbagging(sb.knn(), p=x)]
        for use in [*(lambda f=f: f(m / n + 17) for f in uses), lambda: theorem.subs(m, 100)]:
            with pytest.raises(sb.InputError, match="your m, or the catalogue's, which is your n"):
                use()
        assert theorem.subs(sb.symbols.m, 100).expr == theorem.subs(n=100).expr
    with sb.Notation(m="n"):
        assert theorem.subs(m, 100).expr == theorem.subs(n=100).expr


def test_a_theorem_of_the_users_is_declared_in_their_letters():
    with sb.Notation(**SOLOFF):
        mine = sb.Theorem(
            "My:one",
            premises=[sb.Stability("beta", **TAGS | {"of": "loss"})],
            conditions="n >= 10",
            conclusion=sb.Gap("beta/eta + 1/sqrt(n)", error="emp"),
            notes="Here `n` is the sample, `m` a bag and `B` their number.",
        )
        assert "Here n is the sample, m a bag and B their number." in mine.explain()
    assert "Here m is the sample, p a bag and T their number." in mine.explain()
    found = sb.derive(sb.stable("1/m", **TAGS | {"of": "loss"}), theorems=mine)
    assert found["My:one"].evaluate(m=100, delta=0.1) == pytest.approx(0.2)


def test_a_keyword_in_the_users_letter_is_explained():
    with sb.Notation(B="L"), pytest.raises(sb.InputError, match="write B="):
        sb.lipschitz(L=1)


@pytest.mark.parametrize(
    ("letters", "message"),
    [
        ({"T": "B"}, "B would stand for both B, the Lipschitz .* and T"),
        ({"m": "n", "p": "n"}, "n would stand for both m"),
        ({"m": "eta", "delta": "η"}, "eta would stand for both"),
        ({"n": "m"}, "goes first, as in m=n"),
        ({"detla": "eta"}, "Did you mean delta"),
        ({"R": "I"}, "R_emp, R_gen"),
        ({"delta": "x", "δ": "y"}, "gives delta two letters"),
        ({"m": 3}, "must be text"),
        ({"m": "e"}, "is a number"),
        ({"m": "n_other"}, "spare name"),
        ({"lam": r"\beta_1"}, "already means something else"),
        *(({"m": x}, "the letter for m") for x in ("", "log", "2n", "n+1", "n m", "n%")),
        *(
            ({"m": x}, "the letter for m")
            for x in (r"\input{x}", "n}$", r"n_{\write18}", r"\hat{\def}")
        ),
        ("m", "is written as in m=n"),
        (["m", "n"], "is written as in"),
    ],
)
def test_a_bad_notation_is_refused(letters, message):
    with pytest.raises(sb.InputError, match=message):
        sb.Notation(letters)


def test_the_ways_to_declare_one():
    spellings = [
        "m=n,delta=eta",
        " m = n ; δ = η, ",
        r"m='n' \delta=\eta",
        {sb.symbols.m: "n", "δ": "eta"},
    ]
    notation = sb.Notation(m="n", delta="eta")
    assert all(sb.Notation(each) == notation for each in spellings)
    assert pickle.loads(pickle.dumps(notation)) == notation != sb.Notation(m="n")


def test_every_name_of_the_catalogue_can_be_renamed():
    base = sb.stable("1/m", **TAGS)
    needs = {"base": base, "objective": "mean"}
    names = {name for theorem in sb.catalogue for name in theorem.names}
    for name, make in ALGORITHMS.items():
        given = {k: x for k, x in needs.items() if k in make.__wrapped__.__code__.co_varnames[:2]}
        special = {"stable": base, "sgd": sb.sgd(objective="strongly_convex")}
        algorithm = special.get(name) or make(**given)
        names.update(*(names_of(algorithm, loss()) for loss in LOSSES.values()))
    assert names <= CATALOGUE_NAMES


def test_a_notation_holds_for_its_own_block_thread_and_task():
    size, notation = sb.Formula("m"), sb.Notation(m="n")

    async def one(letter):
        sb.Notation(m=letter).use()
        await asyncio.sleep(0)
        return str(size)

    async def both():
        return await asyncio.gather(one("a"), one("b"))

    assert asyncio.run(both()) == ["a", "b"]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(sb.Notation(m="N").use).result()
        with notation:
            with sb.Notation(delta="eta"), notation:
                assert str(size) == "n"
            with sb.Notation(delta="eta"):
                assert str(size) == "m"
            assert (str(size), pool.submit(str, size).result()) == ("n", "N")
    with pytest.raises(sb.InputError, match="catalogue's m is n"), notation:
        size.subs(m=1)
    assert str(size) == "m"


def test_the_catalogue_may_first_load_under_a_notation():
    program = (
        "import symbound as sb\n"
        "with sb.Notation(m='p', p='m', beta='gamma', gamma='beta', M='T', T='M'):\n"
        "    entries = list(sb.catalogue)\n"
        "print([each.explain() for each in entries])"
    )
    shown = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert shown.stdout.strip() == str([each.explain() for each in sb.catalogue])


COMMANDS = [
    "eval EEP05:thm9 {beta}=1/{m} {M}=1 {m}=1e4 {delta}=0.05",
    "rate EEP05:thm6-emp {beta}={m}^-a",
    "solve knn(k=1) --gap 0.1 --via EEP05:thm2 {delta}=0.05",
    "solve knn(k=1) --gap 0.1 --via EEP05:thm2 --for {delta} {m}=1e4",
    "optimize EEP05:thm2 --over {lam} --plus {lam} {beta}=1/({lam}*{m}) {M}=1 {m}=1e4 {delta}=0.05",
    "derive subbagging(knn(k=1),p={m}/2) --via EEP05:thm9 {delta}=0.05",
    "sum 1/sqrt({m}) {m}=100 --draws {m}/2 --jensen",
    "occupancy {m}=5 --k 3",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_give_the_same_json_but_for_the_letters(command, capsys):
    letters = {"m": "lam", "lam": "m", "delta": "M", "M": "delta", "beta": "gamma", "gamma": "beta"}
    assert run([*shlex.split(command.format(**{x: x for x in letters})), "--json"]) == 0
    before = json.loads(capsys.readouterr().out)
    declared = ",".join(f"{name}={letter}" for name, letter in letters.items())
    assert run([*shlex.split(command.format(**letters)), "--json", "--notation", declared]) == 0

    def read(value, notation, key=""):
        """The record with its formulas as expressions, and each name as its quantity."""
        if isinstance(value, dict):
            return {key: read(x, notation, key) for key, x in value.items() if key != "rejected"}
        if isinstance(value, list):
            return [read(x, notation, key) for x in value]
        if not isinstance(value, str):
            return value
        with notation:
            if key in ("expr", "order", "name", "argument_expr"):
                return sb.Formula(value).expr
            return re.sub(r"\w+\b(?!=)", lambda word: catalogue_name(word[0]), value)

    after = json.loads(capsys.readouterr().out)
    assert read(after, sb.Notation(letters)) == read(before, sb.Notation())
    assert str(sb.Formula("m").expr) == "m"  # the notation ended with the command


def test_a_report_is_in_the_users_letters(tmp_path):
    with sb.Notation(**SOLOFF, R_gen="R", loss="V", f=r"\hat{f}_n"):
        found = sb.derive(sb.bagging(sb.stable("1/sqrt(n)", **TAGS), T="n"), sources="EEP05")
        sb.report(found, tmp_path, ell=1, M=1, W=1, eta=0.05)
    text = (tmp_path / "report.tex").read_text()
    assert not re.search(r"\\delta|mathrm\{gen\}|(?<![A-Za-z\\])T(?![A-Za-z])", mathematics(text))
    assert all(x in text for x in (r"\eta", " V(", "$n$ is the number of training points"))
    assert (tmp_path / "values.csv").read_text().startswith("bound,against,n,")


def test_a_notation_does_not_depend_on_the_one_that_it_is_declared_under():
    with sb.Notation(beta="L"):
        inner = sb.Notation(M="L'")
    assert inner == sb.Notation(M="L'")


def test_the_gloss_on_a_bagging_sum_has_the_index_of_that_sum():
    shown = sb.derive(sb.bagging(sb.stable("1/m^a_j", **TAGS)), B=1).explain()
    pairs = re.findall(r"BaggingSum\(.*, (\w+), m\), the mean of .* for (\w+) distinct", shown)
    assert all(index == glossed for index, glossed in pairs)
    assert pairs
