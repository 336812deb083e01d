"""In a child: which calls have lasted through the samples of a slow run, and which lines they go round."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any, NamedTuple, TypeAlias

_MONITORING: Any = getattr(sys, "monitoring", None)  # from Python 3.12
_TOOL = 3
_MAX_FRAMES = 150
_MAX_STACKS = 20
_WATCHED_FRAMES = 8
_TRACE_ONE_IN = 8


class Frame(NamedTuple):
    file: str
    function: str
    lines: tuple[int, ...]


Stack: TypeAlias = list[Frame]  # innermost first


def calls_from(frame: FrameType | None) -> list[FrameType]:
    calls = []
    while frame:
        calls.append(frame)
        frame = frame.f_back
    return calls


class _Call:
    def __init__(self) -> None:
        self.age = 0
        self.lines: dict[int, int] = {}  # the last sample at which each had run


class Sampler:
    def __init__(self) -> None:
        self._calls: dict[FrameType, _Call] = {}
        self._watched: set[CodeType] = set()
        self._count = 0

    def sample(self, main: list[FrameType]) -> list[Stack]:
        """The main thread's stack, then those of other threads and of waiting tasks.

        Only the later half of the run counts, since a loop that came before the endless one may be slow too.
        """
        self._count = count = self._count + 1
        stacks = [calls[-_MAX_FRAMES:] for calls in (main, *_other_stacks())][:_MAX_STACKS]
        self._calls = {frame: self._calls.get(frame) or _Call() for calls in stacks for frame in calls}
        for frame, call in self._calls.items():
            call.age += 1
            call.lines[frame.f_lineno or 0] = count
        least = max(min(2, count), count / 2)
        lasting = [[frame for frame in calls if self._calls[frame].age >= least] for calls in stacks]
        self._watch([frame for calls in lasting for frame in calls[:_WATCHED_FRAMES]])
        return [list(map(self._described, calls)) for calls in lasting]

    def _described(self, frame: FrameType) -> Frame:
        lines = sorted(n for n, seen in self._calls[frame].lines.items() if n and seen >= self._count // 2)
        return Frame(frame.f_code.co_filename, frame.f_code.co_name, tuple(lines))

    def _watch(self, frames: list[FrameType]) -> None:
        """Samples seldom meet the lines of an outer loop. Each line tells once, until the next sample."""
        codes = {frame.f_code for frame in frames}
        if not _MONITORING and sys.gettrace() in (None, _trace_nothing):
            # Python 3.11 can only trace every line, which is slow, so it does that for a part of the time.
            tracing = frames and self._count % _TRACE_ONE_IN == 1
            for frame in frames:
                frame.f_trace = self._on_traced_line if tracing else None
            sys.settrace(_trace_nothing if tracing else None)
        elif _MONITORING and (codes or self._watched):
            if not _MONITORING.get_tool(_TOOL):
                _MONITORING.use_tool_id(_TOOL, "fuzzloom sampler")
            _MONITORING.register_callback(_TOOL, _MONITORING.events.LINE, self._on_line)
            for events, group in (0, self._watched), (_MONITORING.events.LINE, codes):
                for code in group:
                    _MONITORING.set_local_events(_TOOL, code, events)
            self._watched = codes

    def _on_line(self, code: CodeType, line: int) -> object:
        if call := self._calls.get(sys._getframe(1)):
            call.lines[line] = self._count
        return _MONITORING.DISABLE

    def _on_traced_line(self, frame: FrameType, event: str, argument: object) -> Any:
        if call := self._calls.get(frame):
            call.lines[frame.f_lineno] = self._count
        return self._on_traced_line

    def forget(self) -> None:
        """After a run: sampled frames keep their variables alive."""
        if self._count:
            self._calls, self._count = {}, 0
            self._watch([])


def _trace_nothing(frame: FrameType, event: str, argument: object) -> None:
    pass


def _other_stacks() -> Iterator[list[FrameType]]:
    here = sys._getframe()
    for frame in sys._current_frames().values():
        if here not in (calls := calls_from(frame)):
            yield calls
    if asyncio := sys.modules.get("asyncio"):
        with suppress(RuntimeError, AttributeError):  # no loop runs, or the module is half imported
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                calls, step = [], task.get_coro()
                while waiting := getattr(step, "cr_frame", None):
                    calls.insert(0, waiting)
                    step = step.cr_await
                yield calls
