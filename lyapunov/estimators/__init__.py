"""scikit-learn estimators that run L-SVRG at a certified step, and stop on a bound on the gap."""

from .linear import CertifiedClassifier, CertifiedRegressor

__all__ = ["CertifiedClassifier", "CertifiedRegressor"]
