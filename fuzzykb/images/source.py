"""The one network that features come from, and the words that name it in tables and rule files."""

from fuzzykb.errors import OptionError
from fuzzykb.tables.image_columns import FEATURE_PREFIXES

NETWORK = "timm/densenet201.tv_in1k"
REVISION = "8d2e0f14ef7363343a1a15d6535db01e161ab3a9"
WEIGHTS_FILE = "model.safetensors"
WEIGHTS_SHA256 = "0f5db56213cd09ba5b4c53ddcdab0ae1c9a11bbd8fc07f0da71b0c099b2fd971"
SIDE = 224
# Raise the number with any change to the pixels that the network sees. Older rule files are then refused.
PREPROCESSING = f"preprocessing 1 (whole image, {SIDE} x {SIDE} bicubic, ImageNet scaling)"
POOLED, OUTPUTS = 1920, 1000
# Where each kind stands among all that the network gives for an image.
PLACES = {"pooled": slice(0, POOLED), "outputs": slice(POOLED, POOLED + OUTPUTS)}


def description(kind: str) -> str:
    if kind not in PLACES:
        raise OptionError(f'features must be "pooled" or "outputs", not {kind!r}.')
    return f"{NETWORK} revision {REVISION[:12]}, {kind}, {PREPROCESSING}"


def feature_names(kind: str) -> list[str]:
    """Numbered from 0, as the network's channels are."""
    return [f"{FEATURE_PREFIXES[kind]}{at}" for at in range(PLACES[kind].stop - PLACES[kind].start)]
