"""openlocationcode and h3, against exact models of their codes and against geometry on the sphere."""

import math
from itertools import pairwise
from unittest.mock import patch

from fuzz_common import Case, Fuzzer, attempt, instrument, raises

with instrument("openlocationcode", "h3"):
    import h3
    from h3.api import basic_int, memview_int, numpy_int
    from openlocationcode import openlocationcode as olc

from fuzz_atheris.support.geocode import hexagons, pluscodes, points
from fuzz_atheris.support.geocode.hexagons import EARTH_RADIUS_KM, MAX_RESOLUTION, TOLERANCE

fuzzer = Fuzzer("geocode")

UNITS = {"km": EARTH_RADIUS_KM, "m": 1000 * EARTH_RADIUS_KM, "rads": 1}
UNPADDED = tuple(length for length in pluscodes.LENGTHS if length >= 8)


def check_encoding(case: Case, point: points.Point, length: int) -> None:
    code, expected = olc.encode(*point, length), pluscodes.encodings(point, length)
    right = code in expected
    cause = right or pluscodes.overshoots(point, length).get(code, "a wrong code")
    case.observe((point, length), code)
    if case.check(right, "a point has its code", cause, point=point, code=code, expected=sorted(expected)):
        box = olc.decode(code)
        area = pluscodes.Area(
            box.latitudeLo, box.longitudeLo, box.latitudeHi, box.longitudeHi, box.codeLength
        )
        case.check(
            area.contains(point), "a code's area contains its point", point=point, code=code, area=area
        )


def check_decoding(case: Case, code: str) -> None:
    box, area = olc.decode(code), pluscodes.decode(code)
    got = (box.latitudeLo, box.longitudeLo, box.latitudeHi, box.longitudeHi, box.codeLength, *box.latlng())
    error = max(abs(a - b) for a, b in zip(got, (*area, *area.centre), strict=True))
    case.check(error < pluscodes.TOLERANCE, "a code has its area", code=code, got=got, expected=area)
    again, canonical = olc.encode(*box.latlng(), box.codeLength), code.upper()[: pluscodes.MAX_DIGITS + 1]
    case.check(again == canonical, "a code's centre encodes to the code", code=code, again=again)
    case.observe(canonical, got, lossless=True, name="area")


def check_validity(case: Case, code: str) -> None:
    kind = pluscodes.kind(code)
    case.share("valid codes", kind != "invalid")
    got = (olc.isValid(code), olc.isShort(code), olc.isFull(code))
    expected = (kind != "invalid", kind == "short", kind == "full")
    cause = got == expected or pluscodes.blame_validity(code, got)
    if not case.check(got == expected, "validity is as specified", cause, code=code, valid_short_full=got):
        return
    refused = (
        raises(lambda: olc.decode(code), ValueError),
        raises(lambda: olc.shorten(code, 0, 0), ValueError),
        raises(lambda: olc.recoverNearest(code, 0, 0), ValueError),
    )
    expected = (kind != "full", kind != "full" or "0" in code, kind not in {"full", "short"})
    case.check(refused == expected, "just the invalid codes are refused", kind, code=code, refused=refused)
    if kind == "full":
        check_decoding(case, code)


@fuzzer.pattern(weight=40)
def olc_encode(case: Case) -> None:
    """Latitude is clipped, longitude is wrapped, and the digits follow by exact arithmetic."""
    length = case.integer(-1, 20) if case.one_in(4) else case.choice(pluscodes.LENGTHS)
    point = points.near_legal(case)
    refused = raises(lambda: olc.encode(0, 0, length), ValueError)
    case.check(refused != pluscodes.is_length(length), "just the illegal lengths are refused", length=length)
    if not refused and pluscodes.is_length(length):
        check_encoding(case, point, length)
        case.check(olc.encode(*point) == olc.encode(*point, 10), "the default length is 10", point=point)


@fuzzer.pattern(weight=0.4)  # low, since each run that meets the known hang costs as much as 100 others
def olc_any_float(case: Case) -> None:
    """Clipping and wrapping are promised for any number; what is not finite only must not hang."""
    length, point = case.choice(pluscodes.LENGTHS), (points.any_float(case), points.any_float(case))
    if all(map(math.isfinite, point)):
        check_encoding(case, point, length)
    else:
        with case.allow(ValueError):
            olc.encode(*point)


@fuzzer.pattern(weight=20)
def olc_round_trip(case: Case) -> None:
    """A code names one area, and the centre of that area has that code."""
    check_decoding(case, pluscodes.full_code(case))


@fuzzer.pattern(weight=30)
def olc_shorten(case: Case) -> None:
    """Shortening drops only the digits that a nearby reference can give back."""
    reach = case.choice((1, 0.05, 0.0025, 20))
    code = pluscodes.full_code(case, UNPADDED)
    reference = points.beside(case, pluscodes.decode(code).centre, reach)
    short = olc.shorten(code, *reference)
    case.share("shortened", len(short) < len(code))
    valid = pluscodes.kind(short) in {"short", "full"}
    expected = pluscodes.shortenings(code, reference)
    cause = "no digit is left" if short == "+" and short in expected else None
    if not case.check(valid, "a shortened code is valid", cause, code=code, short=short):
        return
    case.check(short in expected, "shortening keeps its margin", code=code, reference=reference, short=short)
    back = olc.recoverNearest(short, *reference)
    same = back[: pluscodes.MAX_DIGITS + 1] == code.upper()[: pluscodes.MAX_DIGITS + 1]
    case.check(same, "recovery undoes shortening", code=code, reference=reference, short=short, back=back)


@fuzzer.pattern(weight=30)
def olc_recover(case: Case) -> None:
    """Of all the full codes that end in a short one, recovery gives the nearest that is on the map."""
    cut, reference = case.choice((4, 6, 2, 8)), points.near_legal(case)
    short = pluscodes.full_code(case, UNPADDED[:2] + UNPADDED[3:] if cut == 8 else UNPADDED)[cut:]
    got = attempt(lambda: olc.recoverNearest(short, *reference), ValueError)
    right = got in pluscodes.recoveries(short, reference)
    cause = right or pluscodes.blame_recovery(short, reference, got)
    case.check(right, "recovery gives the nearest code", cause, short=short, reference=reference, got=got)


@fuzzer.pattern(weight=25)
def olc_damaged_code(case: Case) -> None:
    """The three validity checks, decoding, shortening and recovery all follow the grammar of a code."""
    check_validity(case, pluscodes.damaged_code(case))


@fuzzer.pattern(weight=15, raw=True)
def any_text(case: Case) -> None:
    """Any text is a plus code or an H3 cell just if the specification says so."""
    name = case.text().removesuffix("\n")
    check_validity(case, name)
    number = attempt(lambda: int(name, 16), ValueError)
    expected = isinstance(number, int) and hexagons.from_index(number) is not None
    case.check(h3.is_valid_cell(name) == expected, "a cell is valid as its bits say", name=name)


@fuzzer.pattern(weight=30)
def h3_contains(case: Case) -> None:
    """A point lies within the boundary of its cell, and the cell's centre is in the same cell."""
    resolution, point = case.integer(0, MAX_RESOLUTION), points.legal(case)
    if case.boolean():
        point = case.choice(h3.cell_to_boundary(hexagons.cell(case).name))
    name = h3.latlng_to_cell(*point, resolution)
    case.observe((point, resolution), name)
    cell = hexagons.from_index(int(name, 16))
    if case.check(cell and cell.resolution == resolution, "a point's cell is valid", point=point, name=name):
        centre = h3.cell_to_latlng(name)
        miss = hexagons.outside_by(point, centre, h3.cell_to_boundary(name))
        case.check(miss < TOLERANCE, "a cell contains its point", point=point, name=name, radians=miss)
        case.check(h3.latlng_to_cell(*centre, resolution) == name, "a cell contains its centre", name=name)
        # A cell shares its centre with its middle child, but with no cell of its own resolution.
        case.observe(name, (resolution, centre), lossless=True, name="centre")


@fuzzer.pattern(weight=5)
def h3_illegal_point(case: Case) -> None:
    """A resolution outside 0 to 15 or a coordinate that is not finite is refused; all else has a cell."""
    resolution, point = case.integer(-2, 17), (points.any_float(case), points.any_float(case))
    name = attempt(lambda: h3.latlng_to_cell(*point, resolution), h3.H3ResDomainError, h3.H3LatLngDomainError)
    legal = 0 <= resolution <= MAX_RESOLUTION and all(map(math.isfinite, point))
    right = isinstance(name, str) and h3.is_valid_cell(name) if legal else isinstance(name, Exception)
    case.check(right, "just the illegal points are refused", point=point, resolution=resolution, got=name)


@fuzzer.pattern(weight=20)
def h3_index(case: Case) -> None:
    """The bit layout says which numbers are cells, and what their parts are, in each of the four APIs."""
    api = case.choice((h3, basic_int, memview_int, numpy_int))
    index = hexagons.damaged_index(case)
    cell, given = hexagons.from_index(index), f"{index:x}" if api is h3 else index
    case.share("valid cells", cell)
    case.check(api.is_valid_cell(given) == bool(cell), "a cell is valid as its bits say", index=hex(index))
    if 0 <= index < 1 << 64:
        decoder = case.choice((api.cell_to_latlng, api.cell_to_boundary, api.get_resolution, api.grid_disk))
        refused = raises(lambda: decoder(given), h3.H3CellInvalidError)
        case.check(
            refused == (not cell), "just the invalid cells are refused", decoder.__name__, index=hex(index)
        )
    if cell:
        got = (
            list(api.deconstruct_cell(given)),
            api.construct_cell(cell.base, *cell.digits, res=cell.resolution),
            (api.is_pentagon(given), api.is_res_class_III(given), api.is_valid_index(given)),
            (api.int_to_str(index), api.str_to_int(cell.name)),
            given in list(api.get_pentagons(cell.resolution)),
        )
        flags = (cell.is_pentagon, cell.resolution % 2 == 1, True)
        expected = ([cell.base, *cell.digits], given, flags, (cell.name, index), cell.is_pentagon)
        case.equal(got, expected, "a cell's parts are its bits")


@fuzzer.pattern(weight=2)
def h3_census(case: Case) -> None:
    """Each resolution has 2 + 120 * 7**r cells, which share the sphere and the faces of an icosahedron."""
    cell = hexagons.cell(case)
    count, faces = 2 + 120 * 7**cell.resolution, h3.get_icosahedron_faces(cell.name)
    digits = [h3.get_index_digit(cell.name, place + 1) for place in range(cell.resolution)]
    mean_area = h3.average_hexagon_area(cell.resolution) / EARTH_RADIUS_KM**2
    mean_edge = h3.average_hexagon_edge_length(cell.resolution) / EARTH_RADIUS_KM
    pentagon = h3.cell_area(h3.get_pentagons(cell.resolution)[0], "rads^2")
    claims = {
        "count": h3.get_num_cells(cell.resolution) == count,
        "digits": hexagons.Cell(h3.get_base_cell_number(cell.name), tuple(digits)) == cell,
        "base cells": sorted(h3.get_res0_cells())[cell.base] == cell.parent(0).name,
        "faces": set(faces) <= set(range(20)) and len(faces) in ({5} if cell.is_pentagon else {1, 2}),
        "area": math.isclose(mean_area * (count - 12) + 12 * pentagon, 4 * math.pi, rel_tol=1e-6),
        # No hexagon is quite regular.
        "edge": math.isclose(1.5 * math.sqrt(3) * mean_edge**2, mean_area, rel_tol=0.05),
    }
    for what, holds in claims.items():
        case.check(holds, "the grid's figures add up", what, cell=cell)


@fuzzer.pattern(weight=10)
def h3_family(case: Case) -> None:
    """A parent is a prefix of a cell's digits, and its children are all the digits that can follow."""
    levels, cell = case.choice((1, 1, 1, 2)), hexagons.cell(case, min_resolution=2)
    fine, parent = cell.resolution, cell.parent(cell.resolution - levels)
    children = [child.name for child in parent.children(fine)]
    up, down = (None, None) if levels == 1 and case.boolean() else (parent.resolution, fine)
    got = (
        h3.cell_to_parent(cell.name, up),
        sorted(h3.cell_to_children(parent.name, down)),
        (h3.cell_to_children_size(parent.name, down), h3.cell_to_center_child(parent.name, down)),
        h3.cell_to_child_pos(cell.name, parent.resolution),
        h3.child_pos_to_cell(parent.name, fine, children.index(cell.name)),
    )
    expected = (parent.name, children, (len(children), children[0]), children.index(cell.name), cell.name)
    case.equal(got, expected, "a family follows the digits", cell=cell)
    beyond = raises(lambda: h3.cell_to_parent(parent.name, fine), h3.H3ValueError)
    beyond &= raises(lambda: h3.child_pos_to_cell(parent.name, fine, len(children)), h3.H3ValueError)
    case.check(beyond, "a relative that cannot exist is refused", cell=cell, parent=parent)


@fuzzer.pattern(weight=4)
def h3_compact(case: Case) -> None:
    """Compacting replaces just the complete families, and uncompacting gives the cells back."""
    top = hexagons.cell(case, min_resolution=2)
    family = top.parent(top.resolution - 2).children(top.resolution)
    cells = set(family) - {case.choice(family) for _ in case.times(0, 4)}
    names = sorted(cell.name for cell in cells)
    packed = h3.compact_cells(names[:: case.choice((1, -1))])
    expected = sorted(cell.name for cell in hexagons.compacted(cells))
    case.check(sorted(packed) == expected, "compacting joins complete families", names=names, got=packed)
    case.check(
        sorted(h3.uncompact_cells(packed, top.resolution)) == names, "uncompacting undoes it", names=names
    )


@fuzzer.pattern(weight=10)
def h3_grid(case: Case) -> None:
    """Disks, rings, distances and paths agree with a breadth-first search over neighbours."""
    steps, origin = case.integer(1, 3), hexagons.cell(case).name
    rings = [{origin}]
    for _ in range(steps):
        rings.append({near for name in rings[-1] for near in h3.grid_disk(name)}.difference(*rings))
    got = (sorted(h3.grid_ring(origin, steps)), sorted(h3.grid_disk(origin, steps)))
    expected = (sorted(rings[-1]), sorted(set().union(*rings)))
    case.equal(got, expected, "rings and disks match a search", origin=origin, steps=steps)
    goal = case.choice(expected[0])
    near = h3.are_neighbor_cells(origin, goal)
    case.check(near == (steps == 1), "neighbours are one step apart", origin=origin, goal=goal)
    cause = "near a pentagon" if any(map(h3.is_pentagon, expected[1])) else "among hexagons"
    # H3 documents that it may give up across a pentagon, or if the cells are too far apart.
    too_far = h3.cell_to_parent(goal, 0) not in h3.grid_disk(h3.cell_to_parent(origin, 0))
    refusals = (h3.H3FailedError, h3.H3PentagonError) if too_far or cause == "near a pentagon" else ()
    with case.allow(*refusals):
        distance, path = h3.grid_distance(origin, goal), h3.grid_path_cells(origin, goal)
        back = h3.local_ij_to_cell(origin, *h3.cell_to_local_ij(origin, goal))
    case.equal(distance, steps, "distance matches a search", cause, origin=origin, goal=goal)
    joined = all(h3.are_neighbor_cells(*pair) for pair in pairwise(path))
    right = joined and (path[0], path[-1], len(path)) == (origin, goal, distance + 1)
    case.check(right, "a path joins its ends by neighbours", cause, origin=origin, goal=goal, path=path)
    case.check(back == goal, "local coordinates round-trip", cause, origin=origin, goal=goal, back=back)


@fuzzer.pattern(weight=8)
def h3_edges(case: Case) -> None:
    """A cell has an edge to each neighbour, and shares two corners with it."""
    cell = hexagons.cell(case)
    edges, corners = h3.origin_to_directed_edges(cell.name), h3.cell_to_vertexes(cell.name)
    pairs = sorted(map(h3.directed_edge_to_cells, edges))
    right = pairs == [(cell.name, near) for near in sorted(h3.grid_ring(cell.name))]
    sides = len(edges) == len(set(corners)) == 6 - cell.is_pentagon
    case.check(right and sides, "edges lead to the neighbours", cell=cell, pairs=pairs, corners=corners)
    edge, number = case.choice(edges), case.integer(0, len(corners) - 1)
    ends = (h3.get_directed_edge_origin(edge), h3.get_directed_edge_destination(edge))
    valid = (
        h3.is_valid_directed_edge(edge) and h3.is_valid_vertex(corners[0]) and not h3.is_valid_vertex(edge)
    )
    same = (
        h3.cells_to_directed_edge(*ends) == edge and h3.cell_to_vertex(cell.name, number) == corners[number]
    )
    case.check(valid and same, "edges and corners round-trip", cell=cell, edge=edge, ends=ends)
    shared = [h3.vertex_to_latlng(corner) for corner in corners if corner in h3.cell_to_vertexes(ends[1])]
    line = h3.directed_edge_to_boundary(edge)
    meets = [min(hexagons.arc(corner, line[end]) for end in (0, -1)) < TOLERANCE for corner in shared]
    case.check(meets == [True, True], "an edge runs between two shared corners", edge=edge, shared=shared)


@fuzzer.pattern(weight=8)
def h3_measures(case: Case) -> None:
    """Areas, lengths and distances agree with vector geometry, in each unit."""
    unit, name = case.choice(tuple(UNITS)), hexagons.cell(case).name
    radius, centre, boundary = UNITS[unit], h3.cell_to_latlng(name), h3.cell_to_boundary(name)
    edge, other = case.choice(h3.origin_to_directed_edges(name)), points.legal(case)
    length = sum(hexagons.arc(*pair) for pair in pairwise(h3.directed_edge_to_boundary(edge)))
    # Only the default unit is left out, so that the default is checked too.
    linear, square = ({}, {}) if unit == "km" else ({"unit": unit}, {"unit": f"{unit}^2"})
    measures = {
        "area": (h3.cell_area(name, **square) / radius**2, hexagons.area(centre, boundary)),
        "edge": (h3.edge_length(edge, **linear) / radius, length),
        "distance": (h3.great_circle_distance(centre, other, **linear) / radius, hexagons.arc(centre, other)),
    }
    for what, (got, expected) in measures.items():
        right = math.isclose(got, expected, rel_tol=1e-6, abs_tol=1e-12 if what == "distance" else 0)
        case.check(
            right, "a measure matches the geometry", what, name=name, other=other, got=got, expected=expected
        )


@fuzzer.pattern(weight=4)
def h3_outline(case: Case) -> None:
    """The outline of some cells, holes included, holds the centres of those cells and of no others."""
    contain, middle = case.choice(("default", "geo", "center")), hexagons.cell(case, min_resolution=3)
    disk = sorted(h3.grid_disk(middle.name, 2))
    cells = sorted(set(disk) - {case.choice(disk) for _ in case.times(0, 12)})
    latitude, longitude = h3.cell_to_latlng(middle.name)
    # Polygons are filled as plane figures in degrees, which fails at the poles.
    if abs(latitude) > 80:
        return
    if contain == "geo":
        back = h3.geo_to_cells(h3.cells_to_geo(cells, tight=case.boolean()), middle.resolution)
    else:
        fill = h3.polygon_to_cells if contain == "default" else h3.polygon_to_cells_experimental
        back = fill(h3.cells_to_h3shape(cells, tight=case.boolean()), middle.resolution)
    cause = f"{contain}, {'at the antimeridian' if abs(longitude) > 170 else 'elsewhere'}"
    case.check(
        sorted(back) == cells, "an outline holds just its cells", cause, cells=cells, back=sorted(back)
    )


@fuzzer.pattern(weight=6)
def h3_integer_api(case: Case) -> None:
    """Each API of integers passes the checks that the one of strings does."""
    api = hexagons.AsStrings(case.choice((basic_int, memview_int, numpy_int)))
    patterns = h3_contains, h3_census, h3_family, h3_compact, h3_grid, h3_edges, h3_measures, h3_outline
    with patch.dict(globals(), h3=api):
        case.choice(patterns)(case)


if __name__ == "__main__":
    fuzzer.main()
