"""The network's weights: numbers only, and only the file whose hash is known."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from fuzzykb.errors import FileError, SetupError
from fuzzykb.files import read_bytes
from fuzzykb.images.source import NETWORK, REVISION, WEIGHTS_FILE, WEIGHTS_SHA256

FOLDER_VARIABLE = "FUZZYKB_WEIGHTS"


def read_weights(tell: Callable[[str], object]) -> bytes:
    folder = os.environ.get(FOLDER_VARIABLE)
    path = Path(folder, WEIGHTS_FILE) if folder else _from_hub(tell)
    data = read_bytes(path)
    if hashlib.sha256(data).hexdigest() != WEIGHTS_SHA256:
        raise FileError(
            f"{path} is not the weights of {NETWORK} at revision {REVISION}. Delete it and fetch it again.",
            file=path,
        )
    return data


def _from_hub(tell: Callable[[str], object]) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read when the library is imported
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    kept = try_to_load_from_cache(NETWORK, WEIGHTS_FILE, revision=REVISION)
    if isinstance(kept, str):
        return Path(kept)
    tell(f"Downloading the weights of {NETWORK} (81 MB) from Hugging Face, once. No image is sent.")
    try:
        return Path(str(hf_hub_download(NETWORK, WEIGHTS_FILE, revision=REVISION, token=False)))
    except Exception as error:  # the hub's errors and those of its HTTP client share no base
        raise SetupError(
            f"cannot download the weights of {NETWORK} ({type(error).__name__}). Without a connection, put "
            f"its {WEIGHTS_FILE} in a folder, and name the folder in {FOLDER_VARIABLE}."
        ) from None
