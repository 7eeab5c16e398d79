import numpy as np
import pytest
import skfuzzy

from fuzzykb.model import Term
from fuzzykb.program.shapes import membership

X = np.r_[np.linspace(-5, 15, 201), np.random.default_rng(0).uniform(-5, 15, 200)]


@pytest.mark.parametrize(
    ("shape", "parameters", "expected"),
    [
        ("triangle", (1, 4, 9), skfuzzy.trimf(X, [1, 4, 9])),
        ("triangle", (0, 0, 5), skfuzzy.trimf(X, [0, 0, 5])),
        ("triangle", (0, 5, 5), skfuzzy.trimf(X, [0, 5, 5])),
        ("trapezoid", (1, 2, 6, 9), skfuzzy.trapmf(X, [1, 2, 6, 9])),
        ("trapezoid", (2, 2, 6, 6), skfuzzy.trapmf(X, [2, 2, 6, 6])),
        ("rises", (2, 7), skfuzzy.trapmf(X, [2, 7, 99, 99])),
        ("falls", (2, 7), skfuzzy.trapmf(X, [-99, -99, 2, 7])),
        ("gaussian", (4, 1.5), skfuzzy.gaussmf(X, 4, 1.5)),
        ("points", (0, 0.2, 3, 1, 8, 0.5), skfuzzy.interp_membership([0, 3, 8], [0.2, 1, 0.5], X, False)),
        ("singleton", (5,), X == 5),
        ("s_curve", (2, 7), skfuzzy.smf(X, 2, 7)),
        ("z_curve", (2, 7), skfuzzy.zmf(X, 2, 7)),
        ("pi_curve", (1, 3, 4, 9), skfuzzy.pimf(X, 1, 3, 4, 9)),
        ("bell", (4, 2, 3), skfuzzy.gbellmf(X, 2, 3, 4)),
        ("sigmoid", (4, -2), skfuzzy.sigmf(X, 4, -2)),
        ("two_gaussians", (3, 1, 6, 2), skfuzzy.gauss2mf(X, 3, 1, 6, 2)),
        ("sigmoid_product", (3, 2, 8, -1), skfuzzy.psigmf(X, 3, 2, 8, -1)),
        ("sigmoid_difference", (3, 2, 8, 2), skfuzzy.dsigmf(X, 3, 2, 8, 2)),
    ],
)
def test_shapes_agree_with_scikit_fuzzy(shape, parameters, expected):
    np.testing.assert_allclose(membership(Term("t", shape, parameters), X), expected, atol=1e-12)


def test_an_unknown_value_has_no_degree_even_on_a_vertical_edge():
    np.testing.assert_array_equal(
        membership(Term("t", "singleton", (5,)), np.array([5, np.nan, 6])), [1, np.nan, 0]
    )
