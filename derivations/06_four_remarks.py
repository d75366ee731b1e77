"""The four remarks after EEP05 Theorem 17, as rates, numbers and a map; its open questions."""

import numpy as np
from matplotlib.patches import Patch
from page import Page, about, canvas, display, math, quotation, setting, tabular
from sympy import Eq, sqrt

import symbound as sb
from symbound.symbols import T, m

page = Page(__file__, "The four remarks after Theorem 17, and the open questions")

power_law = "c/m^s"
base = sb.stable(power_law, notion="uniform", of="prediction", perturbation="remove")
found = sb.derive(sb.subbagging(base), sources="EEP05")
theorem_6 = sb.derive(base, sources="EEP05")["EEP05:thm6-emp"]
theorem_16, theorem_17 = found["EEP05:thm16-loo"], found["EEP05:thm17-emp"]
at = {"c": 1, "B": 1, "M": 1, "delta": 0.05}
page.write(
    f"Let the base learner's predictions have uniform stability {math(f'gamma(m) = {power_law}')}.",
    f"Numbers are for {setting(at | {'W': 1})}.",
)

page.heading("1. When Theorem 16 converges")
unstable = sb.theorem("EEP05:thm16-loo").rate(gamma="c", p="m^a")
page.write(
    f"At a fixed $p$ the order is {math(theorem_16.rate().order)}, as the paper says. For",
    f"{math('p = m^a')} it is",
    display(theorem_16.rate(p="m^a").order),
    "Even if the base's stability does not improve with its sample, the bound tends to zero",
    f"exactly when {math(unstable.converges)}. Almost sure convergence needs failure probabilities",
    f"with a finite sum, which Theorem 17 affords: for {setting({'delta': '1/m^2', 'T': 'm'})} and",
    "a fixed $p$, its order is",
    display(theorem_17.rate(delta="1/m^2", T="m").order),
)

page.heading("2. Whether Theorem 6 or Theorem 17 is tighter")
subbagged = theorem_17.subs(at, W=1, p="sqrt(m)")
example = {"s": "3/4", "T": 100}
changes = sb.crossovers(theorem_6.subs(at), subbagged, "m", at=example)
assert changes.winners[-2] is subbagged
page.write(
    "The paper leaves this to the constants. Figure~\\ref{fig:tighter} compares Theorem 6 for the",
    f"base alone with Theorem 17 for {math('p = sqrt(m)')}, rounded down. Subbagging has the",
    "smaller bound where the base is unstable. But with a fixed $T$ its bound has a floor, so",
    f"Theorem 6 wins in the end whenever it converges: for {math(theorem_6.rate().converges)}. At",
    f"{setting(example)}, Theorem 6 is the tighter from {math(int(changes[-1]))} points on. These",
    "are bounds on two different predictors' gaps, and say nothing of which has the smaller risk.",
)

# lambdify gives a NumPy function that broadcasts, so a map is one call.
sizes, exponents = np.meshgrid(np.geomspace(10, 10**9, 240).round(), np.linspace(0.01, 1.2, 160))
alone = theorem_6.lambdify("m", "s", at=at)(sizes, exponents)
colours = {"Theorem 17 tighter": "#3b8bc2", "Theorem 6 tighter": "#fbd9b5", "both vacuous": "0.97"}
axes = canvas(2.7, columns=2)
for ax, members in zip(axes, (100, "m"), strict=True):
    together = subbagged.lambdify("m", "s", T=members)(sizes, exponents)
    first, second, neither = colours.values()
    ax.contourf(sizes, exponents, np.log(together / alone), [-99, 0, 99], colors=[first, second])
    smaller = np.minimum(together, alone)
    ax.contourf(sizes, exponents, smaller, [at["M"], np.inf], colors=[neither], hatches=["///"])
    ax.set(xscale="log", xlabel="$m$", xticks=[10**1, 10**3, 10**5, 10**7, 10**9])
    ax.set_title(f"$T = {members}$", fontsize=9)
axes[0].set_ylabel(r"exponent $s$ in $\gamma_m = c/m^s$")
keys = [Patch(facecolor=colour, edgecolor="0.3", label=label) for label, colour in colours.items()]
keys[-1].set_hatch("///")
ax.figure.legend(handles=keys, loc="outside upper center", ncols=3, frameon=False, fontsize=8)
page.figure(
    "tighter",
    ax,
    f"The smaller bound on the training gap, for {setting(at | {'W': 1, 'p': 'sqrt(m)'})}.",
)

page.heading("3. How many members are enough")
fixed_size = theorem_17.subs(at, W=1, s="1/2", p=10)
by_members = {Eq(T, members): fixed_size.subs(T=members) for members in (100, sqrt(m), m)}
gap, size = 0.1, 10**6
page.write(
    "The paper finds a number of members like the root of $m$ sufficient. It is, for convergence,",
    "but it costs half of the exponent.",
    sb.table(by_members, m=[10**3, 10**6, 10**9], rates=True),
    f"At {math(f'm = {size}')}, a gap of {math(gap)} takes",
    f"{math(int(fixed_size.solve_for('T', gap, m=size)))} members.",
)
try:
    by_members[Eq(T, 100)].sample_size(gap)
except sb.InfeasibleError as reason:
    page.write(
        "With too few, no sample size will do, and symbound says why:", quotation(str(reason))
    )
page.figure(
    "members",
    sb.plot(by_members, m=(10, 10**9), ax=canvas(2.6)),
    f"Theorem 17 by the number of members, for {setting({'s': '1/2', 'p': 10})}.",
)

page.heading("4. When Theorem 17 converges")
rate = theorem_17.rate(p="m^a", T="m^b")
page.write(
    f"For {setting({'p': 'm^a', 'T': 'm^b'})}, with {math(rate.conditions)}, the order is",
    display(rate.order, end=","),
    f"which tends to zero exactly when {math(rate.converges)}. With both fixed the order is",
    f"{math(theorem_17.rate().order)}. The paper leaves open whether $T$ must grow.",
)

page.heading("5. The open questions")
page.write(
    "A \\emph{lower limit} below is a gap that some learner with a theorem's premises does reach.",
    "It limits theorems with those premises, and says nothing of any other learner.",
)

# lower_limit() is about the last step of a chain. For Theorem 17 that is Theorem 15.
seed_floor = by_members[Eq(T, 100)].lower_limit()
replaced = sb.stable(power_law, notion="uniform", of="prediction", perturbation="replace")
any_members = sb.derive(sb.subbagging(replaced))["symbound:sub-gamma-subbagging"]
bootstrap = sb.derive(sb.bagging(replaced, T=1))["symbound:sub-gamma-bagging"]
floor = about(seed_floor.evaluate(m=10**12))
page.write(
    r"\paragraph{Must $T$ grow?} For Theorem 15, yes. A learner whose seed moves its risk and its",
    "training error apart meets those premises, and its gap does not depend on $m$. With the",
    f"constants of part 3 and $T = 100$, the lower limit is still {floor} at {math('m = 10^12')}.",
    "For subbagging, no. If the base is deterministic, and its predictions have uniform stability",
    r"$\alpha_p$ under replacement, then for any $T$ the training gap is at most",
    display(sb.theorem(any_members.id)),
    r"That tends to zero whenever $p \alpha_p/m$ does. Bagging is alike: with one member and",
    f"{math('alpha(m) = c/sqrt(m)')}, the order is {math(bootstrap.rate(s='1/2').order)}.",
)


def band(bound):
    return f"from about {about(bound.lower_limit().evaluate())} to {about(bound.evaluate())}"


at_one = at | {"s": 1, "m": 10**4}
alone = sb.derive(replaced, at=at_one).best()
together = sb.derive(sb.subbagging(replaced, p=100, T=100), at=at_one).best(error="emp")
page.write(
    r"\paragraph{Does subbagging help?} Not in order, from these premises, when",
    f"{math('alpha(m) = c/m')}. At {setting({'m': '10^4', 'p': 100, 'T': 100})}, the band between",
    f"the lower limit and the best bound runs {band(alone)} for the base alone, and",
    f"{band(together)} for its ensemble. The guarantee does improve for a base that is less",
    "stable. Even one with no stability, but with predictions in an interval of width $W$, may",
    r"take $W$ for $\alpha_p$ above.",
)

rows = []
for notion, how, rate, delta in [
    ("uniform", "replace", "10/m", "0.05"),
    ("uniform", "replace", "10/m", "10^-6"),
    ("hypothesis", "remove", "1/m", "0.05"),
]:
    learner = sb.stable(rate, notion=notion, of="loss", perturbation=how)
    bounds = [x for x in sb.derive(learner, M=1, delta=delta) if x.guarantee == "probability"]
    best = min(bounds, key=lambda bound: bound.sample_size(gap))
    sizes = best.lower_limit().sample_size(gap), best.sample_size(gap)
    rows.append([f"{notion}, {how}-one, {math(rate)}", math(delta), *map(math, sizes)])
page.write(
    r"\paragraph{Can the bounds serve for hundreds or thousands of points?} They can. Here are",
    f"the sample sizes that a gap of {math(gap)} takes, for $M = 1$. No theorem from the same",
    "premise, at that one size, can do with fewer than the necessary number.",
    tabular("lrrr", ["stability of the loss", r"$\delta$", "necessary", "sufficient"], rows),
    r"What remains open is the room between those two columns, and an exponential bound for a",
    "fixed $T$ against the leave-one-out error, or for a base that is stable only on average over",
    "its seed.",
)
page.save()
