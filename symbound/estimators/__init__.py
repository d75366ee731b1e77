"""scikit-learn estimators: descriptions, certificates of risk, and measured stability."""

try:
    import sklearn  # noqa: F401
except ModuleNotFoundError as missing:
    if missing.name != "sklearn":
        raise
    raise ModuleNotFoundError(
        "symbound.estimators needs scikit-learn. Install it with: pip install 'symbound[sklearn]'",
        name="sklearn",
    ) from None

from symbound.estimators.adapters import from_sklearn
from symbound.estimators.certificates import Certificate, certify
from symbound.estimators.measurement import Measurement, measure_stability

__all__ = ["Certificate", "Measurement", "certify", "from_sklearn", "measure_stability"]
