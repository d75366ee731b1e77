"""``symbound check``: a search for counterexamples in small worlds, in exact arithmetic.

A world is a distribution on a few points, a sample size, a learner and a loss. It is small enough
to list every sample and seed, so its stabilities and the law of its gap are known exactly. To test
a theorem there, put the measured constants into its formula, and compare that with the truth.

- What a world is: world, samples, finite_laws, finite_losses.
- Its learners: learners, method_learners, lookup_learners, ensembles.
- What it measures: stabilities, gaps, measured_facts, named_quantities.
- One theorem in one world: premises, valuation, comparisons.
- The whole check: checking, search_space, counterexamples, witnesses, results.
"""
