import math
import random
import re
from functools import cache

import pytest
import sympy as sp
from sympy.core.function import AppliedUndef

import symbound as sb
from symbound.algorithms.constructors import ALGORITHMS
from symbound.expressions import BaggingSum
from symbound.printing.letters import one_page
from symbound.render.documents.argument import Argument
from symbound.render.explanation import UNREVIEWED
from symbound.render.typesetter import Display, Inline
from symbound.theory.facts.claims import Inequality
from symbound.theory.prose import Phrase

UNIFORM = "stable(c/m, notion=uniform, of=prediction, perturbation=remove)"
TIKHONOV = "tikhonov(lam=0.1, objective=mean)"
CONVEX = [
    "bagging(arbitrary(P))",
    "subbagging(arbitrary(), p=m/2)",
]  # which have an out-of-bag bound
CALLS = [
    "arbitrary()", f"bagging({UNIFORM}, T=m)", "bagging(knn(k=1), T=inf, draws=m/2)",
    f"balanced_bagging({TIKHONOV})", "bernoulli_bagging(arbitrary())",
    f"disjoint_bagging({TIKHONOV}, p=sqrt(m))", f"fixed_bagging({TIKHONOV})", "knn()",
    "least_squares(objective=mean)", "poisson_bagging(arbitrary(), T=inf)", "private()",
    "relative_entropy()", "sgd(objective=convex, step=1/t)", "sgd(objective=nonconvex, step=c/t)",
    "stable(beta(m), notion=uniform, of=prediction, perturbation=remove, seed=mean_absolute)",
    f"subbagging({TIKHONOV}, p=sqrt(m), T=m)", "svm(objective=sum)", "svr(objective=mean)",
    TIKHONOV, f"weighted_bagging({TIKHONOV})",
    "bagging(subbagging(tikhonov(objective=sum), p=1, T=3))",
    "bagging(stable(c/m^0.75, notion=uniform, of=prediction, perturbation=replace))",
    *CONVEX,
]  # fmt: skip


@cache
def results(call):
    loss = "lipschitz()" if call == "arbitrary()" else None
    found = sb.derive(call, "lipschitz(convex=True)" if call in CONVEX else loss)
    return [*found, *found.stabilities]


@cache
def others():
    theorem, knn = sb.theorem, sb.derive("knn()")["EEP05:thm2"]
    bagged = theorem("EEP05:thm17-emp-bagging")
    return [
        theorem("EEP05:thm9").subs(beta="0.632*gamma(0.632*m)").subs(gamma="c/m"),
        theorem("EEP05:thm9").subs(beta=theorem("EEP05:prop4.1").subs(gamma="c")),
        theorem("EEP05:thm9").subs(beta=theorem("EEP05:prop4.1")).approximate(),
        theorem("EEP05:thm9").subs(beta=theorem("EEP05:prop4.4").subs(gamma=theorem("EEP05:ex2"))),
        theorem("EEP05:thm15-loo").subs(beta="c/m", rho="B/T", T="m"),
        theorem("PRMR02:thm2.1").subs(beta="c/m").confidence(),
        bagged.subs(gamma="c/m", T="inf"), bagged.subs(gamma="c/m^2", m=9),
        bagged.subs(gamma="1/sqrt(m)").jensen().subs(M=2), bagged.subs(gamma="c*m^a").simplify(),
        knn.union_bound(5), knn.union_bound().tail(k=2), knn.tail().confidence(),
        *map(sb.bagging_sum, ["c/m", "c", "m", "1/m^2", "1/sqrt(m)", "gamma"]),
        sb.bagging_sum("1/m^3", m=4), sb.bagging_sum("c", draws="2*m"),
        sb.bagging_sum("1/sqrt(m)").jensen(), sb.bagging_sum("1/sqrt(m)").expansion(2),
    ]  # fmt: skip


@cache
def law(size, draws):
    """The law of the number of distinct points, draw by draw."""
    chances = {0: 1.0}
    for _ in range(draws):
        chances = {
            j: chances.get(j, 0) * j / size + chances.get(j - 1, 0) * (size - j + 1) / size
            for j in range(1, size + 1)
        }
    return chances


class Reader:
    """Knows only what the proof has said, and computes in floats with none of symbound's code."""

    def __init__(self, seed):
        self.said, self.random, self.free = {}, random.Random(seed), {}

    def value(self, expr, local={}):  # noqa: B006, C901
        if expr.is_Symbol:
            if expr in local:
                return local[expr]
            if expr.name in self.said:
                return self.value(self.said[expr.name])
            sizes = {"m": (16, 24), "j": (9, 12)}.get(expr.name, (2, 4))
            drawn = (
                self.random.randint(*sizes) if expr.is_integer else self.random.uniform(0.2, 0.9)
            )
            return self.free.setdefault(expr.name, drawn)
        if isinstance(expr, AppliedUndef):
            if expr in self.said:
                return self.value(self.said[expr])
            size = self.value(expr.args[0], local)
            if expr.name not in self.said:
                return len(expr.name) / (1 + size**0.7)
            argument, body = self.said[expr.name]
            return self.value(body, {argument: size})
        if isinstance(expr, BaggingSum):
            size, draws = (round(self.value(x, local)) for x in expr.counts)
            terms = law(size, draws).items()
            return (
                sum(j * self.value(expr.rate, {**local, expr.index: j}) * p for j, p in terms)
                / size
            )
        if isinstance(expr, sp.Sum):
            ((index, *ends),) = expr.limits
            first, last = (round(self.value(x, local)) for x in ends)
            return sum(
                self.value(expr.function, {**local, index: j}) for j in range(first, last + 1)
            )
        if not expr.args:
            return float(expr)
        args = [self.value(x, local) for x in expr.args]
        if type(expr).__name__ == "PowerSum":
            return sum((j / args[0]) ** args[1] for j in range(1, round(args[0]) + 1))
        quick = {sp.Add: sum, sp.Mul: math.prod, sp.Min: min, sp.Max: max}.get(expr.func)
        return quick(args) if quick else float(expr.func(*map(sp.Float, args)))

    def learn(self, letter, meaning):
        if letter.is_Symbol:
            self.said[letter.name] = meaning
        elif letter.args[0].is_Symbol:
            self.said[letter.name] = letter.args[0], meaning
        else:
            self.said[letter] = meaning

    def same(self, first, second):
        assert self.value(first) == pytest.approx(self.value(second), rel=1e-9), (first, second)


def follow(formula, seed):
    """Check each equality of the proof, and that each bound in it is the one before, rewritten."""
    with one_page(formula.all_names):
        prose = Argument(formula).prose
    reader, bound = Reader(seed), None
    for part in prose:
        if isinstance(part, str) and re.match("Now |So, |The average converges", part):
            bound = None  # a step of another kind, which the tests of that rewriting check
        shown = Display.of(part) if isinstance(part, sp.Eq) else part
        shown = shown.display if isinstance(shown, Inline) else shown
        if not isinstance(shown, Display):
            continue
        first, *rest = shown.forms
        is_sum = isinstance(first, BaggingSum)
        if shown.signs and shown.signs[0] != "==" and (is_sum or not is_letter(first)):
            if bound is not None:
                reader.same(bound, rest[0])
            bound = rest[0]
            continue
        defines = (
            bool(rest) and is_letter(first) and not (len(rest) > 1 and first.name in reader.said)
        )
        for other in shown.forms[defines + 1 :]:
            reader.same(shown.forms[defines], other)
        if defines:
            reader.learn(first, rest[-1])
        is_all = formula.origin == "the bagging sum" and is_sum
        if is_all or (formula.stability and not defines):
            bound = shown.forms[-1]
    if bound is not None:
        reader.same(bound, formula.expr)
    return bound is not None


def is_letter(expr):
    return expr.is_Symbol or (isinstance(expr, AppliedUndef) and not expr.has(Phrase))


def test_every_algorithm_is_covered():
    assert {call.partition("(")[0] for call in CALLS} == set(ALGORITHMS)


@pytest.mark.parametrize("call", CALLS)
def test_each_line_follows_and_the_last_is_the_result(call):
    for seed, formula in enumerate(results(call)):
        assert follow(formula, seed) or formula.label == "given", formula.label


def test_so_it_is_with_bindings_and_rewritings():
    reached = [follow(formula, seed) for seed, formula in enumerate(others())]
    assert sum(reached) >= 15


def test_the_reader_notices_a_false_step(monkeypatch):
    monkeypatch.setattr("symbound.render.documents.argument.close_sums", lambda _: sp.S.Half)
    with pytest.raises(AssertionError):
        follow(sb.bagging_sum("c/m"), 0)


@cache
def covering(theorems=True):
    """For each algorithm, the longest bound, and each result that uses a theorem not yet seen."""
    seen, chosen = set(), []
    for call in CALLS:
        for each in sorted(results(call), key=lambda x: (bool(x.stability), -len(x.latex()))):
            if new := {call, *(theorem.id for theorem in each.theorems if theorems)} - seen:
                seen |= new
                chosen.append(each)
    return chosen


def test_everything_fits_its_style(style, typeset_in):
    chosen = [*covering(), *others()] if style == "icml" else covering(False)  # the narrowest
    fragments = [
        f"So\n{each.equation(style=style, label=f'a{n}')}\nholds.\n"
        + each.proof(style=style, label=f"b{n}" if n % 2 else None)
        for n, each in enumerate(chosen)
    ]
    assert not [each for each in fragments if re.search(r"sqrt\(|\{\*\}|asciicircum", each)]
    typeset_in(style, *fragments)


def test_every_theorem_has_a_proof_or_is_a_definition(typeset_in):
    typeset_in("icml", *(x.proof(style="icml") for x in sb.catalogue if x.premises))
    with pytest.raises(sb.InputError, match="is a definition"):
        sb.theorem("EEP05:def1").proof()


def test_the_bagging_sum_collapses_with_its_reason():
    text = sb.derive(f"bagging({UNIFORM}, T=m)")["EEP05:thm17-emp-bagging"].proof(label="eq:b")
    in_order = [
        r"\cite[Theorem 17, eq.~26]{EEP05}", "average of $T$ independent fits", "stability $c/j$",
        "width $W$", "$B$-Lipschitz", "$T = m$", r"at least $1 - \delta$", r"\label{eq:b}",
        r"\cite[Proposition 4.3, eq.~22]{EEP05}", r"\frac{j \gamma_{j}}{m}\, \mathbb{P}[d(r) = j]",
        r"\frac{c}{m}\, \mathbb{P}[d(r) = j]", r"\frac{B c}{m}", "probabilities add up to $1$",
        r"\cite[Theorem 15, eq.~17]{EEP05}", r"gives \eqref{eq:b}", "is corrected",
    ]  # fmt: skip
    assert re.search(".*".join(map(re.escape, in_order)), text, re.DOTALL)
    assert text.count(UNREVIEWED) == 1
    assert not re.search(r"newtheorem|\\begin\{proof|stable\(", text)


def test_the_statement_keeps_every_assumption():
    bound = sb.derive("subbagging(svr(objective=mean))")["EEP05:thm9"]
    for each in (bound, bound.tail(), bound.union_bound()):
        said = each.proof().partition("Then")[0]
        for words in ("i.i.d.", r"$p \leq m$", "labels lie between $-Y$ and $Y$", "convex"):
            assert words in said
    assert "among $Q$ such algorithms" in bound.union_bound().proof()


def test_the_rule_of_thumb_is_no_bound():
    said, _, argued = others()[0].proof().partition("Proof.")
    assert "is no bound" in said
    assert r"\leq" not in said
    assert argued.count(r"\leq") == 1  # Theorem 9 itself
    assert UNREVIEWED not in argued


def test_a_carried_result_is_a_lemma():
    text = others()[3].proof()
    assert re.findall(r"textbf\{(\w+)", text) == ["Lemma", "Lemma", "Proposition"]
    assert "Assume of the base learner what the lemma" in text
    assert r"\cite[Averaging lemma]{symbound}" in text


def test_a_notation_reaches_every_letter():
    with sb.Notation(m="n", delta="eta", T="B", B="L"):
        base = sb.tikhonov(lam=0.1, objective="mean")
        text = sb.derive(sb.bagging(base, T="n"))["EEP05:thm17-emp-bagging"].proof()
    assert all(each in text for each in ("$B = n$", "$L$-Lipschitz", r"$1 - \eta$"))
    assert not re.search(r"(?<![A-Za-z\\])[mT](?![A-Za-z])|\\delta|other", text)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: 2 * sb.theorem("EEP05:thm2"), "algebra made"),
        (lambda: sb.Formula("c/m"), "no theorem"),
        (lambda: sb.bagging_sum("c/m").diff("c"), "no theorem"),
        (lambda: sb.theorem("EEP05:thm2").subs(beta="1/m").sample_size("epsilon"), "no theorem"),
    ],
)
def test_what_has_no_proof(make, cause):
    with pytest.raises(sb.InputError, match=cause):
        make().proof()


def test_a_users_theorem_and_algorithm(typeset):
    stable = sb.Stability("beta(m)", notion="uniform", of="loss", perturbation="remove")
    mine = sb.Theorem(
        "Me:one", premises=[stable], conclusion=sb.Gap("3*beta(m)/delta", error="emp"),
        location="Lemma [2] & 50%", errata=[sb.Erratum("sign", "a minus.", "It is a plus.")],
    )  # fmt: skip
    learner = sb.stable("c/m", notion="uniform", of="loss", perturbation="remove")
    bound = sb.derive(learner, theorems=[mine])["Me:one"]
    assert follow(bound, 0)
    assert "It is a plus." in bound.proof()
    assert UNREVIEWED not in bound.proof()
    typeset(bound.proof())


def test_a_proof_says_which_theorems_are_not_as_printed():
    for each in (*covering(), *others(), *(x for x in sb.catalogue if x.premises)):
        text, changed = each.proof(), [x for x in each.theorems if not x.is_as_printed]
        said = re.findall(r"\{(\w+)\}[\w ]*?(?: used here is|,) (?:corrected|adapted)", text)
        assert sorted(said) == sorted(x.source.key for x in changed), text
        is_ours = any(x.source.key == "symbound" for x in each.theorems)
        assert text.count(UNREVIEWED) == bool(changed or is_ours)
    text = sb.theorem("PRMR02:thm2.3").proof()
    assert "corrected (from a transcription): the constant is doubled" in text


@pytest.mark.parametrize(
    ("subject", "words"),
    [
        ("sgd(objective=nonsmooth)", ["is convex", "uniformly", "fixed in advance"]),
        ("sgd(objective=strongly_convex)", ["closed convex set"]),
        ("subbagging(svm(objective=mean))", ["hinge", r"at most $\kappa^{2}$", "labels of size"]),
        ("least_squares(objective=sum)", ["square loss:", "on the range of the predictions"]),
        (f"weighted_bagging({TIKHONOV})", ["points as fit, fixed in advance", "convex hull"]),
        ("L05:binomial", ["the loss being the 0-1 loss", "the largest risk"]),
        ("EEP05:ex5", ["labels and predictions that are"]),
        ("EEP05:thm14", ["Here $G$ is"]),
        ("EEP05:thm15-loo", ["any fit or refit", "at most twice that"]),
        ("SBW24:thm10", [r"Here $\varepsilon_{\mathrm{worst}}$ is"]),
        ("SBW24:thm18", ["one covariance, at most 0"]),
    ],
)
def test_the_statement_has_what_the_proof_needs(subject, words):
    formula = sb.theorem(subject) if ":" in subject else sb.derive(subject)["BE02:thm12"]
    said = formula.proof().partition("Proof.")[0]
    assert [each for each in words if each not in said] == []


def test_an_explanation_has_the_convexity_of_a_nonsmooth_loss():
    text = sb.derive("sgd(objective=nonsmooth)").stabilities[0].explain()
    assert "parameters is convex" in " ".join(text.split())


def test_a_mean_over_samples_is_over_iid_ones():
    for item in ("EEP05:ex1", "EEP05:ex5", "DW79:knn", "EEP05:prop4.1", "EEP05:prop4.4"):
        assert "$m$ i.i.d." in sb.theorem(item).proof()
    for item in ("EEP05:ex2", "EEP05:prop4.3", "symbound:to-replace", "SBW24:thm8"):
        assert "$m$ points" in sb.theorem(item).proof()


def test_every_other_quantity_is_defined():
    facts = [x.conclusion for x in sb.catalogue if x.premises]
    assert all(each.legend for each in facts if isinstance(each, Inequality))


def test_a_stability_that_is_taken_at_another_size_has_its_own_argument():
    rate = {"lam": "sqrt(m)"}
    assert r"\gamma_{j} = 1/(j \lambda)" in (
        sb.theorem("EEP05:thm17-emp").subs(rate, gamma="1/(lam*m)").proof()
    )
    for item, size in (("EEP05:thm15-loo", "j"), ("EEP05:thm9", "m")):
        text = sb.theorem(item).subs(rate, beta="1/(lam*m)").proof()
        assert rf"\beta_{{{size}}} = 1/({size} \lambda)" in text
    text = sb.derive("subbagging(svm(objective=mean))")["symbound:random-subsets"].proof()
    assert r"Substituting for $\alpha_{p}$" in text


def test_a_statements_own_letters_give_way_to_the_users(typeset):
    base = "stable(d/sqrt(m) + r/m + i/m + j/m, notion=uniform, of=prediction, perturbation=remove)"
    found = sb.derive(f"bagging({base})")
    bound, stability = found["EEP05:thm15-emp"], found.stabilities[0]
    texts = [bound.equation(), bound.proof(), stability.proof()]
    for text in texts:
        assert r"[\nu(\omega) = l]" in text
        assert all(each in text for each in (r"\frac{d}{\sqrt{l}}", r"\frac{r}{l}", r"\frac{i}{l}"))
        assert not re.search(r"d\(r\)|E\}_r|setminus i|point \$i|users", text)
    assert r"point $\iota$" in texts[-1]
    with sb.Notation(m="n"):
        overlap = sb.theorem("symbound:overlap").proof()
    assert r"\max_i u_i" in overlap
    typeset(*texts, overlap)


def test_every_citation_resolves(tmp_path, typeset, run_tex):
    chosen = {each.sources: each for each in (*covering(), *others())}.values()
    for each in chosen:
        cited = set(re.findall(r"\\cite(?:\[.*?\])?\{(.*?)\}", each.proof()))
        assert cited == set(re.findall(r"^@\w+\{(.*),", each.bibtex(), re.MULTILINE))
    (tmp_path / "all.bib").write_text(sb.bibtex([*chosen]), encoding="ascii")
    typeset(*(x.proof() for x in chosen), r"\bibliographystyle{plain}\bibliography{all}")
    assert "Warning" not in run_tex("bibtex", "paper")
    run_tex("pdflatex", "paper.tex")
    assert "undefined" not in run_tex("pdflatex", "paper.tex")
