"""EEP05 Examples 5 and 6: what bagging does for k-NN and for a regularised learner."""

from page import Page, display, math, quotation

import symbound as sb

page = Page(__file__, "Bagged $k$-NN and SVMs (Examples 5 and 6)")

page.heading("Example 5")
alone = sb.theorem("EEP05:ex1")
vote = sb.theorem("EEP05:prop4.2").subs(gamma=alone)
assert vote.expr == sb.theorem("EEP05:ex5").expr

# The loss is part of the question. The ramp loss is at least the majority's error.
neighbours, bagged = sb.knn(), sb.bagging(sb.knn())
bounds = {
    "alone, 0-1 loss": sb.derive(neighbours, sources="EEP05")["EEP05:thm9"],
    "bagged, Gibbs loss": sb.derive(bagged, sb.gibbs(), sources="EEP05")["EEP05:thm9"],
    "bagged, ramp loss": sb.derive(bagged, sb.ramp(margin=1), sources="EEP05")["EEP05:thm9"],
}
assert bounds["alone, 0-1 loss"].expr == bounds["bagged, Gibbs loss"].expr
page.write(
    f"With the stability {math(alone)} of $k$-NN, the sum in Proposition 4.2 closes exactly, and",
    f"the average vote has stability {math(vote)}. The extra factor is only a change of scale: in",
    "the Gibbs loss, Theorem 9 gives the same bound with bagging as without.",
    sb.table(bounds),
    "For the 0--1 loss of the majority, Theorem 9 is refused, because it",
    quotation(sb.derive(bagged, sb.zero_one(), sources="EEP05").rejected["EEP05:thm9"]),
)

page.heading("Example 6")
summed = sb.theorem("EEP05:prop4.3").subs(gamma=sb.theorem("EEP05:ex2"))
assert (summed.expr - sb.theorem("EEP05:ex6").expr).expand() == 0
on_the_mean = sb.theorem("symbound:refit")
no_gain = sb.bagging_sum(on_the_mean)
assert no_gain.expr == on_the_mean.expr
page.write(
    "The stability of Example 2 does not depend on the sample size, so Proposition 4.3 gives the",
    "loss the stability",
    display(summed),
    "That is smaller than for one machine, by a factor that the paper gives as roughly",
    f"{math(sb.bagging_sum('gamma(m)').approximate().subs(gamma=1))}. The gain arises only because",
    r"the same $\lambda$ regularises a smaller sample more. If the regulariser is added to the",
    "mean loss, then with bagging and without, predictions have stability",
    display(no_gain),
)

at = {"lam": "m/10", "sigma": 1, "kappa": 1, "B": 1, "M": 1, "delta": 0.05}
machine = sb.tikhonov(objective="sum")
ensemble = sb.derive(sb.bagging(machine), sources="EEP05")["EEP05:thm17-emp-bagging"]
compared = {
    "one machine, Theorem 6": sb.derive(machine, sources="EEP05")["EEP05:thm6-emp"],
    "bagged, T = 100, Theorem 17": ensemble.subs(T=100, W=1),
    "bagged, T = m, Theorem 17": ensemble.subs(T="m", W=1),
}
page.write(
    "In the bound on the gap, the gain shows only with many members.",
    sb.table(compared, at, m=[10**3, 10**4, 10**5, 10**6]),
)
page.save()
