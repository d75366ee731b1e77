"""EEP05 Propositions 4.1 to 4.5, and how they give Theorems 16 and 17."""

from page import Page, display, quotation

import symbound as sb

page = Page(__file__, "Propositions 4.1--4.5, Theorems 16 and 17")

propositions = {
    "4.1: bagging, hypothesis stability": sb.theorem("EEP05:prop4.1"),
    "4.2: bagging a classifier": sb.theorem("EEP05:prop4.2"),
    "4.3: bagging, uniform stability": sb.theorem("EEP05:prop4.3"),
    "4.4: subbagging": sb.theorem("EEP05:prop4.4"),
    "4.5: subbagging a classifier": sb.theorem("EEP05:prop4.5"),
}
page.write(
    r"Each proposition turns the base learner's stability $\gamma$ into the ensemble's. For a",
    "classifier, that is the stability of the average vote, not of the majority.",
    sb.table(propositions),
)


def base(notion, perturbation="remove", of="prediction"):
    """A stability is never a bare number: say what is measured, and under which change."""
    return sb.stable("gamma(m)", notion=notion, of=of, perturbation=perturbation)


# Each bound needs its own kind of stability. The training error needs a replaced point.
needs = {
    "thm16-loo": base("hypothesis"),
    "thm17-loo": base("uniform"),
    "thm16-emp": base("pointwise", "replace"),
    "thm17-emp": base("uniform"),
}


def derived(ensemble, suffix=""):
    """The four bounds as derive chains them, each checked against the stated theorem."""
    bounds = {}
    for item, learner in needs.items():
        stated = sb.theorem(f"EEP05:{item}{suffix}")
        bound = sb.derive(ensemble(learner), sources="EEP05")[stated.id]
        assert (bound.expr - stated.expr).expand() == 0
        bounds[stated.location.removesuffix(", for bagging")] = bound
    return bounds


subbagged, bagged = derived(sb.subbagging), derived(sb.bagging, "-bagging")
page.write(
    "Proposition 4.4 in Theorems 9 and 12 gives Theorem 16, and in Theorem 15 it gives Theorem 17.",
    "Equation~23 needs the hypothesis stability of the base, eq.~24 its pointwise stability under",
    "replacement, and eq.~25 and 26 its uniform stability.",
    sb.table(subbagged),
)
page.write(
    "For bagging, Propositions 4.1 and 4.3 take the place of Proposition 4.4.", sb.table(bagged)
)

classifier = sb.stable(
    "gamma(m)", notion="hypothesis", of="loss", perturbation="remove", loss=sb.zero_one()
)
vote = sb.derive(sb.subbagging(classifier), sb.ramp(margin=1), sources="EEP05")["EEP05:thm9"]
assert sb.theorem("EEP05:prop4.5") in vote.theorems
page.write(
    "For a subbagged classifier, Proposition 4.5 and Theorem 9 bound the leave-one-out gap in the",
    "ramp loss of the vote by",
    display(vote),
)

in_loss_only = sb.derive(sb.subbagging(base("uniform", of="loss")), sources="EEP05")
page.write(
    r"By the base's stability in the $\ell_1$ loss, the propositions evidently mean that of its",
    "predictions. Stability in a loss is not enough, and Proposition 4.4 is refused for such a",
    "base, because",
    quotation(in_loss_only.rejected["EEP05:prop4.4"]),
)

# explain gives every step, assumption and erratum, as text or as LaTeX.
page.heading("One derivation in full")
page.write(subbagged["Theorem 17, eq. 26"].explain(format="latex"))
page.save()
