import pytest
from PIL import PpmImagePlugin as pillow

from tests.suite.planting import finds, plant

netpbmfile = pytest.importorskip("netpbmfile")

File, Plain, Netpbm = pillow.PpmImageFile, pillow.PpmPlainDecoder, netpbmfile.NetpbmFile
READ = "a file is read as specified"

FAULTS = [
    ("boundary_grammar", READ, pillow.PpmDecoder.decode, "maxval < 256", "maxval <= 256"),
    ("valid_file", READ, File._open, "maxval > 255", "maxval > 256"),
    ("valid_file", READ, File._read_token, "len(token) > 10", "len(token) > 9"),
    ("valid_file", READ, File._read_token, 'b"\\r\\n"', 'b"\\n"'),
    ("valid_file", READ, pillow.PpmDecoder.decode, "round(", "int("),
    ("valid_file", READ, Netpbm.__init__, "self.maxval < 256", "self.maxval <= 256"),
    ("past_limit", READ, Plain._decode_blocks, "value > maxval", "value > maxval + 1"),
    ("past_limit", READ, File._open, "< 65536", "<= 65536"),
    ("damaged_field", READ, Plain._decode_bitonal, "(48, 49)", "range(48, 58)"),
    ("foreign_number", READ, Plain._decode_blocks, "int(token)", "int(token, 0)"),
    ("truncated", READ, pillow.PpmDecoder.decode, "bytes(data)", "bytes(data).ljust(dest_length)"),
    ("long_header", READ, Netpbm.__init__, "read(4096)", "read(4095)"),
    ("raster_comments", READ, Plain._find_comment_end, "min(a, b) if", "a if"),
    (
        "block_boundary",
        "the end of a block changes nothing",
        Plain._ignore_comments,
        "spans = True",
        "spans = False",
    ),
    ("related_format", "a related format gives its samples", File._open, "scale < 0", "scale > 0"),
    ("pillow_refuses", "a scale is finite and not zero", File._open, "scale == 0.0", "False"),
    (
        "pillow_refuses",
        "a mode that no format holds is refused",
        pillow._save,
        "raise OSError(msg)",
        "return",
    ),
    ("pillow_writes", "a saved file holds the picture", pillow._save, '"I;16B"', '"I;16"'),
    ("netpbmfile_writes", "a written file holds the array", Netpbm.fromdata, "> info.max", "> info.max + 1"),
    ("netpbmfile_writes", "an array that fits is written", Netpbm.fromdata, "> info.max", ">= info.max"),
    (
        "netpbmfile_converts",
        "converting keeps the image",
        Netpbm.asarray,
        "numpy.copy(data)",
        "data",
    ),
]


@pytest.mark.parametrize(("pattern", "invariant", "function", "old", "new"), FAULTS)
def test_a_planted_fault_is_found(monkeypatch, pattern, invariant, function, old, new):
    plant(monkeypatch, function, old, new)
    assert finds("ppm", invariant, pattern, runs=2000)


def test_a_shifted_pixel_limit_is_found(monkeypatch):
    plant(monkeypatch, pillow.Image._decompression_bomb_check, "pixels > 2", "pixels >= 2")
    assert finds("ppm", "the pixel limit is exact", "huge_size")


WRITTEN = "a written file holds the array"
# Each fault changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    ("valid_file", READ, Netpbm.__init__, "raise ValueError(msg) from exc", "raise OSError(msg)"),
    ("valid_file", READ, Netpbm._read_data, "i.isdigit()", "i.isdigit() and (len(i) < 2 or not bilevel)"),
    ("valid_file", READ, Netpbm._read_pnm_header, "'ignore')", "'ignore')[:: 2 - regroups[0].isascii()]"),
    ("several_images", READ, Netpbm._read_data, "rawdata[:size]", "rawdata[:size].replace(b'\\nP', b'\\nQ')"),
    ("valid_file", READ, File._open, "raise SyntaxError", "raise OSError"),
    ("valid_file", READ, Plain._decode_bitonal, "raise ValueError", "raise OSError"),
    ("foreign_number", READ, Plain._decode_blocks, "int(token)", "int(token) // (1 + token.count(b'_'))"),
    (
        "related_format",
        "a related format gives its samples",
        Netpbm._read_pf_header,
        "offset = len(regroups[0])",
        "offset = len(regroups[0]) - regroups[0][-2:].isspace()",
    ),
    (
        "block_boundary",
        "the end of a block changes nothing",
        Plain._ignore_comments,
        "block = block[comment_end + 1 :]",
        "block = b'x' if comment_end > 1 and block[0] in b'\\r\\n' else block[comment_end + 1 :]",
    ),
    (
        "netpbmfile_writes",
        "an array that fits is written",
        Netpbm.fromdata,
        "numpy.max(numpy.abs(data))",
        "numpy.max(numpy.abs(data)) if numpy.abs(data).min() >= 0 else 1 << 32",
    ),
    ("netpbmfile_writes", WRITTEN, Netpbm.fromdata, "data.astype('bool', copy=False)", "data == 1"),
    ("netpbmfile_writes", WRITTEN, Netpbm._header, "comment[:66]", "comment[:66].replace('\\r', '\\r9')"),
    (
        "netpbmfile_writes",
        WRITTEN,
        Netpbm.fromdata,
        "data.astype(dtype, copy=False)",
        "(data >> (magicnumber == 'PG' and data.dtype == 'u2' and maxval > 255)).astype(dtype)",
    ),
]


@pytest.mark.parametrize(("pattern", "invariant", "function", "old", "new"), BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_answer(monkeypatch, pattern, invariant, function, old, new):
    plant(monkeypatch, function, old, new)
    assert finds("ppm", invariant, pattern, runs=2000)
