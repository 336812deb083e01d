"""h3's C core, which gives no coverage. The patterns have no branch, so only their results can steer."""

from fuzz_common import Case, Fuzzer, instrument

with instrument("h3"):
    from h3.api import basic_int as h3

fuzzer = Fuzzer("rare_results")


def reached(case: Case, given: object, result: object) -> None:
    case.observe(given, result)
    case.count(f"{case.pattern} {result}")


@fuzzer.pattern(weight=1)
def point(case: Case) -> None:
    """Fine cells are seldom anything but a plain hexagon on one face."""
    given = case.integer(0, 1 << 31) / (1 << 31) * 180 - 90, case.integer(0, 1 << 31) / (1 << 31) * 360
    resolution = case.integer(0, 15)
    cell = h3.latlng_to_cell(*given, resolution)
    shape = len(h3.cell_to_boundary(cell)), len(h3.get_icosahedron_faces(cell))
    reached(case, (given, resolution), (resolution, *shape))


@fuzzer.pattern(weight=1)
def index(case: Case) -> None:
    """Few numbers of 64 bits are a cell, an edge or a vertex."""
    number = case.integer(0, (1 << 64) - 1)
    kinds = h3.is_valid_cell(number), h3.is_valid_directed_edge(number), h3.is_valid_vertex(number)
    reached(case, number, tuple(kind * (1 + (number >> 52 & 15)) for kind in kinds))


if __name__ == "__main__":
    fuzzer.main()
