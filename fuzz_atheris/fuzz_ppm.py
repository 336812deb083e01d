"""Pillow's and netpbmfile's readers and writers of Netpbm images, against a strict reference codec."""

from fuzz_common import Case, Fuzzer, instrument

with instrument("PIL.PpmImagePlugin", "netpbmfile"):
    import netpbmfile  # noqa: F401
    from PIL import ImageFile, PpmImagePlugin  # noqa: F401

from fuzz_atheris.support.netpbm import build, decoders, judge, reference, relatives, writing
from fuzz_atheris.support.netpbm.decoders import DECODERS, PILLOW, attempt
from fuzz_atheris.support.netpbm.reference import PLAIN, RAW, Valid

fuzzer = Fuzzer("ppm", suffix=".pnm")


def compare(case: Case, data: bytes) -> None:
    reading = reference.decode(data)
    kind = type(reading).__name__.lower()
    case.count(f"{kind} files")
    for decoder in DECODERS:
        with case.part(decoder.name):
            outcome = attempt(decoder.read, data)
            case.share(f"{decoder.name} accepts {kind} files", not isinstance(outcome, Exception))
            fault = judge.fault(decoder, reading, outcome)
            case.check(
                fault is None,
                "a decoder reads a file as the specification does",
                cause=fault and judge.cause(decoder, data, fault),
                file=data,
                fault=fault,
                reference=reading,
                decoded=outcome,
            )


@fuzzer.pattern(weight=15)
def valid_file(case: Case) -> None:
    """Whitespace, comments, leading zeros and padding bits do not change an image."""
    compare(case, build.valid_file(case, build.image(case)))


@fuzzer.pattern(weight=20)
def damaged_field(case: Case) -> None:
    """One changed field gives another valid image, a refusal, or a flaw that leaves the pixels plain."""
    compare(case, build.damaged_file(case))


@fuzzer.pattern(weight=5)
def truncated(case: Case) -> None:
    """A file that lacks a sample has no right pixels to give."""
    missing = case.integer_near(1, 60)
    data = b"".join(build.tokens(case, build.image(case)))
    compare(case, data[: -missing % len(data)])


@fuzzer.pattern(weight=3)
def several_images(case: Case) -> None:
    """A raw file is a sequence of images: a decoder gives the first, or more of them, and nothing else."""
    count, magic = case.integer(2, 3), case.choice(RAW)
    compare(case, b"".join(build.valid_file(case, build.image(case, [magic])) for _ in range(count)))


@fuzzer.pattern(weight=2)
def huge_size(case: Case) -> None:
    """A declared size costs nothing until there are pixels, and Pillow's limit on it holds at opening."""
    header, pixels = build.huge_header(case, decoders.PILLOW_MAX_PIXELS)
    compare(case, header + case.take(16))
    refused = isinstance(attempt(decoders.open_with_pillow, header), Exception)
    case.check(refused == (pixels > decoders.PILLOW_MAX_PIXELS), "the pixel limit is exact", file=header)


@fuzzer.pattern(weight=5)
def raster_comments(case: Case) -> None:
    """Both decoders set out to skip comments in a plain raster, so these must not change the pixels."""
    compare(case, b"".join(build.tokens(case, build.image(case, PLAIN), raster_comments=True)))


@fuzzer.pattern(weight=1)
def block_boundary(case: Case) -> None:
    """Pillow reads a plain raster in blocks, and where a block ends must not matter."""
    cut, blocks = case.integer(0, 40), case.choice((1, 1, 1, 2))
    data = b"".join(build.tokens(case, build.image(case, PLAIN), raster_comments=True))
    header, rest = judge.split(data)
    raster = rest[1:]
    cut %= len(raster)
    # A long comment in front moves the end of a block to just before raster[cut].
    padded = header + b"\n#" + b"-" * (blocks * ImageFile.SAFEBLOCK - cut - 2) + b"\n" + raster
    whole, split = attempt(PILLOW.read, data), attempt(PILLOW.read, padded)
    case.check(
        whole == split or (isinstance(whole, Exception) and isinstance(split, Exception)),
        "the end of a block changes nothing",
        cause=judge.block_cause(raster, cut),
        file=data,
        block_ends_before=raster[cut:],
        whole=whole,
        split=split,
    )


@fuzzer.pattern(weight=8)
def related_format(case: Case) -> None:
    """PAM, PFM, PGX, XV and Pillow's own formats hold the samples that they were built from."""
    name, decoder, data, frame = relatives.sample(case)
    with case.part(decoder.name):
        outcome = attempt(decoder.read, data)
        case.check(
            outcome == decoders.Decoded((frame,)),
            "a related format gives its samples",
            cause=name,
            file=data,
            expected=frame,
            decoded=outcome,
        )


@fuzzer.pattern(weight=4)
def pillow_writes(case: Case) -> None:
    """What Pillow saves is a valid file that holds the picture."""
    picture, expected = writing.pillow_picture(case)
    data = writing.save_with_pillow(picture)
    right = data == expected if isinstance(expected, bytes) else reference.decode(data) == Valid((expected,))
    case.check(right, "a saved file holds the picture", cause=picture.mode, file=data, expected=expected)
    compare(case, data)


@fuzzer.pattern(weight=10)
def netpbmfile_writes(case: Case) -> None:
    """netpbmfile writes an array as it is, or refuses one that the format cannot hold."""
    job = writing.netpbmfile_job(case)
    data = attempt(job.write)
    if isinstance(data, Exception):
        case.check(
            not job.fits, "an array that fits is written", cause=job.refusal_trait(), job=job, error=data
        )
        return
    read = attempt(job.read_back, data)
    right = job.fits and read == (job.array.shape, job.samples)
    reading = reference.decode(data)
    if right and job.is_standard(reading):
        right = isinstance(reading, Valid) and reading.images == (job.expected_image(reading.images[0]),)
    case.check(right, "a written file holds the array", cause=job.trait(data), job=job, file=data, read=read)


@fuzzer.pattern(weight=17, raw=True)
def raw_bytes(case: Case) -> None:
    """The reference says of any bytes whether they are valid, invalid or unspecified."""
    compare(case, case.data)


fuzzer.mutator("raw_bytes")(build.mutate)

if __name__ == "__main__":
    fuzzer.main()
