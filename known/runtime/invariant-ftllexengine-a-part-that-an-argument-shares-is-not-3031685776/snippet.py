"""ftllexengine: checking an argument that shares its parts takes exponential time."""

from ftllexengine import FluentBundle

walks = []
leaf = type("Leaf", (list,), {"__iter__": lambda self: walks.append(1) or iter(())})
value = leaf()
for _ in range(15):
    value = [value, value]
bundle = FluentBundle("en", strict=False)
bundle.add_resource("m = text")
bundle.format_pattern("m", {"x": value})
assert len(walks) <= 10_000
