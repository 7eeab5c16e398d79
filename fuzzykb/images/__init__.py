"""Images as tables of features. Only some of these modules need the extra `fuzzykb[images]`."""

from importlib.util import find_spec

from fuzzykb.errors import FileError, SetupError

_EXTRA = ("torch", "safetensors", "huggingface_hub", "PIL", "pydicom", "platformdirs")


def has_extra() -> bool:
    return all(map(find_spec, _EXTRA))


def require_extra() -> None:
    if not has_extra():
        raise SetupError("images need the extra fuzzykb[images]. In its clone, run: pip install '.[images]'")


class UnreadableImage(FileError):
    """The message follows the file's name, as in "scan.png is blank"."""
