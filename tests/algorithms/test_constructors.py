from math import exp, log, sqrt

import pytest

import symbound as sb
from symbound.algorithms.constructors import to_algorithm

BASE = "stable(1/sqrt(m), notion=uniform, of=prediction, perturbation=replace)"


def replace_one_stability(algorithm, via="", **bindings):
    """The bound in expectation is the replace-one stability of the loss itself."""
    chains = sb.derive(algorithm).chains("HRS16:thm2.2")
    return next(bound for bound in chains if via in bound.label).evaluate(**bindings)


@pytest.mark.parametrize(
    ("algorithm", "bindings", "expected"),
    [
        ("tikhonov(0.1, objective=mean, sigma=2, kappa=3)", {"B": 5}, 5 * 2 * 9 / (0.1 * 100)),
        ("tikhonov(0.1, objective=sum, sigma=2, kappa=3)", {"B": 5}, 5 * 2 * 9 / 0.1),
        ("svm(0.5, objective=mean, kappa=3)", {}, 9 / (0.5 * 100)),
        ("svr(0.5, objective=mean, kappa=3, Y=2)", {}, 9 / (0.5 * 100)),
        ("least_squares(4, objective=mean, kappa=2, Y=2)", {}, 4 * 3**2 * 4 / (4 * 100)),
        ("least_squares(400, objective=sum, kappa=2, Y=2)", {}, 4 * 3**2 * 4 / (4 * 100)),
        ("relative_entropy(0.5)", {"M": 2}, 2 * 4 / (0.5 * 100)),
        ("private(0.1, 0.01)", {"M": 2}, 2 * (exp(0.1) - 1 + 0.01)),
        ("sgd(objective=convex, step=0.01, T=50, L=3)", {}, 2 * 9 * 0.5 / 100),
        ("sgd(objective=strongly_convex, L=3, mu=0.5)", {}, 2 * 9 / (0.5 * 100)),
        ("sgd(objective=nonsmooth, step=0.01, T=400, L=3)", {}, 2 * 9 * (0.2 + 4 / 100)),
        (f"disjoint_bagging({BASE}, p=16)", {"B": 1}, 1 / 4 / 6),
        (f"balanced_bagging({BASE}, p=25, T=8)", {"B": 1}, 1 / 5 * 25 / 100),
        (f"weighted_bagging({BASE}, p=25, max_weight=3)", {"B": 2}, 2 * 3 / 5 / 4),
        (f"fixed_bagging({BASE}, p=25, T=10, overlap=4)", {"B": 1}, 1 / 5 * 4 / 10),
        (f"subbagging({BASE}, p=25)", {"B": 1}, 1 / 5 * 25 / 100),
        (f"bagging({BASE}, keep_duplicates=True)", {"B": 1}, 1 / 10),
        (f"bagging({BASE}, draws=25, keep_duplicates=true)", {"B": 1}, 1 / 5 * 25 / 100),
        (f"bagging({BASE}, draws=2)", {"B": 1}, (0.01 * 1 + 0.99 * sqrt(2)) / 100),
    ],
)
def test_stability_at_100_points(algorithm, bindings, expected):
    assert replace_one_stability(algorithm, m=100, **bindings) == pytest.approx(expected)


@pytest.mark.parametrize("algorithm", [
    f"subbagging(bagging({BASE}, T=inf), p=m/2, T=3)", "knn(k=3)", "svm(lam=0.1, objective=sum)",
    "sgd(objective=convex, step=c/sqrt(t))", f"bagging({BASE}, draws=5, keep_duplicates=True)",
    "stable(c/m, notion=uniform, of=loss, perturbation=replace, "
    "loss=ramp(2), symmetric=False, failure=1/m)",
])  # fmt: skip
def test_an_algorithm_prints_as_text_that_reads_back(algorithm):
    described = to_algorithm(algorithm)
    assert to_algorithm(str(described)) == described


@pytest.mark.parametrize(
    ("text", "step"),
    [("0.3/t", lambda t: 0.3 / t), ("0.3/sqrt(t)", lambda t: 0.3 / sqrt(t)),
     ("2/(t + 9)", lambda t: 2 / (t + 9)), ("0.3/t^2", lambda t: 0.3 / t**2)],
)  # fmt: skip
@pytest.mark.parametrize("steps", [1, 2, 500])
def test_a_schedule_is_summed_from_above_to_within_its_first_step(text, step, steps):
    sizes = [step(t) for t in range(1, steps + 1)]
    total = replace_one_stability(sb.sgd(objective="convex", step=text, T=steps, L=1), m=2)
    assert sum(sizes) * (1 - 1e-15) <= total <= sum(sizes) + sizes[0]
    both = replace_one_stability(sb.sgd(objective="nonsmooth", step=text, T=steps, L=1), m=2)
    assert (both - total) / 2 >= sqrt(sum(size**2 for size in sizes)) * (1 - 1e-15)


@pytest.mark.parametrize("text", ["sgd(objective=convex)", "sgd(objective=nonconvex, step=c/t)"])
def test_one_run_of_gradient_descent_is_bounded_through_pointwise_stability_alone(text):
    found = sb.derive(text)
    assert {bound.predictor for bound in found} == {"seed_mean", "trained"}
    for bound in found:
        is_pointwise = "symbound:to-pointwise" in [each.id for each in bound.theorems]
        assert is_pointwise == (bound.predictor == "trained")


def test_only_a_private_learner_s_seed_averaged_loss_is_bounded():
    found = sb.derive(sb.private())
    assert {bound.predictor for bound in found} == {"seed_mean"}
    with pytest.raises(sb.DerivationError, match="seed_mean"):
        found.best(m=100)


def test_too_long_a_step_is_refused():
    with pytest.raises(sb.AssumptionError, match="2/smoothness"):
        sb.derive(sb.sgd(objective="convex", step=1, smoothness=3))


def test_descent_says_nothing_of_a_loss_that_it_cannot_train_on():
    with pytest.raises(sb.InputError, match="trains on"):
        sb.derive(sb.sgd(objective="convex"), sb.zero_one())


def test_the_loss_of_support_vector_regression_includes_the_label():
    bound = sb.derive(sb.svr(lam=100, objective="mean", kappa=1, Y=1))["BE02:thm12"]
    assert bound.vacuous_from == pytest.approx(1.1)


def test_the_soft_margin_bound():
    bound = sb.derive(sb.svm(lam=0.5, objective="mean", kappa=1))["BE02:thm12"]
    assert bound.evaluate(m=1000, delta=0.05) == pytest.approx(0.002 + 5 * sqrt(log(20) / 2000))


@pytest.mark.parametrize(
    ("m", "polynomial", "out_of_bag"), [(1e3, 0.979, 0.113), (1e5, 0.308, 0.011)]
)
def test_half_samples_of_any_bounded_learner(m, polynomial, out_of_bag):
    found = sb.derive("subbagging(arbitrary(width=1), p=m/2, T=inf)", B=1, M=1, delta=0.05, m=m)
    telling = [bound for bound in found if bound.evaluate() < 0.5]  # a point is in half the bags
    assert {(bound.error, bound.refit) for bound in telling} == {("loo", "fresh_bags")}
    assert found["EEP05:thm2"].evaluate() == pytest.approx(polynomial, abs=6e-4)
    assert found["symbound:out-of-bag"].evaluate() == pytest.approx(out_of_bag, abs=6e-4)


def test_keeping_duplicates_gives_no_same_seed_leave_one_out_bound():
    found = sb.derive(sb.bagging(sb.tikhonov(objective="mean"), keep_duplicates=True))
    assert "symbound:joint-emp" in found
    assert all(bound.refit != "same_seed" for bound in found)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("knn(k=0)", "k >= 1"),
        ("knn(k=2.5)", "integer"),
        ("knn(neighbours=2)", "no argument neighbours"),
        ("knn(1, 2)", "takes 1"),
        ("knn(1, k=2)", "twice"),
        ("tikhonov(lam=0.1)", "needs objective"),
        ("tikhonov(lam=-1, objective=mean)", "lam > 0"),
        ("tikhonov(objective=average)", "mean, sum"),
        ("bagging(3)", "needs a base algorithm"),
        ("bagging(knn(), keep_duplicates=maybe)", "True or False"),
        ("ramp(1)", "an algorithm"),
        ("stable(1/m)", "needs notion, of and perturbation"),
        ("stable(-1/m, notion=uniform, of=loss, perturbation=remove)", ">= 0"),
        (
            "stable(1/m, notion=hypothesis, of=loss, perturbation=remove, failure=0.1)",
            "only a uniform",
        ),
        ("stable(1/m, notion=uniform, of=loss, perturbation=replace, failure=2)", "<= 1"),
        ("sgd(objective=convex, step=t)", "is not a/"),
        ("sgd(objective=convex, mu=1)", "takes no mu"),
        ("balanced_bagging(knn(), p=knn())", "p: "),
    ],
)
def test_a_bad_description_names_its_fault(text, cause):
    with pytest.raises(sb.SymboundError, match=cause):
        sb.derive(text)


@pytest.mark.parametrize("base", ["svr", "least_squares"])
def test_weights_leave_the_range_on_which_the_base_s_loss_is_bounded(base):
    learner = f"{base}(lam=1, objective=mean, kappa=1, Y=1)"
    weighted = sb.derive(f"weighted_bagging({learner}, p=100, max_weight=100)")
    assert {"B", "M"} <= weighted["symbound:cantelli"].free_names
    assert sb.derive(f"disjoint_bagging({learner}, p=100)")["symbound:cantelli"].free_names == {
        "m",
        "delta",
    }


@pytest.mark.parametrize(("base", "name"), [("svr", "M"), ("least_squares", "width")])
def test_the_range_of_an_algorithm_s_own_loss_cannot_be_shrunk(base, name):
    with pytest.raises(sb.InputError, match=f"{name} is fixed"):
        sb.derive(f"{base}(lam=1, objective=mean, kappa=1, Y=1)", at={name: 0.1})


def test_a_summed_objective_s_range_holds_on_at_most_m_points():
    base = sb.svm(lam=1, objective="sum", kappa=1)
    with pytest.raises(sb.AssumptionError, match="draws <= m"):
        sb.derive(sb.bagging(base, draws=400, keep_duplicates=True), m=4)
    with pytest.raises(sb.InputError, match="Poisson bag"):
        sb.poisson_bagging(sb.bagging(base, T=2))


def test_python_calls_get_the_same_spellings_and_messages_as_text():
    assert sb.tikhonov(λ=0.1, objective="mean") == sb.tikhonov(lam=0.1, objective="mean")
    with pytest.raises(sb.InputError, match="Did you mean lam"):
        sb.svm(lamda=1, objective="mean")
    with pytest.raises(TypeError, match="mean or sum"):
        sb.svm(lam=1)
