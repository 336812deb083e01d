from fuzz_common import Fuzzer, instrument

with instrument("planted"):
    import planted

fuzzer = Fuzzer("planted")


@fuzzer.pattern(weight=3, raw=True)
def words(case):
    case.check(planted.echo(case.data) == case.data, "words come back")


@fuzzer.pattern(weight=1)
def numbers(case):
    number = case.integer(0, 2**32 - 1)
    case.check(planted.double(number) == number + number, "doubling adds")


if __name__ == "__main__":
    fuzzer.main()
