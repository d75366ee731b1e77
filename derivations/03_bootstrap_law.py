"""The law of d(r), the number of distinct points in a bootstrap sample, and the 0.632 rule."""

from page import Page, about, canvas, display, math, tabular
from sympy import Eq

import symbound as sb
from symbound.symbols import epsilon, gamma, k, m

page = Page(__file__, "The bootstrap's law and the 0.632 rule")

# The size may be a symbol. Results are plain SymPy expressions.
law = sb.occupancy(m)
page.write(
    "Bagging counts a repeated point once, so each member sees $d(r)$ distinct points. In terms",
    "of the falling factorial and the Stirling number of the second kind, the probability that",
    "there are $k$ of them is",
    display(law.pmf(k)),
    f"The mean is {math(law.mean())}, and the variance is",
    display(law.var()),
    r"By Theorem 14, a deviation of $\varepsilon$ or more from the mean has probability at most",
    display(law.concentration(epsilon)),
)

small, large = sb.occupancy(5), sb.occupancy(100)
ks, counts = range(1, small.m + 1), small.counts()
page.write(
    f"For {math(f'm = {small.m}')}, the {math(sum(counts))} equally likely samples divide so:",
    tabular(
        "l" + "r" * len(ks),
        ["$k$", *map(math, ks)],
        [["samples", *(math(counts[each]) for each in ks)]],
    ),
)
page.figure(
    "bootstrap-law",
    sb.plot(large, ax=canvas(1.9)),
    f"The law of $d(r)$ for {math(f'm = {large.m}')}. Its mode is {math(large.mode())} and its "
    f"standard deviation {about(large.std(exact=False))}.",
)


def label(stability):
    return Eq(gamma(m), sb.Formula(stability).expr)


# bagging_sum closes the sum where it can, and otherwise keeps it as a symbol that evaluates.
page.heading("The bagging sum")
general = sb.bagging_sum("gamma(m)")
page.write(
    "The stability of bagging rests on the sum",
    display(general, end=","),
    f"which the paper approximates by {math(general.approximate())}. Often there is no need to.",
    sb.table({label(g): sb.bagging_sum(g) for g in ("c", "c/m", "c/m²")}),
)

page.heading("The error of the rule")
shortfalls = {
    label(g): sb.Formula(1 - general.approximate().subs(gamma=g).expr / sb.bagging_sum(g).expr)
    for g in ("1", "1/√m", "log(m)/m", "1/m²")
}
concave = sb.bagging_sum("1/sqrt(m)")
page.write(
    "The table gives the share of the sum that the rule misses, for several base stabilities. A",
    "positive entry means that the rule lies below the sum, and so is no upper bound.",
    sb.table(shortfalls, m=[2, 10, 100, 10**9]),
    "The error need not vanish as $m$ grows, since the rule's constant is itself rounded. Where",
    f"{math('k*gamma(k)')} is concave, Jensen's inequality gives a true bound at no more cost. For",
    f"{math('gamma(m) = 1/sqrt(m)')} it is",
    display(concave.jensen()),
)
ax = sb.plot(shortfalls, m=(2, 1000), ax=canvas(2.6))
ax.set_ylabel("share of the sum missed")
page.figure("rule-of-thumb", ax, "The shortfall of the 0.632 rule, by the base's stability.")
page.save()
