"""The README's example: a closed form, a LaTeX table and a curve. It writes in out/."""

import symbound as sb

rule = sb.theorem("EEP05:thm9").subs(beta="0.632*gamma(0.632*m)")  # bagging, by the 0.632 rule
print(rule.subs(gamma="c/m"), end="\n\n")
base = sb.tikhonov(lam=0.1, objective="mean", sigma=1, kappa=1)
learners = {"Tikhonov": base, "Bagged": sb.bagging(base, T=100)}
rivals = sb.compare(learners, B=1, M=1, W=1, delta=0.05)
table = sb.table(rivals, m=[10**3, 10**6], style="icml")
print(table, end="\n\n")
table.save("out/gaps.tex")
sb.plot(rivals, m=(10, 10**6), style="icml", path="out/gaps.pdf")
print("Wrote out/gaps.tex and out/gaps.pdf, for one column of an ICML paper.")
