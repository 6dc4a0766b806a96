"""Prints the polynomial coefficients of src/simd/, highest power first. Needs NumPy, SciPy and mpmath."""

import mpmath as mp
import numpy as np
from scipy import special


def fit(name, target, weight, low, high, degree):
    """Minimises the largest weighted error by Lawson's reweighting, rounding one coefficient at a time."""
    x = (low + high) / 2 + (high - low) / 2 * np.cos(np.pi * (np.arange(2000) + 0.5) / 2000)
    rest, scale, coefficients = target(x), weight(x), []
    for power in range(degree + 1):
        basis = x[:, None] ** np.arange(power, degree + 1) * scale[:, None]
        share = np.ones_like(x)
        for _ in range(200):
            root = np.sqrt(share)
            solution = np.linalg.lstsq(basis * root[:, None], rest * scale * root, rcond=None)[0]
            share *= np.abs(basis @ solution - rest * scale) + 1e-300
            share /= share.sum()
        coefficients.append(np.float32(solution[0]))
        rest = rest - float(coefficients[-1]) * x**power
    listed = ", ".join(f"{c!s}F" for c in reversed(coefficients))
    print(f"{name}: {listed}  (error {np.abs(rest * scale).max() * 2**24:.2f} x 2^-24)")


def fit_float64(name, target, low, high, degree):
    """Interpolates at Chebyshev's points, which is within a bit of the best fit."""
    with mp.workdps(60):
        coefficients, error = mp.chebyfit(target, [low, high], degree + 1, error=True)
    print(f"{name}: {', '.join(repr(float(c)) for c in coefficients)}  (error {float(error):.1e})")


def of_square(function):
    return lambda z: function(np.sqrt(z))


def fit_odd(name, function, high, degree):
    """function(x) = x + x^3 P(x^2)"""
    target = of_square(lambda x: (function(x) - x) / x**3)
    fit(name, target, of_square(lambda x: x**3 / function(x)), 1e-6, high**2, degree)


fit("exp", lambda r: (np.expm1(r) - r) / r**2, lambda r: r**2 / np.exp(r), -0.3467, 0.3467, 4)
fit("log", lambda f: (np.log1p(f) - f) / f**2, lambda f: np.abs(f**2 / np.log1p(f)), -0.293, 0.4143, 8)
fit_odd("tanh", np.tanh, 0.625, 4)
fit_odd("sin", np.sin, 0.786, 2)
fit("cos", of_square(lambda x: (np.cos(x) - 1) / x**2), lambda z: z, 1e-6, 0.786**2, 3)
fit("erf near 0", of_square(lambda x: special.erf(x) / x - 1), np.ones_like, 1e-9, 1, 6)
fit("erf tail", lambda t: np.log(special.erfc(t + 1)), lambda t: special.erfc(t + 1), 0, 3, 6)
fit(
    "normal tail",
    lambda a: special.ndtr(-a) ** 0.25,
    lambda a: 4 * np.maximum(special.ndtr(-a), 1e-8) ** 0.75,
    0,
    5.75,
    8,
)
fit_float64("float64 exp", lambda r: (mp.expm1(r) - r) / r**2, -0.3467, 0.34671, 9)
fit_float64("float64 log", lambda z: 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z, 1e-20, 0.02944, 6)
fit_float64("float64 atan", lambda z: (mp.atan(mp.sqrt(z)) / mp.sqrt(z) - 1) / z, 1e-20, 0.17158, 10)
fit_float64("pow, log2", lambda z: 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) / mp.ln2, 1e-20, 0.02944, 5)
fit_float64("pow, exp2", lambda r: mp.expm1(r * mp.ln2) / r, -0.5, 0.50001, 6)
