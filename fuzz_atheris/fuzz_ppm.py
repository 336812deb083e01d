"""Pillow's and netpbmfile's readers and writers of Netpbm images, against a strict reference codec."""

from dataclasses import replace

from fuzz_common import Case, Fuzzer, Grammar, instrument

with instrument("PIL.PpmImagePlugin", "netpbmfile"):
    import netpbmfile  # noqa: F401
    from PIL import Image, ImageFile, PpmImagePlugin  # noqa: F401

from fuzz_atheris.support.netpbm import build, decoders, judge, reference, relatives, writing
from fuzz_atheris.support.netpbm.decoders import DECODERS, PILLOW, outcome_of
from fuzz_atheris.support.netpbm.reference import PLAIN, RAW, Valid

fuzzer = Fuzzer("ppm", suffix=".pnm")

BOUNDARY = Grammar.load(fuzzer.seeds / "boundary.fan")


def compare(case: Case, data: bytes) -> None:
    reading = reference.decode(data)
    kind = type(reading).__name__.lower()
    case.count(f"{kind} files")
    for decoder in DECODERS:
        with case.part(decoder.name):
            outcome = judge.read(decoder, data, reading)
            case.share(f"{decoder.name} accepts {kind} files", not isinstance(outcome, Exception))
            cause = judge.verdict(decoder, data, reading, outcome)
            case.check(
                not cause, "a file is read as specified", cause, file=data, reference=reading, decoded=outcome
            )


@fuzzer.pattern(weight=10)
def boundary_grammar(case: Case) -> None:
    """The grammar keeps to the edges of what the format allows."""
    compare(case, BOUNDARY.generate(case))


@fuzzer.pattern(weight=15)
def valid_file(case: Case) -> None:
    """Whitespace, comments, leading zeros and padding bits do not change an image."""
    compare(case, build.valid_file(case, build.image(case)))


@fuzzer.pattern(weight=20)
def damaged_field(case: Case) -> None:
    """One changed field gives another valid image, a refusal, or a flaw that leaves the pixels plain."""
    compare(case, build.damaged_file(case))


@fuzzer.pattern(weight=3)
def past_limit(case: Case) -> None:
    """A decoder that checks a range must refuse the first number outside it."""
    compare(case, build.past_limit(case))


@fuzzer.pattern(weight=4)
def foreign_number(case: Case) -> None:
    """A number is decimal digits and nothing else, whatever a language's own parser would take for one."""
    compare(case, build.respelled_file(case))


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
    refused = isinstance(outcome_of(decoders.open_with_pillow, header), Exception)
    case.check(refused == (pixels > decoders.PILLOW_MAX_PIXELS), "the pixel limit is exact", file=header)


@fuzzer.pattern(weight=0.5)
def long_header(case: Case) -> None:
    """netpbmfile looks for the header in the first 4096 bytes, and must find any that fits."""
    size, data = case.integer_near(40, 4200, 4096), reference.encode(build.image(case))
    comment = b" #".ljust(size - len(judge.split(data)[0]) - 2, b"-") + b"\n"
    compare(case, data[:2] + comment + data[2:])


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
    whole, split = outcome_of(PILLOW.read, data), outcome_of(PILLOW.read, padded)
    right = whole == split or (isinstance(whole, Exception) and isinstance(split, Exception))
    case.check(
        right,
        "the end of a block changes nothing",
        cause=None if right else judge.block_cause(data, cut, whole, split),
        file=data,
        block_ends_before=raster[cut:],
        whole=whole,
        split=split,
    )


@fuzzer.pattern(weight=8)
def related_format(case: Case) -> None:
    """PAM, PFM, PGX, XV and Pillow's own formats hold the samples that they were built from."""
    sample = relatives.sample(case)
    with case.part(sample.decoder.name):
        outcome = outcome_of(sample.decoder.read, sample.data)
        right = outcome == decoders.Decoded((sample.frame,))
        case.check(
            right,
            "a related format gives its samples",
            cause=None if right else sample.blame(outcome),
            file=sample.data,
            expected=sample.frame,
            decoded=outcome,
        )


@fuzzer.pattern(weight=1)
def pillow_refuses(case: Case) -> None:
    """The sign of a PFM's scale is its byte order, so it needs one; and some modes have no Netpbm form."""
    data = b"Pf 1 1 %b\n...." % case.choice((b"0", b"-0.0", b"1e-999", b"inf", b"-1e999", b"nan", b"x"))
    case.check(
        isinstance(outcome_of(PILLOW.read, data), ValueError), "a scale is finite and not zero", file=data
    )
    picture = Image.new(case.choice(("P", "LA", "CMYK", "HSV")), build.size(case))
    refused = isinstance(outcome_of(writing.save_with_pillow, picture), OSError)
    case.check(refused, "a mode that no format holds is refused", picture.mode)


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
    check_job(case, writing.netpbmfile_job(case))


def check_job(case: Case, job: writing.Job) -> None:
    data = outcome_of(job.write)
    if isinstance(data, Exception):
        cause = job.blame(data) if job.fits else None
        case.check(not job.fits, "an array that fits is written", cause, job=job, error=data)
        return
    read = outcome_of(job.read_back, data)
    right = job.fits and read == job.as_read(data)
    reading = reference.decode(data)
    if right and job.is_standard(reading):
        right = isinstance(reading, Valid) and reading.images == (job.expected_image(reading.images[0]),)
    cause = None if right else job.blame(data, read)
    case.check(right, "a written file holds the array", cause, job=job, file=data, read=read)


@fuzzer.pattern(weight=3)
def netpbmfile_converts(case: Case) -> None:
    """The plain and the raw form of a format hold the same image."""
    cached, plain, image = case.boolean(), case.boolean(), build.image(case)
    magic = (PLAIN if plain else RAW)[(PLAIN + RAW).index(image.magic) % 3]
    data = writing.convert_with_netpbmfile(reference.encode(image), magic, cached=cached)
    right = reference.decode(data) == Valid((replace(image, magic=magic),))
    case.check(right, "converting keeps the image", magic.decode(), image=image, file=data)


@fuzzer.pattern(weight=17, raw=True)
def raw_bytes(case: Case) -> None:
    """The reference says of any bytes whether they are valid, invalid or unspecified."""
    compare(case, case.data)


fuzzer.mutator("raw_bytes")(build.mutate)

if __name__ == "__main__":
    fuzzer.main()
