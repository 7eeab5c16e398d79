"""The exact centroids, against a fine grid, for many terms that overlap, coincide and have vertical edges."""

import numpy as np
import pandas as pd
import pytest

from fuzzykb import KnowledgeBase

# Each term's corners as (value, degree). The range is 100 to 110, so that the last one is cut off.
TERMS = {
    "triangle(100, 104, 109)": [(100, 0), (104, 1), (109, 0)],
    "trapezoid(100, 104, 104, 109)": [(100, 0), (104, 1), (109, 0)],
    "trapezoid(102, 102, 106, 106)": [(102, 0), (102, 1), (106, 1), (106, 0)],
    "falls(101, 108)": [(101, 1), (108, 0)],
    "points((101, 0.3), (105, 0.1), (107, 0.8))": [(101, 0.3), (105, 0.1), (107, 0.8)],
    "triangle(103, 110, 115)": [(103, 0), (110, 1), (115, 0)],
}


@pytest.mark.parametrize(
    ("implication", "aggregation"), [("minimum", "maximum"), ("product", "maximum"), ("product", "sum")]
)
def test_a_centroid_is_that_of_a_fine_grid(implication, aggregation):
    steps = f"using {implication} for implication using {aggregation} for aggregation"
    lines = [
        f"output y range 100 to 110 by mamdani {steps}",
        *(f"term t{at} = {t}" for at, t in enumerate(TERMS)),
    ]
    for at in range(len(TERMS)):
        lines += [f"input x{at} term on = rises(0, 1)", f"rule r{at}: if x{at} is on then y is t{at}"]
    rng, kb = np.random.default_rng(0), KnowledgeBase("\n".join(lines))
    levels = rng.choice([0, 0, 0.25, 0.5, 1, *rng.random(3)], (40, len(TERMS)))
    levels = levels[levels.any(axis=1)]
    values = np.linspace(100, 110, 20_001)[1::2]
    degrees = np.array([np.interp(values, *zip(*corners, strict=True)) for corners in TERMS.values()])
    layers = {"minimum": np.minimum, "product": np.multiply}[implication](levels[..., None], degrees)
    merged = layers.sum(axis=1) if aggregation == "sum" else layers.max(axis=1)
    patients = pd.DataFrame(levels).add_prefix("x")
    found = kb.predict(patients)["y"].tolist()
    assert found == pytest.approx(merged @ values / merged.sum(axis=1), abs=2e-7, rel=0)
    assert [kb.predict_one(patient)["y"] for patient in patients.to_dict("records")] == found
