"""Accuracy on the two public image sets, and the speed of feature extraction beside plain timm.

    python benchmarks/images.py [accuracy] [speed]

It needs the extra `images`, and timm for `speed`.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from anchors import DATA, cpu_seconds, print_heading, print_row

import fuzzykb
from fuzzykb.images.decoding import decode, network_pixels, read_file
from fuzzykb.images.extraction import load_network
from fuzzykb.images.source import NETWORK, POOLED, REVISION

# The target for 5-fold accuracy, and the classes in the order of their codes 1, 2, 3.
SETS = {
    "brain-mri": (0.90, ["no_tumor", "tumor"]),
    "chest-xray": (0.82, ["normal", "pneumonia", "covid19"]),
}
METHODS = ["anfis", "anfis-ga"]
TIMED_IMAGES, REPEATS = 48, 3


def accuracy() -> None:
    """The paper's R-squared and RMSE come from a second model, fitted as its own is to class codes."""
    print_heading(
        "set",
        "method",
        "target",
        "accuracy",
        "95% interval",
        "answered",
        "inputs",
        "rules",
        "R2",
        "RMSE",
        "s",
    )
    for name, (target, classes) in SETS.items():
        frame = fuzzykb.read_table(DATA / "images" / name)
        coded = frame.assign(label=frame["label"].map(classes.index) + 1)
        options: dict[str, Any] = {"method": METHODS, "select": "woa", "folds": 5, "jobs": 1}
        by_class = fuzzykb.evaluate(frame, "label", **options).results
        by_code = fuzzykb.evaluate(coded, "label", numeric="label", **options).results
        for plain, by_codes in zip(by_class, by_code, strict=True):
            found, fitted = ({**own, **own.get("with_guesses", {})} for own in (plain, by_codes))
            interval = "{:.3f} to {:.3f}".format(*found["intervals"]["accuracy"])
            sizes = (f"{found[size]:.4g}" if found[size] else "" for size in ("inputs", "rules"))
            print_row(
                name, found["method"], target, found["accuracy"], interval, plain["answered"], *sizes,
                fitted["r_squared"], fitted["rmse"], f"{found['seconds']:.1f}",
            )  # fmt: skip


def speed() -> None:
    """From files to pooled features, on one thread. Each route's best of a few turns, taken in rotation."""
    import timm
    import torch

    torch.set_num_threads(1)
    paths = sorted((DATA / "images").glob("*/*/*.jpg"))
    paths = paths[:: len(paths) // TIMED_IMAGES][:TIMED_IMAGES]
    ours = load_network(print)
    model = timm.create_model(f"hf-hub:{NETWORK}@{REVISION}", pretrained=True, num_classes=0).eval()
    whole = {**timm.data.resolve_model_data_config(model), "crop_pct": 1.0, "crop_mode": "squash"}
    prepare = timm.data.create_transform(**whole)

    def by_timm(batch: list[Path]) -> Any:
        with torch.inference_mode():
            return model(
                torch.stack([prepare(decode(read_file(path)).convert("RGB")) for path in batch])
            ).numpy()

    def by_us(batch: list[Path]) -> Any:
        return ours.features([network_pixels(decode(read_file(path))) for path in batch])[:, :POOLED]

    routes: dict[tuple[str, int], Callable[[list[Path]], Any]] = {
        **{("timm", size): by_timm for size in (1, 4, 16, 48)},
        ("fuzzykb", ours.batch_size): by_us,
    }
    rates = dict.fromkeys(routes, 0.0)
    for _ in range(REPEATS):
        for (name, size), route in routes.items():
            batches = [paths[at : at + size] for at in range(0, len(paths), size)]
            rates[name, size] = max(rates[name, size], size / cpu_seconds(route, batches))
    print_heading("route", "batch", "images a CPU second")
    for key, rate in rates.items():
        print_row(*key, f"{rate:.1f}")
    theirs = by_timm(paths)
    gaps = np.abs(by_us(paths) - theirs).max(axis=0)
    print(
        f"\nLargest difference: {gaps.max():.1e}, and {np.max(gaps / theirs.std(axis=0).clip(1e-9)):.1e} SD."
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["accuracy", "speed"]:
        {"accuracy": accuracy, "speed": speed}[part]()
