"""Each format gives the shades that a viewer would show, worked out by hand."""

import hashlib
import struct
import zlib

import numpy as np
import pytest
from scans import Image, pydicom, save, save_dicom, scan

from fuzzykb.images import UnreadableImage, decoding
from fuzzykb.images.cache import key_of
from fuzzykb.images.decoding import decode, network_pixels, read_file
from fuzzykb.images.source import PREPROCESSING, WEIGHTS_SHA256

RAMP = np.array([[0, 51], [102, 255]], np.uint8)


def shades(path):
    return np.asarray(decode(read_file(path))).tolist()


def png(width, height, depth, colour_type, rows=b""):
    """Written by hand, for kinds that Pillow doesn't write."""
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("step", [1, 16, 257])
def test_deep_grey_is_stretched_and_not_clipped(tmp_path, name, step):
    assert shades(save(tmp_path / name, RAMP.astype(np.uint16) * step)) == RAMP.tolist()


def test_twelve_bits_in_a_16_bit_colour_png_are_not_left_dark():
    row = b"\0" + np.repeat([0, 0x0500, 0x0F00], 3).astype(">u2").tobytes()
    assert np.asarray(decode(png(3, 1, 16, 2, row)))[0, :, 0].tolist() == [0, 85, 255]


def test_float_tiff(tmp_path):
    assert shades(save(tmp_path / "a.tif", RAMP.astype(np.float32) / 255 - 3)) == RAMP.tolist()


def test_a_deep_tiff_whose_zero_is_white_is_inverted(tmp_path):
    data = save(tmp_path / "a.tif", RAMP.astype(np.uint16) * 257).read_bytes()
    black_is_zero, white_is_zero = (struct.pack("<HHIH", 262, 3, 1, value) for value in (1, 0))
    assert np.asarray(decode(data.replace(black_is_zero, white_is_zero))).tolist() == (255 - RAMP).tolist()


def test_what_is_transparent_is_black(tmp_path):
    pixels = np.array([[[200, 100, 50, 255], [255, 255, 255, 0], [255, 255, 255, 51]]], np.uint8)
    assert shades(save(tmp_path / "a.png", pixels)) == [[[200, 100, 50], [0, 0, 0], [51, 51, 51]]]


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
def test_exif_rotation_is_honoured(tmp_path, name):
    upright, exif = scan(0)[:80], Image.Exif()
    exif[274] = 6  # turn a quarter clockwise to view
    found = shades(save(tmp_path / name, np.rot90(upright), exif=exif))
    np.testing.assert_allclose(found, upright, atol=6)


def test_the_whole_image_is_squeezed_into_three_equal_channels():
    pixels = np.zeros((50, 400), np.uint8)
    pixels[:, :20] = 255
    found = network_pixels(Image.fromarray(pixels))
    assert found.shape == (224, 224, 3)
    assert (found[:, :9] == 255).all() and not found[:, 14:].any()


@pytest.mark.parametrize(
    ("shown_as", "expected"), [("MONOCHROME2", [0, 51, 153, 204]), ("MONOCHROME1", [255, 204, 102, 51])]
)
def test_dicom_rescale_window_and_inversion(tmp_path, shown_as, expected):
    # 2 x stored - 1000 gives -1000, -80, 80 and 160, in a window from -160 to 240 whose top none reaches.
    stored = np.array([[0, 460, 540, 580]], np.uint16)
    fields = {
        "RescaleSlope": 2,
        "RescaleIntercept": -1000,
        "WindowCenter": [40.5, 9],
        "WindowWidth": [401, 9],
    }
    assert shades(save_dicom(tmp_path / "IM1", stored, shown_as, **fields)) == [expected]


def test_dicom_lookup_table(tmp_path):
    table = pydicom.Dataset()
    table.add_new("LUTDescriptor", "US", [4, 10, 16])
    table.add_new("LUTData", "US", [0, 200, 400, 1000])
    path = save_dicom(tmp_path / "a.dcm", np.array([[3, 11, 12]], np.uint16), VOILUTSequence=[table])
    assert shades(path) == [[0, 51, 102]]


def item(**fields):
    made = pydicom.Dataset()
    made.update(fields)
    return made


@pytest.mark.parametrize(
    ("entries", "depth", "expected"),
    [
        (np.arange(256, dtype="<u2") * 257, 16, [0, 51, 255, 255]),
        (np.arange(256, dtype="<u2")[::-1], 16, [255, 204, 0, 0]),
        ((np.arange(1024) // 4).astype("u1"), 8, [0, 12, 63, 250]),
    ],
)
def test_dicom_lookup_tables_from_zero(tmp_path, entries, depth, expected):
    table = pydicom.Dataset()
    table.add_new("LUTDescriptor", "US", [len(entries), 0, depth])
    table.add_new("LUTData", "OW", entries.tobytes())
    stored = np.array([[0, 51, 255, 1000]], np.uint16)
    assert shades(save_dicom(tmp_path / "a.dcm", stored, VOILUTSequence=[table])) == [expected]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"PixelPaddingValue": -2000, "PixelPaddingRangeLimit": -1990}, [0, 0, 0, 51, 255]),
        ({"PixelPaddingValue": 100}, [0, 1, 252, 0, 255]),
        (
            {"PixelPaddingValue": -1990, "PixelPaddingRangeLimit": -2000, "shown_as": "MONOCHROME1"},
            [0, 0, 255, 204, 0],
        ),
    ],
)
def test_dicom_padding_is_black_and_stretches_nothing(tmp_path, fields, expected):
    stored = np.array([[-2000, -1990, 95, 100, 120]], np.int16)
    assert shades(save_dicom(tmp_path / "a.dcm", stored, **fields)) == [expected]


@pytest.mark.parametrize("groups", ["SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"])
def test_an_enhanced_dicom_keeps_its_window_in_groups(tmp_path, groups):
    group = item(
        PixelValueTransformationSequence=[item(RescaleSlope=2, RescaleIntercept=-1000)],
        FrameVOILUTSequence=[item(WindowCenter=40.5, WindowWidth=401)],
    )
    stored = np.array([[0, 460, 540, 580]], np.uint16)
    assert shades(save_dicom(tmp_path / "a.dcm", stored, **{groups: [group]})) == [[0, 51, 153, 204]]


def test_features_that_version_0_1_kept_are_reused_except_for_dicom(tmp_path):
    for path, reused in (
        (save(tmp_path / "a.png", RAMP), True),
        (save_dicom(tmp_path / "a.dcm", RAMP), False),
    ):
        earlier = hashlib.sha256(f"{WEIGHTS_SHA256} {PREPROCESSING}".encode() + path.read_bytes()).hexdigest()
        assert (key_of(path.read_bytes()) == earlier) == reused


def test_dicom_without_a_window_is_stretched_and_colour_is_kept(tmp_path):
    assert shades(save_dicom(tmp_path / "a.dcm", RAMP.astype(np.int16) * 4 - 500)) == RAMP.tolist()
    colour = np.array([[[10, 20, 30], [200, 100, 50]]], np.uint8)
    assert shades(save_dicom(tmp_path / "b.dcm", colour, "RGB")) == colour.tolist()


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-600])
    return path


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda at: at / "absent.png", "does not exist"),
        (lambda at: cut_short(save(at / "a.jpg", scan(0, (0.5, 0.5)))), "is damaged"),
        (lambda at: cut_short(save_dicom(at / "a.dcm", scan(0))), "is damaged"),
        (lambda at: save(at / "a.png", scan(0), format="GIF"), "not JPEG, PNG"),
        (lambda at: save(at / "a.png", np.full((9, 9, 3), (7, 8, 9), np.uint8)), "is blank"),
        (lambda at: save(at / "a.tif", np.array([[1, np.nan]], np.float32)), "not numbers"),
        (
            lambda at: save(at / "a.tif", RAMP, save_all=True, append_images=[Image.fromarray(RAMP)]),
            "2 frames",
        ),
        (lambda at: save_dicom(at / "a.dcm", np.stack([RAMP] * 3)), "3 frames"),
        (
            lambda at: save_dicom(at / "a.dcm", RAMP, Rows=60_000, Columns=60_000),
            "more than 50,000,000 pixels",
        ),
    ],
)
def test_unreadable_images_say_why(tmp_path, make, problem):
    with pytest.raises(UnreadableImage, match=problem):
        shades(make(tmp_path))


@pytest.mark.parametrize("side", [8000, 100_000])
def test_a_huge_image_is_refused_from_its_header(side):
    with pytest.raises(UnreadableImage, match="more than 50,000,000 pixels"):
        decode(png(side, side, 8, 0))


def test_a_huge_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MOST_BYTES", 10)
    with pytest.raises(UnreadableImage, match="larger than 10 bytes"):
        read_file(save(tmp_path / "a.png", RAMP))
