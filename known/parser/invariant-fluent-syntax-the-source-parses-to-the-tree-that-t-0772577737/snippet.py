"""fluent.syntax: a broken attribute spoils its entry."""

from fluent.syntax import ast, parse

entries = parse("a = b\n .c\n").body
kinds = [type(entry) for entry in entries]
assert kinds == [ast.Message, ast.Junk], kinds
