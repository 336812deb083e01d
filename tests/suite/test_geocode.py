import h3
import pytest
from h3.api import basic_int
from openlocationcode import openlocationcode as olc

from fuzz_atheris.support.geocode import hexagons, pluscodes
from tests.suite.planting import Fault, finds

FAULTS = [
    Fault(
        basic_int.cell_to_center_child,
        "return p",
        "return h",
        "a family follows the digits",
        "h3_integer_api",
    ),
    Fault(h3.average_hexagon_area, "return ", "return 1.001 * ", "the grid's figures add up", "h3_census"),
    Fault(
        olc.normalizeLongitude, "longitude >= 180", "longitude > 180", "a point has its code", "olc_encode"
    ),
    Fault(olc.encode, "latitude == 90", "False", "a point has its code", "olc_encode"),
    Fault(olc.decode, "lat + latPrecision", "lat", "a code's area contains its point", "olc_encode"),
    Fault(
        olc.encode, "codeLength < 2", "codeLength < 0", "just the illegal lengths are refused", "olc_encode"
    ),
    Fault(
        olc.decode, "colpv //= GRID_COLUMNS_", "colpv //= GRID_ROWS_", "a code has its area", "olc_round_trip"
    ),
    Fault(
        olc.encode, "codeLength + 1", "codeLength", "a code's centre encodes to the code", "olc_round_trip"
    ),
    Fault(olc.shorten, "(i + 1) * 2:", "i * 2 + 1:", "a shortened code is valid", "olc_shorten"),
    Fault(olc.shorten, "* 0.3", "* 0.4", "shortening keeps its margin", "olc_shorten"),
    Fault(
        olc.recoverNearest, "resolution / 2.0", "resolution / 9", "recovery undoes shortening", "olc_shorten"
    ),
    Fault(olc.recoverNearest, "<= LATITUDE_MAX_", "<= 999", "recovery gives the nearest code", "olc_recover"),
    Fault(olc.isValid, "len(pads) % 2 == 1", "False", "validity is as specified", "olc_damaged_code"),
    Fault(olc.shorten, "!= -1", "== 0", "just the invalid codes are refused", "olc_damaged_code"),
]
# h3's core is C, so its faults are planted in the results of its functions.
WRONG_RESULTS = [
    ("h3_contains", "a point's cell is valid", "latlng_to_cell", lambda name: name[:-1] + "7"),
    ("h3_contains", "a cell contains its point", "latlng_to_cell", lambda name: h3.grid_ring(name)[0]),
    ("h3_contains", "a cell contains its centre", "cell_to_latlng", lambda at: (at[0], at[1] + 1e-3)),
    ("h3_illegal_point", "just the illegal points are refused", "latlng_to_cell", lambda name: "0"),
    ("h3_index", "a cell is valid as its bits say", "is_valid_cell", lambda valid: True),
    ("h3_index", "a cell's parts are its bits", "is_pentagon", lambda answer: False),
    ("h3_census", "the grid's figures add up", "get_num_cells", lambda count: count - 2),
    ("h3_family", "a family follows the digits", "cell_to_children", lambda cells: cells[:6]),
    ("h3_compact", "compacting joins complete families", "compact_cells", lambda cells: cells[1:]),
    ("h3_compact", "uncompacting undoes it", "uncompact_cells", lambda cells: cells[1:]),
    ("h3_grid", "rings and disks match a search", "grid_ring", lambda cells: cells[1:]),
    ("h3_grid", "neighbours are one step apart", "are_neighbor_cells", lambda answer: True),
    ("h3_grid", "distance matches a search", "grid_distance", lambda steps: min(steps, 2)),
    ("h3_grid", "a path joins its ends by neighbours", "grid_path_cells", lambda cells: cells[::-1]),
    ("h3_grid", "local coordinates round-trip", "cell_to_local_ij", lambda ij: (ij[0] + 1, ij[1])),
    ("h3_edges", "edges lead to the neighbours", "directed_edge_to_cells", lambda ends: ends[::-1]),
    ("h3_edges", "edges and corners round-trip", "is_valid_vertex", lambda valid: True),
    ("h3_edges", "an edge runs between two shared corners", "vertex_to_latlng", lambda at: at[::-1]),
    ("h3_measures", "a measure matches the geometry", "cell_area", lambda area: area * 1.0001),
    ("h3_outline", "an outline holds just its cells", "polygon_to_cells", lambda cells: cells[1:]),
]
LENIENT = [
    ("h3_index", "just the invalid cells are refused", "get_resolution"),
    ("h3_family", "a relative that cannot exist is refused", "child_pos_to_cell"),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_openlocationcode_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "geocode", runs=1000)


def test_another_default_length_is_found(monkeypatch):
    monkeypatch.setattr(olc.encode, "__defaults__", (11,))
    assert finds("geocode", "the default length is 10", "olc_encode")


@pytest.mark.parametrize(("pattern", "invariant", "name", "spoil"), WRONG_RESULTS)
def test_a_wrong_result_of_h3_is_found(monkeypatch, pattern, invariant, name, spoil):
    right = getattr(h3, name)
    monkeypatch.setattr(h3, name, lambda *args, **options: spoil(right(*args, **options)))
    assert finds("geocode", invariant, pattern)


@pytest.mark.parametrize(("pattern", "invariant", "name"), LENIENT)
def test_a_missing_refusal_of_h3_is_found(monkeypatch, pattern, invariant, name):
    monkeypatch.setattr(h3, name, lambda *args: 0)
    assert finds("geocode", invariant, pattern, runs=1000)


def test_the_model_of_plus_codes_gives_the_specifications_example():
    assert pluscodes.encodings((47.365562, 8.524813), 10) == {"8FVC9G8F+6W"}
    assert pluscodes.decode("8FVC9G8F+6W").centre == pytest.approx((47.365562, 8.524813), abs=1e-6)
    assert pluscodes.recoveries("8F+6W", (47.373313, 8.537562)) == {"8FVC9G8F+6W"}


def test_the_model_of_h3_has_the_documented_number_of_cells():
    bases = [hexagons.Cell(base, ()) for base in range(hexagons.BASE_CELLS)]
    assert [sum(len(base.children(depth)) for base in bases) for depth in (1, 2)] == [842, 5882]


# Each fault changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        olc.encode,
        "code = ''",
        "code = ''; longitude *= latitude + 90 < 180",
        "a point has its code",
        "olc_encode",
    ),
    Fault(olc.decode, "str(code))", "str(code)[1:])", "recovery gives the nearest code", "olc_recover"),
    Fault(
        olc.isShort,
        "sep >= 0 and",
        "'0' in code and code[7] != '0' or",
        "validity is as specified",
        "olc_damaged_code",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "geocode", runs=2000)
