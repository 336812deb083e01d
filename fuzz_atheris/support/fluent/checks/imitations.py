"""The very text that each serializer writes, known bugs and all. Wrong text that differs from it is new."""

import re
from abc import ABC, abstractmethod

from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.syntax.writer import write_placeable


class Imitation(ABC):
    """What the two layouts share."""

    def resource(self, resource: tree.Resource) -> str:
        aboves = (None, *resource)
        return "".join([self._spaced(aboves[n], each, self._entry(each)) for n, each in enumerate(resource)])

    @abstractmethod
    def _spaced(self, above: tree.Entry | None, entry: tree.Entry, text: str) -> str:
        """The entry's text, with the line ends that set it apart."""

    @abstractmethod
    def _value(self, pattern: tree.Pattern | None, *, is_nested: bool) -> str:
        """What follows an equals sign or a key. The pattern of an attribute or a variant is nested."""

    @abstractmethod
    def _placeable(self, inner: tree.Expression, text: str) -> str: ...

    @abstractmethod
    def _string(self, literal: tree.StringLiteral) -> str: ...

    @abstractmethod
    def _margin(self, variant: tree.Variant) -> str: ...

    def _equals(self, value: tree.Pattern | None) -> str:
        return " ="

    def _entry(self, entry: tree.Entry) -> str:
        if isinstance(entry, tree.Junk):
            return entry.content
        if isinstance(entry, tree.Comment):
            lines = entry.content.split("\n")
            return "".join(["#" * entry.level + (line and " " + line) + "\n" for line in lines])
        text = "" if entry.comment is None else self._entry(tree.Comment(entry.comment))
        text += "-" * isinstance(entry, tree.Term) + entry.id + self._equals(entry.value)
        text += self._value(entry.value, is_nested=False)
        for attribute in entry.attributes:
            text += f"\n    .{attribute.id} ={self._value(attribute.value, is_nested=True)}"
        return text + "\n"

    def _expression(self, node: tree.Expression) -> str:
        match node:
            case tree.Placeable(inner):
                return self._placeable(inner, self._expression(inner))
            case tree.StringLiteral():
                return f'"{self._string(node)}"'
            case tree.SelectExpression(selector, variants):
                text = self._expression(selector) + " ->\n"
                for variant in variants:
                    key = variant.key if isinstance(variant.key, str) else variant.key.raw
                    text += f"{self._margin(variant)}[{key}]{self._value(variant.value, is_nested=True)}\n"
                return text
            case tree.FunctionReference(name, arguments):
                return name + self._call(arguments)
            case tree.TermReference(name, attribute, tree.CallArguments() as arguments):
                return self._expression(tree.TermReference(name, attribute)) + self._call(arguments)
        return write_placeable(node)[2:-2]

    def _call(self, arguments: tree.CallArguments) -> str:
        named = [f"{each.name}: {self._expression(each.value)}" for each in arguments.named]
        return f"({', '.join([*map(self._expression, arguments.positional), *named])})"


class Ftllexengine(Imitation):
    """It quotes no CR and nothing at a pattern's end, and looks at one piece of text at a time."""

    _QUOTED = re.compile(r"(?<=\n)(?:( *)([.\[*])|( +)(?=\n|\Z))|([{}])")
    _INDENTED = re.compile(r"\n +[^ \n.\[*]")
    _ESCAPES = {code: f"\\u{code:04X}" for code in [*range(32), 127]} | {34: '\\"', 92: "\\\\"}

    def _spaced(self, above: tree.Entry | None, entry: tree.Entry, text: str) -> str:
        text = text.removesuffix("\n") + "\n"
        if above is None or (isinstance(entry, tree.Junk) and entry.content.startswith(("\n", " "))):
            return text
        if isinstance(above, tree.Junk):
            return "\n" * (2 - above.content.endswith("\n") - above.content.endswith("\n\n")) + text
        defines = isinstance(entry, tree.Message | tree.Term)
        if not isinstance(above, tree.Comment):
            return text if defines else "\n" + text
        would_join = defines or (isinstance(entry, tree.Comment) and entry.level == above.level)
        return "\n" * (1 + would_join) + text

    def _equals(self, value: tree.Pattern | None) -> str:
        return "" if value is None else " ="

    def _value(self, pattern: tree.Pattern | None, *, is_nested: bool) -> str:
        if pattern is None:
            return ""
        # A piece that starts a line is looked at with a line feed before it.
        texts = [each if isinstance(each, str) else "" for each in pattern]
        feeds = ["", *["\n" * text.endswith("\n") for text in texts]]
        is_block = any(self._INDENTED.search(feeds[n] + text) for n, text in enumerate(texts))
        written, feeds[0] = " " + "\n    " * is_block, "\n" * is_block
        if indent := texts and re.match(" +", texts[0]):
            written, texts[0] = written + self._quoted(indent[0]), texts[0][indent.end() :]
        for element, feed, text in zip(pattern, feeds, texts, strict=False):
            if isinstance(element, tree.Placeable):
                written += self._expression(element)
            else:
                quoted = self._QUOTED.sub(lambda found: self._quoted(*found.groups()), feed + text)
                written += quoted[len(feed) :].replace("\n", "\n    ")
        return written

    def _quoted(self, *texts: str | None) -> str:
        return "".join([f'{{ "{text}" }}' for text in texts if text])

    def _placeable(self, inner: tree.Expression, text: str) -> str:
        return f"{{ {text} }}"

    def _string(self, literal: tree.StringLiteral) -> str:
        return literal.value.translate(self._ESCAPES)

    def _margin(self, variant: tree.Variant) -> str:
        return "   " + "*" * variant.default


class FluentSyntax(Imitation):
    """It quotes nothing, indents after all that Python takes for a line end, and pads each comment."""

    _LINE_END = re.compile(r"(?:[\n\v\f\x1c-\x1e\x85\u2028\u2029]|\r(?!\n))(?!\Z)")

    def _spaced(self, above: tree.Entry | None, entry: tree.Entry, text: str) -> str:
        return "\n" * (above is not None) + text + "\n" if isinstance(entry, tree.Comment) else text

    def _value(self, pattern: tree.Pattern | None, *, is_nested: bool) -> str:
        if pattern is None:
            return ""
        text = "".join([each if isinstance(each, str) else self._expression(each) for each in pattern])
        is_block = not text.startswith(("[", ".", "*")) and any(
            "\n" in each if isinstance(each, str) else isinstance(each.expression, tree.SelectExpression)
            for each in pattern
        )
        text = ("\n" if is_block else " ") + text
        return self._LINE_END.sub(r"\g<0>" + "    " * (1 + is_nested), text)

    def _placeable(self, inner: tree.Expression, text: str) -> str:
        if isinstance(inner, tree.Placeable):
            return f"{{{text}}}"
        return f"{{ {text}}}" if isinstance(inner, tree.SelectExpression) else f"{{ {text} }}"

    def _string(self, literal: tree.StringLiteral) -> str:
        return literal.spelling

    def _margin(self, variant: tree.Variant) -> str:
        return "   *" if variant.default else "    "
