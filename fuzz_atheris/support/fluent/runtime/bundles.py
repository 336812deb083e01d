"""Each library's bundle behind one interface. What one formats is compared with its reference resolver."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar
from unittest.mock import patch

import babel.plural
import fluent.runtime
from ftllexengine import FluentBundle, FluentLocalization, FrozenFluentError
from ftllexengine.integrity import DataIntegrityError, FormattingIntegrityError
from ftllexengine.runtime import FunctionRegistry, create_default_registry

from fuzz_atheris.support.fluent.runtime.arguments import FUNCTIONS
from fuzz_atheris.support.fluent.runtime.programs import Program, Request, program_of
from fuzz_atheris.support.fluent.runtime.reference import FSI, PDI, Expected, Problem, Reference, Unspecified
from fuzz_atheris.support.fluent.runtime.reference_fluent import Cyclic, Endless, FluentReference
from fuzz_atheris.support.fluent.runtime.reference_lex import MAX_DEPTH, LexReference
from fuzz_atheris.support.fluent.syntax import fluent_syntax_ast
from fuzz_atheris.support.fluent.syntax.tree import rewrite_patterns
from fuzz_common import Case, Quirks, Triggers

# ftllexengine logs each error that it also returns.
logging.getLogger("ftllexengine").setLevel(logging.CRITICAL)

_LONE_PLACEABLES = "a cycle of lone placeables"
_RAISED_DEPTH = Triggers[Program](
    {"max_nesting_depth is not lowered far enough": lambda program: program.but(max_depth=None)}
)
_CATEGORIES = {
    "CYCLIC_REFERENCE": ("cyclic",),
    "FORMATTING_FAILED": ("formatting",),
    "MAX_DEPTH_EXCEEDED": ("reference", "resolution"),
    **dict.fromkeys(
        (
            *("MESSAGE_NOT_FOUND", "ATTRIBUTE_NOT_FOUND", "MESSAGE_NO_VALUE"),
            *("TERM_NOT_FOUND", "TERM_ATTRIBUTE_NOT_FOUND", "VARIABLE_NOT_PROVIDED"),
        ),
        ("reference",),
    ),
}


@dataclass(slots=True, unsafe_hash=True)
class Outcome:
    text: str
    errors: tuple[Any, ...] = ()
    raised: bool = False  # by a strict bundle; the text is then its fallback

    @property
    def plain(self) -> str:
        return without_marks(self.text)

    @property
    def kinds(self) -> list[str]:
        return [kind_of(error) for error in self.errors]

    @property
    def too_big(self) -> bool:
        """Whether fluent.runtime gave up at one of its limits."""
        return self.text == "{???}" and repr(self.errors[-1:]).startswith("(ValueError('Too many")

    @property
    def overflowed(self) -> bool:
        return any(type(error) is RecursionError for error in self.errors)


def without_marks(text: str) -> str:
    return text.replace(FSI, "").replace(PDI, "")


def kind_of(error: BaseException) -> str:
    if isinstance(error, FrozenFluentError):
        return error.diagnostic.code.name if error.diagnostic else "NO_DIAGNOSTIC"
    return type(error).__name__


def outcome_of(bundle: FluentBundle | FluentLocalization, request: Request) -> Outcome:
    try:
        return Outcome(*bundle.format_pattern(request.message, request.args, attribute=request.attribute))
    except FormattingIntegrityError as error:
        return Outcome(error.fallback_value, error.fluent_errors, raised=True)


def lex_options(program: Program) -> dict[str, Any]:
    """The arguments of ftllexengine's bundle. A program that calls none of ours gets the shared registry."""
    return {
        "use_isolating": program.isolating,
        "max_nesting_depth": program.max_depth,
        "max_expansion_size": program.max_size,
        "functions": _registry() if any(name in program.source for name in FUNCTIONS) else None,
        "strict": False,
    }


def empty_bundle(program: Program, **options: Any) -> FluentBundle:
    return FluentBundle(program.locale, **lex_options(program) | options)


@cache
def _registry() -> FunctionRegistry:
    registry = create_default_registry()
    for name, function in FUNCTIONS.items():
        registry.register(function, ftl_name=name, cacheable=True)
    registry.freeze()
    return registry


class Bundle:
    """A loaded program."""

    name: ClassVar[str]
    reference: ClassVar[type[Reference]]

    def __init__(self, case: Case, program: Program) -> None:
        self.case = case
        self.program = program
        self._calls: list[tuple[Request, Outcome]] = []

    def check(self, ok: object, invariant: str, cause: object = None, **evidence: object) -> bool:
        """The program, and each request so far with its outcome, are evidence too."""
        evidence |= {"settings": self.program, "calls": self._calls}
        return self.case.check(ok, invariant, cause, source=self.program.source, **evidence)

    def run(self, request: Request) -> Outcome:
        """Only formats, so any thread may call it."""
        try:
            self._calls.append((request, outcome := self._run(request)))
            return outcome
        except RecursionError as error:  # Its frames do not tell one cause from another; `judge` does.
            return Outcome("", (error.with_traceback(None),))
        except DataIntegrityError as error:
            # Where the stack runs out is chance. In the middle of a push, it breaks the pop as well.
            if isinstance(error.__context__, RecursionError) and str(error).startswith("Resolution stack"):
                return Outcome("", (error.__context__.with_traceback(None),))
            raise

    def _run(self, request: Request) -> Outcome:
        raise NotImplementedError

    def can_format(self, request: Request) -> bool:
        return True

    def cause_of_overflow(self, request: Request) -> str | None:
        """The known bug that fills the stack on this request, if there is one."""
        raise NotImplementedError

    def _blame_overflow(self, request: Request, triggers: Triggers[Program]) -> str | None:
        return triggers.blame(
            self.program, lambda rest: not type(self)(self.case, rest).run(request).overflowed
        )

    def format(self, message: str, args: Any = None, attribute: str | None = None) -> Outcome:
        request = Request(message, args, attribute)
        outcome = self.run(request)
        self.judge(request, outcome)
        return outcome

    def format_all(self, args: Any) -> list[Outcome]:
        return [self.format(*request) for request in self.program.requests(args) if self.can_format(request)]

    def check_stack(self, request: Request, outcome: Outcome) -> bool:
        return not outcome.overflowed or self.check(
            False, "formatting does not overflow the stack", self.cause_of_overflow(request), request=request
        )

    def judge(self, request: Request, outcome: Outcome) -> None:
        case, program = self.case, self.program
        case.share("errors", outcome.errors)
        if not self.check_stack(request, outcome):
            return
        expected: Expected | None = None
        try:
            expected = self.reference(program).format(request)
            difference = _difference(expected, outcome)
        except Cyclic:
            # The limit on parts may end it first. A function's own ValueError says nothing of a cycle.
            reported = "FluentCyclicReferenceError" in outcome.kinds or outcome.too_big
            if reported or not self.known_bugs(request, outcome):
                self.check(reported, "a cycle is reported", request=request, got=outcome)
                return
            difference = "errors"  # A known bug chose a variant that leads past the cycle.
        except Unspecified:
            case.count("unspecified")
            return
        for cause in self.known_bugs(request, outcome) or [difference] if difference else [None]:
            self.check(
                not difference,
                "the result is that of the reference resolver",
                cause,
                request=request,
                expected=expected,
                got=outcome,
            )

    def known_bugs(self, request: Request, outcome: Outcome) -> Sequence[str]:
        reference = self.reference(self.program, Quirks(every=True))
        try:
            explained = not _difference(reference.format(request), outcome)
        except Endless:  # Only the limit on parts can have ended it.
            explained = outcome.too_big
        except Unspecified:  # A known bug led to a variant that the reference cannot follow.
            explained = True
        return sorted(reference.quirks.met) if explained else ()


def _padded(program: Program) -> Program:
    return program_of(*rewrite_patterns(tuple(program.entries), lambda pattern: (*pattern, ".")))


def _difference(expected: Expected, outcome: Outcome) -> str:
    if [problem.kind for problem in expected.problems] != outcome.kinds:
        return "errors"
    if expected.text != outcome.text:
        return "isolation" if without_marks(expected.text) == outcome.plain else "text"
    return "" if all(map(_describes, expected.problems, outcome.errors)) else "details of an error"


def _describes(problem: Problem, error: BaseException) -> bool:
    if isinstance(error, FrozenFluentError):
        if error.category not in _CATEGORIES.get(problem.kind, ("resolution",)):
            return False
        if error.diagnostic and error.diagnostic.resolution_path != problem.path:
            return False
    return problem.mentions in str(error)


class LexBundle(Bundle):
    name = "ftllexengine"
    reference = LexReference

    def __init__(self, case: Case, program: Program, **options: Any) -> None:
        super().__init__(case, program)
        self.bundle = empty_bundle(program, **options)
        junk = self.bundle.add_resource(program.source)
        self.check(len(junk) == program.junk, "a valid resource loads", junk=junk)

    def _run(self, request: Request) -> Outcome:
        return outcome_of(self.bundle, request)

    def cause_of_overflow(self, request: Request) -> str | None:
        if (self.program.max_depth or 0) <= MAX_DEPTH:
            return None
        return self._blame_overflow(request, _RAISED_DEPTH)

    def overwrite(self, program: Program) -> None:
        self.program = program
        self.bundle.add_resource(program.source, allow_overwrite=True)


class FluentRuntimeBundle(Bundle):
    name = "fluent.runtime"
    reference = FluentReference

    def __init__(self, case: Case, program: Program) -> None:
        super().__init__(case, program)
        locales = [program.locale.replace("_", "-")]
        # Each bundle would have Babel compile its plural rule anew. Called as it is, a rule does that once.
        with patch.object(babel.plural, "to_python", lambda rule: rule):
            self.bundle = fluent.runtime.FluentBundle(locales, FUNCTIONS, program.isolating)
        self.overwrite(program)

    def can_format(self, request: Request) -> bool:
        """Here the caller looks up the pattern, so it has to exist."""
        return self.bundle.has_message(request.message) and self._pattern(request) is not None

    def cause_of_overflow(self, request: Request) -> str | None:
        try:
            FluentReference(self.program, Quirks(every=True)).format(request)
        except Endless:
            return _LONE_PLACEABLES
        except Unspecified:  # The reference cannot follow, so see whether the lone placeables are to blame.
            return self._blame_overflow(request, Triggers({_LONE_PLACEABLES: _padded}))
        return None

    def _run(self, request: Request) -> Outcome:
        args: Any = request.args
        text: Any
        text, errors = self.bundle.format_pattern(self._pattern(request), args)
        return Outcome(text, tuple(errors))

    def overwrite(self, program: Program) -> None:
        self.program = program
        resource = fluent_syntax_ast.from_tree(tuple(program.entries))  # Other fuzzers see to its parser.
        self.bundle.add_resource(resource, allow_overrides=True)

    def _pattern(self, request: Request) -> Any:
        message = self.bundle.get_message(request.message)
        return message.attributes.get(request.attribute) if request.attribute else message.value


LIBRARIES: tuple[type[LexBundle | FluentRuntimeBundle], ...] = (LexBundle, FluentRuntimeBundle)
