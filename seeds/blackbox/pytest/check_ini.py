import configparser
import io

import pytest


def load(text):
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    return parser


def test_what_is_written_reads_back(fuzzed):
    try:
        first = load(fuzzed.decode())
    except (UnicodeDecodeError, configparser.Error):
        pytest.skip("not an INI file")
    written = io.StringIO()
    first.write(written)
    assert load(written.getvalue()) == first
