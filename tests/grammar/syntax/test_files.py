"""The folders in which a spec finds what it includes and imports."""

import sys

import pytest

from fuzzloom.grammar import Grammar, GrammarError
from tests.grammar.examples import first

FOLDERS = ["specs", "first", "second", "home/fandango", "system/fandango"]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("FANDANGO_PATH", f"{tmp_path}/first::{tmp_path}/second")
    monkeypatch.setenv("XDG_DATA_HOME", f"{tmp_path}/home")
    monkeypatch.setenv("XDG_DATA_DIRS", f"{tmp_path}/absent:{tmp_path}/system")
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    return write


@pytest.mark.parametrize("at", range(len(FOLDERS)), ids=FOLDERS)
def test_the_first_folder_that_has_the_file_counts(write, at):
    for folder in FOLDERS[at:]:
        write(f"{folder}/lib/a.fan", "include('b.fan')")
        write(f"{folder}/lib/b.fan", f"<start> ::= '{folder}'")
    assert first(Grammar.load(write("specs/main.fan", "include('lib/a.fan')")), 1) == [FOLDERS[at].encode()]


@pytest.mark.parametrize("name", ["notes.txt", "notes.fan", "out.fan", "up.fan", "../private.fan"])
def test_only_the_fan_files_inside_a_library_folder_are_open_to_a_stranger(write, name):
    private = write("private.fan", "<start> ::= 'private'")
    notes = write("first/notes.txt", "<start> ::= 'private'")
    notes.with_name("notes.fan").symlink_to(notes)
    notes.with_name("out.fan").symlink_to(private)
    write("first/up.fan", "include('../private.fan')")
    main = write("specs/main.fan", f"include('{name}')")
    with pytest.raises(GrammarError, match=r"cannot find|leads out"):
        Grammar.load(main)
    assert first(Grammar.load(main, allow_python=True), 1) == [b"private"]


def test_an_empty_entry_is_not_the_working_folder(write):
    write("private.fan", "<start> ::= 'private'")
    with pytest.raises(GrammarError, match=r"cannot find .* FANDANGO_PATH"):
        Grammar.load(write("specs/main.fan", "include('private.fan')"))


def test_a_string_includes_nothing(write):
    write("first/a.fan", "<start> ::= 'a'")
    with pytest.raises(GrammarError, match=r"use Grammar\.load"):
        Grammar("include('a.fan')")


def test_each_spec_imports_the_modules_beside_it(write):
    path, grammars = list(sys.path), []
    for name in ("one", "my two"):
        write(f"{name}/wording.py", "def word():\n    from late.words import WORD\n    return WORD")
        write(f"{name}/late/words.py", f"WORD = {name!r}")
        spec = write(f"{name}/main.fan", "import wording\n<start> ::= r'[a-z ]+' := wording.word()")
        with pytest.raises(GrammarError, match="--allow-python"):
            Grammar.load(spec)
        grammars.append(Grammar.load(spec, allow_python=True))
    assert [first(grammar, 1) for grammar in grammars * 2] == [[b"one"], [b"my two"]] * 2
    assert sys.path == path
    assert not {"wording", "late", "late.words"} & sys.modules.keys()


def test_a_module_beside_the_spec_may_walk_the_tree(write):
    write("specs/naming.py", "def name(node):\n    return node.children[0].symbol.name()[1]")
    rules = "<start> ::= 'a' | 'b' := naming.name(<plan>)\n<plan> ::= <a> | <b>\n<a> ::= ''\n<b> ::= ''"
    grammar = Grammar.load(write("specs/main.fan", f"import naming\n{rules}"), allow_python=True)
    assert set(first(grammar)) == {b"a", b"b"}
