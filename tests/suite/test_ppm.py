import pytest
from PIL import PpmImagePlugin as pillow

from tests.suite.planting import Fault, finds

netpbmfile = pytest.importorskip("netpbmfile")

File, Plain, Netpbm = pillow.PpmImageFile, pillow.PpmPlainDecoder, netpbmfile.NetpbmFile
READ = "a file is read as specified"

FAULTS = [
    Fault(pillow.PpmDecoder.decode, "maxval < 256", "maxval <= 256", READ, "boundary_grammar"),
    Fault(File._open, "maxval > 255", "maxval > 256", READ, "valid_file"),
    Fault(File._read_token, "len(token) > 10", "len(token) > 9", READ, "valid_file"),
    Fault(File._read_token, 'b"\\r\\n"', 'b"\\n"', READ, "valid_file"),
    Fault(pillow.PpmDecoder.decode, "round(", "int(", READ, "valid_file"),
    Fault(Netpbm.__init__, "self.maxval < 256", "self.maxval <= 256", READ, "valid_file"),
    Fault(Plain._decode_blocks, "value > maxval", "value > maxval + 1", READ, "past_limit"),
    Fault(File._open, "< 65536", "<= 65536", READ, "past_limit"),
    Fault(Plain._decode_bitonal, "(48, 49)", "range(48, 58)", READ, "damaged_field"),
    Fault(Plain._decode_blocks, "int(token)", "int(token, 0)", READ, "foreign_number"),
    Fault(pillow.PpmDecoder.decode, "bytes(data)", "bytes(data).ljust(dest_length)", READ, "truncated"),
    Fault(Netpbm.__init__, "read(4096)", "read(4095)", READ, "long_header"),
    Fault(Plain._find_comment_end, "min(a, b) if", "a if", READ, "raster_comments"),
    Fault(
        Plain._ignore_comments,
        "spans = True",
        "spans = False",
        "the end of a block changes nothing",
        "block_boundary",
    ),
    Fault(File._open, "scale < 0", "scale > 0", "a related format gives its samples", "related_format"),
    Fault(File._open, "scale == 0.0", "False", "a scale is finite and not zero", "pillow_refuses"),
    Fault(
        pillow._save,
        "raise OSError(msg)",
        "return",
        "a mode that no format holds is refused",
        "pillow_refuses",
    ),
    Fault(pillow._save, '"I;16B"', '"I;16"', "a saved file holds the picture", "pillow_writes"),
    Fault(
        Netpbm.fromdata, "> info.max", "> info.max + 1", "a written file holds the array", "netpbmfile_writes"
    ),
    Fault(Netpbm.fromdata, "> info.max", ">= info.max", "an array that fits is written", "netpbmfile_writes"),
    Fault(Netpbm.asarray, "numpy.copy(data)", "data", "converting keeps the image", "netpbmfile_converts"),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "ppm", runs=2000)


def test_a_shifted_pixel_limit_is_found(monkeypatch):
    Fault(pillow.Image._decompression_bomb_check, "pixels > 2", "pixels >= 2").plant(monkeypatch)
    assert finds("ppm", "the pixel limit is exact", "huge_size")


WRITTEN = "a written file holds the array"
# Each fault changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(Netpbm.__init__, "raise ValueError(msg) from exc", "raise OSError(msg)", READ, "valid_file"),
    Fault(
        Netpbm._read_data, "i.isdigit()", "i.isdigit() and (len(i) < 2 or not bilevel)", READ, "valid_file"
    ),
    Fault(
        Netpbm._read_pnm_header, "'ignore')", "'ignore')[:: 2 - regroups[0].isascii()]", READ, "valid_file"
    ),
    Fault(
        Netpbm._read_data,
        "rawdata[:size]",
        "rawdata[:size].replace(b'\\nP', b'\\nQ')",
        READ,
        "several_images",
    ),
    Fault(File._open, "raise SyntaxError", "raise OSError", READ, "valid_file"),
    Fault(Plain._decode_bitonal, "raise ValueError", "raise OSError", READ, "valid_file"),
    Fault(
        Plain._decode_blocks, "int(token)", "int(token) // (1 + token.count(b'_'))", READ, "foreign_number"
    ),
    Fault(
        Netpbm._read_pf_header,
        "offset = len(regroups[0])",
        "offset = len(regroups[0]) - regroups[0][-2:].isspace()",
        "a related format gives its samples",
        "related_format",
    ),
    Fault(
        Plain._ignore_comments,
        "block = block[comment_end + 1 :]",
        "block = b'x' if comment_end > 1 and block[0] in b'\\r\\n' else block[comment_end + 1 :]",
        "the end of a block changes nothing",
        "block_boundary",
    ),
    Fault(
        Netpbm.fromdata,
        "numpy.max(numpy.abs(data))",
        "numpy.max(numpy.abs(data)) if numpy.abs(data).min() >= 0 else 1 << 32",
        "an array that fits is written",
        "netpbmfile_writes",
    ),
    Fault(Netpbm.fromdata, "data.astype('bool', copy=False)", "data == 1", WRITTEN, "netpbmfile_writes"),
    Fault(
        Netpbm._header, "comment[:66]", "comment[:66].replace('\\r', '\\r9')", WRITTEN, "netpbmfile_writes"
    ),
    Fault(
        Netpbm.fromdata,
        "data.astype(dtype, copy=False)",
        "(data >> (magicnumber == 'PG' and data.dtype == 'u2' and maxval > 255)).astype(dtype)",
        WRITTEN,
        "netpbmfile_writes",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "ppm", runs=2000)
