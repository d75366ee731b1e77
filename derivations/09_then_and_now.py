"""The bounds of 2005 beside today's, for one regularised learner. Draws the README's figure."""

import numpy as np
from matplotlib.ticker import NullLocator, StrMethodFormatter
from page import Page, canvas, display, math, setting, tabular

import symbound as sb

page = Page(__file__, "The later bounds beside the old")

lam, gap = 0.1, 0.1
at = {"sigma": 1, "kappa": 1, "B": 1, "M": 1, "delta": 0.05}

# Without sources=, derive uses the whole catalogue. Only bounds of one kind can be compared.
found = sb.derive(sb.tikhonov(lam=lam, objective="mean"), at=at)
best = found.best(error="emp", m=700)
needs = {bound: bound.sample_size(gap) for bound in found if bound.kind == best.kind}
limit = best.lower_limit()
necessary = limit.sample_size(gap)

# Give 2005 its best case: of the chains that end in Theorem 6, the one with BE02's constant.
theorem_6 = min(found.chains("EEP05:thm6-emp"), key=needs.get)
page.write(
    "EEP05 ends on an open problem: its bounds say little for samples in the hundreds or",
    "thousands. Take Tikhonov regularisation of the mean loss, with",
    f"{setting({'lam': lam} | at)}. To bring the training gap down to {math(gap)}, Theorem 6 needs",
    f"{math(needs[theorem_6])} points, even with Bousquet and Elisseeff's smaller constant. The",
    f"best bound in the catalogue, \\texttt{{{best.id}}}, needs {math(needs[best])}. For a loss",
    r"with uniform stability $\beta_m$ under replacement, it is",
    display(sb.theorem(best.id)),
    f"No theorem from those premises can do with fewer than {math(necessary)} points, though a",
    "particular learner may.",
)

(order,) = {bound.rate().order for bound in needs}
strict = {"m": 10**6, "delta": "10^-6"}
winner = found.best(strict, error="emp")
assert winner is not best
page.write(
    f"Here every bound has the order {math(order)}, so the gain is in the constant. Its price is",
    rf"in $\delta$: at {setting(strict)}, the best is \texttt{{{winner.id}}} instead.",
    tabular(
        "lr",
        ["bound", f"points for a gap of {math(gap)}"],
        [[bound.label, math(needs[bound])] for bound in sorted(needs, key=needs.get)],
    ),
)

# sb.plot(..., band=True) would do. This figure is drawn by hand to label each curve at its end.
OLD, NEW, INK = "#d55e00", "#0072b2", "0.2"
ax = canvas(4.3, width=7)
ax.figure.get_layout_engine().set(w_pad=0.12, h_pad=0.08)
sizes, floor = np.geomspace(50, 10**6, 400).round(), 0.0005
curve = {bound: bound.lambdify("m")(sizes) for bound in (*needs, limit)}
today = np.min([curve[bound] for bound in needs], axis=0)
ax.fill_between(sizes, curve[limit], today, color=NEW, alpha=0.22, linewidth=0)
for values, label, colour, width, size, shift in [
    (curve[found["EEP05:thm12"]], "Theorem 12 (2005)", OLD, 1, None, 0),
    (curve[found["EEP05:thm4"]], "Theorem 4 (2005)", OLD, 1, None, 0),
    (curve[theorem_6], "Theorem 6 (2005)", OLD, 2.6, needs[theorem_6], -2),
    (today, "Best bound today", NEW, 2.6, needs[best], 3),
    (curve[limit], "Lower limit", NEW, 1, necessary, -3),
]:
    ax.loglog(sizes, values, color=colour, linewidth=width)
    ax.annotate(
        label, (sizes[-1], values[-1]), (5, shift), textcoords="offset points", va="center",
        color=colour, fontsize=9, fontweight="bold" if size else "normal",
    )  # fmt: skip
    if size:
        ax.vlines(size, floor, gap, color=colour, linewidth=0.9, linestyle=":")
        ax.plot(size, gap, "o", color=colour, markersize=9, markeredgecolor="w", zorder=4)
        ax.annotate(
            f"{size:,}", (size, floor), (-5, 6), textcoords="offset points", ha="right",
            color=colour, fontsize=13, fontweight="bold",
        )  # fmt: skip

ax.text(
    900, 0.0012, "No theorem from this stability\ncan go below the band.\nYour own learner may.",
    color=NEW, fontsize=9, style="italic", va="bottom",
)  # fmt: skip
ax.axhline(gap, color=INK, linewidth=0.9, linestyle=":")
ax.text(5000, gap * 1.08, f"gap {gap}", color=INK, fontsize=9.5, va="bottom")
ax.axhspan(at["M"], 2, color="0.93", linewidth=0, zorder=0)
ax.text(9e5, 1.4, "vacuous", color="0.4", fontsize=9.5, style="italic", ha="right", va="center")
ax.set(xlim=sizes[[0, -1]], ylim=(floor, 2))
for axis, pattern in ((ax.xaxis, "{x:,.0f}"), (ax.yaxis, "{x:g}")):
    axis.set_major_formatter(StrMethodFormatter(pattern))
    axis.set_minor_locator(NullLocator())
ax.tick_params(labelsize=9.5)
ax.set_xlabel("training samples, $m$", fontsize=10)
ax.set_ylabel("bound on the gap: risk − training error", fontsize=10)
ax.set_title(
    f"The same guarantee from {needs[best]:,} samples, not {needs[theorem_6]:,}",
    loc="left", fontsize=12.5, fontweight="bold", pad=23,
)  # fmt: skip
ax.annotate(
    rf"Tikhonov regularisation, $\lambda = {lam}$, $\sigma = \kappa = B = M = {at['M']}$, "
    f"confidence {1 - at['delta']:.0%}",
    (0, 1), (0, 7), xycoords="axes fraction", textcoords="offset points", size=9.5, color="0.35",
)  # fmt: skip
page.figure(
    "then-and-now",
    ax,
    "Bounds on the training gap: those of EEP05, and the band between today's best and the lower "
    "limit. Theorem 6 has Bousquet and Elisseeff's constant.",
    formats=("pdf", "png"),
)

page.heading("Other learners")
unstable = sb.stable("1/sqrt(m)", notion="uniform", of="prediction", perturbation="remove")
others = {
    "k-NN": (sb.knn(k=25), "loo", {}),
    "subbagging": (sb.subbagging(unstable, p=100, T="m"), "emp", {"B": 1, "M": 1, "W": 1}),
}
compared = {}
for name, (algorithm, error, constants) in others.items():
    for sources in ("EEP05", None):
        derivation = sb.derive(algorithm, sources=sources, at=constants, delta=at["delta"])
        bound = derivation.best(error=error, m=10**4)
        compared[f"{name}, {bound.label}"] = bound
page.write(
    f"Each learner has the best bound at {math('m = 10^4')} from EEP05 alone, then from the whole",
    f"catalogue. The subbagged base has uniform stability {math('1/sqrt(m)')}, and its predictions",
    f"span {math('W = 1')}.",
    sb.table(compared, m=[10**3, 10**4, 10**5]),
)
page.save()
