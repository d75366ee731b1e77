"""``symbound check``: a search for counterexamples, in exact arithmetic.

A world is a distribution, a sample size, a learner and a loss. It is small enough to list every
sample and seed, or is solved in closed form, so its stabilities and the law of its gap are exact.
To test a theorem there, put those constants into its formula, and compare that with the truth.

- What a world is: world, samples, finite_laws, finite_losses.
- Its learners: learners, method_learners, lookup_learners, ensembles, solved_learners.
- What it measures: stabilities, gaps, measured_facts, named_quantities.
- One theorem in one world: premises, valuation, comparisons. A lower limit: limit_trials.
- The whole check: checking, search_space, counterexamples, witnesses, results.
"""
