"""However a stability reaches a theorem, its tags are held against the premises."""

import pickle
import random
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

import symbound as sb
from symbound.expressions import names_in
from symbound.theory.facts.fact import pattern_of
from symbound.theory.search.chaining import Knowledge
from symbound.theory.tags import SAME

T = sb.theorem
UNIFORM = {"notion": "uniform", "of": "loss", "perturbation": "remove"}
OF_PREDICTION = UNIFORM | {"of": "prediction"}
REPLACING = UNIFORM | {"perturbation": "replace"}
MAY_FAIL = T("PRMR02:def2.3").subs(beta=0, failure=0.1)
IN_ANY_LOSS = T("symbound:lipschitz").subs(gamma="1/m")
NEIGHBOURS, TIKHONOV, SUBBAGGED = T("EEP05:ex1"), T("symbound:refit"), T("EEP05:prop4.4")

# --- Every entry that concludes a stability, into every entry that takes one ---


def premises_of(entry):
    return entry.premises or (entry.conclusion,)


GIVERS = [entry for entry in sb.catalogue if isinstance(entry.conclusion, sb.Stability)]
TAKERS = [
    (entry, premise)
    for entry in sb.catalogue
    for premise in premises_of(entry)
    if isinstance(pattern_of(premise), sb.Stability)
]


def every_stability():
    tags = product(
        ["uniform", "hypothesis", "pointwise", "mean_square"], ["loss", "prediction"],
        ["remove", "replace"], ["deterministic", "mean_absolute", "mean"],
    )  # fmt: skip
    for notion, of, perturbation, seed in tags:
        yield sb.Stability("known", notion=notion, of=of, perturbation=perturbation, seed=seed)


def with_every_fact(loss, base=None):
    """An algorithm of which everything is known, so that only tags can stop a chain."""
    patterns = {pattern_of(each) for entry in sb.catalogue for each in entry.premises}
    of_a_loss = (sb.BoundedLoss, sb.Lipschitz, type(sb.ramp().facts[-1]))
    others = [
        each.instances[0] for each in patterns if not isinstance(each, (sb.Stability, *of_a_loss))
    ]
    others = [each for each in others if not (each.loss_shape and loss == sb.zero_one())]
    facts = [*every_stability(), *others, sb.Lipschitz(1, of="prediction"), *loss.facts]
    sizes = sb.subbagging(sb.knn()).bag_sizes
    return sb.Algorithm("anything", facts, loss=loss, base=base, bag_sizes=sizes, vouched=())


@cache
def algorithms():
    """Three levels deep, so that a base learner can be an ensemble, each in a loss of its own."""
    ramp, zero_one = sb.ramp(), sb.zero_one()
    losses = [(ramp, ramp, ramp), (ramp, zero_one, zero_one), (zero_one, zero_one, ramp)]
    return [with_every_fact(x, with_every_fact(y, with_every_fact(z))) for x, y, z in losses]


@cache
def marked_takers():
    """Each taker as a bound that shows which stability it was given."""
    marked = []
    for number, (entry, premise) in enumerate(TAKERS):
        kept = {x: tag for x, tag in entry.conclusion.tags.items() if x in ("error", "refit")}
        tags = kept if entry.bounds_the_gap else {"error": "emp"}
        predictor = entry.conclusion.tags.get("predictor", SAME)
        gap = sb.Gap(pattern_of(premise).value, **tags, predictor=predictor)
        others = sb.Stability | sb.SecondRemoval
        own = [x for x in premises_of(entry) if x is premise or not isinstance(x, others)]
        marked.append(sb.Theorem(f"Taker:{number}", premises=own, conclusion=gap))
    return marked


def steps_of_the_search(giver):
    """For each taker that the search feeds from this giver, the tags of what it concludes."""
    conclusion = replace(giver.conclusion, value="given")
    if not giver.premises:  # a definition is whatever the user says that the algorithm has
        conclusion = conclusion.substituted({}, conclusion.tags)
    source = sb.Theorem("Giver:x", premises=giver.premises or sb.Symmetric(), conclusion=conclusion)
    free = [T("symbound:to-hypothesis"), T("symbound:to-pointwise")]
    taken = {}
    for algorithm in algorithms():
        for chain in Knowledge(algorithm, algorithm.loss, [source, *free, *marked_takers()]).bounds:
            number = int(chain.theorem.id.partition(":")[2])
            depth = int(isinstance(TAKERS[number][1], sb.Base))
            if "given" in names_in(chain.fact.value) and (source, depth) in chain.uses:
                taken.setdefault(number, set()).add((chain.fact.refit, chain.fact.predictor))
    return taken


@pytest.mark.parametrize("giver", GIVERS, ids=lambda entry: entry.id)
def test_a_pair_is_refused_or_is_a_step_of_the_search(giver):
    draw = random.Random(giver.id)
    rates = {name: f"{draw.randint(1, 9)}/m" for name in giver.names & {"alpha", "beta", "gamma"}}
    carried, taken = giver.subs(rates), steps_of_the_search(giver)
    for number, (taker, premise) in enumerate(TAKERS):
        name = pattern_of(premise).value.name
        try:
            result = taker.subs({name: carried})
        except sb.AssumptionError as refusal:
            is_about_tags = " needs " in str(refusal) and " gives only " in str(refusal)
            assert number not in taken or not is_about_tags, taker.id
        else:
            assert number in taken, taker.id
            assert result.expr == taker.subs({name: carried.expr}).expr
            if taker.bounds_the_gap:
                assert (result.refit, result.predictor) in taken[number], taker.id


@pytest.mark.parametrize("giver", GIVERS, ids=lambda entry: entry.id)
def test_stable_takes_an_entry_exactly_when_a_premise_would(giver):
    carried = giver.subs(dict.fromkeys(giver.names & {"alpha", "beta", "gamma"}, "1/m"))
    for tags in random.Random(giver.id).sample([x.tags for x in every_stability()], 12):
        tags = {name: tags[name] for name in ("notion", "of", "perturbation", "seed")}
        any_refit = ("retrained", "same_seed", "fresh_bags", "same_weights")
        premise = sb.Stability("beta", **tags, index="mean", refit=any_refit)
        same = sb.Theorem("Me:same", premises=premise, conclusion=sb.Stability("beta", **UNIFORM))
        assert refuses(sb.stable, carried, **tags) == refuses(same.subs, beta=carried), tags


def refuses(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except sb.AssumptionError:
        return True
    return False


# --- Other ways in ---

ROUND_ABOUT = {
    "subs": lambda bound: bound.subs(beta=NEIGHBOURS),
    "evaluate": lambda bound: bound.evaluate(beta=NEIGHBOURS, k=1, M=1, m=10**4, delta=0.05),
    "rate": lambda bound: bound.rate(beta=NEIGHBOURS),
    "sample size": lambda bound: bound.sample_size(0.1, beta=NEIGHBOURS, k=1, M=1, delta=0.05),
    "lambdify": lambda bound: bound.lambdify("m", beta=NEIGHBOURS, k=1, M=1, delta=0.05),
    "bound first": lambda bound: bound.subs(beta=NEIGHBOURS.subs(k=1).simplify()),
    "another name": lambda bound: bound.subs(beta="gamma").subs(gamma=NEIGHBOURS),
    "a constant": lambda bound: bound.subs(beta="2*c", c=NEIGHBOURS),
    "a formula": lambda bound: bound.subs(beta=sb.Formula("2*x").subs(x=NEIGHBOURS)),
    "a sum": lambda bound: bound.subs(beta=sb.bagging_sum(NEIGHBOURS)),
    "a rewritten sum": lambda bound: bound.subs(
        beta=sb.bagging_sum("beta").subs(beta=NEIGHBOURS).approximate()
    ),
    "a definition": lambda bound: bound.subs(beta=T("EEP05:def1").subs(beta=NEIGHBOURS)),
    "a tail": lambda bound: bound.tail().subs(beta=NEIGHBOURS),
    "a union": lambda bound: bound.union_bound(3).subs(beta=NEIGHBOURS),
    "a copy": lambda bound: pickle.loads(pickle.dumps(bound.subs(M=1))).subs(beta=NEIGHBOURS),
    "stable": lambda _: sb.stable(NEIGHBOURS, **UNIFORM),
    "a sum in stable": lambda _: sb.stable(sb.bagging_sum(NEIGHBOURS), **UNIFORM),
    "derive": lambda _: sb.derive(sb.stable("beta", **UNIFORM), sb.zero_one(), beta=NEIGHBOURS),
}


@pytest.mark.parametrize("way", ROUND_ABOUT)
def test_nearest_neighbours_never_pass_for_uniformly_stable(way):
    """With fair labels 1-NN has training error 0 and risk 1/2, where Theorem 6 would say 0.06."""
    with pytest.raises(sb.AssumptionError, match=r"needs uniform .* gives only hypothesis"):
        ROUND_ABOUT[way](T("EEP05:thm6-emp"))


def test_a_later_binding_is_held_against_what_the_whole_chain_needs():
    on_average = T("EEP05:prop4.5").subs(gamma="1/m")
    assert T("EEP05:thm9").subs(beta=SUBBAGGED).subs(gamma=on_average).status == "upper"
    with pytest.raises(sb.AssumptionError, match="needs uniform"):
        T("EEP05:thm15-emp").subs(beta=SUBBAGGED).subs(gamma=on_average)


def test_a_rewritten_bound_remembers_what_it_carries():
    bagged = T("EEP05:prop4.3").subs(gamma="alpha/sqrt(m)", B=1)
    rewritten = T("EEP05:thm15-emp").subs(beta=bagged).approximate()
    with pytest.raises(sb.AssumptionError, match="needs uniform"):
        rewritten.subs(alpha=NEIGHBOURS)


def test_an_entry_of_several_kinds_says_which_one_is_needed():
    said = [str(each) for each in T("EEP05:thm15-emp").subs(beta=SUBBAGGED).assumptions]
    assert any(x.startswith("for the base learner, uniform remove-one stability") for x in said)


def test_a_conversion_that_costs_nothing_is_made_and_cited():
    bound = T("EEP05:thm2").subs(beta=T("BE02:thm24"))
    assert "symbound:to-hypothesis" in [theorem.id for theorem in bound.theorems]
    assert bound.expr == sb.derive(sb.relative_entropy())["EEP05:thm2"].expr


def test_a_conversion_that_costs_something_is_named():
    with pytest.raises(sb.AssumptionError, match="symbound:lipschitz and symbound:to-replace"):
        T("BE02:thm12").subs(beta=TIKHONOV)
    in_the_loss = T("symbound:lipschitz").subs(gamma=TIKHONOV)
    bound = T("BE02:thm12").subs(beta=T("symbound:to-replace").subs(beta=in_the_loss))
    point = {"B": 1, "M": 1, "sigma": 1, "kappa": 1, "lam": 2, "m": 100, "delta": "exp(-2)"}
    assert bound.evaluate(point) == pytest.approx(1 / 100 + 3 / 10)
    assert bound.predictor == "trained"


@pytest.mark.parametrize(
    "other",
    [
        lambda: T("EEP05:thm2").subs(beta="1/m"),
        lambda: sb.derive(sb.knn())["EEP05:thm2"],
        lambda: T("symbound:member-influence"),
        lambda: T("PRMR02:remark2"),
    ],
)
def test_only_a_stability_is_a_stability(other):
    for use in (T("EEP05:thm9").subs, lambda beta: sb.stable(beta, **UNIFORM)):
        with pytest.raises(sb.AssumptionError, match="states"):
            use(beta=other())


def test_a_stability_is_no_influence_of_the_seed():
    T("EEP05:thm15-emp").subs(rho=T("symbound:member-influence"))
    with pytest.raises(sb.AssumptionError, match="needs a seed"):
        T("EEP05:thm15-emp").subs(rho=T("HRS16:convex"))


@pytest.mark.parametrize(
    ("slip", "need"),
    [
        (lambda: T("EEP05:thm2").subs(beta=NEIGHBOURS, M=0.1), "M >= 1"),
        (lambda: T("EEP05:thm6-emp").subs(beta=T("BE02:thm24").subs(M=1), M=5), "M <= 1"),
        (lambda: SUBBAGGED.subs(gamma=SUBBAGGED.subs(gamma="1/m", B=0.1)), "B >= 1"),
        (lambda: T("PRMR02:thm2.2").subs(beta=MAY_FAIL, failure=0), "failure >= 0.1"),
        (lambda: sb.stable(MAY_FAIL, **REPLACING, failure=0.01), "0.1"),
        (lambda: sb.derive(sb.stable(IN_ANY_LOSS.subs(B=1), **UNIFORM), sb.ramp(0.1)), "B <= 1"),
    ],
)
def test_the_constants_of_a_carried_stability_must_hold_too(slip, need):
    with pytest.raises(sb.AssumptionError, match=need):
        slip()


def declared(stability, loss=None, **bindings):
    """The two ways to give an algorithm a theorem's stability."""
    yield lambda: sb.derive(sb.stable(stability, **UNIFORM), loss, **bindings)
    yield lambda: sb.derive(sb.stable("beta", **UNIFORM), loss, beta=stability, **bindings)


@pytest.mark.parametrize(
    "way",
    [
        *declared(IN_ANY_LOSS.subs(B=1), B=10),
        *declared(IN_ANY_LOSS.subs(B=1), sb.Loss("mine", [sb.BoundedLoss(5), sb.Lipschitz(10)])),
        *declared(IN_ANY_LOSS, sb.ramp(margin="B"), B=0.1),
        *declared(T("BE02:thm24").subs(M=1), M=10),
        *declared(T("BE02:thm24"), sb.square(width="M"), M=10),
        *declared(T("BE02:thm24"), sb.Loss("mine", sb.BoundedLoss("K")), M=1, K=5),
    ],
)
def test_a_stability_for_small_constants_is_none_for_a_loss_with_larger(way):
    with pytest.raises(sb.SymboundError, match=r"(carried result|thm24) needs|B is already the"):
        way()


def test_descent_needs_its_loss_s_shape_however_it_is_cited():
    descent, tags = T("HRS16:convex"), REPLACING | {"seed": "mean"}
    with pytest.raises(sb.InputError, match="must be convex"):
        sb.derive(sb.stable(descent, **tags), sb.ramp())
    with pytest.raises(sb.AssumptionError, match="a loss that is convex"):
        sb.derive(sb.stable("beta", **tags), sb.ramp(), beta=descent)


def test_a_method_s_own_constants_add_no_condition():
    descent = T("HRS16:convex").subs(smoothness=2, step=1)
    assert T("BE02:thm12").subs(beta=descent).open_conditions == ()


def test_a_failure_probability_is_never_dropped():
    with pytest.raises(sb.AssumptionError, match="except with probability 1/sqrt"):
        T("EEP05:thm6-emp").subs(beta=IN_ANY_LOSS.subs(failure="1/sqrt(m)"))
    with pytest.raises(sb.AssumptionError, match=r"failure >= 0\.1"):
        T("PRMR02:thm2.2").subs(beta="2*alpha", alpha=MAY_FAIL, failure=0)
    doubled = sb.Formula("2*x").subs(x=MAY_FAIL.subs(beta="1/m"))
    assert "PRMR02:thm2.2" in sb.derive(sb.stable(doubled, **REPLACING, failure=0.2))
    assert refuses(sb.stable, doubled, **REPLACING, failure=0.02)


def test_algebra_does_not_change_the_refit():
    assert refuses(T("EEP05:thm6-loo").subs, beta="B*gamma", gamma=T("BE02:thm22"))


def test_stable_keeps_the_tags_that_it_is_not_given():
    neighbours = sb.stable(NEIGHBOURS, **UNIFORM | {"notion": "hypothesis"})
    assert sb.derive(neighbours)["EEP05:thm2"].expr == sb.derive(sb.knn())["EEP05:thm2"].expr
    assert len(sb.derive(neighbours, sb.lipschitz())) == 0
    descent = sb.stable(T("HRS16:convex"), **REPLACING)
    assert sb.derive(descent)["symbound:cantelli"].predictor == "seed_mean"
    same_weights = sb.derive(sb.stable(T("BE02:thm22"), **OF_PREDICTION))
    assert {bound.error for bound in same_weights} == {"emp"}


def test_the_loss_s_constant_in_a_carried_stability_is_the_loss_s():
    in_any_loss = sb.stable(IN_ANY_LOSS, **UNIFORM)
    assert sb.derive(in_any_loss, sb.ramp(0.1))["HRS16:thm2.2"].evaluate(m=10) == 2
    with pytest.raises(sb.InputError, match="must be Lipschitz"):
        sb.derive(in_any_loss, sb.zero_one())


# --- The predictor ---

OF_THE_MEAN = [
    "BE02:thm12", "BKZ20:cor8", "HRS16:thm2.2", "symbound:blocks", "symbound:cantelli",
    "symbound:mixed", "symbound:sub-gamma", "symbound:variance",
]  # fmt: skip


@pytest.mark.parametrize("id", OF_THE_MEAN)
def test_alone_a_theorem_about_the_mean_over_seeds_claims_no_more(id):
    """A learner that tosses a coin for its loss has beta = 0, yet its gap can be 1."""
    entry = T(id)
    assert entry.predictor == entry.subs(beta=0, m=10**4).predictor == "seed_mean"
    assert "averaged over the seed" in " ".join(entry.subs(beta=0).explain().split())
    assert "averaged over the seed" in " ".join(entry.explain().split())


def test_no_entry_claims_one_model_from_a_stable_mean_alone():
    bounds = [each for each in sb.catalogue if each.bounds_the_gap]
    assert sorted(each.id for each in bounds if each.predictor == "seed_mean") == OF_THE_MEAN


def test_the_predictor_follows_each_new_stability():
    fixed = T("symbound:cantelli").subs(beta=T("symbound:gibbs-posterior"))
    assert fixed.predictor == fixed.steps[0].fact.predictor == "trained"
    for bound in (fixed, fixed.union_bound(2), fixed.simplify()):
        assert bound.subs(beta=T("symbound:privacy")).predictor == "seed_mean"
        assert bound.subs(beta="1/m").predictor == bound.unbind("beta").predictor == "seed_mean"


def test_so_does_the_refit():
    fresh = T("SBW24:cor15")
    assert (
        T("EEP05:thm9").subs(beta=T("symbound:lipschitz").subs(gamma=fresh)).refit == "fresh_bags"
    )
    assert T("EEP05:thm9").subs(beta="B*gamma", gamma=fresh).refit == "fresh_bags"


def test_a_choice_of_seeds_that_includes_the_mean_cannot_bound_one_model():
    either = sb.Stability("beta", **UNIFORM, seed=("deterministic", "mean"))
    with pytest.raises(sb.InputError, match="seed_mean"):
        sb.Theorem("Me:t", premises=either, conclusion=sb.Gap("beta/delta", error="emp"))


@pytest.mark.parametrize("id", ["symbound:lipschitz", "EEP05:prop4.4", "EEP05:prop4.5"])
def test_a_theorem_for_several_kinds_does_not_show_the_strongest(id):
    conclusion = " ".join(T(id).explain().partition("Premises")[2].split("\n\n", 1)[1].split())
    assert "of the same kind" in conclusion
    assert "sup" not in str(T(id))


# --- m in a parameter is the size of the whole sample ---

WEAK = TIKHONOV.subs(lam="1/m", sigma=1, kappa=1)  # on p of the m points its stability is m/p


@pytest.mark.parametrize(
    "base",
    [
        lambda: WEAK,
        lambda: sb.Formula("1/(lam*m)").subs(lam="1/m"),
        lambda: sb.Formula("x").subs(x=WEAK),
        lambda: T("symbound:to-hypothesis").subs(beta=WEAK),
        lambda: TIKHONOV.subs(lam=sb.Formula("1/m"), sigma=1, kappa=1),
        lambda: TIKHONOV.subs(lam="1/n", n="m", sigma=1, kappa=1),
        lambda: T("symbound:to-hypothesis").subs(beta=TIKHONOV, lam="1/m", sigma=1, kappa=1),
        lambda: sb.Formula("x").subs(x=TIKHONOV.subs(lam="c", kappa=1)).subs(c="1/m", sigma=1),
    ],
)
def test_a_parameter_is_not_rescaled_to_the_bag(base):
    assert SUBBAGGED.subs(gamma=base(), B=1).expr == 1
    assert SUBBAGGED.evaluate(gamma=base(), B=1, m=100, p=10) == 1
    assert sb.bagging_sum(base()).evaluate(m=7) == pytest.approx(1)


def test_nor_within_stable():
    def bound(base):
        return sb.derive(sb.subbagging(base, p=10), B=1, M=1)["EEP05:thm9"].expr

    known = sb.tikhonov(lam="1/m", sigma=1, kappa=1, objective="mean")
    assert bound(sb.stable(WEAK, **OF_PREDICTION)) == bound(known)


def test_nor_to_a_sample_with_an_empty_slot():
    half = SUBBAGGED.subs(gamma=1, B=1, p="m/2")
    bound = T("EEP05:thm15-loo").subs(beta=half, m=10)
    assert bound.value_of("beta(m - 1)") == Fraction(5, 9)


@pytest.mark.parametrize(
    "base",
    [
        lambda: sb.Formula("1/n").subs(n="m"),
        lambda: sb.Formula("epsilon").subs(epsilon="1/m"),
        lambda: T("symbound:to-hypothesis").subs(beta="1/n", n="m"),
    ],
)
def test_a_letter_of_the_user_s_own_may_stand_for_the_size(base):
    assert SUBBAGGED.evaluate(gamma=base(), B=1, m=100, p=10) == 0.01


def test_a_letter_that_may_be_either_size_is_refused_in_a_bag_alone():
    unclear = sb.Formula("1/(weight*m)").subs(weight="1/m")
    assert T("HRS16:thm2.2").subs(beta=unclear).expr == 1
    learner = sb.stable(unclear, **OF_PREDICTION)
    for use in (lambda: SUBBAGGED.subs(gamma=unclear), lambda: sb.bagging(learner)):
        with pytest.raises(sb.InputError, match="size of a bag or of the whole sample"):
            use()


def test_a_value_at_one_size_is_no_stability_under_any_name():
    with pytest.raises(sb.InputError, match="every size"):
        T("EEP05:thm2").subs(beta="c", c=NEIGHBOURS.subs(m=10**6))


def test_a_size_that_cannot_be_told_apart_is_refused():
    with pytest.raises(sb.AssumptionError, match="c is one number"):
        SUBBAGGED.subs(gamma="c", c=TIKHONOV)
    rewritten = T("EEP05:prop4.3").subs(gamma="1/(lam*m^s)", lam="1/m", s=0.5, B=1).jensen()
    with pytest.raises(sb.InputError, match="lam depends on m"):
        SUBBAGGED.subs(gamma=rewritten)


def test_a_letter_beside_m_in_a_carried_formula_is_as_unclear():
    unclear = T("symbound:to-hypothesis").subs(beta=sb.Formula("c/m"), c="sqrt(m)")
    with pytest.raises(sb.InputError, match="size of a bag or of the whole sample"):
        SUBBAGGED.subs(gamma=unclear)


# --- One quantity has one value, wherever it is bound ---

INFLUENCE, RANDOM = T("symbound:member-influence"), T("EEP05:thm15-emp")
ENSEMBLE = SUBBAGGED.subs(gamma=TIKHONOV)


def seeded(loss=None):
    return sb.derive(sb.stable("1/m", **UNIFORM, seed="mean"), loss)["EEP05:thm15-emp"]


@pytest.mark.parametrize("seed", range(12))
def test_where_a_name_is_bound_does_not_change_the_bound(seed):
    generator = random.Random(seed)
    values = {"lam": "1/sqrt(m)", "kappa": "m/10", "sigma": 2, "p": "m/2", "T": "m", "B": 3, "W": 5}

    def partly_bound(formula, **carried):
        formula = formula.subs(carried)
        early = [name for name in values if name in formula.names and generator.random() < 0.3]
        return formula.subs({name: values[name] for name in early})

    base = partly_bound(sb.Formula("x"), x=partly_bound(TIKHONOV))
    chain = T("EEP05:thm15-loo").subs(
        beta=partly_bound(SUBBAGGED, gamma=base), rho=partly_bound(INFLUENCE)
    )
    rest = {name: value for name, value in values.items() if name in chain.names}
    point = {"m": 20, "M": 1, "delta": 0.05}
    found = sb.derive(sb.subbagging(sb.tikhonov(objective="mean")))["EEP05:thm15-loo"]
    assert chain.evaluate(rest | point) == pytest.approx(found.evaluate(values | point), rel=1e-14)


@pytest.mark.parametrize(
    ("slip", "need"),
    [
        (lambda: RANDOM.subs(rho=INFLUENCE.subs(T=1000), T=10), "T = 1000, but T = 10"),
        (lambda: seeded().subs(rho=INFLUENCE.subs(T=1000), T=10), "T = 1000, but T = 10"),
        (lambda: RANDOM.subs(beta=ENSEMBLE.subs(B=1), rho="B*W/T", B=5), "B <= 1"),
        (lambda: RANDOM.subs(beta=ENSEMBLE.subs(B=1), rho=INFLUENCE, B=5), "B <= 1"),
        (lambda: RANDOM.subs(beta=ENSEMBLE.subs(B=1), rho=INFLUENCE.subs(B=5)), "one value of B"),
        (lambda: RANDOM.subs(rho=INFLUENCE.subs(W=1), beta="W/m", W=5), "W <= 1"),
        (lambda: RANDOM.subs(beta=ENSEMBLE.subs(B=1), M="B*W", B=5), "B <= 1"),
        (lambda: RANDOM.subs(beta=SUBBAGGED.subs(gamma=TIKHONOV, B=1), sigma="B", B=5), "B <= 1"),
        (
            lambda: RANDOM.subs(beta=SUBBAGGED.subs(gamma=TIKHONOV.subs(sigma="B", B=1)), B=5),
            "B <= 1",
        ),
        (lambda: RANDOM.subs(beta=ENSEMBLE.subs(p=10), lam="1/p", p=500), "p = 10"),
        (lambda: seeded().subs(rho=INFLUENCE.subs(W=1), W=5), "W <= 1"),
        (lambda: seeded(sb.ramp(0.1)).subs(rho=INFLUENCE.subs(B=1)), "B <= 1, but B = 10"),
        (lambda: seeded(sb.zero_one()).subs(rho=INFLUENCE), "a loss that is Lipschitz"),
        (lambda: seeded().subs(rho=TIKHONOV), "needs a seed of T independent parts"),
    ],
)
def test_a_quantity_cannot_have_two_values(slip, need):
    with pytest.raises(sb.AssumptionError, match=need):
        slip()


def test_a_search_keeps_to_the_value_that_a_carried_theorem_has():
    bound = RANDOM.subs(beta=0, rho=INFLUENCE.subs(T=1000), B=1, M=1, W=1, m=100, delta=0.05)
    assert bound.optimize("T").argument == 1000


@pytest.mark.parametrize(
    "carried",
    [
        {"beta": T("symbound:lipschitz").subs(gamma=ENSEMBLE.subs(B=1))},
        {"beta": "B*gamma", "gamma": ENSEMBLE.subs(B=1)},
    ],
)
def test_the_constant_1_of_the_prediction_itself_is_not_the_loss_s(carried):
    bound = RANDOM.subs(carried, rho=INFLUENCE, B=5)
    assert bound.expr == RANDOM.subs(beta=ENSEMBLE, rho=INFLUENCE, B=5).expr


def test_a_learner_keeps_the_number_of_steps_that_its_stability_was_given():
    descent = T("HRS16:nonconvex").subs(L=1, c=1, smoothness=1, T=10)
    learner = sb.stable(descent, **REPLACING)
    with pytest.raises(sb.InputError, match="T is fixed at 10"):
        sb.derive(learner, T=1000)
    assert "T" not in sb.derive(learner, T=10)["symbound:joint-emp"].free_names
    later = sb.derive(sb.stable("gamma", **REPLACING, seed="mean"))["BE02:thm12"]
    with pytest.raises(sb.AssumptionError, match="T = 10, but T = 1000"):
        later.subs(gamma=descent, T=1000)


def test_a_base_learner_s_members_are_not_the_ensemble_s():
    inner = T("SBW24:cor15").subs(T=1000, W=1, C=0.01)
    learner = sb.stable(inner, **OF_PREDICTION | {"notion": "hypothesis"})
    with pytest.raises(sb.InputError, match="W is fixed at 1"):
        sb.derive(learner, W=5)
    assert len(sb.derive(sb.subbagging(learner, T=10), W=1))


def test_one_number_is_no_stability_with_an_empty_slot():
    with pytest.raises(sb.AssumptionError, match="x is one number"):
        T("EEP05:thm15-loo").subs(beta="x", x=ENSEMBLE)
