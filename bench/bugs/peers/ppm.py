import io

import netpbmfile
import numpy
from PIL import Image

from bench.bugs.peers.arguments import choice, document, integer, several
from bench.bugs.peers.entries import Entry
from fuzz_atheris import fuzz_ppm
from fuzz_atheris.support.netpbm.writing import Job


def job(magic: str | None, maxval: int, samples: list[int]) -> Job:
    array = numpy.array(samples, "u2").reshape((1, 2, 3) if magic in {"P3", "P6"} else (2, 3))
    return Job(array, {"magicnumber": magic, "maxval": maxval or None, "byteorder": None, "comment": None})


ENTRIES = [
    Entry(
        [document("ppm/*.p??", "ppm/*.xv", binary=True)],
        fuzz_ppm.compare,
        [
            lambda data: Image.open(io.BytesIO(data), formats=["PPM"]).load(),
            lambda data: netpbmfile.imread(io.BytesIO(data)),
        ],
        (ValueError, OSError, Image.DecompressionBombError),
    ),
    Entry(
        [choice((None, "P2", "P3", "P5", "P6", "P7")), integer(0, 65535), several(6, integer(0, 65535))],
        lambda case, *values: fuzz_ppm.check_job(case, job(*values)),
        [lambda *values: job(*values).write()],
        (ValueError,),
    ),
]
