from decimal import Decimal
from typing import Any

import fluent.runtime
import ftllexengine

from bench.bugs.peers.arguments import FLAG, choice, document, integer
from bench.bugs.peers.entries import Entry
from fuzz_atheris.support.fluent.runtime import written
from fuzz_atheris.support.fluent.runtime.bundles import LIBRARIES, LexBundle
from fuzz_atheris.support.fluent.runtime.programs import Request
from fuzz_common import Case

LOCALES = ("en_US", "de_DE", "pl_PL", "ar_EG")
VALUES = ("text", "", 0, 1, 2, 5, -1, Decimal("1.0"), Decimal("1.5"))


def check(case: Case, locale: str, isolating: bool, value: object, limit: int, source: str) -> None:
    for library in LIBRARIES:
        with case.part(library.name):
            program = written.program_in(source, library).but(locale=locale, isolating=isolating)
            args = dict.fromkeys(written.variables(program.entries), value)
            with case.allow(ftllexengine.DataIntegrityError):
                bundle = library(case, program)
            bundle.format_all(args)
            if library is LexBundle:
                bounded = LexBundle(case, program.but(max_size=limit))
                for request in program.requests(args)[:1]:
                    check_bounded(case, bounded, request, limit)


def check_bounded(case: Case, bundle: LexBundle, request: Request, limit: int) -> None:
    got = bundle.run(request)
    case.check(len(got.text) <= limit, "the output stays within max_expansion_size")
    bundle.judge(request, got)


def with_ftllexengine(locale: str, isolating: bool, value: Any, limit: int, source: str) -> None:
    bundle = ftllexengine.FluentBundle(
        locale, use_isolating=isolating, strict=False, max_expansion_size=limit
    )
    bundle.add_resource(source)
    for name in bundle.get_message_ids():
        bundle.format_pattern(name, dict.fromkeys(bundle.get_message_variables(name), value))


def with_fluent_runtime(locale: str, isolating: bool, value: object, limit: int, source: str) -> None:
    bundle = fluent.runtime.FluentBundle([locale], use_isolating=isolating)
    bundle.add_resource(resource := fluent.runtime.FluentResource(source))
    args = {word.partition("}")[0].split(" ")[0]: value for word in source.split("$")[1:]}
    for entry in resource.body:
        name = getattr(getattr(entry, "id", None), "name", "")
        if bundle.has_message(name) and (pattern := bundle.get_message(name).value):
            # It reports most errors, and does not raise them.
            for error in bundle.format_pattern(pattern, args)[1]:
                if isinstance(error, RecursionError):
                    raise error


ENTRIES = [
    Entry(
        [choice(LOCALES), FLAG, choice(VALUES), integer(1, 200), document("runtime/*.ftl")],
        check,
        [with_ftllexengine, with_fluent_runtime],
        (ftllexengine.DataIntegrityError,),
    )
]
