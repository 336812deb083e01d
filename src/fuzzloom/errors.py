"""The errors that a user can fix."""

EXIT_ERROR = 2
EXIT_FINDING = 77  # libFuzzer's


class FuzzloomError(Exception):
    """A mistake in a harness, a flag or a file. It is shown without a traceback and is never a finding."""


class MissingLibraryError(FuzzloomError):
    """A library that a harness needs is not installed."""
