"""Trying one function, to settle its types, its refusals, its seeds and its weight."""

import inspect
import re
from collections.abc import AsyncIterator, Iterator
from functools import partial
from itertools import islice, product

from fuzzloom.isolation.injection import PROBES
from fuzzloom.oracles import laws
from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import ANY, BYTES, COUNT, FLOAT, INDEX, INT, STR, WIDTH, Kind
from fuzzloom.scaffold.planning.domains import narrow
from fuzzloom.scaffold.planning.parameters import Reading, Unknown
from fuzzloom.scaffold.planning.plan import SELF, Arguments, Call, Made, Parameter, Passed, Plan
from fuzzloom.scaffold.planning.refusals import allowed_errors
from fuzzloom.scaffold.planning.trials import SECONDS, Outcome, Trials
from fuzzloom.scaffold.reading import hints, usage

_COMBINATIONS = 12
_DOCUMENTED = 30
_TEXTS = 80
_SEEDS = 16
_SEED_LENGTH = 40
_QUICK = 0.02  # seconds, for a number that may be too large
_DOCUMENTS = (kinds.JSON, Kind(dict, (STR, kinds.JSON)), Kind(list, (kinds.JSON,)))
_JUNK = ("", "\0(", "%{[<'\\")
# For a library that shows no input of its own: a little of each of the most common notations.
_COMMON = (
    "1.2.3",
    "2020-01-02T03:04:05Z",
    "a@example.org",
    "https://example.org/a/b?c=1&d=2#e",
    '{"a": [1, 2.5, true, null], "b": "c"}',
    '<p id="a">b &amp; <i>c</i></p><!-- d -->',
    '[a]\nb = "c"\nd = [1, 2]\n',
    "f(a, 1) + b.c[0] /* d */",
    '# a\n\n> *b* `c`\n\n- [d](e "f")\n',
    "1. ![a][b] c[^1]\n\n```d\ne\n```\n\n| f | g |\n|---|--:|\n| h | i |\n\n[b]: j\n[^1]: k\n",
    '<h1>a</h1><ol start="2"><li><a href="b" title="c"><img src="d" alt="e"></a>&#102;</li></ol><pre>g</pre>',
    '<table><tr><th>a</th><th>b</th></tr><tr><td colspan="2" style="c: d">e<br></td></tr></table>',
    "[[a.b]]\nc = {d = 'e', f = 0x1}  # g\nh = 2020-01-02\n",
    "select a, max(b) from c where d in (1, 'e') order by a;",
)
# These hold functions, or records with keys of their own, whatever `Any` says.
_OPAQUE = re.compile(
    r"(.*_)?(func|fn|callback|hook|cls|token|node|config|options|state|env|attrs|context|settings)"
)
# What such a parameter holds is meant to be run.
_PROGRAMS = re.compile(r"(.*_)?(cmd|command|code|script|args|argv|program|executable|statement|stmt)s?")


class Trier:
    def __init__(
        self, call: Call, reading: Reading, plan: Plan, trials: Trials, texts: list[str | bytes]
    ) -> None:
        self._call, self._reading, self._plan, self._trials, self._texts = call, reading, plan, trials, texts
        self._tried: list[tuple[Arguments, Outcome]] = []
        self._refused: list[Arguments] = []  # but only after they had reached new code
        self._hangs = 0

    def settle(self) -> None:
        """Raises Unknown if the call does not belong in the harness."""
        call = self._call
        bases = self._find_bases()
        for parameter in list(call.parameters):
            self._confirm(parameter, bases)
        if not call.examples:  # with the types that are left
            bases = self._find_bases()
        for each in call.parameters:
            if each.passed is Passed.STAR and each.is_guessed and not self._takes_several(each, bases[0]):
                self._take_one(each)
                bases = self._find_bases()
        self._look_for_texts(bases[0])
        self._check_it_works(bases[0])
        for parameter in call.parameters:
            self._widen(parameter, (call.examples or bases)[0])
            self._bound(parameter, (call.examples or bases)[0])
        self._note_refusals(bases[0])
        self._note_results()
        narrow(call, self._reading, self._run)
        self._seed_options()

    def _run(self, arguments: Arguments, *, seconds: float = SECONDS, traced: bool = False) -> Outcome:
        if self._hangs > 1 - self._trials.in_a_hurry:  # each costs much
            return Outcome(hangs=True)
        outcome = self._trials.run(
            partial(self._call.run, arguments, lambda: self._trials.reached.clear()),
            seconds=seconds,
            traced=traced,
        )
        self._hangs += outcome.hangs and seconds == SECONDS
        return outcome

    def _try(self, arguments: Arguments, *, if_new: bool = False) -> None:
        """Keep it as an example, or with `if_new` only if it reaches a function that no other did."""
        outcome = self._run(arguments, traced=True)
        self._tried.append((arguments, outcome))
        own = {code for code in self._trials.reached if code.co_filename.startswith(self._reading.folder)}
        is_new, self._call.reached = bool(own - self._call.reached), self._call.reached | own
        if outcome.returned and (is_new or not if_new or len(self._call.examples) < 2):
            self._call.examples.append(arguments)
        elif outcome.error and is_new and if_new:
            self._refused.append(arguments)

    def _samples(self, kind: Kind) -> list[object]:
        fillings = (_filled(kind, filler) for filler in ((INT, STR) if ANY in kinds.walk(kind) else (INT,)))
        return [value for each in fillings for value in self._plan.samples(each)]

    def _find_bases(self) -> list[Arguments]:
        """A few sets of arguments that work, or else that at least have the right types."""
        call = self._call
        needed = {
            each.name: self._samples(each.kind) for each in call.parameters if each.passed < Passed.OPTION
        }
        names = {each.name for each in call.parameters}
        picks = sorted(islice(product(*map(range, map(len, needed.values()))), 500), key=sum)
        tame = [{name: needed[name][n] for name, n in zip(needed, pick, strict=True)} for pick in picks]
        if not tame:
            raise Unknown(f"no value of its parameter {next(n for n in needed if not needed[n])} can be made")
        shown, least = (2, 1) if self._trials.in_a_hurry else (_DOCUMENTED, 3)
        for example in {repr(each): each for each in self._reading.examples[:shown]}.values():
            self._try(tame[0] | {name: value for name, value in example.items() if name in names})
        call.documented = len(call.examples)
        for number, arguments in enumerate(tame[:_COMBINATIONS]):
            if number < least or len(call.examples) == call.documented:
                self._try(arguments)
        plausible = [arguments for arguments, outcome in self._tried if not outcome.wrong_type]
        return [*call.examples[:2], *call.examples[-1:]] or plausible[:2] or tame[:1]

    def _confirm(self, parameter: Parameter, bases: list[Arguments]) -> None:
        """Keep each guessed type that the function takes."""

        def is_taken(kind: Kind, is_vague: bool) -> bool:
            shown = [each[parameter.name] for each in self._call.examples if parameter.name in each]
            if any(kinds.of_value(value) == kind for value in shown[: self._call.documented]):
                return True
            if any(is_taken_beside(base, kind, is_vague) for base in bases):
                return True
            # A reader of one notation may fail on any other text as it does on a wrong type.
            texts = _COMMON if kind == STR and parameter.passed is Passed.POSITION else ()
            return any(self._run(bases[0] | {parameter.name: text}).returned for text in texts)

        def is_taken_beside(base: Arguments, kind: Kind, is_vague: bool) -> bool:
            values = self._plan.samples(kind)[: None if kind == kinds.JSON else 3]
            outcomes = [self._run(base | {parameter.name: value}) for value in values]
            if any(each.crashed and _refutes(each, kind) for each in outcomes):
                return False
            fine = (each for each in outcomes if not (_refutes(each, kind) or (is_vague and each.crashed)))
            return any(not (is_vague and self._holds_a_misfit(each.value)) for each in fine)

        taken: list[Kind | None] = []
        for option in kinds.options(parameter.kind):
            if ANY in kinds.walk(option):
                if _OPAQUE.fullmatch(parameter.name) and option.head in (dict, object):
                    continue
                parameter.is_vague = True
                fillings = (_filled(option, filler) for filler in (INT, STR))
                taken.append(next((each for each in fillings if is_taken(each, True)), None))
            elif parameter.is_guessed and option == kinds.JSON:  # a format may want a table at its top
                taken.append(next((each for each in _DOCUMENTS if is_taken(each, False)), None))
            elif parameter.is_guessed and not _lists_features(parameter, option):
                taken.append(option if is_taken(option, bool(kinds.inner(option))) else None)
            else:
                taken.append(option)
        if (kind := kinds.union(taken)) and (kind != kinds.NONE or not parameter.is_guessed):
            parameter.kind = kind
        elif parameter.passed in (Passed.OPTION, Passed.STAR):
            self._call.parameters.remove(parameter)
        else:
            raise Unknown(
                f"its parameter {parameter.name} has no known type: annotate it, or show it in a doctest"
            )

    def _holds_a_misfit(self, made: object) -> bool:
        """A constructor stores anything. Its methods show whether a number or a text was the wrong guess."""
        kind = self._call.member.function
        if not inspect.isclass(kind) or made is None:
            return False
        methods = [
            each for name, each in vars(kind).items() if inspect.isfunction(each) and name != "__init__"
        ]
        plain = [each for each in methods if each.__code__.co_argcount == 1][:_COMBINATIONS]
        errors = (self._trials.run(partial(each, made)).error for each in plain)
        return any(isinstance(each, AttributeError) and type(each.obj) in (int, str) for each in errors)

    def _takes_several(self, parameter: Parameter, base: Arguments) -> bool:
        values = self._plan.samples(parameter.kind.parts[0])[:1]
        return not self._run(base | {parameter.name: values * 2}).wrong_type

    def _take_one(self, parameter: Parameter) -> None:
        """Its `*args` only stands for one optional argument, as in `dict`."""
        name, call = parameter.name, self._call
        parameter.kind, parameter.passed = parameter.kind.parts[0], Passed.POSITION
        single = (each for each in self._reading.examples if len(each.get(name, ())) == 1)
        self._reading.examples = [each | {name: each[name][0]} for each in single]
        call.examples, self._tried = [], []

    def _widen(self, parameter: Parameter, base: Arguments) -> None:
        """The examples of a document show only a few of the shapes that it may have."""
        has_tables = any(each.head is dict for each in kinds.options(parameter.kind))
        if parameter.is_guessed and has_tables and hints.is_document(parameter.name):
            outcomes = (self._run(base | {parameter.name: each}) for each in self._plan.samples(kinds.JSON))
            if all(each.returned for each in outcomes):
                parameter.kind = kinds.JSON

    def _text_parameter(self) -> tuple[str, type] | None:
        for parameter, kind in product(self._call.parameters, (STR, BYTES)):
            if parameter.passed < Passed.OPTION and kind in kinds.options(parameter.kind):
                return parameter.name, kind.head
        return None

    def _with_text(self, base: Arguments, texts: list[str | bytes]) -> Iterator[Arguments]:
        if found := self._text_parameter():
            name, kind = found
            for text in texts:
                if isinstance(text, kind):
                    yield base | {name: text}
                elif isinstance(text, str):
                    yield base | {name: text.encode(errors="replace")}

    def _look_for_texts(self, base: Arguments) -> None:
        """The package's own texts are worth trying on a parser, and on what has accepted nothing yet."""
        texts = self._texts[:: len(self._texts) // _TEXTS + 1]
        for arguments in self._with_text(base, [*_COMMON, *texts]):
            if (len(self._call.reached) < 4 and len(self._call.examples) > 1) or self._trials.in_a_hurry:
                break
            self._try(arguments, if_new=True)
        self._try_options()
        self._call.seeds = self._call.examples[:_SEEDS] + self._call.examples[_SEEDS:][-_SEEDS:]
        self._call.seeds += self._refused[:_SEEDS] + ([] if self._call.examples else [base])

    def _try_options(self) -> None:
        """One at a time. An option that reaches new code gets a seed."""
        call = self._call
        options = [each for each in call.parameters if each.passed is Passed.OPTION]
        for each in options if call.examples and not self._trials.in_a_hurry else ():
            base = self._typical_example()
            values = [value for value in self._plan.samples(each.kind) if repr(value) != repr(each.default)]
            is_switch = each.kind == kinds.BOOL and each.default is not True
            for value in [True] if is_switch else values[:1]:
                self._try(base | {each.name: value}, if_new=True)

    def _seed_options(self) -> None:
        """A seed for each named choice that reaches new code, and the texts again with every feature on."""
        call, on = self._call, Arguments()
        if not call.examples or self._trials.in_a_hurry:
            return
        base, before = self._typical_example(), len(call.examples)
        for each in (each for each in call.parameters if each.passed is Passed.OPTION):
            for kind in kinds.options(each.kind):
                names = [
                    name for part in kinds.walk(kind) if part.head == kinds.LITERAL for name in part.parts
                ]
                for name in names if kind.head == kinds.LITERAL else ():
                    self._try(base | {each.name: name}, if_new=True)
                is_switch = kind == kinds.BOOL and each.default is not True
                value = names if kind.head is list else is_switch
                if value and self._run(base | on | {each.name: value}).returned:
                    on[each.name] = value
        call.seeds += call.examples[before:][:_SEEDS]
        if call.member.owner:
            makers = (each for each in self._plan.subjects[call.member.owner].makers if each.all_on)
            if maker := max(makers, key=lambda each: len(each.reached), default=None):
                on[SELF] = Made(maker, maker.all_on)
        if on:
            call.all_on, before = base | on, len(call.examples)
            self._try(call.all_on, if_new=True)
            call.seeds += [each | on for each in call.seeds[:2]]
            for arguments in self._with_text(base | on, [*_COMMON]):
                self._try(arguments, if_new=True)
            call.seeds += call.examples[before:]

    def _typical_example(self) -> Arguments:
        return min(self._call.examples[:_SEEDS], key=lambda example: abs(len(repr(example)) - _SEED_LENGTH))

    def _check_it_works(self, base: Arguments) -> None:
        call, outcomes = self._call, [outcome for _, outcome in self._tried]
        is_blocked = any(each.blocked for each in outcomes)
        if is_blocked and _PROGRAMS.fullmatch((self._text_parameter() or [""])[0]):
            raise Unknown("it is meant to run what it is given")
        if is_blocked or not (call.examples or self._hangs):
            for probe, arguments in zip(PROBES, self._with_text(base, [*PROBES]), strict=False):
                outcome = self._trials.run(partial(call.run, arguments), payload=probe.encode())
                if outcome.blocked and outcome.blocked.sink:
                    call.seeds.append(arguments)
                    return
        if call.examples:
            return
        owner, lacking = call.member.owner, (getattr(each.error, "obj", None) for each in outcomes)
        if owner and call.member.name not in vars(owner) and owner in map(type, lacking):
            raise Unknown("it is inherited, and needs an attribute that this class lacks")
        plain = all(each.kind in (STR, BYTES, INT, FLOAT) and not each.is_guessed for each in call.parameters)
        holds_keys = any(part.head is dict for each in call.parameters for part in kinds.walk(each.kind))
        is_guesswork = any(
            each.is_guessed or each.is_vague for each in call.given if each.passed < Passed.OPTION
        )
        is_guesswork &= not (call.member.is_wanted or call.takes_text)

        def is_hopeless(outcome: Outcome) -> bool:
            misused = outcome.wrong_type or (holds_keys and isinstance(outcome.error, KeyError))
            unusable = (
                outcome.blocked
                or outcome.hangs
                or isinstance(outcome.error, NotImplementedError | ImportError)
            )
            # Nothing bears out a guess with which it has only ever crashed.
            unusable = unusable or (outcome.crashed and is_guesswork)
            return bool(unusable or (misused and (not plain or "positional argument" in str(outcome.error))))

        if all(map(is_hopeless, outcomes)) or is_blocked:
            worst = next((each for each in outcomes if each.blocked), outcomes[0])
            raise Unknown(
                f"it {worst.problem}" + ("" if worst.blocked else " on every argument that was tried")
            )

    def _bound(self, parameter: Parameter, base: Arguments) -> None:
        """Keep a number small where a large one only means much work."""
        name = parameter.name
        if INT not in kinds.walk(parameter.kind):
            return
        uses, named = list(self._reading.uses(name)), hints.range_for(name)
        is_count = named and len(name) > 1 and not any(map(usage.is_compared_with_much, uses))
        is_whole = INT in kinds.options(parameter.kind)
        if not is_count and not any(map(usage.is_amount, uses)):
            if not is_whole and parameter.kind != Kind(list, (INT,)):
                return
            huge = (10**power if is_whole else [10**power] * 2 for power in (30, 11))
            outcomes = (self._run(base | {name: value}, seconds=_QUICK) for value in huge)
            if not any(
                each.hangs or isinstance(each.error, MemoryError) or _is_too_long(each) for each in outcomes
            ):
                return
        bounded = named or COUNT
        if is_whole and self._run(base | {name: 0}, seconds=_QUICK).hangs:
            bounded = WIDTH
        elif isinstance(parameter.default, int) and parameter.default < 0:
            bounded = INDEX
        parameter.kind = (
            kinds.replaced(parameter.kind, lambda leaf: bounded if leaf == INT else leaf) or bounded
        )

    def _note_refusals(self, base: Arguments) -> None:
        call, hurry = self._call, self._trials.in_a_hurry
        junk = [self._run(each) for each in self._with_text(base, [] if hurry else [*_JUNK])]
        errors = [each.error for each in (*junk, *(outcome for _, outcome in self._tried)) if each.error]
        indexes = [each for each in call.parameters if self._may_lie_beyond(each, base)]
        if call.takes_text:  # to allow IndexError for the sake of an option would hide a parser's slips
            call.parameters = [e for e in call.parameters if not (e in indexes and e.passed is Passed.OPTION)]
        has_index = any(each in call.parameters for each in indexes)
        call.allowed = allowed_errors(call, self._reading, self._plan, errors, has_index)

    def _may_lie_beyond(self, parameter: Parameter, base: Arguments) -> bool:
        """Whether it is an index, and one past the end is an IndexError."""
        beyond = (self._run(base | {parameter.name: kinds.RANGES[INDEX][end]}).error for end in (0, -1))
        return hints.range_for(parameter.name) == INDEX and any(type(each) is IndexError for each in beyond)

    def _note_results(self) -> None:
        call = self._call
        results = [(each, outcome.value) for each, outcome in self._tried if outcome.returned]
        for arguments, value in results:
            if any(arguments is each for each in call.examples):
                call.makes.setdefault(type(value), []).append(arguments)
        function = self._reading.function
        call.is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
        call.is_async |= any(issubclass(each, AsyncIterator) for each in call.makes)
        promised = self._reading.result()
        if promised != ANY:
            fitting = [laws.fits(value, kinds.as_type(promised)) for _, value in results]
            call.result = promised if all(fitting[: call.documented]) and any(fitting or [True]) else ANY
        if results:
            again = self._run(results[0][0])
            first = results[0][1]
            if again.value is first and inspect.getattr_static(type(first), "__eq__") is object.__eq__:
                call.makes.pop(type(first), None)  # all cases would share it, and its state
            texts = self._trials.run(lambda: {_shown(again.value), _shown(results[0][1])})
            call.is_repeatable = texts.returned and len(texts.value) == 1


def _refutes(outcome: Outcome, kind: Kind) -> bool:
    """A date is guessed on good evidence, so a slip that speaks of another type is the library's."""
    is_moment = getattr(kind.head, "__module__", "") == "datetime"
    is_unrelated = is_moment and outcome.crashed and "datetime." not in str(outcome.error)
    return outcome.wrong_type and not is_unrelated


def _lists_features(parameter: Parameter, kind: Kind) -> bool:
    """A made-up name proves nothing there. `narrow` tries the real ones."""
    is_option = parameter.passed is Passed.OPTION
    return is_option and kind == Kind(list, (STR,)) and bool(re.fullmatch(hints.FEATURES, parameter.name))


def _filled(kind: Kind, filler: Kind) -> Kind:
    if kind.head is dict and kind.parts[0] == ANY:
        kind = Kind(dict, (STR, kind.parts[1]))
    return kinds.replaced(kind, lambda leaf: filler if leaf == ANY else leaf) or kind


def _is_too_long(outcome: Outcome) -> bool:
    return isinstance(outcome.error, OverflowError) and bool(
        re.search(r"index|ssize_t|repeat", str(outcome.error))
    )


def _shown(value: object) -> str:
    return re.sub(r"0x[0-9a-f]{6,}", "", repr(value))
