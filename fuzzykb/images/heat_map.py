"""The picture that goes with an explanation."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuzzykb.engine import Outcome
from fuzzykb.errors import RulesError
from fuzzykb.images import UnreadableImage
from fuzzykb.images.decoding import decode, network_pixels, read_file
from fuzzykb.images.drawing import draw
from fuzzykb.images.extraction import load_network
from fuzzykb.images.regions import region_support
from fuzzykb.images.source import PLACES, feature_names
from fuzzykb.model import RuleBase
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import name_key, show
from fuzzykb.tables.image_columns import FILE

_CAUTION = "It shows what the rules reacted to, on a 7 x 7 grid. It is not the outline of a finding."


def heat_map(model: RuleBase, patient: pd.DataFrame, outcome: Outcome, folder: Path) -> bytes:
    """A PNG for one row of a table of features, whose `file` lies in `folder`."""
    result, name = outcome.result(0), outcome.output.name
    if not result.status.answered:
        raise RulesError(f"there is no answer to draw: the status is {result.status.word}.")
    path = folder / str(patient[FILE].iloc[0])
    try:
        scan = decode(read_file(path))
    except UnreadableImage as problem:
        raise RulesError(f"{path} {problem}.", file=path) from None
    grids = _feature_grids(network_pixels(scan))
    used = {name_key(variable.name) for variable in model.inputs}
    regions = {
        feature: grid
        for kind, place in PLACES.items()
        for feature, grid in zip(feature_names(kind), grids[place], strict=True)
        if feature in used
    }
    if not regions:
        raise RulesError("these rules read none of the network's features, so there is no heat map.")
    listed = patient[list(regions)].to_numpy(float)[0]
    if not np.allclose([grid.mean() for grid in regions.values()], listed, rtol=0.01, atol=1e-4):
        raise RulesError(f"{path} is not the image that this row's features came from.", file=path)
    support = region_support(model, patient, regions, int(outcome.answer[0]))
    if result.word is None:
        title, effect = f"{name} is {result.value:.4g}.", "raise it"
    else:
        title, effect = f"{name} is {show(result.word)}.", "speak for this answer"
    legend = f"Coloured regions {effect}, yellow ones most." if support.any() else "No region stands out."
    return draw(scan, support, [f"{title} {legend}", _CAUTION])


def _feature_grids(pixels: NDArray[np.uint8]) -> Floats:
    """By (feature, row, column). Each grid's mean is the image's feature."""
    network = load_network(lambda message: None)
    # The network's padding lights up the corners of any image, so what it does to a blank one is taken off.
    blank = network.regions(np.full_like(pixels, np.median(pixels))).astype(float)
    return np.asarray(np.moveaxis(network.regions(pixels) - (blank - blank.mean(axis=(0, 1))), -1, 0))
