"""Running the suite's fuzzers in-process, to see what they make of a planted fault."""

import __future__

import inspect
import json
import textwrap
from functools import cache, wraps
from pathlib import Path
from pkgutil import resolve_name
from random import Random
from typing import Any, NamedTuple

from fuzzloom.adapters.loading import load_harness
from fuzzloom.harness.tags import tag_for

ROOT = Path(__file__).parents[2]


class Fault(NamedTuple):
    """An edit to the source of a library's function, and how a fuzzer must notice it."""

    function: Any
    old: str
    new: str
    headline: str = ""  # the invariant or the exception type
    pattern: str = ""

    def plant(self, monkeypatch):
        """For the length of a test, wherever the function was imported."""
        function = inspect.unwrap(getattr(self.function, "__func__", self.function))
        monkeypatch.setattr(function, "__code__", _edited(function, self.old, self.new))

    def is_found(self, monkeypatch, name, runs=200):
        self.plant(monkeypatch)
        return finds(name, self.headline, self.pattern, runs=runs)

    def shows_beside(self, monkeypatch, name, cause):
        """Whether it turns the accepted finding with this cause into a new one of the same invariant."""
        metas = {
            meta.parent: json.loads(meta.read_bytes()) for meta in ROOT.glob(f"known/{name}/*/meta.json")
        }
        folder = next(folder for folder in sorted(metas) if cause in metas[folder]["message"])
        data, known = (folder / "input").read_bytes(), known_signatures(name)
        before = {failure.signature: failure.headline for failure in fuzzer(name).run(data).failures}
        assert before.keys() <= known
        headline = before[metas[folder]["signature"]]
        self.plant(monkeypatch)
        return any(
            f.headline == headline and f.signature not in known for f in fuzzer(name).run(data).failures
        )


@cache
def fuzzer(name):
    return load_harness(ROOT / "fuzz_atheris" / f"fuzz_{name}.py")


def known_signatures(name):
    return {json.loads(meta.read_bytes())["signature"] for meta in ROOT.glob(f"known/{name}/*/meta.json")}


def stored_inputs(name):
    files = [*sorted(ROOT.glob(f"seeds/{name}/**/*")), *sorted(ROOT.glob(f"corpus/{name}/*"))]
    return [file.read_bytes() for file in files if file.is_file() and file.suffix not in {".dict", ".fan"}]


def random_inputs(patterns, runs):
    rng = Random(0)
    for _ in range(runs):
        for pattern in patterns:
            yield tag_for(pattern) + rng.randbytes(rng.choice([8, 32, 128, 512]))


def new_failures(name, *patterns, runs=200):
    """Yield the failures that are not known: from seeds and corpus, then from seeded random inputs."""
    harness, known = fuzzer(name), known_signatures(name)
    patterns = patterns or tuple(harness.patterns)
    stored = [data for data in stored_inputs(name) if any(p.name in patterns for p in harness.route(data)[0])]
    for inputs in stored, random_inputs(patterns, runs):
        for data in inputs:
            yield from (failure for failure in harness.run(data).failures if failure.signature not in known)


def finds(name, headline, *patterns, runs=200):
    """Whether a new failure has this invariant or exception type."""
    return any(failure.headline == headline for failure in new_failures(name, *patterns, runs=runs))


def distort(monkeypatch, owner, name, change):
    """Make a public function, method or property give `change(result, *arguments)`."""
    real = getattr(owner, name)
    call = getattr(real, "fget", real)

    @wraps(call)
    def distorted(*arguments):
        return change(call(*arguments), *arguments)

    monkeypatch.setattr(owner, name, distorted if call is real else property(distorted))


def _edited(function, old, new):
    source = textwrap.dedent(inspect.getsource(function))
    assert old in source, f"{old!r} is not in {function.__qualname__}"
    # The wrapper gives the copy the same free variables, such as the __class__ that super() needs.
    free = function.__code__.co_freevars
    own_name = "" if function.__name__ in free else f" global {function.__name__}\n"
    body = textwrap.indent(source.replace(old, new, 1), " ")
    wrapped = f"def _scope({', '.join(free)}):\n{own_name}{body}"
    lazy_annotations = function.__code__.co_flags & __future__.annotations.compiler_flag
    code = compile(wrapped, function.__code__.co_filename, "exec", lazy_annotations)
    for name in "_scope", function.__code__.co_name:
        code = _nested(code, name)
    return code


def _nested(code, name):
    for const in filter(inspect.iscode, code.co_consts):
        if const.co_name == name:
            return const
        if const.co_name == f"<generic parameters of {name}>":
            return _nested(const, name)
    raise LookupError(name)


def function_at(name):
    return resolve_name(f"ftllexengine.{name}")


def faults_from(by_invariant):
    """Each row names a function of ftllexengine, a change to its source, and a pattern that must notice."""
    return [
        Fault(function_at(name), old, new, invariant, pattern)
        for invariant, rows in by_invariant.items()
        for name, old, new, pattern in rows
    ]
