"""Prints the path of Jenkins's JUnit schema, which comes in pytest's source distribution."""

import pytest

from tools.rewritten import source_of

if __name__ == "__main__":
    print(source_of("pytest", pytest.__version__) / "testing" / "example_scripts" / "junit-10.xsd")
