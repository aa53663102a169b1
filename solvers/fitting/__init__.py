"""Fits a linear model with a free intercept, by rounds of L-SVRG, until a bound on its gap is small."""
