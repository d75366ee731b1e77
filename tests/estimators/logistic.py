"""Logistic regression, spelt as the installed scikit-learn wants it."""

from sklearn.linear_model import LogisticRegression

HAS_ALPHA = "alpha" in LogisticRegression().get_params()


def logistic(C, **options):
    return LogisticRegression(**({"alpha": 1 / C} if HAS_ALPHA else {"C": C}), **options)
