"""The whole file: its head, its definitions and its patterns."""

import re
import textwrap

from fuzzloom.harness.harness import MAX_PATTERNS
from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.planning.plan import Call, Inverse, Plan, Subject
from fuzzloom.scaffold.reading.surface import Surface
from fuzzloom.scaffold.writing.calls import Calls
from fuzzloom.scaffold.writing.classes import Classes
from fuzzloom.scaffold.writing.comparisons import Comparisons
from fuzzloom.scaffold.writing.names import KIT, Names
from fuzzloom.scaffold.writing.pieces import Maker, Written
from fuzzloom.scaffold.writing.wrapping import WIDTH, wrapped

_RAW_PATTERNS = 3


class Writer:
    def __init__(
        self, name: str, surface: Surface, plan: Plan, against: str | None, trust_import: bool
    ) -> None:
        self._name, self._surface, self._plan, self._against = name, surface, plan, against
        self._trust_import = trust_import
        self._names = Names(surface)
        self._calls = Calls(self._names, plan)
        self._classes = Classes(self._names, self._calls)
        self._comparisons = Comparisons(self._names, self._calls, self._classes, plan) if against else None
        self.makers: dict[object, Maker] = {}  # by the type that each is registered for
        self.patterns: list[Written] = []

    def source(self, calls: list[Call], subjects: list[Subject], inverses: list[Inverse]) -> str:
        patterns = [self._calls.pattern(call) for call in calls if call.parameters]
        patterns += map(self._calls.round_trip, inverses)
        patterns += [each for subject in subjects for each in self._classes.patterns(subject)]
        patterns += self._comparisons.patterns(calls, subjects) if self._comparisons else ()
        heaviest = sorted(patterns, key=lambda each: -each.weight)
        for each in heaviest[MAX_PATTERNS:]:
            self._surface.left_out |= dict.fromkeys(
                each.covers, f"a fuzzer has at most {MAX_PATTERNS} patterns"
            )
        kept = {each.name for each in heaviest[:MAX_PATTERNS]}
        self.patterns = [each for each in patterns if each.name in kept]
        raw = [each.name for each in heaviest if each.takes_text][:_RAW_PATTERNS]
        self._write_makers()
        blocks = [lines for _, lines in self._calls.definitions.values()]
        blocks += [maker.lines for maker in self.makers.values()]
        blocks += [[maker.registration for maker in self.makers.values()]] if self.makers else []
        blocks += [[_decorator(each, each.name in raw), *each.lines] for each in self.patterns]
        blocks = [self._head(), *blocks, ['if __name__ == "__main__":', "    fuzzer.main()"]]
        return (
            "\n\n\n".join("\n".join(row for line in each for row in wrapped(line)) for each in blocks) + "\n"
        )

    def _write_makers(self) -> None:
        for head in self._names.drawn:  # it grows
            if head in self._plan.subjects:
                self.makers[head] = self._classes.maker(self._plan.subjects[head])
            elif self._comparisons and head in self._comparisons.paired:
                self.makers[head] = self._comparisons.maker(head)

    def _head(self) -> list[str]:
        names, surface = self._names, self._surface
        aliases = [
            f"{kind.head} = {text}" for kind, text in kinds.ALIASES.items() if kind.head in names.words
        ]
        names.imports.update(re.findall(r"\b(re|math|decimal)\.", " ".join(aliases)))
        names.words |= {"Annotated"} if aliases else set()
        settings = "sandbox=True, adaptive=True, by_caller=False"
        settings += "" if surface.limits_depth else f", allow=[{names.word('TooDeep')}]"
        guard = "" if self._trust_import else f", {names.word('sandboxed')}()"
        about = (
            f"Fuzzes the public API of {surface.target}. `fuzzloom init` wrote it, and it is yours to edit."
        )
        lines = [*textwrap.wrap(f'"""{about}', WIDTH), "", f"Run it: {command(self._name)}", '"""', ""]
        lines += [*self._imports(), ""]
        lines.append(
            f"with instrument({', '.join(map(kinds.quoted, [surface.target, *surface.borrowed]))}){guard}:"
        )
        lines += [*(f"    import {each}" for each in sorted(names.modules, key=_in_natural_order)), ""]
        lines.append(f'fuzzer = Fuzzer("{self._name}", {settings})')
        if "Release" in names.words:
            lines.append(f'previous = Release("{surface.target}", {kinds.quoted(self._against)})')
        return [*lines, "", *aliases] if aliases else lines

    def _imports(self) -> list[str]:
        words, modules = self._names.words, self._names.imports
        typing = [each for each in ("Annotated", "Literal", "TypedDict") if each in words]
        standard = [f"import {each}" for each in sorted(modules - {"annotated_types"})]
        standard += [f"from typing import {', '.join(typing)}"] * bool(typing)
        kit = f"from fuzz_common import {', '.join(each for each in KIT if each in words)}"
        kit = kit.replace("import ", "import (") + ")" if len(kit) > WIDTH else kit
        return [
            *standard,
            *[""] * bool(standard),
            *["import annotated_types"] * ("annotated_types" in modules),
            kit,
        ]


def _in_natural_order(module: str) -> str:
    """As linters sort imports: 9 comes before 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), module.lower())


def _decorator(pattern: Written, is_raw: bool) -> str:
    settings = [f"weight={pattern.weight}"] * (pattern.weight > 1) + ["raw=True"] * is_raw
    settings += [f"allow=[{', '.join(pattern.allowed)}]"] * bool(pattern.allowed)
    return f"@fuzzer.{'machine' if pattern.steps else 'pattern'}({', '.join(settings)})"


def command(name: str) -> str:
    return f"python fuzz_{name}.py --keep-going -timeout=2 -max_total_time=60"
