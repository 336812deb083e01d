from fuzz_common import Fuzzer, instrument

with instrument("records"):
    import records

fuzzer = Fuzzer("records")


@fuzzer.pattern(weight=3, raw=True)
def parses(case):
    records.parse(case.data)


@fuzzer.pattern(weight=1)
def parses_text(case):
    records.parse(case.string(2).encode())


if __name__ == "__main__":
    fuzzer.main()
