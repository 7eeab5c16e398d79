"""A DICOM file as a viewer first shows it, by PS3.3 C.11. Nothing but the picture is taken from it."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, dcmread
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut, apply_windowing

from fuzzykb.images import UnreadableImage
from fuzzykb.images.shades import require_one_picture, to_shades

_BEYOND_ANY_WINDOW = np.array([-(2**30), 2**30])
_PADDING = (
    ("PixelPaddingValue", "PixelPaddingRangeLimit"),
    ("FloatPixelPaddingValue", "FloatPixelPaddingRangeLimit"),
    ("DoubleFloatPixelPaddingValue", "DoubleFloatPixelPaddingRangeLimit"),
)


def read_dicom(data: bytes) -> NDArray[np.uint8]:
    scan = dcmread(io.BytesIO(data))
    if "Rows" not in scan:
        raise UnreadableImage("is a DICOM file without a picture")
    require_one_picture(scan.Columns, scan.Rows, int(scan.get("NumberOfFrames") or 1))
    try:
        stored = scan.pixel_array
    except (RuntimeError, NotImplementedError):
        raise UnreadableImage(f"can't be decoded from {scan.file_meta.TransferSyntaxUID.name}") from None
    padding = _padding(stored, scan)
    if padding.all():
        raise UnreadableImage("is blank")
    if padding.any():  # it must have no say in what is black and white
        stored = np.where(padding, stored[~padding].min(), stored)
    values = apply_color_lut(stored, scan) if scan.PhotometricInterpretation == "PALETTE COLOR" else stored
    if values.ndim == 3:
        shades = to_shades(values, np.array([0, 255]) if values.dtype == np.uint8 else None)
    else:
        shades = _grey(values, scan)
    shades[padding] = 0
    return shades


def _padding(stored: NDArray[Any], scan: Dataset) -> NDArray[np.bool_]:
    """The pixels that only fill out the rectangle. They go by their stored values (C.7.5.1.1.2)."""
    for value, limit in _PADDING if stored.ndim == 2 else ():
        if ends := [end for end in (scan.get(value), scan.get(limit)) if end is not None]:
            if stored.dtype.kind == "i":  # scanners often write a negative one as unsigned
                ends = [_signed(end) for end in ends]
            found = (stored >= min(ends)) & (stored <= max(ends))
            return np.asarray(np.isnan(stored) if np.isnan(ends[0]) else found)
    return np.zeros(stored.shape[:2], bool)


def _grey(values: NDArray[Any], scan: Dataset) -> NDArray[np.uint8]:
    _lift_frame_settings(scan)
    if tables := scan.get("ModalityLUTSequence"):
        values = _looked_up(values, tables[0], scan)[0]
    else:
        values = apply_modality_lut(values, scan)
    ends = None
    if tables := scan.get("VOILUTSequence"):
        values, table = _looked_up(values, tables[0], scan)
        ends = np.array([table.min(), table.max()])
    elif None not in (scan.get("WindowCenter"), scan.get("WindowWidth")):
        # Black and white are the window's ends, even where no pixel reaches them.
        with np.errstate(over="ignore"):
            values, ends = apply_windowing(values, scan), apply_windowing(_BEYOND_ANY_WINDOW, scan)
    inverse = scan.PhotometricInterpretation == "MONOCHROME1" or scan.get("PresentationLUTShape") == "INVERSE"
    return to_shades(values, ends, invert=inverse)


def _lift_frame_settings(scan: Dataset) -> None:
    """An enhanced image keeps its rescaling and its window in functional groups (C.7.6.16)."""
    for groups in ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"):
        for group in (scan.get(groups) or [])[:1]:
            for name in ("PixelValueTransformationSequence", "FrameVOILUTSequence"):
                for settings in (group.get(name) or [])[:1]:
                    scan.update(settings)


def _looked_up(values: NDArray[Any], item: Dataset, scan: Dataset) -> tuple[NDArray[Any], NDArray[Any]]:
    """The values through a lookup table, and the table. pydicom's own wraps those that lie past its end."""
    count, first, _ = item.LUTDescriptor
    count, entries = count or 2**16, item.LUTData
    if isinstance(entries, bytes):
        word = "<u2" if scan.file_meta.TransferSyntaxUID.is_little_endian else ">u2"
        entries = np.frombuffer(entries, word if len(entries) >= 2 * count else np.uint8)
    table = np.atleast_1d(entries)[:count]
    first = _signed(first) if values.min() < 0 else first
    return table[(np.rint(values.astype(float)) - first).clip(0, len(table) - 1).astype(np.intp)], table


def _signed(word: int) -> int:
    return word - 2**16 if 2**15 <= word < 2**16 else word
