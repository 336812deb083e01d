"""Writing a first harness for a package."""

import importlib
import inspect
import keyword
import re
import sys
from pathlib import Path
from types import ModuleType

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.layout import Layout

# Only functions whose names say that they read text are called: any other might act on it.
_READERS = {
    "loads": "dumps",
    "parse": "serialize",
    "load": "dump",
    "decode": "encode",
    "fromstring": "tostring",
    "from_string": "to_string",
}
_NOT_TEXT = re.compile(r"f|fp|fh|.*(file|path|stream|url|uri|source_or).*")
_RUN_WHAT_THEY_READ = frozenset({"pickle", "_pickle", "marshal", "dill", "cloudpickle", "jsonpickle", "yaml"})

_HARNESS = '''"""Fuzzes {package}. Run it with: python {file}"""

from fuzz_common import Case, Fuzzer, instrument

with instrument("{package}"):
    import {package}

fuzzer = Fuzzer("{name}", hooks=["str", "RegEx"])


@fuzzer.pattern(weight=1, raw=True)
{pattern}

if __name__ == "__main__":
    fuzzer.main()
'''
_READS = '''def reads_any_input(case: Case) -> None:
    """{claim}"""
    source = {source}
    with case.allow({refusals}):  # keep only the errors that {package} documents
        {keep}{package}.{reader}(source)
'''
_WRITES = """    s1 = {package}.{writer}(value)
    s2 = {package}.{writer}({package}.{reader}(s1))
    case.check(s1 == s2, "second pass is stable", source=source, s1=s1, s2=s2)
"""
_TO_FILL_IN = '''def reads_any_input(case: Case) -> None:
    """Call {package} below. Until then each run warns that no line of it ran."""
    case.count("characters", len(case.text()))
    # with case.allow(ValueError):  # the errors that {package} documents
    #     result = {package}.some_function(case.text())
    # case.check(result is right, "what must hold", result=result)
'''


def write_harness(name: str, package: str, reader: str | None) -> tuple[Path, str | None]:
    """The new file in the current folder, and the function that it calls."""
    if not re.fullmatch(r"\w{1,90}", name, re.ASCII) or name in ("common", "atheris"):
        raise FuzzloomError(
            f"{name!r} cannot name a fuzzer: use letters, digits and _, and not common or atheris"
        )
    file = Path(f"fuzz_{name}.py")
    if file.exists():
        raise FuzzloomError(f"{file} is there already: choose another name")
    module = _import(package)
    if reader and not (reader.isidentifier() and callable(getattr(module, reader, None))):
        raise FuzzloomError(f"{package} has no function {reader}")
    if not reader and package.partition(".")[0] not in _RUN_WHAT_THEY_READ:
        reader = next((candidate for candidate in _READERS if _takes_one_value(module, candidate)), None)
    pattern = _pattern(module, package, reader) if reader else _TO_FILL_IN.format(package=package)
    with file.open("x", encoding="utf-8") as output:
        output.write(_HARNESS.format(package=package, name=name, file=file, pattern=pattern))
    Layout(name, file.resolve()).seeds.mkdir(parents=True, exist_ok=True)
    return file, reader


def _import(package: str) -> ModuleType:
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in package.split(".")):
        raise FuzzloomError(f"--target takes the name that you import, such as mylib, not {package!r}")
    sys.path.insert(0, str(Path.cwd()))  # as it will be for the harness
    try:
        return importlib.import_module(package)
    except Exception as error:
        raise FuzzloomError(
            f"cannot import {package}: {error}. Install it here, as with `pip install -e .`"
        ) from None


def _first_parameter(module: ModuleType, name: str) -> inspect.Parameter | None:
    try:
        signature = inspect.signature(getattr(module, name))
        signature.bind("")
    except (AttributeError, TypeError, ValueError):
        return None
    return next(iter(signature.parameters.values()))


def _takes_one_value(module: ModuleType, name: str) -> bool:
    parameter = _first_parameter(module, name)
    return parameter is not None and not _NOT_TEXT.fullmatch(parameter.name)


def _pattern(module: ModuleType, package: str, reader: str) -> str:
    errors = {
        name: value
        for name, value in vars(module).items()
        if inspect.isclass(value)
        and issubclass(value, Exception)
        and value.__module__ != "builtins"
        and name[0] != "_"
    }
    own = [
        f"{package}.{name}"
        for name, error in errors.items()
        if not set(error.__mro__[1:]) & set(errors.values())
    ]
    parameter = _first_parameter(module, reader)
    annotation = str(parameter.annotation) if parameter else ""
    writer = _READERS.get(reader, "")
    writes = _first_parameter(module, writer) is not None
    return (_READS + (_WRITES if writes else "")).format(
        package=package,
        reader=reader,
        writer=writer,
        refusals=", ".join(own or ["ValueError"]),
        source="case.data" if "bytes" in annotation and "str" not in annotation else "case.text()",
        keep="value = " if writes else "",
        claim="What is written reads back the same."
        if writes
        else "Any input is read, or refused as documented.",
    )
