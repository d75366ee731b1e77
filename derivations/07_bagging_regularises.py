"""PRMR02 Theorem 3.1 and its variants, beside Tikhonov regularisation, in the memo's letters."""

from page import Page, canvas, display, math

import symbound as sb

# The memo has one loss, and so one sigma; a theorem here may train on another. The memo's delta is
# the chance of an unstable sample, and its k is an overlap, so the catalogue's two give way.
memo = sb.Notation(
    m=r"\ell", T="N", B="sigma", sigma="sigma_1", max_weight="D", D="S", overlap="k", k="q",
    loss="V", R_gen="I_exp", R_emp="I_emp", failure="delta", delta="eta",
)  # fmt: skip

with memo:
    page = Page(__file__, "Bagging regularises (PRMR02)")
    page.write(
        f"This section is in the memo's letters: {math('ell')} training points, {math('N')}",
        f"regressors on {math('p')} points each, a kernel of at most {math('C_K')}, and a loss $V$",
        f"that is {math('sigma')}-admissible. A bound fails with probability {math('eta')}.",
        "Its first two stabilities, and the tail that the first gives, are",
        *(
            display(sb.theorem(f"PRMR02:{item}").statement, end)
            for item, end in {"def2.1": ",", "def2.4": ",", "thm2.1": "."}.items()
        ),
        "That tail is the corrected one: see the errata.",
    )

    tikhonov = sb.theorem("PRMR02:thm2.3").subs(kappa="sqrt(C_K)", sigma_1="sigma")
    stabilities = {
        "Tikhonov regularisation (Theorem 2.3)": tikhonov,
        "any subsets": sb.theorem("PRMR02:any-subsets"),
        "disjoint blocks (Theorem 3.1)": sb.theorem("PRMR02:thm3.1"),
        "blocks with fixed weights, in the loss": sb.theorem("PRMR02:weighted"),
        "balanced subsets (variant 1)": sb.theorem("PRMR02:balanced"),
        "random subsets, on average (variant 2)": sb.theorem("PRMR02:random-subsets"),
    }
    page.write(
        "Every stability in the memo is uniform, under replacement of a point. A base with",
        f"stability {math('alpha_p')} on {math('p')} points gives these to its ensembles, where no",
        f"point is in more than {math('k')} subsets and no weight exceeds {math('D')} in size.",
        sb.table(stabilities, rates=True),
        "So at a fixed $p$, averaging has the order of Tikhonov regularisation, whatever the base.",
    )

    # This base gets no more stable as its sample grows. Keywords keep the catalogue's names.
    base = sb.stable("c", notion="uniform", of="prediction", perturbation="replace")
    algorithms = {
        "Tikhonov": sb.tikhonov(lam=0.1, objective="mean", sigma=1, kappa=1),
        "base alone": base,
        "disjoint": sb.disjoint_bagging(base, p=30),
        "weighted": sb.weighted_bagging(base, p=30, max_weight=2),
        "balanced": sb.balanced_bagging(base, p=30, T="ℓ"),
    }
    bounds = {
        label: sb.derive(algorithm, sources="PRMR02")["PRMR02:thm2.1"]
        for label, algorithm in algorithms.items()
    }
    at = {"c": 1, "sigma": 1, "M": 1, "eta": 0.05}
    page.write(
        "Theorem 2.1, solved for the gap, turns each into a bound. For disjoint blocks it is",
        display(sb.derive(sb.disjoint_bagging(base), sources="PRMR02")["PRMR02:thm2.1"], end=","),
        f"for a base with the constant stability {math('alpha_p = c')}.",
    )

    # The memo leaves one draw of random subsets open. That bound is not its own, so no sources=.
    bounds["random"] = sb.derive(sb.subbagging(base, p=30, T="ℓ/30"))["symbound:random-subsets"]
    page.write(
        "The memo leaves open a bound for one draw of random subsets. The last row below is",
        f"\\texttt{{{bounds['random'].id}}}, with as many subsets as there would be blocks,",
        f"{math('N = floor(ℓ/30)')}, and it keeps the rate. The balanced design has",
        f"{math('N = ℓ')}.",
        sb.table(bounds, at, ell=[10**4, 10**6, 10**8], rates=True),
    )
    del bounds["balanced"]  # it would hide the curve of disjoint blocks
    page.figure(
        "bagging-regularises",
        sb.plot(bounds, at, ell=(100, 10**9), ax=canvas(2.9)),
        "Averaging an unstable base, beside Tikhonov regularisation, with the table's constants.",
    )

    page.heading("The two remarks")
    no_gain = sb.theorem("PRMR02:balanced").subs(alpha=tikhonov)
    assert no_gain.expr == tikhonov.expr
    page.write(
        "A base that is already strongly stable gains nothing. Balanced averaging of Tikhonov",
        "regularisation has exactly the stability of one fit,",
        display(no_gain),
        "With the square loss, the condition number of that fit is at most",
        display(sb.theorem("PRMR02:remark2").subs(kappa="sqrt(C_K)")),
    )
    page.save()
